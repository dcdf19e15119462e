//! Finds the bracket that has no partner, among the tokens that tree-sitter saw.

use super::SyntaxError;
use crate::syntax::tree::{Node, Role};

pub(super) fn unpaired(program: Node) -> Option<SyntaxError> {
    if has_even_brackets(program) {
        return None;
    }
    first_unpaired(program)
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
fn first_unpaired(program: Node) -> Option<SyntaxError> {
    let mut open: Vec<(Node, u8)> = Vec::new();
    let mut suspect = None;
    for token in program.tokens().filter(|token| !token.is_named() || token.role() == Role::Error) {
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
