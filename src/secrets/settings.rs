//! The secrets that are surely written into data, a script or markup.
//!
//! It needs no grammar, so it also reads a script inside YAML, a template and a broken file.

use super::certain::{self, Content};
use super::{keys, names};
use crate::base::text::{Span, listed};

const MAX_NAME_BYTES: usize = 80;
/// A longer value is a certificate or a ciphertext.
const MAX_VALUE_BYTES: usize = 200;
const MIN_WORD_BYTES: usize = 16;
/// What a value starts with when it points at another: a variable, a parameter, a tag, an alias.
const REFERENCE_SIGNS: [char; 7] = ['$', '%', '!', '*', '&', '@', '{'];

const SECRET_KEYS: &str = "private encryption signing master";
/// The tokens that mark a place or a request.
const PLAIN_TOKENS: &str = "next page continuation pagination sync change resume cursor csrf xsrf \
    request client idempotency key verification";

pub enum Found {
    /// What is a secret wherever it stands.
    Content(Content),
    /// The value of this name.
    Named(String),
}

/// In source order, with no two in the same place.
pub fn find(bytes: &[u8]) -> Vec<(Span, Found)> {
    let keys = keys::contents(bytes).into_iter().map(|key| key.start - 1..key.start);
    let mut found: Vec<_> = keys.map(|span| (span, Found::Content(Content::PrivateKey))).collect();
    let mut start = 0;
    for word in bytes.split(|byte| byte.is_ascii_whitespace() || b"\"'`,;<>\\".contains(byte)) {
        let span = start..start + word.len();
        start = span.end + 1;
        if word.len() >= MIN_WORD_BYTES {
            let content = certain::content_of_word(&String::from_utf8_lossy(word));
            found.extend(content.map(|content| (span, Found::Content(content))));
        }
    }
    found.extend(memchr::memchr2_iter(b':', b'=', bytes).filter_map(|at| named(bytes, at)));
    found.sort_by_key(|(span, _)| span.start);
    found.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
    found
}

/// The secret after the `:`, `=`, `=>` or `:-` at an offset.
fn named(bytes: &[u8], separator: usize) -> Option<(Span, Found)> {
    let (span, is_quoted) = value_after(bytes, separator)?;
    let value = str::from_utf8(&bytes[span.clone()]).ok()?;
    let is_code = value.contains("$(") || (!is_quoted && value.contains(['(', '[', '$']));
    if is_code || is_reference(value) || !certain::looks_random(value) {
        return None;
    }
    let name = name_before(bytes, separator)?;
    let name = if name == "value" { name_above(bytes, separator)? } else { name };
    let is_secret = names_a_secret(name, value) && certain::is_secret_of(name, value);
    is_secret.then(|| (span, Found::Named(name.to_owned())))
}

/// Settings have more such names than code has, where a `token` is mostly a lexer's.
fn names_a_secret(name: &str, value: &str) -> bool {
    let words = names::words(name);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    match words[..] {
        [.., "pass" | "pwd" | "passphrase"] | [.., "secret", "key", "base"] => true,
        [.., kind, "key"] if listed(SECRET_KEYS, kind) => true,
        [.., kind, "token"] if listed(PLAIN_TOKENS, kind) => false,
        // An address on a blockchain is called a token too.
        [.., "token"] if value.len() >= MIN_WORD_BYTES && !value.starts_with("0x") => true,
        _ => certain::is_secret_name(name),
    }
}

fn is_reference(value: &str) -> bool {
    let is_name = |c: char| c.is_ascii_alphanumeric() || "_.-%@{}():".contains(c);
    let is_variable = |rest: &str| !rest.contains(char::is_lowercase);
    value.strip_prefix(REFERENCE_SIGNS).is_some_and(|rest| rest.chars().all(is_name))
        || value.split_once('$').is_some_and(|(_, rest)| is_variable(rest) && rest.len() > 2)
}

/// The one word that is the whole value, and whether it has quotes.
fn value_after(bytes: &[u8], separator: usize) -> Option<(Span, bool)> {
    let after = match &bytes[separator..] {
        [b'=', b'>', rest @ ..] | [b':', b'-' | b'=', rest @ ..] | [_, rest @ ..] => rest,
        [] => return None,
    };
    let blanks = after.iter().take_while(|byte| b" \t".contains(byte)).count();
    let quote = after.get(blanks).filter(|byte| b"\"'".contains(byte));
    let start = bytes.len() - after.len() + blanks + usize::from(quote.is_some());
    let is_end = |byte: &u8| match quote {
        Some(quote) => byte == quote || byte.is_ascii_whitespace(),
        None => byte.is_ascii_whitespace() || b"\"'`,;}\\".contains(byte),
    };
    let length = bytes[start..].iter().take(MAX_VALUE_BYTES).take_while(|it| !is_end(it)).count();
    let is_whole = match (quote, &bytes[start + length..]) {
        (Some(quote), rest) => rest.first() == Some(quote),
        // After a colon, further words make it a sentence.
        (None, [b' ', next, ..]) if bytes[separator] == b':' => !next.is_ascii_alphanumeric(),
        (None, rest) => rest.first().is_none_or(is_end),
    };
    is_whole.then_some((start..start + length, quote.is_some()))
}

fn name_before(bytes: &[u8], end: usize) -> Option<&str> {
    let before = &bytes[end.saturating_sub(MAX_NAME_BYTES)..end];
    let end = before.iter().rposition(|byte| !b" \t\r\"',".contains(byte))? + 1;
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let start = before[..end].iter().rposition(|byte| !is_in_name(byte)).map_or(0, |at| at + 1);
    // A path is no name, and after a colon an attribute of Vue or Alpine holds code.
    if matches!(before[..start], [.., b'/'] | [.., b' ', b':']) {
        return None;
    }
    str::from_utf8(&before[start..end]).ok()
}

/// As Kubernetes writes it: `name: DB_PASSWORD`, and after it `value: …`.
fn name_above(bytes: &[u8], separator: usize) -> Option<&str> {
    let from = separator.saturating_sub(MAX_NAME_BYTES);
    name_before(bytes, from + memchr::memrchr2(b'\n', b',', &bytes[from..separator])?)
}
