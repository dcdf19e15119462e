//! Errors in tree-sitter's tree that no version of the language could accept.

use super::{SyntaxError, brackets, go, template};
use crate::base::text::{listed, shorten};
use crate::secrets::masked;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

const MAX_STUMBLES: usize = 50;
/// An error over more lines than this says little about its cause.
pub(super) const MAX_LOCAL_LINES: usize = 2;

pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    let reread = go::without_special_calls(outline);
    let root = reread.as_ref().unwrap_or(&outline.tree).nodes().next();
    root.map(|program| errors_in(outline, program)).unwrap_or_default()
}

pub(super) fn is_error(node: &Node) -> bool {
    matches!(node.role(), Role::Error | Role::Missing)
}

/// The first places that the grammar could not read, whoever is at fault.
pub(super) fn stumbles(program: Node) -> Vec<Node> {
    // An error that holds another is only the wreckage around it.
    let is_innermost = |node: &Node| !node.subtree().skip(1).any(|inner| is_error(&inner));
    program.subtree().filter(is_error).filter(is_innermost).take(MAX_STUMBLES).collect()
}

pub(super) fn errors_in(outline: &Outline, program: Node) -> Vec<SyntaxError> {
    let stumbles = stumbles(program);
    let Some(&first) = stumbles.first() else { return Vec::new() };
    if template::explains(outline, first.span().start) {
        return Vec::new();
    }
    if let Some(bracket) = brackets::unpaired(program) {
        return vec![bracket];
    }
    let tokens: Vec<_> = program.tokens().collect();
    let certain = stumbles.into_iter().filter(|&error| is_certain(error, error == first, &tokens));
    certain.map(|error| describe(outline, error)).collect()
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
        && !is_in_pattern(&tokens[..first])
        && holder.is_some_and(|outer| matches!(outer.role(), Role::List | Role::Arguments));
    let is_wrong = |pair: &[Node]| {
        (!pair[0].is_named() && dangles(pair) && !trailing(pair))
            || doubled(pair)
            || (is_in_list && lacks_comma(pair))
    };
    open_string || (error.lines().len() <= MAX_LOCAL_LINES && near.windows(2).any(is_wrong))
}

/// Whether these tokens end inside a pattern, where a type and a name may stand side by side, and
/// which a grammar that does not know its form takes for a call.
fn is_in_pattern(tokens: &[Node]) -> bool {
    let mut statement =
        tokens.iter().rev().take_while(|token| !listed("; { } -> => :", &token.text()));
    statement.any(|token| listed("case instanceof is", &token.text()))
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
