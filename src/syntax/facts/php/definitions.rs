//! The shapes of PHP's classes and functions.

use mago_syntax::cst::{self, ClassLikeMember, Identifier, Modifier, Node, Sequence};

use super::{Walk, span_of, text};
use crate::base::text::{Span, listed};
use crate::syntax::facts::{Access, Class, Definition, Parameter, Shape, Signature};

const ENUM_METHODS: [&str; 3] = ["cases()", "from()", "tryFrom()"];
const ERROR_METHODS: [&str; 9] = [
    "__construct()",
    "__toString()",
    "getMessage()",
    "getCode()",
    "getFile()",
    "getLine()",
    "getTrace()",
    "getTraceAsString()",
    "getPrevious()",
];
/// PHP's own classes that have no methods but those.
const ERRORS: &str = "Exception RuntimeException LogicException InvalidArgumentException \
    UnexpectedValueException DomainException BadMethodCallException OutOfBoundsException \
    OutOfRangeException LengthException Error";
const MAGIC_METHODS: [&str; 2] = ["__call()", "__callStatic()"];
const READING_ALL_ARGUMENTS: [&str; 2] = ["func_get_arg", "func_num_args"];

/// A class, interface, trait or enum.
pub(super) struct Declaration<'a, 'arena> {
    pub name: Option<&'a cst::LocalIdentifier<'arena>>,
    extends: Option<&'a cst::Extends<'arena>>,
    implements: Option<&'a cst::Implements<'arena>>,
    members: &'a Sequence<'arena, ClassLikeMember<'arena>>,
    is_abstract: bool,
    is_enum: bool,
    pub is_trait: bool,
}

impl<'a, 'arena> Declaration<'a, 'arena> {
    pub fn at(node: Node<'a, 'arena>) -> Option<Self> {
        let new = |name, members| Self {
            name,
            members,
            extends: None,
            implements: None,
            is_abstract: false,
            is_enum: false,
            is_trait: false,
        };
        Some(match node {
            Node::Class(it) => Self {
                extends: it.extends.as_ref(),
                implements: it.implements.as_ref(),
                is_abstract: it.modifiers.iter().any(Modifier::is_abstract),
                ..new(Some(&it.name), &it.members)
            },
            Node::AnonymousClass(it) => Self {
                extends: it.extends.as_ref(),
                implements: it.implements.as_ref(),
                ..new(None, &it.members)
            },
            Node::Interface(it) => Self {
                extends: it.extends.as_ref(),
                is_abstract: true,
                ..new(Some(&it.name), &it.members)
            },
            Node::Trait(it) => Self { is_trait: true, ..new(Some(&it.name), &it.members) },
            Node::Enum(it) => Self {
                implements: it.implements.as_ref(),
                is_enum: true,
                ..new(Some(&it.name), &it.members)
            },
            _ => return None,
        })
    }

    pub fn parent(&self) -> Option<&'a Identifier<'arena>> {
        self.extends?.types.iter().next()
    }
}

impl Walk<'_, '_> {
    pub(super) fn class(&self, declaration: &Declaration, span: Span) -> Class {
        let Declaration { is_abstract, is_trait: is_mixin, .. } = *declaration;
        let mut class = Class { is_abstract, is_mixin, ..Class::default() };
        for member in declaration.members.iter() {
            self.add_member(&mut class, member);
        }
        for parent in declaration.extends.into_iter().flat_map(|it| it.types.iter()) {
            if self.resolved(parent).is_some_and(|name| listed(ERRORS, &name)) {
                inherit(&mut class, &ERROR_METHODS);
            } else {
                class.parents.push(self.class_route(parent));
            }
        }
        for interface in declaration.implements.into_iter().flat_map(|it| it.types.iter()) {
            class.interfaces.extend(self.class_route(interface));
        }
        if declaration.is_enum {
            inherit(&mut class, &ENUM_METHODS);
        }
        let docblock = self.docblock_above(span.start);
        class.is_open |= MAGIC_METHODS.iter().any(|name| class.members.get(name).is_some())
            || docblock.is_some_and(|it| it.contains("@method") || it.contains("@mixin"));
        class
    }

    fn add_member(&self, class: &mut Class, member: &ClassLikeMember) {
        let typed = |hint: Option<&cst::Hint>| {
            let declared = hint.and_then(|hint| self.instance_of(hint));
            let route = declared.or_else(|| self.documented(span_of(member).start, "@var", ""));
            route.map_or(Shape::Value, Shape::Alias)
        };
        match member {
            ClassLikeMember::TraitUse(it) => {
                class.parents.extend(it.trait_names.iter().map(|name| self.class_route(name)));
                // The block renames methods, or chooses between them.
                if matches!(it.specification, cst::TraitUseSpecification::Concrete(_)) {
                    class.is_open = true;
                }
            }
            ClassLikeMember::Constant(it) => {
                for item in it.items.iter() {
                    let (name, access) = (text(item.name.value), access_of(&it.modifiers));
                    class.members.add(Definition { name, access, shape: Shape::Value });
                }
            }
            ClassLikeMember::EnumCase(it) => {
                class.members.add(Definition::new(&text(it.item.name().value), Shape::Value));
            }
            ClassLikeMember::Property(it) => {
                for variable in it.variables() {
                    class.members.add(Definition::new(&text(variable.name), typed(it.hint())));
                }
            }
            ClassLikeMember::Method(it) => {
                let result = it.return_type_hint.as_ref();
                class.members.add(Definition {
                    name: text(it.name.value) + "()",
                    access: access_of(&it.modifiers),
                    shape: self.function(&it.parameter_list, result, span_of(it)),
                });
                let parameters = it.parameter_list.parameters.iter();
                for promoted in parameters.filter(|parameter| !parameter.modifiers.is_empty()) {
                    let shape = typed(promoted.hint.as_ref());
                    class.members.add(Definition::new(&text(promoted.variable.name), shape));
                }
            }
        }
    }

    pub(super) fn function(
        &self,
        parameters: &cst::FunctionLikeParameterList,
        result: Option<&cst::FunctionLikeReturnTypeHint>,
        span: Span,
    ) -> Shape {
        let declared = result.and_then(|it| self.instance_of(&it.hint));
        let result = declared.or_else(|| self.documented(span.start, "@return", ""));
        let code = &self.code[span];
        let mut signature = Signature {
            takes_more: READING_ALL_ARGUMENTS.iter().any(|name| code.contains(name)),
            ignores_surplus: true,
            result,
            ..Signature::default()
        };
        for parameter in parameters.parameters.iter() {
            if parameter.ellipsis.is_some() {
                (signature.takes_more, signature.takes_any_name) = (true, true);
                continue;
            }
            signature.parameters.push(Parameter {
                name: text(parameter.variable.name),
                is_required: parameter.default_value.is_none(),
                is_positional: true,
            });
        }
        Shape::Function(signature)
    }
}

/// Adds methods that PHP itself gives.
fn inherit(class: &mut Class, methods: &[&str]) {
    for name in methods {
        if class.members.get(name).is_none() {
            class.members.add(Definition::new(name, Shape::Value));
        }
    }
}

fn access_of(modifiers: &Sequence<Modifier>) -> Access {
    if modifiers.iter().any(Modifier::is_private) {
        Access::Private
    } else if modifiers.iter().any(Modifier::is_protected) {
        Access::Protected
    } else {
        Access::Public
    }
}
