//! What is left for the model once the parser is done, cut into parts that each fit a call.

mod pack;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use super::excerpt::Selection;
use super::task::{MAX_PASSAGE_CHARS, Part, Task};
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
use pack::{Item, pack};

/// A line with nothing but these holds no bug of its own.
const PUNCTUATION: &str = "()[]{};, \t";
/// A type's opening lines cannot belie its name, and this many words mean something.
const TELLING_WORDS: usize = 3;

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
    let Subject { now, changes, findings, .. } = subject;
    let text = now.text();
    let mut selection = Selection::new(now, changes);
    let mut items: BTreeMap<usize, Item> = BTreeMap::new();
    let mut add_task = |line: usize, task: Task| items.entry(line).or_default().tasks.push(task);

    let open_lines = lines_to_review(subject, rules);
    for &line in &open_lines {
        selection.add_changed(line);
    }
    let mut by_rank: Vec<_> = findings.iter().enumerate().collect();
    by_rank.sort_by_key(|(_, found)| found.rule.check);
    by_rank.truncate(limits.shown);
    by_rank.retain(|(_, found)| rules.contains(&found.rule));
    for (finding, found) in by_rank {
        if found.rule.check == Check::Translate {
            selection.drop_remarks(found.line.saturating_sub(1)..found.line + 1);
            let passages = foreign_comment::foreign_passages(now, found.span.start, target);
            for passage in passages.into_iter().filter(|passage| is_sendable(passage, text)) {
                let line = text.line_of(passage.spans[0].start);
                let terms = glossary.terms_in(&passage.text);
                add_task(line, Task::Translate { finding, terms, passage });
            }
        } else if found.rule.check == Check::Docstring
            && let Some(declaration) = now.enclosing(found.span.start).next()
        {
            selection.add_opening(declaration);
            let (name, span) = (declaration.name.clone(), found.span.clone());
            add_task(found.line, Task::Docstring { finding, name, span });
        }
    }
    for declaration in names_to_judge(subject, rules) {
        selection.add_opening(declaration);
        let (name, span) = (declaration.name.clone(), declaration.name_span.clone());
        add_task(text.line_of(span.start), Task::Naming { name, span });
    }
    for number in selection.numbers() {
        let line = selection.line(number, open_lines.contains(&number));
        items.entry(number).or_default().line = Some(line);
    }
    if !items.is_empty() && secrets::holds_private_key(text.bytes()) {
        let reason = "it holds a private key, so it is never sent";
        return Plan { parts: Vec::new(), left_out: Some(reason.to_owned()) };
    }
    let file_name = plain(&subject.path.file_name().unwrap_or_default().to_string_lossy());
    pack(items, &selection, &file_name, limits)
}

fn lines_to_review(subject: &Subject, rules: &[&Rule]) -> BTreeSet<usize> {
    let rule = &suspected_bug::RULE;
    if !rules.contains(&rule) {
        return BTreeSet::new();
    }
    let mut lines = subject.changes.code.clone();
    // A line that the parser has already found fault with needs no second opinion.
    for finding in subject.findings.iter().filter(|it| it.rule.check == Check::Review) {
        lines.remove(&finding.line);
    }
    lines.retain(|&line| {
        subject.now.text().line(line).contains(|c| !PUNCTUATION.contains(c))
            && !subject.suppressions.covers(rule, line)
    });
    lines
}

/// A passage with a secret is not translated: its stars would end up in the file.
fn is_sendable(passage: &Passage, text: &Text) -> bool {
    passage.text.chars().count() <= MAX_PASSAGE_CHARS
        && secrets::mask(&passage.text) == passage.text
        && !passage.spans.iter().any(|span| secrets::touches_secret(text, span.clone()))
}

/// The types and functions that are new, and whose names the parser has nothing against.
fn names_to_judge<'a>(subject: &'a Subject, rules: &[&Rule]) -> Vec<&'a Declaration> {
    let rule = &misleading_name::RULE;
    if !rules.contains(&rule) {
        return Vec::new();
    }
    let earlier = subject.before.iter().flat_map(|before| &before.declarations);
    let mut known: HashSet<&str> = earlier.map(|old| &*old.name).collect();
    let objections = subject.findings.iter().filter(|found| found.rule.check == Check::Naming);
    let faulted: HashSet<_> = objections.map(|found| found.span.start).collect();
    let mut names = Vec::new();
    for declaration in subject.now.declarations.iter().filter(|it| could_mislead(it)) {
        let start = declaration.name_span.start;
        let is_silenced = subject.suppressions.covers(rule, subject.now.text().line_of(start));
        if !is_silenced && !faulted.contains(&start) && known.insert(&declaration.name) {
            names.push(declaration);
        }
    }
    names
}

fn could_mislead(declaration: &Declaration) -> bool {
    if !declaration.can_be_renamed() || declaration.accessor {
        return false;
    }
    match declaration.kind {
        Kind::Variable | Kind::Group => false,
        Kind::Type => Case::Snake.apply(&declaration.name).split('_').count() < TELLING_WORDS,
        Kind::Function | Kind::Method => true,
    }
}
