//! What CPython refuses after parsing, such as `return` outside a function. Ruff has the rules,
//! and asks its caller where in the program it is. Where that is costly to know, the answer here is
//! the one that allows more.

use std::cell::RefCell;

use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{
    ExceptHandler, Expr, Identifier, Parameters, PythonVersion, Stmt, StmtFunctionDef, TypeParams,
};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_text_size::{Ranged, TextRange};

use crate::base::text::is_word_char;
use crate::syntax::errors::SyntaxError;

/// The oldest version that is supported. The rules that depend on one grow stricter with it.
const VERSION: PythonVersion = PythonVersion::PY311;

pub(super) fn errors(code: &str, body: &[Stmt]) -> Vec<SyntaxError> {
    let place = Place { code, scopes: Vec::new(), errors: RefCell::default() };
    let mut walk = Walk { checker: SemanticSyntaxChecker::new(), place };
    walk.inside(Kind::Module, |walk| walk.visit_body(body));
    walk.place.errors.into_inner()
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Module,
    Class,
    Function(&'a StmtFunctionDef),
    Lambda,
    Comprehension,
    Generator,
}

struct Scope<'a> {
    kind: Kind<'a>,
    open_loops: usize,
    globals: Globals<'a>,
}

struct Place<'a> {
    code: &'a str,
    scopes: Vec<Scope<'a>>,
    errors: RefCell<Vec<SyntaxError>>,
}

struct Walk<'a> {
    checker: SemanticSyntaxChecker,
    place: Place<'a>,
}

impl<'a> Walk<'a> {
    fn inside(&mut self, kind: Kind<'a>, visit: impl FnOnce(&mut Self)) {
        let mut globals = Globals::default();
        if let Kind::Function(function) = kind {
            globals.visit_body(&function.body);
        }
        self.place.scopes.push(Scope { kind, open_loops: 0, globals });
        visit(self);
        self.place.scopes.pop();
    }

    fn visit_loop(&mut self, head: &[&'a Expr], body: &'a [Stmt], otherwise: &'a [Stmt]) {
        for expression in head {
            self.visit_expr(expression);
        }
        let innermost = self.place.scopes.len() - 1;
        self.place.scopes[innermost].open_loops += 1;
        self.visit_body(body);
        self.place.scopes[innermost].open_loops -= 1;
        self.visit_body(otherwise);
    }

    /// Ruff leaves this one to its linter.
    fn check_handlers(&self, handlers: &[ExceptHandler]) {
        for ExceptHandler::ExceptHandler(handler) in handlers.iter().rev().skip(1) {
            if handler.type_.is_none() {
                self.place.report(handler.range(), "a bare `except` must come last".to_owned());
            }
        }
    }
}

impl<'a> Visitor<'a> for Walk<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.checker.visit_stmt(statement, &self.place);
        match statement {
            Stmt::FunctionDef(function) => {
                for decorator in &function.decorator_list {
                    self.visit_decorator(decorator);
                }
                self.visit_parameters(&function.parameters);
                self.inside(Kind::Function(function), |walk| walk.visit_body(&function.body));
            }
            Stmt::ClassDef(class) => {
                if let Some(arguments) = &class.arguments {
                    self.visit_arguments(arguments);
                }
                self.inside(Kind::Class, |walk| walk.visit_body(&class.body));
            }
            Stmt::For(it) => self.visit_loop(&[&it.target, &it.iter], &it.body, &it.orelse),
            Stmt::While(it) => self.visit_loop(&[&it.test], &it.body, &it.orelse),
            Stmt::Try(it) => {
                self.check_handlers(&it.handlers);
                walk_stmt(self, statement);
            }
            Stmt::TypeAlias(_) => {}
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.checker.visit_expr(expression, &self.place);
        match expression {
            Expr::Lambda(lambda) => {
                if let Some(parameters) = &lambda.parameters {
                    self.visit_parameters(parameters);
                }
                self.inside(Kind::Lambda, |walk| walk.visit_expr(&lambda.body));
            }
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) => {
                self.inside(Kind::Comprehension, |walk| walk_expr(walk, expression));
            }
            Expr::Generator(_) => self.inside(Kind::Generator, |walk| walk_expr(walk, expression)),
            _ => walk_expr(self, expression),
        }
    }

    // Types have scopes of their own, which differ between versions.
    fn visit_annotation(&mut self, _: &'a Expr) {}
    fn visit_type_params(&mut self, _: &'a TypeParams) {}
}

/// The names in a function's own `global` statements.
#[derive(Default)]
struct Globals<'a>(Vec<&'a Identifier>);

impl<'a> StatementVisitor<'a> for Globals<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Global(global) => self.0.extend(&global.names),
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => {}
            _ => statement_visitor::walk_stmt(self, statement),
        }
    }
}

impl<'a> Place<'a> {
    fn report(&self, range: TextRange, message: String) {
        self.errors.borrow_mut().push((range.into(), message));
    }

    /// Innermost first.
    fn kinds(&self) -> impl Iterator<Item = Kind<'a>> {
        self.scopes.iter().rev().map(|scope| scope.kind)
    }

    /// The innermost scope that is no comprehension.
    fn owner(&self) -> Kind<'a> {
        let mut kinds = self.kinds();
        let owner = kinds.find(|kind| !matches!(kind, Kind::Comprehension | Kind::Generator));
        owner.unwrap_or(Kind::Module)
    }

    fn parameters(&self) -> Option<&'a Parameters> {
        let Kind::Function(function) = self.owner() else { return None };
        Some(&function.parameters)
    }
}

impl SemanticSyntaxContext for Place<'_> {
    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        self.report(error.range, error.to_string());
    }

    fn source(&self) -> &str {
        self.code
    }

    fn python_version(&self) -> PythonVersion {
        VERSION
    }

    fn global(&self, name: &str) -> Option<TextRange> {
        let globals = &self.scopes.last()?.globals.0;
        globals.iter().find(|global| global.as_str() == name).map(|global| global.range())
    }

    /// Whether a function around this scope so much as mentions the name outside it.
    fn has_nonlocal_binding(&self, name: &str) -> bool {
        let Kind::Function(inner) = self.owner() else { return true };
        let mentions = |range: TextRange| {
            self.code[range].split(|c| !is_word_char(c)).filter(|word| *word == name).count()
        };
        let binds = |kind| matches!(kind, Kind::Function(outer) if mentions(outer.range()) > mentions(inner.range()));
        // Python rewrites a private name, and normalizes one that is not ASCII.
        name.contains("__") || !name.is_ascii() || self.kinds().any(binds)
    }

    fn is_bound_parameter(&self, name: &str) -> bool {
        self.parameters().is_some_and(|parameters| parameters.includes(name))
    }

    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        match self.owner() {
            Kind::Function(_) => Some(LazyImportContext::Function),
            Kind::Class => Some(LazyImportContext::Class),
            _ => None,
        }
    }

    fn in_module_scope(&self) -> bool {
        self.scopes.len() == 1
    }

    fn in_function_scope(&self) -> bool {
        matches!(self.owner(), Kind::Function(_) | Kind::Lambda)
    }

    fn in_loop_context(&self) -> bool {
        self.scopes.last().is_some_and(|scope| scope.open_loops > 0)
    }

    fn in_async_context(&self) -> bool {
        matches!(self.owner(), Kind::Function(function) if function.is_async)
    }

    fn in_generator_context(&self) -> bool {
        self.kinds().any(|kind| matches!(kind, Kind::Generator))
    }

    fn in_await_allowed_context(&self) -> bool {
        self.in_function_scope() || self.in_generator_context()
    }

    fn in_yield_allowed_context(&self) -> bool {
        self.in_function_scope()
    }

    fn in_sync_comprehension(&self) -> bool {
        false
    }

    fn in_class_body_comprehension(&self) -> bool {
        false
    }

    fn in_notebook(&self) -> bool {
        false
    }

    fn future_annotations_or_stub(&self) -> bool {
        false
    }
}
