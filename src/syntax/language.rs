//! What the analysis needs to know about a programming language.

use std::collections::HashSet;
use std::path::Path;

use super::case::Case;
use super::comments::{Comment, Dialect};
use super::conventions::Convention;
use super::errors::SyntaxError;
use super::formats::{Format, Nature};
use super::idioms::Idioms;
use super::outline::Outline;
use super::tree::{Embedding, Grammar, Node, Role};
use crate::base::text::{Text, is_word_char, listed};

pub struct Language {
    pub name: &'static str,
    /// Blank-separated, in lower case.
    pub extensions: &'static str,
    /// The programs that a script's first line may name, without a version.
    pub interpreters: &'static str,
    pub grammar: Option<&'static Grammar>,
    /// Set for data, shell, SQL and templates, which a reader of their own goes through.
    pub format: Option<&'static Format>,
    /// Set for markup that holds scripts.
    pub embedding: Option<Embedding>,
    pub syntax_errors: fn(&Outline) -> Vec<SyntaxError>,
    /// Reads a node whose role is `Declaration`.
    pub declare: for<'a> fn(Node<'a>) -> Option<Declared<'a>>,
    /// The top-level names that a file offers, where it lists them apart from their declarations.
    pub exports: fn(Node, &Path) -> Option<HashSet<String>>,
    pub docs: DocStyle,
    /// Whether the toolchain reads a comment as code or data, which makes it no comment here.
    pub is_code_comment: fn(&Text, &Comment) -> bool,
    pub dialect: Dialect,
    /// Errs toward too much: rewriting such documentation changes what the program does.
    pub live_docs: fn(&Outline) -> LiveDocs,
    pub cases: Cases,
    /// Whether a capital first letter is what exports a name, so that a correction must keep it.
    pub capital_exports: bool,
    /// Methods whose names the language or a framework dictates. A final `*` matches any ending.
    pub dictated_names: &'static str,
    pub idioms: &'static Idioms,
    /// The names that frameworks dictate in certain places only.
    pub conventions: &'static [Convention],
    /// Whether indentation carries meaning.
    pub indented: bool,
    /// Whether a method can be called on the same object by its bare name.
    pub implicit_receiver: bool,
}

impl Language {
    /// A language without a grammar, which only the model reviews; and the base of the others.
    pub const PLAIN: Self = Self {
        name: "code",
        extensions: "",
        interpreters: "",
        grammar: None,
        format: None,
        embedding: None,
        syntax_errors: |_| Vec::new(),
        declare: |_| None,
        exports: |_, _| None,
        docs: DocStyle::Block,
        is_code_comment: |_, _| false,
        dialect: Dialect::COMMON,
        live_docs: |_| LiveDocs::default(),
        cases: Cases {
            types: &[Case::Pascal],
            functions: &[Case::Camel],
            methods: &[Case::Camel],
            variables: &[Case::Camel],
        },
        capital_exports: false,
        dictated_names: "",
        conventions: &[],
        indented: true,
        idioms: &Idioms::NONE,
        implicit_receiver: false,
    };

    pub fn is_data(&self) -> bool {
        self.format.is_some_and(|format| format.nature == Nature::Data)
    }

    pub fn dictates(&self, name: &str) -> bool {
        super::conventions::matches(self.dictated_names, name)
    }
}

/// Documentation that a program reads, as for its `--help` or its error messages.
#[derive(Default)]
pub struct LiveDocs {
    /// Where each such comment ends.
    pub comments: HashSet<usize>,
    /// Where the name starts of each declaration whose documentation would be read, if it had some.
    pub declarations: HashSet<usize>,
}

/// The cases that a language accepts for each kind of name, the usual one first.
#[derive(Clone, Copy)]
pub struct Cases {
    pub types: &'static [Case],
    pub functions: &'static [Case],
    pub methods: &'static [Case],
    pub variables: &'static [Case],
}

impl Cases {
    pub const SNAKE: Self = Self {
        types: &[Case::Pascal],
        functions: &[Case::Snake],
        methods: &[Case::Snake],
        variables: &[Case::Snake],
    };

    pub fn of(&self, kind: Kind) -> &'static [Case] {
        match kind {
            Kind::Type | Kind::Group => self.types,
            Kind::Function => self.functions,
            Kind::Method => self.methods,
            Kind::Variable => self.variables,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocStyle {
    /// `/** Text. */` above the declaration.
    Block,
    /// `/// Text.` above the declaration.
    Slashes,
    /// `/// <summary>Text.</summary>` above the declaration.
    Xml,
    /// `// Name text.` directly above the declaration.
    Named,
    /// `# Text.` directly above the declaration.
    Hash,
    /// A string that opens the body.
    Inside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Type,
    Function,
    Method,
    Variable,
    /// Holds declarations without being judged itself: a namespace, or a block of methods.
    Group,
}

impl Kind {
    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method)
    }
}

/// Why a declaration exists. Only an ordinary one has a name and documentation of its own to judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Ordinary,
    Test,
    /// An override, a constructor or a name that something else chooses.
    Dictated,
}

/// What a language reads from one declaration, without regard to what encloses it.
pub struct Declared<'a> {
    /// A function directly inside a type becomes a method by itself.
    pub kind: Kind,
    pub name: Node<'a>,
    /// The whole declaration, with any `export` or decorators that wrap it.
    pub outer: Node<'a>,
    pub body: Option<Node<'a>>,
    pub public: bool,
    pub purpose: Purpose,
    /// What a type extends, implements or mixes in, as written but without type arguments.
    pub parents: Vec<String>,
    /// Whether a method could replace or implement a parent's with no word to say so.
    pub can_override: bool,
    /// Whether a runtime or foreign code finds it, and its members or parameters, by name.
    pub is_name_fixed: bool,
}

impl<'a> Declared<'a> {
    /// A public, ordinary declaration with the usual `name` and `body` fields.
    pub fn new(kind: Kind, node: Node<'a>) -> Option<Self> {
        Some(Self::named(kind, node, node.field("name")?))
    }

    pub fn named(kind: Kind, node: Node<'a>, name: Node<'a>) -> Self {
        Self {
            kind,
            name,
            outer: node,
            body: node.field("body"),
            public: true,
            purpose: Purpose::Ordinary,
            parents: Vec::new(),
            can_override: true,
            is_name_fixed: false,
        }
    }

    pub fn public_if(self, public: bool) -> Self {
        Self { public, ..self }
    }

    pub fn dictated_if(self, dictated: bool) -> Self {
        if dictated { Self { purpose: Purpose::Dictated, ..self } } else { self }
    }

    pub fn name_fixed_if(self, fixed: bool) -> Self {
        Self { is_name_fixed: self.is_name_fixed || fixed, ..self }
    }

    pub fn can_override_if(self, can_override: bool) -> Self {
        Self { can_override, ..self }
    }

    pub fn with_parents(mut self, parents: impl IntoIterator<Item = Node<'a>>) -> Self {
        for parent in parents {
            let written = parent.text();
            let name = written.split(['<', '[', '(']).next().unwrap_or_default();
            self.parents.push(name.trim().to_owned());
        }
        self
    }

    /// For a type that gets parents somewhere else, as a mixin or a partial class does.
    pub fn with_unknown_parent_if(mut self, unknown: bool) -> Self {
        /// No type has this name, so it is never found.
        const UNKNOWN: &str = "?";
        if unknown {
            self.parents.push(UNKNOWN.to_owned());
        }
        self
    }

    pub fn test_if(self, test: bool) -> Self {
        if test { Self { purpose: Purpose::Test, ..self } } else { self }
    }

    /// Whether one of the blank-separated words stands before the name, as a modifier or in a
    /// decorator.
    pub fn marked(&self, words: &str) -> bool {
        let inside = self.outer.subtree().take_while(|&node| node != self.name);
        let above = self
            .outer
            .earlier_siblings()
            .take_while(|node| matches!(node.role(), Role::Decorator | Role::Comment));
        let mut tokens = inside
            .chain(above.flat_map(Node::subtree))
            .filter(|node| node.is_leaf() && node.role() != Role::Comment);
        tokens.any(|token| token.text().starts_with(is_word_char) && listed(words, &token.text()))
    }

    /// Whether the body calls the method of the same name in a parent class, as `{receiver}name(`.
    pub fn calls_inherited(&self, receiver: &str) -> bool {
        let call = format!("{receiver}{}(", self.name.text());
        self.kind.is_callable()
            && self
                .body
                .is_some_and(|body| memchr::memmem::find(body.bytes(), call.as_bytes()).is_some())
    }
}
