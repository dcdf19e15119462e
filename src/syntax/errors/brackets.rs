//! Finds the bracket that has no partner, among the tokens that tree-sitter saw.
//!
//! Where one is missing or extra, the next ones pair up wrongly, and the count goes wrong only far
//! below. Indentation tells where it began.

use std::cmp::Ordering;

use super::SyntaxError;
use crate::syntax::tree::{Node, Role};

const PAIRS: [[u8; 2]; 3] = [*b"()", *b"[]", *b"{}"];

#[derive(Clone, Copy)]
struct Bracket<'a> {
    token: Node<'a>,
    /// An index into `PAIRS`.
    pair: usize,
    is_opener: bool,
}

/// A bracket whose partner is indented otherwise, and how many were open around it.
#[derive(Clone, Copy)]
struct Suspect<'a> {
    bracket: Bracket<'a>,
    depth: usize,
}

pub(super) fn unpaired(program: Node) -> Option<SyntaxError> {
    if has_even_brackets(program) {
        return None;
    }
    let brackets: Vec<_> = program.tokens().filter_map(Bracket::of).collect();
    let culprit = first_unpaired(&brackets)?;
    let fault = if culprit.is_opener { "is never closed" } else { "closes nothing" };
    Some((culprit.token.span(), format!("`{}` {fault}", culprit.token.text())))
}

/// A parser that has lost its way can take code for a string, and so miss a bracket that is there.
fn has_even_brackets(program: Node) -> bool {
    let count = |node: Node, byte: u8| memchr::memchr_iter(byte, node.bytes()).count();
    let comments = || program.subtree().filter(|node| node.role() == Role::Comment);
    let in_code = |byte: u8| {
        count(program, byte) - comments().map(|comment| count(comment, byte)).sum::<usize>()
    };
    PAIRS.into_iter().all(|[opener, closer]| in_code(opener) == in_code(closer))
}

fn first_unpaired<'a>(brackets: &[Bracket<'a>]) -> Option<Bracket<'a>> {
    // Each with the indentation that its partner should have.
    let mut open: Vec<(Bracket, usize)> = Vec::new();
    let (mut unclosed, mut extra) = (None, None);
    // The line of the last closer, and the indentation of its partner.
    let mut last_closed = (0, 0);
    for &bracket in brackets {
        let (line, indentation) = (bracket.token.lines().start, bracket.token.indentation());
        if bracket.is_opener {
            // After a condition of several lines, a block is indented as the first of them.
            let level = if last_closed.0 == line { last_closed.1 } else { indentation };
            open.push((bracket, level.min(indentation)));
            continue;
        }
        let Some((opener, level)) = open.pop_if(|(opener, _)| opener.pair == bracket.pair) else {
            return Some(match open.last() {
                Some(&(opener, _)) if !has_surplus(brackets, bracket.pair) => {
                    blamed(unclosed, opener)
                }
                _ => blamed(extra, bracket),
            });
        };
        last_closed = (line, level);
        let depth = open.len();
        let is_on_one_line = opener.token.lines().start == line;
        match indentation.cmp(&level) {
            _ if is_on_one_line => {}
            Ordering::Less => unclosed = unclosed.or(Some(Suspect { bracket: opener, depth })),
            Ordering::Greater if bracket.is_set_apart() => {
                extra = extra.or(Some(Suspect { bracket, depth }));
            }
            Ordering::Greater => {}
            // The pair around a suspect is in order, so that was only layout.
            Ordering::Equal => {
                unclosed = unclosed.filter(|it: &Suspect| it.depth <= depth && depth > 0);
                extra = extra.filter(|it: &Suspect| it.depth <= depth);
            }
        }
    }
    open.pop().map(|(opener, _)| blamed(unclosed, opener))
}

/// The suspect, if it is of the same kind as the bracket that was left over.
fn blamed<'a>(suspect: Option<Suspect<'a>>, left_over: Bracket<'a>) -> Bracket<'a> {
    match suspect {
        Some(Suspect { bracket, .. }) if bracket.pair == left_over.pair => bracket,
        _ => left_over,
    }
}

/// Whether a kind has more closers than openers.
fn has_surplus(brackets: &[Bracket], pair: usize) -> bool {
    let count = |is_opener| {
        brackets.iter().filter(|it| it.pair == pair && it.is_opener == is_opener).count()
    };
    count(false) > count(true)
}

impl<'a> Bracket<'a> {
    fn of(token: Node<'a>) -> Option<Self> {
        if token.is_named() && token.role() != Role::Error {
            return None;
        }
        let (mark, is_opener) = match token.bytes() {
            [.., mark @ (b'(' | b'[' | b'{')] | [mark @ b'{', b'|'] => (mark, true),
            [mark @ (b')' | b']' | b'}')] | [b'|', mark @ b'}'] => (mark, false),
            _ => return None,
        };
        let pair = PAIRS.iter().position(|pair| pair.contains(mark))?;
        Some(Self { token, pair, is_opener })
    }

    /// Whether its indentation says something. A `)` often just follows the last argument.
    fn is_set_apart(self) -> bool {
        let line = self.token.lines().start;
        let mut before = self.token.preceding().filter(|node| node.is_leaf());
        PAIRS[self.pair] == *b"{}" || before.next().is_none_or(|it| it.lines().end <= line)
    }
}
