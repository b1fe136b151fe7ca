//! How the card declares the mode.

use std::collections::BTreeMap;

use protocol::{
    ApiKeySecurityScheme, HttpAuthSecurityScheme, OpenIdConnectSecurityScheme, SecurityRequirement,
    SecurityScheme, StringList,
};

use super::{Identity, Scheme, issuer};

impl Identity {
    /// The card's `securitySchemes` and `securityRequirements`.
    pub(crate) fn security(&self) -> (BTreeMap<String, SecurityScheme>, Vec<SecurityRequirement>) {
        let key = |location: &str, name: &str, description: &str| {
            SecurityScheme::ApiKeySecurityScheme(ApiKeySecurityScheme {
                location: location.into(),
                name: name.into(),
                description: description.into(),
            })
        };
        let (name, scheme) = match &self.scheme {
            Scheme::Local => return Default::default(),
            Scheme::Token(_) => (
                "token",
                SecurityScheme::HttpAuthSecurityScheme(HttpAuthSecurityScheme {
                    scheme: "Bearer".into(),
                    description: "A token from this agent's operator".into(),
                    ..Default::default()
                }),
            ),
            Scheme::Jwt(jwts) => (
                "jwt",
                SecurityScheme::OpenIdConnectSecurityScheme(OpenIdConnectSecurityScheme {
                    open_id_connect_url: issuer::discovery_url(jwts.issuer.url()).into(),
                    description: "A JWT from this issuer, sent as a bearer token".into(),
                }),
            ),
            Scheme::Proxy { header } => {
                ("proxy", key("header", header, "Set by the proxy that signs callers in"))
            }
            Scheme::Public(visitors) => (
                "session",
                key("cookie", &visitors.cookie_name, "Set by the response that carries this card"),
            ),
        };
        let schemes = [(name.into(), StringList::default())].into();
        ([(name.into(), scheme)].into(), vec![SecurityRequirement { schemes }])
    }
}
