//! What a string is put together from at run time.

use super::expressions::{innermost, interpolations, is_literal, operator};
use super::idioms::Idioms;
use super::tree::{Node, Role};
use crate::base::text::{Span, listed};

pub enum Piece<'a> {
    Text(String),
    /// An expression, and where the string takes it in.
    Value(Node<'a>, Span),
}

impl<'a> Piece<'a> {
    pub(super) fn value(node: Node<'a>) -> Self {
        Self::Value(node, node.span())
    }
}

/// Splits concatenation, interpolation and format calls into their pieces, in order.
pub fn pieces<'a>(expression: Node<'a>, idioms: &Idioms) -> Vec<Piece<'a>> {
    let mut found = Vec::new();
    let mut pending = vec![innermost(expression)];
    while let Some(node) = pending.pop() {
        if is_joined(node, idioms) {
            let start = pending.len();
            pending.extend(node.operands().map(innermost));
            pending[start..].reverse();
        } else if let Some(template) = (idioms.template)(node) {
            template.fill(&mut found);
        } else if node.role() == Role::String && !(idioms.binds_values)(node) {
            interpolate(node, &mut found);
        } else if is_literal(node) {
            found.push(Piece::Text(node.text().into_owned()));
        } else {
            found.push(Piece::value(node));
        }
    }
    found
}

fn is_joined(node: Node, idioms: &Idioms) -> bool {
    match operator(node) {
        Some(operator) => listed(idioms.joiners, &String::from_utf8_lossy(operator)),
        None => node.is_named() && listed(idioms.joiners, node.kind()),
    }
}

fn interpolate<'a>(string: Node<'a>, found: &mut Vec<Piece<'a>>) {
    let mut start = string.span().start;
    for value in interpolations(string) {
        // One inside another is part of that one.
        if value.span().start < start {
            continue;
        }
        let text = content(string, start..value.span().start);
        found.push(Piece::Text(text.trim_end_matches(['{', '$', '#']).to_owned()));
        found.push(Piece::value(value));
        start = value.span().end;
    }
    found.push(Piece::Text(content(string, start..string.span().end)));
}

/// Where the text of a literal lies, without its prefix and its quotes.
pub(super) fn inside(string: Node) -> Span {
    let (whole, Span { start, end }) = (string.bytes(), string.span());
    let Some(prefix) = whole.iter().take(3).position(|byte| b"\"'`".contains(byte)) else {
        // A heredoc has no quotes, but opens with a line of its own.
        return start + memchr::memchr(b'\n', whole).unwrap_or(0)..end;
    };
    let quotes = if whole[prefix..].starts_with(&[whole[prefix]; 3]) { 3 } else { 1 };
    start + prefix + quotes..end - quotes
}

/// The part of a literal's text that lies in a span.
pub(super) fn content(string: Node, span: Span) -> String {
    let (inside, offset) = (inside(string), string.span().start);
    let part = span.start.max(inside.start) - offset..span.end.min(inside.end) - offset;
    String::from_utf8_lossy(string.bytes().get(part).unwrap_or_default()).into_owned()
}
