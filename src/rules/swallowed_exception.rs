//! A handler for every exception that does nothing and does not say why.

use super::rule::{Check, Context, Fault, Finder, Rule, Severity};
use crate::base::text::listed;
use crate::syntax::idioms::{Handler, Idioms};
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

const STANDARD_PREFIXES: [&str; 2] = ["System.", "java.lang."];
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
    let idioms = outline.language.idioms;
    if is_selective(&(idioms.handler)(handler)?, idioms) {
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
fn is_selective(head: &Handler, idioms: &Idioms) -> bool {
    let is_broad = |class: &Node| {
        let path = class.text();
        let name = path.trim_start_matches(['\\', ':']);
        let name = STANDARD_PREFIXES.iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name);
        listed(idioms.broad_errors, name)
    };
    let says_so = head.variable.is_some_and(|variable| {
        let name = variable.text();
        let name = name.trim_start_matches('$');
        name.starts_with("ignor") || listed("_ expected unused", name)
    });
    head.is_filtered || says_so || !head.classes.iter().all(is_broad)
}

/// Whether the `try` leaves early or has an `else`, so that going on after a failure is the plan.
fn falls_through_on_purpose(statement: Node) -> bool {
    let leaves =
        |token: Node| matches!(token.bytes(), b"return" | b"break" | b"continue" | b"import");
    statement.child("else_clause").is_some()
        || statement.field("body").is_some_and(|body| body.subtree().any(leaves))
}
