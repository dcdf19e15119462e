//! Readers of the neutral tree that several rules share.

use crate::base::text::{is_word_char, plain, shorten};
use crate::secrets::masked;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

/// A node's text, short enough for a message.
pub(super) fn quoted(outline: &Outline, node: Node) -> String {
    format!("`{}`", shorten(&plain(&masked(outline.text(), node.span())), 50))
}

/// The one expression inside a pair of parentheses, or the node itself.
pub(super) fn unwrapped(node: Node) -> Node {
    if node.role() == Role::Parentheses { node.operands().next().unwrap_or(node) } else { node }
}

/// The target and the value of a plain assignment, a variable's declaration, or a key with its
/// value.
pub(super) fn binding(node: Node) -> Option<(Node, Node)> {
    if !matches!(node.role(), Role::Assignment | Role::Pair | Role::Declaration)
        || node.field("body").is_some()
    {
        return None;
    }
    let operator = node.children().find(|child| {
        matches!(child.bytes(), b"=" | b":=" | b"=>")
            || (child.bytes() == b":" && node.role() == Role::Pair)
    })?;
    let target = node.field("name").or(node.field("left")).or(node.operands().next())?;
    let value = node.operands().last().filter(|value| value.span().start >= operator.span().end)?;
    Some((target, innermost(value)))
}

/// Skips the wrappers that hold nothing but one operand.
pub(super) fn innermost(node: Node) -> Node {
    let only_child = |outer: &Node<'_>| {
        outer.role() == Role::Other
            && outer.operands().next().is_some_and(|inner| inner.span() == outer.span())
    };
    let mut node = unwrapped(node);
    while only_child(&node) {
        node = node.operands().next().map_or(node, unwrapped);
    }
    node
}

/// A call's receiver with its separator, and the name that is called: `$db->` and `query`.
pub(super) fn callee(call: Node) -> Option<(String, String)> {
    let arguments = call.children().find(|child| child.role() == Role::Arguments)?;
    let last = arguments.preceding().take(8).find(|token| {
        token.is_leaf() && token.bytes().last().is_some_and(|&byte| is_word_char(byte.into()))
    })?;
    let receiver = call.bytes().get(..last.span().start.checked_sub(call.span().start)?)?;
    let tail = &receiver[receiver.len().saturating_sub(40)..];
    Some((String::from_utf8_lossy(tail).trim().to_owned(), last.text().into_owned()))
}

pub(super) fn arguments(call: Node) -> impl Iterator<Item = Node> {
    call.children()
        .filter(|child| child.role() == Role::Arguments)
        .flat_map(Node::operands)
        .map(innermost)
}

/// Whether an expression is written out in full, with no name in it.
pub(super) fn is_literal(node: Node) -> bool {
    let text = node.text();
    match node.role() {
        Role::String => interpolations(node).next().is_none(),
        _ => {
            text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
                && node.subtree().count() <= 3
                && node.role() != Role::Operation
                || ["true", "false", "null", "nil", "undefined"]
                    .iter()
                    .any(|word| text.eq_ignore_ascii_case(word))
        }
    }
}

/// The code inside a string.
pub(super) fn interpolations(string: Node) -> impl Iterator<Item = Node> {
    string.subtree().skip(1).filter_map(move |node| match node.role() {
        Role::Interpolation => node.operands().find(|inner| !matches!(inner.bytes(), b"{" | b"}")),
        // PHP's variables stand in a string with nothing around them.
        _ if node.is_named() && node.bytes().starts_with(b"$") && !node.is_leaf() => node
            .parent()
            .filter(|outer| {
                *outer == string
                    || (outer.parent() == Some(string) && !outer.bytes().starts_with(b"$"))
            })
            .map(|_| node),
        _ => None,
    })
}
