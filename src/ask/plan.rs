//! What is left for the model once the parser is done, cut into parts that each fit a call.

mod pack;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::excerpt::Selection;
use super::task::{Part, Task};
use super::team;
use super::translate::MAX_PASSAGE_CHARS;
use crate::base::text::{Text, plain};
use crate::config::Glossary;
use crate::prose::{HumanLanguage, Passage};
use crate::rules::Finding;
use crate::rules::team::TeamRule;
use crate::rules::{Check, Rule, Suppressions, foreign_comment, misleading_name, suspected_bug};
use crate::secrets;
use crate::syntax::case::Case;
use crate::syntax::changes::{Changes, Removal};
use crate::syntax::expressions::{binding, is_literal, is_name};
use crate::syntax::language::Kind;
use crate::syntax::outline::{Declaration, Outline};
use crate::syntax::tree::Node;
use pack::{Item, pack};

/// A line with nothing but these holds no bug of its own.
const PUNCTUATION: &str = "()[]{};, \t";
const MAX_CLOSING_LINES: usize = 8;
const MAX_REMOVED_LINES: usize = 3;
/// Of a longer path, the model reads the end.
const MAX_PATH_CHARS: usize = 100;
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

impl Subject<'_> {
    pub(super) fn shown_path(&self) -> String {
        // Outside the project, the folders would tell of the user's machine.
        let name = self.path.file_name().unwrap_or_default();
        let path = if self.path.is_relative() { self.path.as_os_str() } else { name };
        let path = secrets::mask(&plain(&path.to_string_lossy())).to_string();
        path[path.ceil_char_boundary(path.len().saturating_sub(MAX_PATH_CHARS))..].to_owned()
    }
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
    questions: &[(Arc<TeamRule>, f64)],
    target: HumanLanguage,
    glossary: &Glossary,
    limits: &Limits,
) -> Plan {
    let Subject { now, findings, .. } = subject;
    let text = now.text();
    let mut selection = Selection::new(now);
    let mut items: BTreeMap<usize, Item> = BTreeMap::new();
    let mut add_task = |line: usize, task: Task| items.entry(line).or_default().tasks.push(task);

    let mut removals = removals(subject, &selection);
    let open_lines = lines_to_review(subject, rules, removals.keys().copied(), &selection);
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
    for mut line in selection.lines() {
        // Stars can make correct code look wrong.
        line.is_open = open_lines.contains(&line.number)
            && !secrets::touches_secret(text, text.line_span(line.number));
        line.removed_above = removals.remove(&line.number).unwrap_or_default();
        let item = items.entry(line.number).or_default();
        item.line = Some(line);
    }
    let path = subject.shown_path();
    let mut plan = pack(items, &selection, &path, limits);
    for part in team::parts(subject, questions, limits.tokens) {
        plan.parts.push(Part { number: plan.parts.len(), path: path.clone(), ..part });
    }
    let is_wanted = !plan.parts.is_empty() || !open_lines.is_empty();
    if is_wanted && secrets::holds_private_key(text.bytes()) {
        let reason = "it holds a private key, so it is never sent";
        return Plan { parts: Vec::new(), left_out: Some(reason.to_owned()) };
    }
    plan
}

/// The code that was taken out with nothing in its place, by the line that now follows it.
///
/// A line that was replaced is not shown: the model would copy it as its correction, and so object
/// to every change.
fn removals(subject: &Subject, selection: &Selection) -> BTreeMap<usize, Vec<String>> {
    let mut found = BTreeMap::new();
    let Some(before) = subject.before else { return found };
    let declared = before.declarations.iter().filter(|it| it.kind != Kind::Variable);
    let declared: BTreeSet<_> =
        declared.map(|it| before.text().line_of(it.name_span.start)).collect();
    for Removal { old_lines, next_line } in &subject.changes.removals {
        // What goes with a whole function leaves nothing here to review.
        if old_lines.iter().any(|line| declared.contains(line)) {
            continue;
        }
        // At the end of an indented block, the next line is no part of it.
        let (above, below) =
            (selection.code_in(0..*next_line), selection.code_in(*next_line..usize::MAX));
        let function = |line: &usize| selection.functions_at(*line).next().map(|it| it.span.start);
        let is_last = above.last().is_some_and(|it| {
            function(it).is_some() && function(it) != below.first().and_then(function)
        });
        let Some(&line) = (if is_last { above.last() } else { below.first().or(above.last()) })
        else {
            continue;
        };
        let shown = old_lines.iter().take(MAX_REMOVED_LINES);
        found.insert(line, shown.map(|&old| selection.removal(before, old)).collect());
    }
    found
}

fn lines_to_review(
    subject: &Subject,
    rules: &[&Rule],
    after_removals: impl Iterator<Item = usize>,
    selection: &Selection,
) -> BTreeSet<usize> {
    let rule = &suspected_bug::RULE;
    if !rules.contains(&rule) {
        return BTreeSet::new();
    }
    let mut lines = BTreeSet::new();
    let has_words =
        |line: &&usize| subject.now.text().line(**line).contains(|c| !PUNCTUATION.contains(c));
    for line in subject.changes.code.iter().copied().chain(after_removals) {
        // A line of punctuation is judged through the statement that it ends.
        lines.extend(
            selection.code_in(0..line + 1).iter().rev().take(MAX_CLOSING_LINES).find(has_words),
        );
    }
    // A line that the parser has already found fault with needs no second opinion.
    for finding in subject.findings.iter().filter(|it| it.rule.check == Check::Review) {
        lines.remove(&finding.line);
    }
    lines.retain(|&line| !subject.suppressions.covers(rule, line));
    if subject.before.is_some() {
        lines.retain(|&line| !only_declares(subject.now, line));
    }
    lines
}

/// Whether a line is only part of a signature, or gives a field a name or a literal. What that
/// should be is not in the code around it.
fn only_declares(outline: &Outline, line: usize) -> bool {
    let text = outline.text();
    let content = text.trim(text.line_span(line));
    let mut around = outline.enclosing(content.start + content.len() / 2);
    let Some(owner) = around.find(|it| it.kind != Kind::Variable) else { return false };
    let Some(body) = &owner.body else { return false };
    if owner.kind.is_callable() {
        return content.end <= body.start + "{".len();
    }
    let last = outline.tree.node_before(content.end - usize::from(text.line(line).ends_with(';')));
    let field = last.into_iter().flat_map(Node::ancestors).find_map(binding);
    owner.kind == Kind::Type
        && field.is_some_and(|(name, value)| {
            content.contains(&name.span().start) && (is_name(value) || is_literal(value))
        })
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
