//! The facts of a PHP file, by Mago's parser.

mod callables;
mod definitions;
mod docblocks;
mod variables;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use mago_allocator::LocalArena;
use mago_database::file::File;
use mago_names::ResolvedNames;
use mago_names::resolver::NameResolver;
use mago_span::HasSpan;
use mago_syntax::cst::{self, Access, Expression, Hint, Identifier, Node};

use super::{Call, Definition, Facts, Route, Shape, Start, Step, Use, word_of};
use crate::base::text::{Span, listed};
use definitions::Declaration;
use variables::Variables;

/// They ask whether a name exists, so the file is ready for it not to.
const GUARDS: &str =
    "function_exists class_exists interface_exists trait_exists enum_exists defined method_exists";

pub(super) fn read(code: &str) -> Option<(Facts, Vec<Use>)> {
    let file = File::ephemeral(Cow::Borrowed(b"a.php"), code.as_bytes().to_vec().into());
    let arena = LocalArena::new();
    let program = mago_syntax::parser::parse_file(&arena, &file);
    if !program.errors.is_empty() {
        return None;
    }
    let names = NameResolver::new(&arena).resolve(program);
    let (namespace, imports, found, place) = Default::default();
    let mut walk = Walk { code, names: &names, namespace, imports, found, place };
    walk.visit(Node::Program(program));
    Some(walk.found.finish())
}

#[derive(Default)]
struct Found {
    facts: Facts,
    uses: Vec<Use>,
    /// In lower case.
    guarded: HashSet<String>,
    classes: Vec<(String, Span)>,
}

impl Found {
    fn finish(self) -> (Facts, Vec<Use>) {
        let Self { mut facts, mut uses, guarded, classes } = self;
        let is_guarded = |name: &str| guarded.contains(&word_of(name).to_lowercase());
        uses.retain(|used| match (&used.route.start, used.route.steps.last()) {
            (_, Some(Step::Member(name))) | (Start::Global { name, .. }, _) => !is_guarded(name),
            _ => true,
        });
        let names = facts.definitions.iter().map(|it| it.name.clone());
        for name in names.filter(|name| is_guarded(name)).collect::<Vec<_>>() {
            facts.definitions.replace(Definition::new(&name, Shape::Fallback));
        }
        if let [(name, span)] = &classes[..]
            && !is_guarded(name)
        {
            uses.push(Use::new(Route::new(Start::Declared(name.clone())), span.clone()));
        }
        (facts, uses)
    }
}

/// What is known where the walk is.
#[derive(Clone, Default)]
struct Place {
    /// Empty for a class without a name.
    class: Option<String>,
    parent: Option<Route>,
    /// Whether `$this` may be of another class, as in a trait or a closure.
    is_borrowed: bool,
    function: String,
    variables: HashMap<String, Route>,
}

struct Walk<'a, 'arena> {
    code: &'a str,
    names: &'a ResolvedNames<'arena>,
    /// As `\App\Models`; empty outside any.
    namespace: String,
    /// The names in full, by their aliases.
    imports: HashMap<String, String>,
    found: Found,
    place: Place,
}

impl<'arena> Walk<'_, 'arena> {
    fn visit(&mut self, node: Node<'_, 'arena>) {
        match node {
            Node::Namespace(it) => {
                let name = it.name.as_ref().map(|name| format!("\\{}", text(name.value())));
                self.namespace = name.unwrap_or_default();
            }
            Node::UseItem(item) => self.note_import(item),
            Node::ConstantItem(item) => {
                let name = self.resolved(&item.name).unwrap_or_default();
                self.found.facts.definitions.add(Definition::new(&name, Shape::Value));
            }
            Node::Function(it) => {
                let name = self.resolved(&it.name).unwrap_or_default() + "()";
                let result = it.return_type_hint.as_ref();
                let shape = self.function(&it.parameter_list, result, span_of(it));
                self.found.facts.definitions.add(Definition::new(&name, shape));
                return self.in_function(node, name, &it.parameter_list);
            }
            Node::Method(it) => {
                return self.in_function(node, text(it.name.value), &it.parameter_list);
            }
            Node::Closure(it) => {
                return self.in_function(node, self.place.function.clone(), &it.parameter_list);
            }
            Node::ArrowFunction(_) => {
                return self.inside(node, Place { is_borrowed: true, ..self.place.clone() });
            }
            Node::Hint(Hint::Identifier(name)) => self.use_class(name),
            Node::Attribute(it) => self.use_class(&it.name),
            Node::Extends(it) => it.types.iter().for_each(|name| self.use_class(name)),
            Node::Implements(it) => it.types.iter().for_each(|name| self.use_class(name)),
            Node::TraitUse(it) => it.trait_names.iter().for_each(|name| self.use_class(name)),
            Node::FunctionCall(it) => {
                if let Expression::Identifier(name) = it.function {
                    self.call_function(name, &it.argument_list);
                    return self.visit(Node::ArgumentList(&it.argument_list));
                }
            }
            Node::FunctionPartialApplication(_) => return,
            Node::Expression(expression) => self.note(expression),
            _ => {
                if let Some(declaration) = Declaration::at(node) {
                    return self.in_class(node, &declaration);
                }
            }
        }
        node.visit_children(|child| self.visit(child));
    }

    fn inside(&mut self, node: Node<'_, 'arena>, place: Place) {
        let outer = std::mem::replace(&mut self.place, place);
        node.visit_children(|child| self.visit(child));
        self.place = outer;
    }

    fn in_class(&mut self, node: Node<'_, 'arena>, declaration: &Declaration<'_, 'arena>) {
        let name = declaration.name.and_then(|name| self.resolved(name));
        let place = Place {
            class: Some(name.map(|name| format!("\\{name}")).unwrap_or_default()),
            parent: declaration.parent().and_then(|parent| self.class_route(parent)),
            is_borrowed: declaration.is_trait,
            ..Place::default()
        };
        let outer = std::mem::replace(&mut self.place, place);
        let shape = Shape::Class(self.class(declaration, span_of(&node)));
        let name = match declaration.name {
            Some(written) => {
                let name = self.place.class.clone().unwrap_or_default();
                self.found.classes.push((name.clone(), span_of(written)));
                name
            }
            // It may still give its parent a method.
            None => format!("\\{}", span_of(&node).start),
        };
        self.found.facts.definitions.add(Definition::new(&name, shape));
        node.visit_children(|child| self.visit(child));
        self.place = outer;
    }

    fn in_function(
        &mut self,
        node: Node<'_, 'arena>,
        function: String,
        parameters: &cst::FunctionLikeParameterList<'arena>,
    ) {
        let variables = Variables::of(node);
        for (name, span, is_doubtful) in variables.undefined() {
            let route = Route::new(Start::Unbound(format!("{function} {name}")));
            self.found.uses.push(Use { is_doubtful, ..Use::new(route, span) });
        }
        let is_borrowed = self.place.is_borrowed || matches!(node, Node::Closure(_));
        let place =
            Place { function, is_borrowed, variables: HashMap::new(), ..self.place.clone() };
        let outer = std::mem::replace(&mut self.place, place);
        for parameter in parameters.parameters.iter() {
            let name = text(parameter.variable.name);
            self.found.facts.bound.insert(format!("{} {name}", self.place.function));
            let declared = parameter.hint.as_ref().and_then(|hint| self.instance_of(hint));
            if let Some(route) =
                declared.or_else(|| self.documented(span_of(&node).start, "@param", &name))
                && parameter.ellipsis.is_none()
                && variables.keeps_its_type(&name)
            {
                self.place.variables.insert(name, route);
            }
        }
        for (name, value) in &variables.assignments {
            if variables.keeps_its_type(name)
                && let Some(route) = self.route(value)
            {
                self.place.variables.insert(name.clone(), route);
            }
        }
        node.visit_children(|child| self.visit(child));
        self.place = outer;
    }

    fn note_import(&mut self, item: &cst::UseItem) {
        let imported = text(item.name.value());
        // Outside a namespace, such a name may go on working as PHP's own or a framework's alias.
        let may_be_global = !imported.contains('\\')
            || imported.contains("Facades")
            || imported.ends_with("Exception");
        let alias = item.alias.as_ref().map(|alias| alias.identifier.value);
        let alias = text(alias.unwrap_or(item.name.last_segment()));
        if !self.namespace.is_empty() || !may_be_global {
            self.found.facts.bound.insert(alias.clone());
        }
        self.imports.insert(alias, imported);
    }

    fn call_function(&mut self, name: &Identifier, arguments: &cst::ArgumentList) {
        let called = text(name.last_segment()).to_lowercase();
        let index = usize::from(called == "method_exists");
        let argument = arguments.arguments.iter().nth(index).map(|it| &self.code[span_of(it)]);
        let named = argument.unwrap_or_default().trim_end_matches("::class");
        let named = named.trim_matches(['"', '\'']);
        self.note_callback(&called, arguments);
        if listed(GUARDS, &called) {
            self.found.guarded.insert(word_of(named).to_lowercase());
        } else if called == "define" {
            self.found.facts.definitions.add(Definition::new(named, Shape::Value));
        }
        self.add(self.global(name, "", "()"), span_of(name), Some(call_of(arguments)), false);
    }

    /// Notes what an expression itself uses, apart from the expressions inside it.
    fn note(&mut self, expression: &Expression) {
        match expression {
            Expression::Identifier(name) => self.use_class(name),
            Expression::Array(cst::Array { elements, .. })
            | Expression::LegacyArray(cst::LegacyArray { elements, .. }) => {
                self.note_method_pair(elements.as_slice());
            }
            Expression::ConstantAccess(it) => {
                self.add(self.global(&it.name, "", ""), span_of(it), None, false);
            }
            Expression::Instantiation(it) => {
                let call = it.argument_list.as_ref().map(call_of).unwrap_or_default();
                let is_doubtful = matches!(it.class, Expression::Static(_));
                let class = self.scope_route(it.class).filter(|route| route.steps.is_empty());
                self.add(class, span_of(it.class), Some(call), is_doubtful);
            }
            Expression::Call(call) => {
                if let Some((route, name, arguments)) = self.method_call(call) {
                    let is_doubtful = self.is_borrowed(&route);
                    self.add(Some(route), name, Some(call_of(arguments)), is_doubtful);
                }
            }
            Expression::Access(Access::ClassConstant(it)) => {
                let name = &self.code[span_of(&it.constant)];
                if matches!(it.constant, cst::ClassLikeConstantSelector::Identifier(_))
                    && !name.eq_ignore_ascii_case("class")
                    && let Some(route) = self.scope_route(it.class).and_then(|it| it.member(name))
                {
                    let is_doubtful = self.is_borrowed(&route);
                    self.add(Some(route), span_of(&it.constant), None, is_doubtful);
                }
            }
            _ => {}
        }
    }

    fn is_borrowed(&self, route: &Route) -> bool {
        self.place.is_borrowed && self.own_class().is_some_and(|own| own.start == route.start)
    }

    fn use_class(&mut self, name: &Identifier) {
        self.add(self.class_route(name), span_of(name), None, false);
    }

    fn add(&mut self, route: Option<Route>, span: Span, call: Option<Call>, is_doubtful: bool) {
        let within = self.place.class.clone();
        self.found.uses.extend(route.map(|route| Use { route, span, call, within, is_doubtful }));
    }

    fn method_call<'c, 'n>(
        &self,
        call: &'c cst::Call<'n>,
    ) -> Option<(Route, Span, &'c cst::ArgumentList<'n>)> {
        let (receiver, method, arguments) = match call {
            cst::Call::Function(_) => return None,
            cst::Call::Method(it) => (self.route(it.object), &it.method, &it.argument_list),
            cst::Call::NullSafeMethod(it) => (self.route(it.object), &it.method, &it.argument_list),
            cst::Call::StaticMethod(it) => {
                (self.scope_route(it.class), &it.method, &it.argument_list)
            }
        };
        let route = receiver?.member(&format!("{}()", selected(method)?))?;
        Some((route, span_of(method), arguments))
    }

    /// The way to an expression's value.
    fn route(&self, expression: &Expression) -> Option<Route> {
        let property = |object, name| self.route(object)?.member(&format!("${}", selected(name)?));
        match expression {
            Expression::Parenthesized(it) => self.route(it.expression),
            Expression::Variable(cst::Variable::Direct(it)) if it.name == b"$this" => {
                self.own_class()?.then(Step::Instance)
            }
            Expression::Variable(cst::Variable::Direct(it)) => {
                self.place.variables.get(&text(it.name)).cloned()
            }
            Expression::Instantiation(it) => self.scope_route(it.class)?.then(Step::Instance),
            Expression::Access(Access::Property(it)) => property(it.object, &it.property),
            Expression::Access(Access::NullSafeProperty(it)) => property(it.object, &it.property),
            Expression::Call(cst::Call::Function(it)) => {
                let Expression::Identifier(name) = it.function else { return None };
                self.global(name, "", "()")?.then(Step::Result)
            }
            Expression::Call(call) => self.method_call(call)?.0.then(Step::Result),
            _ => None,
        }
    }

    /// The way to what stands before `::`, or after `new`.
    fn scope_route(&self, expression: &Expression) -> Option<Route> {
        match expression {
            Expression::Identifier(name) => self.class_route(name),
            Expression::Self_(_) => self.own_class(),
            Expression::Static(_) => self.own_class()?.then(Step::Instance),
            Expression::Parent(_) => self.place.parent.clone(),
            _ => None,
        }
    }

    fn instance_of(&self, hint: &Hint) -> Option<Route> {
        match hint {
            Hint::Identifier(name) => self.class_route(name)?.then(Step::Instance),
            Hint::Self_(_) | Hint::Static(_) => self.own_class()?.then(Step::Instance),
            Hint::Nullable(it) => self.instance_of(it.hint),
            Hint::Union(it) if matches!(it.right, Hint::Null(_)) => self.instance_of(it.left),
            _ => None,
        }
    }

    fn own_class(&self) -> Option<Route> {
        let name = self.place.class.clone().filter(|name| !name.is_empty())?;
        Some(Route::new(Start::Local(name)))
    }

    fn class_route(&self, name: &Identifier) -> Option<Route> {
        self.global(name, "\\", "")
    }

    fn global(&self, written: &Identifier, prefix: &str, suffix: &str) -> Option<Route> {
        let name = format!("{prefix}{}{suffix}", self.resolved(written)?);
        let is_relative = written.is_local() && !self.names.is_imported(&written.span().start);
        Some(Route::new(Start::Global { name, is_relative }))
    }

    fn resolved(&self, name: &impl HasSpan) -> Option<String> {
        self.names.resolve(&name.span().start).map(text)
    }
}

fn selected(selector: &cst::ClassLikeMemberSelector) -> Option<String> {
    match selector {
        cst::ClassLikeMemberSelector::Identifier(name) => Some(text(name.value)),
        _ => None,
    }
}

fn call_of(arguments: &cst::ArgumentList) -> Call {
    let mut call = Call::default();
    for argument in arguments.arguments.iter() {
        match argument {
            cst::Argument::Named(it) => call.named.push(format!("${}", text(it.name.value))),
            _ if argument.is_unpacked() => call.has_spread = true,
            _ => call.positional += 1,
        }
    }
    call
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn span_of(node: &impl HasSpan) -> Span {
    let span = node.span();
    span.start.offset as usize..span.end.offset as usize
}
