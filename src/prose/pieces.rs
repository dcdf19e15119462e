//! Cuts a foreign passage into the pieces that can each be translated, and wrapped anew, as one
//! text.
//! Directives, labels, tables and lines in the target language are in none, so they keep their
//! place.

use super::{HumanLanguage, PROBABLY_FOREIGN, Passage, foreignness, openings};
use crate::base::text::{Span, Text};
use crate::syntax::case::has_hump;

/// After a label, fewer words than this are a type or a value, and not the start of a sentence.
const MIN_WRAPPED_WORDS: usize = 4;

/// A line this long may have been wrapped before a capital, as of a name or a German noun.
const MIN_WRAPPED_COLUMNS: usize = 60;

pub fn pieces(text: &Text, passage: &Passage, target: HumanLanguage) -> Vec<Passage> {
    let mut runs: Vec<Vec<Span>> = Vec::new();
    let mut is_open = false;
    for line in &passage.spans {
        let label = label(&text.bytes()[line.clone()]);
        let kept = label
            .filter(|(name, _)| !is_foreign_word(name, target))
            .map_or(0, |(_, length)| length);
        let directive = openings::directive_length(&text.slice(line.clone()), target);
        let has_opening = label.is_some() || directive > 0;
        let span = text.trim(line.start + kept.max(directive)..line.end);
        let words = text.slice(span.clone());
        let is_native = passage.spans.len() > 1 && foreignness(&words, target) <= -PROBABLY_FOREIGN;
        if span.is_empty()
            || is_native
            || (is_row(&words) && (passage.spans.len() > 1 || words.starts_with('-')))
        {
            is_open = false;
            continue;
        }
        let is_heading = is_heading(text.before_on_line(span.start));
        match runs.last_mut() {
            Some(run) if is_open && !has_opening && continues(text, &run[run.len() - 1], &span) => {
                run.push(span)
            }
            _ => runs.push(vec![span]),
        }
        is_open = !is_heading && (!has_opening || words.split(' ').count() >= MIN_WRAPPED_WORDS);
    }
    // A word on a line of its own names a parameter or a type.
    let is_name = |piece: &Passage| {
        passage.spans.len() > 1 && !piece.text.contains([' ', ':']) && piece.text.is_ascii()
    };
    let pieces = runs.into_iter().map(|spans| Passage::new(text, spans));
    pieces
        .filter(|piece| !is_name(piece) && foreignness(&piece.text, target) >= PROBABLY_FOREIGN)
        .collect()
}

/// The word that opens a line such as `Returns:` or `price : float`, and the length up to the end
/// of its colon.
fn label(line: &[u8]) -> Option<(&[u8], usize)> {
    let colon = memchr::memchr(b':', line)?;
    let name = line[..colon].trim_ascii_end();
    let is_word = !name.is_empty() && !name.iter().any(u8::is_ascii_whitespace);
    (is_word && line.get(colon + 1).is_none_or(u8::is_ascii_whitespace))
        .then_some((name, colon + 1))
}

/// Whether a label is part of the sentence, rather than the name of a parameter, a type or a
/// section.
fn is_foreign_word(label: &[u8], target: HumanLanguage) -> bool {
    let word = String::from_utf8_lossy(label);
    let is_capitalised = word.starts_with(char::is_uppercase)
        && word.contains(char::is_lowercase)
        && !has_hump(&word);
    (is_capitalised || !word.is_ascii()) && foreignness(&word, target) >= PROBABLY_FOREIGN
}

/// Whether a line is set in columns, as in a table or a list of options.
fn is_row(line: &str) -> bool {
    line.starts_with('|')
        || line.contains(" | ")
        || line.contains('\t')
        || line.replace(".  ", ". ").contains("  ")
}

/// Whether Markdown's `#` stands between the comment's own marker and the text.
fn is_heading(before: &[u8]) -> bool {
    let last = before.trim_ascii().rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
    last.starts_with(b"#") && before.trim_ascii().len() > last.len()
}

/// Whether the break between two lines is only where a sentence was wrapped.
fn continues(text: &Text, above: &Span, below: &Span) -> bool {
    let [before_above, before_below] = [above, below].map(|span| text.before_on_line(span.start));
    let is_aligned = before_above.trim_ascii() != before_below.trim_ascii()
        || before_above.len() == before_below.len();
    let (end, start) = (text.slice(above.clone()), text.slice(below.clone()));
    let is_full = before_above.len() + above.len() >= MIN_WRAPPED_COLUMNS
        && !end.ends_with(['.', '!', '?', '。']);
    let goes_on = match start.chars().next() {
        Some('-' | '<' | '[' | '#' | '=' | '>') => false,
        Some(first) if first.is_uppercase() => is_full || end.ends_with(','),
        _ => true,
    };
    is_aligned && goes_on && !end.ends_with(':')
}
