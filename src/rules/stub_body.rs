//! Functions whose body a change has left for later.

use super::revision::Revision;
use super::rule::{Check, Fault, Finder, PARSED, Rule, Severity};
use crate::base::text::listed;
use crate::syntax::language::{Kind, Purpose};
use crate::syntax::outline::{Declaration, Outline};
use crate::syntax::tree::Role;

pub static RULE: Rule = Rule {
    id: "stub-body",
    check: Check::Shortcut,
    severity: Severity::Minor,
    languages: PARSED,
    page: include_str!("../../docs/rules/stub-body.md"),
    finder: Finder::Change(find),
};

const MAX_TOKENS: usize = 20;
const FAILING: &str = "throw raise panic todo unimplemented fail";
/// A body of only these does nothing.
const IDLE: &str =
    "{ } ; ( ) [ ] , ' \" pass ... return null nil None undefined true false True False 0 Ok";
const PROMISES: [&str; 6] =
    ["todo", "fixme", "implement me", "implement this", "implement later", "not yet implemented"];
const REFUSALS: [&str; 3] = ["not implemented", "notimplemented", "unimplemented"];

fn find(revision: &Revision, all: &[Revision]) -> Vec<Fault> {
    revision.new_faults(all, |outline| {
        let mut faults = Vec::new();
        for function in &outline.declarations {
            let is_same = |old: &Declaration| {
                qualified(&revision.before, old) == qualified(outline, function)
            };
            let is_stub = match body_of(outline, function) {
                Body::Promised => true,
                // That is how Python and Ruby declare an abstract method.
                Body::Refused if function.kind == Kind::Method && raises(outline, function) => {
                    revision.before.declarations.iter().any(is_same)
                }
                Body::Refused => true,
                Body::Written => false,
            };
            if is_stub {
                let message = format!("`{}` is only a stub", function.name);
                faults.push(Fault::new(function.name_span.clone(), &function.name, message));
            }
        }
        faults
    })
}

enum Body {
    Written,
    /// It says that the work is still to do.
    Promised,
    /// It only says that there is no implementation.
    Refused,
}

fn body_of(outline: &Outline, function: &Declaration) -> Body {
    let Some(tokens) = tokens(outline, function) else { return Body::Written };
    let fails = tokens.iter().find(|it| *it != "{").is_some_and(|first| listed(FAILING, first));
    if !fails && !tokens.iter().all(|token| listed(IDLE, token)) {
        return Body::Written;
    }
    if outline.text().slice(function.span.start..function.name_span.start).contains("abstract") {
        return Body::Written;
    }
    let start = outline.text().line_span(outline.text().line_of(function.name_span.start)).end;
    let start = function.body.as_ref().map_or(start, |body| body.start.min(start));
    let written = outline.text().slice(start..function.span.end.max(start)).to_lowercase();
    let says = |phrase: &&str| {
        let mut places = written.match_indices(phrase);
        places.any(|(at, _)| !written[at + phrase.len()..].starts_with(char::is_alphabetic))
    };
    if PROMISES.iter().any(says) {
        Body::Promised
    } else if fails && REFUSALS.iter().any(|phrase| written.contains(phrase)) {
        Body::Refused
    } else {
        Body::Written
    }
}

/// Those of a short body. A test's stand-ins implement only what the test needs.
fn tokens(outline: &Outline, function: &Declaration) -> Option<Vec<String>> {
    let span = function.body.clone().filter(|_| function.kind.is_callable())?;
    let first = outline.tree.node_before(span.start + 1)?;
    let body = first.ancestors().chain([first]).find(|node| node.span() == span)?;
    let code = body.tokens().filter(|it| it.parent().is_none_or(|it| it.role() != Role::Comment));
    let tokens: Vec<_> = code.take(MAX_TOKENS + 1).map(|it| it.text().into_owned()).collect();
    (tokens.len() <= MAX_TOKENS && function.purpose != Purpose::Test).then_some(tokens)
}

fn raises(outline: &Outline, function: &Declaration) -> bool {
    tokens(outline, function).is_some_and(|tokens| tokens.first().is_some_and(|it| it == "raise"))
}

fn qualified<'a>(outline: &'a Outline, function: &'a Declaration) -> (Option<&'a str>, &'a str) {
    (function.parent.map(|index| &*outline.declarations[index].name), &function.name)
}
