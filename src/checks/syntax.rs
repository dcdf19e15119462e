//! Syntax errors that are the code's and not the grammar's.
//!
//! Grammars lag behind languages, so an error counts only if the grammar is known to be complete,
//! or if no version of the language could accept it.

use crate::finding::{Check, Finding};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};
use crate::text::{Span, essence, listed, shorten};

/// Later errors mostly follow from the first, so each stretch of this many lines gets one finding.
const QUIET_LINES: usize = 20;
const MAX_FINDINGS: usize = 3;

pub(super) fn check(outline: &Outline) -> Vec<Finding> {
    let text = outline.text();
    let mut errors = if conflict_free(outline) { trusted_errors(outline) } else { Default::default() };
    errors.sort_by_key(|(span, _)| span.start);
    errors.dedup_by(|(later, _), (first, _)| text.line_of(later.start) < text.line_of(first.start) + QUIET_LINES);
    let finding = |(span, message): (Span, String)| {
        let subject = essence(&text.line(text.line_of(span.start)));
        Finding::new(Check::Syntax, text, span, &subject, &message)
    };
    errors.into_iter().take(MAX_FINDINGS).map(finding).collect()
}

/// Conflict markers have a finding of their own, which says more than the errors that they cause.
fn conflict_free(outline: &Outline) -> bool {
    super::bugs::conflict_markers(outline).next().is_none()
}

fn trusted_errors(outline: &Outline) -> Vec<(Span, String)> {
    let programs = outline.tree.nodes().filter(|node| match outline.language.embedding {
        Some(embedding) => node.parent().is_some_and(|host| embedding(host).is_some()),
        None => node.parent().is_none(),
    });
    programs.flat_map(|program| errors_in(outline, program)).collect()
}

fn errors_in(outline: &Outline, program: Node) -> Vec<(Span, String)> {
    let is_error = |node: &Node| matches!(node.role(), Role::Error | Role::Missing);
    // An error that holds another is only the wreckage around it.
    let errors: Vec<_> = program
        .subtree()
        .filter(|node| is_error(node) && !node.subtree().skip(1).any(|inner| is_error(&inner)))
        .take(50)
        .collect();
    if errors.is_empty() || touches_a_gap(outline, &errors) {
        return Vec::new();
    }
    let tokens: Vec<_> = program
        .subtree()
        .filter(|node| node.is_leaf() && !matches!(node.role(), Role::Comment | Role::Missing))
        .collect();
    if let Some(bracket) = unpaired_bracket(&tokens).filter(|_| !has_even_brackets(program)) {
        return vec![bracket];
    }
    let trusted = |error: &&Node| outline.language.grammar_is_complete || lacks_operand(**error, &tokens);
    errors.iter().filter(trusted).map(|&error| describe(outline, error)).collect()
}

fn touches_a_gap(outline: &Outline, errors: &[Node]) -> bool {
    let Some(gaps) = outline.language.grammar_gaps.and_then(|gaps| regex::Regex::new(gaps).ok()) else { return false };
    let mut lines = errors.iter().flat_map(|error| error.lines().start.saturating_sub(2).max(1)..error.lines().end + 2);
    lines.any(|line| gaps.is_match(&outline.text().line(line)))
}

/// A parser that has lost its way can take code for a string, and so miss a bracket that is there.
fn has_even_brackets(program: Node) -> bool {
    let count = |node: Node, byte: u8| memchr::memchr_iter(byte, node.bytes()).count();
    let comments = || program.subtree().filter(|node| node.role() == Role::Comment);
    let in_code = |byte: u8| count(program, byte) - comments().map(|comment| count(comment, byte)).sum::<usize>();
    [b"()", b"[]", b"{}"].into_iter().all(|&[opener, closer]| in_code(opener) == in_code(closer))
}

/// The first bracket that has no partner. Indentation tells which of several open ones is meant.
fn unpaired_bracket(tokens: &[Node]) -> Option<(Span, String)> {
    let mut open: Vec<(Node, u8)> = Vec::new();
    let mut suspect = None;
    for &token in tokens.iter().filter(|token| !token.is_named() || token.role() == Role::Error) {
        match token.bytes() {
            [.., b'('] => open.push((token, b')')),
            [.., b'['] => open.push((token, b']')),
            [.., b'{'] | b"{|" => open.push((token, b'}')),
            [closer @ (b')' | b']' | b'}')] | [b'|', closer @ b'}'] => match open.pop() {
                Some((opener, expected)) if expected != *closer => return Some(never_closed(opener)),
                Some((opener, _)) if token.indentation() < opener.indentation() && *closer == b'}' => {
                    suspect = suspect.or(Some(opener))
                }
                Some(_) => {}
                None => return Some((token.span(), format!("`{}` closes nothing", token.text()))),
            },
            _ => {}
        }
    }
    open.pop().map(|(opener, _)| never_closed(suspect.unwrap_or(opener)))
}

fn never_closed(opener: Node) -> (Span, String) {
    (opener.span(), format!("`{}` is never closed", opener.text()))
}

/// Whether the error is at an operator with nothing after it, as in `x = ;`, or at an open string.
fn lacks_operand(error: Node, tokens: &[Node]) -> bool {
    let first = tokens.partition_point(|token| token.span().end <= error.span().start).saturating_sub(1);
    let last = tokens.partition_point(|token| token.span().start < error.span().end);
    let near = &tokens[first..(last + 2).min(tokens.len()).max(first)];
    let dangles = |pair: &[Node]| {
        listed("= := == != === !== += -= && || + - / % . ,", &pair[0].text()) && listed("; ) ] }", &pair[1].text())
    };
    let trailing = |pair: &[Node]| pair[0].bytes() == b"," && pair[1].bytes() != b";";
    let open_string = error.role() == Role::Missing && matches!(error.kind(), "\"" | "'" | "`")
        || error.children().filter(|child| matches!(child.bytes(), b"\"")).count() == 1;
    open_string
        || (error.lines().len() <= 2
            && near.windows(2).any(|pair| !pair[0].is_named() && dangles(pair) && !trailing(pair)))
}

fn describe(outline: &Outline, error: Node) -> (Span, String) {
    let text = outline.text();
    if error.role() == Role::Missing {
        let what = if error.is_named() { "something".to_owned() } else { format!("`{}`", error.kind()) };
        return (error.span(), format!("{what} is missing here"));
    }
    // What the parser could not finish starts after the last whole statement that it swallowed.
    let is_whole =
        |node: &Node| matches!(node.role(), Role::Statement | Role::Declaration | Role::Import | Role::Comment);
    let start = error.children().find(|child| !is_whole(child)).unwrap_or(error).span().start;
    let line = text.line_of(start);
    let span = start..error.span().end.min(text.line_span(line).end).max(start);
    (span, format!("`{}` does not parse", shorten(text.line(line).trim(), 60)))
}
