//! A `postgres://` URL, read as libpq reads it.

use std::{fmt, path::Path, time::Duration};

use tokio_postgres::config::{Host, SslMode};
use url::form_urlencoded;

use super::tls::{Check, Tls};

/// Every query here is a look-up by index, and must stay one while the tables outgrow their
/// statistics. The timeouts keep a node that has frozen or vanished from holding up the others.
const SESSION: &str = "-c search_path=tiny_harness -c default_transaction_isolation=read\\ committed \
    -c enable_seqscan=off -c enable_bitmapscan=off -c jit=off -c client_min_messages=warning \
    -c statement_timeout=9s -c idle_in_transaction_session_timeout=9s -c tcp_user_timeout=30s \
    -c tcp_keepalives_idle=15";

/// A PostgreSQL database. It is shown without its password.
#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    pub(super) config: tokio_postgres::Config,
    pub(super) tls: Tls,
}

impl Address {
    /// The files that the URL names are relative to `base`.
    pub(crate) fn parse(url: &str, base: &Path) -> Result<Self, String> {
        let (place, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut mode, mut tls, mut others) = (String::from("prefer"), Tls::default(), Vec::new());
        for pair in query.split('&') {
            let Some((name, value)) = form_urlencoded::parse(pair.as_bytes()).next() else {
                continue;
            };
            match &*name {
                "sslmode" => mode = value.into(),
                "sslrootcert" if value == "system" => tls.check = Check::Name,
                "sslrootcert" => tls.roots = Some(files::resolve(base, &*value)),
                "sslcert" => tls.certificate = Some(files::resolve(base, &*value)),
                "sslkey" => tls.key = Some(files::resolve(base, &*value)),
                _ => others.push(pair),
            }
        }
        let mut config: tokio_postgres::Config = format!("{place}?{}", others.join("&"))
            .parse()
            .map_err(|error| super::cause(&error))?;
        let by_default = if tls.roots.is_some() { Check::Issuer } else { tls.check };
        let encryption;
        (encryption, tls.check) = match &*mode {
            "disable" => (SslMode::Disable, Check::Nothing),
            "allow" | "prefer" if by_default == Check::Nothing => (SslMode::Prefer, by_default),
            "allow" | "prefer" | "require" => (SslMode::Require, by_default),
            // Anybody can get a certificate from one of the system's authorities.
            "verify-ca" if tls.roots.is_some() => (SslMode::Require, Check::Issuer),
            "verify-ca" | "verify-full" => (SslMode::Require, Check::Name),
            _ => {
                return Err(
                    "sslmode must be disable, prefer, require, verify-ca or verify-full".into()
                );
            }
        };
        if config.get_hosts().is_empty() {
            return Err("it names no host, as in postgres://user@host/database".into());
        }
        if tls.certificate.is_some() != tls.key.is_some() {
            return Err("sslcert and sslkey go together".into());
        }
        let options = format!("{} {SESSION}", config.get_options().unwrap_or_default());
        let name = config.get_application_name().unwrap_or("tiny-harness").to_owned();
        let patience = config.get_connect_timeout().copied().unwrap_or(Duration::from_secs(3));
        config
            .ssl_mode(encryption)
            .options(options)
            .application_name(name)
            .connect_timeout(patience);
        Ok(Self { config, tls })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.clone(),
            #[cfg(unix)]
            Some(Host::Unix(folder)) => folder.display().to_string(),
            None => String::new(),
        };
        let port = self.config.get_ports().first().unwrap_or(&5432);
        write!(f, "postgres://{host}:{port}/{}", self.config.get_dbname().unwrap_or_default())
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
