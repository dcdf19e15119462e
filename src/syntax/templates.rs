//! Format strings, as `sprintf` and `format` read them.

use super::expressions::{arguments, binding, callee, innermost, operator, unwrapped};
use super::strings::{Piece, content, inside};
use super::tree::{Node, Role};
use crate::base::text::listed;

/// How far back the name in a capturing placeholder is looked for.
const MAX_NODES_BACK: usize = 3_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Placeholders {
    /// `%s`, `%2$s`, `%(name)s`.
    Percent,
    /// `{}`, `{0}`, `{name}`.
    Braces,
    /// The same, where a name that no argument has is a variable.
    CapturingBraces,
}

/// A literal with placeholders, and the values for them.
pub struct Template<'a> {
    text: Node<'a>,
    values: Vec<Node<'a>>,
    placeholders: Placeholders,
}

struct Placeholder<'a> {
    length: usize,
    /// A name, a position from 0, or nothing for the next value.
    key: Key<'a>,
    /// Otherwise it prints a number.
    prints_text: bool,
}

enum Key<'a> {
    Next,
    Position(usize),
    Name(&'a str),
}

impl<'a> Template<'a> {
    /// `text` may be several literals side by side.
    pub(super) fn new(
        text: Node<'a>,
        values: Vec<Node<'a>>,
        placeholders: Placeholders,
    ) -> Option<Self> {
        let text = unwrapped(text);
        let is_string = |node: Node| node.role() == Role::String;
        (is_string(text) || (!text.is_leaf() && text.operands().all(is_string))).then_some(Self {
            text,
            values,
            placeholders,
        })
    }

    /// `name("…", values)`.
    pub(super) fn of_call(call: Node<'a>, names: &str, placeholders: Placeholders) -> Option<Self> {
        if !listed(names, &callee(call)?.1) {
            return None;
        }
        Self::new(arguments(call).next()?, arguments(call).skip(1).collect(), placeholders)
    }

    /// `"…".name(values)`.
    pub(super) fn of_method(
        call: Node<'a>,
        name: &str,
        placeholders: Placeholders,
    ) -> Option<Self> {
        if callee(call)?.1 != name {
            return None;
        }
        let receiver = call.field("function").unwrap_or(call).field("object")?;
        Self::new(receiver, arguments(call).collect(), placeholders)
    }

    /// `"…" % values`.
    pub(super) fn of_percent_operator(operation: Node<'a>) -> Option<Self> {
        if operator(operation)? != b"%" {
            return None;
        }
        let right = innermost(operation.operands().last()?);
        let is_list = matches!(right.bytes().first(), Some(b'(' | b'[' | b'{'));
        let values = if is_list { right.operands().collect() } else { vec![right] };
        Self::new(operation.operands().next()?, values, Placeholders::Percent)
    }

    pub(super) fn fill(&self, found: &mut Vec<Piece<'a>>) {
        let literals: Vec<_> = match self.text.role() {
            Role::String => vec![self.text],
            _ => self.text.operands().collect(),
        };
        let mut turns = 0..;
        for literal in literals {
            self.fill_literal(literal, &mut turns, found);
        }
    }

    fn fill_literal(
        &self,
        literal: Node<'a>,
        turns: &mut impl Iterator<Item = usize>,
        found: &mut Vec<Piece<'a>>,
    ) {
        let opener = if self.placeholders == Placeholders::Percent { '%' } else { '{' };
        let text = content(literal, literal.span());
        let mut rest = text.as_str();
        while let Some((before, after)) = rest.split_once(opener) {
            found.push(Piece::Text(before.to_owned()));
            let start = inside(literal).end.saturating_sub(after.len());
            let Some(placeholder) = self.placeholder(after) else {
                found.push(Piece::Text(opener.to_string()));
                rest = after.strip_prefix(opener).unwrap_or(after);
                continue;
            };
            let value = match placeholder.key {
                Key::Next => turns.next().and_then(|turn| self.at(turn)),
                Key::Position(position) => self.at(position),
                Key::Name(name) => self.named(name, start),
            };
            found.push(match value {
                Some(value) if placeholder.prints_text => value,
                _ => Piece::Text("0".to_owned()),
            });
            rest = &after[placeholder.length..];
        }
        found.push(Piece::Text(rest.to_owned()));
    }

    /// Reads what follows an opening `%` or `{`.
    fn placeholder<'t>(&self, text: &'t str) -> Option<Placeholder<'t>> {
        match self.placeholders {
            Placeholders::Percent => percent(text),
            Placeholders::Braces | Placeholders::CapturingBraces => braces(text),
        }
    }

    fn at(&self, position: usize) -> Option<Piece<'a>> {
        self.values.get(position).copied().map(Piece::value)
    }

    fn named(&self, name: &str, offset: usize) -> Option<Piece<'a>> {
        for (key, value) in self.values.iter().copied().filter_map(binding) {
            if key.text().trim_matches(['"', '\'']) == name {
                return Some(Piece::value(value));
            }
        }
        if self.placeholders != Placeholders::CapturingBraces {
            return None;
        }
        let mut earlier = self.text.preceding().take(MAX_NODES_BACK);
        let variable = earlier.find(|node| node.is_leaf() && node.bytes() == name.as_bytes())?;
        Some(Piece::Value(variable, offset..offset + name.len()))
    }
}

/// The longest placeholder that is read.
const MAX_PLACEHOLDER_BYTES: usize = 80;

fn percent(text: &str) -> Option<Placeholder<'_>> {
    let text = &text[..text.floor_char_boundary(MAX_PLACEHOLDER_BYTES)];
    let name = text.strip_prefix('(').and_then(|inner| inner.split_once(')'));
    let position =
        text.split_once('$').and_then(|(n, rest)| Some((n.parse::<usize>().ok()?, rest)));
    let (key, rest) = match (name, position) {
        (Some((name, rest)), _) => (Key::Name(name), rest),
        (_, Some((position, rest))) => (Key::Position(position.checked_sub(1)?), rest),
        _ => (Key::Next, text),
    };
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "+-#.".contains(c));
    let conversion = rest.chars().next().filter(char::is_ascii_alphabetic)?;
    let length = text.len() - rest.len() + 1;
    Some(Placeholder { length, key, prints_text: matches!(conversion, 's' | 'v') })
}

fn braces(text: &str) -> Option<Placeholder<'_>> {
    let (inner, _) = text[..text.floor_char_boundary(MAX_PLACEHOLDER_BYTES)].split_once('}')?;
    if inner.contains('{') {
        return None;
    }
    let (name, format) = inner.split_once(':').unwrap_or((inner, ""));
    let key = match name.parse() {
        Ok(position) => Key::Position(position),
        Err(_) if name.is_empty() => Key::Next,
        Err(_) => Key::Name(name),
    };
    let prints_text = !format.ends_with(['d', 'f', 'x', 'g', 'e']);
    Some(Placeholder { length: inner.len() + 1, key, prints_text })
}
