//! A loop that runs up to and including a length, and uses its counter as an index.

use super::rule::{Check, Context, Fault, Finder, PARSED, Rule, Severity};
use crate::base::text::without_spaces;
use crate::syntax::expressions::binding;
use crate::syntax::idioms::{Idioms, InclusiveLoop};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

pub static RULE: Rule = Rule {
    id: "loop-past-the-end",
    check: Check::Review,
    severity: Severity::Serious,
    languages: PARSED,
    page: include_str!("../../docs/rules/loop-past-the-end.md"),
    finder: Finder::Parser(find),
};

fn find(context: &Context) -> Vec<Fault> {
    context.each(Role::Loop, inclusive_bound)
}

fn inclusive_bound(repetition: Node, outline: &Outline) -> Option<Fault> {
    let body = repetition.field("body")?;
    let header_span = outline.text().trim(repetition.span().start..body.span().start);
    let InclusiveLoop { counter, limit } = (outline.language.idioms.inclusive_loop)(repetition)?;
    let (counter, length) = (counter.text(), without_spaces(&limit.text()));
    let sequence = measured(&length, outline.language.idioms)?;
    let element = format!("{sequence}[{counter}]");
    let is_write =
        |index: &Node| index.parent().and_then(binding).is_some_and(|(target, _)| target == *index);
    let read = body.subtree().find(|node| {
        node.role() == Role::Index && without_spaces(&node.text()) == element && !is_write(node)
    })?;
    // A body that looks at the counter or the length again is handling the last round itself.
    let before_read = without_spaces(&outline.text().slice(body.span().start..read.span().end));
    let guarded = ["<", "==", "!=", ">="]
        .iter()
        .any(|operator| before_read.contains(&format!("{counter}{operator}")));
    let tolerant =
        ["isset(", "empty("].iter().any(|test| before_read.ends_with(&format!("{test}{element}")));
    if guarded || tolerant {
        return None;
    }
    let message = format!("the loop includes `{length}`, so `{element}` reads one past the end");
    Some(Fault::new(header_span, &element, message))
}

/// What a length expression measures.
fn measured<'a>(length: &'a str, idioms: &Idioms) -> Option<&'a str> {
    idioms.lengths.split_ascii_whitespace().find_map(|form| {
        let (before, after) = form.split_once('_')?;
        length.strip_prefix(before)?.strip_suffix(after)
    })
}
