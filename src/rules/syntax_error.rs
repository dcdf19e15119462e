//! Code that its compiler would refuse at once. Each language has its own judge of that.

use super::rule::{Check, Context, Fault, Finder, Rule, Severity};
use crate::base::text::{Span, essence};

pub static RULE: Rule = Rule {
    id: "syntax-error",
    check: Check::Syntax,
    severity: Severity::Serious,
    languages: "PHP JavaScript TypeScript TSX Svelte Vue Python Rust Go Java C# Ruby \
        JSON YAML TOML Shell Blade Twig",
    page: include_str!("../../docs/rules/syntax-error.md"),
    finder: Finder::Parser(find),
};

/// Later errors mostly follow from the first, so each stretch of this many lines gets one finding.
const QUIET_LINES: usize = 20;
const MAX_FINDINGS: usize = 3;

fn find(context: &Context) -> Vec<Fault> {
    let (outline, text) = (context.outline, context.outline.text());
    // Conflict markers have a rule of their own, which says more than the errors that they cause.
    if !super::conflict_marker::conflicts(outline).is_empty() {
        return Vec::new();
    }
    let mut errors = (outline.language.syntax_errors)(outline);
    errors.sort_by_key(|(span, _)| span.start);
    errors.dedup_by(|(later, _), (first, _)| {
        text.line_of(later.start) < text.line_of(first.start) + QUIET_LINES
    });
    let fault = |(span, message): (Span, String)| {
        let line = text.line(text.line_of(span.start));
        Fault::new(span, &essence(&line), message)
    };
    errors.into_iter().take(MAX_FINDINGS).map(fault).collect()
}
