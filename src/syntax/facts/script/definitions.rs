//! The shapes of a script's classes and functions.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    self, AssignmentTarget, BindingPattern, ClassElement, Expression, FormalParameters,
    MethodDefinition, MethodDefinitionKind, TSAccessibility, TSType, TSTypeName,
    VariableDeclarator,
};
use oxc_semantic::SymbolId;

use super::{Reader, span_of};
use crate::syntax::facts::{Access, Class, Definition, Facts, Parameter, Route, Shape, Signature};

/// With these, a class can get members that it does not spell.
const MAKING_MEMBERS: [&str; 3] = ["(this,", "this[", "(this)"];

impl<'a> Reader<'_, 'a> {
    pub(super) fn add_definitions(&self, facts: &mut Facts) {
        let scoping = self.semantic.scoping();
        let mut classes = Vec::new();
        for symbol in scoping.symbol_ids() {
            let name = scoping.symbol_name(symbol);
            facts.bound.insert(name.to_owned());
            let declaration = scoping.symbol_declaration(symbol);
            let mut above = self.semantic.nodes().ancestor_kinds(declaration);
            if above.any(|kind| matches!(kind, AstKind::TSGlobalDeclaration(_))) {
                facts.globals.insert(name.to_owned());
            }
            match self.semantic.nodes().kind(declaration) {
                _ if !self.is_top_level(symbol) => {}
                AstKind::Class(it) if self.is_fixed(symbol) => {
                    classes.push((name, span_of(it), self.class(it)));
                }
                _ => facts.definitions.add(Definition::new(name, self.shape(symbol))),
            }
        }
        for node in self.semantic.nodes().iter() {
            if let AstKind::AssignmentExpression(it) = node.kind()
                && let AssignmentTarget::StaticMemberExpression(member) = &it.left
                && matches!(member.object, Expression::ThisExpression(_))
                && let Some((.., class)) =
                    classes.iter_mut().find(|(_, span, _)| span.contains(&span_of(it).start))
                && class.members.get(&member.property.name).is_none()
            {
                class.members.add(Definition::new(&member.property.name, Shape::Value));
            }
        }
        for (name, _, class) in classes {
            facts.definitions.add(Definition::new(name, Shape::Class(class)));
        }
    }

    /// Whether a name is declared once, and never given another value.
    fn is_fixed(&self, symbol: SymbolId) -> bool {
        let scoping = self.semantic.scoping();
        scoping.symbol_redeclarations(symbol).is_empty() && !scoping.symbol_is_mutated(symbol)
    }

    fn shape(&self, symbol: SymbolId) -> Shape {
        match self.semantic.symbol_declaration(symbol).kind() {
            _ if !self.is_fixed(symbol) => Shape::Value,
            AstKind::Function(function) => self.function(function),
            AstKind::VariableDeclarator(VariableDeclarator {
                id: BindingPattern::BindingIdentifier(_),
                type_annotation: None,
                init: Some(value),
                ..
            }) => self.shape_of(value),
            _ => self.value_of(symbol).map_or(Shape::Value, Shape::Alias),
        }
    }

    fn shape_of(&self, value: &Expression<'a>) -> Shape {
        match value {
            Expression::FunctionExpression(function) => self.function(function),
            Expression::ArrowFunctionExpression(it) => {
                self.signature(&it.params, it.return_type.as_deref(), it.r#async)
            }
            _ => self.made_by(value).map_or(Shape::Value, Shape::Alias),
        }
    }

    /// The way to the value of a variable or a parameter.
    pub(super) fn value_of(&self, symbol: SymbolId) -> Option<Route> {
        match self.semantic.symbol_declaration(symbol).kind() {
            _ if !self.is_fixed(symbol) => None,
            AstKind::FormalParameter(it) if it.pattern.is_binding_identifier() => {
                self.instance_of(it.type_annotation.as_ref()?)
            }
            AstKind::VariableDeclarator(it) => match (&it.id, &it.type_annotation) {
                (BindingPattern::BindingIdentifier(_), Some(type_)) => self.instance_of(type_),
                (BindingPattern::BindingIdentifier(_), None) => {
                    self.route(it.init.as_ref()?, self.semantic.symbol_declaration(symbol).id())
                }
                (BindingPattern::ObjectPattern(pattern), None) => {
                    let taken = pattern.properties.iter().find(|property| {
                        matches!(&property.value, BindingPattern::BindingIdentifier(name)
                            if name.symbol_id() == symbol)
                    })?;
                    self.made_by(it.init.as_ref()?)?.member(self.text(&taken.key))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn function(&self, function: &ast::Function) -> Shape {
        self.signature(
            &function.params,
            function.return_type.as_deref(),
            function.r#async && !function.generator,
        )
    }

    /// JavaScript takes any arguments. Only TypeScript says which are needed.
    fn signature(
        &self,
        written: &FormalParameters,
        result: Option<&ast::TSTypeAnnotation>,
        is_async: bool,
    ) -> Shape {
        let is_typed = self.semantic.source_type().is_typescript();
        let parameter = |it: &ast::FormalParameter| {
            let type_ = it.type_annotation.as_ref().map(|it| &it.type_annotation);
            let may_be_void = type_.is_some_and(|it| self.may_be_void(it));
            let is_optional = it.optional || it.initializer.is_some() || may_be_void;
            let name = it.pattern.get_binding_identifier().map_or("{…}", |it| it.name.as_str());
            let is_required = is_typed && !is_optional;
            Parameter { name: name.to_owned(), is_required, is_positional: true }
        };
        Shape::Function(Signature {
            parameters: written.items.iter().map(parameter).collect(),
            takes_more: !is_typed || written.rest.is_some(),
            is_async,
            result: result.and_then(|it| self.instance_of(it)),
            ..Signature::default()
        })
    }

    /// A parameter of the type `void` can be left out, and a class may be given that for its `T`.
    fn may_be_void(&self, written: &TSType) -> bool {
        match written {
            TSType::TSVoidKeyword(_) => true,
            TSType::TSUnionType(it) => it.types.iter().any(|part| self.may_be_void(part)),
            TSType::TSTypeReference(it) => {
                let TSTypeName::IdentifierReference(name) = &it.type_name else { return false };
                let symbol = self.semantic.scoping().get_reference(name.reference_id()).symbol_id();
                symbol.is_some_and(|symbol| {
                    let declaration = self.semantic.symbol_declaration(symbol).id();
                    let mut above = self.semantic.nodes().ancestor_kinds(declaration);
                    matches!(above.next(), Some(AstKind::TSTypeParameterDeclaration(_)))
                        && matches!(above.next(), Some(AstKind::Class(_)))
                })
            }
            _ => false,
        }
    }

    fn class(&self, written: &ast::Class<'a>) -> Class {
        let is_typed = self.semantic.source_type().is_typescript();
        let mut class = Class {
            parents: written.heritage.iter().map(|_| self.parent_of(written)).collect(),
            is_open: self.text(written).contains("new Proxy"),
            may_grow: !is_typed && MAKING_MEMBERS.iter().any(|it| self.text(written).contains(it)),
            ..Class::default()
        };
        for element in &written.body.body {
            let key = element.property_key().map(|key| self.text(key).trim_matches(['"', '\'']));
            let (access, shape) = match element {
                ClassElement::StaticBlock(_) => continue,
                ClassElement::TSIndexSignature(_) => {
                    class.is_open = true;
                    continue;
                }
                ClassElement::MethodDefinition(it) => {
                    self.add_parameter_properties(it, &mut class);
                    let is_accessor =
                        matches!(it.kind, MethodDefinitionKind::Get | MethodDefinitionKind::Set);
                    let is_plain = !is_accessor && it.decorators.is_empty();
                    (it.accessibility, is_plain.then(|| self.function(&it.value)))
                }
                ClassElement::PropertyDefinition(it) => {
                    let shape = match &it.type_annotation {
                        Some(annotation) => self.instance_of(annotation).map(Shape::Alias),
                        None => it.value.as_ref().map(|value| self.shape_of(value)),
                    };
                    (it.accessibility, shape)
                }
                ClassElement::AccessorProperty(it) => (it.accessibility, None),
            };
            class.members.add(Definition {
                name: key.unwrap_or_default().to_owned(),
                access: access_of(access),
                shape: shape.unwrap_or(Shape::Value),
            });
        }
        class
    }

    fn add_parameter_properties(&self, method: &MethodDefinition, class: &mut Class) {
        for parameter in method.value.params.items.iter().filter(|it| it.has_modifier()) {
            let route = parameter.type_annotation.as_ref().and_then(|it| self.instance_of(it));
            let shape = route.map_or(Shape::Value, Shape::Alias);
            class.members.add(Definition::new(self.text(&parameter.pattern), shape));
        }
    }
}

fn access_of(written: Option<TSAccessibility>) -> Access {
    match written {
        Some(TSAccessibility::Private) => Access::Private,
        Some(TSAccessibility::Protected) => Access::Protected,
        _ => Access::Public,
    }
}
