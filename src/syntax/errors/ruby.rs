use super::SyntaxError;
use super::grammar::{self, Trust};
use crate::syntax::outline::Outline;

pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    let gaps = None;
    grammar::trusting(outline, Trust { gaps, is_complete: true })
}
