//! The changes worth making, each with the tokens that it would have kept out of the context.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::brief;
use super::setup::{SUBAGENT_BUDGET_TOKENS, Setup, listing_tokens};
use super::usage::{Consumption, LARGE_OUTPUT_TOKENS, tokens};
use crate::agent::settings::Origin;
use crate::base::text::count;

const LEAN_INSTRUCTION_TOKENS: u64 = 2_500;
const TALKATIVE_CHARS: u64 = 4_000;
const DEFAULT_BASH_CHARS: u64 = 30_000;

#[derive(Serialize)]
pub struct Change {
    pub problem: String,
    /// The exact setting or command.
    pub action: String,
    /// Over the audited time, counted once for each context. `None` where the transcripts cannot
    /// tell.
    pub estimated_tokens: Option<u64>,
}

pub fn changes(usage: &Consumption, setup: &Setup) -> Vec<Change> {
    // A fixed cost enters the context anew in each session, and after each compaction.
    let contexts = (usage.by_session.len() as u64 + usage.totals.compactions).max(1);
    [hooks(usage, setup), listings(usage, setup, contexts), settings(usage, setup)]
        .into_iter()
        .flatten()
        .flatten()
        .collect()
}

fn change(
    applies: bool,
    estimated_tokens: Option<u64>,
    problem: String,
    action: impl Into<String>,
) -> Option<Change> {
    applies.then(|| Change { problem, action: action.into(), estimated_tokens })
}

fn hooks(usage: &Consumption, setup: &Setup) -> Vec<Option<Change>> {
    let mut replaceable: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for hook in &setup.hooks_on_edit {
        if let Some(command) = hook.replaced_by {
            replaceable
                .entry(command)
                .or_default()
                .push(format!("{}: {}", hook.event, hook.command));
        }
    }
    let mut changes = Vec::new();
    for hook in &usage.hooks {
        let is_replaceable = replaceable.values().any(|names| names.contains(&hook.name));
        changes.push(change(
            hook.injected_characters > TALKATIVE_CHARS
                && !is_replaceable
                && !hook.name.ends_with("codeanalyze hook"),
            Some(tokens(hook.injected_characters)),
            format!(
                "The hook {} injected {} characters",
                hook.name,
                brief(hook.injected_characters)
            ),
            "Make it print nothing when all is well, or remove it with /hooks",
        ));
    }
    for (command, names) in replaceable {
        let replaced = usage.hooks.iter().filter(|hook| names.contains(&hook.name));
        let saved = tokens(replaced.map(|hook| hook.injected_characters).sum());
        let problem = format!("{} ask Ollama on every edit", count(names.len(), "hook"));
        changes.push(change(true, (saved > 0).then_some(saved), problem, command));
    }
    changes
}

fn listings(usage: &Consumption, setup: &Setup, contexts: u64) -> Vec<Option<Change>> {
    // Without transcripts, nothing is known to be unused.
    let has_history = usage.totals.requests > 0;
    let instructions = setup.instruction_tokens();
    let largest = setup
        .instructions
        .iter()
        .filter(|file| file.always_loaded)
        .max_by_key(|file| file.estimated_tokens)
        .map(|file| file.path.clone())
        .unwrap_or_default();
    let unused: Vec<_> = setup
        .skills
        .iter()
        // `skillOverrides` does not reach the skills of a plugin.
        .filter(|skill| !skill.is_from_plugin)
        .filter(|skill| {
            !skill.used && has_history && skill.estimated_tokens > tokens(skill.name.len() as u64)
        })
        .collect();
    let overrides: Map<_, _> =
        unused.iter().map(|skill| (skill.name.clone(), Value::from("name-only"))).collect();
    let (skills, subagents) = (listing_tokens(&setup.skills), listing_tokens(&setup.subagents));
    let mut changes = vec![
        change(
            instructions > 2 * LEAN_INSTRUCTION_TOKENS,
            Some(instructions.saturating_sub(LEAN_INSTRUCTION_TOKENS) * contexts),
            format!(
                "CLAUDE.md, its imports and rules are ~{} tokens in every request",
                brief(instructions)
            ),
            format!(
                "Move what is rarely needed from {} to a skill, or to a rule with `paths:`",
                largest.display()
            ),
        ),
        change(
            !setup.has_compact_instructions && usage.totals.compactions > 0,
            None,
            format!(
                "{}, with no instructions on what to keep",
                count(usage.totals.compactions as usize, "compaction")
            ),
            "In CLAUDE.md: \"# Compact instructions\", then \"Keep the task, decisions, changed \
             files and open errors.\"",
        ),
        change(
            !unused.is_empty(),
            Some(unused.iter().map(|skill| skill.estimated_tokens * contexts).sum()),
            format!(
                "{} never used; the listing is ~{} of {} tokens",
                count(unused.len(), "skill"),
                brief(skills),
                brief(setup.skill_budget_tokens)
            ),
            format!("In settings: \"skillOverrides\": {}", json!(overrides)),
        ),
        change(
            subagents > SUBAGENT_BUDGET_TOKENS,
            Some(subagents.saturating_sub(SUBAGENT_BUDGET_TOKENS) * contexts),
            format!(
                "Subagent descriptions are ~{} tokens, against {}",
                brief(subagents),
                brief(SUBAGENT_BUDGET_TOKENS)
            ),
            "Shorten `description:` in .claude/agents/*.md",
        ),
    ];
    changes.extend(
        setup
            .subagents
            .iter()
            .filter(|agent| agent.could_omit_claude_md && !agent.is_from_plugin)
            .map(|agent| {
                let problem = format!(
                    "The subagent {} only reads, and loads CLAUDE.md at each start",
                    agent.name
                );
                change(
                    instructions > 0,
                    agent.used.then_some(instructions),
                    problem,
                    format!("In {}: omitClaudeMd: true", agent.path.display()),
                )
            }),
    );
    changes.extend(setup.mcp_servers.iter().map(|server| {
        let action =
            format!("claude mcp remove {}", shlex::try_quote(&server.name).unwrap_or_default());
        change(
            has_history && server.calls == 0,
            None,
            format!("The MCP server {} was never called", server.name),
            action,
        )
    }));
    changes
}

fn settings(usage: &Consumption, setup: &Setup) -> Vec<Option<Change>> {
    let number = |name: &str| setup.settings.get(name).and_then(Value::as_u64);
    let mut changes = Vec::new();
    let mut advise = |name: &str, value: Value, estimated_tokens, problem| {
        changes.push(setting_action(setup, name, &value).map(|action| Change {
            problem,
            action,
            estimated_tokens,
        }));
    };
    let (limit, lower) =
        (number("bashOutputMaxChars").unwrap_or(DEFAULT_BASH_CHARS), 4 * LARGE_OUTPUT_TOKENS);
    let above_lower: u64 = usage
        .large_outputs
        .iter()
        .map(|it| it.estimated_tokens.saturating_sub(it.calls * LARGE_OUTPUT_TOKENS))
        .sum();
    if limit > lower && (above_lower > 0 || limit > DEFAULT_BASH_CHARS) {
        let problem = format!("A command may put {limit} characters into the context");
        advise("bashOutputMaxChars", lower.into(), Some(above_lower), problem);
    }
    if setup.settings.contains_key("taskOutputMaxChars") {
        advise(
            "taskOutputMaxChars",
            Value::Null,
            None,
            "taskOutputMaxChars has no effect in current clients".into(),
        );
    }
    let (window, assumed) = (number("autoCompactWindow").unwrap_or(0), setup.assumed_window);
    if window > assumed {
        let problem = format!(
            "autoCompactWindow is {window}, and does nothing if the model's window is {assumed}"
        );
        advise("autoCompactWindow", (assumed * 4 / 5).into(), None, problem);
    }
    let (thinking, output) = (usage.totals.thinking_tokens, usage.totals.output_tokens);
    let is_capped = setup
        .settings
        .get("maxEffortLevel")
        .is_some_and(|level| level == "low" || level == "medium");
    if thinking * 2 > output && !is_capped {
        let problem = format!("Thinking is {}% of the output", thinking * 100 / output.max(1));
        advise("maxEffortLevel", "medium".into(), Some(thinking / 3), problem);
    }
    changes
}

/// How to change one of the client's settings, in the file that wins. `None` if an administrator
/// has set it.
fn setting_action(setup: &Setup, name: &str, value: &Value) -> Option<String> {
    let place = match setup.setting_files.get(name) {
        Some((_, Origin::Managed)) => return None,
        Some((file, _)) => file.display().to_string(),
        None => "settings".to_owned(),
    };
    Some(match value {
        Value::Null => format!("In {place}: remove \"{name}\""),
        _ => format!("In {place}: \"{name}\": {value}"),
    })
}
