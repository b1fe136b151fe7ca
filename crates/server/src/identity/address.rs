//! The network address that a request comes from, behind the proxies that are believed.

use std::{
    fmt,
    net::{IpAddr, Ipv6Addr, SocketAddr},
};

use axum::{
    extract::ConnectInfo,
    http::{Extensions, HeaderMap},
};
use ipnet::IpNet;
use serde::Deserialize;

pub(super) const FORWARDED_FOR: &str = "x-forwarded-for";

/// An address, or a network in CIDR notation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Network(pub(crate) IpNet);

impl TryFrom<String> for Network {
    type Error = String;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network.map(Self).map_err(|_| {
            format!("{text:?} is neither an IP address nor a network such as \"10.0.0.0/8\"")
        })
    }
}

pub(super) fn is_among(address: IpAddr, networks: &[Network]) -> bool {
    networks.iter().any(|network| network.0.contains(&address))
}

/// The other end of the connection. A router that is served without `ConnectInfo` cannot know it.
pub(super) fn peer(extensions: &Extensions) -> Option<IpAddr> {
    extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip().to_canonical())
}

/// What limits count a client by: an IPv4 address, or the /64 that one IPv6 subscriber gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Address(Option<IpAddr>);

impl Address {
    /// Each proxy appends the address that it saw, so the list is read from its end, and only as
    /// far as trusted proxies wrote it. The rest is whatever the client chose to send.
    pub(super) fn of(peer: Option<IpAddr>, headers: &HeaderMap, proxies: &[Network]) -> Self {
        let Some(mut client) = peer else { return Self(None) };
        let lists = headers.get_all(FORWARDED_FOR).iter().rev();
        let mut hops = lists.flat_map(|list| list.as_bytes().rsplit(|byte| *byte == b','));
        while is_among(client, proxies)
            && let Some(hop) = hops.next().and_then(read_hop)
        {
            client = hop;
        }
        Self(Some(match client {
            IpAddr::V6(host) => Ipv6Addr::from_bits(host.to_bits() >> 64 << 64).into(),
            IpAddr::V4(_) => client,
        }))
    }
}

/// Some load balancers append the port as well.
fn read_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let address = hop.parse().or_else(|_| hop.parse::<SocketAddr>().map(|it| it.ip()));
    Some(address.ok()?.to_canonical())
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(address) => address.fmt(f),
            None => f.write_str("unknown"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(peer: &str, forwarded: &[&str]) -> String {
        let proxies = ["10.0.0.0/8", "::1"].map(|it| Network::try_from(it.to_owned()).unwrap());
        let mut headers = HeaderMap::new();
        for list in forwarded {
            headers.append(FORWARDED_FOR, list.parse().unwrap());
        }
        Address::of(peer.parse().ok(), &headers, &proxies).to_string()
    }

    #[test]
    fn only_what_trusted_proxies_wrote_is_believed() {
        assert_eq!(client("192.0.2.1", &["192.0.2.2"]), "192.0.2.1");
        assert_eq!(client("10.0.0.1", &[]), "10.0.0.1");
        assert_eq!(client("10.0.0.1", &["192.0.2.9, 192.0.2.2"]), "192.0.2.2");
        assert_eq!(client("::1", &["192.0.2.9", "192.0.2.2:443,10.0.0.2"]), "192.0.2.2");
        assert_eq!(client("10.0.0.1", &["192.0.2.9, unknown"]), "10.0.0.1");
    }

    #[test]
    fn an_ipv6_subscriber_is_one_address() {
        assert_eq!(client("2001:db8:1:2:3:4:5:6", &[]), "2001:db8:1:2::");
        assert_eq!(client("::1", &["[2001:db8:1:2::7]:443"]), "2001:db8:1:2::");
        assert_eq!(client("::1", &["::ffff:192.0.2.2"]), "192.0.2.2");
    }
}
