//! Request data that objects are rebuilt from.

use super::injection;
use super::rule::{Check, Context, Fault, Finder, Rule, Severity};
use crate::syntax::idioms::Danger;

pub static RULE: Rule = Rule {
    id: "object-injection",
    check: Check::Review,
    severity: Severity::Serious,
    languages: "PHP Python Ruby",
    page: include_str!("../../docs/rules/object-injection.md"),
    finder: Finder::Parser(find),
};

fn find(context: &Context) -> Vec<Fault> {
    injection::of_request_data(
        context.outline,
        Danger::SerializedObjects,
        "builds any object from it",
    )
}
