//! C#: what is certain, away from conditional compilation.

use super::{SyntaxError, grammar};
use crate::base::text::Text;
use crate::syntax::outline::Outline;
use crate::syntax::tree::Node;

/// How many lines from a directive the grammar may notice what it did.
const DIRECTIVE_REACH: usize = 2;

pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    let Some(root) = outline.tree.nodes().next() else { return Vec::new() };
    // The grammar reads both arms of a conditional, so their brackets need not pair up.
    if grammar::stumbles(root).into_iter().any(|it| is_near_conditional(outline.text(), it)) {
        return Vec::new();
    }
    grammar::errors_in(outline, root)
}

fn is_near_conditional(text: &Text, node: Node) -> bool {
    let first = node.lines().start.saturating_sub(DIRECTIVE_REACH).max(1);
    (first..node.lines().end + DIRECTIVE_REACH).any(|line| is_conditional(&text.line(line)))
}

fn is_conditional(line: &str) -> bool {
    let Some(directive) = line.trim_start().strip_prefix('#') else { return false };
    ["if", "elif", "else", "endif"].iter().any(|word| directive.trim_start().starts_with(word))
}
