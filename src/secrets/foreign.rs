//! The secrets that a message takes from another file, as a type checker does when it quotes an
//! imported constant.

use super::lexer::{self, Kind, Token};
use super::statement::{is_plain, names_a_secret};
use super::values::is_password_shaped;
use crate::base::text::{Span, Text};

const MIN_WORD_BYTES: usize = 8;

/// The quoted values that the file does not have, and that look like passwords or are about `lines`
/// that name one.
pub(super) fn find(message: &str, text: &Text, lines: Span) -> Vec<Span> {
    let is_about_secret = names_a_secret(&text.slice(lines));
    let mut found = Vec::new();
    for outer in strings(message, 0..message.len()) {
        // As in `'"…"'` and `"Literal['…']"`.
        for literal in strings(message, outer.span.clone()) {
            let may_be_secret = literal.text.contains(' ') || !is_plain(literal.text);
            if is_password_shaped(literal.text) || (is_about_secret && may_be_secret) {
                found.push(literal.span);
            }
        }
        // Names and types are quoted like this too.
        let is_word = message[outer.outer.start..].starts_with('\'')
            && outer.text.len() >= MIN_WORD_BYTES
            && outer.text.chars().all(|c| c.is_lowercase() || c == '_');
        if is_password_shaped(outer.text) || (is_about_secret && is_word && !is_plain(outer.text)) {
            found.push(outer.span);
        }
    }
    let is_in_file = |value: &str| memchr::memmem::find(text.bytes(), value.as_bytes()).is_some();
    found.retain(|value| !is_in_file(message[value.clone()].trim_end_matches(['…', '.'])));
    found.dedup_by(|later, earlier| later.start < earlier.end);
    found
}

fn strings(message: &str, part: Span) -> impl Iterator<Item = Token<'_>> {
    lexer::tokens(message, part).filter(|token| token.kind == Kind::String)
}
