//! Finds the prose in a comment, leaving out tags, directives, licences and commented-out code.

use super::verbatim;
use super::words::prose_words;
use crate::syntax::comments::Comment;
use crate::text::{Span, Text, is_word_char, listed, plain};

/// Consecutive lines of prose.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub text: String,
    /// Where each of its lines stands in the file.
    pub spans: Vec<Span>,
}

impl Passage {
    pub(super) fn new(text: &Text, spans: Vec<Span>) -> Self {
        let lines: Vec<_> = spans.iter().map(|span| text.slice(span.clone())).collect();
        Self { text: plain(&lines.join(" ")), spans }
    }
}

const DIRECTIVES: &str = "eslint prettier- tslint: jshint jslint biome-ignore istanbul c8 svelte-ignore phpcs: phpstan- \
    psalm- pylint: pyright: mypy: ruff: flake8: noqa type: fmt: isort: pragma nolint nosec go: +build rubocop: \
    frozen_string_literal: coding: encoding: -*- vim: codeanalyze: sourceMappingURL webpack global cspell NOSONAR \
    v8 noinspection nosemgrep typed: #region #endregion $Flow ReSharper NOLINT CHECKSTYLE: skipcq lgtm codeql";

const KEYWORDS: &str = "if elif else for foreach while return import from def class function const let var echo print \
    public private protected use require include export await new throw raise try catch case func fn assert";

/// Tags that are followed by a description, after any type and name.
const DESCRIBING_TAGS: &str = "param arg argument property prop return returns throws throw exception raise raises var \
    type yields todo deprecated description desc summary brief note remarks details warning file fileoverview component";

enum Line {
    /// Ends a passage.
    Other,
    Code,
    /// Starts something, such as an annotation or an example, whose further lines are not prose.
    Opaque,
    /// Prose from a byte offset to another, and whether it has to start a passage.
    Prose(Span, bool),
}

pub fn passages(text: &Text, comment: &Comment) -> Vec<Passage> {
    if is_licence(&text.slice(comment.span.clone()).to_lowercase()) {
        return Vec::new();
    }
    let read =
        |(span, is_verbatim): (&Span, bool)| if is_verbatim { Line::Other } else { classify(text, span.clone()) };
    let lines: Vec<_> = comment.lines.iter().zip(verbatim::lines(text, comment)).map(read).collect();
    let tally = |wanted: fn(&Line) -> bool| lines.iter().filter(|line| wanted(line)).count();
    let mostly_code = tally(|line| matches!(line, Line::Code)) > 2 * tally(|line| matches!(line, Line::Prose(..)));
    let mut runs: Vec<Vec<Span>> = Vec::new();
    let (mut open, mut opaque) = (false, false);
    for (line, whole) in lines.into_iter().zip(&comment.lines) {
        let content = text.bytes()[whole.clone()].trim_ascii();

        opaque &= !content.is_empty() && !content.starts_with(b"@");
        match line {
            Line::Prose(span, starts) if !opaque => {
                match runs.last_mut() {
                    Some(run) if open && !starts => run.push(span),
                    _ => runs.push(vec![span]),
                }
                open = true;
                continue;
            }
            // Words amid commented-out code are its strings and its markup.
            Line::Code if mostly_code => break,
            Line::Opaque => opaque = true,
            _ => {}
        }
        open = false;
    }
    runs.into_iter().map(|spans| Passage::new(text, spans)).collect()
}

fn is_licence(lower: &str) -> bool {
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let names_one = || {
        lower.split(|c| !is_word_char(c)).any(|word| listed("gpl lgpl agpl gnu mit apache bsd cecill eupl mpl", word))
    };
    mentions(&["copyright", "©", "spdx-", "rights reserved", "droits r", "derechos reservados", "rechte vorbehalten"])
        || (mentions(&["licen", "lizenz"]) && names_one())
}

fn is_directive(line: &str) -> bool {
    let first = line.split_ascii_whitespace().next().unwrap_or_default();
    let opens_with = |name: &str| {
        first
            .strip_prefix(name)
            .is_some_and(|rest| !name.ends_with(char::is_alphabetic) || !rest.starts_with(char::is_lowercase))
    };
    // Most tools spell theirs like `lint:ignore` or `oxlint-disable-next-line`.
    let is_small_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_namespaced =
        first.split_once(':').is_some_and(|(tool, rest)| is_small_word(tool) && rest.starts_with(char::is_lowercase));
    let is_switch = first.split('-').skip(1).any(|word| matches!(word, "ignore" | "disable" | "enable"));
    is_namespaced || is_switch || DIRECTIVES.split_ascii_whitespace().any(opens_with)
}

/// Whether a compiler, a linter or a framework could act on this line of a comment.
pub fn steers_a_tool(line: &str) -> bool {
    line.trim_start().starts_with(['@', '!', '<']) || line.trim_start().starts_with(">>>") || is_directive(line)
}

fn classify(text: &Text, span: Span) -> Line {
    let span = text.trim(span);
    // Each byte outside ASCII stands as a letter, so that offsets here are offsets in the file.
    let line: String =
        text.bytes()[span.clone()].iter().map(|&byte| if byte.is_ascii() { char::from(byte) } else { 'x' }).collect();
    if line.starts_with("!/") || is_directive(&line) {
        return Line::Other;
    }
    // A doctest, or a block that Click prints as it is.
    if line.starts_with(">>>") || line == "\\b" {
        return Line::Opaque;
    }
    let Some(rest) = after_label(&line) else { return Line::Opaque };
    let body = before_closing_marks(rest);
    let start = span.end - rest.len();
    let prose = start..start + body.len();
    let content = text.slice(prose.clone());
    let words = prose_words(&content);
    if rest.len() == line.len() && is_code(&content, words.len()) {
        Line::Code
    } else if words.is_empty() {
        Line::Other
    } else {
        Line::Prose(prose, rest.len() < line.len())
    }
}

/// A line without the tag, bullet, ruler or `TODO:` that opens it. `None` if a tag has no prose.
fn after_label(line: &str) -> Option<&str> {
    if let Some(tagged) = line.strip_prefix('@') {
        let (tag, rest) = next_word(tagged);
        // A type that is left open, such as `array{`, goes on over the next lines.
        let is_open = rest.matches(['{', '<']).count() > rest.matches(['}', '>']).count()
            && after_type_and_name(tag, rest).is_empty();
        return (listed(DESCRIBING_TAGS, tag.trim_end_matches(':')) && !is_open)
            .then(|| after_type_and_name(tag, rest));
    }
    // As in `:param name: text`.
    if let Some((_, rest)) = line.strip_prefix(':').and_then(|field| field.split_once(':')) {
        return Some(rest.trim_ascii_start());
    }
    if let Some((tag, rest)) = line.strip_prefix('<').and_then(|element| element.split_once('>')) {
        let is_doc_tag = listed("summary param typeparam returns remarks exception value para", next_word(tag).0);
        return Some(if is_doc_tag { rest.trim_ascii_start() } else { line });
    }
    let (word, rest) = next_word(line);
    let is_marker =
        ["TODO", "FIXME", "NOTE", "XXX", "HACK", "NB", "translators:"].iter().any(|marker| word.starts_with(marker));
    let is_bullet =
        !word.contains(char::is_alphabetic) && (word.ends_with(['.', ')']) || !word.contains(char::is_alphanumeric));
    // As in `max_size: text` or `size (int): text`.
    let entry = line.split_once(": ").filter(|(name, _)| {
        name.ends_with(')') && name.len() < 40 && rest.starts_with('(')
            || (*name).len() + 1 == word.len() && name.contains('_')
    });
    Some(match entry {
        Some((_, description)) => description.trim_ascii_start(),
        None if is_marker || (is_bullet && !word.starts_with(['}', '{', ')', ']', '"', '\''])) => {
            rest.trim_start_matches([':', '-', ' '])
        }
        None => line,
    })
}

fn after_type_and_name<'a>(tag: &str, mut rest: &'a str) -> &'a str {
    let looks_like_type = |word: &str| {
        word.contains(['<', '|', '\\', '[', '{', '?', '_', '.', '(']) && !word.ends_with('.')
            || listed(
                "int integer float string bool boolean array mixed void null self static object callable iterable $this",
                word,
            )
    };
    let has_name = listed("param arg argument property prop", tag);
    let (first, after_first) = next_word(rest);
    let names_class = listed("throws throw exception raise raises var", tag) || crate::syntax::case::has_hump(first);
    let before_variable = after_first.starts_with(['$', '&']) || after_first.starts_with("...$");
    let returns_class = tag.starts_with("return")
        && first.starts_with(char::is_uppercase)
        && !after_first.starts_with(char::is_lowercase);
    if !first.starts_with('$') && (looks_like_type(first) || names_class || before_variable || returns_class)
        || first == "$this"
    {
        rest = after_first;
    }
    if has_name || rest.starts_with('$') {
        rest = next_word(rest).1;
    }
    rest.trim_start_matches(['-', ':', ' '])
}

/// The first word, with anything that it holds in brackets, and what follows it.
fn next_word(text: &str) -> (&str, &str) {
    let mut depth = 0_u32;
    let ends_word = |c: char| {
        match c {
            '<' | '{' | '[' | '(' => depth += 1,
            '>' | '}' | ']' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && c.is_ascii_whitespace()
    };
    text.split_once(ends_word).map_or((text, ""), |(word, rest)| (word, rest.trim_ascii_start()))
}

/// A line without the closing doc tag, the ruler or the second comment that ends it.
fn before_closing_marks(line: &str) -> &str {
    let line = ["  # ", " # noqa", " # type:", " codeanalyze:", " // eslint", " // phpcs"]
        .iter()
        .fold(line, |line, mark| line.split_once(mark).map_or(line, |(before, _)| before));
    let line = line.rsplit_once("</").filter(|(before, _)| !before.contains('<')).map_or(line, |(before, _)| before);
    let bare = line.trim_end_matches(['-', '=', '*', '#', '/', '~']);
    if bare.ends_with(' ') || line.len() - bare.len() > 2 { bare.trim_ascii_end() } else { line.trim_ascii_end() }
}

fn is_code(line: &str, words: usize) -> bool {
    let first = line.split(|c| !is_word_char(c)).next().unwrap_or_default();
    let pieces = line
        .split(|c: char| !is_word_char(c) && c != '\'' && c != '\u{FFFD}')
        .filter(|piece| piece.contains(char::is_alphabetic))
        .count();
    let is_keyword = listed(KEYWORDS, first);
    let ends_as_code = line.ends_with([';', '{', '}', '(', '[', '>'])
        || (line.ends_with([')', ',', ']']) && line.contains(['(', '"', '=', '[']));
    let assigns = line.split_whitespace().nth(1).is_some_and(|second| second.ends_with('=') || second == "=>");
    let is_markup = line.starts_with('<') && line.ends_with('>');
    let has_call = line.as_bytes().windows(2).any(|pair| pair[0].is_ascii_alphanumeric() && pair[1] == b'(');
    is_markup
        || (has_call && line.ends_with([';', '{', '}']) && !line.contains("{@"))
        || (is_keyword && (line.ends_with([';', '{', ':']) || words <= 4))
        || (assigns
            && (words < 6 || ends_as_code)
            && !line
                .split_whitespace()
                .collect::<Vec<_>>()
                .windows(3)
                .any(|run| run.iter().all(|word| word.chars().all(char::is_alphabetic))))
        || (ends_as_code && words * 2 <= pieces)
}
