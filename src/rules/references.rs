//! The rules that need a project's other files. `workspace/references` finds their faults.

use super::rule::{Check, Finder, RESOLVED, Rule, Severity};

const fn rule(id: &'static str, languages: &'static str, page: &'static str) -> Rule {
    let (check, severity, finder) = (Check::Reference, Severity::Serious, Finder::Project);
    Rule { id, check, severity, languages, page, finder }
}

pub static MISSING_DEFINITION: Rule =
    rule("missing-definition", RESOLVED, include_str!("../../docs/rules/missing-definition.md"));

pub static MISSING_MODULE: Rule = rule(
    "missing-module",
    "JavaScript TypeScript TSX Svelte Vue Python",
    include_str!("../../docs/rules/missing-module.md"),
);

pub static UNDEFINED_NAME: Rule =
    rule("undefined-name", RESOLVED, include_str!("../../docs/rules/undefined-name.md"));

pub static UNLOADABLE_CLASS: Rule =
    rule("unloadable-class", "PHP", include_str!("../../docs/rules/unloadable-class.md"));

pub static WRONG_ARGUMENTS: Rule =
    rule("wrong-arguments", RESOLVED, include_str!("../../docs/rules/wrong-arguments.md"));
