//! JWT mode, against an OpenID Connect issuer on loopback.

use std::sync::{Arc, Mutex};

use aws_lc_rs::{
    hmac,
    rand::SystemRandom,
    rsa::{self, KeySize},
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair, RSA_PKCS1_SHA256},
};
use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode},
    routing::get,
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    client::breaks_off,
    scene::{Scene, host, until},
};

enum Key {
    Rsa(rsa::KeyPair),
    Curve(EcdsaKeyPair),
    Shared(&'static str),
}

impl Key {
    fn curve() -> Self {
        Self::Curve(EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap())
    }

    fn jwk(&self, kid: &str) -> Value {
        match self {
            Self::Rsa(pair) => {
                let public = pair.public_key();
                let n = encode(public.modulus().big_endian_without_leading_zero());
                json!({ "kid": kid, "kty": "RSA", "use": "sig", "n": n, "e": "AQAB" })
            }
            Self::Curve(pair) => {
                let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
                json!({ "kid": kid, "kty": "EC", "crv": "P-256", "x": encode(x), "y": encode(y) })
            }
            Self::Shared(secret) => json!({ "kid": kid, "kty": "oct", "k": encode(secret) }),
        }
    }

    fn sign(&self, kid: &str, claims: &Value) -> String {
        let random = SystemRandom::new();
        let with = |alg: &str, sign: &dyn Fn(&[u8]) -> String| {
            let header = json!({ "alg": alg, "kid": kid });
            let signed = [&header, claims].map(|part| encode(part.to_string())).join(".");
            format!("{signed}.{}", sign(signed.as_bytes()))
        };
        match self {
            Self::Rsa(pair) => with("RS256", &|signed| {
                let mut signature = vec![0; pair.public_modulus_len()];
                pair.sign(&RSA_PKCS1_SHA256, &random, signed, &mut signature).unwrap();
                encode(signature)
            }),
            Self::Curve(pair) => {
                with("ES256", &|signed| encode(pair.sign(&random, signed).unwrap()))
            }
            Self::Shared(secret) => with("HS256", &|signed| {
                encode(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), signed))
            }),
        }
    }
}

fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

struct Issuer {
    url: String,
    published: Arc<Mutex<Published>>,
}

#[derive(Default)]
struct Published {
    /// Absent during an outage.
    keys: Option<Vec<Value>>,
    reads: usize,
}

impl Issuer {
    async fn start(keys: Option<Vec<Value>>) -> Self {
        let published = Arc::new(Mutex::new(Published { keys, reads: 0 }));
        let discovery = async |headers: HeaderMap| {
            let issuer = format!("http://{}", headers["host"].to_str().unwrap());
            Json(json!({ "issuer": issuer, "jwks_uri": format!("{issuer}/keys") }))
        };
        let shared = published.clone();
        let keys = async move || {
            let mut published = shared.lock().unwrap();
            published.reads += 1;
            let keys = published.keys.as_ref().ok_or(StatusCode::BAD_GATEWAY);
            keys.map(|keys| Json(json!({ "keys": keys })))
        };
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(discovery))
            .route("/keys", get(keys));
        Self { url: host(routes).await, published }
    }

    fn publish(&self, keys: Option<Vec<Value>>) {
        self.published.lock().unwrap().keys = keys;
    }

    fn reads(&self) -> usize {
        self.published.lock().unwrap().reads
    }

    async fn agent(&self, more: &str) -> Scene {
        let url = &self.url;
        Scene::serve(&format!("[auth]\nmode = 'jwt'\nissuer = '{url}'\naudience = 'desk'\n{more}"))
            .await
    }

    /// Good claims for alice, but for `changes`, in which null removes one.
    fn claims(&self, changes: Value) -> Value {
        let good = json!({ "iss": self.url, "aud": ["mail", "desk"], "sub": "alice", "exp": from_now(3_600) });
        let mut claims = good.as_object().unwrap().clone();
        claims.extend(changes.as_object().unwrap().clone());
        claims.retain(|_, claim| !claim.is_null());
        claims.into()
    }
}

fn from_now(seconds: i64) -> i64 {
    Timestamp::now().as_second() + seconds
}

#[tokio::test]
async fn a_token_must_be_the_issuers_for_this_audience_and_now() {
    let (key, shared) =
        (Key::Rsa(rsa::KeyPair::generate(KeySize::Rsa2048).unwrap()), Key::Shared("known"));
    let keys = vec![
        json!({ "kty": "new" }),
        key.jwk("rsa"),
        shared.jwk("shared"),
        Key::curve().jwk("curve"),
    ];
    let issuer = Issuer::start(Some(keys)).await;
    let scene = issuer.agent("").await;
    let (client, good) = (scene.client(), issuer.claims(json!({})));
    assert_eq!(
        client.bearing(&key.sign("rsa", &good)).say("Hi").await.creator(),
        ["alice", "human"]
    );
    assert_eq!(scene.run(&["send", "--token", &key.sign("rsa", &good), "Hi"]).await, "Fine.");

    let with = |changes| key.sign("rsa", &issuer.claims(changes));
    let unsigned = format!("{}.{}.", encode(r#"{"alg":"none"}"#), encode(good.to_string()));
    for (token, because) in [
        (with(json!({ "aud": "mail" })), "another audience"),
        (with(json!({ "aud": null })), "no aud claim"),
        (with(json!({ "iss": "https://login.example.com" })), "another issuer"),
        (with(json!({ "exp": from_now(-1) })), "expired"),
        (with(json!({ "exp": null })), "no exp claim"),
        (with(json!({ "nbf": from_now(600) })), "not valid yet"),
        (with(json!({ "sub": null })), "no sub claim"),
        (with(json!({ "sub": "alice " })), "a participant id"),
        (Key::curve().sign("curve", &good), "not signed by"),
        (shared.sign("shared", &good), "not signed by"),
        (shared.sign("rsa", &good), "not signed by"),
        (unsigned, "not a signed JWT"),
    ] {
        client.bearing(&token).say("Hi").await.is_refused(401, because);
    }

    let scheme =
        &client.card().await.json()["securitySchemes"]["jwt"]["openIdConnectSecurityScheme"];
    assert_eq!(
        scheme["openIdConnectUrl"],
        format!("{}/.well-known/openid-configuration", issuer.url)
    );
}

#[tokio::test]
async fn a_new_key_works_at_once_and_takes_the_place_of_the_old() {
    let (old, new) = (Key::curve(), Key::curve());
    let issuer = Issuer::start(Some(vec![old.jwk("old")])).await;
    let (scene, claims) = (issuer.agent("").await, issuer.claims(json!({})));
    let before = scene.client().bearing(&old.sign("old", &claims));
    let task = before.say("Hi").await.id();

    issuer.publish(Some(vec![new.jwk("new")]));
    let reads = issuer.reads();
    let after = scene.client().bearing(&new.sign("new", &claims));
    for tasks in futures::future::join_all((0..20).map(|_| after.tasks())).await {
        assert_eq!(tasks, [task.as_str()]);
    }
    assert!(issuer.reads() - reads < 10, "callers share a reading of the keys");
    before.say("Hi").await.is_refused(401, "not signed by");
}

#[tokio::test]
async fn keys_outlast_an_outage_but_not_their_withdrawal() {
    let (key, issuer) = (Key::curve(), Issuer::start(None).await);
    let scene = issuer.agent("key_refresh = '1ms'").await;
    let alice = scene.client().bearing(&key.sign("one", &issuer.claims(json!({}))));
    alice.say("Hi").await.is_refused(503, "issuer cannot be reached");
    assert!(scene.log().contains("502 Bad Gateway"), "{}", scene.log());

    issuer.publish(Some(vec![key.jwk("one")]));
    alice.say("Hi").await.task();

    issuer.publish(None);
    let reads = issuer.reads();
    until(async || {
        assert_eq!(alice.tasks().await.len(), 1);
        (issuer.reads() > reads + 1).then_some(())
    })
    .await;

    issuer.publish(Some(Vec::new()));
    until(async || (alice.get("/tasks").await.status == 401).then_some(())).await;
}

#[tokio::test]
async fn a_stream_ends_when_its_token_expires() {
    let key = Key::curve();
    let issuer = Issuer::start(Some(vec![key.jwk("one")])).await;
    let scene = issuer.agent("").await;
    let expiring =
        |exp| scene.client().bearing(&key.sign("one", &issuer.claims(json!({ "exp": exp }))));
    let task = expiring(from_now(3_600)).say("Hi").await.id();

    let brief = expiring(from_now(6));
    breaks_off(brief.watch(&task).await).await;
    until(async || (brief.get("/tasks").await.status == 401).then_some(())).await;
}

#[tokio::test]
async fn claims_say_who_calls_and_whether_it_is_a_program() {
    let key = Key::curve();
    let issuer = Issuer::start(Some(vec![key.jwk("one")])).await;
    let scene = issuer.agent("participant_claim = 'email'\nagents = ['bot@example.com']").await;
    let say = async |changes| {
        scene.client().bearing(&key.sign("one", &issuer.claims(changes))).say("Hi").await
    };
    let email = "alice@example.com";
    assert_eq!(say(json!({ "email": email, "azp": "web" })).await.creator(), [email, "human"]);
    assert_eq!(say(json!({ "email": email, "client_id": "alice" })).await.creator()[1], "agent");
    assert_eq!(say(json!({ "email": "bot@example.com" })).await.creator()[1], "agent");
    say(json!({ "email": email, "email_verified": false }))
        .await
        .is_refused(401, "not been verified");
}
