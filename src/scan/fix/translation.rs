//! Puts a translation in place of a passage, between the comment's own markers.

use super::{Left, Splice, inert};
use crate::base::text::is_word_char;
use crate::prose::{self, Passage};
use crate::syntax::language::{DocStyle, Kind};
use crate::syntax::outline::Outline;

/// A passage of short lines is still wrapped at no fewer characters than this.
const MIN_WIDTH: usize = 60;

pub(super) fn splice(outline: &Outline, passage: &Passage, words: &str) -> Result<Splice, Left> {
    let text = outline.text();
    let (first, last) = (&passage.spans[0], &passage.spans[passage.spans.len() - 1]);
    let comment = outline.comment_from(first.start).ok_or("its comment is not found")?;
    let opening = text.slice(comment.span.start..first.start);
    let opening = opening.trim_start_matches(char::is_alphabetic);
    let mut words = inert::for_comment(words, &passage.text)?;
    if loses_its_subject(outline, &passage.text, &words) {
        return Err("it would lose the name that opens the comment");
    }
    if let Some(quotes) =
        ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quotes| opening.starts_with(quotes))
    {
        if passage.text.contains('\\') {
            return Err("the docstring holds an escape sequence");
        }
        words = inert::for_string(&words, quotes);
    } else if opening.contains("<summary>") && !passage.text.contains(['<', '&']) {
        words = inert::for_xml(&words);
    }
    // What stands between two lines is the line ending and the marker, unless it is more than that.
    let gaps: Vec<_> =
        passage.spans.windows(2).map(|pair| &text.bytes()[pair[0].end..pair[1].start]).collect();
    if gaps.iter().any(|gap| gap.iter().any(u8::is_ascii_alphanumeric)) {
        return Err("a directive stands inside the comment");
    }
    let widest = passage.spans.iter().map(ExactSizeIterator::len).max().unwrap_or(0);
    let lines = wrap(&words, if gaps.is_empty() { usize::MAX } else { widest.max(MIN_WIDTH) });
    let bytes = lines
        .iter()
        .map(String::as_bytes)
        .collect::<Vec<_>>()
        .join(gaps.first().copied().unwrap_or_default());
    Ok(Splice { span: first.start..last.end, bytes })
}

/// Where a comment opens with the name of what it describes, that name may look like a word to
/// translate.
fn loses_its_subject(outline: &Outline, original: &str, translation: &str) -> bool {
    let [before, after] =
        [original, translation].map(|text| text.split(|c| !is_word_char(c)).next());
    outline.language.docs == DocStyle::Named
        && before != after
        && outline.declarations.iter().any(|declaration| {
            declaration.kind != Kind::Variable && Some(&*declaration.name) == before
        })
}

/// Breaks only before a plain word, so that no line can open with something that has a meaning
/// there.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        let may_open = word.starts_with(char::is_alphabetic)
            && !word.ends_with(':')
            && !prose::steers_a_tool(word);
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < width || !may_open || line.ends_with('\\') => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
