//! The doc comments that a macro is given. clap makes help of them, and displaydoc messages.

use crate::base::text::{Span, is_word_char, listed};
use crate::syntax::language::LiveDocs;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

/// Any macro can read the documentation of its item. These are known not to.
const PLAIN_DERIVES: &str = "Debug Clone Copy PartialEq Eq PartialOrd Ord Hash Default Serialize \
    Deserialize Error From Into AsRef Deref DerefMut FromRow Queryable Insertable Selectable \
    Identifiable AsChangeset EnumIter EnumString Component Resource Zeroize Pod Zeroable";
/// The first word of the compiler's attributes, and of other plain ones.
const PLAIN_ATTRIBUTES: &str = "cfg allow expect warn deny forbid doc inline cold must_use \
    deprecated repr test bench ignore should_panic non_exhaustive track_caller no_mangle unsafe \
    export_name link link_name path macro_export macro_use target_feature default rustfmt clippy \
    diagnostic serde error from source tokio async_trait tracing instrument sqlx diesel strum \
    proc_macro proc_macro_derive proc_macro_attribute";

pub(super) fn find(outline: &Outline) -> LiveDocs {
    let mut given = Vec::new();
    for node in outline.tree.nodes() {
        if node.kind() == "macro_invocation" {
            given.push(node.span());
        } else if node.role() == Role::Decorator && !is_plain(&node.text()) {
            given.push(item_with_its_docs(node));
        }
    }
    let given = merged(given);
    let is_given = |offset: &usize| {
        given
            .get(given.partition_point(|span| span.end <= *offset))
            .is_some_and(|span| span.contains(offset))
    };
    let is_doc = |start: usize| {
        matches!(outline.text().bytes()[start..], [b'/', b'/', b'/', ..] | [b'/', b'*', b'*', ..])
    };
    let docs = outline
        .comments
        .iter()
        .filter(|comment| is_doc(comment.span.start) && is_given(&comment.span.start));
    LiveDocs {
        comments: docs.map(|comment| comment.span.end).collect(),
        declarations: outline
            .declarations
            .iter()
            .map(|it| it.name_span.start)
            .filter(is_given)
            .collect(),
    }
}

fn is_plain(attribute: &str) -> bool {
    let mut words = attribute.split(|c| !is_word_char(c)).filter(|word| !word.is_empty());
    if let Some((_, derived)) =
        attribute.split_once("derive(").filter(|(before, _)| !before.ends_with('_'))
    {
        // The macros' own names are capitalised, and their crates' are not.
        let mut macros =
            derived.split(|c| !is_word_char(c)).filter(|word| word.starts_with(char::is_uppercase));
        return macros.all(|name| listed(PLAIN_DERIVES, name));
    }
    match words.next() {
        Some("cfg_attr") => {
            let applied = attribute.rsplit_once(", ").map_or("", |(_, applied)| applied);
            applied.contains('=') || is_plain(applied)
        }
        first => first.is_some_and(|first| listed(PLAIN_ATTRIBUTES, first)),
    }
}

/// From the first attribute or comment above an item to its end.
fn item_with_its_docs(attribute: Node) -> Span {
    let is_attached = |node: &Node| matches!(node.role(), Role::Decorator | Role::Comment);
    let first = attribute.earlier_siblings().take_while(is_attached).last().unwrap_or(attribute);
    let item = std::iter::successors(Some(attribute), |node| node.next_operand())
        .find(|node| !is_attached(node));
    first.span().start..item.unwrap_or(attribute).span().end
}

/// The spans in order, with those that overlap made one.
fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| span.start);
    let mut merged: Vec<Span> = Vec::new();
    for span in spans {
        match merged.last_mut() {
            Some(last) if span.start < last.end => last.end = last.end.max(span.end),
            _ => merged.push(span),
        }
    }
    merged
}
