//! Public declarations without documentation, whose callers must read their bodies.

use std::collections::HashSet;

use super::rule::{Check, Context, Fault, Finder, PARSED, Rule, Severity};
use crate::base::text::Text;
use crate::prose;
use crate::syntax::language::{Kind, Purpose};
use crate::syntax::outline::Declaration;

pub static RULE: Rule = Rule {
    id: "missing-docstring",
    check: Check::Docstring,
    severity: Severity::Minor,
    languages: PARSED,
    page: include_str!("../../docs/rules/missing-docstring.md"),
    finder: Finder::Parser(find),
};

fn find(context: &Context) -> Vec<Fault> {
    let outline = context.outline;
    // Overloads share a name and stand side by side; one docstring serves them all.
    let documented = outline
        .declarations
        .iter()
        .filter(|declaration| !declaration.local && is_documented(declaration, outline.text()));
    let mut served: HashSet<_> = documented.map(family).collect();
    let lacking = outline
        .declarations
        .iter()
        .filter(|declaration| needs_docs(declaration) && served.insert(family(declaration)));
    let fault = |declaration: &Declaration| {
        let message = format!("`{}` has no docstring", declaration.name);
        Fault::new(declaration.name_span.clone(), &declaration.name, message)
    };
    lacking.map(fault).collect()
}

/// A comment that only speaks to tools tells a caller nothing.
fn is_documented(declaration: &Declaration, text: &Text) -> bool {
    declaration.docs.iter().any(|span| !prose::is_only_for_tools(&text.slice(span.clone())))
}

fn needs_docs(declaration: &Declaration) -> bool {
    !matches!(declaration.kind, Kind::Variable | Kind::Group)
        && declaration.public
        && declaration.purpose == Purpose::Ordinary
        && !declaration.accessor
}

/// What overloads have in common. A method outside its type, as in Go, stands alone.
fn family(declaration: &Declaration) -> (Option<usize>, Kind, &str) {
    let detached = declaration.kind == Kind::Method && declaration.parent.is_none();
    let place = if detached { Some(declaration.span.start) } else { declaration.parent };
    (place, declaration.kind, &declaration.name)
}
