//! The entries that `install` writes, and the edits that put hooks in and take them out.

use anyhow::Result;
use serde_json::{Value, json};

use crate::agent::document::Document;
use crate::agent::hooks::{self, FAIL_TO_SPEAK, Hook, NEVER_FAIL};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Analysis,
    Guards,
    Session,
}

/// Each event with its matcher, and the first version of the client that is known to send it.
const EVENTS: [(Feature, &str, Option<&str>, [u32; 3]); 11] = [
    (Feature::Analysis, "PostToolUse", Some("Edit|Write|Bash"), [0, 0, 0]),
    (Feature::Analysis, "PostToolBatch", None, ROUNDS_SINCE),
    (Feature::Analysis, "UserPromptSubmit", None, [1, 0, 54]),
    (Feature::Analysis, "Stop", None, [0, 0, 0]),
    (Feature::Analysis, "SubagentStop", None, [1, 0, 41]),
    (Feature::Analysis, "PostCompact", None, [2, 1, 76]),
    (Feature::Analysis, "SessionEnd", None, [1, 0, 85]),
    (Feature::Guards, "PreToolUse", Some("Read|Bash|Grep"), [0, 0, 0]),
    (Feature::Guards, "PostToolUseFailure", Some("Bash"), [2, 1, 0]),
    (Feature::Session, "SessionStart", None, [1, 0, 62]),
    (Feature::Session, "PreCompact", None, [1, 0, 48]),
];
const ROUNDS_SINCE: [u32; 3] = [2, 1, 118];

pub fn feature_of(hook: &Hook) -> Feature {
    EVENTS
        .iter()
        .find(|(_, event, ..)| *event == hook.event)
        .map_or(Feature::Analysis, |(feature, ..)| *feature)
}

/// The hooks for some features, and the events that are left out because the client is too old.
pub fn wanted(
    features: &[Feature],
    call: &str,
    client: Option<[u32; 3]>,
) -> (Vec<Hook>, Vec<&'static str>) {
    let has = |since: [u32; 3]| client.is_none_or(|version| version >= since);
    let (supported, too_new): (Vec<_>, Vec<_>) = EVENTS
        .into_iter()
        .filter(|(feature, ..)| features.contains(feature))
        .partition(|(.., since)| has(*since));
    let hook = |(_, event, matcher, _): (Feature, &str, Option<&str>, [u32; 3])| Hook {
        event: event.to_owned(),
        // Without the event that ends a round, summaries ride on any tool.
        matcher: if event == "PostToolUse" && !has(ROUNDS_SINCE) { Some("*") } else { matcher }
            .map(str::to_owned),
        entry: json!({"type": "command", "command": command(call, event)}),
        position: (0, 0),
    };
    (
        supported.into_iter().map(hook).collect(),
        too_new.into_iter().map(|(_, event, ..)| event).collect(),
    )
}

fn command(call: &str, event: &str) -> String {
    format!("{call}{}", if event == "SessionEnd" { FAIL_TO_SPEAK } else { NEVER_FAIL })
}

fn is_same(a: &Hook, b: &Hook) -> bool {
    a.event == b.event
        && a.matcher == b.matcher
        && a.command() == b.command()
        && a.entry["if"] == b.entry["if"]
}

/// Adds one of our hooks. Where its event has one already, that one stays, with all that the user
/// gave it.
pub fn add_or_update(document: &mut Document, wanted: &Hook) -> Result<()> {
    let mut present = hooks::listed(&document.value());
    present.retain(|hook| hook.event == wanted.event && hook.is_ours());
    if present.is_empty() {
        return add(document, wanted);
    }
    // From the last, so that the positions of the others hold.
    for hook in present.iter().rev() {
        let (group, index) = (hook.position.0.to_string(), hook.position.1.to_string());
        let field = |name| ["hooks", &hook.event, &group, "hooks", &index, name];
        let mut entry = hook.entry.clone();
        if entry["command"] != wanted.entry["command"] {
            entry["command"] = wanted.entry["command"].clone();
            document.set(&field("command"), &entry["command"])?;
        }
        if entry.as_object_mut().and_then(|entry| entry.shift_remove("args")).is_some() {
            document.remove(&field("args"))?;
        }
        if !matcher_serves(hook, wanted) {
            add(document, &Hook { entry, ..wanted.clone() })?;
            remove(document, |other| other.event == hook.event && other.position == hook.position)?;
        }
    }
    Ok(())
}

/// Whether a hook's matcher is the wanted one, or a list of tools that holds all of that one's.
fn matcher_serves(hook: &Hook, wanted: &Hook) -> bool {
    match (&hook.matcher, &wanted.matcher) {
        (Some(own), Some(needed)) => {
            needed.split('|').all(|tool| own.split('|').any(|name| name == tool))
        }
        (own, needed) => own == needed,
    }
}

/// Adds a hook in a group of its own, unless it is there.
pub fn add(document: &mut Document, hook: &Hook) -> Result<()> {
    let settings = document.value();
    if hooks::listed(&settings).iter().any(|present| is_same(present, hook)) {
        return Ok(());
    }
    let matcher = hook.matcher.iter().map(|matcher| ("matcher".to_owned(), json!(matcher)));
    let group = Value::Object(matcher.chain([("hooks".to_owned(), json!([hook.entry]))]).collect());
    match settings.get("hooks").map(|events| (events.is_object(), events.get(&hook.event))) {
        None => document.append(&[], Some("hooks"), &json!({&hook.event: [group]})),
        Some((true, None)) => document.append(&["hooks"], Some(&hook.event), &json!([group])),
        Some((_, Some(Value::Array(_)))) => document.append(&["hooks", &hook.event], None, &group),
        Some(_) => anyhow::bail!("`hooks` does not have the form that Claude Code expects"),
    }
}

/// Takes out the hooks that `unwanted` picks, with whatever held nothing else, and returns them.
pub fn remove(document: &mut Document, unwanted: impl Fn(&Hook) -> bool) -> Result<Vec<Hook>> {
    let removed: Vec<_> = hooks::listed(&document.value()).into_iter().filter(unwanted).collect();
    for hook in removed.iter().rev() {
        let (group, index) = (hook.position.0.to_string(), hook.position.1.to_string());
        let events = &document.value()["hooks"];
        let is_alone = |list: &Value| list.as_array().is_some_and(|list| list.len() == 1);
        let depth = match &events[&hook.event] {
            groups if !is_alone(&groups[hook.position.0]["hooks"]) => 5,
            groups if !is_alone(groups) => 3,
            _ if events.as_object().is_some_and(|events| events.len() > 1) => 2,
            _ => 1,
        };
        document.remove(&["hooks", &hook.event, &group, "hooks", &index][..depth])?;
    }
    Ok(removed)
}
