//! Requests that are almost right, since those reach furthest into the reader.

use proptest::{prelude::*, sample::Index};
use protocol::{ErrorKind, extensions::ACTIVITY_URI, jsonrpc::*};
use serde_json::{Value, json};

fn request() -> impl Strategy<Value = Value> {
    let webhook = json!({
        "taskId": "t", "url": "https://hooks.test/", "token": "k",
        "authentication": { "scheme": "Bearer", "credentials": "c" },
    });
    let send = json!({
        "message": {
            "messageId": "m", "role": "ROLE_USER", "task_id": "t", "extensions": ["e"],
            "parts": [
                { "text": "é\n" },
                { "raw": "AAAA", "filename": "a" },
                { "data": [{ "version": "v0.9" }], "metadata": { "mimeType": "application/a2ui+json" } },
            ],
            "metadata": {
                "participant_id": "alice", "other": [1.5],
                "a2uiClientCapabilities": { "v0.9": { "supportedCatalogIds": ["c"] } },
                ACTIVITY_URI: { "surface": { "modality": "text" } },
            },
        },
        "configuration": {
            "historyLength": "3", "returnImmediately": true, "taskPushNotificationConfig": webhook,
        },
    });
    let list =
        json!({ "status": 6, "pageSize": 2, "statusTimestampAfter": "2026-01-01T00:00:00Z" });
    let calls = vec![
        ("SendMessage", send.clone()),
        ("SendStreamingMessage", send),
        ("ListTasks", list),
        ("GetTask", json!({ "id": "t", "historyLength": 0 })),
        ("CancelTask", json!({ "id": "t", "metadata": { "why": null } })),
        ("CreateTaskPushNotificationConfig", webhook),
    ];
    prop::sample::select(calls).prop_map(
        |(method, params)| json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }),
    )
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-9..9).prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        "(?s).{0,8}|-?[0-9]{1,20}(e[0-9]{1,3})?|ROLE_AGENT|x{5000}".prop_map(Value::from),
        "-?[0-9]{4,6}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:59:[56]0(\\.[0-9]{1,12})?(Z|\\+23:59)"
            .prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 16, 4, |inner| {
        let members = prop::collection::vec(("text|data|url|id|parts|[a-z]", inner.clone()), 0..4);
        prop_oneof![
            prop::collection::vec(inner, 0..4).prop_map(Value::from),
            members.prop_map(Value::from_iter),
        ]
    })
}

/// The JSON Pointer of every value inside `value`.
fn places(value: &Value) -> Vec<String> {
    let members = value.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    let items =
        value.as_array().into_iter().flatten().zip(0..).map(|(it, at)| (format!("{at}"), it));
    let below = |(key, inner): (String, _)| {
        let rests = places(inner).into_iter().chain([String::new()]);
        rests.map(move |rest| format!("/{key}{rest}"))
    };
    members.chain(items).flat_map(below).collect()
}

fn replace(request: &mut Value, place: Index, value: Value) {
    let places = places(request);
    *request.pointer_mut(place.get::<String>(&places)).unwrap() = value;
}

/// A body is either refused briefly, or read as a call that is written and read again unchanged.
fn check(body: &[u8]) -> Option<ErrorKind> {
    let (id, call) = read_request(body);
    let call = match call {
        Ok(call) => call,
        Err(error) => {
            assert!(error.message.chars().count() < 500, "{error}");
            assert_eq!(failure(&id, &error)["error"]["code"], error.kind.code());
            return Some(error.kind);
        }
    };
    let written = serde_json::to_string(&call).unwrap();
    let again = read_request(written.replacen('{', r#"{"jsonrpc":"2.0","#, 1).as_bytes()).1;
    assert_eq!(again.map(|again| serde_json::to_string(&again).unwrap()), Ok(written));
    None
}

proptest! {
    #[test]
    fn any_value_in_any_place_is_read_or_refused_but_never_called_bad_json(
        mut request in request(),
        changes in prop::collection::vec((any::<Index>(), any_json()), 0..3),
    ) {
        let is_unchanged = changes.is_empty();
        changes.into_iter().for_each(|(place, value)| replace(&mut request, place, value));
        let refusal = check(request.to_string().as_bytes());
        prop_assert!(refusal != Some(ErrorKind::Parse) && (refusal.is_none() || !is_unchanged));
    }

    #[test]
    fn damaged_bytes_that_are_not_json_are_a_parse_error(
        request in request(),
        damage in prop::collection::vec((any::<Index>(), 0..3_usize, "[\\[\\]{}\",:\\\\0-9eu-]{0,3}"), 1..4),
        stray in prop::option::weighted(0.2, any::<(Index, u8)>()),
    ) {
        let mut body = request.to_string().into_bytes();
        for (at, cut, bytes) in damage {
            let at = at.index(body.len() - cut);
            body.splice(at..at + cut, bytes.bytes());
        }
        if let Some((at, byte)) = stray {
            *at.get_mut(&mut body) = byte;
        }
        let refusal = check(&body);
        if serde_json::from_slice::<serde::de::IgnoredAny>(&body).is_err() {
            prop_assert_eq!(refusal, Some(ErrorKind::Parse));
        }
    }

    #[test]
    fn deep_nesting_in_any_place_never_overflows_the_stack(mut request in request(), place: Index) {
        replace(&mut request, place, "deep".into());
        let deep = "[".repeat(20_000) + &"]".repeat(20_000);
        check(request.to_string().replace("\"deep\"", &deep).as_bytes());
    }
}
