//! A loop that runs up to and including a length, and uses its counter as an index.

use super::nodes::binding;
use super::rule::{Check, Context, Fault, Finder, PARSED, Rule, Severity};
use crate::base::text::{is_word_char, without_spaces};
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
    let header = outline.text().slice(header_span.clone());
    let (counter, length) = inclusive_limit(&header)?;
    let sequence = measured(&length)?;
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

/// The counter and the limit of `i <= n`, `i in 0..=n`, `i in 0..n` with `do` or
/// `i in range(n + 1)`.
fn inclusive_limit(header: &str) -> Option<(String, String)> {
    let is_name = |c: char| is_word_char(c) || c == '$';
    if let Some((left, right)) = header.split_once("<=") {
        let counter = left.trim_end().rsplit(|c| !is_name(c)).next()?;
        let alone = left.trim_end().strip_suffix(counter)?.trim_end().ends_with([';', '('])
            || left.split_whitespace().count() == 2;
        let right = without_spaces(right.split([';', ':']).next()?);
        let limit = if right.matches(')').count() > right.matches('(').count() {
            right.strip_suffix(')')?
        } else {
            &right
        };
        return alone.then(|| (counter.to_owned(), limit.to_owned()));
    }
    let (counter, range) = header.strip_prefix("for ")?.split_once(" in ")?;
    let range = without_spaces(range.lines().next()?);
    let python = || {
        range
            .strip_prefix("range(")?
            .strip_suffix("+1):")
            .map(|bounds| bounds.rsplit(',').next().unwrap_or(bounds))
    };
    let ruby = || {
        range
            .split_once("..")
            .map(|(_, limit)| limit)
            .filter(|limit| limit.ends_with(".length") || limit.ends_with(".size"))
    };
    let limit = range.split_once("..=").map(|(_, limit)| limit).or_else(python).or_else(ruby)?;
    Some((counter.trim().to_owned(), limit.to_owned()))
}

/// What a length expression measures.
fn measured(length: &str) -> Option<&str> {
    let called = ["count(", "sizeof(", "strlen(", "len("]
        .iter()
        .find_map(|call| length.strip_prefix(call)?.strip_suffix(')'));
    called.or_else(|| {
        [".length", ".Length", ".Count", ".len()", ".size"]
            .iter()
            .find_map(|member| length.strip_suffix(member))
    })
}
