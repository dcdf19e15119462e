//! Asynchronous calls that nothing waits for.

use std::collections::HashMap;

use super::{binding, callee, finding, unwrapped};
use crate::finding::Finding;
use crate::syntax::language::Kind;
use crate::syntax::outline::{Declaration, Outline};
use crate::syntax::tree::{Node, Role};
use crate::text::{is_word_char, listed};

/// Calls to an asynchronous function of the same file whose result is dropped or taken for the value.
pub(super) fn calls(outline: &Outline) -> Vec<Finding> {
    let mut is_async: HashMap<(&str, bool), bool> = HashMap::new();
    for declaration in outline.declarations.iter().filter(|declaration| declaration.kind.is_callable()) {
        *is_async.entry((&declaration.name, declaration.kind == Kind::Method)).or_insert(true) &= declaration.is_async;
    }
    // A test's attribute can make a plain function of an async one.
    if outline.is_test || !is_async.values().any(|&is_async| is_async) {
        return Vec::new();
    }
    let unawaited = |call: Node| {
        let (receiver, name) = callee(call)?;
        let is_own_method = listed("this. self.", &receiver);
        let known = |is_method| is_async.get(&(&name, is_method)).copied();
        let target = if is_own_method {
            known(true)
        } else {
            known(false).or(known(true).filter(|_| outline.language.implicit_receiver))
        };
        let caller = outline.enclosing(call.span().start).find(|declaration| declaration.kind.is_callable());
        let is_known = match is_own_method || receiver.is_empty() {
            true => target == Some(true),
            false => {
                known(true) == Some(true)
                    && is_method_of_parameter(outline, caller?, receiver.strip_suffix('.')?, &name)
            }
        };
        if !is_known {
            return None;
        }
        let problem = match usage(call) {
            Usage::Condition => "is always true as a condition",
            Usage::Dropped if outline.language.lazy_async => "never runs",
            // Starting work without waiting is an idiom, except in a function that waits for the rest.
            Usage::Dropped
                if caller.is_some_and(|caller| caller.is_async && !in_closure(call, &caller.span)) && goes_on(call) =>
            {
                "is not finished before the next statement"
            }
            _ => return None,
        };
        Some(finding(outline, call, &format!("`{name}` is async and not awaited, so it {problem}")))
    };
    outline.tree.nodes().filter(|node| node.role() == Role::Call).filter_map(unawaited).collect()
}

/// Whether a function declares a parameter with a type of this file that has the method.
fn is_method_of_parameter(outline: &Outline, function: &Declaration, parameter: &str, method: &str) -> bool {
    let signature = outline.header(function);
    let words: Vec<_> = signature.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()).collect();
    let mut owners = outline
        .declarations
        .iter()
        .filter(|it| it.name == method)
        .filter_map(|it| Some(&outline.declarations[it.parent?].name));
    owners.any(|owner| words.windows(2).any(|pair| pair == [parameter, owner]))
}

enum Usage {
    Dropped,
    Condition,
    Other,
}

fn usage(call: Node) -> Usage {
    let whole = call.ancestors().take_while(is_wrapper).last().unwrap_or(call);
    match whole.parent() {
        Some(outer) if binding(outer).is_some_and(|(variable, value)| value == call && is_tested_next(variable)) => {
            Usage::Condition
        }
        Some(outer) if outer.role() == Role::Statement => Usage::Dropped,
        Some(outer) if outer.field("condition") == Some(whole) => Usage::Condition,
        _ => Usage::Other,
    }
}

fn is_wrapper(node: &Node) -> bool {
    node.role() == Role::Parentheses
        || (node.operands().count() == 1 && (node.bytes().starts_with(b"!") || node.bytes().starts_with(b"not ")))
}

/// Whether the statement after the one that sets a variable has it as its whole condition.
fn is_tested_next(variable: Node) -> bool {
    let condition = || {
        let statement =
            variable.ancestors().find(|outer| outer.parent().is_some_and(|block| block.role() == Role::Block))?;
        statement.next_operand()?.field("condition").map(unwrapped)
    };
    condition()
        .is_some_and(|condition| condition.text().trim_start_matches("not ").trim_start_matches('!') == variable.text())
}

/// Whether a callback lies between a node and the function whose span is given.
fn in_closure(node: Node, function: &crate::text::Span) -> bool {
    let inner = node.ancestors().take_while(|outer| outer.span().start >= function.start);
    inner.filter(|outer| outer.role() == Role::Closure).any(|closure| !closure.bytes().starts_with(b"async"))
}

/// Whether another statement follows the call's in the same function.
fn goes_on(call: Node) -> bool {
    let mut statements =
        call.ancestors().take_while(|outer| !matches!(outer.role(), Role::Declaration | Role::Closure));
    statements
        .any(|outer| outer.parent().is_some_and(|block| block.role() == Role::Block && outer.next_operand().is_some()))
}
