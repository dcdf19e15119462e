//! Data, shell, SQL and templates. Of these only the comments and the first error are read.

mod blade;
mod blocks;
mod json;
mod shell;
mod sql;
pub mod svelte;
mod template;
mod toml;
mod twig;
mod yaml;

use std::borrow::Cow;
use std::path::Path;

use super::errors::SyntaxError;
use super::language::Language;
use super::outline::Outline;
use crate::base::text::{Span, Text, listed};

pub use blade::BLADE;
pub use json::{JSON, NAMES_WITHOUT_EXTENSION as JSON_NAMES};
pub use shell::SHELL;
pub use sql::SQL;
pub use toml::TOML;
pub use twig::TWIG;
pub use yaml::YAML;

/// The folders whose files are inputs to tests, which may well be wrong.
const FIXTURE_FOLDERS: &str = "fixture fixtures __fixtures__ test-fixtures test_fixtures testdata \
    test-data test_data testfiles test-files test_files testcases mocks __mocks__";
/// The words by which a file's name says that it is wrong on purpose.
const BROKEN_WORDS: &str = "invalid malformed broken corrupt corrupted unparsable unparseable";
/// These say so only among tests.
const FAILING_WORDS: &str = "bad error errors fail fails failing failure wrong illegal incomplete \
    truncated unclosed unterminated duplicate syntax";

pub struct Format {
    pub read: fn(&Path, &Text) -> Reading,
    pub nature: Nature,
    /// Whether a string can hold whole lines as they are, conflict markers too.
    pub has_raw_strings: bool,
    /// The language of the code inside, whose rules apply to it.
    pub code: Option<&'static Language>,
    /// Why `--fix` does not touch even its comments.
    pub is_kept_since: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Nature {
    /// It holds no program, and so nothing for the model to review.
    Data,
    Script,
    Markup,
}

impl Format {
    const fn new(nature: Nature, read: fn(&Path, &Text) -> Reading) -> Self {
        Self { read, nature, has_raw_strings: false, code: None, is_kept_since: None }
    }
}

#[derive(Default)]
pub struct Reading {
    /// In source order, with their markers.
    pub comments: Vec<Span>,
    /// Whether some of them only look like comments, past the place where the parser stopped.
    pub is_guessed: bool,
    /// The code whose value a template prints without escaping it.
    pub raw_echoes: Vec<Span>,
    pub error: Option<SyntaxError>,
}

impl Reading {
    fn new(comments: Vec<Span>, error: Option<SyntaxError>) -> Self {
        Self { comments, error, ..Self::default() }
    }

    /// Takes for comments what looks like one from an offset on, where the parser has stopped.
    fn guess_comments(&mut self, text: &Text, from: usize, marker: &str) {
        self.is_guessed = true;
        let from = self.comments.last().map_or(from, |last| last.end.max(from));
        for line in (text.line_of(from)..=text.line_count()).map(|line| text.line_span(line)) {
            let bytes = &text.bytes()[line.clone()];
            let opens_comment = |&at: &usize| {
                bytes[at..].starts_with(marker.as_bytes())
                    && bytes[..at].last().is_none_or(u8::is_ascii_whitespace)
            };
            let start = outside_quotes(bytes).find(opens_comment).map(|at| line.start + at);
            if let Some(start) = start.filter(|&start| start >= from) {
                self.comments.push(start..line.end);
            }
        }
    }
}

/// The reader's error, unless the file is wrong on purpose.
pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    if is_broken_on_purpose(outline) {
        return Vec::new();
    }
    outline.reading.error.iter().cloned().collect()
}

/// The same for a format that templates produce: such a template need not parse.
fn errors_unless_template(outline: &Outline) -> Vec<SyntaxError> {
    let mut errors = errors(outline);
    errors.retain(|(span, _)| !template::is_template(outline, span.start));
    errors
}

pub fn is_fixture(path: &Path) -> bool {
    let mut folders = path.parent().into_iter().flatten();
    folders.any(|folder| listed(FIXTURE_FOLDERS, &folder.to_string_lossy().to_lowercase()))
}

fn is_broken_on_purpose(outline: &Outline) -> bool {
    let path = &outline.path;
    is_fixture(path)
        || (outline.is_test && (has_word(path, FAILING_WORDS) || has_word(path, BROKEN_WORDS)))
}

/// Whether one of the blank-separated words stands in a path, in any style.
pub fn has_word(path: &Path, words: &str) -> bool {
    let path = heck::ToSnakeCase::to_snake_case(&*path.to_string_lossy());
    path.split(|c: char| !c.is_alphabetic()).any(|word| listed(words, word))
}

/// The text for a parser that knows only UTF-8. A byte of an older encoding stands as a letter.
fn readable(text: &Text) -> Cow<'_, str> {
    if let Ok(valid) = str::from_utf8(text.bytes()) {
        return Cow::Borrowed(valid);
    }
    let mut readable = String::with_capacity(text.bytes().len());
    for chunk in text.bytes().utf8_chunks() {
        readable.push_str(chunk.valid());
        readable.extend(chunk.invalid().iter().map(|_| 'z'));
    }
    Cow::Owned(readable)
}

/// An error from an offset to the end of its line. One at the end of the text is on its last word.
fn error_at(text: &Text, offset: usize, message: &str) -> SyntaxError {
    let start = offset.min(text.bytes().trim_ascii_end().len().saturating_sub(1));
    let start = start.max(text.line_start(1));
    let end = text.line_span(text.line_of(start)).end.max(start);
    let mut message = message.to_owned();
    if let Some(first) = message.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    (start..end, message)
}

fn never_closed(text: &Text, opener: Span) -> SyntaxError {
    (opener.clone(), format!("`{}` is never closed", text.slice(opener)))
}

/// How many blanks open the line with an offset.
fn indentation_at(text: &Text, offset: usize) -> usize {
    /// Keeps a line of many blanks and many blocks from taking quadratic time.
    const MAX_BLANKS: usize = 200;
    let before = text.before_on_line(offset).iter().take(MAX_BLANKS);
    before.take_while(|byte| byte.is_ascii_whitespace()).count()
}

/// Where the first such mark at or after an offset ends.
fn end_of(mark: &str, bytes: &[u8], from: usize) -> Option<usize> {
    let length = memchr::memmem::find(bytes.get(from..)?, mark.as_bytes())?;
    Some(from + length + mark.len())
}

/// Where the line with an offset ends, before its line feed.
fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |length| from + length)
}

/// Where the run of bytes of one kind that starts at an offset ends.
fn run_end(bytes: &[u8], from: usize, is_of_kind: impl Fn(&u8) -> bool) -> usize {
    from + bytes[from..].iter().take_while(|byte| is_of_kind(byte)).count()
}

fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Where the string ends whose quote is at an offset. A backslash escapes the next byte.
fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    while *bytes.get(at)? != bytes[start] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// The offsets in a line that are in no string. An apostrophe inside a word opens none.
fn outside_quotes(line: &[u8]) -> impl Iterator<Item = usize> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while matches!(line.get(at)?, b'"' | b'\'') && !line[..at].last().is_some_and(is_word_byte)
        {
            at = string_end(line, at)?;
        }
        at += 1;
        Some(at - 1)
    })
}
