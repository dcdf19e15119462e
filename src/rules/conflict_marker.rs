//! What an unfinished merge leaves behind.

use super::rule::{ANY, Check, Context, Fault, Finder, Rule, Severity};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

pub static RULE: Rule = Rule {
    id: "conflict-marker",
    check: Check::Review,
    severity: Severity::Serious,
    languages: ANY,
    page: include_str!("../../docs/rules/conflict-marker.md"),
    finder: Finder::Parser(find),
};

fn find(context: &Context) -> Vec<Fault> {
    let text = context.outline.text();
    let fault = |start| {
        let line = text.line_span(text.line_of(start));
        Fault::new(line, "conflict", "a merge conflict is not resolved".to_owned())
    };
    conflicts(context.outline).into_iter().map(fault).collect()
}

/// Where each conflict starts.
pub fn conflicts(outline: &Outline) -> Vec<usize> {
    let text = outline.text();
    let at_line_start = |marker: &'static str| {
        memchr::memmem::find_iter(text.bytes(), marker)
            .filter(|&offset| text.before_on_line(offset).is_empty())
    };
    let Some(last_end) = at_line_start(">>>>>>> ").last() else { return Vec::new() };
    // A string may hold markers as data, in a file that then still parses.
    let is_all_code = outline.language.grammar.is_some() && outline.language.embedding.is_none();
    let is_in_string = match outline.language.format {
        Some(format) => format.has_raw_strings && outline.reading.error.is_none(),
        None => is_all_code && !outline.tree.nodes().any(|node| node.role() == Role::Error),
    };
    if is_in_string {
        return Vec::new();
    }
    let starts: Vec<_> = at_line_start("<<<<<<< ").filter(|&start| start < last_end).collect();
    // Or in a file where the grammar stumbles over something else.
    if starts.iter().all(|&start| is_data(outline, start)) {
        return Vec::new();
    }
    starts
}

/// Markers in a component's markup or style are a conflict, though they are no code.
fn is_data(outline: &Outline, marker: usize) -> bool {
    let is_markup = |node: Node| node.role() == Role::Markup;
    outline.tree.is_literal_at(marker)
        && !outline.tree.node_before(marker + 1).is_some_and(is_markup)
}
