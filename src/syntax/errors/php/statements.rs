//! What PHP refuses and Mago lets pass: the walk, and statements that are out of place.

use mago_syntax::cst::{
    Declare, DeclareBody, Expression, Namespace, PlainProperty, Program, Statement,
};
use mago_syntax::walker::MutWalker;

use super::expressions::Expressions;
use super::{error_at, names};
use crate::syntax::errors::SyntaxError;

pub(super) fn errors(program: &Program) -> Vec<SyntaxError> {
    let statements = program.statements.as_slice();
    let mut walk = Walk { errors: names::errors(statements), ..Walk::default() };
    walk.errors.extend(late_namespace(statements));
    walk.walk_program(program, &mut ());
    walk.errors
}

fn late_namespace(statements: &[Statement]) -> Option<SyntaxError> {
    use Statement::{ClosingTag, Declare, Inline, Noop, OpeningTag};
    let first = statements.iter().position(|it| matches!(it, Statement::Namespace(_)))?;
    // Text may be a first line with `#!`, or the line break that a closing tag swallows.
    let is_code =
        |it| !matches!(it, &(OpeningTag(_) | ClosingTag(_) | Inline(_) | Declare(_) | Noop(_)));
    if !statements[..first].iter().any(is_code) {
        return None;
    }
    Some(error_at(&statements[first], "`namespace` must be the first statement"))
}

#[derive(Default)]
struct Walk {
    errors: Vec<SyntaxError>,
    expressions: Expressions,
    /// How many statements other than a namespace are around this one.
    depth: usize,
    open_loops: usize,
    /// The open loops of the functions around this one.
    outer_loops: Vec<usize>,
}

impl Walk {
    fn misplacement(&self, statement: &Statement) -> Option<&'static str> {
        let (is_nested, is_in_loop) = (self.depth > 0, self.open_loops > 0);
        match statement {
            Statement::Break(_) if !is_in_loop => Some("`break` outside a loop or `switch`"),
            Statement::Continue(_) if !is_in_loop => Some("`continue` outside a loop or `switch`"),
            Statement::Use(_) if is_nested => Some("`use` must be at the top level"),
            Statement::Constant(_) if is_nested => Some("`const` must be at the top level"),
            Statement::Namespace(_) if is_nested => Some("`namespace` must be at the top level"),
            Statement::Declare(declare) if is_strict_with_body(declare) => Some("`;` is missing"),
            _ => None,
        }
    }

    fn enter_function(&mut self) {
        self.outer_loops.push(std::mem::take(&mut self.open_loops));
    }

    fn leave_function(&mut self) {
        self.open_loops = self.outer_loops.pop().unwrap_or_default();
    }
}

/// Without its semicolon, `declare(strict_types=1)` takes the next statement for its body.
fn is_strict_with_body(declare: &Declare) -> bool {
    let has_body = match &declare.body {
        DeclareBody::Statement(body) => {
            !matches!(body, Statement::Noop(_) | Statement::ClosingTag(_))
        }
        DeclareBody::ColonDelimited(_) => true,
    };
    has_body && declare.items.iter().any(|item| item.name.value == b"strict_types")
}

fn is_loop(statement: &Statement) -> bool {
    use Statement::{DoWhile, For, Foreach, Switch, While};
    matches!(statement, For(_) | Foreach(_) | While(_) | DoWhile(_) | Switch(_))
}

fn is_declaration(statement: &Statement) -> bool {
    use Statement::{Class, Enum, Function, Trait};
    matches!(statement, Function(_) | Class(_) | Trait(_) | Enum(_))
}

fn is_closure(expression: &Expression) -> bool {
    matches!(expression, Expression::Closure(_) | Expression::AnonymousClass(_))
}

impl<'ast, 'arena> MutWalker<'ast, 'arena, ()> for Walk {
    fn walk_in_namespace(&mut self, namespace: &'ast Namespace<'arena>, (): &mut ()) {
        self.errors.extend(names::errors(namespace.statements().as_slice()));
    }

    fn walk_in_plain_property(&mut self, property: &'ast PlainProperty<'arena>, (): &mut ()) {
        if property.modifiers.is_empty() && property.var.is_none() {
            self.errors.push(error_at(property, "a property needs a modifier such as `public`"));
        }
    }

    fn walk_in_statement(&mut self, statement: &'ast Statement<'arena>, (): &mut ()) {
        self.errors.extend(self.misplacement(statement).map(|it| error_at(statement, it)));
        match statement {
            Statement::Namespace(_) => return,
            Statement::Foreach(each) => self.expressions.will_write(each.target.value()),
            _ => {}
        }
        self.depth += 1;
        if is_loop(statement) {
            self.open_loops += 1;
        } else if is_declaration(statement) {
            self.enter_function();
        }
    }

    fn walk_out_statement(&mut self, statement: &'ast Statement<'arena>, (): &mut ()) {
        if matches!(statement, Statement::Namespace(_)) {
            return;
        }
        self.depth -= 1;
        if is_loop(statement) {
            self.open_loops -= 1;
        } else if is_declaration(statement) {
            self.leave_function();
        }
    }

    fn walk_in_expression(&mut self, expression: &'ast Expression<'arena>, (): &mut ()) {
        self.errors.extend(self.expressions.check(expression));
        if is_closure(expression) {
            self.enter_function();
        }
    }

    fn walk_out_expression(&mut self, expression: &'ast Expression<'arena>, (): &mut ()) {
        if is_closure(expression) {
            self.leave_function();
        }
    }
}
