//! SQL and shell commands whose text is built from a variable.

use super::{arguments, binding, callee, finding, innermost, is_literal, quoted};
use crate::finding::Finding;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};
use crate::text::{is_word_char, listed};

const SQL_CALLS: &str = "query prepare exec execute executemany executequery executeupdate executestatement \
    preparestatement createquery queryrow querycontext execcontext queryrowcontext raw get_results get_row get_var \
    get_col mysqli_query mysql_query pg_query fetch fetchall fetchone fetchrow fetchallassociative find_by_sql \
    sqlcommand fromsqlraw executesqlraw select all run";
const SHELL_CALLS: &str = "system shell_exec passthru popen proc_open exec execsync getoutput getstatusoutput";

/// A piece of a string that is put together at run time.
enum Piece<'a> {
    Text(String),
    Value(Node<'a>),
}

/// A value where SQL expects one: after a comparison, in a list of values or between quotes.
/// Table and column names cannot be parameters, so building those is spared.
pub(super) fn sql(call: Node, outline: &Outline) -> Option<Finding> {
    let (_, name) = callee(call).filter(|(_, name)| !outline.is_test && listed(SQL_CALLS, &name.to_lowercase()))?;
    let unsafe_value = |argument| {
        let mut statement = String::new();
        for piece in pieces(resolved(argument)) {
            match piece {
                Piece::Text(text) => statement.push_str(&text.to_lowercase()),
                Piece::Value(value) if is_statement(&statement) && expects_value(&statement) && is_raw(value, call) => {
                    return Some(value);
                }
                Piece::Value(_) => statement.push('x'),
            }
        }
        None
    };
    let value = arguments(call).take(2).find_map(unsafe_value)?;
    Some(finding(
        outline,
        value,
        &format!("{} is pasted into the SQL of `{name}`, not passed as a parameter", quoted(outline, value)),
    ))
}

fn is_statement(sql: &str) -> bool {
    let words: Vec<_> = sql.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()).collect();
    let pairs = [("select", "from"), ("insert", "into"), ("update", "set"), ("delete", "from")];
    pairs.iter().any(|(verb, clause)| words.first() == Some(verb) && words.contains(clause))
}

fn expects_value(sql: &str) -> bool {
    let end = sql.trim_end_matches([' ', '\\', '%', '"']);
    end.ends_with(['=', '<', '>']) || end.ends_with(" like") || sql.matches('\'').count() % 2 == 1
}

/// A variable in a command that a shell will read.
pub(super) fn shell(call: Node, outline: &Outline) -> Option<Finding> {
    let (receiver, name) = callee(call).filter(|_| !outline.is_test)?;
    let is_bare = receiver.is_empty() || listed(r"\ os. subprocess. child_process. cp. Kernel.", &receiver);
    let asks_for_shell = || {
        arguments(call).any(|argument| {
            binding(argument).is_some_and(|(key, value)| key.bytes() == b"shell" && value.bytes() == b"True")
        })
    };
    let given: Vec<_> = arguments(call).take(4).collect();
    let command = match given.iter().position(|argument| argument.bytes() == b"\"-c\"") {
        Some(flag) if flag > 0 && given[flag - 1].text().ends_with("sh\"") => *given.get(flag + 1)?,
        // Python's `exec` runs Python.
        _ if is_bare && listed(SHELL_CALLS, &name.to_lowercase()) && !(name == "exec" && outline.language.indented) => {
            *given.first()?
        }
        _ if asks_for_shell() => *given.first()?,
        _ => return None,
    };
    let pieces = pieces(resolved(command));
    // Where the program itself is a variable, the caller is trusted with the whole command.
    let opens_with_program = matches!(
        pieces.iter().find(|piece| !matches!(piece, Piece::Text(text) if text.is_empty())),
        Some(Piece::Text(_))
    );
    let value = pieces.iter().find_map(|piece| match piece {
        Piece::Value(value) if opens_with_program && is_raw(*value, call) => Some(*value),
        _ => None,
    })?;
    Some(finding(outline, value, &format!("{} is pasted into a shell command without quoting", quoted(outline, value))))
}

/// The value last given to a variable in the same function, or the expression itself.
fn resolved(expression: Node) -> Node {
    assignments(expression, expression).next().unwrap_or(expression)
}

/// The values given to a variable before a place in its function, the latest first.
fn assignments<'a>(variable: Node<'a>, place: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let function = scope(place);
    let earlier =
        place.preceding().take(3_000).take_while(move |node| function.is_none_or(|function| function.contains(*node)));
    let bindings = earlier
        .filter(move |node| matches!(node.role(), Role::Assignment | Role::Declaration) && !node.contains(place))
        .filter_map(binding);
    bindings.filter(move |(target, _)| same_name(*target, variable)).map(|(_, value)| value)
}

fn scope(node: Node) -> Option<Node> {
    node.ancestors()
        .find(|outer| matches!(outer.role(), Role::Declaration | Role::Closure) && outer.field("body").is_some())
}

fn same_name(a: Node, b: Node) -> bool {
    a.text().trim_start_matches('$') == b.text().trim_start_matches('$')
}

/// Whether a value comes straight from outside: from the request, or from a parameter that nothing has cleaned.
fn is_raw(value: Node, call: Node) -> bool {
    let from_request = |node: Node| {
        let sources = [
            "$_GET",
            "$_POST",
            "$_REQUEST",
            "$_COOKIE",
            "req.",
            "request.",
            "params[",
            "input(",
            "sys.argv",
            "$request->",
        ];
        sources.iter().any(|source| node.text().starts_with(source))
    };
    if from_request(value) || value.subtree().any(|node| node.role() == Role::Call) {
        return from_request(value);
    }
    if let Some(assigned) = assignments(value, call).next() {
        return from_request(assigned);
    }
    let Some(parameters) = scope(call).and_then(|function| function.field("parameters")) else { return false };
    let Some(root) = value.subtree().find(|token| token.is_leaf() && token.is_named()) else { return false };
    let is_numeric = |parameter: Node| {
        parameter
            .subtree()
            .any(|token| listed("int long float double number bool boolean int64 Integer Long", &token.text()))
    };
    let declares = |parameter: &Node| parameter.subtree().any(|token| token.is_leaf() && same_name(token, root));
    !listed("self cls this", &root.text())
        && parameters.operands().find(declares).is_some_and(|parameter| !is_numeric(parameter))
}

/// The code inside a string.
pub(super) fn interpolations(string: Node) -> impl Iterator<Item = Node> {
    string.subtree().skip(1).filter_map(move |node| match node.role() {
        Role::Interpolation => node.operands().find(|inner| !matches!(inner.bytes(), b"{" | b"}")),
        // PHP's variables stand in a string with nothing around them.
        _ if node.is_named() && node.bytes().starts_with(b"$") && !node.is_leaf() => node
            .parent()
            .filter(|outer| *outer == string || (outer.parent() == Some(string) && !outer.bytes().starts_with(b"$")))
            .map(|_| node),
        _ => None,
    })
}

/// Splits concatenation, interpolation and format calls into their pieces, in order.
fn pieces(expression: Node) -> Vec<Piece> {
    let mut found = Vec::new();
    let mut pending = vec![expression];
    while let Some(node) = pending.pop() {
        let operator = node.children().nth(1).filter(|_| node.role() == Role::Operation).map(Node::bytes);
        if matches!(operator, Some(b"+" | b".")) {
            pending.extend(node.operands().map(innermost).collect::<Vec<_>>().into_iter().rev());
        } else if let Some((template, values)) = formatting(node, operator) {
            let template = content(template, template.span()).replace("{}", "%s").replace("%v", "%s");
            let mut values = values.into_iter();
            for part in template.split_inclusive("%s") {
                found.push(Piece::Text(part.trim_end_matches("%s").to_owned()));
                // Other placeholders print numbers, but still take their turn.
                found.extend(values.nth(part.matches("%d").count()).filter(|_| part.ends_with("%s")).map(Piece::Value));
            }
        } else if node.role() == Role::String {
            let mut start = node.span().start;
            for value in interpolations(node).filter(|value| value.span().start >= node.span().start) {
                found.push(Piece::Text(
                    content(node, start..value.span().start.max(start)).trim_end_matches(['{', '$', '#']).to_owned(),
                ));
                found.push(Piece::Value(value));
                start = value.span().end;
            }
            found.push(Piece::Text(content(node, start..node.span().end)));
        } else {
            found.push(if is_literal(node) { Piece::Text(node.text().into_owned()) } else { Piece::Value(node) });
        }
    }
    found
}

/// The template and values of `"..." % x`, `"...".format(x)` or `sprintf("...", x)`.
fn formatting<'a>(node: Node<'a>, operator: Option<&[u8]>) -> Option<(Node<'a>, Vec<Node<'a>>)> {
    let mut values: Vec<_> = match (operator, node.role()) {
        (Some(b"%"), _) => {
            let right = innermost(node.operands().last()?);
            let values = if right.bytes().starts_with(b"(") { right.operands().collect() } else { vec![right] };
            [vec![node.operands().next()?], values].concat()
        }
        (_, Role::Call) if listed("format sprintf", &callee(node)?.1.to_lowercase()) => {
            let receiver = node
                .subtree()
                .take(3)
                .find(|inner| inner.role() == Role::String && inner.span().start == node.span().start);
            receiver.into_iter().chain(arguments(node)).collect()
        }
        _ => return None,
    };
    values.first().filter(|template| template.role() == Role::String)?;
    Some((values.remove(0), values))
}

/// Part of a string literal, without the literal's own prefix and quotes.
fn content(string: Node, span: crate::text::Span) -> String {
    let whole = string.bytes();
    let prefix = whole.iter().take(3).take_while(|byte| !matches!(byte, b'"' | b'\'' | b'`')).count();
    let quote = whole.get(prefix).filter(|byte| matches!(byte, b'"' | b'\'' | b'`'));
    let quotes = quote.map_or(0, |&quote| if whole[prefix..].starts_with(&[quote; 3]) { 3 } else { 1 });
    // A heredoc has no quotes, but opens with a line of its own.
    let first = if quotes > 0 { prefix + quotes } else { whole.iter().position(|&byte| byte == b'\n').unwrap_or(0) };
    let (from, to) =
        ((span.start - string.span().start).max(first), (span.end - string.span().start).min(whole.len() - quotes));
    String::from_utf8_lossy(whole.get(from..to).unwrap_or_default()).into_owned()
}
