//! The cases that the config asks for.

use serde::Deserialize;

use crate::syntax::case::Case;
use crate::syntax::language::Kind;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Naming {
    pub types: Option<Case>,
    pub functions: Option<Case>,
    pub methods: Option<Case>,
    pub variables: Option<Case>,
}

impl Naming {
    pub fn of(&self, kind: Kind) -> Option<Case> {
        match kind {
            Kind::Type | Kind::Group => self.types,
            Kind::Function => self.functions,
            Kind::Method => self.methods,
            Kind::Variable => self.variables,
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            types: self.types.or(other.types),
            functions: self.functions.or(other.functions),
            methods: self.methods.or(other.methods),
            variables: self.variables.or(other.variables),
        }
    }
}
