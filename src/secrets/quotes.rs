//! Finds a file's secrets again in a message, which may quote a piece of one without the name that
//! marked it.

use super::mask::{STARS, mask_message, masked, secrets_in, starred};
use super::{foreign, names};
use crate::base::text::{Span, Text, plain};

/// How far around a finding secrets are looked for, on its own lines and in the rest of the file.
const LINE_REACH_BYTES: usize = 1_000;
const MAX_OTHER_SECRETS: usize = 200;
/// Shorter pieces are in any sentence by chance.
const MIN_PIECE_BYTES: usize = 4;
const MIN_UNQUOTED_BYTES: usize = 8;
const QUOTES: [char; 8] = ['"', '\'', '`', '“', '”', '‘', '’', '…'];

/// A message about a span of a file, without the secrets that it shows by itself or takes from the
/// code.
pub fn without_secrets(message: &str, text: &Text, about: &Span) -> String {
    let lines = text.lines_of(about);
    let start = text.line_start(lines.start).max(about.start.saturating_sub(LINE_REACH_BYTES));
    let near = start..text.line_start(lines.end).min(about.start + LINE_REACH_BYTES).max(start);
    let mut message = mask_message(message);
    message = starred(&message, &foreign::find(&message, text, near.clone()));
    let mut own = secrets_in(text, near.clone()).peekable();
    if own.peek().is_some() {
        let shown = masked(text, near);
        for secret in own {
            message = without_pieces(&message, &plain(&text.slice(secret)), &shown);
        }
    }
    // A type checker quotes a constant's value where the constant is used.
    if message.contains(['"', '\'']) {
        for secret in secrets_in(text, 0..text.bytes().len()).take(MAX_OTHER_SECRETS) {
            if (MIN_PIECE_BYTES..message.len()).contains(&secret.len()) {
                let secret = text.slice(secret);
                for quote in ['"', '\''] {
                    message = message.replace(
                        &format!("{quote}{secret}{quote}"),
                        &format!("{quote}{STARS}{quote}"),
                    );
                }
            }
        }
    }
    message
}

/// `shown` is the code around the secret, which is no secret where the message repeats it.
fn without_pieces(message: &str, secret: &str, shown: &str) -> String {
    let is_word = secret.chars().all(char::is_lowercase);
    let is_distinct =
        secret.len() >= MIN_UNQUOTED_BYTES || (secret.len() >= MIN_PIECE_BYTES && !is_word);
    let message = if is_distinct && !shown.contains(secret) {
        message.replace(secret, STARS)
    } else {
        message.to_owned()
    };
    let (mut pieces, mut start) = (Vec::new(), 0);
    while let Some(offset) = message[start..].find(char::is_alphanumeric) {
        let word = start + offset..word_end(&message, start + offset);
        let run = longest_run(&message, start, word.clone(), secret);
        start = run.as_ref().map_or(word.end, |run| run.end);
        pieces.extend(run.filter(|run| gives_away(&message, run, secret, shown)));
    }
    starred(&message, &pieces)
}

fn word_end(message: &str, start: usize) -> usize {
    message[start..]
        .find(|c: char| !c.is_alphanumeric())
        .map_or(message.len(), |length| start + length)
}

/// A word with all the words and signs around it that the secret has too. It starts at `earliest`
/// or later.
fn longest_run(message: &str, earliest: usize, mut run: Span, secret: &str) -> Option<Span> {
    if !secret.contains(&message[run.clone()]) {
        return None;
    }
    while let Some(next) = message[run.end..].chars().next() {
        let end = word_end(message, run.end).max(run.end + next.len_utf8());
        if !secret.contains(&message[run.start..end]) {
            break;
        }
        run.end = end;
    }
    while let Some(sign) = message[earliest..run.start].chars().next_back() {
        if sign == ' ' || !secret.contains(&message[run.start - sign.len_utf8()..run.end]) {
            break;
        }
        run.start -= sign.len_utf8();
    }
    Some(run.start..run.start + message[run].trim_end().len())
}

/// Whether a run is a quotation of the secret, and not a word that the two share by chance.
fn gives_away(message: &str, run: &Span, secret: &str, shown: &str) -> bool {
    let piece = &message[run.clone()];
    let after = &message[run.end..];
    let is_quoted = message[..run.start].ends_with(QUOTES)
        || after.starts_with(QUOTES)
        || after.starts_with("...");
    if piece == secret && is_quoted {
        return !shown.contains(piece) || !after.starts_with('`');
    }
    let is_prose = piece
        .split(' ')
        .all(|word| word.len() <= MIN_PIECE_BYTES && word.chars().all(char::is_lowercase))
        && piece.len() < MIN_UNQUOTED_BYTES;
    let is_name = piece.chars().all(char::is_alphabetic) && names::mark(piece).is_some();
    piece.len() >= MIN_PIECE_BYTES
        && !shown.contains(piece)
        && !is_name
        && (is_quoted || !is_prose || piece == secret)
}
