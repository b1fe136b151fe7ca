//! Public mode: a visitor is whoever holds a signed session cookie. Nothing about it is stored.

use axum::http::{HeaderMap, HeaderValue, header};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::Sha256;
use uuid::Uuid;

use super::address::Address;

const LIFETIME_SECONDS: i64 = 30 * 24 * 60 * 60;

pub(super) struct Visitors {
    pub cookie_name: String,
    is_secure: bool,
    key: Hmac<Sha256>,
}

pub(super) struct Session<'a> {
    pub visitor: &'a str,
    expires: i64,
}

impl Visitors {
    /// `is_secure` says that browsers reach the agent over HTTPS.
    pub(super) fn new(signing_key: &[u8], is_secure: bool) -> Self {
        let keyed = |key| Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes any key");
        let derived = keyed(signing_key).chain_update("visitors").finalize().into_bytes();
        let mut visitors = Self { cookie_name: String::new(), is_secure, key: keyed(&derived) };
        // The prefix keeps a sibling domain from planting a session. The tag keeps apart two
        // agents on one host, since a browser ignores the port.
        let prefix = if is_secure { "__Host-" } else { "" };
        visitors.cookie_name = format!("{prefix}tiny-harness-{}", visitors.tag("name", ""));
        visitors
    }

    /// The genuine, unexpired session among a request's cookies.
    pub(super) fn session<'a>(
        &self,
        headers: &'a HeaderMap,
        now: Timestamp,
    ) -> Option<Session<'a>> {
        let lists = headers.get_all(header::COOKIE).iter();
        let mut cookies = lists.flat_map(|list| list.as_bytes().split(|byte| *byte == b';'));
        let value = cookies.find_map(|cookie| {
            cookie.trim_ascii().strip_prefix(self.cookie_name.as_bytes())?.strip_prefix(b"=")
        })?;
        let (signed, signature) = str::from_utf8(value).ok()?.rsplit_once('.')?;
        let signature = BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?;
        self.mac("session", signed).verify_slice(&signature).ok()?;
        let (visitor, expires) = signed.rsplit_once('.')?;
        let expires = expires.parse().ok().filter(|expires| *expires > now.as_second())?;
        Some(Session { visitor, expires })
    }

    /// A `Set-Cookie` for a new visitor, or for a known one whose session is past half its life.
    pub(super) fn greet(
        &self,
        headers: &HeaderMap,
        from: Address,
        now: Timestamp,
    ) -> Option<HeaderValue> {
        let visitor = match self.session(headers, now) {
            Some(known) if known.expires - now.as_second() > LIFETIME_SECONDS / 2 => return None,
            Some(known) => known.visitor.to_owned(),
            // Visitors from one address share the middle part, and with it a daily allowance,
            // so clearing cookies buys no tokens.
            None => {
                let (high, low) = Uuid::new_v4().as_u64_pair();
                format!("visitor:{}:{:016x}", self.tag("address", &from.to_string()), high ^ low)
            }
        };
        let signed = format!("{visitor}.{}", now.as_second() + LIFETIME_SECONDS);
        let signature = self.mac("session", &signed).finalize().into_bytes();
        // Under Strict, a link from another site would arrive without the session, and replace it.
        let cookie = format!(
            "{}={signed}.{}; Path=/; Max-Age={LIFETIME_SECONDS}; HttpOnly; SameSite=Lax{}",
            self.cookie_name,
            BASE64_URL_SAFE_NO_PAD.encode(signature),
            if self.is_secure { "; Secure" } else { "" },
        );
        HeaderValue::try_from(cookie).ok()
    }

    fn mac(&self, purpose: &str, text: &str) -> Hmac<Sha256> {
        self.key.clone().chain_update(purpose).chain_update([0]).chain_update(text)
    }

    /// A short name for `text` that reveals nothing of it.
    fn tag(&self, purpose: &str, text: &str) -> String {
        let digest = self.mac(purpose, text).finalize().into_bytes();
        digest[..4].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn day(day: i64) -> Timestamp {
        Timestamp::from_second(day * 24 * 60 * 60).unwrap()
    }

    /// The headers of a browser that has just been greeted, if it was.
    fn arrive(visitors: &Visitors, headers: &HeaderMap, now: Timestamp) -> Option<HeaderMap> {
        let set = visitors.greet(headers, Address::of(None, headers, &[]), now)?;
        let cookie = set.to_str().unwrap().split(';').next().unwrap();
        Some(sending(&format!("theme=dunkelgrün; {cookie}")))
    }

    fn sending(cookies: &str) -> HeaderMap {
        HeaderMap::from_iter([(
            header::COOKIE,
            HeaderValue::from_bytes(cookies.as_bytes()).unwrap(),
        )])
    }

    #[test]
    fn a_session_lasts_thirty_days_from_a_visit_in_its_second_half() {
        let visitors = Visitors::new(b"key", false);
        let who = |headers, now| visitors.session(headers, now).map(|it| it.visitor);
        let first = arrive(&visitors, &HeaderMap::new(), day(0)).unwrap();
        let visitor = who(&first, day(29)).unwrap();
        assert_eq!(who(&first, day(30)), None);

        assert_eq!(arrive(&visitors, &first, day(14)), None);
        let renewed = arrive(&visitors, &first, day(16)).unwrap();
        assert_eq!(who(&renewed, day(45)), Some(visitor));
    }

    #[test]
    fn a_cookie_with_any_character_changed_is_nobody() {
        let visitors = Visitors::new(b"key", true);
        let genuine = arrive(&visitors, &HeaderMap::new(), day(0)).unwrap();
        let cookies = str::from_utf8(genuine[header::COOKIE].as_bytes()).unwrap();
        for at in cookies.find("__Host-").unwrap()..cookies.len() {
            let mut altered = cookies.to_owned();
            altered.replace_range(at..=at, if &cookies[at..=at] == "1" { "2" } else { "1" });
            assert!(visitors.session(&sending(&altered), day(1)).is_none(), "{altered}");
        }
    }
}
