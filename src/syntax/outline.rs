//! The declarations and comments of a file, the same in every language.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;

use super::comments::{self, Comment};
use super::formats::Reading;
use super::idioms::Asynchrony;
use super::language::{Declared, Kind, Language, LiveDocs, Purpose};
use super::tree::{Node, Role, Tree};
use super::{conventions, documentation, inheritance};
use crate::base::text::{Span, Text, is_word_char, listed};

pub struct Outline {
    /// Relative to the project.
    pub path: PathBuf,
    pub language: &'static Language,
    pub tree: Tree,
    /// What the reader of its format found, if it has one.
    pub reading: Reading,
    /// In source order, each before those inside it.
    pub declarations: Vec<Declaration>,
    pub comments: Vec<Comment>,
    /// Whether the file holds tests, going by its path.
    pub is_test: bool,
    /// Most files need it for no finding.
    live_docs: OnceLock<LiveDocs>,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub kind: Kind,
    pub name: String,
    pub name_span: Span,
    /// From the first decorator or modifier to the end of the body.
    pub span: Span,
    pub body: Option<Span>,
    /// The index of the declaration that holds this one.
    pub parent: Option<usize>,
    /// Whether it is inside a function.
    pub local: bool,
    /// Whether code in other files can use it.
    pub public: bool,
    pub purpose: Purpose,
    /// What a type extends, implements or mixes in.
    pub parents: Vec<String>,
    /// Whether it is a method whose name a parent outside the file could dictate.
    pub may_override: bool,
    /// Whether a runtime or foreign code finds it by its name.
    pub is_name_fixed: bool,
    /// The comments that stand where its documentation belongs.
    pub docs: Vec<Span>,
    /// Whether it only returns or sets a field.
    pub accessor: bool,
    pub asynchrony: Asynchrony,
}

impl Declaration {
    /// Whether the name is its author's choice, so that another would do as well.
    pub fn can_be_renamed(&self) -> bool {
        self.purpose == Purpose::Ordinary && !self.may_override && !self.is_name_fixed
    }
}

impl Outline {
    /// `path` is relative to the project, so that the folders above it say nothing about the file.
    pub fn new(path: &Path, text: Text, language: &'static Language) -> Result<Self> {
        let tree = match language.grammar {
            Some(grammar) => Tree::parse(text, grammar, language.embedding)?,
            None => Tree::unparsed(text),
        };
        let is_test = is_test_path(path);
        let declarations = declarations(&tree, language, path, is_test);
        let reading = language.format.map(|it| (it.read)(path, &tree.text)).unwrap_or_default();
        let mut comments = comments::collect(&tree, &reading.comments, language.dialect);
        comments.retain(|comment| !(language.is_code_comment)(&tree.text, comment));
        Ok(Self {
            path: path.to_owned(),
            language,
            comments,
            tree,
            reading,
            declarations,
            is_test,
            live_docs: OnceLock::new(),
        })
    }

    pub fn text(&self) -> &Text {
        &self.tree.text
    }

    /// The first comment that ends after an offset, which is the one that holds it if any does.
    pub fn comment_from(&self, offset: usize) -> Option<&Comment> {
        self.comments.get(self.comments.partition_point(|comment| comment.span.end <= offset))
    }

    /// The documentation that the program itself reads, and perhaps prints.
    pub fn live_docs(&self) -> &LiveDocs {
        self.live_docs.get_or_init(|| (self.language.live_docs)(self))
    }

    /// The declarations that hold an offset, innermost first.
    pub fn enclosing(&self, offset: usize) -> impl Iterator<Item = &Declaration> {
        let last = self
            .declarations
            .partition_point(|declaration| declaration.span.start <= offset)
            .checked_sub(1);
        let chain = std::iter::successors(last, |&index| self.declarations[index].parent);
        chain
            .map(|index| &self.declarations[index])
            .filter(move |declaration| declaration.span.contains(&offset))
    }

    /// What stands between a name and its body: the bases of a type, or the parameters of a
    /// function.
    pub fn header(&self, declaration: &Declaration) -> std::borrow::Cow<'_, str> {
        const MAX_BYTES: usize = 400;
        let start = declaration.name_span.end;
        let end = declaration.body.as_ref().map_or(start, |body| body.start.max(start));
        self.text().slice(start..end.min(start + MAX_BYTES))
    }

    /// The lines from a declaration's name to the end of its parameters.
    pub fn signature(&self, declaration: &Declaration) -> Range<usize> {
        let start = declaration.name_span.start;
        let end =
            declaration.body.as_ref().map_or(declaration.span.end, |body| body.start).max(start);
        self.text().lines_of(&self.text().trim(start..end))
    }
}

fn declarations(tree: &Tree, language: &Language, path: &Path, is_test: bool) -> Vec<Declaration> {
    let exports = tree.nodes().next().and_then(|root| (language.exports)(root, path));
    let is_stub = is_stub_path(path);
    let mut found: Vec<Declaration> = Vec::new();
    // The open declarations and closures, with the index of the nearest declaration.
    let mut scopes: Vec<(Node, Option<usize>)> = Vec::new();
    for node in tree
        .nodes()
        .filter(|node| matches!(node.role(), Role::Declaration | Role::Closure | Role::Error))
    {
        while scopes.last().is_some_and(|(scope, _)| !scope.contains(node)) {
            scopes.pop();
        }
        let (scope, parent_index) =
            scopes.last().map_or((None, None), |&(scope, parent)| (Some(scope.role()), parent));
        if node.role() != Role::Declaration {
            scopes.push((node, parent_index));
            continue;
        }
        let Some(declared) = (language.declare)(node) else { continue };
        let parent = parent_index.map(|index| &found[index]);
        let mut declaration =
            describe(&declared, node, language, parent, scope == Some(Role::Closure));
        declaration.parent = parent_index;
        declaration.public &= parent.is_some()
            || exports.as_ref().is_none_or(|names| names.contains(&declaration.name));
        declaration.is_name_fixed |= is_stub;
        if is_test {
            declaration.purpose = Purpose::Test;
        } else if scope == Some(Role::Error) {
            // What encloses it is unknown, and so is what it should be called.
            declaration.purpose = Purpose::Dictated;
        }
        if declaration.kind != Kind::Variable {
            scopes.push((node, Some(found.len())));
        }
        found.push(declaration);
    }
    inheritance::mark_overrides(&mut found);
    conventions::mark_dictated(language.conventions, path, &tree.text, &mut found);
    found
}

fn describe(
    declared: &Declared,
    node: Node,
    language: &Language,
    parent: Option<&Declaration>,
    in_closure: bool,
) -> Declaration {
    let name = declared.name.text().into_owned();
    let in_type = !in_closure && parent.is_some_and(|parent| parent.kind == Kind::Type);
    let kind =
        if declared.kind == Kind::Function && in_type { Kind::Method } else { declared.kind };
    let local = in_closure || parent.is_some_and(|parent| parent.kind.is_callable());
    let inherited = parent.map_or(Purpose::Ordinary, |parent| parent.purpose);
    // A method of an anonymous class exists to implement something.
    let implements = in_closure && (kind == Kind::Method || node.kind().starts_with("method"));
    let purpose = match inherited {
        Purpose::Test => Purpose::Test,
        Purpose::Dictated if !local => Purpose::Dictated,
        // Old PHP names a constructor after its class.
        _ if in_type && parent.is_some_and(|parent| parent.name == name) => Purpose::Dictated,
        _ if implements || (kind == Kind::Method && language.dictates(&name)) => Purpose::Dictated,
        _ => declared.purpose,
    };
    let docs = match kind {
        Kind::Variable => Vec::new(),
        _ => documentation::comments_of(declared, node, language.docs),
    };
    Declaration {
        kind,
        name_span: declared.name.span(),
        span: declared.outer.span(),
        body: declared.body.map(Node::span),
        parent: None,
        local,
        public: declared.public && !local && parent.is_none_or(|parent| parent.public),
        purpose,
        parents: declared.parents.clone(),
        may_override: kind == Kind::Method && declared.can_override,
        is_name_fixed: declared.is_name_fixed
            || parent.is_some_and(|parent| fixes_name_of(parent, node)),
        docs,
        accessor: kind == Kind::Method
            && declared.body.is_some_and(|body| is_accessor(&name, body)),
        asynchrony: if kind.is_callable() {
            (language.idioms.asynchrony)(declared, node)
        } else {
            Asynchrony::None
        },
        name,
    }
}

fn is_accessor(name: &str, body: Node) -> bool {
    const MAX_TOKENS: usize = 16;
    let leaves = body.subtree().filter(|node| node.is_leaf() && node.role() != Role::Comment);
    let tokens: Vec<_> = leaves.take(MAX_TOKENS + 1).map(Node::text).collect();
    let is_plain = |token: &str| {
        token.trim_start_matches(['@', '#']).chars().all(is_word_char)
            || listed("{ } ; = => . -> :: $ &", token)
    };
    let named_so =
        ["get", "set", "is", "has"].iter().any(|verb| name.to_lowercase().starts_with(verb));
    let uses_field =
        tokens.iter().any(|token| listed("this self . ->", token) || token.starts_with('@'));
    let does_something =
        tokens.iter().any(|token| token.starts_with(is_word_char) && token != "pass") || uses_field;
    tokens.len() <= MAX_TOKENS
        && tokens.iter().all(|token| is_plain(token))
        && does_something
        && (named_so || uses_field)
        && body.subtree().all(|node| node.role() != Role::Call)
}

/// What is found by name has its members and parameters found so too, but not its local names.
fn fixes_name_of(parent: &Declaration, node: Node) -> bool {
    let is_in_body = parent.body.as_ref().is_some_and(|body| body.contains(&node.span().start));
    parent.is_name_fixed && !(parent.kind.is_callable() && is_in_body)
}

/// Whether a file only describes code that is written elsewhere.
fn is_stub_path(path: &Path) -> bool {
    const ENDINGS: [&str; 5] = [".pyi", ".d.ts", ".d.mts", ".d.cts", ".stub.php"];
    let path = path.to_string_lossy();
    ENDINGS.iter().any(|ending| path.ends_with(ending))
}

fn is_test_path(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut folders =
        path.parent().into_iter().flatten().map(|folder| folder.to_string_lossy().to_lowercase());
    folders.any(|folder| {
        listed("test tests __tests__ spec specs testdata __mocks__ e2e", &folder)
            || folder.ends_with(".tests")
    }) || stem.starts_with("test_")
        || listed("conftest tests", &stem)
        || ["_test", "_spec", ".test", ".spec", ".stories", "Test", "Tests"]
            .iter()
            .any(|end| stem.ends_with(end))
}
