//! A name that the model objects to. `ask` asks and verifies.

use super::rule::{Check, Finder, PARSED, Rule, Severity};

pub static RULE: Rule = Rule {
    id: "misleading-name",
    check: Check::Naming,
    severity: Severity::Minor,
    languages: PARSED,
    page: include_str!("../../docs/rules/misleading-name.md"),
    finder: Finder::Model,
};
