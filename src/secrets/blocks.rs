//! Values with delimiters of their own: heredocs, long strings, YAML's blocks and XML's elements.

use super::bound::Place;
use super::lexer::{self, line_end};
use crate::base::text::{Span, is_word_char};

/// The strings that the lexer does not know.
const DELIMITERS: [(&str, &str); 8] = [
    ("r#\"", "\"#"),
    ("R\"(", ")\""),
    ("q{", "}"),
    ("qq{", "}"),
    ("q(", ")"),
    ("%q(", ")"),
    ("%q{", "}"),
    ("%w[", "]"),
];

/// The content of the block that opens here.
pub(super) fn block(place: &Place, at: usize) -> Option<Span> {
    let (text, end) = (place.text, line_end(place.text, at));
    let rest = text[at..end].trim_end();
    if let Some(body) = heredoc(text, at..end) {
        return Some(body);
    }
    if matches!(rest, "|" | "|-" | "|+" | ">" | ">-") {
        return Some(indented(text, end, place.before.len() - place.before.trim_start().len()));
    }
    // Lua's long string, which a list of lists is not.
    if let Some((inside, _)) = rest.strip_prefix("[[").and_then(|rest| rest.split_once("]]")) {
        return (!inside.contains(['"', '\'', ','])).then(|| at + 2..at + 2 + inside.len());
    }
    let known = DELIMITERS.iter().copied().find(|(opener, _)| rest.starts_with(opener));
    let (opener, closer) = known.or_else(|| open_quote(text, at).map(|quote| (quote, quote)))?;
    let start = at + opener.len();
    Some(start..text[start..].find(closer).map_or(text.len(), |length| start + length))
}

/// The quote of a string that goes on in the next line, as a shell's and PHP's may. Its last line
/// ends with it.
fn open_quote(text: &str, at: usize) -> Option<&str> {
    let string = lexer::quoted(text, at).filter(|string| string.outer.end == string.span.end)?;
    let quote = &text[at..string.span.start];
    // A long string whose end is out of reach counts as far as can be seen.
    let Some((_, after)) = text[string.span.end..].split_once(quote) else {
        return (string.text.trim().is_empty() && (quote.len() == 3 || quote == "`"))
            .then_some(quote);
    };
    (after.is_empty() || after.starts_with(['\n', '\r', ';', ',', ')'])).then_some(quote)
}

fn heredoc(text: &str, line: Span) -> Option<Span> {
    let (_, opener) = text[line.clone()].split_once("<<")?;
    let tag = opener
        .trim_start_matches(['<', '-', '~', '"', '\'', ' '])
        .split(|c| !is_word_char(c))
        .next()?;
    if !tag.starts_with(char::is_alphabetic) {
        return None;
    }
    let mut end = line.end;
    for body_line in text[line.end..].split_inclusive('\n') {
        if body_line
            .trim_start()
            .strip_prefix(tag)
            .is_some_and(|after| !after.starts_with(is_word_char))
        {
            return Some(line.end..end);
        }
        end += body_line.len();
    }
    // With no end in sight, a tag in small letters is more likely the operand of a shift.
    (!tag.contains(char::is_lowercase) && !opener.starts_with(' ')).then_some(line.end..end)
}

fn indented(text: &str, start: usize, indentation: usize) -> Span {
    let is_deeper =
        |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() > indentation;
    start
        ..start
            + text[start..].split_inclusive('\n').take_while(is_deeper).map(str::len).sum::<usize>()
}

/// The words of a shell's array that opens here, or the plain values below a YAML key that ends
/// here.
pub(super) fn items(place: &Place, at: usize) -> Vec<Span> {
    let (text, end) = (place.text, line_end(place.text, at));
    let rest = text[at..end].trim_end();
    let is_array =
        rest.starts_with('(') && rest.ends_with(')') && !rest.contains(['"', '\'', '$', ',']);
    let is_key = rest.is_empty() && text[..at].ends_with(':') && place.before.trim().is_empty();
    let block = match (is_array, is_key) {
        (true, _) => at + 1..at + rest.len() - 1,
        (_, true) => indented(text, end, place.before.len()),
        _ => return Vec::new(),
    };
    let (mut items, mut start) = (Vec::new(), block.start);
    for line in text[block].split('\n') {
        let item = line.trim_start_matches([' ', '\t', '-']);
        if !item.contains([':', '=', '(', '"', '\''])
            && (is_array || !item.trim_end().contains(' '))
        {
            items.push(start + line.len() - item.len()..start + line.len());
        }
        start += line.len() + 1;
    }
    items
}

/// The text of the element whose tag is the name, or that follows a property list's key.
pub(super) fn element(place: &Place) -> Option<Span> {
    if let Some(rest) = place.text[place.name.span.end..].strip_prefix("</key>") {
        return content(place.text, place.text.len() - rest.len() + rest.find('>')?);
    }
    let namespace =
        place.before.strip_suffix(':').map(|before| before.trim_end_matches(is_word_char));
    if !namespace.unwrap_or(place.before).ends_with('<') {
        return None;
    }
    let end = place.name.span.end;
    content(place.text, end + place.text[end..line_end(place.text, end)].find('>')?)
}

/// The text between the `>` that stands here and a closing tag.
pub(super) fn content(text: &str, at: usize) -> Option<Span> {
    let rest = text[at..].strip_prefix('>')?;
    let inside = &rest[..rest.find("</")?];
    let data = inside.strip_prefix("<![CDATA[");
    let start = at + 1 + inside.len() - data.unwrap_or(inside).len();
    (data.is_some() || !inside.contains('<')).then_some(start..at + 1 + inside.len())
}
