//! Keys and passwords written into the code. No message repeats one.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{arguments, binding, callee, finding, is_literal};
use crate::finding::Finding;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};
use crate::text::{essence, listed, shorten};

/// How the tokens of well-known services start, and their least length.
const TOKENS: [(&str, usize); 12] = [
    ("AKIA", 20),
    ("ghp_", 40),
    ("gho_", 40),
    ("ghs_", 40),
    ("github_pat_", 60),
    ("glpat-", 26),
    ("sk_live_", 28),
    ("rk_live_", 28),
    ("sk-ant-", 40),
    ("sk-proj-", 40),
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
    let message = if value.split([' ', '=', ':']).any(is_token) {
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

/// The lines of the strings that stand where a secret does, however weak.
pub fn secret_lines(outline: &Outline) -> HashSet<usize> {
    let strings = outline.tree.nodes().filter(|node| node.role() == Role::String && node.bytes().len() > 2);
    strings.filter(|&string| secret_name(string).is_some()).flat_map(Node::lines).collect()
}

/// Whether text in any language, or a comment, may show a secret. Too loose for a finding, but enough to hold it back.
pub fn may_show_secret(text: &str) -> bool {
    static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
        let name = "password|passwd|passphrase|_pass|pwd|secret|(?:api|access|secret|auth)_?(?:key|token)";
        let quoted = format!(r#"(?i-u:{name})['"\]]* *(?:=>|:=|[=:]) *['"][^'"$ {{]{{4}}"#);
        // As in a shell script or a connection string.
        let bare = format!(r#"(?:{}|[-;&?](?i-u:{name}))=[[:alnum:]]{{4}}"#, name.to_uppercase());
        Regex::new(&format!("{quoted}|{bare}")).expect("a valid pattern")
    });
    let words = || text.split(|c: char| c.is_whitespace() || "\"'`=:;,()".contains(c));
    let is_bearer = words().zip(words().skip(1)).any(|(kind, word)| listed("Bearer Basic", kind) && looks_random(word));
    is_bearer
        || words().any(is_token)
        || text.split(' ').any(|word| url_password(word).is_some())
        || ASSIGNED.is_match(text)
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
            1 if first.role() == Role::String && names_secret(&first.text()) => Some(first.text().into_owned()),
            _ => None,
        }
    };
    let name = bound().map(|(name, _)| name.text().into_owned()).filter(|name| names_secret(name));
    name.or_else(passed).filter(|_| is_literal(string))
}

fn is_token(word: &str) -> bool {
    TOKENS.iter().any(|&(start, length)| word.starts_with(start) && word.len() >= length) && looks_random(word)
}

/// What stands between the colon and the at sign in `scheme://user:password@host`, unless it is filled in later.
fn url_password(text: &str) -> Option<&str> {
    let authority = text.split_once("://")?.1.split(['/', ' ']).next()?;
    let (_, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    Some(password)
        .filter(|password| !password.is_empty() && !password.starts_with(['$', '{', '%', '#', '<', '"', '\'']))
}

/// Whether a value could be a real credential, rather than a label, a template or a placeholder.
fn looks_random(value: &str) -> bool {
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

/// Whether the bytes hold a PEM private key with its content, and not only its header.
pub fn holds_private_key(bytes: &[u8]) -> bool {
    const HEADER_END: &str = "PRIVATE KEY-----";
    memchr::memmem::find_iter(bytes, HEADER_END).any(|offset| {
        let after = &bytes[offset + HEADER_END.len()..];
        let mut runs =
            after[..after.len().min(200)].split(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'+' | b'/'));
        runs.any(|run| run.len() >= 40)
    })
}
