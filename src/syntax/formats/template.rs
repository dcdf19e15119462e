//! Files that are named as data or as a script, and only become one when they are filled in.

use super::{has_word, is_word_byte, outside_quotes};
use crate::base::text::Text;
use crate::syntax::outline::Outline;

/// The tags of Go's templates, Jinja and its kin, ERB and PHP.
const TAGS: [(&str, &str); 5] =
    [("{{", "}}"), ("{%", "%}"), ("{#", "#}"), ("<%", "%>"), ("<?", "?>")];
/// After one of these a value starts.
const SEPARATORS: [&str; 6] = [": ", "- ", "= ", ", ", "\":", "["];
const BLOCK_OPENERS: [&str; 6] = [" |", " |-", " |+", " >", " >-", " >+"];
const TEMPLATE_WORDS: &str = "template templates tmpl tpl skeleton stub stubs blueprints";

/// `error` is where the file fails to parse.
pub(super) fn is_template(outline: &Outline, error: usize) -> bool {
    let text = outline.text();
    let failing = &text.bytes()[text.line_span(text.line_of(error))];
    let has_tag = || (0..text.bytes().len()).any(|at| closer_of_tag(text.bytes(), at).is_some());
    // Cookiecutter names its folders with tags.
    let is_named_so =
        has_word(&outline.path, TEMPLATE_WORDS) || outline.path.to_string_lossy().contains("{{");
    (is_named_so && has_tag())
        || has_tag_as_structure(text)
        || has_tag_with_quotes(failing)
        || outside_quotes(failing).any(|at| closer_of_tag(failing, at).is_some())
        || (outline.language.is_data() && is_at_placeholder(text, error))
}

/// GitHub's `${{ }}` is none, since its YAML is parsed first; nor is the shell's `${#list}`.
fn closer_of_tag(bytes: &[u8], at: usize) -> Option<&'static str> {
    let (_, closer) = TAGS.iter().find(|(opener, _)| bytes[at..].starts_with(opener.as_bytes()))?;
    let is_tag = !bytes[..at].ends_with(b"$") && !bytes[at..].starts_with(b"<?xml");
    is_tag.then_some(closer)
}

/// Whether a tag opens a line or a value. One inside a string, as in `"Hello {{name}}"`, is data.
fn has_tag_as_structure(text: &Text) -> bool {
    // The indentation of the key that opened a block of text in YAML, while the block lasts.
    let mut block = None;
    for whole in text.lines() {
        let line = whole.trim_ascii_start();
        let indentation = whole.len() - line.len();
        if line.is_empty() || line.starts_with(b"#") || block.is_some_and(|key| indentation > key) {
            continue;
        }
        let opens_value =
            |at: usize| SEPARATORS.iter().any(|mark| line[..at].ends_with(mark.as_bytes()));
        let is_tag = |at| closer_of_tag(line, at).is_some() && (at == 0 || opens_value(at));
        if outside_quotes(line).any(is_tag) {
            return true;
        }
        let opens_block = BLOCK_OPENERS.iter().any(|mark| line.ends_with(mark.as_bytes()));
        block = opens_block.then_some(indentation);
    }
    false
}

/// As in `"{{ name | default("app") }}"`, where the tag's own quotes end the string.
fn has_tag_with_quotes(line: &[u8]) -> bool {
    let mut at = 0;
    while at < line.len() {
        let Some(closer) = closer_of_tag(line, at) else {
            at += 1;
            continue;
        };
        let Some(end) = super::end_of(closer, line, at) else { return false };
        if line[at..end].iter().any(|byte| matches!(byte, b'"' | b'\'')) {
            return true;
        }
        at = end;
    }
    false
}

/// Whether the word with the error holds `${name}`, `$NAME`, `@NAME@`, `%NAME%` or `__NAME__`.
fn is_at_placeholder(text: &Text, error: usize) -> bool {
    let is_break = |byte: &u8| byte.is_ascii_whitespace() || b",:=[]\"'".contains(byte);
    let (before, after) = text.bytes().split_at(error);
    let start = before.iter().rposition(is_break).map_or(0, |at| at + 1);
    let end = error + after.iter().position(is_break).unwrap_or(after.len());
    match &text.bytes()[start..end] {
        [b'$', b'{', b'{', ..] => false,
        // A key such as `"$ref"` that has lost its first quote.
        [b'$', ..] if text.bytes().get(end) == Some(&b'"') => false,
        [b'$', _, ..] | [b'_', b'_', .., b'_', b'_'] => true,
        [b'%', name @ .., b'%'] => {
            name.iter().all(|it| is_word_byte(it) && !it.is_ascii_lowercase())
        }
        [b'@', rest @ ..] => rest.contains(&b'@'),
        _ => false,
    }
}
