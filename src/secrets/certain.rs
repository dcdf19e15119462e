//! What is surely a secret. A finding costs the agent's time, so this errs toward silence.

use super::keys::holds_private_key;
use super::names::LOGINS;
use super::shapes::is_private_token;
use super::spared::{is_name_or_path, is_spared};
use crate::base::text::{essence, listed};

const NAME_ENDINGS: [&str; 9] = [
    "password",
    "passwd",
    "secret",
    "secretkey",
    "apikey",
    "accesskey",
    "authtoken",
    "accesstoken",
    "apitoken",
];

/// What a string holds, whatever it is given to.
pub enum Content {
    Token,
    PrivateKey,
    UrlPassword,
}

pub fn content(value: &str) -> Option<Content> {
    if holds_private_key(value.as_bytes()) {
        return Some(Content::PrivateKey);
    }
    content_of_word(value)
}

pub(super) fn content_of_word(value: &str) -> Option<Content> {
    if value.split([' ', '=', ':']).any(opens_with_token) {
        return Some(Content::Token);
    }
    let password = url_password(value).filter(|password| !password.starts_with('$'));
    password.is_some_and(looks_random).then_some(Content::UrlPassword)
}

/// A token may follow the `:-` of a default, or the `://` of an address.
fn opens_with_token(part: &str) -> bool {
    let part = part.trim_start_matches(['-', '/']);
    let mut words = part.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
    let word = words.next().unwrap_or_default();
    is_private_token(word) && could_be_real(word) && !is_name_or_path(word)
}

pub fn is_secret_name(name: &str) -> bool {
    let bare = essence(name).to_lowercase();
    NAME_ENDINGS.iter().any(|ending| bare.ends_with(ending))
}

/// Whether a call takes a password as the argument of that index.
pub fn takes_password(called: &str, position: usize) -> bool {
    LOGINS.iter().any(|&(index, calls)| index == position && listed(calls, called))
}

/// Whether a value that looks random is a secret when this name takes it.
pub fn is_secret_of(name: &str, value: &str) -> bool {
    !is_spared(name, value)
}

/// What stands between the colon and the at sign in `scheme://user:password@host`.
fn url_password(text: &str) -> Option<&str> {
    let authority = text.split_once("://")?.1.split(['/', ' ']).next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

/// Whether a value is more than words with a number in them, as `base64url` and `min:8|max:64` are.
pub fn looks_random(value: &str) -> bool {
    let is_switch = |pair: &[u8]| {
        pair.iter().any(u8::is_ascii_digit) && pair.iter().any(u8::is_ascii_alphabetic)
    };
    let is_mixed = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    could_be_real(value)
        && (is_mixed || value.as_bytes().windows(2).filter(|pair| is_switch(pair)).count() > 2)
}

/// Whether a value could be a real credential, rather than a label, a template or a placeholder.
fn could_be_real(value: &str) -> bool {
    let has_digit_inside =
        value.trim_end_matches(|c: char| c.is_ascii_digit()).contains(|c: char| c.is_ascii_digit());
    value.len() >= 8
        && value.chars().all(|c| c.is_ascii_graphic())
        && value.contains(|c: char| c.is_ascii_alphabetic())
        && has_digit_inside
        && !is_placeholder(value)
}

fn is_placeholder(value: &str) -> bool {
    const MARKS: [&str; 14] = [
        "example", "xxxx", "your", "dummy", "change", "test", "fake", "sample", "0000", "${", "{{",
        "://", "<", "%s",
    ];
    let lower = value.to_lowercase();
    MARKS.iter().any(|mark| lower.contains(mark))
}
