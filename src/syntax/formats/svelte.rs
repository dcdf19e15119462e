//! The blocks of Svelte's markup. Its comments and scripts are in the grammar's tree.

use std::path::Path;

use super::blocks::{self, Step, Tag, entry};
use super::{
    Format, Nature, Reading, end_of, is_word_byte, line_end, never_closed, run_end, string_end,
};
use crate::base::text::Text;
use crate::syntax::errors::SyntaxError;

pub static FORMAT: Format = Format::new(Nature::Markup, read);

const BLOCKS: &str = "if each await key snippet";
/// The elements whose content is no markup.
const RAW_ELEMENTS: [(&str, &str); 2] = [("<script", "</script"), ("<style", "</style")];

fn read(_: &Path, text: &Text) -> Reading {
    let error = match tags(text) {
        Ok(tags) => blocks::unpaired(text, &tags),
        Err(error) => Some(error),
    };
    Reading::new(Vec::new(), error)
}

fn tags(text: &Text) -> Result<Vec<Tag>, SyntaxError> {
    let (bytes, mut at) = (text.bytes(), 0);
    let mut tags = Vec::new();
    // The quote of the attribute that is being read, in which `<` opens nothing.
    let (mut is_in_element, mut quote) = (false, None);
    while let Some(&byte) = bytes.get(at) {
        let mut next = at + 1;
        match byte {
            b'{' => {
                tags.extend(tag(text, at));
                next = expression_end(bytes, at).ok_or_else(|| never_closed(text, at..at + 1))?;
            }
            _ if quote == Some(byte) => quote = None,
            _ if quote.is_some() => {}
            b'"' | b'\'' if is_in_element && bytes[at - 1] == b'=' => quote = Some(byte),
            b'/' if is_in_element && bytes[at - 1].is_ascii_whitespace() => {
                next = comment_end(bytes, at).unwrap_or(next);
            }
            b'>' => is_in_element = false,
            b'<' => match raw_text_end(text, at)? {
                Some(end) => next = end,
                None => is_in_element = bytes.get(next).is_some_and(u8::is_ascii_alphabetic),
            },
            _ => {}
        }
        at = next;
    }
    Ok(tags)
}

/// The end of the comment, script or style that opens at an offset, if one does.
fn raw_text_end(text: &Text, start: usize) -> Result<Option<usize>, SyntaxError> {
    let (bytes, rest) = (text.bytes(), &text.bytes()[start..]);
    let opens = |name: &str| {
        let after = rest.strip_prefix(name.as_bytes()).and_then(<[u8]>::first);
        after.is_some_and(|byte| byte.is_ascii_whitespace() || *byte == b'>')
    };
    let (opener, closer) = match RAW_ELEMENTS.into_iter().find(|(opener, _)| opens(opener)) {
        Some(marks) => marks,
        None if rest.starts_with(b"<!--") => ("<!--", "-->"),
        None => return Ok(None),
    };
    let opening_end = end_of(">", bytes, start).unwrap_or(start);
    if opener != "<!--" && bytes[..opening_end].ends_with(b"/>") {
        return Ok(Some(opening_end));
    }
    let opener = start..start + opener.len();
    end_of(closer, bytes, opener.end).map(Some).ok_or_else(|| never_closed(text, opener))
}

fn tag(text: &Text, start: usize) -> Option<Tag> {
    let bytes = text.bytes();
    let sign = run_end(bytes, start + 1, u8::is_ascii_whitespace);
    bytes.get(sign).filter(|sign| b"#:/".contains(sign))?;
    let end = run_end(bytes, sign + 1, is_word_byte);
    let name = text.slice(sign + 1..end);
    let step = match (bytes[sign], &*name) {
        (b'#', _) => Step::Open(entry(BLOCKS, &name)?),
        (b'/', _) => Step::Close(entry(BLOCKS, &name)?),
        (_, "else") => Step::Divide("if each"),
        (_, "then" | "catch") => Step::Divide("await"),
        _ => return None,
    };
    let label = format!("{{{}}}", text.slice(sign..end));
    Some(Tag { span: start..end, label, step, may_be_foreign: false })
}

/// Where the JavaScript between the brace at an offset and its partner ends.
fn expression_end(bytes: &[u8], start: usize) -> Option<usize> {
    // The open braces and template strings.
    let mut open = vec![b'{'];
    let (mut at, mut last) = (start + 1, b'{');
    while let Some(&innermost) = open.last() {
        let byte = *bytes.get(at)?;
        let mut next = at + 1;
        match (innermost, byte) {
            (b'`', b'\\') => next += 1,
            (b'`', b'{') if last == b'$' => open.push(byte),
            (b'`', b'`') | (b'{', b'}') => _ = open.pop(),
            (b'`', _) => {}
            (_, b'{' | b'`') => open.push(byte),
            (_, b'"' | b'\'') => next = string_end(bytes, at)?,
            (_, b'/') => {
                if let Some(end) = comment_end(bytes, at) {
                    at = end;
                    continue;
                }
                if may_open_pattern(&bytes[..at], last) {
                    next = pattern_end(bytes, at).unwrap_or(next);
                }
            }
            _ => {}
        }
        if innermost == b'`' || !byte.is_ascii_whitespace() {
            last = byte;
        }
        at = next;
    }
    Some(at)
}

fn comment_end(bytes: &[u8], start: usize) -> Option<usize> {
    match bytes.get(start + 1)? {
        b'/' => Some(line_end(bytes, start)),
        b'*' => Some(end_of("*/", bytes, start + 2).unwrap_or(bytes.len())),
        _ => None,
    }
}

/// After a value a slash divides, and after a brace it closes a block.
fn may_open_pattern(before: &[u8], last: u8) -> bool {
    b"(,=:[!&|?>;".contains(&last) || before.ends_with(b"return ") || before.ends_with(b"if ")
}

/// Where the regular expression that opens at an offset ends.
fn pattern_end(bytes: &[u8], start: usize) -> Option<usize> {
    const MAX_BYTES: usize = 500;
    let (mut at, mut is_in_class) = (start + 1, false);
    while at < start + MAX_BYTES {
        match bytes.get(at)? {
            b'\n' => return None,
            b'\\' => at += 1,
            b'[' => is_in_class = true,
            b']' => is_in_class = false,
            b'/' if !is_in_class => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
    None
}
