//! What a merge or a lazy rewrite leaves behind in place of code.

use crate::finding::{Check, Finding};
use crate::syntax::outline::Outline;
use crate::syntax::tree::Role;
use crate::text::{essence, listed, plain};

pub fn conflict_markers(outline: &Outline) -> impl Iterator<Item = Finding> {
    let text = outline.text();
    let at_line_start = |marker: &'static str, from: usize| {
        let offsets = memchr::memmem::find_iter(&text.bytes()[from..], marker).map(move |offset| from + offset);
        offsets.filter(|&offset| text.before_on_line(offset).is_empty())
    };
    let last_end = at_line_start(">>>>>>> ", 0).last().unwrap_or_default();
    // A string may hold markers as data, in a file that then still parses.
    let breaks_the_file = || {
        outline.language.grammar.is_none()
            || outline.language.embedding.is_some()
            || outline.tree.nodes().any(|node| node.role() == Role::Error)
    };
    let is_real = last_end > 0 && breaks_the_file();
    at_line_start("<<<<<<< ", 0).filter(move |&start| is_real && start < last_end).map(move |start| {
        Finding::new(
            Check::Review,
            text,
            text.line_span(text.line_of(start)),
            "conflict",
            "a merge conflict is not resolved",
        )
    })
}

/// Comments such as "... rest unchanged". Without an ellipsis, one counts only if the edit removed code,
/// which `before` shows.
pub fn placeholders(outline: &Outline, before: Option<&Outline>) -> Vec<Finding> {
    let text = outline.text();
    let lost_code = before.is_some_and(|before| before.tree.nodes().count() > outline.tree.nodes().count() + 10);
    let short = outline.comments.iter().filter(|comment| comment.span.len() < 100 && comment.lines.len() == 1);
    let finding = |comment: &crate::syntax::comments::Comment| {
        let content = plain(&text.slice(comment.lines[0].clone())).to_lowercase();
        let has_ellipsis = content.starts_with("...")
            || content.starts_with('…')
            || content.ends_with("...")
            || content.ends_with('…');
        let alone = text.before_on_line(comment.span.start).trim_ascii().len() <= 1;
        let wanted = if before.is_some() { lost_code && !has_ellipsis } else { has_ellipsis };
        let is_old = || {
            before.is_some_and(|before| {
                memchr::memmem::find(before.text().bytes(), &text.bytes()[comment.span.clone()]).is_some()
            })
        };
        (wanted && alone && stands_for_code(&content) && !is_old()).then(|| {
            Finding::new(
                Check::Review,
                text,
                comment.span.clone(),
                &essence(&content),
                "this comment stands where code was left out",
            )
        })
    };
    short.filter_map(finding).collect()
}

fn stands_for_code(comment: &str) -> bool {
    const GAP: &str = "rest existing remaining previous other original unchanged omitted same";
    const CODE: &str =
        "code method methods function functions class file implementation logic imports body cases unchanged component";
    const FILLER: &str = "the of is are as before above here remain remains stay stays keep kept goes for brevity and all \
        this left not changed no changes properties fields helper helpers";
    let words: Vec<_> = comment.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let has = |list| words.iter().any(|word| listed(list, word));
    let unknown = words.iter().filter(|word| ![GAP, CODE, FILLER].iter().any(|list| listed(list, word))).count();
    // "Other methods" alone is a heading.
    let is_heading = !comment.contains("..") && !comment.contains('…') && !has("unchanged omitted same rest existing");
    has(GAP)
        && (has(CODE) || has("before"))
        && words.len() >= 2
        && unknown <= usize::from(words.len() > 3)
        && !is_heading
}
