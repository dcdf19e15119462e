//! Finds fixed spellings, such as `dd(` or `it.skip`, in code.

use super::outline::Outline;
use crate::base::text::{Span, is_word_char};

/// The places of blank-separated spellings. One that is a plain word must open a statement.
pub fn find(outline: &Outline, spellings: &'static str) -> Vec<(Span, &'static str)> {
    let mut found = Vec::new();
    for spelling in spellings.split_ascii_whitespace() {
        for start in memchr::memmem::find_iter(outline.text().bytes(), spelling) {
            let span = start..start + spelling.len();
            let is_declared = || outline.enclosing(start).any(|it| it.name_span.start == start);
            if is_whole(outline, &span, spelling)
                && !outline.tree.is_literal_at(start)
                && !is_declared()
            {
                found.push((span, spelling));
            }
        }
    }
    found.sort_by_key(|(span, _)| span.start);
    found
}

fn is_whole(outline: &Outline, span: &Span, spelling: &str) -> bool {
    let text = outline.text();
    let (before, after) = (text.before_on_line(span.start), &text.bytes()[span.end..]);
    let is_word = |byte: &u8| is_word_char(char::from(*byte));
    let is_member = before.last().is_some_and(|byte| is_word(byte) || b".$>:@".contains(byte));
    let is_decorator = before.trim_ascii_start() == b"@";
    if (spelling.starts_with(is_word_char) && is_member && !is_decorator)
        || (spelling.ends_with(is_word_char) && after.first().is_some_and(is_word))
    {
        return false;
    }
    if !spelling.chars().all(is_word_char) {
        return true;
    }
    let opens = before.trim_ascii_end().last().is_none_or(|byte| b";{)".contains(byte));
    let next = after.iter().find(|byte| **byte != b' ');
    opens && next.is_none_or(|byte| !b"=.:,[<|".contains(byte))
}
