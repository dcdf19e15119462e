//! The names that one scope of Python binds, in whatever order.

use std::collections::BTreeMap;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{
    ExceptHandler, Expr, MappingPatternItem, Pattern, Stmt, StmtClassDef, StmtFunctionDef,
    StmtImportFrom, TypeParam,
};

use crate::syntax::facts::{Route, Start};

pub(super) enum Binding<'a> {
    Function(&'a StmtFunctionDef),
    Class(&'a StmtClassDef),
    Import(Route),
    /// With its annotation.
    Typed(&'a Expr),
    /// With its value.
    Assigned(&'a Expr),
    /// In another way, or more than once.
    Other,
}

#[derive(Default)]
pub(super) struct Bindings<'a> {
    pub names: BTreeMap<&'a str, Binding<'a>>,
    pub stars: Vec<String>,
}

impl<'a> Bindings<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut bindings = Self::default();
        bindings.visit_body(body);
        bindings
    }

    pub fn bind(&mut self, name: &'a str, binding: Binding<'a>) {
        let binding = match (self.names.get(name), binding) {
            // As `import a.b` beside `import a.c`.
            (Some(Binding::Import(old)), Binding::Import(new)) if *old == new => return,
            (Some(_), _) => Binding::Other,
            (None, binding) => binding,
        };
        self.names.insert(name, binding);
    }
}

/// As in `..shop.cart`.
pub(super) fn module_of(import: &StmtImportFrom) -> String {
    ".".repeat(import.level as usize) + import.module.as_ref().map_or("", |it| it.as_str())
}

/// As `__name__ == "__main__"` does.
fn tests_module_name(test: &Expr) -> bool {
    let first = test.as_compare_expr().and_then(|it| it.operands.first()?.as_name_expr());
    first.is_some_and(|name| name.id == "__name__")
}

impl<'a> Visitor<'a> for Bindings<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(it) => {
                self.bind(&it.name, Binding::Function(it));
                it.type_params.iter().for_each(|it| self.visit_type_params(it));
            }
            Stmt::ClassDef(it) => {
                self.bind(&it.name, Binding::Class(it));
                it.type_params.iter().for_each(|it| self.visit_type_params(it));
            }
            Stmt::Import(it) => {
                for alias in &it.names {
                    let top = alias.name.split('.').next().unwrap_or_default();
                    let (name, module) = match &alias.asname {
                        Some(name) => (name.as_str(), alias.name.as_str()),
                        None => (top, top),
                    };
                    self.bind(name, Binding::Import(Route::new(Start::Module(module.into()))));
                }
            }
            Stmt::ImportFrom(it) => {
                for alias in &it.names {
                    if alias.name.as_str() == "*" {
                        self.stars.push(module_of(it));
                        continue;
                    }
                    let route = Route::import(&module_of(it), &alias.name);
                    self.bind(alias.asname.as_ref().unwrap_or(&alias.name), Binding::Import(route));
                }
            }
            Stmt::Assign(it) if let [Expr::Name(name)] = &it.targets[..] => {
                self.bind(&name.id, Binding::Assigned(&it.value));
                self.visit_expr(&it.value);
            }
            Stmt::AnnAssign(it) if let Expr::Name(name) = &*it.target => {
                self.bind(&name.id, Binding::Typed(&it.annotation));
                it.value.iter().for_each(|value| self.visit_expr(value));
            }
            // A module's demonstration often imports the module's own names.
            Stmt::If(it) if it.elif_else_clauses.is_empty() && tests_module_name(&it.test) => {
                let mut inner = Self::of(&it.body);
                for name in inner.names.into_keys() {
                    self.names.entry(name).or_insert(Binding::Other);
                }
                self.stars.append(&mut inner.stars);
            }
            Stmt::Global(it) => it.names.iter().for_each(|name| self.bind(name, Binding::Other)),
            Stmt::Nonlocal(it) => it.names.iter().for_each(|name| self.bind(name, Binding::Other)),
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_store() => self.bind(&name.id, Binding::Other),
            Expr::Lambda(_) => {}
            _ => visitor::walk_expr(self, expression),
        }
    }

    fn visit_type_param(&mut self, parameter: &'a TypeParam) {
        self.bind(parameter.name(), Binding::Other);
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(it) = handler;
        it.name.iter().for_each(|name| self.bind(name, Binding::Other));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let name = match pattern {
            Pattern::MatchAs(it) => it.name.as_ref(),
            Pattern::MatchStar(it) => it.name.as_ref(),
            Pattern::MatchMapping(it) => it.items.iter().find_map(|item| match item {
                MappingPatternItem::Rest(name) => Some(name),
                MappingPatternItem::KeyPatternPair { .. } => None,
            }),
            _ => None,
        };
        name.into_iter().for_each(|name| self.bind(name, Binding::Other));
        visitor::walk_pattern(self, pattern);
    }
}
