//! A bug that the model points at. `ask` asks and verifies.

use super::rule::{ANY, Check, Finder, Rule, Severity};

pub static RULE: Rule = Rule {
    id: "suspected-bug",
    check: Check::Review,
    severity: Severity::Serious,
    languages: ANY,
    page: include_str!("../../docs/rules/suspected-bug.md"),
    finder: Finder::Model,
};
