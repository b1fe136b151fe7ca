//! JWT mode: what a token from the issuer proves.

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::http::StatusCode;
use jiff::Timestamp;
use jsonwebtoken::{Header, Validation, errors::ErrorKind};
use kernel::Kind;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::time::Instant;

use super::{
    AuthConfig, Proof,
    issuer::{Issuer, KeySet},
    tokens::{Hash, hash},
    unauthorized,
};
use crate::error::Failure;

/// How many tokens are spared a second check of their signature.
const REMEMBERED: usize = 10_000;

type Claims = Map<String, Value>;

pub(super) struct Jwts {
    pub issuer: Arc<Issuer>,
    /// With the `asked` of the key set that verified each, since a later one may lack its key.
    verified: Mutex<HashMap<Hash, (Proof, Instant)>>,
}

impl Jwts {
    pub(super) fn new(config: &AuthConfig) -> Self {
        let issuer = Issuer::new(config.issuer.clone().unwrap_or_default(), config.key_refresh.0);
        // Reading the keys now spares the first caller, and logs a wrong issuer at the start.
        let early = issuer.clone();
        tokio::spawn(async move { early.keys().await });
        Self { issuer, verified: Mutex::default() }
    }

    pub(super) async fn verify(
        &self,
        token: &str,
        config: &AuthConfig,
        now: Timestamp,
    ) -> Result<Proof, Failure> {
        let (arrived, hash) = (Instant::now(), hash(token));
        let keys = self.issuer.keys().await.ok_or_else(issuer_is_away)?;
        let known = self.verified.lock().get(&hash).filter(|it| it.1 == keys.asked).cloned();
        let proof = match known {
            Some((proof, _)) => proof,
            None => Box::pin(self.verify_anew(token, config, keys, arrived)).await?,
        };
        if proof.expires.is_none_or(|expires| expires <= now) {
            return Err(unauthorized("this token has expired"));
        }
        Ok(proof)
    }

    async fn verify_anew(
        &self,
        token: &str,
        config: &AuthConfig,
        mut keys: Arc<KeySet>,
        arrived: Instant,
    ) -> Result<Proof, Failure> {
        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| unauthorized("this token is not a signed JWT"))?;
        if keys.named(header.kid.as_deref()).next().is_none() {
            keys = self.issuer.keys_since(arrived).await.ok_or_else(issuer_is_away)?;
        }
        let proof = proof(&claims(token, &header, &keys, config)?, config)?;
        let mut verified = self.verified.lock();
        if verified.len() >= REMEMBERED {
            verified.clear();
        }
        verified.insert(hash(token), (proof.clone(), keys.asked));
        Ok(proof)
    }
}

fn claims(
    token: &str,
    header: &Header,
    keys: &KeySet,
    config: &AuthConfig,
) -> Result<Claims, Failure> {
    let mut rules = Validation::new(header.alg);
    rules.set_required_spec_claims(&["exp", "iss", "aud"]);
    rules.set_issuer(&[&keys.issuer]);
    rules.set_audience(config.audience.as_slice());
    rules.validate_nbf = true;

    // The key decides the kind of algorithm, so a public key is never taken for a shared secret.
    for key in keys.named(header.kid.as_deref()).filter(|it| it.family() == header.alg.family()) {
        let error = match jsonwebtoken::decode(token, key, &rules) {
            Ok(token) => return Ok(token.claims),
            Err(error) => error,
        };
        let fault = match error.kind() {
            ErrorKind::InvalidSignature => continue,
            ErrorKind::ExpiredSignature => "has expired".into(),
            ErrorKind::ImmatureSignature => "is not valid yet".into(),
            ErrorKind::InvalidIssuer => "is from another issuer".into(),
            ErrorKind::InvalidAudience => "is for another audience".into(),
            ErrorKind::MissingRequiredClaim(claim) => format!("has no {claim} claim"),
            _ => "is not a valid JWT".into(),
        };
        return Err(unauthorized(format!("this token {fault}")));
    }
    Err(unauthorized("this token is not signed by a key of the issuer"))
}

fn proof(claims: &Claims, config: &AuthConfig) -> Result<Proof, Failure> {
    let text = |name: &str| claims.get(name).and_then(Value::as_str);
    let name = config.participant_claim.as_str();
    let id = text(name).ok_or_else(|| unauthorized(format!("this token has no {name} claim")))?;
    let is_unverified = claims.get("email_verified").is_some_and(|it| it != true && it != "true");
    if name == "email" && is_unverified {
        return Err(unauthorized("this token's email has not been verified"));
    }
    let mut proof = Proof::vouched(id, config)?;
    // A token that a program got for itself has the client for its subject (RFC 9068, 2.2).
    let is_the_subject = |name| text(name).is_some_and(|client| Some(client) == text("sub"));
    if ["client_id", "azp"].into_iter().any(is_the_subject) {
        proof.caller.kind = Kind::Agent;
    }
    let expires = claims.get("exp").and_then(Value::as_f64);
    proof.expires = expires.map(|at| Timestamp::from_second(at as i64).unwrap_or(Timestamp::MAX));
    Ok(proof)
}

fn issuer_is_away() -> Failure {
    let message = "the token's issuer cannot be reached; try again in a moment";
    Failure::later(StatusCode::SERVICE_UNAVAILABLE, message, Duration::from_secs(5))
}
