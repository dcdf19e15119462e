//! A piece of a file as the UTF-8 that a parser needs, and the way back to the file's offsets.

use std::borrow::Cow;

use super::tree::MAX_DEPTH;
use crate::base::text::{Span, Text};

/// How deep a parser may recurse: the tree's depth, and as much again inside its errors.
pub(super) const MAX_RECURSION: usize = 2 * MAX_DEPTH;
/// Enough for a debug build. Only the pages that are used take memory.
const STACK_BYTES_PER_LEVEL: usize = 32 << 10;

pub(super) fn with_deep_stack<T>(parse: impl FnOnce() -> T) -> T {
    stacker::grow(MAX_RECURSION * STACK_BYTES_PER_LEVEL, parse)
}

pub(super) struct Source<'a> {
    pub code: Cow<'a, str>,
    /// Where the piece starts in its file.
    start: usize,
    /// Where in `code` each character is that takes two bytes, and one in the file.
    widened: Vec<usize>,
}

impl<'a> Source<'a> {
    /// Leaves out a byte-order mark, and reads what is not UTF-8 as Latin-1.
    pub fn new(text: &'a Text, span: Span) -> Self {
        let start = span.start.max(text.line_start(1));
        let bytes = &text.bytes()[start..span.end.max(start)];
        if let Ok(code) = str::from_utf8(bytes) {
            return Self { code: code.into(), start, widened: Vec::new() };
        }
        let (mut code, mut widened) = (String::new(), Vec::new());
        for chunk in bytes.utf8_chunks() {
            code.push_str(chunk.valid());
            for &byte in chunk.invalid() {
                widened.push(code.len());
                code.push(latin(byte));
            }
        }
        Self { code: code.into(), start, widened }
    }

    pub fn is_transcoded(&self) -> bool {
        !self.widened.is_empty()
    }

    /// Where a span of `code` is in the file.
    pub fn in_file(&self, span: Span) -> Span {
        let place = |offset: usize| {
            let offset = self.code.floor_char_boundary(offset);
            self.start + offset - self.widened.partition_point(|&at| at < offset)
        };
        place(span.start)..place(span.end.max(span.start))
    }
}

/// Where Latin-1 has control characters, Windows has letters such as `œ`. Any letter will do.
fn latin(byte: u8) -> char {
    const LATIN_EXTENDED: u32 = 0x80;
    let character = char::from(byte);
    if !character.is_control() {
        return character;
    }
    char::from_u32(u32::from(byte) + LATIN_EXTENDED).unwrap_or(character)
}
