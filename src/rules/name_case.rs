//! Names whose case breaks the style of the code around them.

use std::collections::HashSet;

use super::house_style::{Authority, is_judged};
use super::rule::{Check, Context, Fault, Finder, PARSED, Rule, Severity};
use crate::syntax::language::Kind;

pub static RULE: Rule = Rule {
    id: "name-case",
    check: Check::Naming,
    severity: Severity::Minor,
    languages: PARSED,
    page: include_str!("../../docs/rules/name-case.md"),
    finder: Finder::Parser(find),
};

fn find(context: &Context) -> Vec<Fault> {
    let (mut faults, mut variables) = (Vec::new(), HashSet::new());
    for declaration in context.outline.declarations.iter().filter(|it| is_judged(it)) {
        if !declaration.can_be_renamed() {
            continue;
        }
        let name = &declaration.name;
        if declaration.kind == Kind::Variable && !variables.insert(name) {
            continue;
        }
        let Some((case, authority)) = context.style.objection(declaration, context.outline) else {
            continue;
        };
        let corrected = case.apply(name);
        if corrected == *name {
            continue;
        }
        let owner = match authority {
            Authority::Config => "the configured",
            Authority::File => "this file's",
            Authority::Neighbours => "the nearby files'",
            Authority::Language => &format!("{}'s", context.outline.language.name),
        };
        let message = format!("`{name}` breaks {owner} {case}");
        let fault = Fault::new(declaration.name_span.clone(), name, message);
        faults.push(Fault { suggestion: Some(corrected), ..fault });
    }
    faults
}
