//! Calls of an async function, whose result is dropped or taken for the value. Those of another
//! file's function are found in `workspace/references`.

use std::collections::HashMap;

use super::rule::{Check, Context, Fault, Finder, Rule, Severity};
use crate::base::text::{Span, is_word_char};
use crate::syntax::expressions::{binding, callee, unwrapped};
use crate::syntax::idioms::Asynchrony;
use crate::syntax::language::Kind;
use crate::syntax::outline::{Declaration, Outline};
use crate::syntax::tree::{Node, Role};

pub static RULE: Rule = Rule {
    id: "unawaited-call",
    check: Check::Review,
    severity: Severity::Serious,
    languages: "JavaScript TypeScript TSX Svelte Vue Python Rust C#",
    page: include_str!("../../docs/rules/unawaited-call.md"),
    finder: Finder::Parser(find),
};

/// For each function and each method of the file, whether all of that name are async.
type Callables<'a> = HashMap<(&'a str, Kind), bool>;

fn find(context: &Context) -> Vec<Fault> {
    let outline = context.outline;
    let mut callables = Callables::new();
    for declaration in outline.declarations.iter().filter(|it| it.kind.is_callable()) {
        *callables.entry((&declaration.name, declaration.kind)).or_insert(true) &=
            declaration.asynchrony == Asynchrony::Awaitable;
    }
    // A test's attribute can make a plain function of an async one.
    if outline.is_test || !callables.values().any(|&is_async| is_async) {
        return Vec::new();
    }
    context.each(Role::Call, |call, outline| unawaited(call, outline, &callables))
}

fn unawaited(call: Node, outline: &Outline, callables: &Callables) -> Option<Fault> {
    let (receiver, name) = callee(call)?;
    let caller = outline.enclosing(call.span().start).find(|it| it.kind.is_callable());
    let known = |kind| callables.get(&(&name, kind)).copied();
    let is_async = match &*receiver {
        "" if outline.language.implicit_receiver => {
            known(Kind::Function).or(known(Kind::Method))?
        }
        "" => known(Kind::Function)?,
        own if own == outline.language.idioms.own_receiver => known(Kind::Method)?,
        _ => {
            known(Kind::Method)?
                && is_method_of_parameter(outline, caller?, receiver.strip_suffix('.')?, &name)
        }
    };
    if !is_async {
        return None;
    }
    let harm = harm(call, outline)?;
    Some(Fault::on(call, format!("`{name}` is async and not awaited, so it {harm}")))
}

/// What goes wrong if the function that is called at a name is async.
pub fn harm_at(outline: &Outline, name: &Span) -> Option<&'static str> {
    let name = outline.tree.node_before(name.end).filter(|_| !outline.is_test)?;
    harm(name.ancestors().find(|outer| outer.role() == Role::Call)?, outline)
}

fn harm(call: Node, outline: &Outline) -> Option<&'static str> {
    let caller = outline.enclosing(call.span().start).find(|it| it.kind.is_callable());
    // Starting work without waiting is an idiom, except in a function that waits for the rest.
    let waits_for_the_rest = || {
        caller.is_some_and(|it| it.asynchrony != Asynchrony::None && !in_closure(call, &it.span))
            && goes_on(call)
    };
    match fate(call) {
        Fate::Condition => Some("is always true as a condition"),
        Fate::Dropped if outline.language.idioms.lazy_async => Some("never runs"),
        Fate::Dropped if waits_for_the_rest() => Some("is not finished before the next statement"),
        _ => None,
    }
}

/// Whether a function declares a parameter with a type of this file that has the method.
fn is_method_of_parameter(
    outline: &Outline,
    function: &Declaration,
    parameter: &str,
    method: &str,
) -> bool {
    let signature = outline.header(function);
    let words: Vec<_> =
        signature.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()).collect();
    let mut owners = outline
        .declarations
        .iter()
        .filter(|it| it.name == method)
        .filter_map(|it| Some(&outline.declarations[it.parent?].name));
    owners.any(|owner| words.windows(2).any(|pair| pair == [parameter, owner]))
}

enum Fate {
    Dropped,
    Condition,
    Other,
}

fn fate(call: Node) -> Fate {
    let whole = call.ancestors().take_while(is_wrapper).last().unwrap_or(call);
    match whole.parent() {
        Some(outer)
            if binding(outer)
                .is_some_and(|(variable, value)| value == call && is_tested_next(variable)) =>
        {
            Fate::Condition
        }
        Some(outer) if outer.role() == Role::Statement => Fate::Dropped,
        Some(outer) if outer.field("condition") == Some(whole) => Fate::Condition,
        _ => Fate::Other,
    }
}

fn is_wrapper(node: &Node) -> bool {
    node.role() == Role::Parentheses
        || (node.operands().count() == 1
            && (node.bytes().starts_with(b"!") || node.bytes().starts_with(b"not ")))
}

/// Whether the statement after the one that sets a variable has it as its whole condition.
fn is_tested_next(variable: Node) -> bool {
    let condition = || {
        let statement = variable
            .ancestors()
            .find(|outer| outer.parent().is_some_and(|block| block.role() == Role::Block))?;
        statement.next_operand()?.field("condition").map(unwrapped)
    };
    condition().is_some_and(|condition| {
        condition.text().trim_start_matches("not ").trim_start_matches('!') == variable.text()
    })
}

/// Whether a callback lies between a node and the function whose span is given.
fn in_closure(node: Node, function: &Span) -> bool {
    let inner = node.ancestors().take_while(|outer| outer.span().start >= function.start);
    inner
        .filter(|outer| outer.role() == Role::Closure)
        .any(|closure| !closure.bytes().starts_with(b"async"))
}

/// Whether another statement follows the call's in the same function.
fn goes_on(call: Node) -> bool {
    let mut statements = call
        .ancestors()
        .take_while(|outer| !matches!(outer.role(), Role::Declaration | Role::Closure));
    statements.any(|outer| {
        outer
            .parent()
            .is_some_and(|block| block.role() == Role::Block && outer.next_operand().is_some())
    })
}
