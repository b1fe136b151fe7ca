//! The sender of one request, as the bindings see them.

use axum::http::{StatusCode, request::Parts};
use futures::{FutureExt, future::BoxFuture};
use kernel::Caller;

use super::{
    Permit, Proof, Scheme,
    address::{self, Address},
    participant,
    streams::Holder,
};
use crate::{app::App, error::Failure};

/// What a request's headers establish about its sender.
#[derive(Debug, Clone)]
pub(crate) struct Principal {
    /// Absent in local mode.
    proof: Option<Proof>,
    asserted: Option<String>,
    default: Option<String>,
    address: Address,
}

impl Principal {
    /// Fails with 401 if the mode needs a credential, and the request has no good one.
    pub(crate) async fn of(app: &App, request: &Parts) -> Result<Self, Failure> {
        let config = &app.options.auth;
        let proof = app.identity.prove(request, config).await?;
        let asserted = request.headers.get(protocol::PARTICIPANT_HEADER).map(|id| id.to_str());
        let asserted = asserted
            .transpose()
            .map_err(|_| Failure::invalid("X-Participant-Id must be printable ASCII"))?;
        let peer = address::peer(&request.extensions);
        Ok(Self {
            proof,
            asserted: asserted.map(str::to_owned),
            default: config.default_participant.clone(),
            address: Address::of(peer, &request.headers, &config.trusted_proxies),
        })
    }

    /// The caller, given the id that their message asserts, if there is a message and it does.
    pub(crate) fn caller(&self, in_message: Option<&str>) -> Result<Caller, Failure> {
        let [header, message] = [self.asserted.as_deref(), in_message]
            .map(|id| id.map(str::trim).filter(|id| !id.is_empty()));
        if let Some(Proof { caller, .. }) = &self.proof {
            if [header, message].into_iter().flatten().any(|id| id != caller.id.as_str()) {
                let cause = format!("this credential is for {}, and for nobody else", caller.id);
                return Err(Failure::http(StatusCode::FORBIDDEN, cause));
            }
            return Ok(caller.clone());
        }
        if header.zip(message).is_some_and(|(header, message)| header != message) {
            return Err(Failure::invalid(
                "X-Participant-Id and metadata.participant_id name different participants",
            ));
        }
        let id = header.or(message).or(self.default.as_deref()).ok_or_else(|| {
            Failure::invalid("say who you are in the X-Participant-Id header or in the message's metadata.participant_id")
        })?;
        Ok(Caller::person(participant(id).map_err(Failure::invalid)?))
    }

    /// Counts a message against the sender's address. The kernel counts it against the participant.
    pub(crate) async fn admit(&self, app: &App) -> Result<(), Failure> {
        if let Some(limit) = app.harness.settings().limits.address_messages_per_minute {
            app.harness.admit(&format!("address {}", self.address), limit, "an address").await?;
        }
        Ok(())
    }

    /// Ask before the message is sent, so that a refusal leaves nothing behind.
    pub(crate) fn permit_stream(&self, app: &App, caller: &Caller) -> Result<Permit, Failure> {
        let holder = match caller.visitor {
            true => Holder::Address(self.address),
            false => Holder::Participant(caller.id.clone()),
        };
        let slot = app.identity.streams.open(holder, &app.harness.settings().limits)?;
        Ok(Permit { slot, lapse: self.lapse(app) })
    }

    /// Resolves when the credential expires or is revoked, if it can do either.
    fn lapse(&self, app: &App) -> Option<BoxFuture<'static, ()>> {
        let Proof { expires, token, .. } = self.proof.as_ref()?;
        let expiry = expires.map(|expires| {
            let left = expires.duration_since(app.identity.now());
            tokio::time::sleep(left.try_into().unwrap_or_default()).boxed()
        });
        let revocation = match (&app.identity.scheme, *token) {
            (Scheme::Token(tokens), Some(hash)) => {
                let tokens = tokens.clone();
                Some(async move { tokens.revocation(hash).await }.boxed())
            }
            _ => None,
        };
        let ends = expiry.into_iter().chain(revocation);
        ends.reduce(|one, other| futures::future::select(one, other).map(drop).boxed())
    }
}
