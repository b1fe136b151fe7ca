//! The addresses that a webhook may reach, and an HTTP client that can reach no others.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{Arc, LazyLock, OnceLock},
    time::Duration,
};

use futures::{FutureExt, future::BoxFuture};
use ipnet::IpNet;
use reqwest::{
    Client, RequestBuilder,
    dns::{Addrs, Name, Resolve, Resolving},
};
use url::{Host, Url};

use crate::Network;

const DNS_PATIENCE: Duration = Duration::from_secs(2);

/// IANA's special-purpose ranges that are not the public internet, and all of IPv6 that is not
/// global unicast.
static RESERVED: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let ranges = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 \
        192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 \
        203.0.113.0/24 224.0.0.0/3 \
        ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20";
    ranges.split_whitespace().map(|range| range.parse().expect("it is a network")).collect()
});

type Lookup = Arc<dyn Fn(String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>> + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub(super) enum GuardError {
    #[error("it is a private, loopback or link-local address, and not in push.allow")]
    Forbidden,
    #[error("its host cannot be resolved: {0}")]
    Unresolved(io::Error),
    #[error("there is no HTTP client: {0}")]
    NoClient(#[from] reqwest::Error),
}

pub(super) struct Guard {
    resolver: Resolver,
    /// Built at the first delivery, as it reads the system's certificates.
    client: OnceLock<Client>,
}

#[derive(Clone)]
struct Resolver {
    allowed: Arc<[IpNet]>,
    lookup: Lookup,
}

impl Guard {
    pub(super) fn new(allowed: &[Network]) -> Self {
        let lookup = |host: String| {
            let found = tokio::net::lookup_host((host, 0));
            found.map(|found| Ok(found?.map(|address| address.ip()).collect())).boxed()
        };
        Self::with_lookup(allowed.iter().map(|network| network.0).collect(), Arc::new(lookup))
    }

    fn with_lookup(allowed: Arc<[IpNet]>, lookup: Lookup) -> Self {
        Self { resolver: Resolver { allowed, lookup }, client: OnceLock::new() }
    }

    /// Refuses early what could not be delivered now. A name that does not resolve yet may later.
    pub(super) async fn check(&self, url: &Url) -> Result<(), GuardError> {
        let Some(Host::Domain(name)) = url.host() else { return self.check_literal(url) };
        match tokio::time::timeout(DNS_PATIENCE, self.resolver.addresses(name)).await {
            Ok(Err(GuardError::Forbidden)) => Err(GuardError::Forbidden),
            _ => Ok(()),
        }
    }

    /// The request connects only to addresses that were checked as they were resolved, so a name
    /// cannot change in between. A redirect or a proxy would go round that, so it uses neither.
    pub(super) fn post(&self, url: Url) -> Result<RequestBuilder, GuardError> {
        self.check_literal(&url)?;
        if let Some(client) = self.client.get() {
            return Ok(client.post(url));
        }
        let client = outbound::client().dns_resolver(self.resolver.clone()).no_proxy().build()?;
        Ok(self.client.get_or_init(|| client).post(url))
    }

    /// An address in the URL never passes through the resolver.
    fn check_literal(&self, url: &Url) -> Result<(), GuardError> {
        let is_permitted = match url.host() {
            Some(Host::Domain(_)) => true,
            Some(Host::Ipv4(address)) => self.resolver.permits(address.into()),
            Some(Host::Ipv6(address)) => self.resolver.permits(address.into()),
            None => false,
        };
        if is_permitted { Ok(()) } else { Err(GuardError::Forbidden) }
    }
}

impl Resolver {
    async fn addresses(&self, name: &str) -> Result<Vec<IpAddr>, GuardError> {
        let mut found = (self.lookup)(name.into()).await.map_err(GuardError::Unresolved)?;
        found.retain(|address| self.permits(*address));
        if found.is_empty() { Err(GuardError::Forbidden) } else { Ok(found) }
    }

    fn permits(&self, address: IpAddr) -> bool {
        // An IPv4 address counts as itself, also when it is mapped or goes through NAT64.
        let address = match address.to_canonical() {
            IpAddr::V6(v6) if v6.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
                Ipv4Addr::from_bits(v6.to_bits() as u32).into()
            }
            address => address,
        };
        let is_in = |networks: &[IpNet]| networks.iter().any(|it| it.contains(&address));
        is_in(&self.allowed) || !is_in(&RESERVED)
    }
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let resolver = self.clone();
        Box::pin(async move {
            let found = resolver.addresses(name.as_str()).await?;
            Ok(Box::new(found.into_iter().map(|address| SocketAddr::new(address, 0))) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    };

    use axum::{Router, response::Redirect, routing::post};
    use tokio::net::TcpListener;

    use super::*;

    /// A receiver on loopback: its port, and how many requests have reached `/hook`.
    async fn receiver() -> (u16, Arc<AtomicUsize>) {
        let hits = Arc::new(AtomicUsize::new(0));
        let counted = hits.clone();
        let router = Router::new()
            .route("/hook", post(async move || counted.fetch_add(1, Ordering::SeqCst).to_string()))
            .route("/moved", post(async || Redirect::temporary("/hook")));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        tokio::spawn(async { axum::serve(listener, router).await });
        (port, hits)
    }

    /// A guard whose resolver gives these answers, one for each look-up.
    fn guard(allowed: &[&str], answers: &[&str]) -> Guard {
        let allowed = allowed.iter().map(|it| it.parse().unwrap()).collect();
        let answers: Vec<IpAddr> = answers.iter().map(|it| it.parse().unwrap()).collect();
        let answers = Mutex::new(answers.into_iter());
        let lookup = move |_| {
            let answer = answers.lock().unwrap().next().ok_or(io::ErrorKind::NotFound.into());
            std::future::ready(answer.map(|address| vec![address])).boxed()
        };
        Guard::with_lookup(allowed, Arc::new(lookup))
    }

    fn url(host: &str, port: u16, path: &str) -> Url {
        format!("http://{host}:{port}{path}").parse().unwrap()
    }

    #[test]
    fn only_public_and_allowed_addresses_are_permitted() {
        let guard = guard(&["10.1.0.0/16"], &[]);
        let permits = |address: &&str| guard.resolver.permits(address.parse().unwrap());
        let permitted = "11.0.0.1 172.32.0.1 10.1.2.3 2a00::1 ::ffff:10.1.2.3 64:ff9b::b00:1";
        let forbidden = "0.0.0.0 10.2.0.1 100.64.0.1 127.9.9.9 169.254.0.1 172.31.0.1 192.168.0.1 \
            224.0.0.1 255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::7f00:1 64:ff9b::7f00:1 \
            2002:7f00:1:: fd00::1 fe80::1 ff02::1";
        let all = permitted.split_whitespace().chain(forbidden.split_whitespace());
        assert_eq!(all.filter(permits).collect::<Vec<_>>().join(" "), permitted);
    }

    #[tokio::test]
    async fn no_spelling_of_an_address_gets_past() {
        let (port, _) = receiver().await;
        for host in ["127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "[::ffff:127.0.0.1]"] {
            let refused = guard(&[], &[]).post(url(host, port, "/hook"));
            assert!(matches!(refused, Err(GuardError::Forbidden)), "{host}");
        }
    }

    #[tokio::test]
    async fn a_name_that_turns_private_after_its_check_is_not_reached() {
        let (port, hits) = receiver().await;
        let hook = url("hooks.test", port, "/hook");
        let rebound = guard(&["127.0.0.2/32"], &["127.0.0.2", "127.0.0.1", "127.0.0.1"]);

        rebound.check(&hook).await.unwrap();
        rebound.post(hook.clone()).unwrap().send().await.unwrap_err();
        assert!(matches!(rebound.check(&hook).await, Err(GuardError::Forbidden)));
        assert_eq!(hits.load(Ordering::SeqCst), 0);

        guard(&["127.0.0.1/32"], &["127.0.0.1"]).post(hook).unwrap().send().await.unwrap();
        assert_eq!(hits.load(Ordering::SeqCst), 1);
    }

    #[tokio::test]
    async fn a_redirect_is_not_followed() {
        let (port, hits) = receiver().await;
        let request = guard(&["127.0.0.1/32"], &[]).post(url("127.0.0.1", port, "/moved"));

        assert_eq!(request.unwrap().send().await.unwrap().status(), 307);
        assert_eq!(hits.load(Ordering::SeqCst), 0);
    }
}
