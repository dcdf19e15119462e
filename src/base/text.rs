//! Source text as it was saved, and the helpers that make foreign text safe to show.

use std::borrow::Cow;
use std::char::REPLACEMENT_CHARACTER;
use std::ops::Range;
use std::sync::OnceLock;

/// A range of bytes in a [`Text`].
pub type Span = Range<usize>;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// The bytes of a file, indexed by line. Lines count from 1.
#[derive(Clone, Debug)]
pub struct Text {
    bytes: Vec<u8>,
    line_starts: Vec<usize>,
    secrets: OnceLock<Vec<Span>>,
}

impl Text {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        let first = bytes.len() - without_mark(&bytes).len();
        let rest = memchr::memchr_iter(b'\n', &bytes).map(|end| end + 1);
        let line_starts =
            std::iter::once(first).chain(rest.filter(|&start| start < bytes.len())).collect();
        Self { bytes, line_starts, secrets: OnceLock::new() }
    }

    /// Where the secrets are. `find` runs once, since every finding and every line of a prompt
    /// asks.
    pub fn secrets(&self, find: fn(&[u8]) -> Vec<Span>) -> &[Span] {
        self.secrets.get_or_init(|| find(&self.bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn slice(&self, span: Span) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes[span])
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset).max(1)
    }

    /// The lines that hold the span's first and last bytes, and those between.
    pub fn lines_of(&self, span: &Span) -> Range<usize> {
        self.line_of(span.start)..self.line_of(span.end.saturating_sub(1).max(span.start)) + 1
    }

    /// Where a line starts; past the last one, the end of the text.
    pub fn line_start(&self, line: usize) -> usize {
        self.line_starts.get(line - 1).copied().unwrap_or(self.bytes.len())
    }

    /// A line without its ending and trailing blanks.
    pub fn line_span(&self, line: usize) -> Span {
        let start = self.line_start(line);
        start..start + self.bytes[start..self.line_start(line + 1)].trim_ascii_end().len()
    }

    pub fn line(&self, line: usize) -> Cow<'_, str> {
        self.slice(self.line_span(line))
    }

    /// The blanks that open a line.
    pub fn indentation(&self, line: usize) -> &[u8] {
        let span = self.line_span(line);
        &self.bytes[span.start..self.trim(span).start]
    }

    /// How a line ends; for a last line without an ending, how the one before it does.
    pub fn line_ending(&self, line: usize) -> &'static str {
        let upto = &self.bytes[..self.line_start(line + 1)];
        let last = memchr::memrchr(b'\n', upto).unwrap_or(0);
        if upto[..last].ends_with(b"\r") { "\r\n" } else { "\n" }
    }

    /// Every line, as [`Self::line_span`] delimits it.
    pub fn lines(&self) -> Vec<&[u8]> {
        (1..=self.line_count()).map(|line| &self.bytes[self.line_span(line)]).collect()
    }

    /// What stands between the start of a line and an offset on it.
    pub fn before_on_line(&self, offset: usize) -> &[u8] {
        &self.bytes[self.line_start(self.line_of(offset)).min(offset)..offset]
    }

    /// Narrows a span to what is not blank at either end.
    pub fn trim(&self, span: Span) -> Span {
        let rest = self.bytes[span.clone()].trim_ascii_start();
        let start = span.end - rest.len();
        start..start + rest.trim_ascii_end().len()
    }
}

/// The bytes after a UTF-8 byte-order mark, if there is one.
pub fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}

/// Whether the bytes open with a UTF-16 or UTF-32 byte-order mark.
pub fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF")
}

/// One line that cannot move a cursor, reorder a display or hide characters.
pub fn plain(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || is_hidden(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Whether a character steers a terminal or changes text without being seen.
pub fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{2069}')
        || matches!(c, '\u{FEFF}' | '\u{E0000}'..='\u{E007F}')
}

/// The text with a visible mark for each hidden character, and for the bracket that would open a CI
/// runner's command.
/// Every character keeps its place.
pub fn visible(text: &str) -> String {
    let steers = |at: usize, c: char| (c != '\t' && is_hidden(c)) || opens_command(text, at);
    text.char_indices()
        .map(|(at, c)| if steers(at, c) { REPLACEMENT_CHARACTER } else { c })
        .collect()
}

/// A whole line of output, which neither a terminal nor a CI runner takes for a command.
pub fn inert_line(line: &str) -> String {
    let line = visible(line);
    // GitHub's runner skips blanks, and its comparison ignores characters of no width.
    let first = line.trim_start_matches(|c: char| !c.is_ascii_graphic());
    if first.starts_with("::") { line.replacen(':', "\\:", 1) } else { line }
}

/// JSON with the same meaning, in which a CI runner finds no command.
pub fn inert_json(json: &str) -> String {
    let mut inert = String::with_capacity(json.len());
    for (at, c) in json.char_indices() {
        if opens_command(json, at) {
            inert.push_str("\\u005b");
        } else {
            inert.push(c);
        }
    }
    inert
}

/// Whether the bracket of `##[` or `##vso[` is here. GitHub and Azure obey those anywhere in a
/// line.
fn opens_command(text: &str, at: usize) -> bool {
    let (before, rest) = text.as_bytes().split_at(at);
    let ends_with =
        |mark: &[u8]| before[before.len().saturating_sub(mark.len())..].eq_ignore_ascii_case(mark);
    rest.starts_with(b"[") && (ends_with(b"##") || ends_with(b"##vso"))
}

/// At most `limit` characters, the last being an ellipsis where some were left out.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

pub fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Only the letters and digits, which survive reformatting.
pub fn essence(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether a blank-separated list holds a word.
pub fn listed(list: &str, word: &str) -> bool {
    !word.is_empty() && list.split_ascii_whitespace().any(|entry| entry == word)
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// About how many of the agent's tokens a text of this length is.
pub fn rough_tokens(characters: usize) -> usize {
    characters.div_ceil(4)
}

/// The first `1.2.3` in a text.
pub fn version_numbers(text: &str) -> Option<[u32; 3]> {
    let parse = |word: &str| {
        word.split('.')
            .map(|number| number.parse().ok())
            .collect::<Option<Vec<_>>>()?
            .try_into()
            .ok()
    };
    text.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(parse)
}

/// A short digest that is safe as a file name.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    blake3::hash(bytes.as_ref()).to_hex()[..24].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_however_the_file_was_saved() {
        for saved in ["a\nb\n", "a\r\nb\r\n", "\u{FEFF}a\nb", "a \nb\t\n"] {
            assert_eq!(Text::new(saved).lines(), [b"a", b"b"], "{saved:?}");
        }
    }

    #[test]
    fn plain_text_has_no_controls_or_line_breaks() {
        assert_eq!(plain(" a\x1b[31m\r\nb\u{202E}c\u{2028}d "), "a [31m b c d");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("ééééé", 5), "ééééé");
        assert_eq!(shorten("éééééé", 5), "éééé…");
    }
}
