//! Finds the prose in a comment, leaving out tags, directives, licences and commented-out code.

use super::sections::{self, Place};
use super::words::{decoded, prose_words};
use super::{directives, headers, labels, verbatim};
use crate::base::text::{Span, Text, is_word_char, listed, plain};
use crate::syntax::comments::Comment;

/// Consecutive lines of prose.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub text: String,
    /// Where each of its lines stands in the file.
    pub spans: Vec<Span>,
}

impl Passage {
    pub(super) fn new(text: &Text, spans: Vec<Span>) -> Self {
        let lines: Vec<_> = spans.iter().map(|span| decoded(&text.bytes()[span.clone()])).collect();
        Self { text: plain(&lines.join(" ")), spans }
    }
}

const KEYWORDS: &str = "if elif else for foreach while return import from def class function const \
    let var echo print public private protected use require include export await new throw raise \
    try catch case func fn assert";

enum Line {
    /// Ends a passage.
    Other,
    Code,
    /// Starts something, such as an annotation or an example, whose further lines are not prose.
    Opaque,
    /// Whatever else the line holds, before or after, is in no passage and parts it from its
    /// neighbour.
    Prose {
        span: Span,
        has_label: bool,
        has_directive: bool,
    },
}

pub fn passages(text: &Text, comment: &Comment) -> Vec<Passage> {
    if directives::is_notice(text, comment) || directives::is_settings(text, comment) {
        return Vec::new();
    }
    let (is_verbatim, places) = (verbatim::lines(text, comment), sections::places(text, comment));
    let is_in_header = headers::lines(text, comment, &places);
    let read = |index: usize| match places[index] {
        _ if is_verbatim[index] || is_in_header[index] => Line::Other,
        place => classify(text, comment, comment.lines[index].clone(), place),
    };
    let lines: Vec<_> = (0..comment.lines.len()).map(read).collect();
    let tally = |wanted: fn(&Line) -> bool| lines.iter().filter(|line| wanted(line)).count();
    let mostly_code = tally(|line| matches!(line, Line::Code))
        > 2 * tally(|line| matches!(line, Line::Prose { .. }));
    let mut runs: Vec<Vec<Span>> = Vec::new();
    let (mut open, mut opaque) = (false, false);
    for (line, whole) in lines.into_iter().zip(&comment.lines) {
        let content = text.slice(text.trim(whole.clone()));
        if content.is_empty() || content.starts_with('@') || labels::field(&content).is_some() {
            opaque = false;
        }
        match line {
            Line::Prose { span, has_label, has_directive } if !opaque => {
                match runs.last_mut() {
                    Some(run) if open && !has_label => run.push(span),
                    _ => runs.push(vec![span]),
                }
                open = !has_directive;
                continue;
            }
            // Words amid commented-out code are its strings and its markup.
            Line::Code if mostly_code => break,
            Line::Opaque => opaque = true,
            _ => {}
        }
        open = false;
    }
    runs.into_iter().map(|spans| Passage::new(text, spans)).collect()
}

/// Whether a line is a key with its value, and no label such as `note:` with its sentence.
fn is_setting(line: &str) -> bool {
    const LABELS: &str = "note nota notiz attention achtung ojo todo fixme remarque remark rappel \
        hinweis important importante wichtig exemple ejemplo beispiel esempio exemplo warning";
    let entry = line.trim_start_matches(['-', ' ']);
    let Some(end) = entry.find([':', '=']) else { return false };
    // French puts a blank before the colon of a label.
    let key = if entry[end..].starts_with('=') { entry[..end].trim_end() } else { &entry[..end] };
    key.starts_with(|c: char| c.is_ascii_lowercase() || c == '"')
        && !key.contains(' ')
        && !listed(LABELS, key)
}

fn classify(text: &Text, comment: &Comment, span: Span, place: Place) -> Line {
    // As in RBS's `#: (String) -> void` with its further lines, `#|`, and Flow's `/*: string */`.
    let follows_marker =
        text.bytes()[..span.start].ends_with(b"#") || span.start == comment.span.start + 2;
    let opens_type = matches!(text.bytes()[span.clone()], [b':' | b'|' | b'[', ..]);
    if follows_marker && opens_type && !comment.dialect.colon_documents {
        return Line::Opaque;
    }
    let span = text.trim(span);
    let line = in_ascii(&text.bytes()[span.clone()]);
    if place == Place::Declaration || line.starts_with("!/") || directives::is_directive(&line) {
        return Line::Other;
    }
    if comment.dialect.has_settings && is_setting(&line) {
        return Line::Other;
    }
    // A doctest, with the output that it is held against.
    if line.starts_with(">>>") {
        return Line::Opaque;
    }
    let Some(rest) = labels::description(&line, comment.dialect, place) else {
        return Line::Opaque;
    };
    let sentence = directives::before_directive(rest);
    let start = span.end - rest.len();
    let prose = start..start + before_closing_marks(sentence).len();
    let content = text.slice(prose.clone());
    let words = prose_words(&content);
    let (has_label, has_directive) = (rest.len() < line.len(), sentence.len() < rest.len());
    if !has_label && is_code(&content, words.len()) {
        Line::Code
    } else if words.is_empty() {
        Line::Other
    } else {
        Line::Prose { span: prose, has_label, has_directive }
    }
}

/// A line with an ASCII character for each byte, so that offsets in it are offsets in the file.
fn in_ascii(bytes: &[u8]) -> String {
    let mut line = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            line.push(match c {
                '’' => '\'',
                _ if c.is_ascii() => c,
                _ if c.is_uppercase() => 'X',
                _ => 'x',
            });
            line.extend(std::iter::repeat_n('x', c.len_utf8() - 1));
        }
        line.extend(std::iter::repeat_n('x', chunk.invalid().len()));
    }
    line
}

/// A line without the closing doc tag or the ruler that ends it.
fn before_closing_marks(line: &str) -> &str {
    let opens_on_this_line =
        |before: &str, name: &str| before.contains(&format!("<{}", name.trim_end_matches('>')));
    let line = match line.rsplit_once("</") {
        Some((before, name))
            if !before.contains('<')
                || (name.ends_with('>') && !opens_on_this_line(before, name)) =>
        {
            before
        }
        _ => line,
    };
    let bare = line.trim_end_matches(['-', '=', '*', '#', '/', '~']);
    if bare.ends_with(' ') || line.len() - bare.len() > 2 {
        bare.trim_ascii_end()
    } else {
        line.trim_ascii_end()
    }
}

fn is_code(line: &str, words: usize) -> bool {
    let first = line.split(|c| !is_word_char(c)).next().unwrap_or_default();
    let pieces = line
        .split(|c: char| !is_word_char(c) && c != '\'' && c != '\u{FFFD}')
        .filter(|piece| piece.contains(char::is_alphabetic))
        .count();
    let is_keyword = listed(KEYWORDS, first);
    let ends_as_code = line.ends_with([';', '{', '}', '(', '[', '>'])
        || (line.ends_with([')', ',', ']']) && line.contains(['(', '"', '=', '[']));
    let assigns = line
        .split_whitespace()
        .nth(1)
        .is_some_and(|second| second.ends_with('=') || second == "=>");
    let is_markup = line.starts_with('<') && line.ends_with('>');
    let has_call =
        line.as_bytes().windows(2).any(|pair| pair[0].is_ascii_alphanumeric() && pair[1] == b'(');
    is_markup
        || (has_call && line.ends_with([';', '{', '}']) && !line.contains("{@"))
        || (is_keyword && (line.ends_with([';', '{', ':']) || words <= 4))
        || (assigns
            && (words < 6 || ends_as_code)
            && !line
                .split_whitespace()
                .collect::<Vec<_>>()
                .windows(3)
                .any(|run| run.iter().all(|word| word.chars().all(char::is_alphabetic))))
        || (ends_as_code && words * 2 <= pieces)
}
