//! Errors in tree-sitter's tree that no version of the language could accept.

use super::SyntaxError;
use crate::base::text::{listed, shorten};
use crate::secrets::masked;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

/// How far a grammar can be believed.
#[derive(Clone, Copy, Default)]
pub(super) struct Trust {
    /// A pattern for lines of valid code that it cannot read.
    pub gaps: Option<&'static str>,
    /// Whether any other error of its is the code's.
    pub is_complete: bool,
}

pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    trusting(outline, Trust::default())
}

pub(super) fn trusting(outline: &Outline, trust: Trust) -> Vec<SyntaxError> {
    let programs = outline.tree.nodes().filter(|node| match outline.language.embedding {
        Some(embedding) => node.parent().is_some_and(|host| embedding(host).is_some()),
        None => node.parent().is_none(),
    });
    programs.flat_map(|program| errors_in(outline, program, trust)).collect()
}

pub(super) fn is_error(node: &Node) -> bool {
    matches!(node.role(), Role::Error | Role::Missing)
}

fn errors_in(outline: &Outline, program: Node, trust: Trust) -> Vec<SyntaxError> {
    // An error that holds another is only the wreckage around it.
    let errors: Vec<_> = program
        .subtree()
        .filter(|node| is_error(node) && !node.subtree().skip(1).any(|inner| is_error(&inner)))
        .take(50)
        .collect();
    if errors.is_empty() || touches_a_gap(outline, &errors, trust) {
        return Vec::new();
    }
    let tokens: Vec<_> = program
        .subtree()
        .filter(|node| node.is_leaf() && !matches!(node.role(), Role::Comment | Role::Missing))
        .collect();
    if let Some(bracket) = unpaired_bracket(&tokens).filter(|_| !has_even_brackets(program)) {
        return vec![bracket];
    }
    let trusted =
        |error: &&Node| trust.is_complete || is_certain(**error, **error == errors[0], &tokens);
    errors.iter().filter(trusted).map(|&error| describe(outline, error)).collect()
}

fn touches_a_gap(outline: &Outline, errors: &[Node], trust: Trust) -> bool {
    let Some(gaps) = trust.gaps.and_then(|gaps| regex::Regex::new(gaps).ok()) else {
        return false;
    };
    let mut lines = errors
        .iter()
        .flat_map(|error| error.lines().start.saturating_sub(2).max(1)..error.lines().end + 2);
    lines.any(|line| gaps.is_match(&outline.text().line(line)))
}

/// A parser that has lost its way can take code for a string, and so miss a bracket that is there.
fn has_even_brackets(program: Node) -> bool {
    let count = |node: Node, byte: u8| memchr::memchr_iter(byte, node.bytes()).count();
    let comments = || program.subtree().filter(|node| node.role() == Role::Comment);
    let in_code = |byte: u8| {
        count(program, byte) - comments().map(|comment| count(comment, byte)).sum::<usize>()
    };
    [b"()", b"[]", b"{}"].into_iter().all(|&[opener, closer]| in_code(opener) == in_code(closer))
}

/// The first bracket that has no partner. Indentation tells which of several open ones is meant.
fn unpaired_bracket(tokens: &[Node]) -> Option<SyntaxError> {
    let mut open: Vec<(Node, u8)> = Vec::new();
    let mut suspect = None;
    for &token in tokens.iter().filter(|token| !token.is_named() || token.role() == Role::Error) {
        match token.bytes() {
            [.., b'('] => open.push((token, b')')),
            [.., b'['] => open.push((token, b']')),
            [.., b'{'] | b"{|" => open.push((token, b'}')),
            [closer @ (b')' | b']' | b'}')] | [b'|', closer @ b'}'] => match open.pop() {
                Some((opener, expected)) if expected != *closer => {
                    return Some(never_closed(opener));
                }
                Some((opener, _))
                    if token.indentation() < opener.indentation() && *closer == b'}' =>
                {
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

fn never_closed(opener: Node) -> SyntaxError {
    (opener.span(), format!("`{}` is never closed", opener.text()))
}

/// Whether the error is at an open string, an operator with nothing after it, a doubled token or a
/// missing comma.
fn is_certain(error: Node, is_first: bool, tokens: &[Node]) -> bool {
    let first =
        tokens.partition_point(|token| token.span().end <= error.span().start).saturating_sub(1);
    let last = tokens.partition_point(|token| token.span().start < error.span().end);
    let near = &tokens[first..(last + 2).min(tokens.len()).max(first)];
    let dangles = |pair: &[Node]| {
        listed("= := == != === !== += -= && || + - / % . ,", &pair[0].text())
            && listed("; ) ] }", &pair[1].text())
    };
    let trailing = |pair: &[Node]| pair[0].bytes() == b"," && pair[1].bytes() != b";";
    let open_string = error.role() == Role::Missing && matches!(error.kind(), "\"" | "'" | "`")
        || error.children().filter(|child| matches!(child.bytes(), b"\"")).count() == 1;
    let doubled =
        |pair: &[Node]| pair[0].bytes() == pair[1].bytes() && listed("= else", &pair[0].text());
    // After an earlier error, the parser may take a block for a list.
    let holder =
        error.ancestors().take(3).find(|outer| !matches!(outer.role(), Role::Pair | Role::Call));
    let is_in_list = is_first
        && holder.is_some_and(|outer| matches!(outer.role(), Role::List | Role::Arguments));
    let is_wrong = |pair: &[Node]| {
        (!pair[0].is_named() && dangles(pair) && !trailing(pair))
            || doubled(pair)
            || (is_in_list && lacks_comma(pair))
    };
    open_string || (error.lines().len() <= 2 && near.windows(2).any(is_wrong))
}

/// Whether two values stand side by side. A grammar takes a keyword that it does not know for a
/// name.
fn lacks_comma(pair: &[Node]) -> bool {
    const KEYWORDS: &str = "as asserts async await const defer extends from gen in infer is keyof \
        move mut new of out raw readonly ref satisfies scoped try type typeof unique using var \
        with yield";
    let string = |token: Node<'_>| {
        token.parent().filter(|outer| outer.role() == Role::String).map(Node::span)
    };
    let is_value = |token: Node| {
        string(token).is_some() || (token.is_named() && !listed(KEYWORDS, &token.text()))
    };
    let ends_value = is_value(pair[0]) || matches!(pair[0].bytes(), b")" | b"]" | b"}");
    ends_value
        && is_value(pair[1])
        && pair[0].span().end < pair[1].span().start
        && (string(pair[0]).is_none() || string(pair[0]) != string(pair[1]))
}

fn describe(outline: &Outline, error: Node) -> SyntaxError {
    let text = outline.text();
    if error.role() == Role::Missing {
        let what =
            if error.is_named() { "something".to_owned() } else { format!("`{}`", error.kind()) };
        return (error.span(), format!("{what} is missing here"));
    }
    // What the parser could not finish starts after the last whole statement that it swallowed.
    let is_whole = |node: &Node| {
        matches!(node.role(), Role::Statement | Role::Declaration | Role::Import | Role::Comment)
    };
    let start = error.children().find(|child| !is_whole(child)).unwrap_or(error).span().start;
    let line = text.line_of(start);
    let span = start..error.span().end.min(text.line_span(line).end).max(start);
    (span, format!("`{}` does not parse", shorten(masked(text, text.line_span(line)).trim(), 60)))
}
