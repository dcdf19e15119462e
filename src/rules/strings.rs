//! What a string is put together from at run time, and where those values come from.

use super::nodes::{arguments, binding, callee, innermost, interpolations, is_literal};
use crate::base::text::listed;
use crate::syntax::tree::{Node, Role};

/// How an expression starts that reads what a stranger sent.
const REQUEST_DATA: &str =
    "$_GET $_POST $_REQUEST $_COOKIE $request-> req. request. params[ input( sys.argv";
/// How far back a variable's assignment is looked for.
const MAX_NODES_BACK: usize = 3_000;

/// A piece of a string that is put together at run time.
pub(super) enum Piece<'a> {
    Text(String),
    Value(Node<'a>),
}

/// The value last given to a variable in the same function, or the expression itself.
pub(super) fn resolved(expression: Node) -> Node {
    assignments(expression, expression).next().unwrap_or(expression)
}

/// The values given to a variable before a place in its function, the latest first.
fn assignments<'a>(variable: Node<'a>, place: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let function = scope(place);
    let earlier = place
        .preceding()
        .take(MAX_NODES_BACK)
        .take_while(move |node| function.is_none_or(|function| function.contains(*node)));
    let bindings = earlier
        .filter(move |node| {
            matches!(node.role(), Role::Assignment | Role::Declaration) && !node.contains(place)
        })
        .filter_map(binding);
    bindings.filter(move |(target, _)| same_name(*target, variable)).map(|(_, value)| value)
}

fn scope(node: Node) -> Option<Node> {
    node.ancestors().find(|outer| {
        matches!(outer.role(), Role::Declaration | Role::Closure) && outer.field("body").is_some()
    })
}

fn same_name(a: Node, b: Node) -> bool {
    a.text().trim_start_matches('$') == b.text().trim_start_matches('$')
}

/// Whether a value comes straight from outside: from the request, or from a parameter that nothing
/// has cleaned.
pub(super) fn is_raw(value: Node, call: Node) -> bool {
    let from_request =
        |node: Node| REQUEST_DATA.split(' ').any(|source| node.text().starts_with(source));
    if from_request(value) || value.subtree().any(|node| node.role() == Role::Call) {
        return from_request(value);
    }
    if let Some(assigned) = assignments(value, call).next() {
        return from_request(assigned);
    }
    let Some(parameters) = scope(call).and_then(|function| function.field("parameters")) else {
        return false;
    };
    let Some(root) = value.subtree().find(|token| token.is_leaf() && token.is_named()) else {
        return false;
    };
    let is_numeric = |parameter: Node| {
        parameter.subtree().any(|token| {
            listed("int long float double number bool boolean int64 Integer Long", &token.text())
        })
    };
    let declares = |parameter: &Node| {
        parameter.subtree().any(|token| token.is_leaf() && same_name(token, root))
    };
    !listed("self cls this", &root.text())
        && parameters.operands().find(declares).is_some_and(|parameter| !is_numeric(parameter))
}

/// Splits concatenation, interpolation and format calls into their pieces, in order.
pub(super) fn pieces(expression: Node) -> Vec<Piece> {
    let mut found = Vec::new();
    let mut pending = vec![expression];
    while let Some(node) = pending.pop() {
        let operator =
            node.children().nth(1).filter(|_| node.role() == Role::Operation).map(Node::bytes);
        if matches!(operator, Some(b"+" | b".")) {
            pending.extend(node.operands().map(innermost).collect::<Vec<_>>().into_iter().rev());
        } else if let Some((template, values)) = formatting(node, operator) {
            let template =
                content(template, template.span()).replace("{}", "%s").replace("%v", "%s");
            let mut values = values.into_iter();
            for part in template.split_inclusive("%s") {
                found.push(Piece::Text(part.trim_end_matches("%s").to_owned()));
                // Other placeholders print numbers, but still take their turn.
                found.extend(
                    values
                        .nth(part.matches("%d").count())
                        .filter(|_| part.ends_with("%s"))
                        .map(Piece::Value),
                );
            }
        } else if node.role() == Role::String {
            let mut start = node.span().start;
            for value in
                interpolations(node).filter(|value| value.span().start >= node.span().start)
            {
                found.push(Piece::Text(
                    content(node, start..value.span().start.max(start))
                        .trim_end_matches(['{', '$', '#'])
                        .to_owned(),
                ));
                found.push(Piece::Value(value));
                start = value.span().end;
            }
            found.push(Piece::Text(content(node, start..node.span().end)));
        } else {
            found.push(if is_literal(node) {
                Piece::Text(node.text().into_owned())
            } else {
                Piece::Value(node)
            });
        }
    }
    found
}

/// The template and values of `"..." % x`, `"...".format(x)` or `sprintf("...", x)`.
fn formatting<'a>(node: Node<'a>, operator: Option<&[u8]>) -> Option<(Node<'a>, Vec<Node<'a>>)> {
    let mut values: Vec<_> = match (operator, node.role()) {
        (Some(b"%"), _) => {
            let right = innermost(node.operands().last()?);
            let values = if right.bytes().starts_with(b"(") {
                right.operands().collect()
            } else {
                vec![right]
            };
            [vec![node.operands().next()?], values].concat()
        }
        (_, Role::Call) if listed("format sprintf", &callee(node)?.1.to_lowercase()) => {
            let receiver = node.subtree().take(3).find(|inner| {
                inner.role() == Role::String && inner.span().start == node.span().start
            });
            receiver.into_iter().chain(arguments(node)).collect()
        }
        _ => return None,
    };
    values.first().filter(|template| template.role() == Role::String)?;
    Some((values.remove(0), values))
}

/// Part of a string literal, without the literal's own prefix and quotes.
fn content(string: Node, span: crate::base::text::Span) -> String {
    let whole = string.bytes();
    let prefix =
        whole.iter().take(3).take_while(|byte| !matches!(byte, b'"' | b'\'' | b'`')).count();
    let quote = whole.get(prefix).filter(|byte| matches!(byte, b'"' | b'\'' | b'`'));
    let quotes =
        quote.map_or(0, |&quote| if whole[prefix..].starts_with(&[quote; 3]) { 3 } else { 1 });
    // A heredoc has no quotes, but opens with a line of its own.
    let first = if quotes > 0 {
        prefix + quotes
    } else {
        whole.iter().position(|&byte| byte == b'\n').unwrap_or(0)
    };
    let (from, to) = (
        (span.start - string.span().start).max(first),
        (span.end - string.span().start).min(whole.len() - quotes),
    );
    String::from_utf8_lossy(whole.get(from..to).unwrap_or_default()).into_owned()
}
