//! Finds the comments that stand where a declaration's documentation belongs.

use super::language::{Declared, DocStyle};
use super::tree::{Node, Role};
use crate::base::text::Span;

pub(super) fn comments_of(declared: &Declared, node: Node, style: DocStyle) -> Vec<Span> {
    match style {
        DocStyle::Inside => docstring(declared).map(Node::span).into_iter().collect(),
        DocStyle::Block | DocStyle::Slashes | DocStyle::Xml => {
            comments_before(declared, node).filter(has_doc_marker).map(Node::span).collect()
        }
        DocStyle::Named | DocStyle::Hash => directly_above(declared, node),
    }
}

fn docstring<'a>(declared: &Declared<'a>) -> Option<Node<'a>> {
    let first = declared.body?.children().find(|child| !child.bytes().starts_with(b"#"))?;
    (first.role() == Role::Comment).then_some(first)
}

fn has_doc_marker(comment: &Node) -> bool {
    comment.bytes().starts_with(b"/**") || comment.bytes().starts_with(b"///")
}

/// The comments that no blank line parts from the declaration or its decorators.
fn directly_above(declared: &Declared, node: Node) -> Vec<Span> {
    let decorators =
        declared.outer.earlier_siblings().take_while(|above| above.role() == Role::Decorator);
    let mut first_line = decorators.last().unwrap_or(declared.outer).lines().start;
    let mut spans = Vec::new();
    for comment in comments_before(declared, node) {
        if comment.lines().end != first_line {
            break;
        }
        first_line = comment.lines().start;
        spans.push(comment.span());
    }
    spans
}

/// The comments between a declaration's name and the code before it, nearest first.
fn comments_before<'a>(declared: &Declared<'a>, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let outer = declared.outer;
    let belongs = move |part: &Node| {
        part.role() == Role::Comment
            || part.contains(node)
            || outer.contains(*part)
            || is_in_decorator(*part)
            || opens_preprocessor_line(*part)
    };
    declared.name.preceding().take_while(belongs).filter(|part| part.role() == Role::Comment)
}

fn is_in_decorator(node: Node) -> bool {
    let mut lineage = std::iter::once(node).chain(node.ancestors());
    lineage.any(|outer| matches!(outer.role(), Role::Decorator | Role::Preprocessor))
}

fn opens_preprocessor_line(node: Node) -> bool {
    node.bytes() == b"#" && node.next_operand().is_some_and(is_in_decorator)
}
