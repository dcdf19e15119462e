//! The names that no style applies to.

use crate::base::text::is_word_char;
use crate::syntax::case::{self, Case};
use crate::syntax::language::{Kind, Purpose};
use crate::syntax::outline::{Declaration, Outline};

/// How many bytes before and after a declaration a lead is looked for.
const LEAD_REACH: usize = 20_000;

/// Whether a name has a style, and so can set one or break one.
pub fn is_judged(declaration: &Declaration) -> bool {
    if declaration.purpose != Purpose::Ordinary || declaration.is_name_fixed {
        return false;
    }
    let (_, core, _) = case::split(&declaration.name);
    // Capitals alone make a constant or an acronym, and other scripts have no case.
    if !core.is_ascii() || !core.contains(char::is_lowercase) || core.len() == 1 {
        return false;
    }
    match declaration.kind {
        Kind::Group => false,
        Kind::Type => true,
        Kind::Function | Kind::Method => !has_acronym_word(core),
        // Outside a function it may be a field or a setting that something else reads. With a
        // capital it holds a type.
        Kind::Variable => declaration.local && !Case::Pascal.fits(core) && !has_acronym_word(core),
    }
}

/// As in `to_JSON`: snake case but for whole words in capitals.
fn has_acronym_word(name: &str) -> bool {
    let mixed = |word: &str| word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
    name.contains(char::is_uppercase) && !name.split('_').any(mixed)
}

/// Whether a variable is named after a key that the file quotes, or a type like the types that it
/// uses.
pub(super) fn follows_a_lead(declaration: &Declaration, outline: &Outline) -> bool {
    let (_, name, _) = case::split(&declaration.name);
    let (bytes, start) = (outline.text().bytes(), declaration.span.start);
    let near = &bytes[start.saturating_sub(LEAD_REACH)..bytes.len().min(start + LEAD_REACH)];
    match declaration.kind {
        Kind::Variable => is_quoted_in(near, name),
        Kind::Type if is_underscored_type(name) => {
            let near = String::from_utf8_lossy(near);
            let mut words = near.split(|c| !is_word_char(c));
            words.any(|word| {
                word != name && word.starts_with(char::is_uppercase) && is_underscored_type(word)
            })
        }
        _ => false,
    }
}

fn is_quoted_in(code: &[u8], name: &str) -> bool {
    let quoted = [format!("\"{name}\""), format!("'{name}'")];
    quoted.iter().any(|key| memchr::memmem::find(code, key.as_bytes()).is_some())
}

/// As in `WP_Query`.
fn is_underscored_type(word: &str) -> bool {
    Case::PascalSnake.fits(word) && !Case::Pascal.fits(word) && word.contains(char::is_lowercase)
}
