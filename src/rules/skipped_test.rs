//! Tests that a change has switched off, or has made the only ones to run.

use super::revision::Revision;
use super::rule::{Check, Fault, Finder, Rule, Severity, TESTED};
use crate::syntax::outline::Outline;
use crate::syntax::spellings;
use crate::syntax::tree::Role;

pub static RULE: Rule = Rule {
    id: "skipped-test",
    check: Check::Shortcut,
    severity: Severity::Minor,
    languages: TESTED,
    page: include_str!("../../docs/rules/skipped-test.md"),
    finder: Finder::Change(find),
};

fn find(revision: &Revision, all: &[Revision]) -> Vec<Fault> {
    if !revision.now.is_test && revision.tests().1.is_empty() {
        return Vec::new();
    }
    revision.new_faults(all, marks)
}

fn marks(outline: &Outline) -> Vec<Fault> {
    let idioms = outline.language.idioms;
    let mut faults = Vec::new();
    for (list, effect) in
        [(idioms.skipping, "skips a test"), (idioms.focusing, "skips all other tests")]
    {
        for (span, spelling) in spellings::find(outline, list) {
            if !is_conditional(outline, span.start) {
                let name = spelling.trim_start_matches(['-', '>', ':', '#', '[', '@']);
                let name = name.trim_end_matches(['(', ')', '\'', '"']);
                faults.push(Fault::new(span, name, format!("`{name}` {effect}")));
            }
        }
    }
    faults
}

/// A test that needs a database or a platform says so.
fn is_conditional(outline: &Outline, offset: usize) -> bool {
    let mut around = outline.tree.node_before(offset + 1).into_iter().flat_map(|it| it.ancestors());
    around.any(|outer| outer.role() == Role::Catch || outer.field("condition").is_some())
}
