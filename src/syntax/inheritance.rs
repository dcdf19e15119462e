//! Which methods override a parent's, as far as one file shows it.

use std::collections::{HashMap, HashSet};

use super::language::{Kind, Purpose};
use super::outline::Declaration;
use crate::base::text::is_word_char;

/// No hierarchy is wider and deeper than this, unless it is made to be slow.
const MAX_ANCESTORS: usize = 64;

/// The types above a type.
#[derive(Default)]
struct Ancestors {
    /// The indices of those that the file declares.
    seen: Vec<usize>,
    has_unseen: bool,
}

/// Marks the methods that a parent in the file declares too, and clears `may_override` on those
/// whose type has no parent outside it.
pub(super) fn mark_overrides(declarations: &mut [Declaration]) {
    let mut types: HashMap<String, Vec<usize>> = HashMap::new();
    let mut methods: HashMap<usize, HashSet<String>> = HashMap::new();
    for (index, declaration) in declarations.iter().enumerate() {
        let name = declaration.name.clone();
        match (declaration.kind, declaration.parent) {
            (Kind::Type | Kind::Group, _) => types.entry(name).or_default().push(index),
            (Kind::Method, Some(owner)) => _ = methods.entry(owner).or_default().insert(name),
            _ => {}
        }
    }
    let ancestors: HashMap<usize, Ancestors> =
        methods.keys().map(|&owner| (owner, ancestors_of(owner, declarations, &types))).collect();
    for method in declarations.iter_mut().filter(|it| it.kind == Kind::Method) {
        // For a method outside its type, as in Go, the language's own answer stands.
        let Some(owner) = method.parent else { continue };
        let Ancestors { seen, has_unseen } = &ancestors[&owner];
        method.may_override &= has_unseen;
        let mut inherited = seen.iter().filter_map(|ancestor| methods.get(ancestor));
        if method.purpose == Purpose::Ordinary && inherited.any(|it| it.contains(&method.name)) {
            method.purpose = Purpose::Dictated;
        }
    }
}

fn ancestors_of(
    owner: usize,
    declarations: &[Declaration],
    types: &HashMap<String, Vec<usize>>,
) -> Ancestors {
    let mut ancestors = Ancestors::default();
    let mut waiting = vec![owner];
    while let Some(child) = waiting.pop() {
        for parent in &declarations[child].parents {
            let name = unqualified(parent);
            let namesakes = types.get(name).into_iter().flatten().copied();
            let mut namesakes = namesakes.filter(|&it| it != child && it != owner).peekable();
            // `ui.Widget` need not be this file's `Widget`.
            ancestors.has_unseen |= name != parent || namesakes.peek().is_none();
            for namesake in namesakes {
                if ancestors.seen.len() == MAX_ANCESTORS {
                    return Ancestors { has_unseen: true, ..ancestors };
                }
                if !ancestors.seen.contains(&namesake) {
                    ancestors.seen.push(namesake);
                    waiting.push(namesake);
                }
            }
        }
    }
    ancestors
}

/// A type's name without its module or namespace.
pub(super) fn unqualified(name: &str) -> &str {
    name.rsplit(|c| !is_word_char(c)).next().unwrap_or(name)
}
