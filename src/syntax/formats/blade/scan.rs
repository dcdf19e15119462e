//! Finds the directives, comments and PHP in a Blade template.

use super::directives::{self, Directive};
use crate::base::text::{Span, Text};
use crate::syntax::errors::SyntaxError;
use crate::syntax::formats::blocks::inert_html_comment;
use crate::syntax::formats::{end_of, is_word_byte, line_end, never_closed, run_end, string_end};

#[derive(Default)]
pub(super) struct Scan {
    pub comments: Vec<Span>,
    pub directives: Vec<Directive>,
    /// Each from `<?php` or `<?=` to `?>`.
    pub php: Vec<Span>,
    pub raw_echoes: Vec<Span>,
    pub error: Option<SyntaxError>,
}

impl Scan {
    pub fn new(text: &Text) -> Self {
        let mut scan = Self::default();
        scan.error = scan.run(text).err();
        scan
    }

    fn run(&mut self, text: &Text) -> Result<(), SyntaxError> {
        let (bytes, mut at) = (text.bytes(), 0);
        // An echo without an end is plain text, and is not searched for again.
        let last_of = |mark: &str| memchr::memmem::rfind(bytes, mark.as_bytes());
        let (last_echo_end, last_raw_echo_end) = (last_of("}}"), last_of("!!}"));
        while at < bytes.len() {
            let next = match &bytes[at..] {
                [b'{', b'{', b'-', b'-', ..] => Some(self.comment(text, at)?),
                [b'{', b'{', ..] if Some(at) < last_echo_end => end_of("}}", bytes, at),
                [b'{', b'!', b'!', ..] if Some(at) < last_raw_echo_end => {
                    let end = end_of("!!}", bytes, at + "{!!".len());
                    let code = end.map(|end| text.trim(at + "{!!".len()..end - "!!}".len()));
                    self.raw_echoes.extend(code.filter(|_| !bytes[..at].ends_with(b"@")));
                    end
                }
                [b'<', b'?', b'p', b'h', b'p', ..] | [b'<', b'?', b'=', ..] => {
                    let end = php_end(bytes, at);
                    self.php.push(at..end);
                    Some(end)
                }
                [b'<', b'!', b'-', b'-', ..] => {
                    self.comments.extend(inert_html_comment(bytes, at));
                    None
                }
                [b'@', b'@', ..] => Some(at + 2),
                // After a letter it is part of an address.
                [b'@', ..] if bytes[..at].last().is_some_and(is_word_byte) => None,
                [b'@', ..] => Some(self.directive(text, at)?),
                _ => None,
            };
            at = next.unwrap_or(at + 1);
        }
        Ok(())
    }

    fn comment(&mut self, text: &Text, start: usize) -> Result<usize, SyntaxError> {
        let opener = start..start + "{{--".len();
        let end = end_of("--}}", text.bytes(), opener.end);
        let end = end.ok_or_else(|| never_closed(text, opener))?;
        self.comments.push(start..end);
        Ok(end)
    }

    /// Reads the directive at an offset, and returns where the template goes on.
    fn directive(&mut self, text: &Text, start: usize) -> Result<usize, SyntaxError> {
        let bytes = text.bytes();
        let span = start..run_end(bytes, start + 1, is_word_byte);
        let name = text.slice(start + 1..span.end).to_lowercase();
        // Alpine's and Vue's events, as in `@error="…"` and `@show.window="…"`, and packages.
        let is_attribute = matches!(bytes[span.end..], [b'=' | b'/', ..])
            || matches!(bytes[span.end..], [b'.' | b'-', b'a'..=b'z', ..]);
        if name.is_empty() || (is_attribute && !name.starts_with("end")) {
            return Ok(span.end);
        }
        let opener = run_end(bytes, span.end, |byte| b" \t".contains(byte));
        let (mut end, mut arguments) = (span.end, None);
        if bytes.get(opener) == Some(&b'(') && directives::takes_php(&name) {
            let unclosed = || never_closed(text, start..opener + 1);
            let (after, count) = read_arguments(bytes, opener).ok_or_else(unclosed)?;
            (end, arguments) = (after, Some(count));
        } else if name == "verbatim" || name == "php" {
            return raw_block_end(bytes, end, &name).ok_or_else(|| never_closed(text, span));
        }
        self.directives.push(Directive { span, name, arguments });
        Ok(end)
    }
}

/// A line that opens PHP a second time shows that the end is another block's.
fn raw_block_end(bytes: &[u8], start: usize, name: &str) -> Option<usize> {
    let end = end_of(&format!("@end{name}"), bytes, start)?;
    let mut lines = bytes[start..end].split(|&byte| byte == b'\n');
    let is_reopened = name == "php" && lines.any(|line| line.trim_ascii() == b"@php");
    (!is_reopened).then_some(end)
}

/// Where the list that opens at an offset ends, and how many arguments it has.
fn read_arguments(bytes: &[u8], opener: usize) -> Option<(usize, usize)> {
    let (mut at, mut parentheses, mut brackets, mut count) = (opener, 0, 0, 1);
    loop {
        match bytes.get(at)? {
            b'(' => parentheses += 1,
            b')' if parentheses == 1 => return Some((at + 1, count)),
            b')' => parentheses -= 1,
            b'[' | b'{' => brackets += 1,
            b']' | b'}' => brackets -= 1,
            b',' if parentheses == 1 && brackets == 0 => count += 1,
            _ => {}
        }
        at = token_end(bytes, at)?;
    }
}

/// Past the string or comment of PHP at an offset, or else past one byte.
fn token_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes[at..] {
        [b'"' | b'\'', ..] => string_end(bytes, at),
        [b'/', b'*', ..] => end_of("*/", bytes, at + 2),
        [b'/', b'/', ..] | [b'#', b' ', ..] => {
            let is_end = |&at: &usize| bytes[at] == b'\n' || bytes[at..].starts_with(b"?>");
            (at..bytes.len()).find(is_end)
        }
        [b'{', b'{', b'-', b'-', ..] => end_of("--}}", bytes, at),
        [b'<', b'<', b'<', ..] => heredoc_end(bytes, at),
        _ => Some(at + 1),
    }
}

fn heredoc_end(bytes: &[u8], start: usize) -> Option<usize> {
    let name_start = run_end(bytes, start, |byte| b"<'\" ".contains(byte));
    let name = &bytes[name_start..run_end(bytes, name_start, is_word_byte)];
    let mut at = name_start;
    loop {
        at = run_end(bytes, line_end(bytes, at), u8::is_ascii_whitespace);
        bytes.get(at)?;
        if bytes[at..].starts_with(name) {
            return Some(at + name.len());
        }
    }
}

fn php_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start;
    while at < bytes.len() && !bytes[at..].starts_with(b"?>") {
        at = token_end(bytes, at).unwrap_or(bytes.len());
    }
    bytes.len().min(at + "?>".len())
}
