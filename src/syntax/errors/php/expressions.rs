//! Expressions that PHP refuses and Mago lets pass.

use std::collections::HashSet;

use mago_syntax::cst::{
    Access, ArrayElement, Binary, Conditional, Construct, Expression, Variable,
};

use super::{error_at, span_of};
use crate::base::text::{Span, listed};
use crate::syntax::errors::SyntaxError;

/// Is shown each expression before those inside it.
#[derive(Default)]
pub(super) struct Expressions {
    /// Those that are assigned to, and not yet seen.
    targets: HashSet<Span>,
}

impl Expressions {
    pub fn will_write(&mut self, target: &Expression) {
        self.targets.insert(span_of(target));
    }

    pub fn check(&mut self, expression: &Expression) -> Option<SyntaxError> {
        if !self.targets.is_empty() && self.targets.remove(&span_of(expression)) {
            return self.check_target(expression);
        }
        match expression {
            Expression::Assignment(assignment) => self.will_write(assignment.lhs),
            Expression::Conditional(ternary) if is_ambiguous(ternary) => {
                return Some(error_at(&ternary.question_mark, "nested `? :` needs parentheses"));
            }
            Expression::Binary(binary) if is_chained(binary) => {
                return Some(error_at(&binary.operator, "chained comparisons need parentheses"));
            }
            Expression::Construct(Construct::Isset(isset)) => {
                let value = isset.values.iter().find(|value| !can_be_set(value))?;
                return Some(error_at(value, "`isset` takes only a variable"));
            }
            _ => {}
        }
        let gap = elements(expression).iter().find(|it| matches!(it, ArrayElement::Missing(_)))?;
        Some(error_at(gap, "a value is missing before `,`"))
    }

    fn check_target(&mut self, target: &Expression) -> Option<SyntaxError> {
        if let Some(operand) = last_operand(target) {
            self.will_write(operand);
            return None;
        }
        for element in elements(target) {
            match element {
                ArrayElement::KeyValue(pair) => self.will_write(pair.value),
                ArrayElement::Value(item) => self.will_write(item.value),
                _ => {}
            }
        }
        if is_writable(target) {
            return None;
        }
        Some(error_at(target, "this cannot be assigned to"))
    }
}

fn elements<'a, 'arena>(expression: &'a Expression<'arena>) -> &'a [ArrayElement<'arena>] {
    match expression {
        Expression::Array(array) => array.elements.as_slice(),
        Expression::LegacyArray(array) => array.elements.as_slice(),
        Expression::List(list) => list.elements.as_slice(),
        _ => &[],
    }
}

/// In `a && !b = c` PHP assigns to `b`, where Mago may take all that stands before the `=`.
fn last_operand<'a, 'arena>(target: &'a Expression<'arena>) -> Option<&'a Expression<'arena>> {
    match target {
        Expression::Binary(binary) => Some(binary.rhs),
        Expression::Pipe(pipe) => Some(pipe.callable),
        Expression::Conditional(ternary) => Some(ternary.r#else),
        Expression::UnaryPrefix(prefix) => Some(prefix.operand),
        Expression::Clone(clone) => Some(clone.object),
        Expression::Parenthesized(inner) => Some(inner.expression),
        _ => None,
    }
}

fn is_writable(target: &Expression) -> bool {
    match target {
        Expression::Variable(Variable::Direct(variable)) => variable.name != b"$this",
        Expression::Access(Access::Property(access)) => !is_constant(access.object),
        Expression::ArrayAccess(access) => !is_constant(access.array),
        Expression::Variable(_)
        | Expression::Access(Access::StaticProperty(_))
        | Expression::ArrayAppend(_)
        | Expression::Array(_)
        | Expression::List(_) => true,
        _ => false,
    }
}

/// Such as a variable that has lost its `$`.
fn is_constant(expression: &Expression) -> bool {
    matches!(expression, Expression::ConstantAccess(_) | Expression::Literal(_))
}

fn can_be_set(value: &Expression) -> bool {
    match value {
        Expression::Parenthesized(inner) => can_be_set(inner.expression),
        Expression::Access(access) => !matches!(access, Access::ClassConstant(_)),
        _ => matches!(value, Expression::Variable(_) | Expression::ArrayAccess(_)),
    }
}

/// Only `a ?: b ?: c` may go without parentheses, since its order changes nothing.
fn is_ambiguous(outer: &Conditional) -> bool {
    let mut inner = [outer.condition, outer.r#else].into_iter();
    inner.any(|it| matches!(it, Expression::Conditional(inner) if inner.then.is_some() || outer.then.is_some()))
}

/// As in `a < b < c`.
fn is_chained(outer: &Binary) -> bool {
    const RANKS: [&str; 2] = ["== != === !== <> <=>", "< <= > >="];
    if !outer.operator.is_comparison() {
        return false;
    }
    let rank = |binary: &Binary| {
        let operator = String::from_utf8_lossy(binary.operator.as_bytes());
        RANKS.iter().position(|rank| listed(rank, &operator))
    };
    let mut inner = [outer.lhs, outer.rhs].into_iter();
    inner.any(|it| matches!(it, Expression::Binary(inner) if rank(inner) == rank(outer)))
}
