//! Names that a file or a namespace imports or declares twice.

use std::collections::HashSet;

use mago_syntax::cst::{Statement, Use, UseItem, UseItems, UseType};

use super::error_at;
use crate::syntax::errors::SyntaxError;

/// Each has names of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    Types,
    Functions,
    Constants,
}

/// What is declared under a condition is not among these statements, and may be there twice.
pub(super) fn errors(statements: &[Statement]) -> Vec<SyntaxError> {
    let mut errors = Vec::new();
    let (mut imported, mut declared) = (HashSet::new(), HashSet::new());
    for statement in statements {
        if let Statement::Function(function) = statement {
            let value = function.name.value;
            if !declared.insert(key(Table::Functions, value)) {
                let name = String::from_utf8_lossy(value);
                errors.push(error_at(&function.name, format!("`{name}` is already declared")));
            }
        }
        let Statement::Use(import) = statement else { continue };
        for (table, item) in items(import) {
            let alias = item.alias.as_ref().map(|alias| alias.identifier.value);
            let name = alias.unwrap_or(item.name.last_segment());
            if !imported.insert(key(table, name)) {
                let name = String::from_utf8_lossy(name);
                errors.push(error_at(item, format!("`{name}` is already imported")));
            }
        }
    }
    errors
}

/// Case matters only in the names of constants.
fn key(table: Table, name: &[u8]) -> (Table, Vec<u8>) {
    match table {
        Table::Constants => (table, name.to_vec()),
        _ => (table, name.to_ascii_lowercase()),
    }
}

fn items<'a, 'arena>(import: &'a Use<'arena>) -> Vec<(Table, &'a UseItem<'arena>)> {
    let table = |kind: Option<&UseType>| match kind {
        None => Table::Types,
        Some(UseType::Function(_)) => Table::Functions,
        Some(UseType::Const(_)) => Table::Constants,
    };
    let (kind, items) = match &import.items {
        UseItems::Sequence(all) => (None, &all.items),
        UseItems::TypedSequence(all) => (Some(&all.r#type), &all.items),
        UseItems::TypedList(all) => (Some(&all.r#type), &all.items),
        UseItems::MixedList(all) => {
            return all.items.iter().map(|it| (table(it.r#type.as_ref()), &it.item)).collect();
        }
    };
    items.iter().map(|item| (table(kind), item)).collect()
}
