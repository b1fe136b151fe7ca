//! How a card describes the credentials that its agent takes.

use std::collections::BTreeMap;

use crate::{Json, Text};

oneof! {
    SecurityScheme {
        api_key_security_scheme: ApiKeySecurityScheme(ApiKeySecurityScheme),
        http_auth_security_scheme: HttpAuthSecurityScheme(HttpAuthSecurityScheme),
        oauth2_security_scheme: Oauth2SecurityScheme(Json),
        open_id_connect_security_scheme: OpenIdConnectSecurityScheme(OpenIdConnectSecurityScheme),
        mtls_security_scheme: MtlsSecurityScheme(Json),
    }
}

messages! {
    /// Schemes that must all be satisfied, each with the scopes that it needs.
    SecurityRequirement {
        optional { schemes: BTreeMap<String, StringList> }
    }

    StringList {
        optional { list: Vec<Text> }
    }

    ApiKeySecurityScheme {
        required {
            /// `query`, `header` or `cookie`.
            location: Text,
            name: Text,
        }
        optional { description: Text }
    }

    HttpAuthSecurityScheme {
        required { scheme: Text }
        optional { description: Text, bearer_format: Text }
    }

    OpenIdConnectSecurityScheme {
        required { open_id_connect_url: Text }
        optional { description: Text }
    }
}
