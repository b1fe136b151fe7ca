//! The vendored schemas, and our validator beside Ajv on the whole of them.

use a2ui::{BASIC_CATALOG, Message, RICH_CATALOG, read_file, validate, validate_file};
use serde_json::{Value, json};

use crate::peers;
use crate::support::*;

#[test]
fn the_vendored_schemas_are_those_of_the_package() {
    let vendored = peers::repository().join("schemas/a2ui");
    let top = std::fs::read_dir(&vendored)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = top
        .filter(|name| name.ends_with(".json"))
        .chain(["catalogs/basic/catalog.json".into()])
        .collect();
    assert_eq!(names.len(), 7);
    for name in names {
        let published = std::fs::read(peers::published_schemas().join(&name)).unwrap();
        assert!(std::fs::read(vendored.join(&name)).unwrap() == published, "{name} differs");
    }
}

#[test]
fn the_official_examples_are_valid() {
    for example in peers::examples() {
        assert_eq!(validate_file(&example), []);
    }
}

/// Every value that differs from `value` in one place.
fn mutants(value: &Value) -> Vec<Value> {
    let others = json!([null, true, -1, 1.5, "zzz", [], ["a"], {}, {"path": "/a"}, {"call": "not", "args": {"value": true}, "returnType": "boolean"}]);
    let mut all = others.as_array().unwrap().clone();
    let with = |change: &dyn Fn(&mut Value)| {
        let mut copy = value.clone();
        change(&mut copy);
        copy
    };
    if let Some(map) = value.as_object() {
        all.push(with(&|copy| copy["extra"] = 1.into()));
        for (key, inner) in map {
            all.push(with(&|copy| drop(copy.as_object_mut().unwrap().remove(key))));
            all.extend(
                mutants(inner).iter().map(|mutant| with(&|copy| copy[key] = mutant.clone())),
            );
        }
    } else if let Some(first) = value.get(0) {
        all.extend(mutants(first).iter().map(|mutant| with(&|copy| copy[0] = mutant.clone())));
    }
    all
}

fn assert_same_verdicts(catalog: &str, catalog_id: &str, components: &[Value]) {
    let update = |component| json!({"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": [component]}});
    let updates: Vec<_> = components.iter().flat_map(mutants).map(update).collect();
    let create =
        json!({"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": catalog_id}});
    let create = Message::try_from(create).unwrap();
    let verdicts = ajv(catalog, &updates);
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
    for (update, is_valid) in updates.iter().zip(verdicts) {
        // Deleting the surface leaves only the rules for single messages.
        let faults = match Message::try_from(update.clone()) {
            Ok(update) => validate(&[create.clone(), update, Message::delete("s")]),
            Err(fault) => vec![fault],
        };
        assert_eq!(faults.is_empty(), is_valid, "{update}\n{faults:?}");
    }
}

#[test]
fn we_agree_with_ajv_on_every_change_to_the_examples_components() {
    let mut components = vec![
        json!({"id": "a", "component": "Icon", "name": {"svgPath": "M0"}, "accessibility": {"label": "x"}}),
        json!({"id": "a", "component": "DateTimeInput", "value": "", "min": "2031-01-01"}),
        json!({"id": "a", "component": "Button", "child": "b", "action": {"functionCall": call("openUrl", json!({"url": "https://example.com"}))}}),
    ];
    let mut seen = std::collections::HashSet::new();
    for message in peers::examples().iter().flat_map(|example| read_file(example).unwrap()) {
        for component in
            json!(message)["updateComponents"]["components"].as_array().into_iter().flatten()
        {
            let outline: Vec<_> = (object(component.clone()).into_iter())
                .map(|(key, value)| (key, value["call"].to_string(), value.is_object()))
                .collect();
            if seen.insert((component["component"].to_string(), outline)) {
                components.push(component.clone());
            }
        }
    }
    assert_same_verdicts("basic", BASIC_CATALOG, &components);
}

#[test]
fn we_agree_with_ajv_on_every_change_to_the_rich_components() {
    assert_same_verdicts("rich", RICH_CATALOG, crate::emit::rich_components().as_array().unwrap());
}

#[test]
fn a_file_is_read_in_every_form() {
    let messages = card(json!([text("root", "Hi")]), json!({}));
    let lines: Vec<_> = messages.as_array().unwrap().iter().map(Value::to_string).collect();
    let forms = [
        format!("{messages:#}"),
        format!("\u{feff}{messages:#}").replace('\n', "\r\n"),
        lines.join("\r\n\r\n"),
        json!({"name": "x", "messages": messages}).to_string(),
        messages.to_string().replace("\"v0.9\"", "\"v0.9.1\"").replace("v0_9/", "v0_9_1/"),
    ];
    for form in forms {
        assert_eq!(read_file(&form).unwrap(), decode(messages.clone()), "{form}");
    }
    assert_eq!(read_file(&lines[0]).unwrap().len(), 1);
    assert_eq!(read_file(" ").unwrap_err().to_string(), "the file holds no A2UI messages");
    assert_eq!(
        read_file("[\n{,").unwrap_err().to_string(),
        "not JSON: key must be a string at line 2 column 2"
    );
}

#[test]
fn a_file_gets_a_line_for_each_fault() {
    let components = json!([column("root", json!(["a", "b", "c"])), {"id": "a", "component": "Button", "child": "b"}, text("b", 1)]);
    let faults: Vec<_> = validate_file(&card(components, json!({})).to_string())
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(
        faults,
        [
            r#"Button "a": "action" is missing; it is {"event":…} or {"functionCall":…}"#,
            r#"Text "b", property "text": must be a string or {"path":…} or {"call":…,"args":…}"#,
            r#"surface "s": "root" refers to the child "c", which is missing"#,
        ]
    );
}
