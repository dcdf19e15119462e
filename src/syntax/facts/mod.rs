//! What a file defines, and which names it uses, in one form for every language that has no
//! compiler to say so.

mod php;
mod python;
mod script;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::source::{self, Source};
use crate::base::text::{Span, Text, listed};

/// Deeper code is not read, since each level takes a parser's stack.
const MAX_BRACKET_DEPTH: usize = 1_000;
const MAX_BYTES: usize = 1 << 20;

/// Languages that can use each other's definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Php,
    Python,
    Script,
}

impl Family {
    pub fn of(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_string_lossy().to_lowercase() {
            it if listed("php phtml inc module", it) => Some(Self::Php),
            it if listed("py pyi pyw", it) => Some(Self::Python),
            // A page is never read, but may hold a script that defines a global.
            it if listed("js jsx mjs cjs ts tsx mts cts svelte vue html", it) => Some(Self::Script),
            _ => None,
        }
    }

    pub fn constructor(self) -> &'static str {
        match self {
            Self::Php => "__construct()",
            Self::Python => "__init__",
            Self::Script => "constructor",
        }
    }
}

/// What other files can know of a file.
#[derive(Default)]
pub struct Facts {
    pub definitions: Definitions,
    /// `None` where every definition can be imported.
    pub exports: Option<Definitions>,
    /// The modules whose names it passes on wholesale.
    pub stars: Vec<String>,
    /// Whether it may offer names that are not listed.
    pub is_open: bool,
    /// Whether it makes names as it runs, though hardly one that it used to define and no longer
    /// mentions.
    pub may_grow: bool,
    /// The names that it binds, as [`Start::Unbound`] would spell them.
    pub bound: HashSet<String>,
    /// The names that it uses and does not bind.
    pub free: HashSet<String>,
    /// The names that it makes global.
    pub globals: HashSet<String>,
    /// The members that it sets or tests on some object.
    pub assigned: HashSet<String>,
    /// The members of all its classes and interfaces, also of those that are not followed.
    pub members: HashSet<String>,
}

impl Facts {
    pub fn offered(&self) -> &Definitions {
        self.exports.as_ref().unwrap_or(&self.definitions)
    }
}

/// A PHP function or method is named with its brackets, as `total()`.
#[derive(Default, PartialEq)]
pub struct Definitions(HashMap<String, Arc<Definition>>);

impl Definitions {
    pub fn get(&self, name: &str) -> Option<&Arc<Definition>> {
        self.0.get(&key_of(name))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Definition>> {
        self.0.values()
    }

    /// Of a name that is defined twice, only its existence is known.
    fn add(&mut self, mut definition: Definition) {
        if self.get(&definition.name).is_some() {
            definition = Definition::new(&definition.name, Shape::Value);
        }
        self.replace(definition);
    }

    fn replace(&mut self, definition: Definition) {
        self.0.insert(key_of(&definition.name), Arc::new(definition));
    }
}

/// PHP ignores the case of functions and classes. A class is named from the root, as `\App\Cart`.
pub fn key_of(name: &str) -> String {
    if name.ends_with("()") || name.starts_with('\\') { name.to_lowercase() } else { name.into() }
}

/// How a name is written in code, without its namespace and signs.
pub fn word_of(name: &str) -> &str {
    name.rsplit('\\').next().unwrap_or(name).trim_end_matches("()").trim_start_matches(['$', '#'])
}

#[derive(PartialEq)]
pub struct Definition {
    pub name: String,
    pub access: Access,
    pub shape: Shape,
}

impl Definition {
    fn new(name: &str, shape: Shape) -> Self {
        Self { name: name.to_owned(), access: Access::Public, shape }
    }

    pub fn class(&self) -> Option<&Class> {
        match &self.shape {
            Shape::Class(class) => Some(class),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Public,
    Protected,
    Private,
}

#[derive(PartialEq)]
pub enum Shape {
    Value,
    /// It stands in for something that may exist anyway, as a polyfill does.
    Fallback,
    /// An import, or a variable of a known class.
    Alias(Route),
    Function(Signature),
    Class(Class),
}

#[derive(Default, PartialEq)]
pub struct Class {
    /// In the order in which members are looked for; `None` for one that is computed.
    pub parents: Vec<Option<Route>>,
    /// They give it constants and, if it is abstract, methods.
    pub interfaces: Vec<Route>,
    pub members: Definitions,
    pub is_abstract: bool,
    /// Whether it is meant to be part of other classes, whose members it may use.
    pub is_mixin: bool,
    /// Whether it may answer to any name, as with a magic method.
    pub is_open: bool,
    /// Whether it may be given members as it runs, though hardly one that it used to declare.
    pub may_grow: bool,
}

#[derive(Default, PartialEq)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub takes_more: bool,
    pub takes_any_name: bool,
    /// Whether the language lets an argument too many pass.
    pub ignores_surplus: bool,
    /// Whether a call through the class passes the object as a further argument.
    pub takes_self: bool,
    pub is_async: bool,
    pub result: Option<Route>,
}

#[derive(PartialEq)]
pub struct Parameter {
    pub name: String,
    pub is_required: bool,
    pub is_positional: bool,
}

/// The way from a name to a definition, as in `this.service.total`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Route {
    pub start: Start,
    pub steps: Vec<Step>,
}

impl Route {
    /// A longer chain is not followed.
    const MAX_STEPS: usize = 12;

    pub fn new(start: Start) -> Self {
        Self { start, steps: Vec::new() }
    }

    fn then(mut self, step: Step) -> Option<Self> {
        self.steps.push(step);
        (self.steps.len() <= Self::MAX_STEPS).then_some(self)
    }

    fn member(self, name: &str) -> Option<Self> {
        self.then(Step::Member(name.to_owned()))
    }

    fn import(module: &str, name: &str) -> Self {
        Self { start: Start::Module(module.into()), steps: vec![Step::Member(name.into())] }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Start {
    /// A definition of the same file.
    Local(String),
    /// As an import spells it.
    Module(String),
    /// A class, function or constant of PHP's. It `is_relative` if no import says where it is.
    Global { name: String, is_relative: bool },
    /// A name that its file does not bind. A variable of PHP's has its function in front.
    Unbound(String),
    /// The one class of a PHP file, which an autoloader has to find there.
    Declared(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Member(String),
    /// From a class to an object of it, or of a subclass.
    Instance,
    /// The same on the word of a comment, which may be wrong.
    Documented,
    /// From a function or a class to what a call gives.
    Result,
}

pub struct Use {
    pub route: Route,
    /// Of the last name.
    pub span: Span,
    pub call: Option<Call>,
    /// The class that it stands in; empty for one that has no name to go by.
    pub within: Option<String>,
    /// Whether it may be right in a way that cannot be seen. It is then at fault only if a change
    /// took away what it was seen to use.
    pub is_doubtful: bool,
}

impl Use {
    fn new(route: Route, span: Span) -> Self {
        Self { route, span, call: None, within: None, is_doubtful: false }
    }
}

#[derive(Default, PartialEq, Eq, Hash)]
pub struct Call {
    pub positional: usize,
    pub named: Vec<String>,
    pub has_spread: bool,
    pub is_awaited: bool,
}

/// `None` for a file that does not parse.
pub fn read(path: &Path, text: &Text) -> Option<(Facts, Vec<Use>)> {
    let family = Family::of(path)?;
    if text.bytes().len() > MAX_BYTES || is_too_deep(text.bytes()) {
        return None;
    }
    let source = Source::new(text, 0..text.bytes().len());
    let (facts, mut uses) = source::with_deep_stack(|| match family {
        Family::Php => php::read(&source.code),
        Family::Python => python::read(path, &source.code),
        Family::Script => script::read(path, &source.code),
    })?;
    for used in &mut uses {
        used.span = source.in_file(used.span.clone());
    }
    Some((facts, uses))
}

fn is_too_deep(bytes: &[u8]) -> bool {
    let mut depth = 0_usize;
    bytes.iter().any(|byte| {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_BRACKET_DEPTH
    })
}
