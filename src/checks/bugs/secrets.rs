//! Keys and passwords written into the code. No message repeats one.

use std::collections::HashSet;

use super::{arguments, binding, callee, finding, is_literal};
use crate::finding::Finding;
use crate::secrets::holds_private_key;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};
use crate::text::{essence, listed, shorten};

/// How the tokens of well-known services start, and their least length.
const TOKENS: [(&str, usize); 12] = [
    ("AKIA", 20),
    ("AIza", 39),
    ("ghp_", 40),
    ("gho_", 40),
    ("ghs_", 40),
    ("github_pat_", 60),
    ("glpat-", 26),
    ("sk_live_", 28),
    ("rk_live_", 28),
    ("sk-", 40),
    ("xoxb-", 30),
    ("xoxp-", 30),
];

const SECRET_NAMES: [&str; 9] =
    ["password", "passwd", "secret", "secretkey", "apikey", "accesskey", "authtoken", "accesstoken", "apitoken"];

/// The calls that take a password by position, and its index.
const LOGINS: [(usize, &str); 2] = [
    (1, "login oci_connect HTTPBasicAuth HTTPDigestAuth SetBasicAuth basic_auth NetworkCredential"),
    (2, "PDO mysqli mysqli_connect mysql_connect odbc_connect ftp_login ldap_bind imap_open getConnection"),
];

pub(super) fn literal(string: Node, outline: &Outline) -> Option<Finding> {
    if outline.is_test || string.bytes().len() < 10 {
        return None;
    }
    let text = string.text();
    let value = text.trim_matches(['"', '\'', '`']);
    // Google's keys are meant to be public in a web page.
    let is_real_token = |word: &str| is_token(word) && !word.starts_with("AIza") && could_be_real(word);
    let message = if value.split([' ', '=', ':']).any(is_real_token) {
        "an access token is written into the code".to_owned()
    } else if holds_private_key(string.bytes()) {
        "a private key is written into the code".to_owned()
    } else if url_password(value).is_some_and(looks_random) && is_literal(string) {
        "a URL holds a password that is written into the code".to_owned()
    } else {
        let name = Some(string).filter(|_| looks_random(value)).and_then(secret_name)?;
        let is_label = value.to_lowercase().contains(&essence(&name).to_lowercase());
        (!is_label).then(|| format!("`{}` is given a secret that is written into the code", shorten(&name, 40)))?
    };
    Some(finding(outline, string, &message))
}

/// The lines of the strings that go into a secret's value or into a login, which the line alone may not show.
pub fn secret_lines(outline: &Outline) -> HashSet<usize> {
    let takes_secret = |node: Node| match node.role() {
        Role::Arguments => node.parent().and_then(callee).is_some_and(|(_, called)| {
            let is_login =
                LOGINS.iter().flat_map(|(_, calls)| calls.split(' ')).any(|login| login.eq_ignore_ascii_case(&called));
            is_login
                || called == "connect"
                || arguments(node.parent().unwrap_or(node))
                    .take(1)
                    .any(|key| key.role() == Role::String && mentions_secret(&key.text()))
        }),
        _ => binding(node).is_some_and(|(name, _)| mentions_secret(&name.text())),
    };
    let strings = outline.tree.nodes().filter(|node| node.role() == Role::String && node.bytes().len() > 2);
    strings.filter(|string| string.ancestors().take(4).any(takes_secret)).flat_map(Node::lines).collect()
}

/// Whether a text has a name such as `password`, `DB_PASS` or `apiKeyProd`.
pub fn mentions_secret(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let joined = lower.replace(['_', '-'], "");
    let is_whole = |at: usize| lower[..at].ends_with(['_', '$']) && !lower[at + 4..].starts_with(char::is_alphabetic);
    let ends_in_pass = lower.match_indices("pass").any(|(at, _)| is_whole(at));
    ends_in_pass
        || SECRET_NAMES.iter().chain(&["passphrase", "pwd", "authkey", "privatekey"]).any(|name| joined.contains(name))
}

/// The variable, key or call that takes a literal string as a secret.
fn secret_name(string: Node) -> Option<String> {
    let names_secret = |name: &str| {
        let bare = essence(name).to_lowercase();
        SECRET_NAMES.iter().any(|ending| bare.ends_with(ending))
    };
    let bound = || string.ancestors().take(2).filter_map(binding).find(|(_, value)| *value == string);
    let passed = || {
        let call = string.ancestors().take(2).find(|node| node.role() == Role::Arguments)?.parent()?;
        let (first, position) = (arguments(call).next()?, arguments(call).take(3).position(|it| it == string)?);
        let (_, called) = callee(call)?;
        match position {
            _ if LOGINS.iter().any(|&(index, calls)| index == position && listed(calls, &called)) => Some(called),
            0 if called.to_lowercase().starts_with("set") && names_secret(&called) => Some(called),
            // As in `define('DB_PASSWORD', …)`.
            1 if listed("define setenv Setenv setProperty", &called) && names_secret(&first.text()) => {
                Some(first.text().into_owned())
            }
            _ => None,
        }
    };
    let name = bound().map(|(name, _)| name.text().into_owned()).filter(|name| names_secret(name));
    name.or_else(passed).filter(|_| is_literal(string))
}

/// Whether a word has the form of a well-known service's token.
pub fn is_token(word: &str) -> bool {
    TOKENS.iter().any(|&(start, length)| word.starts_with(start) && word.len() >= length)
}

/// What stands between the colon and the at sign in `scheme://user:password@host`.
fn url_password(text: &str) -> Option<&str> {
    let authority = text.split_once("://")?.1.split(['/', ' ']).next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

/// Whether a value is more than words with a number in them, as `base64url` and `min:8|max:64` are.
fn looks_random(value: &str) -> bool {
    let is_switch = |pair: &[u8]| pair.iter().any(u8::is_ascii_digit) && pair.iter().any(u8::is_ascii_alphabetic);
    let is_mixed = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    could_be_real(value) && (is_mixed || value.as_bytes().windows(2).filter(|pair| is_switch(pair)).count() > 2)
}

/// Whether a value could be a real credential, rather than a label, a template or a placeholder.
fn could_be_real(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_placeholder =
        ["example", "xxxx", "your", "dummy", "change", "test", "fake", "sample", "0000", "${", "{{", "://", "<", "%s"];
    let has_digit_inside = value.trim_end_matches(|c: char| c.is_ascii_digit()).contains(|c: char| c.is_ascii_digit());
    value.len() >= 8
        && value.chars().all(|c| c.is_ascii_graphic())
        && value.contains(|c: char| c.is_ascii_alphabetic())
        && has_digit_inside
        && !is_placeholder.iter().any(|mark| lower.contains(mark))
}
