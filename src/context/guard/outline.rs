//! A large file's declarations with their lines, in few characters.

use std::path::Path;

use crate::base::text::{Text, plain, shorten};
use crate::syntax::language::{Kind, Language};
use crate::syntax::outline::Outline;

const MAX_NAME_CHARS: usize = 60;
const MAX_CHARS: usize = 3_200;

struct Entry {
    name: String,
    first: usize,
    last: usize,
    is_container: bool,
}

/// One row for each class or module, with its members.
pub(super) fn rows(text: Text, language: &'static Language) -> Vec<String> {
    let mut entries = Outline::new(Path::new(""), text, language)
        .map(|outline| entries(&outline))
        .unwrap_or_default();
    let total = entries.len();
    let length = |entries: &[Entry], with_ends| {
        entries.iter().map(|entry| render(entry, with_ends).len() + 2).sum::<usize>()
    };
    // First the last lines go, which the next entry implies; then the smallest declarations.
    let with_ends = length(&entries, true) <= MAX_CHARS;
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.last - entry.first));
    let mut used = 0;
    entries.retain(|entry| {
        used += length(std::slice::from_ref(entry), with_ends);
        used <= MAX_CHARS
    });
    entries.sort_by_key(|entry| (entry.first, !entry.is_container));
    let mut rows: Vec<String> = Vec::new();
    for entry in &entries {
        match rows.last_mut() {
            Some(row) if !entry.is_container => *row += &format!(", {}", render(entry, with_ends)),
            _ => rows.push(render(entry, with_ends)),
        }
    }
    if entries.len() < total {
        rows.push(format!("{} smaller declarations are not listed.", total - entries.len()));
    }
    rows
}

fn entries(outline: &Outline) -> Vec<Entry> {
    let declarations = outline
        .declarations
        .iter()
        .filter(|declaration| !declaration.local && declaration.kind != Kind::Variable);
    let entry = |declaration: &crate::syntax::outline::Declaration| {
        let lines = outline.text().lines_of(&declaration.span);
        let name = shorten(&plain(&declaration.name), MAX_NAME_CHARS);
        Entry {
            name,
            first: lines.start,
            last: lines.end - 1,
            is_container: !declaration.kind.is_callable(),
        }
    };
    declarations.map(entry).collect()
}

fn render(entry: &Entry, with_end: bool) -> String {
    let Entry { name, first, last, is_container } = entry;
    if with_end || *is_container {
        format!("{name} {first}-{last}")
    } else {
        format!("{name} {first}")
    }
}
