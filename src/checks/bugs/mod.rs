//! The few bug patterns that the parser can be sure of. Each spares the idioms that look like it.

mod flow;
mod injection;
mod leftovers;
mod secrets;
mod unawaited;

use crate::finding::{Check, Finding};
use crate::secrets::masked;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};
use crate::text::{essence, is_word_char, plain, shorten};

pub(super) use leftovers::conflict_markers;
pub use leftovers::placeholders;

/// Looks at one node, and says what is wrong with it.
type Pattern = fn(Node, &Outline) -> Option<Finding>;

pub(super) fn check(outline: &Outline) -> Vec<Finding> {
    let mut findings: Vec<_> = conflict_markers(outline).collect();
    for node in outline.tree.nodes() {
        let patterns: &[Pattern] = match node.role() {
            Role::Branch => &[flow::assignment_as_condition],
            Role::Loop => &[flow::inclusive_bound],
            Role::Catch => &[flow::swallowed_exception],
            Role::Pair => &[flow::mutable_default],
            Role::Call => &[injection::sql, injection::shell],
            Role::String => &[secrets::literal],
            _ => &[],
        };
        findings.extend(patterns.iter().filter_map(|pattern| pattern(node, outline)));
    }
    findings.extend(unawaited::calls(outline));
    findings.extend(placeholders(outline, None));
    findings
}

fn finding(outline: &Outline, node: Node, message: &str) -> Finding {
    let subject = format!("{} {}", essence(message), essence(&shorten(&node.text(), 200)));
    Finding::new(Check::Review, outline.text(), node.span(), &subject, message)
}

/// A node's text, short enough for a message.
fn quoted(outline: &Outline, node: Node) -> String {
    format!("`{}`", shorten(&plain(&masked(outline.text(), node.span())), 50))
}

/// The one expression inside a pair of parentheses, or the node itself.
fn unwrapped(node: Node) -> Node {
    if node.role() == Role::Parentheses { node.operands().next().unwrap_or(node) } else { node }
}

/// The target and the value of a plain assignment, a variable's declaration, or a key with its value.
fn binding(node: Node) -> Option<(Node, Node)> {
    if !matches!(node.role(), Role::Assignment | Role::Pair | Role::Declaration) || node.field("body").is_some() {
        return None;
    }
    let operator = node.children().find(|child| {
        matches!(child.bytes(), b"=" | b":=" | b"=>") || (child.bytes() == b":" && node.role() == Role::Pair)
    })?;
    let target = node.field("name").or(node.field("left")).or(node.operands().next())?;
    let value = node.operands().last().filter(|value| value.span().start >= operator.span().end)?;
    Some((target, innermost(value)))
}

/// Skips the wrappers that hold nothing but one operand.
fn innermost(node: Node) -> Node {
    let only_child = |outer: &Node<'_>| {
        outer.role() == Role::Other && outer.operands().next().is_some_and(|inner| inner.span() == outer.span())
    };
    let mut node = unwrapped(node);
    while only_child(&node) {
        node = node.operands().next().map_or(node, unwrapped);
    }
    node
}

/// A call's receiver with its separator, and the name that is called: `$db->` and `query`.
fn callee(call: Node) -> Option<(String, String)> {
    let arguments = call.children().find(|child| child.role() == Role::Arguments)?;
    let last = arguments
        .preceding()
        .take(8)
        .find(|token| token.is_leaf() && token.bytes().last().is_some_and(|&byte| is_word_char(byte.into())))?;
    let receiver = call.bytes().get(..last.span().start.checked_sub(call.span().start)?)?;
    let tail = &receiver[receiver.len().saturating_sub(40)..];
    Some((String::from_utf8_lossy(tail).trim().to_owned(), last.text().into_owned()))
}

fn arguments(call: Node) -> impl Iterator<Item = Node> {
    call.children().filter(|child| child.role() == Role::Arguments).flat_map(Node::operands).map(innermost)
}

/// Whether an expression is written out in full, with no name in it.
fn is_literal(node: Node) -> bool {
    let text = node.text();
    match node.role() {
        Role::String => injection::interpolations(node).next().is_none(),
        _ => {
            text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
                && node.subtree().count() <= 3
                && node.role() != Role::Operation
                || ["true", "false", "null", "nil", "undefined"].iter().any(|word| text.eq_ignore_ascii_case(word))
        }
    }
}
