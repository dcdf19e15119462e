//! `if (a = 1)`.

use super::rule::{Check, Context, Fault, Finder, Rule, Severity, quoted};
use crate::syntax::expressions::{binding, is_literal, unwrapped};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

pub static RULE: Rule = Rule {
    id: "assignment-in-condition",
    check: Check::Review,
    severity: Severity::Serious,
    languages: "PHP JavaScript TypeScript TSX Svelte Vue Java C# Ruby",
    page: include_str!("../../docs/rules/assignment-in-condition.md"),
    finder: Finder::Parser(find),
};

fn find(context: &Context) -> Vec<Fault> {
    context.each(Role::Branch, assignment)
}

fn assignment(branch: Node, outline: &Outline) -> Option<Fault> {
    let condition = unwrapped(branch.field("condition")?);
    // A second pair of parentheses says "on purpose", and makes this no binding.
    let (_, value) = binding(condition)?;
    // `a = 1 && b` assigns the whole conjunction.
    let mut first = value;
    while is_logical(first) {
        first = first.operands().next()?;
    }
    // Assigning the result of a call is an idiom.
    if !is_literal(first) && !is_constant(first) {
        return None;
    }
    let message =
        format!("{} assigns where a comparison is meant", quoted(outline, condition.span()));
    Some(Fault::on(condition, message))
}

fn is_constant(node: Node) -> bool {
    node.is_leaf() && node.bytes().len() > 1 && !node.text().contains(char::is_lowercase)
}

fn is_logical(node: Node) -> bool {
    node.role() == Role::Operation
        && node.children().any(|operator| matches!(operator.bytes(), b"&&" | b"||"))
}
