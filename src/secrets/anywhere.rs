//! The strings that are taken for passwords though no name marks them: by their shape, or by the
//! argument before.

use super::lexer::{Kind, Token};
use super::names;
use super::statement::may_be_value;
use super::values::is_password_shaped;
use crate::base::text::{Span, listed};

const ACCOUNTS: &str =
    "root admin administrator sa postgres guest deploy ubuntu neo4j elastic scott user username";
/// How the name of a variable that holds an account ends.
const ACCOUNT_NAMES: &str = "user username login email account ssid utilisateur usuario benutzer";
const HOST_NAMES: &str = "host hostname server dsn localhost";

/// What is shaped like a password between two quotes, at any depth of quoting.
pub(super) fn shaped(text: &str) -> Vec<Span> {
    let (mut found, mut start) = (Vec::new(), 0);
    for end in memchr::memchr3_iter(b'"', b'\'', b'`', text.as_bytes()) {
        let value = text[start..end].trim_end_matches('\\');
        let quote = &text[end..=end];
        // A comment has names in backticks.
        if quote != "`" && text[..start].ends_with(quote) && is_password_shaped(value) {
            found.push(start..start + value.len());
        }
        start = end + 1;
    }
    found
}

/// The arguments that follow an account, as in `open("root", "…")` and `open(host, "bob", "…")`.
pub(super) fn after_account(tokens: &[Token]) -> Vec<Span> {
    let (mut found, mut brackets) = (Vec::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        if token.is("( [ {") {
            brackets.push(token.text);
        } else if token.is(") ] }") {
            brackets.pop();
        }
        if token.kind != Kind::String || brackets.last() != Some(&"(") {
            continue;
        }
        let follows_account = match &tokens[..index] {
            [.., account, comma] if comma.is(",") && is_account(account) => true,
            [.., host, first, account, second] if first.is(",") && second.is(",") => {
                account.kind == Kind::String && is_host(host)
            }
            _ => false,
        };
        if follows_account && !is_account(token) && may_be_value(tokens, index) {
            found.push(token.span.clone());
        }
    }
    found
}

fn is_account(token: &Token) -> bool {
    if token.kind != Kind::String {
        return ends_with_one_of(ACCOUNT_NAMES, token.text);
    }
    let is_mail = token.text.split_once('@').is_some_and(|(_, domain)| is_domain(domain));
    is_mail || listed(ACCOUNTS, token.text) || token.text.ends_with("_user")
}

fn is_host(token: &Token) -> bool {
    ends_with_one_of(HOST_NAMES, token.text)
        || (token.kind == Kind::String && is_domain(token.text))
}

fn is_domain(text: &str) -> bool {
    let is_host_char = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || ".-:".contains(c);
    text.len() > 3 && text.contains('.') && text.chars().all(is_host_char)
}

fn ends_with_one_of(list: &str, name: &str) -> bool {
    names::words(name).last().is_some_and(|word| listed(list, word))
}
