//! Keys and passwords written into the code. No message repeats one.

use std::collections::HashSet;

use super::{binding, finding, is_literal};
use crate::finding::Finding;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};
use crate::text::{essence, shorten};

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

pub(super) fn literal(string: Node, outline: &Outline) -> Option<Finding> {
    if outline.is_test { None } else { secret(string, outline) }
}

/// The lines that hold a secret, which no model is shown.
pub fn secret_lines(outline: &Outline) -> HashSet<usize> {
    let strings = outline.tree.nodes().filter(|node| node.role() == Role::String);
    strings.filter(|&string| secret(string, outline).is_some()).flat_map(Node::lines).collect()
}

fn secret(string: Node, outline: &Outline) -> Option<Finding> {
    if string.bytes().len() < 10 {
        return None;
    }
    let text = string.text();
    let value = text.trim_matches(['"', '\'', '`']);
    let is_token = |word: &str| {
        TOKENS.iter().any(|&(start, length)| word.starts_with(start) && word.len() >= length) && looks_random(word)
    };
    let message = if value.split([' ', '=', ':']).any(is_token) {
        "an access token is written into the code".to_owned()
    } else if holds_private_key(string.bytes()) {
        "a private key is written into the code".to_owned()
    } else {
        let (name, _) = string.ancestors().take(2).filter_map(binding).find(|(_, bound)| *bound == string)?;
        let bare = essence(&name.text()).to_lowercase();
        let is_secret = SECRET_NAMES.iter().any(|ending| bare.ends_with(ending))
            && !value.to_lowercase().contains(&bare)
            && looks_random(value)
            && is_literal(string);
        is_secret.then(|| format!("`{}` holds a secret that is written into the code", shorten(&name.text(), 40)))?
    };
    Some(finding(outline, string, &message))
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
