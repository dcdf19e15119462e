//! A handler for every exception that does nothing and does not say why.

use super::rule::{Check, Context, Fault, Finder, Rule, Severity};
use crate::base::text::{is_word_char, listed};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

pub static RULE: Rule = Rule {
    id: "swallowed-exception",
    check: Check::Review,
    severity: Severity::Serious,
    languages: "PHP JavaScript TypeScript TSX Svelte Vue Python Java C# Ruby",
    page: include_str!("../../docs/rules/swallowed-exception.md"),
    finder: Finder::Parser(find),
};

const BROAD_CLASSES: &str =
    "Exception Throwable BaseException RuntimeException StandardError Error";
/// A handler with more nodes than this does something.
const MAX_EMPTY_NODES: usize = 40;

fn find(context: &Context) -> Vec<Fault> {
    context.each(Role::Catch, swallowing)
}

fn swallowing(handler: Node, outline: &Outline) -> Option<Fault> {
    if outline.is_test {
        return None;
    }
    let body = handler.children().find(|child| child.role() == Role::Block);
    if body.is_some_and(does_something) || is_explained(handler, outline) {
        return None;
    }
    let head_end = body.map_or(handler.span().end, |body| body.span().start);
    if is_selective(&outline.text().slice(handler.span().start..head_end)) {
        return None;
    }
    if falls_through_on_purpose(handler.parent()?) {
        return None;
    }
    Some(Fault::on(handler, "every exception is swallowed here without a trace".to_owned()))
}

fn does_something(body: Node) -> bool {
    body.operands().any(|statement| !matches!(statement.bytes(), b"pass" | b"..."))
}

/// Whether a comment stands in the handler or beside it.
fn is_explained(handler: Node, outline: &Outline) -> bool {
    if handler.subtree().take(MAX_EMPTY_NODES).any(|node| node.role() == Role::Comment) {
        return true;
    }
    let lines = handler.lines();
    (lines.start..=lines.end).any(|number| {
        let line = outline.text().line(number);
        line.contains("//") || line.contains("# ")
    })
}

/// Whether the head picks its exceptions, or names them as ones to ignore.
fn is_selective(head: &str) -> bool {
    let words: Vec<_> =
        head.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()).skip(1).collect();
    let is_broad = |word: &&str| listed(BROAD_CLASSES, word);
    let is_narrow =
        |word: &&str| word.starts_with(char::is_uppercase) && !is_broad(word) && *word != "System";
    let says_so = |word: &&str| word.starts_with("ignor") || listed("_ expected unused when", word);
    if words.iter().any(is_narrow) || words.iter().any(says_so) {
        return true;
    }
    if head.contains('(') || words.is_empty() || words.iter().any(is_broad) {
        return false;
    }
    // Without parentheses, a lower-case word is a variable. It holds the classes, unless it takes
    // the error.
    !head.contains("=>") || head.contains(['@', '*'])
}

/// Whether the `try` leaves early or has an `else`, so that going on after a failure is the plan.
fn falls_through_on_purpose(statement: Node) -> bool {
    let leaves =
        |token: Node| matches!(token.bytes(), b"return" | b"break" | b"continue" | b"import");
    statement.child("else_clause").is_some()
        || statement.field("body").is_some_and(|body| body.subtree().any(leaves))
}
