//! Foreign text that no finding is about, since it is not there to be translated.

use super::proof;
use crate::prose::{self, HumanLanguage, SURELY_FOREIGN};
use crate::rules::{Suppressions, foreign_comment};
use crate::syntax::outline::Outline;

/// Fewer words than this are a name or a type.
const MIN_WORDS: usize = 3;

/// Where a notice, a directive, code or data in a comment has a foreign sentence.
pub(super) fn foreign_text(outline: &Outline, target: HumanLanguage) -> Vec<usize> {
    let (text, suppressions) = (outline.text(), Suppressions::read(outline));
    let mut places = Vec::new();
    for span in proof::not_prose(outline) {
        // An annotation's text is quoted.
        let words = text.slice(span.clone()).replace('"', " ");
        let line = text.line_of(span.start);
        let is_foreign = prose::prose_words(&words).len() >= MIN_WORDS
            && prose::foreignness(&words, target) >= SURELY_FOREIGN;
        if is_foreign && !suppressions.covers(&foreign_comment::RULE, line) {
            places.push(span.start);
        }
    }
    places
}
