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
        // Prose that quotes a directive makes no mistake.
        if context.outline.text().before_on_line(directive.span.start).ends_with(b"`") {
            continue;
        }
        let unknown = directive.names.iter().filter_map(|name| name.verify(context.team).err());
        for mistake in directive.mistakes.into_iter().chain(unknown) {
            faults.push(Fault::new(directive.span.clone(), &mistake, mistake.clone()));
        }
    }
    faults
}
