//! What is left for the model once the parser is done, cut into parts that each fit a call.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::excerpt::{Line, Selection, abridge_repeats};
use super::request::glossary_line;
use super::task::{MAX_PASSAGE_CHARS, Part, Task, answer_tokens, estimate_tokens};
use crate::base::text::{Text, plain};
use crate::config::Glossary;
use crate::prose::{HumanLanguage, Passage};
use crate::rules::Finding;
use crate::rules::{Check, Rule, Suppressions, foreign_comment, misleading_name, suspected_bug};
use crate::secrets;
use crate::syntax::case::Case;
use crate::syntax::changes::Changes;
use crate::syntax::language::Kind;
use crate::syntax::outline::{Declaration, Outline};

/// A change, with what the parser made of it.
pub struct Subject<'a> {
    pub path: &'a Path,
    pub before: Option<&'a Outline>,
    pub now: &'a Outline,
    pub changes: &'a Changes,
    pub findings: &'a [Finding],
    pub suppressions: &'a Suppressions,
}

#[derive(Default)]
pub struct Plan {
    pub parts: Vec<Part>,
    /// Why something is in no part.
    pub left_out: Option<String>,
}

/// What one line of the file brings to a part.
#[derive(Default)]
struct Item {
    line: Option<Line>,
    tasks: Vec<Task>,
}

impl Item {
    fn cost(&self) -> usize {
        self.line.as_ref().map_or(0, |line| estimate_tokens(&line.text) + 2)
            + self.tasks.iter().map(task_cost).sum::<usize>()
    }
}

fn task_cost(task: &Task) -> usize {
    const INSTRUCTION_TOKENS: usize = 16;
    let quoted = match task {
        Task::Translate { terms, .. } => {
            answer_tokens(task) / 2 + estimate_tokens(&glossary_line(terms))
        }
        _ => 0,
    };
    INSTRUCTION_TOKENS + quoted + answer_tokens(task)
}

pub(super) struct Limits {
    /// For one part.
    pub tokens: usize,
    pub tasks: usize,
    /// How many findings get a suggestion, the most serious first.
    pub shown: usize,
}

pub(super) fn plan(
    subject: &Subject,
    rules: &[&Rule],
    target: HumanLanguage,
    glossary: &Glossary,
    limits: &Limits,
) -> Plan {
    let Subject { now, changes, findings, suppressions, .. } = subject;
    let text = now.text();
    let mut selection = Selection::new(now, changes);
    let mut items: BTreeMap<usize, Item> = BTreeMap::new();

    // A line that the parser has already found fault with needs no second opinion.
    let faulty: HashSet<_> = findings
        .iter()
        .filter(|finding| finding.rule.check == Check::Review)
        .map(|finding| finding.line)
        .collect();
    let is_open = |line: &usize| {
        rules.contains(&&suspected_bug::RULE)
            && changes.code.contains(line)
            && text.line(*line).contains(|c: char| !"()[]{};, \t".contains(c))
            && !faulty.contains(line)
            && !suppressions.covers(&suspected_bug::RULE, *line)
    };
    for &line in changes.code.iter().filter(|line| is_open(line)) {
        selection.add_changed(line);
    }
    let mut by_rank: Vec<_> = findings.iter().enumerate().collect();
    by_rank.sort_by_key(|(_, found)| found.rule.check);
    for (finding, found) in
        by_rank.into_iter().take(limits.shown).filter(|(_, found)| rules.contains(&found.rule))
    {
        if found.rule.check == Check::Translate {
            selection.drop_remarks(found.line.saturating_sub(1)..found.line + 1);
            let passages =
                foreign_comment::foreign_passages(now, found.span.start, target).into_iter();
            for passage in passages.filter(|passage| is_sendable(passage, text)) {
                let item = items.entry(text.line_of(passage.spans[0].start)).or_default();
                item.tasks.push(Task::Translate {
                    finding,
                    terms: glossary.terms_in(&passage.text),
                    passage,
                });
            }
        } else if let Some(declaration) =
            now.enclosing(found.span.start).next().filter(|_| found.rule.check == Check::Docstring)
        {
            selection.add_opening(declaration);
            let task = Task::Docstring {
                finding,
                name: declaration.name.clone(),
                span: found.span.clone(),
            };
            items.entry(found.line).or_default().tasks.push(task);
        }
    }
    for declaration in new_names(subject).filter(|_| rules.contains(&&misleading_name::RULE)) {
        selection.add_opening(declaration);
        let task =
            Task::Naming { name: declaration.name.clone(), span: declaration.name_span.clone() };
        items.entry(text.line_of(declaration.name_span.start)).or_default().tasks.push(task);
    }
    for number in selection.numbers() {
        items.entry(number).or_default().line = Some(selection.line(number, is_open(&number)));
    }
    if !items.is_empty() && secrets::holds_private_key(text.bytes()) {
        return Plan {
            parts: Vec::new(),
            left_out: Some("it holds a private key, so it is never sent".to_owned()),
        };
    }
    let file_name = plain(&subject.path.file_name().unwrap_or_default().to_string_lossy());
    let room = limits.tokens
        - estimate_tokens(&file_name).min(100)
        - Item { line: None, tasks: vec![Task::Review] }.cost();
    pack(items, &selection, &file_name, room, limits.tasks - 1)
}

/// A passage with a secret is not translated: its stars would end up in the file.
fn is_sendable(passage: &Passage, text: &Text) -> bool {
    passage.text.chars().count() <= MAX_PASSAGE_CHARS
        && secrets::mask(&passage.text) == passage.text
        && !passage.spans.iter().any(|span| secrets::touches_secret(text, span.clone()))
}

/// The types and functions that are new, and whose names the parser has nothing against.
fn new_names<'a>(subject: &'a Subject) -> impl Iterator<Item = &'a Declaration> {
    let mut known: HashSet<&str> = subject
        .before
        .iter()
        .flat_map(|before| &before.declarations)
        .map(|old| &*old.name)
        .collect();
    let faulted: HashSet<_> = subject
        .findings
        .iter()
        .filter(|found| found.rule.check == Check::Naming)
        .map(|found| found.span.start)
        .collect();
    subject.now.declarations.iter().filter(move |declaration| {
        !matches!(declaration.kind, Kind::Variable | Kind::Group)
            && declaration.can_be_renamed()
            && !declaration.accessor
            // A type's opening lines cannot belie its name, and three words mean something.
            && (declaration.kind != Kind::Type || Case::Snake.apply(&declaration.name).matches('_').count() < 2)
            && !faulted.contains(&declaration.name_span.start)
            && !subject.suppressions.covers(&misleading_name::RULE, subject.now.text().line_of(declaration.name_span.start))
            && known.insert(&declaration.name)
    })
}

/// Fills parts in order. A function goes into one part whole, unless it is too large for any.
fn pack(
    items: BTreeMap<usize, Item>,
    selection: &Selection,
    file_name: &str,
    room: usize,
    max_tasks: usize,
) -> Plan {
    let owner =
        |line: usize| selection.functions_at(line).last().map(|function| function.span.start);
    let items: Vec<_> =
        items.into_iter().map(|(line, item)| (owner(line), line, item.cost(), item)).collect();
    let mut plan = Plan::default();
    let mut part = Part::default();
    let mut close = |part: &mut Part| {
        let mut part = std::mem::take(part);
        abridge_repeats(&mut part.lines);
        if part.lines.iter().any(|line| line.is_open) {
            part.tasks.push(Task::Review);
            part.cost += Item { line: None, tasks: vec![Task::Review] }.cost();
        }
        if !part.tasks.is_empty() {
            plan.parts.push(Part {
                number: plan.parts.len(),
                file_name: file_name.to_owned(),
                ..part
            });
        }
    };
    let overflows = |part: &Part, cost: usize, tasks: usize| {
        part.cost + cost > room || part.tasks.len() + tasks > max_tasks
    };
    for unit in items.chunk_by(|(a, ..), (b, ..)| a.is_some() && a == b) {
        let (cost, tasks) = unit.iter().fold((0, 0), |(costs, tasks), (_, _, cost, item)| {
            (costs + cost, tasks + item.tasks.len())
        });
        if overflows(&part, cost, tasks) {
            close(&mut part);
        }
        for (_, number, cost, item) in unit {
            if *cost > room {
                plan.left_out = Some(format!("line {number} is too long for the model's context"));
                continue;
            }
            if overflows(&part, *cost, item.tasks.len()) {
                close(&mut part);
                // The rest of a function still needs its name and parameters.
                let signature = selection
                    .functions_at(*number)
                    .next()
                    .map(|function| selection.signature(function))
                    .unwrap_or_default();
                let earlier =
                    unit.iter().filter(|(_, line, ..)| line < number && signature.contains(line));
                for line in earlier.filter_map(|(.., item)| item.line.clone()) {
                    let repeated =
                        Item { line: Some(Line { is_open: false, ..line }), tasks: Vec::new() };
                    if !overflows(&part, cost + repeated.cost(), 0) {
                        part.cost += repeated.cost();
                        part.lines.extend(repeated.line);
                    }
                }
            }
            part.cost += cost;
            part.lines.extend(item.line.clone());
            part.tasks.extend(item.tasks.iter().cloned());
        }
    }
    close(&mut part);
    plan
}
