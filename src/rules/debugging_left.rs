//! Breakpoints and dumps that a change has left in.

use super::revision::Revision;
use super::rule::{Check, Fault, Finder, PARSED, Rule, Severity};
use crate::syntax::outline::Outline;
use crate::syntax::spellings;

pub static RULE: Rule = Rule {
    id: "debugging-left",
    check: Check::Shortcut,
    severity: Severity::Minor,
    languages: PARSED,
    page: include_str!("../../docs/rules/debugging-left.md"),
    finder: Finder::Change(find),
};

fn find(revision: &Revision, all: &[Revision]) -> Vec<Fault> {
    revision.new_faults(all, debugging)
}

fn debugging(outline: &Outline) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (span, spelling) in spellings::find(outline, outline.language.idioms.debugging) {
        let name = spelling.trim_start_matches("->").trim_end_matches(['(', ')']);
        // The file may have a function of its own by that name.
        if !outline.declarations.iter().any(|it| it.name == name && it.parent.is_none()) {
            faults.push(Fault::new(span, name, format!("`{name}` is left from debugging")));
        }
    }
    faults
}
