//! Settings that cannot work, and other clients' files.

use indexmap::IndexMap;
use kernel::ConfigError;
use serde_json::{Value, json};
use tools::{McpConfig, McpServers, read_mcp_json};

use crate::scene::{SECRET, SECRET_NAME};

fn read(bytes: impl AsRef<[u8]>) -> Result<IndexMap<String, McpConfig>, ConfigError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    read_mcp_json(&file)
}

#[test]
fn a_bad_section_is_refused_by_its_key() {
    let check = |config: Value, expected: &str| {
        let configs = serde_json::from_value(json!({ "x": config })).unwrap();
        assert_eq!(McpServers::start(configs, ".".as_ref()).err().unwrap().to_string(), expected);
    };
    let url = "http://127.0.0.1/mcp";
    check(json!({}), "mcp.x: give exactly one of command, url and url_env");
    check(
        json!({ "command": "a", "url": url }),
        "mcp.x: give exactly one of command, url and url_env",
    );
    check(
        json!({ "url_env": SECRET_NAME }),
        "mcp.x.url_env: expected a URL that starts with http:// or https://",
    );
    check(
        json!({ "url": url, "token_env": "UNSET_1" }),
        "mcp.x.token_env: the environment variable UNSET_1 is not set",
    );
    check(
        json!({ "command": "a", "env_from": { "B": "UNSET_1" } }),
        "mcp.x.env_from.B: the environment variable UNSET_1 is not set",
    );
    for secret in ["ghp_0123456789abcdef", "AKIA0123456789ABCDEF"] {
        check(
            json!({ "url": url, "token_env": secret }),
            "mcp.x.token_env: must be the name of an environment variable that is set, not the secret",
        );
    }
    check(
        json!({ "url": url, "headers": { "X-A": "one\ntwo" } }),
        "mcp.x.headers: \"X-A\" is not a valid header",
    );
    check(
        json!({ "url": url, "args": ["a"] }),
        "mcp.x.args: this key is for a server with a command, not a url",
    );
}

#[test]
fn another_clients_file_reads_the_same_however_it_was_saved() {
    let text = r#"{
        "theme": "dark",
        // Servers
        "mcpServers": {
            "notes": {
                "command": "npx",
                "args": ["${workspaceFolder}/notes", 8080, "${UNSET_1:-oak}"],
                "env": { "KEY": "${env:CARGO_PKG_NAME}", "DEBUG": true },
                "autoApprove": ["delete"],
            },
            "off": { "command": "${UNSET_1}", "disabled": true },
            "old": { "type": "sse", "url": "http://127.0.0.1/sse" },
            "crm": { "serverUrl": "http://127.0.0.1/mcp", "headers": { "Authorization": "Bearer ${CARGO_PKG_NAME}" } },
        }
    }"#;
    let expected: IndexMap<String, McpConfig> = serde_json::from_value(json!({
        "notes": {
            "command": "npx",
            "args": ["./notes", "8080", "oak"],
            "env": { "DEBUG": "true" },
            "env_from": { "KEY": SECRET_NAME },
        },
        "crm": { "url": "http://127.0.0.1/mcp", "headers": { "Authorization": format!("Bearer {SECRET}") } },
    }))
    .unwrap();

    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let vs_code = text.replace("mcpServers", "servers");
    for saved in [text.as_bytes(), windows.as_bytes(), &utf16, vs_code.as_bytes()] {
        assert_eq!(read(saved).unwrap().as_slice(), expected.as_slice());
    }
}

#[test]
fn a_bad_file_says_what_is_wrong() {
    let problem = |text| read(text).unwrap_err().problem;
    assert!(problem("{}").contains("mcpServers"));
    assert!(problem("{\n\"mcpServers\": ]").contains("line 2"));
    let unset = problem(r#"{ "mcpServers": { "a": { "command": "${UNSET_1}" } } }"#);
    assert_eq!(unset, "a: the variable UNSET_1 is not set");
}
