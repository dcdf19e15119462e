//! In a statement about a secret, each string is starred unless it is plainly a name, a key, a
//! format or a message.

use super::anywhere;
use super::expression::{depth_change, is_incidental};
use super::lexer::{self, Kind, Token};
use super::names::{self, DESCRIPTORS, Mark};
use super::values::{is_constant_name, may_be_secret, without_placeholders};
use crate::base::text::Span;

const MAX_TOKENS: usize = 400;
const MAX_LINES: usize = 12;
const MIN_VALUE_BYTES: usize = 6;
/// Code with one of these in a word takes a password, though it names none.
const TOPICS: &str = "crypt cipher argon2 pbkdf x509 pkcs keystore keychain keyring tochararray \
    superuser wifi unlock authenticat ldap";

pub(super) fn find(text: &str) -> Vec<Span> {
    let (mut found, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let tokens = read(text, start);
        start = tokens.last().map_or(text.len(), |last| last.outer.end);
        let tokens: Vec<_> = tokens.into_iter().filter(|token| !token.is_line_end()).collect();
        if tokens
            .iter()
            .any(|token| token.kind == Kind::String && token.text.len() >= MIN_VALUE_BYTES)
        {
            found.extend(beside_a_name(&tokens));
            found.extend(anywhere::after_account(&tokens));
        }
    }
    found
}

/// A line, and those that go on with its call or its chain of calls. A block starts a new
/// statement.
fn read(text: &str, mut start: usize) -> Vec<Token<'_>> {
    let (mut tokens, mut depth) = (Vec::<Token>::new(), 0);
    for _ in 0..MAX_LINES {
        // Line by line, so that a stray quote misleads no further.
        let end = (lexer::line_end(text, start) + 1).min(text.len());
        for token in lexer::tokens(text, start..end).take(MAX_TOKENS - tokens.len()) {
            depth += depth_change(&token);
            start = token.outer.end;
            tokens.push(token);
        }
        let opens_block = matches!(&tokens[..], [.., last, _] if last.is("{ [ ;"));
        let is_chained = text[lexer::after_blanks(text, start)..].starts_with('.');
        if opens_block || (depth <= 0 && !is_chained) {
            break;
        }
    }
    tokens
}

fn beside_a_name(tokens: &[Token]) -> Vec<Span> {
    let naming: Vec<_> =
        (0..tokens.len()).filter(|&index| is_about_a_secret(tokens, index)).collect();
    let mut found = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.kind == Kind::String
            && naming.iter().any(|&other| other != index)
            && may_be_value(tokens, index)
        {
            found.push(token.span.clone());
        }
    }
    found
}

fn is_about_a_secret(tokens: &[Token], index: usize) -> bool {
    let token = &tokens[index];
    let is_message = token.text.contains(' ');
    // As in `token.type`.
    let is_described = matches!(&tokens[index + 1..], [dot, field, ..] if dot.is(". -> ?.") && field.is(DESCRIPTORS));
    if token.kind == Kind::Sign || is_message || is_described {
        return false;
    }
    let word = token.text.to_ascii_lowercase();
    let is_topic = TOPICS.split(' ').any(|topic| word.contains(topic)) || word.ends_with("login");
    (is_topic && token.kind == Kind::Word) || names_a_secret(token.text)
}

pub(super) fn names_a_secret(code: &str) -> bool {
    lexer::words(code).any(|(_, word)| names::mark(word) > Some(Mark::Hint))
}

/// Whether the string of that index has no plain job.
pub(super) fn may_be_value(tokens: &[Token], index: usize) -> bool {
    let string = &tokens[index];
    // A comment quotes names, and would not be translated with stars in it.
    let is_comment =
        tokens[0].is("# // /* *") && tokens.get(1).is_some_and(|next| !next.is("[ define"));
    !is_comment && !is_plain(string.text) && !is_incidental(tokens, index)
}

/// Whether a string's own text shows it to be a message, a format, a selector, a flag or a common
/// name.
pub(super) fn is_plain(value: &str) -> bool {
    const FORMAT_SIGNS: [char; 13] =
        [' ', '\n', '/', '\\', ':', '=', '[', '(', '{', '<', ',', '|', ';'];
    without_placeholders(value).len() < MIN_VALUE_BYTES
        || !may_be_secret(value, Mark::Value)
        || value.contains(FORMAT_SIGNS)
        || value.starts_with(['-', '.', '#'])
        || is_constant_name(value)
        || (!value.contains(|c: char| c.is_ascii_digit())
            && names::words(value).iter().all(|it| names::is_common(it)))
}
