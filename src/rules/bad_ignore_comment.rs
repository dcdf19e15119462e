//! An ignore comment that silences less than its author thinks.

use super::ignore;
use super::rule::{ANY, Check, Context, Fault, Finder, Rule, Severity};

pub static RULE: Rule = Rule {
    id: "bad-ignore-comment",
    check: Check::Lint,
    severity: Severity::Minor,
    languages: ANY,
    page: include_str!("../../docs/rules/bad-ignore-comment.md"),
    finder: Finder::Parser(find),
};

fn find(context: &Context) -> Vec<Fault> {
    let mut faults = Vec::new();
    for directive in ignore::directives(context.outline) {
        for mistake in directive.mistakes {
            faults.push(Fault::new(directive.span.clone(), &mistake, mistake.clone()));
        }
    }
    faults
}
