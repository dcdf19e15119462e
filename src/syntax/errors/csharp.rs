use super::SyntaxError;
use super::grammar::{self, Trust};
use crate::syntax::outline::Outline;

pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    // The grammar reads both arms of a conditional, so their brackets need not pair up.
    let gaps = Some(r"^\s*#\s*(if|elif|else|endif)");
    grammar::trusting(outline, Trust { gaps, is_complete: false })
}
