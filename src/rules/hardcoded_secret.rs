//! Keys and passwords written into the code. No message repeats one.

use super::rule::{Check, Context, Fault, Finder, Rule, Severity};
use crate::base::text::{digest, listed, shorten};
use crate::secrets::certain::{self, Content, is_secret_name};
use crate::secrets::settings::{self, Found};
use crate::syntax::expressions::{arguments, binding, callee, is_literal};
use crate::syntax::formats::{Nature, has_word, is_fixture};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

pub static RULE: Rule = Rule {
    id: "hardcoded-secret",
    check: Check::Review,
    severity: Severity::Serious,
    languages: "PHP JavaScript TypeScript TSX Svelte Vue Python Rust Go Java C# Ruby \
        JSON YAML TOML Shell Blade Twig",
    page: include_str!("../../docs/rules/hardcoded-secret.md"),
    finder: Finder::Parser(find),
};

/// With its quotes.
const MIN_STRING_BYTES: usize = 10;
const MAX_NAME_CHARS: usize = 40;
/// The words in the path of a file whose values are made up, or are a user interface's texts.
const SAMPLE_WORDS: &str = "example examples sample samples mock mocks openapi swagger locale \
    locales lang i18n translations doc docs";

fn find(context: &Context) -> Vec<Fault> {
    let mut faults = context.each(Role::String, literal);
    if let Some(format) = context.outline.language.format {
        faults.extend(outside_the_code(context.outline, format.nature));
    }
    faults
}

fn literal(string: Node, outline: &Outline) -> Option<Fault> {
    if outline.is_test || string.bytes().len() < MIN_STRING_BYTES {
        return None;
    }
    let text = string.text();
    let value = text.trim_matches(['"', '\'', '`']);
    let found = match certain::content(value) {
        Some(Content::UrlPassword) if !is_literal(string) => return None,
        Some(content) => Found::Content(content),
        None if certain::looks_random(value) && is_literal(string) => {
            let name = variable(string).or_else(|| call(string));
            Found::Named(name.filter(|name| certain::is_secret_of(name, value))?)
        }
        None => return None,
    };
    Some(Fault::on(string, message(&found)))
}

/// The secrets in data, in a shell script and in a template's markup.
fn outside_the_code(outline: &Outline, nature: Nature) -> Vec<Fault> {
    if outline.is_test || is_fixture(&outline.path) {
        return Vec::new();
    }
    let bytes = outline.text().bytes();
    let is_sample = has_word(&outline.path, SAMPLE_WORDS) || describes_an_api(bytes);
    let mut faults = Vec::new();
    for (span, found) in settings::find(bytes) {
        let is_in_comment =
            outline.comment_from(span.start).is_some_and(|it| it.span.contains(&span.start));
        let is_in_code =
            outline.tree.node_before(span.start + 1).is_some_and(|it| it.role() != Role::Markup);
        // In a template, a value without quotes is a variable.
        let is_variable = nature == Nature::Markup
            && matches!(found, Found::Named(_))
            && !matches!(bytes[span.start - 1], b'"' | b'\'');
        // A service's own token is not made up, wherever it stands.
        let is_made_up = is_sample && !matches!(found, Found::Content(Content::Token));
        if !is_in_comment && !is_in_code && !is_variable && !is_made_up {
            faults.push(Fault::new(span.clone(), &digest(&bytes[span]), message(&found)));
        }
    }
    faults
}

/// Such a file is full of examples.
fn describes_an_api(bytes: &[u8]) -> bool {
    const HEAD_BYTES: usize = 500;
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_BYTES)]).replace('"', "");
    head.lines().any(|line| ["openapi:", "swagger:"].iter().any(|key| line.trim().starts_with(key)))
}

fn message(found: &Found) -> String {
    let what = match found {
        Found::Content(Content::Token) => "an access token".to_owned(),
        Found::Content(Content::PrivateKey) => "a private key".to_owned(),
        Found::Content(Content::UrlPassword) => "a URL holds a password that".to_owned(),
        Found::Named(name) => format!("`{}` is given a secret that", shorten(name, MAX_NAME_CHARS)),
    };
    format!("{what} is written into the code")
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
