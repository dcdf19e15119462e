//! SQL's comments. Its dialects differ too much for a verdict on syntax.

use std::path::Path;

use super::{Format, Nature, Reading, end_of, line_end, string_end};
use crate::base::text::Text;
use crate::syntax::language::Language;

pub static SQL: Language = Language {
    name: "SQL",
    extensions: "sql",
    format: Some(&Format {
        is_kept_since: Some("a migration tool may hold a checksum of the file"),
        ..Format::new(Nature::Script, read)
    }),
    ..Language::PLAIN
};

fn read(_: &Path, text: &Text) -> Reading {
    let bytes = text.bytes();
    // MySQL quotes names with backticks, and escapes with a backslash. To others `'\'` is whole.
    let is_mysql = text.lines().iter().any(|line| has_quoted_name(line));
    let (mut reading, mut at) = (Reading::default(), 0);
    while at < bytes.len() {
        let (end, is_comment) = match bytes[at..] {
            [b'-', b'-', ..] => (Some(line_end(bytes, at)), true),
            [b'#', b' ', ..] if opens_line(text, at) => (Some(line_end(bytes, at)), true),
            // MySQL runs the first, and the second is a hint to the optimiser.
            [b'/', b'*', b'!' | b'+', ..] => (end_of("*/", bytes, at + 2), false),
            [b'/', b'*', ..] => (end_of("*/", bytes, at + 2), true),
            [b'\'', ..] if is_mysql => (string_end(bytes, at), false),
            [b'\'', ..] => (standard_string_end(bytes, at), false),
            [b'"', ..] => (end_of("\"", bytes, at + 1), false),
            [b'`', ..] => (end_of("`", bytes, at + 1), false),
            _ => (Some(at + 1), false),
        };
        let Some(end) = end else { break };
        if is_comment {
            reading.comments.push(at..end);
        }
        at = end;
    }
    reading
}

fn has_quoted_name(line: &[u8]) -> bool {
    let code = line.split(|byte| b"-#*'".contains(byte)).next().unwrap_or_default();
    code.contains(&b'`')
}

fn opens_line(text: &Text, at: usize) -> bool {
    text.before_on_line(at).iter().rev().all(u8::is_ascii_whitespace)
}

/// A quote between a backslash and a letter, as in `'l\'avoir'`, ends no string in any dialect.
fn standard_string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut end = end_of("'", bytes, start + 1)?;
    while bytes[end - 2] == b'\\' && bytes.get(end).is_some_and(u8::is_ascii_alphabetic) {
        end = end_of("'", bytes, end)?;
    }
    Some(end)
}
