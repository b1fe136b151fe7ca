//! What each kind of bad request is called.

use protocol::{ErrorKind, GetTaskRequest, jsonrpc::*};
use serde_json::json;

#[test]
fn a_request_is_read_and_its_id_comes_back() {
    let (id, call) =
        read_request(br#"{"jsonrpc":"2.0","id":"a","method":"GetTask","params":{"id":"t"}}"#);
    assert_eq!(call, Ok(Call::GetTask(GetTaskRequest { id: "t".into(), ..Default::default() })));
    assert_eq!(serde_json::to_string(&success(&id, &7)).unwrap(), success_prefix(&id) + "7}");
    assert_eq!(json!(success(&id, &7)), json!({ "jsonrpc": "2.0", "id": "a", "result": 7 }));
}

#[test]
fn each_fault_has_its_code_and_names_its_cause() {
    let send = |message: &str| {
        format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":{{"message":{message}}}}}"#
        )
    };
    let deep = format!(r#"{{"parts":[{{"data":{}{}}}]}}"#, "[".repeat(9999), "]".repeat(9999));
    for (body, kind, cause) in [
        ("{", ErrorKind::Parse, "EOF"),
        (r#"["2.0",1,"ListTasks",{}]"#, ErrorKind::InvalidRequest, "one JSON object"),
        (r#"{"id":1,"method":"GetTask"}"#, ErrorKind::InvalidRequest, "jsonrpc"),
        (r#"{"jsonrpc":"2.0","id":{}}"#, ErrorKind::InvalidRequest, "id"),
        (r#"{"jsonrpc":"2.0","method":"message/send"}"#, ErrorKind::MethodNotFound, "SendMessage"),
        (&send(r#"{"role":"user"}"#), ErrorKind::InvalidParams, "message.role"),
        (&send(r#"{"parts":[{"text":"a","url":"b"}]}"#), ErrorKind::InvalidParams, "parts[0]"),
        (&send(&deep), ErrorKind::InvalidParams, "message.parts"),
    ] {
        let error = read_request(body.as_bytes()).1.unwrap_err();
        assert_eq!((error.kind, error.message.contains(cause)), (kind, true), "{error}");
    }
}
