//! Documentation of a parameter that a change has removed.

use super::revision::Revision;
use super::rule::{Check, Fault, Finder, RESOLVED, Rule, Severity};
use crate::base::text::is_word_char;
use crate::syntax::outline::{Declaration, Outline};

pub static RULE: Rule = Rule {
    id: "stale-parameter-doc",
    check: Check::Reference,
    severity: Severity::Minor,
    languages: RESOLVED,
    page: include_str!("../../docs/rules/stale-parameter-doc.md"),
    finder: Finder::Change(find),
};

/// With one of these, a function takes what it does not name.
const TAKING_MORE: [&str; 4] = ["**", "...", "({", ", {"];

fn find(revision: &Revision, _: &[Revision]) -> Vec<Fault> {
    let Revision { before, now, .. } = revision;
    let mut faults = Vec::new();
    for function in now.declarations.iter().filter(|it| it.kind.is_callable()) {
        let header = now.header(function);
        if TAKING_MORE.iter().any(|mark| header.contains(mark)) {
            continue;
        }
        let comments = function.docs.iter().flat_map(|span| now.comment_from(span.start));
        for line in comments.flat_map(|comment| &comment.lines) {
            let written = now.text().slice(line.clone());
            let Some(name) = documented(written.trim_start()) else { continue };
            let had_it = |old: &Declaration| old.name == function.name && has(before, old, name);
            if !has(now, function, name) && before.declarations.iter().any(had_it) {
                let message = format!("`{}` no longer has the parameter `{name}`", function.name);
                faults.push(Fault::new(
                    line.clone(),
                    &format!("{} {name}", function.name),
                    message,
                ));
            }
        }
    }
    // A namesake may have had the parameter, and this line may have been wrong all along.
    faults.retain(|fault| {
        let (function, name) = fault.subject.rsplit_once(' ').unwrap_or_default();
        let count = |outline: &Outline| {
            let namesakes = outline.declarations.iter().filter(|it| it.name == function);
            namesakes.filter(|it| has(outline, it, name)).count()
        };
        count(now) < count(before)
    });
    faults
}

/// The name in `@param int $rate`, `@param {number} [rate]` or `:param int rate:`.
fn documented(line: &str) -> Option<&str> {
    let rest = match line.strip_prefix(":param ") {
        Some(rest) => rest.split_once(':')?.0.split_whitespace().last()?,
        None => line.strip_prefix("@param ")?.trim_start(),
    };
    let rest = match (rest.strip_prefix('{'), rest.split_once('$')) {
        (Some(typed), _) => typed.split_once("} ")?.1,
        (None, Some((_, variable))) => variable,
        (None, None) => rest,
    };
    rest.split(|c| !is_word_char(c)).find(|word| !word.is_empty())
}

fn has(outline: &Outline, function: &Declaration, parameter: &str) -> bool {
    let start = function.name_span.end;
    let end = function.body.as_ref().map_or(function.span.end, |body| body.start).max(start);
    outline.text().slice(start..end).split(|c| !is_word_char(c)).any(|word| word == parameter)
}
