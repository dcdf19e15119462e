//! Request data that is printed into a page as it came.

use super::injection;
use super::rule::{Check, Context, Fault, Finder, Rule, Severity};
use crate::syntax::idioms::Danger;

pub static RULE: Rule = Rule {
    id: "html-injection",
    check: Check::Review,
    severity: Severity::Serious,
    languages: "PHP",
    page: include_str!("../../docs/rules/html-injection.md"),
    finder: Finder::Parser(find),
};

fn find(context: &Context) -> Vec<Fault> {
    injection::of_request_data(context.outline, Danger::Html, "prints it without escaping")
}
