//! The facts of JavaScript and TypeScript, in files and in components, by Oxc's parser and scopes.

mod component;
mod definitions;
mod modules;

use std::collections::HashSet;
use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{
    Argument, AssignmentTarget, BindingPattern, BindingProperty, Class, Expression,
    IdentifierReference, MethodDefinition, PropertyDefinition, TSMethodSignature,
    TSPropertySignature, TSType, TSTypeAnnotation, TSTypeName, VariableDeclarator,
};
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::{NodeId, Semantic, SemanticBuilder};
use oxc_span::{GetSpan, SourceType};

use super::{Call, Facts, Route, Start, Step, Use};
use crate::base::text::{Span, listed};
use component::Component;

const GLOBAL_OBJECTS: &str = "window globalThis global self";
/// The sets of globals that any file may have.
const ENVIRONMENTS: &str = "builtin browser node commonjs worker serviceworker audioworklet \
    webextensions jest mocha jasmine vitest vue";
/// TypeScript's own types, whose names a project may have used for its own.
const BUILT_IN_TYPES: &str = "Partial Required Readonly Record Pick Omit Exclude Extract \
    NonNullable Parameters ReturnType InstanceType Awaited NoInfer Iterable IterableIterator \
    AsyncIterable AsyncIterator AsyncIterableIterator Generator AsyncGenerator ArrayLike \
    PromiseLike PropertyKey Disposable AsyncDisposable RequestInit ResponseInit RequestInfo \
    HeadersInit BodyInit EventListener Transferable Keyframe Transformer JSX NodeJS React App \
    Uppercase Lowercase Capitalize Uncapitalize ConstructorParameters ThisType const arguments";

pub(super) fn read(path: &Path, code: &str) -> Option<(Facts, Vec<Use>)> {
    let component = Component::of(path, code);
    let (script, dialect) = match &component {
        Some(component) => (&*component.script, component.dialect),
        None => (code, SourceType::from_path(path).ok()?),
    };
    let dialect = if dialect.is_javascript() { dialect.with_jsx(true) } else { dialect };
    let allocator = Allocator::default();
    let options = ParseOptions { build_module_record: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, script, dialect).with_options(options).parse();
    if parsed.fatal_error || !parsed.diagnostics.is_empty() {
        return None;
    }
    let semantic = SemanticBuilder::new().with_build_nodes(true).build(&parsed.program).semantic;
    let reader = Reader { code: script, semantic: &semantic };
    let (mut facts, mut uses) = (Facts::default(), Vec::new());
    reader.add_uses(&mut facts, &mut uses);
    reader.add_definitions(&mut facts);
    modules::add(&reader, parsed.module_record.as_ref()?, &mut facts, &mut uses);
    if let Some(component) = &component {
        component.add_markup(&mut facts, &mut uses);
    }
    Some((facts, uses))
}

struct Reader<'s, 'a> {
    code: &'s str,
    semantic: &'s Semantic<'a>,
}

impl<'a> Reader<'_, 'a> {
    fn add_uses(&self, facts: &mut Facts, uses: &mut Vec<Use>) {
        let nodes = self.semantic.nodes();
        // The file is ready for these not to exist, or makes them itself.
        let mut spared = HashSet::new();
        for node in nodes.iter() {
            let (id, parent) = (node.id(), nodes.parent_kind(node.id()));
            match node.kind() {
                AstKind::IdentifierReference(it) if self.is_free(it) => {
                    let name = it.name.as_str();
                    let reference = self.semantic.scoping().get_reference(it.reference_id());
                    let is_tested =
                        matches!(parent, AstKind::UnaryExpression(it) if it.operator.is_keyword());
                    if is_tested || reference.is_write() {
                        spared.insert(name);
                    }
                    if reference.is_write() {
                        facts.globals.insert(name.to_owned());
                    }
                    facts.free.insert(name.to_owned());
                    if !is_predefined(name) {
                        let route = Route::new(Start::Unbound(name.to_owned()));
                        uses.push(Use::new(route, span_of(it)));
                    }
                }
                AstKind::CallExpression(it) => {
                    let is_awaited = matches!(parent, AstKind::AwaitExpression(_));
                    let call = Call { is_awaited, ..call_of(&it.arguments) };
                    uses.extend(self.use_of(&it.callee, id, Some(call)));
                }
                AstKind::NewExpression(it) => {
                    uses.extend(self.use_of(&it.callee, id, Some(call_of(&it.arguments))));
                }
                AstKind::AssignmentExpression(it) => {
                    if let AssignmentTarget::StaticMemberExpression(member) = &it.left {
                        let name = member.property.name.to_string();
                        let object = self.text(member.object.get_inner_expression());
                        if listed(GLOBAL_OBJECTS, object) {
                            facts.globals.insert(name.clone());
                        }
                        facts.assigned.insert(name);
                    }
                }
                AstKind::MethodDefinition(MethodDefinition { key, .. })
                | AstKind::PropertyDefinition(PropertyDefinition { key, .. })
                | AstKind::TSMethodSignature(TSMethodSignature { key, .. })
                | AstKind::TSPropertySignature(TSPropertySignature { key, .. }) => {
                    facts.members.insert(self.text(key).to_owned());
                }
                AstKind::VariableDeclarator(it) => uses.extend(self.taken_apart(it, id)),
                AstKind::StaticMemberExpression(it) if !is_called_or_set(it.span, parent) => {
                    let route = self.route(&it.object, id);
                    let route = route.and_then(|object| object.member(&it.property.name));
                    uses.extend(route.map(|route| self.placed(route, span_of(&it.property), id)));
                }
                _ => {}
            }
        }
        spared.extend(self.names_in_global_comments());
        uses.retain(
            |it| !matches!(&it.route.start, Start::Unbound(name) if spared.contains(&**name)),
        );
    }

    /// The uses in `const { a, b } = value`.
    fn taken_apart(&self, declarator: &VariableDeclarator<'a>, id: NodeId) -> Vec<Use> {
        let BindingPattern::ObjectPattern(pattern) = &declarator.id else { return Vec::new() };
        let whole = declarator.init.as_ref().and_then(|value| self.route(value, id));
        let plain = pattern.properties.iter();
        let plain = plain.filter(|it| it.key.is_identifier() && !it.value.is_assignment_pattern());
        let used = |it: &BindingProperty| {
            Some(self.placed(whole.clone()?.member(self.text(&it.key))?, span_of(&it.key), id))
        };
        plain.filter_map(used).collect()
    }

    /// As in `/* global jQuery */`.
    fn names_in_global_comments(&self) -> impl Iterator<Item = &str> {
        let comments = self.semantic.comments().iter().map(|it| self.text(&it.content_span()));
        let lists = comments.filter(|it| it.trim_start().starts_with("global"));
        lists.flat_map(|list| list.split([' ', ',', ':', '\n', '\r', '\t']))
    }

    fn use_of(&self, callee: &Expression<'a>, id: NodeId, call: Option<Call>) -> Option<Use> {
        let (route, span) = match callee {
            Expression::Super(_) => (self.parent_class(id)?, span_of(callee)),
            Expression::StaticMemberExpression(it) => {
                (self.route(callee, id)?, span_of(&it.property))
            }
            _ => (self.route(callee, id)?, span_of(callee)),
        };
        Some(Use { call, ..self.placed(route, span, id) })
    }

    fn placed(&self, route: Route, span: Span, id: NodeId) -> Use {
        let class = self.semantic.nodes().ancestor_kinds(id).find_map(|kind| kind.as_class());
        let name = |class: &Class| class.name().map(|name| name.to_string()).unwrap_or_default();
        Use { within: class.map(name), ..Use::new(route, span) }
    }

    /// The way to the value of an expression, which stands at or just below the node `id`.
    fn route(&self, expression: &Expression<'a>, id: NodeId) -> Option<Route> {
        match expression {
            Expression::Identifier(name) => self.name_route(name),
            Expression::ThisExpression(_) => {
                let name = self.own_class(id)?.id.as_ref()?;
                let is_top_level = self.is_top_level(name.symbol_id());
                let class = is_top_level.then(|| Route::new(Start::Local(name.name.to_string())));
                class?.then(Step::Instance)
            }
            Expression::Super(_) => self.parent_class(id)?.then(Step::Instance),
            Expression::StaticMemberExpression(it) => {
                self.route(&it.object, id)?.member(&it.property.name)
            }
            Expression::ParenthesizedExpression(it) => self.route(&it.expression, id),
            Expression::TSNonNullExpression(it) => self.route(&it.expression, id),
            Expression::CallExpression(it) if modules::required(self, it).is_none() => {
                self.route(&it.callee, id)?.then(Step::Result)
            }
            _ => self.made_by(expression),
        }
    }

    /// The way to a new object, or to a module that is required.
    fn made_by(&self, expression: &Expression<'a>) -> Option<Route> {
        match expression {
            Expression::NewExpression(it) => {
                let Expression::Identifier(class) = &it.callee else { return None };
                self.top_level_route(class)?.then(Step::Instance)
            }
            Expression::CallExpression(it) => {
                Some(Route::new(Start::Module(modules::required(self, it)?.to_owned())))
            }
            _ => None,
        }
    }

    fn name_route(&self, name: &IdentifierReference) -> Option<Route> {
        if let Some(route) = self.top_level_route(name) {
            return Some(route);
        }
        let scoping = self.semantic.scoping();
        let symbol = scoping.get_reference(name.reference_id()).symbol_id()?;
        // A value that is declared further down could lead back here.
        let is_above = self.semantic.symbol_declaration(symbol).span().end <= name.span.start;
        is_above.then(|| self.value_of(symbol))?
    }

    fn top_level_route(&self, name: &IdentifierReference) -> Option<Route> {
        let symbol = self.semantic.scoping().get_reference(name.reference_id()).symbol_id()?;
        self.is_top_level(symbol).then(|| Route::new(Start::Local(name.name.to_string())))
    }

    fn instance_of(&self, annotation: &TSTypeAnnotation) -> Option<Route> {
        let TSType::TSTypeReference(reference) = &annotation.type_annotation else { return None };
        let TSTypeName::IdentifierReference(name) = &reference.type_name else { return None };
        self.top_level_route(name)?.then(Step::Instance)
    }

    /// The class whose object `this` is at a node.
    fn own_class(&self, id: NodeId) -> Option<&'a Class<'a>> {
        let mut above = self.semantic.nodes().ancestor_kinds(id);
        let is_own = loop {
            match above.next()? {
                AstKind::PropertyDefinition(it) => break !it.r#static,
                AstKind::Function(function) => {
                    let method = above.next()?.as_method_definition()?;
                    break !method.r#static && function.this_param.is_none();
                }
                AstKind::Class(_) => return None,
                _ => {}
            }
        };
        above.find_map(|kind| kind.as_class()).filter(|_| is_own)
    }

    fn parent_class(&self, id: NodeId) -> Option<Route> {
        self.parent_of(self.own_class(id)?)
    }

    fn parent_of(&self, class: &Class) -> Option<Route> {
        let heritage = class.heritage.as_ref()?;
        let Expression::Identifier(name) = &heritage.expression else { return None };
        self.top_level_route(name)
    }

    fn is_top_level(&self, symbol: oxc_semantic::SymbolId) -> bool {
        let scoping = self.semantic.scoping();
        scoping.symbol_scope_id(symbol) == scoping.root_scope_id()
    }

    fn is_free(&self, name: &IdentifierReference) -> bool {
        !self.semantic.scoping().has_binding(name.reference_id())
    }

    fn text(&self, node: &impl GetSpan) -> &str {
        &self.code[span_of(node)]
    }
}

fn is_called_or_set(span: oxc_span::Span, parent: AstKind) -> bool {
    match parent {
        AstKind::CallExpression(it) => it.callee.span() == span,
        AstKind::NewExpression(it) => it.callee.span() == span,
        AstKind::AssignmentExpression(it) => it.left.span() == span,
        _ => false,
    }
}

fn is_predefined(name: &str) -> bool {
    let sets = javascript_globals::GLOBALS.entries();
    let mut sets = sets.filter(|(environment, _)| listed(ENVIRONMENTS, environment));
    sets.any(|(_, set)| set.contains_key(name)) || listed(BUILT_IN_TYPES, name)
}

fn call_of(arguments: &[Argument]) -> Call {
    let positional = arguments.iter().filter(|argument| !argument.is_spread()).count();
    Call { positional, has_spread: positional < arguments.len(), ..Call::default() }
}

fn span_of(node: &impl GetSpan) -> Span {
    node.span().start as usize..node.span().end as usize
}
