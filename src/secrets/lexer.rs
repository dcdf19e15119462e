//! Words, strings and signs, as most languages write them.

use crate::base::text::{Span, is_word_char, listed};

const QUOTES: [char; 3] = ['"', '\'', '`'];
/// What may stand right before a string. After any other word, `'` is an apostrophe.
const STRING_PREFIXES: &str = "b r f u rb br fr rf B R U N E";
const LONG_SIGNS: [&str; 16] = [
    "===", "!==", "==", "!=", "<>", "=>", "->", "<-", "::", ":=", "||", "&&", "??", "//", "/*",
    "?.",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Word,
    String,
    Sign,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// Of a string, what is between the quotes.
    pub text: &'a str,
    pub span: Span,
    /// With the quotes.
    pub outer: Span,
}

impl Token<'_> {
    /// Whether it is one of some blank-separated words or signs.
    pub fn is(&self, list: &str) -> bool {
        self.kind != Kind::String && listed(list, self.text)
    }

    pub fn is_line_end(&self) -> bool {
        self.kind == Kind::Sign && self.text == "\n"
    }
}

/// The tokens in a part of a text. A string that is not closed ends with its line.
pub(super) fn tokens(text: &str, part: Span) -> impl Iterator<Item = Token<'_>> {
    let (text, mut at) = (&text[..part.end], part.start);
    std::iter::from_fn(move || {
        at = after_blanks(text, at);
        let token = string(text, at).or_else(|| word_or_sign(text, at))?;
        at = token.outer.end;
        Some(token)
    })
}

/// Every word of a text with its offset, in strings too.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(is_word_char)?;
        at = start + word_length(&text[start..]);
        // The letter of an escape such as `\n` is no part of the next word.
        let is_escape = text[..start].ends_with('\\') && text[start..].starts_with(['n', 'r', 't']);
        let start = start + usize::from(is_escape);
        Some((start, &text[start..at]))
    })
}

pub(super) fn after_blanks(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches([' ', '\t', '\r']).len()
}

pub(super) fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

/// A word may have dashes inside, as `X-Api-Key` has.
fn word_length(text: &str) -> usize {
    let length = text.find(|c| !is_word_char(c) && c != '-').unwrap_or(text.len());
    text[..length].trim_end_matches('-').len()
}

fn word_or_sign(text: &str, at: usize) -> Option<Token<'_>> {
    let rest = &text[at..];
    let first = rest.chars().next()?;
    let (kind, length) = if is_word_char(first) {
        (Kind::Word, word_length(rest))
    } else {
        (
            Kind::Sign,
            LONG_SIGNS
                .iter()
                .find(|sign| rest.starts_with(**sign))
                .map_or(first.len_utf8(), |sign| sign.len()),
        )
    };
    Some(Token { kind, text: &rest[..length], span: at..at + length, outer: at..at + length })
}

/// The string that starts here, with its prefix if it has one.
fn string(text: &str, at: usize) -> Option<Token<'_>> {
    let rest = &text[at..];
    let prefix = rest.bytes().take(3).take_while(u8::is_ascii_alphabetic).count();
    let quote = at + prefix + rest[prefix..].bytes().take(1).filter(|&byte| byte == b'\\').count();
    if !text[quote..].starts_with(QUOTES)
        || (prefix > 0 && !listed(STRING_PREFIXES, &rest[..prefix]))
    {
        return None;
    }
    if prefix == 0
        && rest.starts_with('\'')
        && (text[..at].ends_with(is_word_char) || is_lifetime(text, at))
    {
        return None;
    }
    quoted(text, at + prefix).map(|token| Token { outer: at..token.outer.end, ..token })
}

/// The string whose opening quote is here. One inside another string opens and closes with `\"`.
pub(super) fn quoted(text: &str, at: usize) -> Option<Token<'_>> {
    let rest = &text[at..];
    let length = match rest.as_bytes() {
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => 3,
        [b'\\', b'"' | b'\'', ..] => 2,
        [b'"' | b'\'' | b'`', ..] => 1,
        _ => return None,
    };
    let (delimiter, start) = (&rest.as_bytes()[..length], at + length);
    let (bytes, mut end) = (text.as_bytes(), start);
    let may_wrap = (length == 3 || delimiter == b"`") && text[start..].contains(&rest[..length]);
    // A quote with a word right after it closes nothing: it is an apostrophe, or an earlier quote
    // was one.
    let closes = |at: usize| {
        bytes[at..].starts_with(delimiter)
            && (may_wrap || !bytes.get(at + length).is_some_and(u8::is_ascii_alphanumeric))
    };
    while end < bytes.len() && (may_wrap || bytes[end] != b'\n') {
        // SQL doubles a quote to escape it.
        let is_doubled = delimiter == b"'" && end > start && bytes[end..].starts_with(b"''");
        if closes(end) && !is_doubled {
            break;
        }
        let is_escape =
            bytes[end] == b'\\' && bytes.get(end + 1).is_some_and(|next| b"\\\"'`".contains(next));
        end += if is_escape || is_doubled { 2 } else { 1 };
    }
    let closer = if bytes[end..].starts_with(delimiter) { length } else { 0 };
    Some(Token {
        kind: Kind::String,
        text: &text[start..end],
        span: start..end,
        outer: at..end + closer,
    })
}

fn is_lifetime(text: &str, at: usize) -> bool {
    let name = text[at + 1..].bytes().take_while(u8::is_ascii_lowercase).count();
    text[..at].ends_with(['&', '<'])
        && name > 0
        && text[at + 1 + name..].starts_with([' ', '>', ','])
}
