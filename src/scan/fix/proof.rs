//! Shows that a rewrite changed nothing but prose.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Splice;
use crate::base::text::{Span, Text};
use crate::prose;
use crate::syntax::comments;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

/// Parses the new text, and fails unless its code is read as the old one's is.
pub(super) fn same_code(old: &Outline, new: Text) -> Result<Outline> {
    let new = Outline::new(Path::new(""), new, old.language)?;
    // A template's tree has no comments of its format; its tokens hold them as text.
    let is_same = if old.reading.comments.is_empty() {
        new.reading.comments.is_empty() && code(old).eq(code(&new))
    } else {
        between_comments(old).eq(between_comments(&new))
    };
    ensure!(is_same, "the new comments would change how the code is read");
    Ok(new)
}

fn between_comments(outline: &Outline) -> impl Iterator<Item = &[u8]> {
    let bytes = outline.text().bytes();
    let starts = std::iter::once(0).chain(outline.comments.iter().map(|it| it.span.end));
    let ends = outline.comments.iter().map(|it| it.span.start).chain([bytes.len()]);
    starts.zip(ends).map(|(start, end)| &bytes[start..end])
}

/// The tree without its comments: each node's kind and number of children, and each token's bytes.
fn code(outline: &Outline) -> impl Iterator<Item = (&str, usize, Option<&[u8]>)> {
    let is_code = |node: &Node| node.role() != Role::Comment;
    outline.tree.nodes().filter(is_code).map(move |node| {
        (node.kind(), node.children().filter(is_code).count(), node.is_leaf().then(|| node.bytes()))
    })
}

/// Fails unless all in the old comments that is not for translating stands in the new text, byte
/// for byte.
pub(super) fn same_protected_text(old: &Outline, new: &Text, splices: &[Splice]) -> Result<()> {
    let live =
        old.comments.iter().filter(|comment| old.live_docs().comments.contains(&comment.span.end));
    for span in not_prose(old).into_iter().chain(live.map(|comment| comment.span.clone())) {
        let start = super::moved(splices, span.start);
        ensure!(
            new.bytes().get(start..start + span.len()) == Some(&old.text().bytes()[span.clone()]),
            "the new comments would change what a program reads on line {}",
            old.text().line_of(span.start)
        );
    }
    Ok(())
}

/// What the comments hold besides their markers and their prose: tags, types, directives, notices,
/// code and data.
pub(super) fn not_prose(outline: &Outline) -> Vec<Span> {
    let text = outline.text();
    let mut spans = Vec::new();
    // The outline leaves out the comments that are code to a toolchain.
    for comment in
        comments::collect(&outline.tree, &outline.reading.comments, outline.language.dialect)
    {
        let is_code = outline
            .comment_from(comment.span.start)
            .is_none_or(|listed| listed.span != comment.span);
        let passages = if is_code { Vec::new() } else { prose::passages(text, &comment) };
        let mut prose = passages.into_iter().flat_map(|passage| passage.spans).peekable();
        for line in comment.lines {
            match prose.next_if(|span| span.end <= line.end) {
                Some(span) => spans.extend([line.start..span.start, span.end..line.end]),
                None => spans.push(line),
            }
        }
    }
    spans.into_iter().map(|span| text.trim(span)).filter(|span| !span.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::languages;

    #[test]
    fn a_splice_may_replace_prose_and_nothing_else() {
        let source = "<?php\n/** @return Facture la facture # noqa */\n";
        let language = languages::ALL.iter().find(|language| language.name == "PHP").unwrap();
        let old = Outline::new(Path::new(""), Text::new(source), language).unwrap();
        for (replaced, is_allowed) in
            [("la facture", true), ("Facture la facture", false), ("facture # noqa", false)]
        {
            let start = source.find(replaced).unwrap();
            let splices =
                [Splice { span: start..start + replaced.len(), bytes: b"the invoice".to_vec() }];
            let new = super::super::apply(old.text(), &splices).unwrap();
            assert_eq!(same_protected_text(&old, &new, &splices).is_ok(), is_allowed, "{replaced}");
        }
    }
}
