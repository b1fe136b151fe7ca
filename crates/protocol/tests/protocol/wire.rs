//! Reading any valid ProtoJSON, and writing the canonical form.

use protocol::{extensions::*, *};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

fn rewritten<T: Serialize + DeserializeOwned>(input: &Value) -> Value {
    serde_json::to_value(serde_json::from_str::<T>(&input.to_string()).unwrap()).unwrap()
}

/// Checks that we write `canonical` back unchanged, and that the official type does too.
fn check<Ours, Official>(canonical: Value)
where
    Ours: Serialize + DeserializeOwned,
    Official: Serialize + DeserializeOwned,
{
    assert_eq!(rewritten::<Ours>(&canonical), canonical);
    assert_eq!(rewritten::<Ours>(&rewritten::<Official>(&canonical)), canonical);
}

fn message() -> Value {
    json!({
        "messageId": "m1", "role": "ROLE_USER", "taskId": "t1", "contextId": "c1",
        "parts": [
            { "text": "" },
            { "data": [{ "a": null }], "mediaType": "application/json" },
            { "raw": "aGk=", "filename": "hi.txt" },
            { "url": "https://example.com/a.png", "metadata": { "alt": "A" } },
        ],
        "metadata": { "participant_id": "alice", "theirs": { "kept": true } },
        "extensions": ["urn:x"], "referenceTaskIds": ["t0"],
    })
}

#[test]
fn every_event_agrees_with_the_official_types() {
    let status = json!({
        "state": "TASK_STATE_INPUT_REQUIRED",
        "message": message(),
        "timestamp": "2031-05-17T09:00:00.120Z",
    });
    let artifact = json!({ "artifactId": "a1", "name": "reply", "parts": [{ "text": "Hi" }] });
    for event in [
        json!({ "message": message() }),
        json!({ "task": {
            "id": "t1", "contextId": "c1", "status": status,
            "history": [message()], "artifacts": [artifact],
            "metadata": { STATUS_KEY: { "sub_state": "awaiting-answer" } },
        } }),
        json!({ "statusUpdate": { "taskId": "t1", "contextId": "c1", "status": status } }),
        json!({ "artifactUpdate": {
            "taskId": "t1", "contextId": "c1", "artifact": artifact,
            "append": true, "lastChunk": true,
        } }),
    ] {
        check::<StreamResponse, a2a::StreamResponse>(event);
    }
}

#[test]
fn requests_and_the_card_agree_with_the_official_types() {
    check::<SendMessageRequest, a2a::SendMessageRequest>(json!({
        "message": message(),
        "configuration": { "acceptedOutputModes": ["text/plain"], "historyLength": 0 },
    }));
    check::<ListTasksRequest, a2a::ListTasksRequest>(json!({
        "contextId": "c1", "status": "TASK_STATE_WORKING", "pageSize": 5, "includeArtifacts": false,
    }));
    check::<ListTasksResponse, a2a::ListTasksResponse>(json!({
        "tasks": [], "nextPageToken": "", "pageSize": 50, "totalSize": 0,
    }));
    check::<AgentCard, a2a::AgentCard>(json!({
        "name": "Support", "description": "", "version": "1",
        "supportedInterfaces": [
            { "url": "https://example.com/", "protocolBinding": "JSONRPC", "protocolVersion": "1.0" },
        ],
        "capabilities": { "streaming": true, "extensions": [{ "uri": "urn:x", "params": { "a": 1 } }] },
        "defaultInputModes": ["text/plain"], "defaultOutputModes": ["text/plain"], "skills": [],
        "securitySchemes": {
            "bearer": { "httpAuthSecurityScheme": { "scheme": "Bearer" } },
            "oidc": { "openIdConnectSecurityScheme": { "openIdConnectUrl": "https://id.example" } },
            "cookie": { "apiKeySecurityScheme": { "location": "cookie", "name": "session" } },
        },
    }));
}

#[test]
fn error_codes_agree_with_the_official_table() {
    use a2a::error_code as official;
    for (code, kind) in [
        (official::TASK_NOT_FOUND, ErrorKind::TaskNotFound),
        (official::TASK_NOT_CANCELABLE, ErrorKind::TaskNotCancelable),
        (official::UNSUPPORTED_OPERATION, ErrorKind::UnsupportedOperation),
        (official::CONTENT_TYPE_NOT_SUPPORTED, ErrorKind::ContentTypeNotSupported),
        (official::VERSION_NOT_SUPPORTED, ErrorKind::VersionNotSupported),
        (official::INVALID_PARAMS, ErrorKind::InvalidParams),
    ] {
        assert_eq!(ErrorKind::from_code(code.into()), Some(kind));
    }
}

#[test]
fn snake_case_numbers_nulls_and_unknown_fields_are_read() {
    let input = json!({
        "message": {
            "message_id": "m1", "role": 1, "task_id": null, "metadata": null, "novel": [1],
            "parts": [{ "text": "Hi", "data": null, "media_type": "text/plain" }],
        },
        "configuration": { "history_length": "3", "return_immediately": false },
    });
    let canonical = json!({
        "message": {
            "messageId": "m1", "role": "ROLE_USER",
            "parts": [{ "text": "Hi", "mediaType": "text/plain" }],
        },
        "configuration": { "historyLength": 3 },
    });
    assert_eq!(rewritten::<SendMessageRequest>(&input), canonical);
}

#[test]
fn a_data_part_is_written_on_one_line() {
    let part: Part = serde_json::from_str("{\"data\": {\n  \"a\": 1\n}}").unwrap();
    assert_eq!(serde_json::to_string(&part).unwrap(), r#"{"data":{"a":1}}"#);
}

#[test]
fn an_extension_of_another_shape_is_kept_and_spoils_nothing() {
    let input = json!({ TASK_KEY: { "name": 7 }, ACTIVITY_URI: { "kind": "novel" } });
    let metadata: UpdateMetadata = serde_json::from_value(input).unwrap();
    let other = Struct::from([(TASK_KEY.to_owned(), json!({ "name": 7 }))]);
    let activity = Some(Activity::Unknown);
    assert_eq!(metadata, UpdateMetadata { activity, other, ..UpdateMetadata::default() });
}

#[test]
fn the_participant_is_the_flag_or_else_the_user_and_must_fit_a_header() {
    assert_eq!(participant(Some(" bob "), Some("alice")).unwrap(), "bob");
    assert_eq!(participant(None, Some("alice")).unwrap(), "alice");
    for (flag, user) in
        [(Some("  "), Some("alice")), (None, None), (None, Some("zoë")), (Some("a\nb"), None)]
    {
        assert!(participant(flag, user).unwrap_err().to_string().contains("--participant"));
    }
}
