//! Connects, and keeps a public agent's session cookie so that its visitor can come back.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use protocol::{Client, ClientError, Credentials};
use url::Url;

/// Connects as the same visitor as last time, if the agent at `url` gave us a session.
pub async fn connect(url: &Url, credentials: Credentials) -> Result<Client, ClientError> {
    let file = session_file(url);
    let cookie = file.as_ref().and_then(|file| fs::read_to_string(file).ok());
    let client =
        Client::connect(url, Credentials { cookie: cookie.clone(), ..credentials }).await?;
    if let (Some(file), Some(current)) = (file, client.cookie())
        && cookie.as_deref() != Some(current)
    {
        // Without the file this session still works; the next one is a new visitor.
        _ = save(&file, current);
    }
    Ok(client)
}

/// One file for each origin, so that a cookie goes only where it came from.
fn session_file(url: &Url) -> Option<PathBuf> {
    let origin = url.origin().ascii_serialization();
    let name: String = url::form_urlencoded::byte_serialize(origin.as_bytes()).collect();
    Some(files::data_folder()?.join("sessions").join(name))
}

fn save(file: &Path, cookie: &str) -> io::Result<()> {
    files::open_private(file, File::options().truncate(true))?.write_all(cookie.as_bytes())
}
