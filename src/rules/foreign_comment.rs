//! Comments that are not in the project's language.

use super::rule::{Check, Context, Fault, Finder, Rule, Severity};
use crate::base::text::{Text, essence};
use crate::prose::{self, HumanLanguage, PROBABLY_FOREIGN, Passage, SURELY_FOREIGN};
use crate::syntax::comments::Comment;
use crate::syntax::outline::Outline;

pub static RULE: Rule = Rule {
    id: "foreign-comment",
    check: Check::Translate,
    severity: Severity::Minor,
    languages: "PHP JavaScript TypeScript TSX Svelte Vue Python Rust Go Java C# Ruby \
        JSON YAML TOML Shell Blade Twig SQL",
    page: include_str!("../../docs/rules/foreign-comment.md"),
    finder: Finder::Parser(find),
};

fn find(context: &Context) -> Vec<Fault> {
    foreign_comments(context.outline, context.target_language)
}

pub fn foreign_comments(outline: &Outline, target: HumanLanguage) -> Vec<Fault> {
    let text = outline.text();
    let comments: Vec<_> = outline
        .comments
        .iter()
        .map(|comment| (comment, weighed_passages(text, comment, target)))
        .collect();
    let weights = || comments.iter().flat_map(|(_, passages)| passages).map(|(weight, _)| *weight);
    // A short comment is more likely foreign in a file where foreign comments are no exception.
    let foreign = weights().filter(|&weight| weight >= 2.0 * SURELY_FOREIGN).count();
    let native = weights().filter(|&weight| weight <= -2.0 * SURELY_FOREIGN).count();
    let threshold =
        if foreign > 0 && foreign * 2 >= native { PROBABLY_FOREIGN } else { SURELY_FOREIGN };
    let mut faults = Vec::new();
    for (comment, passages) in &comments {
        let foreign: Vec<_> =
            passages.iter().filter(|(weight, _)| *weight >= threshold).map(|(_, it)| it).collect();
        let Some(first) = foreign.first() else { continue };
        let subject: String = foreign.iter().map(|passage| essence(&passage.text)).collect();
        let mut message = format!("the comment is not in {target}");
        if outline.live_docs().comments.contains(&comment.span.end) {
            message += ", but the program may read or print it";
        }
        faults.push(Fault::new(first.spans[0].start..comment.span.end, &subject, message));
    }
    faults
}

/// The passages to translate in the comment that a finding starts in. One that the program reads
/// has none.
pub fn foreign_passages(outline: &Outline, start: usize, target: HumanLanguage) -> Vec<Passage> {
    let Some(comment) = outline.comment_from(start) else { return Vec::new() };
    if outline.live_docs().comments.contains(&comment.span.end) {
        return Vec::new();
    }
    let passages = weighed_passages(outline.text(), comment, target).into_iter();
    let foreign = passages.filter(|(weight, _)| *weight >= PROBABLY_FOREIGN);
    foreign.flat_map(|(_, passage)| prose::pieces(outline.text(), &passage, target)).collect()
}

fn weighed_passages(text: &Text, comment: &Comment, target: HumanLanguage) -> Vec<(f64, Passage)> {
    prose::passages(text, comment)
        .into_iter()
        .map(|passage| (prose::foreignness(&passage.text, target), passage))
        .collect()
}
