//! Comments such as "... rest unchanged", which a lazy rewrite leaves in place of code.

use super::rule::{Check, Context, Fault, Finder, PARSED, Rule, Severity};
use crate::base::text::{Text, essence, listed, plain};
use crate::syntax::comments::Comment;
use crate::syntax::outline::Outline;

pub static RULE: Rule = Rule {
    id: "placeholder-comment",
    check: Check::Review,
    severity: Severity::Serious,
    languages: PARSED,
    page: include_str!("../../docs/rules/placeholder-comment.md"),
    finder: Finder::Parser(find),
};

const MAX_COMMENT_BYTES: usize = 100;
/// An edit has removed code if the tree lost more nodes than this.
const LOST_NODES: usize = 10;

fn find(context: &Context) -> Vec<Fault> {
    placeholders(context.outline, |_, words| has_ellipsis(words))
}

/// Without an ellipsis, a comment counts only if it came with an edit that removed code.
pub fn in_place_of_removed_code(now: &Outline, before: &Outline) -> Vec<Fault> {
    if before.tree.nodes().count() <= now.tree.nodes().count() + LOST_NODES {
        return Vec::new();
    }
    placeholders(now, |comment, words| {
        let written = &now.text().bytes()[comment.span.clone()];
        !has_ellipsis(words) && memchr::memmem::find(before.text().bytes(), written).is_none()
    })
}

fn placeholders(outline: &Outline, is_wanted: impl Fn(&Comment, &str) -> bool) -> Vec<Fault> {
    let mut faults = Vec::new();
    for comment in &outline.comments {
        let Some(words) = lone_line(outline.text(), comment) else { continue };
        if stands_for_code(&words) && is_wanted(comment, &words) {
            let message = "this comment stands where code was left out".to_owned();
            faults.push(Fault::new(comment.span.clone(), &essence(&words), message));
        }
    }
    faults
}

/// The words of a short comment that has a line to itself, in lower case.
fn lone_line(text: &Text, comment: &Comment) -> Option<String> {
    let [line] = &comment.lines[..] else { return None };
    // JSX puts a brace before it.
    let stands_alone = text.before_on_line(comment.span.start).trim_ascii().len() <= 1;
    if comment.span.len() >= MAX_COMMENT_BYTES || !stands_alone {
        return None;
    }
    Some(plain(&text.slice(line.clone())).to_lowercase())
}

fn has_ellipsis(words: &str) -> bool {
    ["...", "…"].iter().any(|dots| words.starts_with(dots) || words.ends_with(dots))
}

fn stands_for_code(comment: &str) -> bool {
    const GAP: &str = "rest existing remaining previous other original unchanged omitted same";
    const CODE: &str = "code method methods function functions class file implementation logic \
        imports body cases unchanged component";
    const FILLER: &str = "the of is are as before above here remain remains stay stays keep kept \
        goes for brevity and all this left not changed no changes properties fields helper helpers";
    let words: Vec<_> =
        comment.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let has = |list| words.iter().any(|word| listed(list, word));
    let unknown = words
        .iter()
        .filter(|word| ![GAP, CODE, FILLER].iter().any(|list| listed(list, word)))
        .count();
    // "Other methods" alone is a heading.
    let is_heading = !comment.contains("..")
        && !comment.contains('…')
        && !has("unchanged omitted same rest existing");
    has(GAP)
        && (has(CODE) || has("before"))
        && words.len() >= 2
        && unknown <= usize::from(words.len() > 3)
        && !is_heading
}
