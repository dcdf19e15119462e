//! The facts of a Python file, by Ruff's parser.

mod bindings;
mod definitions;

use std::collections::HashMap;
use std::path::Path;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{
    Arguments, ExceptHandler, Expr, ExprCall, Parameters, Stmt, StmtClassDef, StmtFunctionDef,
};
use ruff_python_stdlib::builtins::{is_python_builtin, python_magic_globals};
use ruff_text_size::Ranged;

use super::{Call, Definition, Facts, Route, Shape, Start, Step, Use};
use crate::base::text::listed;
use bindings::{Binding, Bindings, module_of};

const NEWEST_MINOR_VERSION: u8 = u8::MAX;
/// Names that Python gives a class body or a method, and those that gettext and checkers install.
const IMPLICIT: &str = "__class__ __module__ __qualname__ __path__ _ reveal_type get_ipython";
/// Stands for the errors that a branch for another version of Python is spared.
const ALL_ERRORS: &str = "NameError ImportError AttributeError";
/// With these, a module can make names that it does not spell.
const MAKING_NAMES: [&str; 9] = [
    "globals()[",
    "globals().update",
    "globals().setdefault",
    "= globals()",
    "(globals()",
    "globals())",
    "modules[__name__]",
    "global_enum",
    "_convert_(",
];
/// Build tools run such files with names of their own.
const RUN_BY_TOOLS: &str = "conf.py jupyter_notebook_config.py jupyter_server_config.py \
    jupyterhub_config.py ipython_config.py";

pub(super) fn read(path: &Path, code: &str) -> Option<(Facts, Vec<Use>)> {
    let parsed = ruff_python_parser::parse_module(code).ok()?;
    let body = &parsed.syntax().body;
    let module = Bindings::of(body);
    let mut walk = Walk::new(code, &module);
    for (name, binding) in &module.names {
        let shape = walk.shape(binding, false);
        walk.facts.definitions.add(Definition::new(name, shape));
    }
    walk.visit_body(body);
    let Walk { mut facts, mut uses, .. } = walk;
    facts.may_grow |= MAKING_NAMES.iter().any(|mark| code.contains(mark));
    let is_run_by_a_tool = listed(RUN_BY_TOOLS, &path.file_name()?.to_string_lossy());
    let may_have_any = facts.may_grow || is_run_by_a_tool || !module.stars.is_empty();
    uses.retain(|used| match &used.route.start {
        Start::Unbound(name) => !may_have_any && facts.definitions.get(name).is_none(),
        _ => true,
    });
    facts.is_open = code.contains("__path__") || module.names.contains_key("__getattr__");
    facts.stars.clone_from(&module.stars);
    Some((facts, uses))
}

struct Scope<'a> {
    /// With the way to their values, where that is known.
    names: HashMap<&'a str, Option<Route>>,
    class: Option<&'a StmtClassDef>,
}

struct Walk<'a> {
    code: &'a str,
    module: &'a Bindings<'a>,
    /// Those inside the module's.
    scopes: Vec<Scope<'a>>,
    facts: Facts,
    uses: Vec<Use>,
    /// The heads of the handlers around, and of blocks such as `with raises(TypeError)`.
    guards: Vec<&'a str>,
}

impl<'a> Walk<'a> {
    fn new(code: &'a str, module: &'a Bindings<'a>) -> Self {
        let (scopes, facts, uses) = Default::default();
        Self { code, module, scopes, facts, uses, guards: Vec::new() }
    }

    fn enter(&mut self, bindings: &Bindings<'a>, class: Option<&'a StmtClassDef>) {
        let names = bindings.names.keys().map(|&name| (name, None)).collect();
        self.scopes.push(Scope { names, class });
        // A value may come from `self`, an import or a parameter, so those go first.
        let (assigned, declared): (Vec<_>, Vec<_>) =
            bindings.names.iter().partition(|(_, it)| matches!(it, Binding::Assigned(_)));
        for (&name, binding) in declared.into_iter().chain(assigned) {
            let (route, last) = (self.value_of(binding), self.scopes.len() - 1);
            self.scopes[last].names.insert(name, route);
        }
    }

    fn visit_function(&mut self, function: &'a StmtFunctionDef) {
        function.decorator_list.iter().for_each(|it| self.visit_decorator(it));
        self.visit_parameters(&function.parameters);
        function.returns.iter().for_each(|it| self.visit_expr(it));
        let mut bindings = Bindings::of(&function.body);
        function.type_params.iter().for_each(|it| bindings.visit_type_params(it));
        let mut own = self.own_object(function);
        for parameter in function.parameters.iter() {
            let annotation = parameter.annotation().filter(|_| !parameter.is_variadic());
            let binding = match own.take() {
                Some(route) => Binding::Import(route),
                None => annotation.map_or(Binding::Other, Binding::Typed),
            };
            bindings.bind(parameter.name(), binding);
        }
        self.enter(&bindings, None);
        self.visit_body(&function.body);
        self.scopes.pop();
        if let Some(scope) = self.scopes.last_mut() {
            scope.names.entry(&function.name).or_default();
        }
    }

    /// What the first parameter is, if a function is a plain method of one of the module's classes.
    fn own_object(&self, function: &StmtFunctionDef) -> Option<Route> {
        let first = function.parameters.iter().next()?;
        let is_plain = self.scopes.len() == 1 && first.name().as_str() == "self";
        self.own_class().filter(|_| is_plain && first.annotation().is_none())?.then(Step::Instance)
    }

    fn own_class(&self) -> Option<Route> {
        let name = self.scopes.first()?.class?.name.as_str();
        let is_only_one = matches!(self.module.names.get(name), Some(Binding::Class(_)));
        is_only_one.then(|| Route::new(Start::Local(name.to_owned())))
    }

    /// What `super()` gives in a method of a class with one parent.
    fn parent_object(&self) -> Option<Route> {
        let [Scope { class: Some(class), .. }, _] = &self.scopes[..] else { return None };
        let [parent] = class.bases() else { return None };
        self.route(parent)?.then(Step::Instance)
    }

    fn value_of(&self, binding: &Binding) -> Option<Route> {
        match binding {
            Binding::Import(route) => Some(route.clone()),
            Binding::Typed(annotation) => self.instance_of(annotation),
            Binding::Assigned(value @ Expr::Call(_)) => self.route(value),
            _ => None,
        }
    }

    fn instance_of(&self, annotation: &Expr) -> Option<Route> {
        match annotation {
            Expr::StringLiteral(it) => self.look_up(it.value.to_str())??.then(Step::Instance),
            Expr::BinOp(it) if it.right.is_none_literal_expr() => self.instance_of(&it.left),
            Expr::Subscript(it) if self.text(&*it.value).ends_with("Optional") => {
                self.instance_of(&it.slice)
            }
            Expr::Subscript(generic) => self.instance_of(&generic.value),
            Expr::Name(_) | Expr::Attribute(_) => self.route(annotation)?.then(Step::Instance),
            _ => None,
        }
    }

    /// `None` for a name that is not bound, and `Some(None)` for one of an unknown value.
    fn look_up(&self, name: &str) -> Option<Option<Route>> {
        // A function does not see the names of its class.
        let last = self.scopes.len().saturating_sub(1);
        let visible = self.scopes.iter().enumerate().rev();
        for (_, scope) in visible.filter(|(index, it)| it.class.is_none() || *index == last) {
            if let Some(route) = scope.names.get(name) {
                return Some(route.clone());
            }
        }
        self.module.names.contains_key(name).then(|| Some(Route::new(Start::Local(name.into()))))
    }

    fn route(&self, expression: &Expr) -> Option<Route> {
        match expression {
            Expr::Name(name) => self.look_up(&name.id)?,
            Expr::Attribute(it) => self.route(&it.value)?.member(&it.attr),
            Expr::Call(call) if self.text(call) == "super()" => self.parent_object(),
            Expr::Call(call) => self.route(&call.func)?.then(Step::Result),
            _ => None,
        }
    }

    fn text(&self, node: &impl Ranged) -> &'a str {
        &self.code[node.range()]
    }

    fn add(&mut self, route: Route, place: &impl Ranged, call: Option<Call>) {
        let errors: &[_] = match (&route.start, &call) {
            (Start::Unbound(_), _) => &["NameError"],
            (Start::Module(_), None) => &["ImportError", "ModuleNotFoundError", "AttributeError"],
            (_, None) => &["AttributeError"],
            (_, Some(_)) => &["AttributeError", "TypeError"],
        };
        // Code that is ready for the error may use what is not there.
        if !self.guards.iter().any(|guard| errors.iter().any(|error| guard.contains(error))) {
            self.uses.push(Use { call, ..Use::new(route, place.range().into()) });
        }
    }

    fn visit_name(&mut self, name: &str, place: &impl Ranged) {
        if self.look_up(name).is_none() && !is_predefined(name) {
            self.add(Route::new(Start::Unbound(name.to_owned())), place, None);
        }
    }

    fn visit_call(&mut self, call: &'a ExprCall, is_awaited: bool) {
        let callee = self.text(&*call.func);
        if listed("setattr getattr hasattr", callee)
            && let Some(Expr::StringLiteral(name)) = call.arguments.args.get(1)
        {
            self.facts.assigned.insert(name.value.to_string());
        }
        self.facts.may_grow |= listed("locals vars exec", callee) && self.scopes.is_empty();
        let made = Some(Call { is_awaited, ..call_of(&call.arguments) });
        match (self.route(&call.func), &*call.func) {
            (Some(route), Expr::Attribute(method)) => {
                let count = self.uses.len();
                self.add(route, &method.attr, made);
                // The next class in line may be a sibling, and not the parent.
                for used in &mut self.uses[count..] {
                    used.is_doubtful = callee.starts_with("super()");
                }
                self.visit_expr(&method.value);
            }
            (Some(route), name @ Expr::Name(_)) => self.add(route, name, made),
            _ => self.visit_expr(&call.func),
        }
        self.visit_arguments(&call.arguments);
    }

    fn visit_lambda(&mut self, parameters: Option<&'a Parameters>, body: &'a Expr) {
        let mut bindings = Bindings::default();
        bindings.visit_expr(body);
        // In a class, these include the variables of a comprehension around the lambda.
        for name in
            self.scopes.last().filter(|it| it.class.is_some()).iter().flat_map(|it| it.names.keys())
        {
            bindings.bind(name, Binding::Other);
        }
        for parameter in parameters.into_iter().flat_map(Parameters::iter) {
            bindings.bind(parameter.name(), Binding::Other);
        }
        parameters.into_iter().for_each(|it| self.visit_parameters(it));
        self.enter(&bindings, None);
        self.visit_expr(body);
        self.scopes.pop();
    }

    fn guarded_by(&mut self, guards: Vec<&'a str>, visit: impl FnOnce(&mut Self)) {
        let outer = self.guards.len();
        self.guards.extend(guards);
        visit(self);
        self.guards.truncate(outer);
    }
}

impl<'a> Visitor<'a> for Walk<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.visit_function(function),
            Stmt::ClassDef(class) => {
                class.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                class.arguments.iter().for_each(|it| self.visit_arguments(it));
                let mut members = Bindings::of(&class.body);
                self.facts.members.extend(members.names.keys().map(ToString::to_string));
                // A method hides no name from the lines above it.
                members.names.retain(|_, binding| !matches!(binding, Binding::Function(_)));
                self.enter(&members, Some(class));
                self.visit_body(&class.body);
                self.scopes.pop();
            }
            Stmt::Import(it) => {
                for alias in &it.names {
                    self.add(Route::new(Start::Module(alias.name.to_string())), &alias.name, None);
                }
            }
            Stmt::ImportFrom(it) => {
                self.add(Route::new(Start::Module(module_of(it))), it, None);
                for alias in it.names.iter().filter(|alias| alias.name.as_str() != "*") {
                    self.add(Route::import(&module_of(it), &alias.name), &alias.name, None);
                }
            }
            Stmt::Global(it) => {
                for name in &it.names {
                    self.facts.definitions.replace(Definition::new(name, Shape::Value));
                }
            }
            Stmt::Try(it) => {
                let caught = it.handlers.iter().filter_map(|ExceptHandler::ExceptHandler(it)| {
                    Some(self.text(it.type_.as_deref()?))
                });
                self.guarded_by(caught.collect(), |walk| walk.visit_body(&it.body));
                it.handlers.iter().for_each(|handler| self.visit_except_handler(handler));
                self.visit_body(&it.orelse);
                self.visit_body(&it.finalbody);
            }
            Stmt::With(it) => {
                let heads = it.items.iter().map(|item| self.text(item)).collect();
                self.guarded_by(heads, |walk| visitor::walk_stmt(walk, statement));
            }
            // A branch for another version of Python has that version's names.
            Stmt::If(it) => {
                let test = self.text(&*it.test);
                let is_by_version = test.contains("version_info") || test.contains("PY2");
                let guards = Vec::from_iter(is_by_version.then_some(ALL_ERRORS));
                self.guarded_by(guards, |walk| visitor::walk_stmt(walk, statement));
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_load() => self.visit_name(&name.id, name),
            Expr::Attribute(it) => {
                if !it.ctx.is_load() {
                    self.facts.assigned.insert(it.attr.to_string());
                } else if let Some(route) = self.route(expression) {
                    self.add(route, &it.attr, None);
                }
                self.visit_expr(&it.value);
            }
            Expr::Await(it) if let Expr::Call(call) = &*it.value => self.visit_call(call, true),
            Expr::Call(call) => self.visit_call(call, false),
            Expr::Lambda(it) => self.visit_lambda(it.parameters.as_deref(), &it.body),
            _ => visitor::walk_expr(self, expression),
        }
    }
}

fn is_predefined(name: &str) -> bool {
    is_python_builtin(name, NEWEST_MINOR_VERSION, false)
        || python_magic_globals(NEWEST_MINOR_VERSION).any(|global| global == name)
        || listed(IMPLICIT, name)
}

fn call_of(arguments: &Arguments) -> Call {
    let named: Vec<_> = arguments.keywords.iter().flat_map(|it| it.arg.as_ref()).collect();
    let positional = arguments.args.iter().filter(|it| !it.is_starred_expr()).count();
    Call {
        positional,
        has_spread: positional + named.len() < arguments.len(),
        named: named.into_iter().map(ToString::to_string).collect(),
        is_awaited: false,
    }
}
