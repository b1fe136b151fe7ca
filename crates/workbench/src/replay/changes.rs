//! How the model's prompt, tools and settings differ from what a log recorded.

use kernel::{Configuration, clip};
use serde_json::json;
use similar::{Algorithm, capture_diff_slices};

/// `prompt` is today's system prompt. The log has only digests of the one before.
pub(super) fn changes(
    then: &Configuration,
    now: &Configuration,
    prompt: &str,
    is_absent: impl Fn(&str) -> bool,
) -> Vec<String> {
    let mut changes = Vec::new();
    let model = |it: &Configuration| json!(format!("{}/{}", it.provider, it.model));
    for (name, then, now) in [
        ("the model", model(then), model(now)),
        ("temperature", json!(then.temperature), json!(now.temperature)),
        ("max_output_tokens", json!(then.max_output_tokens), json!(now.max_output_tokens)),
        ("effort", json!(then.effort), json!(now.effort)),
    ] {
        if then != now {
            let [then, now] = [then, now].map(|it| match it {
                serde_json::Value::Null => "the default".into(),
                it => a2ui::display(&it),
            });
            changes.push(format!("{name} was {then}, and is {now}"));
        }
    }

    let paragraphs: Vec<_> = prompt.split("\n\n").collect();
    for difference in capture_diff_slices(Algorithm::Myers, &then.system, &now.system) {
        let (tag, old, new) = difference.as_tag_tuple();
        if tag == similar::DiffTag::Equal {
            continue;
        }
        for (offset, at) in new.clone().enumerate() {
            let how = if offset < old.len() { "has changed" } else { "is new" };
            let text = clip(paragraphs.get(at).copied().unwrap_or_default(), 1_000);
            changes.push(format!("paragraph {} of the prompt {how}:\n{text}", at + 1));
        }
        let gone = old.skip(new.len());
        changes
            .extend(gone.map(|at| format!("what was paragraph {} of the prompt is gone", at + 1)));
    }

    let digest = |of: &Configuration, name: &str| {
        of.tools.iter().find(|(it, _)| it == name).map(|(_, digest)| digest.clone())
    };
    let added = now.tools.iter().filter(|(name, _)| digest(then, name).is_none());
    for (name, _) in then.tools.iter().chain(added).filter(|(name, _)| !is_absent(name)) {
        let how = match (digest(then, name), digest(now, name)) {
            (None, _) => "is new",
            (_, None) => "is gone",
            (then, now) if then != now => "has another definition",
            _ => continue,
        };
        changes.push(format!("the tool {name} {how}"));
    }
    changes
}
