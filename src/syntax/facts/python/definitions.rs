//! The shapes of Python's classes and functions.

use std::collections::BTreeMap;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Decorator, Expr, Stmt, StmtClassDef, StmtFunctionDef};

use super::Walk;
use super::bindings::{Binding, Bindings};
use crate::base::text::listed;
use crate::syntax::facts::{Class, Definition, Parameter, Route, Shape, Signature};

/// Decorators that leave a function's parameters as they are.
const KEEPING_PARAMETERS: &str = "staticmethod classmethod abstractmethod override final";
/// Decorators that give a class no members but a constructor and comparisons.
const KEEPING_MEMBERS: &str = "dataclass final total_ordering runtime_checkable";
const EMPTY_PARENTS: &str = "object ABC Generic Protocol";
/// With these, a class can get members that it does not spell.
const MAKING_MEMBERS: [&str; 5] = ["__new__", "setattr(", "__dict__", "vars(", "locals()"];

impl<'a> Walk<'a> {
    pub(super) fn shape(&self, binding: &Binding<'a>, is_in_class: bool) -> Shape {
        match binding {
            Binding::Function(function) => self.function(function, is_in_class),
            Binding::Class(class) if !is_in_class => Shape::Class(self.class(class)),
            // What a class body makes may be a descriptor, which gives something else.
            Binding::Assigned(_) if is_in_class => Shape::Value,
            _ => self.value_of(binding).map_or(Shape::Value, Shape::Alias),
        }
    }

    fn function(&self, function: &StmtFunctionDef, is_in_class: bool) -> Shape {
        let decorators: Vec<_> = function.decorator_list.iter().map(|it| self.name(it)).collect();
        let result = function.returns.as_ref().and_then(|it| self.instance_of(it));
        let result = result.filter(|_| !function.is_async);
        if let ["property" | "cached_property"] = decorators[..] {
            return result.map_or(Shape::Value, Shape::Alias);
        }
        if !decorators.iter().all(|name| listed(KEEPING_PARAMETERS, name)) {
            return Shape::Value;
        }
        let written = &function.parameters;
        let is_bound = is_in_class && !decorators.contains(&"staticmethod");
        let positional = written.posonlyargs.iter().chain(&written.args).map(|it| (it, true));
        let named = written.kwonlyargs.iter().map(|it| (it, false));
        let parameters = positional.skip(is_bound.into()).chain(named);
        Shape::Function(Signature {
            parameters: Vec::from_iter(parameters.map(|(it, is_positional)| Parameter {
                name: it.name().to_string(),
                is_required: it.default.is_none(),
                is_positional,
            })),
            takes_more: written.vararg.is_some(),
            takes_any_name: written.kwarg.is_some(),
            takes_self: is_bound && !decorators.contains(&"classmethod"),
            // A generator is iterated, not awaited.
            is_async: function.is_async && !self.text(function).contains("yield"),
            result,
            ..Signature::default()
        })
    }

    fn class(&self, written: &'a StmtClassDef) -> Class {
        let code = self.text(written);
        let has_metaclass = written.keywords().iter().any(|it| !self.text(it).ends_with("ABCMeta"));
        let mut decorators = written.decorator_list.iter().map(|it| self.name(it));
        let mut class = Class {
            is_mixin: written.name.contains("Mixin") || written.name.contains("MixIn"),
            is_open: code.contains("def __getattr"),
            may_grow: has_metaclass
                || !decorators.all(|name| listed(KEEPING_MEMBERS, name))
                || MAKING_MEMBERS.iter().any(|mark| code.contains(mark)),
            ..Class::default()
        };
        for parent in written.bases() {
            let parent = parent.as_subscript_expr().map_or(parent, |generic| &generic.value);
            if !listed(EMPTY_PARENTS, last_name(self.text(parent))) {
                class.parents.push(self.route(parent));
            }
        }
        for (name, binding) in &Bindings::of(&written.body).names {
            class.members.add(Definition::new(name, self.shape(binding, true)));
        }
        for (name, route) in self.attributes(written) {
            class.members.add(Definition::new(name, route.map_or(Shape::Value, Shape::Alias)));
        }
        let is_generated =
            !written.decorator_list.is_empty() && class.members.get("__init__").is_none();
        if is_generated || has_metaclass || class.members.get("__new__").is_some() {
            class.members.replace(Definition::new("__init__", Shape::Value));
        }
        class
    }

    /// What the methods set on `self`, with the way to the value of what is set only once.
    fn attributes(&self, class: &'a StmtClassDef) -> BTreeMap<&'a str, Option<Route>> {
        let mut found = BTreeMap::new();
        for statement in &class.body {
            let mut stores = Stores::default();
            stores.visit_stmt(statement);
            for (name, value) in stores.0 {
                let method = statement.as_function_def_stmt().filter(|_| !found.contains_key(name));
                found.insert(name, method.zip(value).and_then(|(it, value)| self.given(it, value)));
            }
        }
        found
    }

    /// The way to a value in a method, if it is a new object or an annotated parameter.
    fn given(&self, method: &StmtFunctionDef, value: &Expr) -> Option<Route> {
        match value {
            Expr::Name(name) => {
                let annotation = method.parameters.find(&name.id)?.annotation()?;
                self.instance_of(annotation)
            }
            Expr::Call(call) if !method.parameters.includes(self.text(&*call.func)) => {
                self.route(value).filter(|_| call.func.is_name_expr())
            }
            _ => None,
        }
    }

    fn name(&self, decorator: &Decorator) -> &'a str {
        last_name(self.text(&decorator.expression).split('(').next().unwrap_or_default())
    }
}

fn last_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}

/// The attributes that are set on `self` or `cls`, with their values where those are plain.
#[derive(Default)]
struct Stores<'a>(Vec<(&'a str, Option<&'a Expr>)>);

fn own_attribute(target: &Expr) -> Option<&str> {
    let attribute = target.as_attribute_expr().filter(|it| it.ctx.is_store())?;
    listed("self cls", &attribute.value.as_name_expr()?.id).then_some(&attribute.attr)
}

impl<'a> Visitor<'a> for Stores<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        if let Stmt::Assign(it) = statement
            && let [target] = &it.targets[..]
            && let Some(name) = own_attribute(target)
        {
            return self.0.push((name, Some(&it.value)));
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.0.extend(own_attribute(expression).map(|name| (name, None)));
        visitor::walk_expr(self, expression);
    }
}
