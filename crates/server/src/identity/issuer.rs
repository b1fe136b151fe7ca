//! An OpenID Connect issuer's signing keys: found by discovery, and read again as they rotate.

use std::{sync::Arc, time::Duration};

use jsonwebtoken::{
    AlgorithmFamily, DecodingKey,
    jwk::{Jwk, PublicKeyUse},
};
use outbound::is_loopback;
use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};
use tokio::time::{Instant, sleep_until};
use url::Url;

/// Whatever callers send, the issuer is asked no more often than this.
const PACE: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_BYTES: usize = 1 << 20;

/// Keys that came over plain HTTP from another machine could be anybody's.
pub(super) fn safe_url(text: &str) -> Result<Url, String> {
    let is_safe = |url: &Url| match url.scheme() {
        "https" => true,
        "http" => url.host_str().is_some_and(is_loopback),
        _ => false,
    };
    let url = Url::parse(text).ok().filter(is_safe);
    url.ok_or_else(|| format!("{text:?} must be an https URL, or an http one on loopback"))
}

pub(super) fn discovery_url(issuer: &str) -> String {
    format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'))
}

pub(super) struct KeySet {
    /// As the issuer spells itself in its tokens.
    pub issuer: String,
    keys: Vec<(Option<String>, DecodingKey)>,
    /// When the issuer was asked for it.
    pub asked: Instant,
}

impl KeySet {
    /// The keys that a token with this `kid` may have been signed with.
    pub(super) fn named(&self, kid: Option<&str>) -> impl Iterator<Item = &DecodingKey> {
        let keys = self.keys.iter().filter(move |(id, _)| kid.is_none() || id.as_deref() == kid);
        keys.map(|(_, key)| key)
    }
}

pub(super) struct Issuer {
    url: String,
    refresh: Duration,
    known: Mutex<Option<Arc<KeySet>>>,
    /// Held while the issuer is being asked, so that callers share one answer.
    asking: Arc<tokio::sync::Mutex<Asking>>,
}

#[derive(Default)]
struct Asking {
    /// When the latest attempt began.
    began: Option<Instant>,
    has_failed: bool,
}

impl Issuer {
    pub(super) fn new(url: String, refresh: Duration) -> Arc<Self> {
        Arc::new(Self { url, refresh, known: Mutex::default(), asking: Arc::default() })
    }

    pub(super) fn url(&self) -> &str {
        &self.url
    }

    /// The keys to go by. Old ones are read again first, and serve on while the issuer is away.
    pub(super) async fn keys(self: &Arc<Self>) -> Option<Arc<KeySet>> {
        let Some(known) = self.known.lock().clone() else {
            return self.keys_since(Instant::now()).await;
        };
        if known.asked.elapsed() < self.refresh {
            return Some(known);
        }
        // One caller waits for the answer. The others go on, as all do during an outage.
        let Ok(asking) = self.asking.clone().try_lock_owned() else { return Some(known) };
        let was_away = asking.has_failed;
        let attempt = tokio::spawn(self.clone().ask(asking));
        if !was_away {
            let _ = attempt.await;
        }
        self.known.lock().clone()
    }

    /// Keys that are no older than `moment`, or `None` if the issuer cannot give them.
    pub(super) async fn keys_since(self: &Arc<Self>, moment: Instant) -> Option<Arc<KeySet>> {
        let asking = self.asking.clone().lock_owned().await;
        if asking.began.is_none_or(|began| began < moment) {
            // As a task of its own, it finishes for the others if this caller hangs up.
            let _ = tokio::spawn(self.clone().ask(asking)).await;
        }
        self.known.lock().clone().filter(|keys| keys.asked >= moment)
    }

    async fn ask(self: Arc<Self>, mut asking: tokio::sync::OwnedMutexGuard<Asking>) {
        if let Some(began) = asking.began {
            sleep_until(began + PACE).await;
        }
        let began = *asking.began.insert(Instant::now());
        let keys = self.discover(began).await;
        if let Some(error) = keys.as_ref().err().filter(|_| !asking.has_failed) {
            tracing::warn!(issuer = self.url, %error, "cannot read the issuer's keys");
        }
        asking.has_failed = keys.is_err();
        if let Ok(keys) = keys {
            *self.known.lock() = Some(Arc::new(keys));
        }
    }

    async fn discover(&self, asked: Instant) -> Result<KeySet, String> {
        #[derive(Deserialize)]
        struct Discovery {
            issuer: String,
            jwks_uri: String,
        }
        #[derive(Deserialize)]
        struct Published {
            keys: Vec<serde_json::Value>,
        }
        let Discovery { issuer, jwks_uri } = read(&discovery_url(&self.url)).await?;
        if issuer.trim_end_matches('/') != self.url.trim_end_matches('/') {
            return Err(format!("it calls itself {issuer:?}, which is not auth.issuer"));
        }
        let Published { keys } = read(&jwks_uri).await?;
        Ok(KeySet { issuer, keys: keys.into_iter().filter_map(signing_key).collect(), asked })
    }
}

/// Keys of kinds that we do not know are left out. So are shared secrets: published, they would
/// let anybody sign.
fn signing_key(published: serde_json::Value) -> Option<(Option<String>, DecodingKey)> {
    let jwk: Jwk = serde_json::from_value(published).ok()?;
    let key = DecodingKey::from_jwk(&jwk).ok()?;
    let signs = jwk.common.public_key_use.is_none_or(|it| it == PublicKeyUse::Signature);
    (signs && key.family() != AlgorithmFamily::Hmac).then_some((jwk.common.key_id, key))
}

async fn read<T: DeserializeOwned>(url: &str) -> Result<T, String> {
    let url = safe_url(url)?;
    let download = async {
        // Building it reads the system's certificates, which no request should wait behind.
        let http = outbound::client_for(&url).timeout(TIMEOUT);
        let http = tokio::task::spawn_blocking(|| http.build()).await??;
        let response = http.get(url.clone()).send().await?;
        anyhow::ensure!(response.status().is_success(), "it answered {}", response.status());
        let body = outbound::body(response, MAX_BYTES).await?;
        let body = body.ok_or_else(|| anyhow::anyhow!("it is over {MAX_BYTES} bytes"))?;
        anyhow::Ok(serde_json::from_slice(&body)?)
    };
    download.await.map_err(|error| format!("{url}: {error:#}"))
}
