//! Comments with which a change has silenced a checker.

use super::revision::Revision;
use super::rule::{Check, Fault, Finder, PARSED, Rule, Severity};
use super::{ALL, ignore};
use crate::base::text::{Text, is_word_char};
use crate::syntax::changes::new_lines;
use crate::syntax::outline::Outline;

pub static RULE: Rule = Rule {
    id: "silenced-checker",
    check: Check::Shortcut,
    severity: Severity::Minor,
    languages: PARSED,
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
    let mut marks = OF_TYPES.iter().chain(&OF_OTHERS).chain([&OWN]);
    let rest = marks.find_map(|mark| silencer.strip_prefix(mark));
    let rest = rest.unwrap_or_else(|| silencer.split_once("ignore").map_or("", |(_, rest)| rest));
    let rest = rest.trim_start_matches(|c| is_word_char(c) || c == '-');
    let rest =
        rest.split_once(']').filter(|_| rest.trim_start().starts_with('[')).map_or(rest, |it| it.1);
    let names_no_rules = silencer.starts_with("@ts-") || silencer.starts_with("codeanalyze");
    let is_word = |word: &str| {
        let letters = word.trim_matches(['(', ')', '.', ':']);
        letters.starts_with(char::is_alphabetic)
            && letters.chars().skip(1).all(|c| c.is_lowercase() || c == '\'')
    };
    let words: Vec<_> = rest.split_whitespace().collect();
    let follows = |[first, second]: &[&str; 2]| {
        (is_word(first) || ["--", "-", "#", "//"].contains(first))
            && is_word(second)
            && *second != "noqa"
            && !second.ends_with(':')
    };
    words.array_windows().any(follows)
        || words.iter().any(|word| is_word(word) && (names_no_rules || word.starts_with('(')))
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
