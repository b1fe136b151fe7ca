//! Which participant a client asserts.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ParticipantError {
    #[error("--participant is blank; give the id to send as")]
    Blank,
    #[error("this account has no user name; pass --participant with the id to send as")]
    NoUser,
    #[error("{0:?} cannot travel in a header; pass --participant with an id in printable ASCII")]
    NotPrintable(String),
}

/// The id to assert: `--participant` if it was given, else the OS user name.
pub fn participant(flag: Option<&str>, os_user: Option<&str>) -> Result<String, ParticipantError> {
    let missing = if flag.is_some() { ParticipantError::Blank } else { ParticipantError::NoUser };
    // HTTP drops the spaces around a header's value, and the header must equal the metadata.
    match flag.or(os_user).unwrap_or_default().trim_matches(' ') {
        "" => Err(missing),
        id if id.bytes().all(|byte| matches!(byte, b' '..=b'~')) => Ok(id.to_owned()),
        id => Err(ParticipantError::NotPrintable(id.to_owned())),
    }
}
