//! Public declarations without documentation, whose callers must read their bodies.

use std::collections::HashSet;

use crate::finding::{Check, Finding};
use crate::syntax::language::{Kind, Purpose};
use crate::syntax::outline::{Declaration, Outline};

pub(super) fn check(outline: &Outline) -> Vec<Finding> {
    // Overloads share a name and stand side by side; one docstring serves them all.
    let documented = outline.declarations.iter().filter(|declaration| declaration.documented && !declaration.local);
    let mut served: HashSet<_> = documented.map(family).collect();
    let lacking =
        outline.declarations.iter().filter(|declaration| needs_docs(declaration) && served.insert(family(declaration)));
    let finding = |declaration: &Declaration| {
        let message = format!("`{}` has no docstring", declaration.name);
        Finding::new(Check::Docstring, outline.text(), declaration.name_span.clone(), &declaration.name, &message)
    };
    lacking.map(finding).collect()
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
