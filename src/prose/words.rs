//! Tells the words of a sentence from the code, numbers and quotations in it.

use crate::base::text::is_word_char;
use crate::syntax::case::has_hump;

/// How many marks are tried as the end of a quotation, since apostrophes look the same.
const MAX_CLOSERS: usize = 8;

/// The plain words of a text, outside quotation marks.
pub fn prose_words(text: &str) -> Vec<&str> {
    let tokens = unquoted(text).into_iter().flat_map(str::split_whitespace).map(trim_punctuation);
    let parts =
        tokens.filter(|token| !is_code(token)).flat_map(|token| token.split(|c| !is_letter(c)));
    parts.filter(|word| !word.is_empty()).collect()
}

/// The identifiers and numbers of a text, which a translation has to keep.
pub fn code_words(text: &str) -> impl Iterator<Item = &str> {
    let pieces =
        text.split(|c: char| !c.is_ascii() && !is_latin(c) || !is_word_char(c) && c != '$');
    let identifiers =
        pieces.filter(|piece| piece.len() > 1 && (piece.contains(['_', '$']) || has_hump(piece)));
    identifiers.chain(text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()))
}

/// The text of a comment. A byte that is not UTF-8 is read as Latin-1, with the signs that Windows
/// adds to it.
pub(super) fn decoded(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| match byte {
            0x80 => '€',
            0x92 => '’',
            0x9C => 'œ',
            _ => char::from(byte),
        }));
    }
    text
}

/// A letter, counting the mark that stands for a byte of an old encoding.
pub(super) fn is_letter(c: char) -> bool {
    c.is_alphabetic()
        || c == char::REPLACEMENT_CHARACTER
        || ('\u{300}'..='\u{36F}').contains(&c)
        || is_indic_mark(c)
}

fn is_indic_mark(c: char) -> bool {
    ('\u{900}'..='\u{E7F}').contains(&c)
}

pub(super) fn is_latin(c: char) -> bool {
    c < '\u{370}' || ('\u{1E00}'..='\u{1EFF}').contains(&c) || c == char::REPLACEMENT_CHARACTER
}

fn trim_punctuation(token: &str) -> &str {
    token
        .trim_start_matches(['(', '[', '*', '¿', '¡', '-'])
        .trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '*', '…', '-'])
}

fn is_code(token: &str) -> bool {
    // Scripts that put no space between words hold code and prose in one token.
    let is_spaced = token.chars().all(|c| is_latin(c) || !c.is_alphabetic());
    is_spaced
        && (has_hump(token)
            || !token.chars().all(|c| is_letter(c) || matches!(c, '\'' | '’' | '-')))
}

/// The parts of a text that are not between quotation marks or backticks.
fn unquoted(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let (mut start, mut previous) = (0, ' ');
    for (offset, c) in text.char_indices() {
        let closer = match c {
            '"' | '`' => Some(c),
            '“' => Some('”'),
            '«' => Some('»'),
            '\'' | '‘' if !is_letter(previous) => Some(if c == '‘' { '’' } else { c }),
            _ => None,
        };
        previous = c;
        let Some(closer) = closer else { continue };
        if offset < start {
            continue;
        }
        let inside = offset + c.len_utf8();
        let ends = text[inside..].match_indices(closer).map(|(at, mark)| inside + at + mark.len());
        if let Some(end) = ends
            .take(MAX_CLOSERS)
            .find(|&end| !text[end..].starts_with(|c: char| c.is_alphabetic() && is_latin(c)))
        {
            parts.push(&text[start..offset]);
            start = end;
        }
    }
    parts.push(&text[start..]);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_quotations_are_not_words() {
        let text = "Shows \"bonjour à tous\" or 'l'été' (see $user, getName() and \
            https://a.fr/b) if it's set.";
        assert_eq!(prose_words(text), ["Shows", "or", "see", "and", "if", "it", "s", "set"]);
    }

    #[test]
    fn identifiers_and_numbers_are_code_words() {
        assert_eq!(
            code_words("Ajoute 20 % à $total via addTax et max_size").collect::<Vec<_>>(),
            ["$total", "addTax", "max_size", "20"]
        );
    }
}
