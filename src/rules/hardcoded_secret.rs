//! Keys and passwords written into the code. No message repeats one.

use super::rule::{Check, Context, Fault, Finder, PARSED, Rule, Severity};
use crate::base::text::{listed, shorten};
use crate::secrets::certain::{self, Content, is_secret_name};
use crate::syntax::expressions::{arguments, binding, callee, is_literal};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

pub static RULE: Rule = Rule {
    id: "hardcoded-secret",
    check: Check::Review,
    severity: Severity::Serious,
    languages: PARSED,
    page: include_str!("../../docs/rules/hardcoded-secret.md"),
    finder: Finder::Parser(find),
};

/// With its quotes.
const MIN_STRING_BYTES: usize = 10;

fn find(context: &Context) -> Vec<Fault> {
    context.each(Role::String, literal)
}

fn literal(string: Node, outline: &Outline) -> Option<Fault> {
    if outline.is_test || string.bytes().len() < MIN_STRING_BYTES {
        return None;
    }
    let text = string.text();
    let value = text.trim_matches(['"', '\'', '`']);
    let message = match certain::content(value) {
        Some(Content::Token) => "an access token is written into the code".to_owned(),
        Some(Content::PrivateKey) => "a private key is written into the code".to_owned(),
        Some(Content::UrlPassword) if is_literal(string) => {
            "a URL holds a password that is written into the code".to_owned()
        }
        _ if certain::looks_random(value) && is_literal(string) => {
            let name = variable(string)
                .or_else(|| call(string))
                .filter(|name| !certain::is_label_of(name, value))?;
            format!("`{}` is given a secret that is written into the code", shorten(&name, 40))
        }
        _ => return None,
    };
    Some(Fault::on(string, message))
}

/// The variable or key that takes a string as a secret.
fn variable(string: Node) -> Option<String> {
    let (name, _) =
        string.ancestors().take(2).filter_map(binding).find(|(_, value)| *value == string)?;
    is_secret_name(&name.text()).then(|| name.text().into_owned())
}

/// The call that takes a string as a secret, or the name that it defines.
fn call(string: Node) -> Option<String> {
    let call = string.ancestors().take(2).find(|node| node.role() == Role::Arguments)?.parent()?;
    let (first, position) =
        (arguments(call).next()?, arguments(call).take(3).position(|it| it == string)?);
    let (_, called) = callee(call)?;
    match position {
        _ if certain::takes_password(&called, position) => Some(called),
        0 if called.to_lowercase().starts_with("set") && is_secret_name(&called) => Some(called),
        // As in `define('DB_PASSWORD', …)`.
        1 if listed("define setenv Setenv setProperty", &called)
            && is_secret_name(&first.text()) =>
        {
            Some(first.text().into_owned())
        }
        _ => None,
    }
}
