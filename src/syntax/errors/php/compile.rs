//! What PHP refuses and Mago lets pass.

use std::collections::HashSet;

use mago_span::HasSpan;
use mago_syntax::cst::{
    Access, Expression, Namespace, Program, Statement, Use, UseItem, UseItems, UseType,
};
use mago_syntax::walker::MutWalker;

use super::span_of;
use crate::syntax::errors::SyntaxError;

pub(super) fn errors(program: &Program) -> Vec<SyntaxError> {
    let mut walk = Walk::default();
    walk.check_names(program.statements.as_slice());
    walk.walk_program(program, &mut ());
    walk.errors
}

#[derive(Default)]
struct Walk {
    errors: Vec<SyntaxError>,
    open_loops: usize,
    /// The open loops of the functions around this one.
    outer_loops: Vec<usize>,
}

/// Each has names of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    Types,
    Functions,
    Constants,
}

impl Walk {
    fn report(&mut self, node: &impl HasSpan, message: impl Into<String>) {
        self.errors.push((span_of(node), message.into()));
    }

    /// In the statements of a file or a namespace, no name may be imported or declared twice.
    fn check_names(&mut self, statements: &[Statement]) {
        let (mut imported, mut functions) = (HashSet::new(), HashSet::new());
        for statement in statements {
            if let Statement::Function(function) = statement
                && !functions.insert(function.name.value.to_ascii_lowercase())
            {
                let name = String::from_utf8_lossy(function.name.value);
                self.report(&function.name, format!("function `{name}` is already declared"));
            }
            let Statement::Use(import) = statement else { continue };
            for (table, item) in items(import) {
                let alias = item.alias.as_ref().map(|alias| alias.identifier.value);
                let name = String::from_utf8_lossy(alias.unwrap_or(item.name.last_segment()));
                let key = match table {
                    Table::Constants => name.to_string(),
                    _ => name.to_ascii_lowercase(),
                };
                if !imported.insert((table, key)) {
                    self.report(item, format!("`{name}` is already imported"));
                }
            }
        }
    }

    fn check_target(&mut self, target: &Expression) {
        let is_writable = match target {
            Expression::Variable(_)
            | Expression::ArrayAccess(_)
            | Expression::ArrayAppend(_)
            | Expression::Array(_)
            | Expression::LegacyArray(_)
            | Expression::List(_)
            | Expression::Access(Access::Property(_) | Access::StaticProperty(_)) => true,
            _ => false,
        };
        if !is_writable {
            self.report(target, "this cannot be assigned to");
        }
    }

    fn enter_function(&mut self) {
        self.outer_loops.push(std::mem::take(&mut self.open_loops));
    }

    fn leave_function(&mut self) {
        self.open_loops = self.outer_loops.pop().unwrap_or_default();
    }
}

fn items<'a, 'arena>(import: &'a Use<'arena>) -> Vec<(Table, &'a UseItem<'arena>)> {
    let table = |kind: Option<&UseType>| match kind {
        None => Table::Types,
        Some(UseType::Function(_)) => Table::Functions,
        Some(UseType::Const(_)) => Table::Constants,
    };
    let (kind, items) = match &import.items {
        UseItems::Sequence(all) => (None, &all.items),
        UseItems::TypedSequence(all) => (Some(&all.r#type), &all.items),
        UseItems::TypedList(all) => (Some(&all.r#type), &all.items),
        UseItems::MixedList(all) => {
            return all.items.iter().map(|it| (table(it.r#type.as_ref()), &it.item)).collect();
        }
    };
    items.iter().map(|item| (table(kind), item)).collect()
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
        self.check_names(namespace.statements().as_slice());
    }

    fn walk_in_statement(&mut self, statement: &'ast Statement<'arena>, (): &mut ()) {
        match statement {
            Statement::Break(_) if self.open_loops == 0 => {
                self.report(statement, "`break` outside a loop or `switch`");
            }
            Statement::Continue(_) if self.open_loops == 0 => {
                self.report(statement, "`continue` outside a loop or `switch`");
            }
            _ if is_loop(statement) => self.open_loops += 1,
            _ if is_declaration(statement) => self.enter_function(),
            _ => {}
        }
    }

    fn walk_out_statement(&mut self, statement: &'ast Statement<'arena>, (): &mut ()) {
        if is_loop(statement) {
            self.open_loops -= 1;
        } else if is_declaration(statement) {
            self.leave_function();
        }
    }

    fn walk_in_expression(&mut self, expression: &'ast Expression<'arena>, (): &mut ()) {
        match expression {
            Expression::Assignment(assignment) => self.check_target(assignment.lhs),
            _ if is_closure(expression) => self.enter_function(),
            _ => {}
        }
    }

    fn walk_out_expression(&mut self, expression: &'ast Expression<'arena>, (): &mut ()) {
        if is_closure(expression) {
            self.leave_function();
        }
    }
}
