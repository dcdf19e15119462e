//! Puts stars in the place of secrets.

use std::borrow::Cow;

use super::search;
use crate::base::text::{Span, Text};

pub(super) const STARS: &str = "***";

/// The text with stars for all that may be a secret. Mask first and shorten then, or a value may
/// lose its name.
pub fn mask(text: &str) -> String {
    starred(text, &search::secrets(text))
}

/// The same for a sentence about code, whose quoted words stay unless they are marked as secrets.
pub fn mask_message(message: &str) -> String {
    starred(message, &search::marked_secrets(message))
}

/// A part of a file, with stars for what the whole file shows to be secret.
pub fn masked(text: &Text, part: Span) -> String {
    replaced(text, part, |_| STARS.to_owned())
}

/// The same with a mark for each character, as long in bytes as the character, so that columns and
/// spans still hold.
pub fn covered(text: &Text, part: Span) -> String {
    const MARKS: [char; 4] = ['*', '·', '∗', '🞶'];
    replaced(text, part, |secret| secret.chars().map(|c| MARKS[c.len_utf8() - 1]).collect())
}

pub fn touches_secret(text: &Text, part: Span) -> bool {
    secrets_in(text, part).next().is_some()
}

/// The file's secrets, cut to a part of it.
pub(super) fn secrets_in(text: &Text, part: Span) -> impl Iterator<Item = Span> {
    let all = text.secrets(|bytes| search::secrets(&with_same_offsets(bytes)));
    let from_first = all[all.partition_point(|secret| secret.end <= part.start)..].iter();
    let inside = from_first.take_while(move |secret| secret.start < part.end);
    inside.map(move |secret| secret.start.max(part.start)..secret.end.min(part.end))
}

/// The bytes as text, with a letter for each one that is not UTF-8.
fn with_same_offsets(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    // The accented letters of secrets' names, as Latin-1 has them.
    let letter = |byte: &u8| match byte {
        0xF1 => 'n',
        0xFC => 'u',
        _ => 'e',
    };
    let chunks = bytes.utf8_chunks();
    chunks
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(letter)))
        .collect()
}

fn replaced(text: &Text, part: Span, replacement: impl Fn(&str) -> String) -> String {
    let (mut result, mut done) = (String::new(), part.start);
    for secret in secrets_in(text, part.clone()) {
        result += &text.slice(done..secret.start);
        done = secret.end;
        result += &replacement(&text.slice(secret));
    }
    result + &text.slice(done..part.end)
}

/// `secrets` are in order and do not overlap.
pub(super) fn starred(text: &str, secrets: &[Span]) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for secret in secrets {
        result += &text[done..secret.start];
        result += STARS;
        done = secret.end;
    }
    result + &text[done..]
}
