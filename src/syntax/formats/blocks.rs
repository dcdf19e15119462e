//! Pairs the tags that open and close a template's blocks.

use crate::base::text::{Span, Text, listed};
use crate::syntax::errors::SyntaxError;

pub(super) struct Tag {
    pub span: Span,
    /// As a message shows it.
    pub label: String,
    pub step: Step,
    /// Whether it may belong to a block of the project's own, which is not followed here.
    pub may_be_foreign: bool,
}

/// Each names the kinds of block that it is about, blank-separated.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Open(&'static str),
    /// As `else` does.
    Divide(&'static str),
    Close(&'static str),
}

/// The first tag without a partner.
pub(super) fn unpaired<'a>(
    text: &Text,
    tags: impl IntoIterator<Item = &'a Tag>,
) -> Option<SyntaxError> {
    let mut open: Vec<(&Tag, &str)> = Vec::new();
    // The blocks that were closed further left than they were opened, with another's tag perhaps.
    let mut suspects: Vec<(&Tag, &str)> = Vec::new();
    for tag in tags {
        let kinds = match tag.step {
            Step::Open(kind) => {
                open.push((tag, kind));
                continue;
            }
            Step::Divide(kinds) | Step::Close(kinds) => kinds,
        };
        let fits = |(_, kind): &(&Tag, &str)| listed(kinds, kind);
        match open.last().copied() {
            Some(block) if fits(&block) => {
                if indentation(text, tag) < indentation(text, block.0) {
                    suspects.push(block);
                }
                if matches!(tag.step, Step::Close(_)) {
                    open.pop();
                }
            }
            _ if tag.may_be_foreign => {}
            Some(block) if indentation(text, tag) <= indentation(text, block.0) => {
                let is_misspelt = indentation(text, tag) == indentation(text, block.0);
                let is_left_open = is_misspelt || open.iter().any(fits);
                return Some(if is_left_open { left_open(block, &suspects) } else { stray(tag) });
            }
            _ => return Some(stray(tag)),
        }
    }
    Some(left_open(open.pop()?, &suspects))
}

fn indentation(text: &Text, tag: &Tag) -> usize {
    super::indentation_at(text, tag.span.start)
}

/// Blames the block, or a suspect of its kind inside it that has taken its end.
fn left_open((opener, kind): (&Tag, &str), suspects: &[(&Tag, &str)]) -> SyntaxError {
    let is_inside = |(tag, own): &&(&Tag, &str)| *own == kind && tag.span.start > opener.span.start;
    let tag = suspects.iter().find(is_inside).map_or(opener, |(tag, _)| tag);
    (tag.span.clone(), format!("`{}` is never closed", tag.label))
}

fn stray(tag: &Tag) -> SyntaxError {
    let fault = match tag.step {
        Step::Close(_) => "closes nothing",
        _ => "is in no block that it can continue",
    };
    (tag.span.clone(), format!("`{}` {fault}", tag.label))
}

/// The entry of a blank-separated list that is this word.
pub(super) fn entry(list: &'static str, word: &str) -> Option<&'static str> {
    list.split_ascii_whitespace().find(|entry| *entry == word)
}

/// The HTML comments of a template in which nothing runs, so that they are prose alone.
pub(super) fn inert_html_comment(bytes: &[u8], start: usize) -> Option<Span> {
    let mut at = start + "<!--".len();
    loop {
        match bytes.get(at..)? {
            [b'-', b'-', b'>', ..] => return Some(start..at + "-->".len()),
            [b'{', b'{' | b'%' | b'#' | b'!', ..] | [b'<', b'?' | b'!', ..] => return None,
            [b'<', b'x', b'-' | b':', ..] => return None,
            [before, b'@', ..] if !super::is_word_byte(before) => return None,
            _ => at += 1,
        }
    }
}
