//! The changes worth making, each with the tokens that it would have kept out of the context.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::brief;
use super::setup::{SUBAGENT_BUDGET_TOKENS, Setup, listing_tokens};
use super::usage::{Consumer, LARGE_OUTPUT_TOKENS, Usage, tokens};
use crate::text::{count, shorten};

/// What an outline and a targeted read cost in place of a large one.
const TARGETED_READ_TOKENS: u64 = 1_500;
const LEAN_INSTRUCTION_TOKENS: u64 = 2_500;
const DEFAULT_BASH_CHARS: u64 = 30_000;

#[derive(Serialize)]
pub struct Change {
    pub problem: String,
    /// The exact setting or command.
    pub action: String,
    /// Over the audited time, counted once for each context. `None` where the transcripts cannot tell.
    pub estimated_tokens: Option<u64>,
}

pub fn changes(usage: &Usage, setup: &Setup) -> Vec<Change> {
    // A fixed cost enters the context anew in each session, and after each compaction.
    let contexts = (usage.by_session.len() as u64 + usage.totals.compactions).max(1);
    let mut changes: Vec<_> = habits(usage, setup)
        .into_iter()
        .chain(hooks(usage, setup))
        .chain(listings(usage, setup, contexts))
        .chain(settings(usage, setup))
        .flatten()
        .collect();
    changes.sort_by_key(|change| std::cmp::Reverse(change.estimated_tokens));
    changes
}

fn change(applies: bool, estimated_tokens: Option<u64>, problem: String, action: impl Into<String>) -> Option<Change> {
    applies.then(|| Change { problem, action: action.into(), estimated_tokens })
}

fn habits(usage: &Usage, setup: &Setup) -> Vec<Option<Change>> {
    let guards = |otherwise: &str| {
        if setup.has_guards {
            format!("In .codeanalyze/config.toml under [guard]: {otherwise}")
        } else {
            "codeanalyze install --guards".to_owned()
        }
    };
    let waste = |list: &[Consumer], noun: &str, kept: u64, action: String| {
        let (calls, cost) =
            list.iter().fold((0, 0), |(calls, cost), it| (calls + it.calls, cost + it.estimated_tokens));
        let names: Vec<_> =
            list.iter().take(2).map(|it| format!("{} ({}x)", shorten(&it.name, 48), it.calls)).collect();
        change(
            calls > 0,
            Some(cost.saturating_sub(calls * kept)),
            format!("{}, most of all {}", count(calls as usize, noun), names.join(", ")),
            action,
        )
    };
    let totals = &usage.totals;
    vec![
        waste(&usage.large_reads, "large read", TARGETED_READ_TOKENS, guards("large_file_kb = 12")),
        waste(&usage.rereads, "repeated read", 0, guards("read_budget_tokens = 8000")),
        waste(&usage.large_outputs, "large command output", LARGE_OUTPUT_TOKENS / 2, guards("large_output_kb = 8")),
        change(
            totals.reads >= 10 && totals.reads > 3 * totals.searches,
            None,
            format!("{} reads to {} searches", totals.reads, totals.searches),
            "codeanalyze install --guards --rule",
        ),
    ]
}

fn hooks(usage: &Usage, setup: &Setup) -> Vec<Option<Change>> {
    let replaceable: Vec<_> = setup
        .hooks_on_edit
        .iter()
        .filter(|hook| hook.is_replaceable)
        .map(|hook| format!("{}: {}", hook.event, hook.command))
        .collect();
    let (replaced, others): (Vec<_>, Vec<_>) = usage.hooks.iter().partition(|hook| replaceable.contains(&hook.name));
    let saved = Some(tokens(replaced.iter().map(|hook| hook.injected_characters).sum())).filter(|saved| *saved > 0);
    let problem = format!("{} ask Ollama on every edit", count(replaceable.len(), "hook"));
    let talkative = others
        .into_iter()
        .filter(|hook| hook.injected_characters > 4_000 && !hook.name.ends_with("codeanalyze hook"))
        .map(|hook| {
            let problem = format!("The hook {} injected {} characters", hook.name, brief(hook.injected_characters));
            change(
                true,
                Some(tokens(hook.injected_characters)),
                problem,
                "Make it print nothing when all is well, or remove it with /hooks",
            )
        });
    talkative.chain([change(!replaceable.is_empty(), saved, problem, "codeanalyze install --replace")]).collect()
}

fn listings(usage: &Usage, setup: &Setup, contexts: u64) -> Vec<Option<Change>> {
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
        .filter(|skill| !skill.used && has_history && skill.estimated_tokens > tokens(skill.name.len() as u64))
        .collect();
    let overrides: Map<_, _> = unused.iter().map(|skill| (skill.name.clone(), Value::from("name-only"))).collect();
    let (skills, subagents) = (listing_tokens(&setup.skills), listing_tokens(&setup.subagents));
    let mut changes = vec![
        change(
            instructions > 2 * LEAN_INSTRUCTION_TOKENS,
            Some(instructions.saturating_sub(LEAN_INSTRUCTION_TOKENS) * contexts),
            format!("CLAUDE.md, its imports and rules are ~{} tokens in every request", brief(instructions)),
            format!("Move what is rarely needed from {} to a skill, or to a rule with `paths:`", largest.display()),
        ),
        change(
            !setup.has_compact_instructions && usage.totals.compactions > 0,
            None,
            format!("{}, with no instructions on what to keep", count(usage.totals.compactions as usize, "compaction")),
            "In CLAUDE.md: \"# Compact instructions\", then \"Keep the task, decisions, changed files and open errors.\"",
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
    changes.extend(setup.subagents.iter().filter(|agent| agent.could_omit_claude_md).map(|agent| {
        let problem = format!("The subagent {} only reads, and loads CLAUDE.md at each start", agent.name);
        change(
            instructions > 0,
            agent.used.then_some(instructions),
            problem,
            format!("In {}: omitClaudeMd: true", agent.path.display()),
        )
    }));
    changes.extend(setup.mcp_servers.iter().map(|server| {
        let action = format!("claude mcp remove {}", shlex::try_quote(&server.name).unwrap_or_default());
        change(
            has_history && server.calls == 0,
            None,
            format!("The MCP server {} was never called", server.name),
            action,
        )
    }));
    changes
}

fn settings(usage: &Usage, setup: &Setup) -> Vec<Option<Change>> {
    let number = |name: &str| setup.settings.get(name).and_then(Value::as_u64);
    let (limit, lower) = (number("bashOutputMaxChars").unwrap_or(DEFAULT_BASH_CHARS), 4 * LARGE_OUTPUT_TOKENS);
    let above_lower: u64 =
        usage.large_outputs.iter().map(|it| it.estimated_tokens.saturating_sub(it.calls * LARGE_OUTPUT_TOKENS)).sum();
    let (thinking, output) = (usage.totals.thinking_tokens, usage.totals.output_tokens);
    let window = number("autoCompactWindow").unwrap_or(0);
    vec![
        change(
            limit > lower && (above_lower > 0 || limit > DEFAULT_BASH_CHARS),
            Some(above_lower),
            format!("A command may put {limit} characters into the context"),
            format!("In settings: \"bashOutputMaxChars\": {lower}"),
        ),
        change(
            setup.settings.contains_key("taskOutputMaxChars"),
            None,
            "taskOutputMaxChars has no effect in current clients".into(),
            "Remove it from the settings",
        ),
        change(
            window > setup.assumed_window,
            None,
            format!(
                "autoCompactWindow is {window}, and does nothing if the model's window is {}",
                setup.assumed_window
            ),
            format!("In settings: \"autoCompactWindow\": {}", setup.assumed_window * 4 / 5),
        ),
        change(
            thinking * 2 > output
                && !setup.settings.get("maxEffortLevel").is_some_and(|level| level == "low" || level == "medium"),
            Some(thinking / 3),
            format!("Thinking is {}% of the output", thinking * 100 / output.max(1)),
            "In settings: \"maxEffortLevel\": \"medium\"",
        ),
    ]
}
