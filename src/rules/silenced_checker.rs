//! Comments with which a change has silenced a checker.

use super::revision::Revision;
use super::rule::{ANY, Check, Fault, Finder, Rule, Severity};
use super::{ALL, ignore};
use crate::base::text::{Text, is_word_char, listed, without_spaces};
use crate::syntax::changes::new_lines;
use crate::syntax::outline::Outline;

pub static RULE: Rule = Rule {
    id: "silenced-checker",
    check: Check::Shortcut,
    severity: Severity::Minor,
    languages: ANY,
    page: include_str!("../../docs/rules/silenced-checker.md"),
    finder: Finder::Change(find),
};

/// These silence a checker of names and types.
const OF_TYPES: [&str; 9] = [
    "@ts-ignore",
    "@ts-expect-error",
    "@ts-nocheck",
    "@phpstan-ignore",
    "@psalm-suppress",
    "type: ignore",
    "type:ignore",
    "pyright: ignore",
    "ty: ignore",
];
const OF_OTHERS: [&str; 20] = [
    "noqa",
    "ruff: noqa",
    "flake8: noqa",
    "mypy: ignore-errors",
    "pylint: disable",
    "nosec",
    "eslint-disable",
    "oxlint-disable",
    "biome-ignore",
    "svelte-ignore",
    "deno-lint-ignore",
    "phpcs:ignore",
    "phpcs:disable",
    "nolint",
    "lint:ignore",
    "rubocop:disable",
    "rubocop:todo",
    "NOSONAR",
    "NOPMD",
    "ReSharper disable",
];
const CONFIG: &str = ".codeanalyze/config.toml";
const OWN: &str = "codeanalyze: ignore";

/// Whether the user has told a type checker to pass over a line.
pub fn silences_types(text: &Text, line: usize) -> bool {
    let above = text.line(line.saturating_sub(1).max(1));
    let is_remark = above.trim_start().starts_with(['/', '{', '*']);
    let own = text.line(line);
    let holds = |mark: &&str| own.contains(mark) || (is_remark && above.contains(mark));
    OF_TYPES.iter().any(holds) || own.contains("F821")
}

fn find(revision: &Revision, all: &[Revision]) -> Vec<Fault> {
    if revision.now.path.ends_with(CONFIG) {
        return revision.new_faults(all, switches);
    }
    let mut faults = revision.new_faults(all, silencers);
    if faults.is_empty() {
        return faults;
    }
    let (outline, text) = (&revision.now, revision.now.text());
    let written = new_lines(revision.before.text(), text);
    faults.retain_mut(|fault| {
        let above = text.line_of(fault.span.start) - 1;
        let has_reason = gives_reason(&text.slice(fault.span.clone()))
            || (written.contains(&above) && is_prose(outline, above));
        if has_reason && hides_serious_findings(outline, fault) {
            fault.message = format!("`{OWN}` now hides serious findings here");
            return true;
        }
        !has_reason
    });
    faults
}

/// The lines of our own config that switch something off.
fn switches(outline: &Outline) -> Vec<Fault> {
    let text = outline.text();
    let mut faults = Vec::new();
    for line in 1..=text.line_count() {
        let setting = without_spaces(text.line(line).split('#').next().unwrap_or_default());
        if setting.contains("=false") || setting.starts_with("exclude=") {
            let message = "this setting hides findings of codeanalyze's".to_owned();
            faults.push(Fault::new(text.trim(text.line_span(line)), &setting, message));
        }
    }
    faults
}

/// Each from its mark to the end of its line.
fn silencers(outline: &Outline) -> Vec<Fault> {
    let text = outline.text();
    let fault =
        |span, mark: &str| Fault::new(span, mark, format!("`{mark}` is new, and gives no reason"));
    let own = ignore::directives(outline).filter(|it| !it.names.is_empty());
    let mut faults: Vec<_> = own.map(|directive| fault(directive.span, OWN)).collect();
    for line in outline.comments.iter().flat_map(|comment| &comment.lines) {
        for mark in OF_TYPES.iter().chain(&OF_OTHERS) {
            let Some(at) = memchr::memmem::find(&text.bytes()[line.clone()], mark.as_bytes())
            else {
                continue;
            };
            // Further on in a sentence, it is only spoken of.
            let before = text.bytes()[line.start..line.start + at].trim_ascii_end();
            if before.last().is_none_or(|byte| b"#/".contains(byte)) {
                faults.push(fault(line.start + at..line.end, mark));
            }
        }
    }
    faults
}

/// Whether words follow a mark that are no names of rules.
fn gives_reason(silencer: &str) -> bool {
    let words: Vec<_> = after_mark(silencer).split_whitespace().collect();
    // One word could be the name of a rule, as `eqeqeq` is.
    let takes_no_names = silencer.starts_with("@ts-") || silencer.starts_with("codeanalyze");
    if words.iter().any(|word| is_plain(word) && (takes_no_names || word.starts_with('('))) {
        return true;
    }
    words.array_windows().any(|[first, second]| {
        let is_another_mark = *second == "noqa" || second.ends_with(':');
        (is_plain(first) || listed("-- - # //", first)) && is_plain(second) && !is_another_mark
    })
}

/// What follows a mark, its ending such as `-next-line`, and its list in brackets.
fn after_mark(silencer: &str) -> &str {
    let mark = OF_TYPES.iter().chain(&OF_OTHERS).find(|mark| silencer.starts_with(*mark));
    let rest = silencer.split_once(mark.unwrap_or(&"ignore")).map_or("", |(_, rest)| rest);
    let rest = rest.trim_start_matches(|c| is_word_char(c) || c == '-');
    match rest.split_once(']') {
        Some((list, after)) if list.trim_start().starts_with('[') => after,
        _ => rest,
    }
}

/// Whether a word could be part of a sentence.
fn is_plain(word: &str) -> bool {
    let letters = word.trim_matches(['(', ')', '.', ':']);
    letters.starts_with(char::is_alphabetic)
        && letters.chars().skip(1).all(|c| (c.is_alphabetic() && !c.is_uppercase()) || c == '\'')
}

/// Whether a line is a comment that says something, and is no documentation.
fn is_prose(outline: &Outline, line: usize) -> bool {
    let text = outline.text();
    let content = text.trim(text.line_span(line));
    let written = text.slice(content.clone());
    outline.comment_from(content.start).is_some_and(|it| it.span.start <= content.start)
        && !written.starts_with(['*', '"'])
        && !written.starts_with("/**")
        && !OF_TYPES.iter().chain(&OF_OTHERS).any(|mark| written.contains(mark))
}

fn hides_serious_findings(outline: &Outline, fault: &Fault) -> bool {
    let own = ignore::directives(outline).filter(|directive| directive.span == fault.span);
    own.flat_map(|directive| directive.names).any(|name| {
        let is_weighty = |rule: &&Rule| rule.is_serious() || rule.check == Check::Shortcut;
        !name.is_built_in() || ALL.iter().copied().filter(is_weighty).any(|rule| name.picks(rule))
    })
}
