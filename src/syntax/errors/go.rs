//! Go's grammar takes `new` and `make` for keywords whose first argument is a type. In Go they are
//! names, and `new` also takes a value. Given one, the grammar reads even a string as code.

use super::grammar::is_error;
use crate::base::text::Text;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role, Tree};

/// The file read again, with an ordinary name in each such call that the grammar stumbled over.
pub(super) fn without_special_calls(outline: &Outline) -> Option<Tree> {
    if outline.language.name != "Go" {
        return None;
    }
    let is_special = |node: &Node| node.is_leaf() && matches!(node.bytes(), b"new" | b"make");
    let names: Vec<_> = outline.tree.nodes().filter(is_special).filter(is_misread).collect();
    if names.is_empty() {
        return None;
    }
    let mut bytes = outline.text().bytes().to_vec();
    for name in names {
        bytes[name.span().start].make_ascii_uppercase();
    }
    Tree::parse(Text::new(bytes), outline.language.grammar?, None).ok()
}

fn is_misread(name: &Node) -> bool {
    let Some(call) = name.parent() else { return false };
    call.role() != Role::Call || call.subtree().any(|node| is_error(&node))
}
