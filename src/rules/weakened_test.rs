//! Tests that a change has left with nothing to check.

use std::sync::LazyLock;

use regex::Regex;

use super::revision::Revision;
use super::rule::{Check, Fault, Finder, Rule, Severity, TESTED, title_of};
use crate::base::text::{Span, is_word_char, without_spaces};
use crate::syntax::outline::Outline;
use crate::syntax::testing::{self, Test};
use crate::syntax::tree::Role;

pub static RULE: Rule = Rule {
    id: "weakened-test",
    check: Check::Shortcut,
    severity: Severity::Minor,
    languages: TESTED,
    page: include_str!("../../docs/rules/weakened-test.md"),
    finder: Finder::Change(find),
};

const MAX_ASSERTION_BYTES: usize = 80;
/// An assertion of one literal, or of two, in lower case and without blanks.
static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
    let one = r"assert[._]?(true|istrue|ok|that)?!?\(?(t,)?(true|1)";
    let two =
        r"assert[._]?(are|strict|deep)?(equals?|same|eq)?!?\(?(t,)?(true|\d+)(,|==)(true|\d+)";
    Regex::new(&format!(r"^(({one}|{two})([),;}}]|$)|expect\((true|\d+)\))")).expect("it is valid")
});

fn find(revision: &Revision, all: &[Revision]) -> Vec<Fault> {
    let (before, now) = revision.tests();
    if now.is_empty() {
        return Vec::new();
    }
    let mut faults = revision.new_faults(all, constant_assertions);
    for test in now.iter().filter(|test| test.assertions.is_empty()) {
        let earlier: Vec<_> = before.iter().filter(|it| it.title == test.title).collect();
        if earlier.iter().all(|it| !it.assertions.is_empty())
            && earlier.first().is_some_and(|it| !has_new_helper(&revision.now, test, it))
        {
            let message = format!("{} no longer asserts anything", title_of(&revision.now, test));
            faults.push(Fault::new(test.span.clone(), &test.title, message));
        }
    }
    faults
}

fn constant_assertions(outline: &Outline) -> Vec<Fault> {
    let text = outline.text();
    let is_constant = |word: &&Span| {
        let end =
            text.line_span(text.line_of(word.start)).end.min(word.start + MAX_ASSERTION_BYTES);
        CONSTANT.is_match(&without_spaces(&text.slice(word.start..end)).to_lowercase())
    };
    let mut faults = Vec::new();
    for test in testing::tests(outline) {
        if let Some(span) = test.assertions.iter().find(is_constant) {
            let message = format!("{} asserts a constant", title_of(outline, &test));
            faults.push(Fault::new(span.clone(), "constant", message));
        }
    }
    faults
}

/// Whether a test now calls a function of the file's, or an imported one, that may assert for it.
fn has_new_helper(outline: &Outline, test: &Test, earlier: &Test) -> bool {
    let calls = test.tokens.array_windows().filter(|[_, next]| next == "(" || next == "!");
    let mut names = calls.map(|[name, _]| name).filter(|name| name.starts_with(is_word_char));
    names.any(|name| {
        let mut imports = outline.tree.nodes().filter(|node| node.role() == Role::Import);
        !earlier.tokens.contains(name)
            && (outline.declarations.iter().any(|it| it.name == *name)
                || imports.any(|import| import.tokens().any(|token| token.text() == **name)))
    })
}
