//! Advice on reads and outputs. A setting is advised only if the guards, given it, would have
//! stepped in.

use std::collections::BTreeMap;
use std::path::Path;

use super::advice::Change;
use super::setup::Setup;
use super::usage::{Consumer, Consumption, LARGE_OUTPUT_TOKENS};
use crate::base::text::{count, shorten};
use crate::config::guard::Guard;
use crate::context::guard::is_too_large;
use crate::setup::install::rule;
use crate::workspace::project::Project;

const MAX_NAME_CHARS: usize = 48;
/// Fewer reads show no habit.
const MIN_READS: u64 = 10;
const FAIR_READS_PER_SEARCH: u64 = 3;
/// What an outline and a targeted read cost in place of a large one.
const TARGETED_READ_TOKENS: u64 = 1_500;
const BYTES_PER_TOKEN: u64 = 4;
/// The limits that are advised, from the mildest.
const LIMITS_KB: [u64; 3] = [20, 12, 7];
/// The largest limit that every large output exceeds.
const OUTPUT_LIMIT_KB: u64 = LARGE_OUTPUT_TOKENS * BYTES_PER_TOKEN / 1024;
const READING_HABIT: &str =
    "Search a large file first, then read only the lines that you need, and only once.";
const OUTPUT_HABIT: &str = "Send long output to a file, then tail or grep that.";

/// What would have stopped some waste.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Remedy {
    /// The guards, with these lines of config.
    Guards(Vec<String>),
    /// No guard would: this instruction might.
    Habit(&'static str),
}

pub fn changes(usage: &Consumption, setup: &Setup, project: &Project) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut add = |list: &[Consumer],
                   noun,
                   kept,
                   remedy: &dyn Fn(&Consumer) -> Option<Vec<String>>,
                   habit| {
        let mut groups: BTreeMap<Remedy, Vec<&Consumer>> = BTreeMap::new();
        for consumer in list {
            // Where the guards are in place and need no setting, the agent has repeated the call to
            // get past them.
            let lines = remedy(consumer).filter(|lines| !setup.has_guards || !lines.is_empty());
            groups
                .entry(lines.map_or(Remedy::Habit(habit), Remedy::Guards))
                .or_default()
                .push(consumer);
        }
        changes
            .extend(groups.iter().map(|(remedy, group)| change(group, noun, kept, remedy, setup)));
    };
    let settings = &project.config.guard;
    let for_read = |file: &Consumer| lines_for_read(file, project);
    let for_reread = |_: &Consumer| Some(switch("rereads", settings.rereads));
    let for_output = |command: &Consumer| lines_for_output(command, settings);
    add(&usage.large_reads, "large read", TARGETED_READ_TOKENS, &for_read, READING_HABIT);
    add(&usage.rereads, "repeated read", 0, &for_reread, READING_HABIT);
    add(
        &usage.large_outputs,
        "large command output",
        LARGE_OUTPUT_TOKENS / 2,
        &for_output,
        OUTPUT_HABIT,
    );
    changes.extend(searching(usage, project));
    changes
}

fn change(group: &[&Consumer], noun: &str, kept: u64, remedy: &Remedy, setup: &Setup) -> Change {
    let calls: u64 = group.iter().map(|it| it.calls).sum();
    let cost: u64 = group.iter().map(|it| it.estimated_tokens).sum();
    let names: Vec<_> = group
        .iter()
        .take(2)
        .map(|it| format!("{} ({}x)", shorten(&it.name, MAX_NAME_CHARS), it.calls))
        .collect();
    let place = ".codeanalyze/config.toml under [guard]";
    let action = match remedy {
        Remedy::Habit(habit) => instruction(habit),
        Remedy::Guards(lines) if lines.is_empty() => "codeanalyze install --guards".to_owned(),
        Remedy::Guards(lines) if setup.has_guards => format!("In {place}: {}", lines.join(" and ")),
        Remedy::Guards(lines) => {
            format!("codeanalyze install --guards, and in {place}: {}", lines.join(" and "))
        }
    };
    Change {
        problem: format!("{}, most of all {}", count(calls as usize, noun), names.join(", ")),
        action,
        estimated_tokens: Some(cost.saturating_sub(calls * kept)),
    }
}

/// `None` if no setting makes the read guard refuse it.
fn lines_for_read(file: &Consumer, project: &Project) -> Option<Vec<String>> {
    if !file.was_read_whole {
        return None;
    }
    let (path, current) = (Path::new(&file.name), &project.config.guard);
    let size =
        project.root.join(path).metadata().map_or(mean_bytes(file), |metadata| metadata.len());
    let mut lines = switch("large_reads", current.large_reads);
    let settings = Guard { large_reads: true, ..current.clone() };
    if is_too_large(&settings, path, size) {
        return Some(lines);
    }
    for limit in LIMITS_KB {
        if is_too_large(&Guard { large_file_kb: limit, ..settings.clone() }, path, size) {
            lines.push(format!("large_file_kb = {limit}"));
            return Some(lines);
        }
    }
    let pattern = format!("/{}", file.name);
    if is_too_large(
        &Guard { listed_files: vec![pattern.clone()].try_into().ok()?, ..settings },
        path,
        size,
    ) {
        lines.push(format!("listed_files = [{}]", toml::Value::from(pattern)));
        return Some(lines);
    }
    None
}

fn lines_for_output(command: &Consumer, settings: &Guard) -> Option<Vec<String>> {
    let (mut lines, limit_name, limit) = match command.name.as_str() {
        "cat" => (switch("cat", settings.cat), "large_file_kb", settings.large_file_kb),
        "git log" | "git diff" | "git show" => {
            (switch("git", settings.git), "large_output_kb", settings.large_output_kb)
        }
        _ => (switch("floods", settings.floods), "large_output_kb", settings.large_output_kb),
    };
    if mean_bytes(command) <= limit.saturating_mul(1024) {
        lines.push(format!("{limit_name} = {OUTPUT_LIMIT_KB}"));
    }
    Some(lines)
}

fn searching(usage: &Consumption, project: &Project) -> Option<Change> {
    let (reads, searches) = (usage.totals.reads, usage.totals.searches);
    if reads < MIN_READS || reads <= FAIR_READS_PER_SEARCH * searches {
        return None;
    }
    let would_write_a_rule =
        !rule::path(&project.root).exists() && rule::compose(project).is_some();
    let action = match would_write_a_rule {
        true => "codeanalyze install --guards --rule".to_owned(),
        false => instruction(READING_HABIT),
    };
    Some(Change {
        problem: format!("{reads} reads to {searches} searches"),
        action,
        estimated_tokens: None,
    })
}

/// The line that switches a guard on, unless it is on.
fn switch(name: &str, is_on: bool) -> Vec<String> {
    if is_on { Vec::new() } else { vec![format!("{name} = true")] }
}

fn instruction(habit: &str) -> String {
    format!("In CLAUDE.md: \"{habit}\"")
}

fn mean_bytes(consumer: &Consumer) -> u64 {
    consumer.estimated_tokens * BYTES_PER_TOKEN / consumer.calls.max(1)
}
