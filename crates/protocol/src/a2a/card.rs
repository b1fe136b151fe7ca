//! The agent card: what an agent says of itself before anyone calls it.

use std::collections::BTreeMap;

use crate::{Json, SecurityRequirement, SecurityScheme, Text, extensions::Params};

/// The `protocol_binding` of a JSON-RPC interface.
pub const JSONRPC_BINDING: &str = "JSONRPC";
/// The `protocol_binding` of an HTTP+JSON interface.
pub const HTTP_JSON_BINDING: &str = "HTTP+JSON";

messages! {
    AgentCard {
        required {
            name: Text,
            description: Text,
            version: Text,
            /// The preferred one comes first.
            supported_interfaces: Vec<AgentInterface>,
            capabilities: AgentCapabilities,
            default_input_modes: Vec<Text>,
            default_output_modes: Vec<Text>,
            skills: Vec<AgentSkill>,
        }
        optional {
            security_schemes: BTreeMap<String, SecurityScheme>,
            security_requirements: Vec<SecurityRequirement>,
        }
    }

    AgentInterface {
        required { url: Text, protocol_binding: Text, protocol_version: Text }
        optional { tenant: Text }
    }

    AgentCapabilities {
        optional {
            streaming: Option<bool>,
            push_notifications: Option<bool>,
            extended_agent_card: Option<bool>,
            extensions: Vec<AgentExtension>,
        }
    }

    AgentExtension {
        optional { uri: Text, description: Text, required: bool, params: Option<Json> }
    }

    AgentSkill {
        required { id: Text, name: Text, description: Text, tags: Vec<Text> }
        optional {
            examples: Vec<Text>,
            input_modes: Vec<Text>,
            output_modes: Vec<Text>,
            security_requirements: Vec<SecurityRequirement>,
        }
    }
}

impl AgentCard {
    /// The parameters of an extension, if the card declares it in a form that can be read.
    pub fn params<P: Params>(&self) -> Option<P> {
        let extension = self.capabilities.extensions.iter().find(|known| &*known.uri == P::URI)?;
        extension.params.as_ref().map_or_else(|| Some(P::default()), |json| json.parse().ok())
    }
}

impl AgentExtension {
    /// Declares an extension that has no parameters.
    pub fn new(uri: &str, description: &str) -> Self {
        Self { uri: uri.into(), description: description.into(), ..Self::default() }
    }

    /// Declares the extension that `params` belong to.
    pub fn with_params<P: Params>(description: &str, params: &P) -> Self {
        Self { params: Some(Json::of(params)), ..Self::new(P::URI, description) }
    }
}
