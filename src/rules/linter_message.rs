//! What one of the project's own linters says. `lint` runs them.

use super::rule::{ANY, Check, Finder, Rule, Severity};

pub static RULE: Rule = Rule {
    id: "linter-message",
    check: Check::Lint,
    severity: Severity::Serious,
    languages: ANY,
    page: include_str!("../../docs/rules/linter-message.md"),
    finder: Finder::Linter,
};
