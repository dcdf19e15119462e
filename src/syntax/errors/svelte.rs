//! A component's scripts, and the blocks of its markup.

use super::SyntaxError;
use crate::syntax::formats;
use crate::syntax::outline::Outline;

pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    let mut errors = super::script::errors(outline);
    errors.extend(formats::errors(outline));
    errors
}
