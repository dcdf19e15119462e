//! Sets the tag, type, name or bullet that opens a line apart from the description after it.

use super::sections::Place;
use crate::base::text::listed;
use crate::syntax::case::has_hump;
use crate::syntax::comments::Dialect;

/// A name and its type are shorter than this.
const LONG_HEAD_BYTES: usize = 40;
const XML_DOC_TAGS: &str = "summary param typeparam returns remarks exception value para";
/// Tags that are followed by a name, perhaps with a type, and then a description.
const NAMING_TAGS: &str = "param arg argument property prop yieldparam";
/// Tags that are followed by a type that is seldom left out.
const CLASS_TAGS: &str = "throws throw exception raise raises var";
const RESULT_TAGS: &str = "return returns yield yields yieldreturn";
/// Tags that are followed by prose alone.
const PROSE_TAGS: &str = "todo deprecated description desc summary brief note remarks details \
    warning file fileoverview component";
/// Sphinx's fields that hold a description. The others, such as `:rtype:`, hold types and data.
const DESCRIBING_FIELDS: &str = "param parameter arg argument key keyword kwarg var ivar cvar \
    return returns yield yields raise raises except exception synopsis note todo";

const PRIMITIVES: &str = "int integer float string bool boolean array mixed void null self static \
    object callable iterable number";

/// In lower case. A word before one of these is complete in itself, as a type is.
const ARTICLES: &str = "the a an le la les un une el los las una der die das ein eine il lo gli o \
    os as um uma het een";
/// Other words that open a description, and never name a type.
const OPENERS: &str = "si se if wenn quand lorsque en vrai faux renvoie renvoyer retourne \
    retourner indique calcule donne contient devuelve retorna calcula restituisce gibt";

/// After this many words, a colon belongs to the sentence.
const MAX_ENTRY_WORDS: usize = 4;

/// A line without what opens it. `None` if it has a tag that no prose follows.
pub(super) fn description(line: &str, dialect: Dialect, place: Place) -> Option<&str> {
    if let Some(tagged) = line.strip_prefix('@') {
        let (tag, rest) = next_word(tagged);
        return after_tag(tag.trim_end_matches(':'), rest, dialect);
    }
    if let Some((name, rest)) = field(line) {
        let description = if listed(RESULT_TAGS, name) { after_stray_type(rest) } else { rest };
        return listed(DESCRIBING_FIELDS, name).then_some(description);
    }
    if let Some((tag, rest)) = line.strip_prefix('<').and_then(|element| element.split_once('>')) {
        let is_doc_tag = listed(XML_DOC_TAGS, next_word(tag).0);
        return Some(if is_doc_tag { rest.trim_ascii_start() } else { line });
    }
    if let Some(rest) = after_entry(line, place) {
        return Some(rest);
    }
    let (word, rest) = next_word(line);
    if word.strip_suffix(':').is_some_and(|heading| listed(RESULT_TAGS, &heading.to_lowercase())) {
        return Some(after_stray_type(rest));
    }
    let is_marker = ["TODO", "FIXME", "NOTE", "XXX", "HACK", "NB", "translators:"]
        .iter()
        .any(|marker| word.starts_with(marker));
    let is_bullet = !word.contains(char::is_alphabetic)
        && (word.ends_with(['.', ')']) || !word.contains(char::is_alphanumeric))
        && !word.starts_with(['}', '{', ')', ']', '"', '\'']);
    Some(if is_marker || is_bullet { rest.trim_start_matches([':', '-', ' ']) } else { line })
}

/// The first word of a field such as `:param int size: text`, and what follows the field.
pub(super) fn field(line: &str) -> Option<(&str, &str)> {
    let inside = line.strip_prefix(':').filter(|inside| inside.starts_with(char::is_alphabetic))?;
    let (head, rest) = inside.split_once(':')?;
    // As in :class:`Cart`, which is part of a sentence.
    if rest.starts_with('`') && !head.contains(' ') {
        return None;
    }
    Some((next_word(head).0, rest.trim_ascii_start()))
}

/// What follows a type that stands where a description may too, as in `Cart -- the cart` or
/// `Cart the cart`.
fn after_stray_type(text: &str) -> &str {
    let (first, rest) = (next_word(text).0, after_type(text));
    let is_set_off = first.ends_with(':') || rest.starts_with("- ") || rest.starts_with("-- ");
    let is_class =
        first.starts_with(char::is_uppercase) && (rest.is_empty() || is_article(next_word(rest).0));
    if (is_set_off || is_class) && !is_opener(first) {
        rest.trim_start_matches(['-', ' '])
    } else {
        text
    }
}

/// What follows the name or the type in `max_size: text`, `size (int): text` or, under a heading,
/// `Cart: text`.
fn after_entry(line: &str, place: Place) -> Option<&str> {
    let Some((head, rest)) = line.split_once(": ").or_else(|| Some((line.strip_suffix(':')?, "")))
    else {
        return (place == Place::Entry && after_type(line).is_empty()).then_some("");
    };
    let (name, after_name) = next_word(head);
    let has_type = after_name.starts_with('(') && after_name.ends_with(')');
    let is_entry = match place {
        Place::Entry => {
            has_type || after_type(head).is_empty() || head.split(' ').count() <= MAX_ENTRY_WORDS
        }
        _ => {
            !rest.is_empty()
                && ((has_type && head.len() < LONG_HEAD_BYTES)
                    || (name == head && name.contains('_')))
        }
    };
    is_entry.then(|| rest.trim_ascii_start())
}

fn after_tag<'a>(tag: &str, mut rest: &'a str, dialect: Dialect) -> Option<&'a str> {
    if listed(PROSE_TAGS, tag) {
        return Some(rest.trim_start_matches(['-', ':', ' ']));
    }
    // Without JSDoc's braces, all that follows `@type` is the type.
    let is_braced_type = tag == "type" && rest.starts_with('{');
    let type_is_below = rest.is_empty() && dialect.bare_types;
    if !(takes_a_type(tag) || is_braced_type) || type_is_below {
        return None;
    }
    let has_type = opens_with_type(tag, rest, dialect);
    if has_type {
        // A type that is left open, such as `array<`, goes on over the next lines.
        if after_type(rest).is_empty()
            && rest.matches(['{', '<']).count() > rest.matches(['}', '>']).count()
        {
            return None;
        }
        rest = after_type(rest);
    }
    let (name, after_name) = next_word(rest);
    // In PHP a name has its `$`, unless that was forgotten.
    let may_be_a_name =
        !dialect.bare_types || (!is_opener(name) && is_article(next_word(after_name).0));
    if is_variable(name) || (listed(NAMING_TAGS, tag) && may_be_a_name) {
        rest =
            if dialect.bare_types && !has_type { after_stray_type(after_name) } else { after_name };
    }
    // YARD and JSDoc also take the type after the name.
    if is_bracketed_type(rest) {
        rest = after_type(rest);
    }
    Some(rest.trim_start_matches(['-', ':', ' ']))
}

pub(super) fn takes_a_type(tag: &str) -> bool {
    [NAMING_TAGS, CLASS_TAGS, RESULT_TAGS].iter().any(|tags| listed(tags, tag))
}

fn opens_with_type(tag: &str, text: &str, dialect: Dialect) -> bool {
    let (first, rest) = next_word(text);
    let second = next_word(rest).0;
    if is_bracketed_type(first) || first.starts_with("$this") || is_variable(rest) {
        return true;
    }
    if is_variable(first) || first.starts_with("{@") || is_opener(first) {
        return false;
    }
    if dialect.bare_types || listed(CLASS_TAGS, tag) {
        return true;
    }
    let is_capitalised = first.starts_with(char::is_uppercase);
    if listed(NAMING_TAGS, tag) {
        return (is_capitalised || listed(PRIMITIVES, first))
            && !is_article(second)
            && !first.ends_with(':');
    }
    let has_type_signs =
        first.contains(['<', '|', '\\', '[', '?', '_', '.', '(']) && !first.ends_with('.');
    let stands_apart = is_article(second) || !second.starts_with(char::is_lowercase);
    has_type_signs
        || has_hump(first)
        || listed(PRIMITIVES, first)
        || (is_capitalised && stands_apart)
}

/// What follows a type, which may hold blanks, as `Cart | null` and `callable(int): Cart` do.
fn after_type(mut text: &str) -> &str {
    loop {
        let (word, rest) = next_word(text);
        let is_unfinished =
            word.ends_with(['|', '&']) || word.ends_with("):") || word == "->" || word == "=>";
        let goes_on = ["|", "& ", "[]", "-> ", "=> "].iter().any(|sign| rest.starts_with(sign));
        if rest.is_empty() || !(is_unfinished || goes_on) {
            return rest;
        }
        text = rest;
    }
}

fn is_bracketed_type(text: &str) -> bool {
    text.starts_with(['{', '[']) && !text.starts_with("{@")
}

fn is_variable(text: &str) -> bool {
    text.trim_start_matches(['&', '.']).starts_with('$')
}

fn is_opener(word: &str) -> bool {
    is_article(word) || listed(OPENERS, &word.to_lowercase())
}

pub(super) fn is_article(word: &str) -> bool {
    let word = word.to_lowercase();
    listed(ARTICLES, &word) || word.starts_with("l'")
}

/// The first word, with anything that it holds in brackets, and what follows it.
fn next_word(text: &str) -> (&str, &str) {
    let (mut depth, mut previous) = (0_u32, ' ');
    for (offset, c) in text.char_indices() {
        match c {
            '<' | '{' | '[' | '(' => depth += 1,
            // An arrow closes nothing.
            '>' if matches!(previous, '=' | '-') => {}
            '>' | '}' | ']' | ')' => depth = depth.saturating_sub(1),
            _ if depth == 0 && c.is_ascii_whitespace() => {
                return (&text[..offset], text[offset..].trim_ascii_start());
            }
            _ => {}
        }
        previous = c;
    }
    (text, "")
}
