//! Readers of expressions whose shape is the same in every language.

use super::tree::{Node, Role};
use crate::base::text::{is_word_char, listed};

/// The one expression inside a pair of parentheses, or the node itself.
pub fn unwrapped(node: Node) -> Node {
    if node.role() == Role::Parentheses { node.operands().next().unwrap_or(node) } else { node }
}

/// The target and the value of a plain assignment, a variable's declaration, or a key with its
/// value.
pub fn binding(node: Node) -> Option<(Node, Node)> {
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
pub fn innermost(node: Node) -> Node {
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
pub fn callee(call: Node) -> Option<(String, String)> {
    let arguments = call.children().find(|child| child.role() == Role::Arguments)?;
    let last = arguments.preceding().take(8).find(|token| {
        token.is_leaf() && token.bytes().last().is_some_and(|&byte| is_word_char(byte.into()))
    })?;
    let receiver = call.bytes().get(..last.span().start.checked_sub(call.span().start)?)?;
    let tail = &receiver[receiver.len().saturating_sub(40)..];
    Some((String::from_utf8_lossy(tail).trim().to_owned(), last.text().into_owned()))
}

pub fn arguments(call: Node) -> impl Iterator<Item = Node> {
    call.children()
        .filter(|child| child.role() == Role::Arguments)
        .flat_map(Node::operands)
        .map(innermost)
}

pub fn named_argument<'a>(call: Node<'a>, name: &str) -> Option<Node<'a>> {
    let mut named = arguments(call).filter_map(binding);
    named.find(|(key, _)| key.bytes() == name.as_bytes()).map(|(_, value)| value)
}

/// What stands between the two operands of an operation.
pub fn operator(node: Node<'_>) -> Option<&[u8]> {
    if node.role() != Role::Operation {
        return None;
    }
    node.children().skip(1).find(|child| !child.is_named()).map(Node::bytes)
}

pub fn is_name(node: Node) -> bool {
    let text = node.text();
    let name = text.strip_prefix('$').unwrap_or(&text);
    name.chars().all(is_word_char) && name.starts_with(|c: char| !c.is_ascii_digit())
}

/// One link of a chain such as `request.args.get("id")`.
#[derive(PartialEq)]
pub enum Step {
    Name(String),
    Call,
    /// With its key, free of quotes.
    Index(String),
}

/// The links of an expression that is a name followed by members, calls and indexes.
pub fn chain(expression: Node) -> Option<Vec<Step>> {
    const MAX_STEPS: usize = 12;
    const SEPARATORS: &str = ". -> ?. ?-> &. :: !";
    let mut steps = Vec::new();
    let mut pending = vec![expression];
    while let Some(node) = pending.pop() {
        let is_key =
            |outer: Node| outer.role() == Role::Index && outer.span().start != node.span().start;
        if node != expression && node.parent().is_some_and(is_key) {
            if node.is_named() {
                steps.push(Step::Index(node.text().trim_matches(['[', ']', '"', '\'']).to_owned()));
            }
        } else if node.role() == Role::Arguments {
            steps.push(Step::Call);
        } else if node.is_named() && is_name(node) {
            steps.push(Step::Name(node.text().into_owned()));
        } else if !node.is_leaf() && node.role() != Role::String {
            let start = pending.len();
            pending.extend(node.children());
            pending[start..].reverse();
        } else if steps.is_empty() || !listed(SEPARATORS, &node.text()) {
            return None;
        }
        if steps.len() > MAX_STEPS {
            return None;
        }
    }
    Some(steps)
}

/// Whether an expression is written out in full, with no name in it.
pub fn is_literal(node: Node) -> bool {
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
pub fn interpolations(string: Node) -> impl Iterator<Item = Node> {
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
