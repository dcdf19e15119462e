//! Mistakes in conditions, loops, handlers and defaults.

use super::{binding, finding, is_literal, quoted, unwrapped};
use crate::finding::Finding;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};
use crate::text::{is_word_char, listed, without_spaces};

/// `if (a = 1)`. Assigning the result of a call is an idiom, and a second pair of parentheses says "on purpose".
pub(super) fn assignment_as_condition(branch: Node, outline: &Outline) -> Option<Finding> {
    let condition = unwrapped(branch.field("condition")?);
    let (_, value) = binding(condition)?;
    // `a = 1 && b` assigns the whole conjunction.
    let first =
        std::iter::successors(Some(value), |node| node.operands().next().filter(|_| is_logical(*node))).last()?;
    let is_constant = first.is_leaf() && first.bytes().len() > 1 && !first.text().contains(char::is_lowercase);
    (is_literal(first) || is_constant).then(|| {
        finding(outline, condition, &format!("{} assigns where a comparison is meant", quoted(outline, condition)))
    })
}

fn is_logical(node: Node) -> bool {
    node.role() == Role::Operation && node.children().any(|operator| matches!(operator.bytes(), b"&&" | b"||"))
}

/// A loop that runs up to and including a length, and uses its counter as an index into the same thing.
pub(super) fn inclusive_bound(repetition: Node, outline: &Outline) -> Option<Finding> {
    let body = repetition.field("body")?;
    let header_span = outline.text().trim(repetition.span().start..body.span().start);
    let header = outline.text().slice(header_span.clone());
    let (counter, length) = inclusive_limit(&header)?;
    let sequence = measured(&length)?;
    let element = format!("{sequence}[{counter}]");
    let is_write = |index: &Node| index.parent().and_then(binding).is_some_and(|(target, _)| target == *index);
    let read = body
        .subtree()
        .find(|node| node.role() == Role::Index && without_spaces(&node.text()) == element && !is_write(node))?;
    // A body that looks at the counter or the length again is handling the last round itself.
    let before_read = without_spaces(&outline.text().slice(body.span().start..read.span().end));
    let guarded = ["<", "==", "!=", ">="].iter().any(|operator| before_read.contains(&format!("{counter}{operator}")));
    let tolerant = ["isset(", "empty("].iter().any(|test| before_read.ends_with(&format!("{test}{element}")));
    let message = format!("the loop includes `{length}`, so `{element}` reads one past the end");
    (!guarded && !tolerant).then(|| Finding {
        span: header_span,
        ..finding(outline, repetition.children().next().unwrap_or(repetition), &message)
    })
}

/// The counter and the limit of `i <= n`, `i in 0..=n`, `i in 0..n` with `do` or `i in range(n + 1)`.
fn inclusive_limit(header: &str) -> Option<(String, String)> {
    let is_name = |c: char| is_word_char(c) || c == '$';
    if let Some((left, right)) = header.split_once("<=") {
        let counter = left.trim_end().rsplit(|c| !is_name(c)).next()?;
        let alone = left.trim_end().strip_suffix(counter)?.trim_end().ends_with([';', '('])
            || left.split_whitespace().count() == 2;
        let right = without_spaces(right.split([';', ':']).next()?);
        let limit =
            if right.matches(')').count() > right.matches('(').count() { right.strip_suffix(')')? } else { &right };
        return alone.then(|| (counter.to_owned(), limit.to_owned()));
    }
    let (counter, range) = header.strip_prefix("for ")?.split_once(" in ")?;
    let range = without_spaces(range.lines().next()?);
    let python =
        || range.strip_prefix("range(")?.strip_suffix("+1):").map(|bounds| bounds.rsplit(',').next().unwrap_or(bounds));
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
    let called =
        ["count(", "sizeof(", "strlen(", "len("].iter().find_map(|call| length.strip_prefix(call)?.strip_suffix(')'));
    called.or_else(|| {
        [".length", ".Length", ".Count", ".len()", ".size"].iter().find_map(|member| length.strip_suffix(member))
    })
}

/// A handler for every exception that does nothing and does not say why.
pub(super) fn swallowed_exception(handler: Node, outline: &Outline) -> Option<Finding> {
    if outline.is_test || handler.subtree().take(40).any(|node| node.role() == Role::Comment) {
        return None;
    }
    let body = handler.children().find(|child| child.role() == Role::Block);
    if body.is_some_and(|body| body.operands().any(|statement| !matches!(statement.bytes(), b"pass" | b"..."))) {
        return None;
    }
    let head = outline.text().slice(handler.span().start..body.map_or(handler.span().end, |body| body.span().start));
    let words: Vec<_> = head.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()).skip(1).collect();
    let is_broad = |word: &&str| listed("Exception Throwable BaseException RuntimeException StandardError Error", word);
    let is_narrow = |word: &&str| word.starts_with(char::is_uppercase) && !is_broad(word) && *word != "System";
    let on_purpose = words.iter().any(|word| word.starts_with("ignor") || listed("_ expected unused when", word));
    // Without parentheses, a lower-case word is a variable that holds the classes or keeps the error.
    let is_chosen = !head.contains('(')
        && !words.iter().any(is_broad)
        && !words.is_empty()
        && (!head.contains("=>") || head.contains(['@', '*']));
    // A comment beside the handler, or a `try` that leaves early, shows that falling through is the plan.
    let lines = handler.lines();
    let explained = (lines.start..lines.end + 1)
        .any(|line| ["//", "# "].iter().any(|mark| outline.text().line(line).contains(mark)));
    let attempt = handler.parent()?.field("body");
    let leaves = attempt.is_some_and(|attempt| {
        attempt.subtree().any(|token| matches!(token.bytes(), b"return" | b"break" | b"continue" | b"import"))
    });
    let spared = on_purpose
        || is_chosen
        || explained
        || leaves
        || words.iter().any(is_narrow)
        || handler.parent()?.child("else_clause").is_some();
    (!spared).then(|| finding(outline, handler, "every exception is swallowed here without a trace"))
}

/// `def f(a=[])`, where the function changes, keeps or returns the shared value.
pub(super) fn mutable_default(parameter: Node, outline: &Outline) -> Option<Finding> {
    let function = parameter
        .ancestors()
        .nth(1)
        .filter(|owner| outline.language.shares_defaults && owner.role() == Role::Declaration)?;
    let (name, value) = binding(parameter)?;
    if !matches!(value.bytes(), [b'[' | b'{', ..] | b"list()" | b"dict()" | b"set()") {
        return None;
    }
    let name = name.text();
    // A default that is named as a cache is shared on purpose.
    if name.starts_with('_') || name.contains("cache") || name.contains("memo") {
        return None;
    }
    let body = function.field("body")?;
    let rebinds = |node: Node| binding(node).is_some_and(|(target, _)| target.text() == name);
    let escapes = |usage: Node| {
        let Some(outer) = usage.parent() else { return false };
        let member = outer.text().strip_prefix(&*name).and_then(|rest| rest.strip_prefix('.').map(str::to_owned));
        let is_target = |node: Node| node.parent().and_then(|statement| statement.field("left")) == Some(node);
        member.is_some_and(|member| listed("append extend insert add update setdefault pop remove clear sort", &member))
            || (outer.role() == Role::Index && outer.bytes().starts_with(name.as_bytes()) && is_target(outer))
            || is_target(usage)
            || outer.bytes().starts_with(b"return ")
            || binding(outer).is_some_and(|(target, value)| value == usage && target.text().contains('.'))
    };
    let mut usages =
        body.subtree().take_while(|&node| !rebinds(node)).filter(|node| node.is_leaf() && node.text() == name);
    usages.any(escapes).then(|| {
        finding(
            outline,
            parameter,
            &format!("the default in {} is one object, shared by every call", quoted(outline, parameter)),
        )
    })
}
