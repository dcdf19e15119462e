//! Blocks of `Key: value` lines, from which programs such as WordPress read their settings.

use super::sections::Place;
use super::verbatim::column;
use super::{HumanLanguage, PROBABLY_FOREIGN, foreignness};
use crate::base::text::{Text, listed};
use crate::syntax::comments::Comment;

/// The labels of prose, in lower case.
const PROSE_LABELS: &str = "note notes nb todo fixme xxx hack bug warning attention important \
    caution safety example examples ex usage see args arguments param params parameters return \
    returns yields raises throws input output before after pre post precondition postcondition \
    problem solution reason why given when then expected actual";

const MAX_KEY_WORDS: usize = 4;

struct Field {
    key: String,
    /// Whether the value is one word, as a slug or a version is.
    is_datum: bool,
    column: usize,
}

/// For each line of a comment, whether it is in such a block.
pub(super) fn lines(text: &Text, comment: &Comment, places: &[Place]) -> Vec<bool> {
    let mut is_in_header = vec![false; comment.lines.len()];
    let (mut start, mut fields) = (0, Vec::<Field>::new());
    for (index, span) in comment.lines.iter().enumerate() {
        let span = text.trim(span.clone());
        let column = column(text.before_on_line(span.start));
        let goes_on = !span.is_empty() && fields.last().is_some_and(|above| column > above.column);
        match field(&text.slice(span), column) {
            Some(field) if places[index] == Place::Free => fields.push(field),
            _ if goes_on => {}
            _ => {
                is_in_header[start..index].fill(is_header(&fields));
                fields.clear();
                start = index + 1;
            }
        }
    }
    is_in_header[start..].fill(is_header(&fields));
    is_in_header
}

fn field(line: &str, column: usize) -> Option<Field> {
    let (key, value) = line.split_once(':')?;
    let is_key = key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" -".contains(&byte))
        && !key.ends_with(' ')
        && key.split(' ').count() <= MAX_KEY_WORDS;
    if !is_key || !value.starts_with([' ', '\t']) {
        return None;
    }
    Some(Field { key: key.to_owned(), is_datum: value.split_whitespace().count() == 1, column })
}

fn is_header(fields: &[Field]) -> bool {
    let settings: Vec<_> =
        fields.iter().filter(|field| !listed(PROSE_LABELS, &field.key.to_lowercase())).collect();
    if settings.len() < 2 {
        return settings.iter().any(|field| field.key == "Theme Name");
    }
    // In lower case and with a sentence each, they describe parameters.
    if !settings.iter().any(|field| field.is_datum || field.key.starts_with(char::is_uppercase)) {
        return false;
    }
    // A program's keys are English, whatever the language of its users.
    let keys: Vec<_> = settings.iter().map(|field| field.key.to_lowercase()).collect();
    foreignness(&keys.join(" "), HumanLanguage::English) < PROBABLY_FOREIGN
}
