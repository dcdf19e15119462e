//! Request data that is run as code, or that chooses the file to run.

use super::injection;
use super::rule::{Check, Context, Fault, Finder, Rule, Severity};
use crate::syntax::idioms::Danger;

pub static RULE: Rule = Rule {
    id: "code-injection",
    check: Check::Review,
    severity: Severity::Serious,
    languages: "PHP JavaScript TypeScript TSX Svelte Vue Python Ruby",
    page: include_str!("../../docs/rules/code-injection.md"),
    finder: Finder::Parser(find),
};

fn find(context: &Context) -> Vec<Fault> {
    injection::of_request_data(context.outline, Danger::Code, "lets its sender choose what runs")
}
