//! Values without quotes, as shell scripts, YAML, INI, addresses and headers have them.

use super::bound::Place;
use super::lexer::{after_blanks, line_end};
use super::names::{self, Mark};
use super::search::Found;
use super::values::{SCHEMES, is_technical, looks_like_password, may_be_secret};
use crate::base::text::{Span, is_word_char, listed};

/// Keywords, types, and the small words of a sentence.
const NO_VALUES: &str = "true false null nil none undefined yes no on off self this super new \
    await async yield typeof function lambda match if not try unsafe mut ref impl dyn str string \
    text varchar bytes byte int integer number bool boolean any unknown object array list dict \
    optional required the a an is to of for le la les un une el los der die das ein eine";
const MIN_REMARKED_BYTES: usize = 7;
const MAX_PASSPHRASE_WORDS: usize = 8;

/// The value after `=` or `:`, which end at `at`.
pub(super) fn assigned(place: &Place, at: usize, found: &mut Found) {
    let (text, mark) = (place.text, place.name.mark);
    let span = word_at(text, after_blanks(text, at));
    if let Some(inner) = credential(place, at, &span).or_else(|| shell_default(text, span.start)) {
        if is_literal(&text[inner.clone()], mark) {
            found.marked.push(inner);
        }
        return;
    }
    let (value, after) = (&text[span.clone()], &text[span.end..line_end(text, span.end)]);
    let is_string_prefix = value.len() <= 2 && after.starts_with(['"', '\'']);
    if !is_literal(value, mark) || is_string_prefix || value.eq_ignore_ascii_case(place.name.text) {
        return;
    }
    let is_tight =
        span.start == at && text[..at].ends_with(['=', '-']) && !text[..at - 1].ends_with(' ');
    if is_tight && is_setting(place, value, after) {
        found.marked.push(span.start..span.end + rest_of_setting(after));
    } else if !is_code(value) {
        judge(place, span, after, found);
    }
}

/// Sorts a word that may as well be a variable, a type or the start of a sentence.
fn judge(place: &Place, span: Span, after: &str, found: &mut Found) {
    let value = &place.text[span.clone()];
    let is_member = value.contains('.');
    // As in `user.password = new_password`.
    if place.before.ends_with(['.', '>'])
        && !place.is_in_string
        && value.ends_with(&format!("_{}", place.name.text))
    {
        return;
    }
    let has_symbols = !value.chars().all(|c| is_word_char(c) || c == '.');
    if let Some(length) = rest_of_broken_string(after) {
        found.near.push(span.start..span.end + length);
    } else if (looks_like_password(value) && !is_member)
        || value.bytes().all(|byte| byte.is_ascii_digit())
    {
        found.marked.push(span);
    } else if after.starts_with(' ') && after.trim_start().starts_with(char::is_alphabetic) {
        found.near.extend(passphrase(place, span.start..span.end + after.len()));
        // A remark may follow the value.
        if place.name.mark == Mark::Line
            && value.len() >= MIN_REMARKED_BYTES
            && !is_member
            && !place.is_in_string
        {
            found.bare.push(span);
        }
    } else if has_symbols && !after.starts_with([',', ';', ')']) {
        found.near.push(span);
    } else if (place.is_in_string || ends_the_line(after))
        && !(is_member && names::mark(value).is_some())
    {
        found.bare.push(span);
    }
}

/// The word after the scheme in `Authorization: Basic …`.
fn credential(place: &Place, at: usize, first: &Span) -> Option<Span> {
    let text = place.text;
    let is_header = place.name.text.ends_with("uthorization")
        && text[first.start..].starts_with(char::is_uppercase);
    let is_scheme = (is_header || listed(SCHEMES, &text[first.clone()].to_lowercase()))
        && text[first.end..].starts_with(' ');
    (is_scheme && text[..at].ends_with(':')).then(|| word_at(text, after_blanks(text, first.end)))
}

/// How far a string goes on that has lost its opening quote.
fn rest_of_broken_string(after: &str) -> Option<usize> {
    let words = after.trim_end().trim_end_matches([';', ',', ')']).strip_suffix(['"', '\''])?;
    (!words.contains(['"', '\''])).then_some(words.len())
}

/// The word that a secret is compared with.
pub(super) fn compared(place: &Place, at: usize, found: &mut Found) {
    let span = word_at(place.text, after_blanks(place.text, at));
    let value = &place.text[span.clone()];
    let is_number = value.len() >= 4 && value.bytes().all(|byte| byte.is_ascii_digit());
    let is_shell_test = place.text[span.end..].starts_with(" ]");
    if (is_number || is_shell_test) && is_literal(value, place.name.mark) {
        found.bare.push(span);
    }
}

/// The word after `Bearer` and its like, which a sentence may have too.
pub(super) fn after_scheme(place: &Place, at: usize, found: &mut Found) {
    let span = word_at(place.text, at);
    let value = &place.text[span.clone()];
    let is_header =
        place.is_in_string && span.end == place.text.len() && place.before.ends_with(['"', '\'']);
    if is_literal(value, Mark::Value)
        && place.name.text == "Bearer"
        && (is_header || looks_like_password(value))
    {
        found.marked.push(span);
    }
}

/// The word that stands here, if the statement ends with it.
pub(super) fn last_word(place: &Place, at: usize, found: &mut Found) {
    let span = word_at(place.text, after_blanks(place.text, at));
    let value = &place.text[span.clone()];
    let after = &place.text[span.end..line_end(place.text, span.end)];
    let is_word = value.starts_with(char::is_alphanumeric) && !is_code(value);
    if is_word && is_literal(value, Mark::Value) && ends_the_line(after.trim_start_matches(';')) {
        found.bare.push(span);
    }
}

/// Up to the next blank, quote or parameter, without the punctuation that follows a value.
pub(super) fn word_at(text: &str, start: usize) -> Span {
    let rest = &text[start..];
    // A shell escapes a symbol with a backslash. Before anything else, one ends the word.
    let is_escape = |at: usize| rest[at + 1..].starts_with(['$', '!', '&', '#', '*', '(', ')']);
    let ends = |&(at, c): &(usize, char)| {
        c.is_whitespace() || "\"'`;".contains(c) || (c == '\\' && !is_escape(at))
    };
    let mut word = &rest[..rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)];
    if let Some((own, _)) = word.split_once('&').filter(|(_, parameters)| parameters.contains('='))
    {
        word = own;
    }
    let word = word.split("</").next().unwrap_or_default();
    start..start + word.trim_end_matches([',', ')', ']', '}', '.', ':', '&']).len()
}

/// Whether a word is written out, and is no reference, keyword or small number.
pub(super) fn is_literal(word: &str, mark: Mark) -> bool {
    let is_reference = word
        .starts_with(['$', '{', '(', '[', '<', '?', ':', '&', '*', '@', '!', '-', '#', '|', '/'])
        && (!looks_like_password(word) || word.contains(['(', '[', '{', '>', '.', '_']));
    let is_small_number = word.len() < 4 && word.starts_with(|c: char| c.is_ascii_digit());
    !is_reference
        && !is_small_number
        && !listed(NO_VALUES, &word.to_lowercase())
        && may_be_secret(word, mark)
}

/// Whether `name=value` is a setting, and not an argument or an assignment in code.
fn is_setting(place: &Place, value: &str, after: &str) -> bool {
    if value.contains(['(', '[']) {
        return false;
    }
    if place.is_in_string || place.before.ends_with(['-', '?', '&', ';', '=', '{']) {
        return true;
    }
    let is_argument = place.before.contains('(') || after.starts_with([',', ')']);
    let is_constant = !place.name.text.contains(char::is_lowercase);
    !is_argument && (is_constant || !value.contains('.'))
}

/// A connection string's value runs to its semicolon, blanks and all.
fn rest_of_setting(after: &str) -> usize {
    let length = after.find(|c: char| !c.is_alphanumeric() && c != ' ').unwrap_or_default();
    if after[length..].starts_with(';') { length } else { 0 }
}

fn is_code(word: &str) -> bool {
    let first = word.split(|c| !is_word_char(c)).next().unwrap_or_default();
    let rest = &word[first.len()..];
    let goes_on = ["<", "->", "::", "?", "|", ","].iter().any(|sign| rest.starts_with(sign));
    goes_on
        || rest.contains(['(', '[', '{'])
        || listed(NO_VALUES, first) && rest.starts_with('.')
        || is_technical(word)
}

fn ends_the_line(after: &str) -> bool {
    let after = after.trim_start();
    after.is_empty()
        || after.starts_with(['#', '\\', '"', '\'', '`', ']'])
        || after.starts_with("*/")
        || after.starts_with('(')
}

/// Several plain words after a name that opens its line, unless they are a sentence about it.
fn passphrase(place: &Place, span: Span) -> Option<Span> {
    let words: Vec<_> = place.text[span.clone()].split_whitespace().collect();
    let is_plain = |word: &&str| {
        word.chars().all(char::is_alphanumeric)
            && !listed(NO_VALUES, &word.to_lowercase())
            && names::mark(word).is_none()
    };
    let opens_line = place.before.trim().is_empty() && place.name.mark == Mark::Line;
    (opens_line && words.len() <= MAX_PASSPHRASE_WORDS && words.iter().all(is_plain))
        .then_some(span)
}

/// The default in `${NAME:-default}`.
fn shell_default(text: &str, start: usize) -> Option<Span> {
    let inside = text[start..line_end(text, start)].strip_prefix("${")?.split('}').next()?;
    let name = inside.split(|c| !is_word_char(c)).next()?;
    let default = inside[name.len()..].trim_start_matches([':', '-', '=']);
    let end = start + "${".len() + inside.len();
    Some(end - default.len()..end)
}
