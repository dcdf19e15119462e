//! `def f(a=[])`, where the function changes, keeps or returns the shared value.

use super::rule::{Check, Context, Fault, Finder, Rule, Severity, quoted};
use crate::base::text::listed;
use crate::syntax::expressions::binding;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

pub static RULE: Rule = Rule {
    id: "mutable-default",
    check: Check::Review,
    severity: Severity::Serious,
    languages: "Python",
    page: include_str!("../../docs/rules/mutable-default.md"),
    finder: Finder::Parser(find),
};

const CHANGING_METHODS: &str = "append extend insert add update setdefault pop remove clear sort";

fn find(context: &Context) -> Vec<Fault> {
    context.each(Role::Pair, shared_default)
}

fn shared_default(parameter: Node, outline: &Outline) -> Option<Fault> {
    let function = parameter.ancestors().nth(1)?;
    if function.role() != Role::Declaration {
        return None;
    }
    let (name, value) = binding(parameter)?;
    if !matches!(value.bytes(), [b'[' | b'{', ..] | b"list()" | b"dict()" | b"set()") {
        return None;
    }
    let name = name.text();
    // A default that is named as a cache is shared on purpose.
    if name.starts_with('_') || name.contains("cache") || name.contains("memo") {
        return None;
    }
    let rebinds = |node: Node| binding(node).is_some_and(|(target, _)| target.text() == name);
    let while_shared = function.field("body")?.subtree().take_while(|&node| !rebinds(node));
    let mut usages = while_shared.filter(|node| node.is_leaf() && node.text() == name);
    if !usages.any(|usage| is_changed(usage) || is_kept(usage)) {
        return None;
    }
    let message = format!(
        "the default in {} is one object, shared by every call",
        quoted(outline, parameter.span())
    );
    Some(Fault::on(parameter, message))
}

fn is_changed(usage: Node) -> bool {
    if is_assigned_to(usage) {
        return true;
    }
    let Some(outer) = usage.parent() else { return false };
    let whole = outer.text();
    let Some(rest) = whole.strip_prefix(&*usage.text()) else { return false };
    if outer.role() == Role::Index {
        return is_assigned_to(outer);
    }
    rest.strip_prefix('.').is_some_and(|method| listed(CHANGING_METHODS, method))
}

fn is_assigned_to(node: Node) -> bool {
    node.parent().and_then(|statement| statement.field("left")) == Some(node)
}

/// Whether it is returned, or stored in an attribute.
fn is_kept(usage: Node) -> bool {
    let Some(outer) = usage.parent() else { return false };
    outer.bytes().starts_with(b"return ")
        || binding(outer)
            .is_some_and(|(target, value)| value == usage && target.text().contains('.'))
}
