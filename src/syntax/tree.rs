//! A syntax tree whose nodes have the same roles in every language.
//!
//! tree-sitter's tree is copied into one array in source order. Parents and siblings then cost
//! nothing to reach, and a component's scripts sit in the same tree as its markup.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::base::text::{Span, Text, listed};

const MAX_PARSE_TIME: Duration = Duration::from_secs(10);
/// The deepest nesting that is analysed.
pub const MAX_DEPTH: usize = 5_000;

/// What a node does, whatever its grammar calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Comment,
    Import,
    Decorator,
    /// A line such as `#if` or `#endif`.
    Preprocessor,
    /// A class, module, function or variable: the language says which.
    Declaration,
    /// A function or class without a name.
    Closure,
    Block,
    /// An expression that stands as a statement.
    Statement,
    /// A statement that runs its body if its `condition` field holds.
    Branch,
    Loop,
    Catch,
    Call,
    Arguments,
    /// Values between brackets, with commas between them.
    List,
    Await,
    Assignment,
    /// A key with its value, or a parameter with its default.
    Pair,
    Operation,
    Parentheses,
    Index,
    String,
    /// Code inside a string.
    Interpolation,
    /// Text whose spacing means nothing, such as HTML.
    Markup,
    Error,
    /// A token that the parser supplied in order to go on.
    Missing,
    Other,
}

/// A tree-sitter grammar, with blank-separated lists of the node kinds that play each role.
pub struct Grammar {
    load: fn() -> tree_sitter::Language,
    pub roles: &'static [(Role, &'static str)],
    /// Whether a string that opens a file or a declaration's body is its documentation.
    docstrings: bool,
    /// The blank-separated calls that annotate the declaration below them.
    decorating_calls: &'static str,
    loaded: OnceLock<Loaded>,
}

struct Loaded {
    language: tree_sitter::Language,
    kinds: Vec<Kind>,
    fields: Vec<String>,
}

struct Kind {
    name: String,
    named: bool,
    role: Role,
}

static ERROR: Kind = Kind { name: String::new(), named: true, role: Role::Error };

impl Grammar {
    pub const fn new(
        load: fn() -> tree_sitter::Language,
        roles: &'static [(Role, &'static str)],
    ) -> Self {
        Self { load, roles, docstrings: false, decorating_calls: "", loaded: OnceLock::new() }
    }

    pub const fn with_docstrings(mut self) -> Self {
        self.docstrings = true;
        self
    }

    pub const fn with_decorating_calls(mut self, names: &'static str) -> Self {
        self.decorating_calls = names;
        self
    }

    fn is_decorating(&self, call: Node) -> bool {
        let name = || {
            call.bytes().split(|byte| !byte.is_ascii_alphanumeric() && !b"_.".contains(byte)).next()
        };
        self.decorating_calls
            .split_ascii_whitespace()
            .any(|listed| name() == Some(listed.as_bytes()))
    }

    #[cfg(test)]
    pub fn has_kind(&self, name: &str) -> bool {
        self.loaded().kinds.iter().any(|kind| kind.named && kind.name == name)
    }

    fn loaded(&self) -> &Loaded {
        self.loaded.get_or_init(|| {
            let language = (self.load)();
            let kind = |id| {
                let name = language.node_kind_for_id(id).unwrap_or_default().to_owned();
                let named = language.node_kind_is_named(id);
                let row = self.roles.iter().find(|(_, names)| named && listed(names, &name));
                Kind { name, named, role: row.map_or(Role::Other, |(role, _)| *role) }
            };
            let field = |id| language.field_name_for_id(id).unwrap_or_default().to_owned();
            let kinds = (0..language.node_kind_count() as u16).map(kind).collect();
            let fields = (0..=language.field_count() as u16).map(field).collect();
            Loaded { language, kinds, fields }
        })
    }
}

struct Slot {
    kind: &'static Kind,
    field: &'static String,
    role: Role,
    start: u32,
    end: u32,
    parent: u32,
    /// The index after the last descendant.
    after: u32,
}

pub struct Tree {
    pub text: Text,
    slots: Vec<Slot>,
}

/// Picks the grammar for a node whose text is code in another language.
pub type Embedding = fn(Node) -> Option<&'static Grammar>;

impl Tree {
    /// A tree with no nodes, for a language that has no grammar.
    pub fn unparsed(text: Text) -> Self {
        Self { text, slots: Vec::new() }
    }

    pub fn parse(
        text: Text,
        grammar: &'static Grammar,
        embedding: Option<Embedding>,
    ) -> Result<Self> {
        let mut tree = Self::unparsed(text);
        let deadline = Instant::now() + MAX_PARSE_TIME;
        tree.append(grammar, 0..tree.text.bytes().len(), embedding, deadline)?;
        Ok(tree)
    }

    /// Every node, each before its children.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.range(0..self.slots.len())
    }

    /// The innermost of the last nodes that start before an offset.
    pub fn node_before(&self, offset: usize) -> Option<Node<'_>> {
        self.range(0..self.slots.partition_point(|slot| (slot.start as usize) < offset)).next_back()
    }

    /// Whether an offset is inside a string, a comment or markup, and so no code.
    pub fn is_literal_at(&self, offset: usize) -> bool {
        let Some(last) = self.node_before(offset + 1) else { return false };
        let mut around = std::iter::once(last).chain(last.ancestors());
        around.any(|node| node.span().contains(&offset) && node.is_literal())
    }

    fn range(&self, indices: Range<usize>) -> impl DoubleEndedIterator<Item = Node<'_>> {
        indices.map(|index| Node { tree: self, index })
    }

    /// Parses a span and adds its nodes below the last node.
    fn append(
        &mut self,
        grammar: &'static Grammar,
        span: Span,
        embedding: Option<Embedding>,
        deadline: Instant,
    ) -> Result<()> {
        let loaded = grammar.loaded();
        let parsed = run_parser(&loaded.language, &self.text.bytes()[span.clone()], deadline)?;
        let mut cursor = parsed.walk();
        let mut open = vec![self.slots.len().saturating_sub(1)];
        loop {
            let (node, index) = (cursor.node(), self.slots.len());
            let kind = loaded.kinds.get(usize::from(node.kind_id())).unwrap_or(&ERROR);
            self.slots.push(Slot {
                kind,
                field: &loaded.fields[cursor.field_id().map_or(0, |id| usize::from(id.get()))],
                role: if node.is_missing() { Role::Missing } else { kind.role },
                start: (span.start + node.start_byte()) as u32,
                end: (span.start + node.end_byte()) as u32,
                parent: open[open.len() - 1] as u32,
                after: 0,
            });
            if kind.role == Role::Call && grammar.is_decorating(Node { tree: self, index }) {
                self.slots[index].role = Role::Decorator;
            }
            let added = Node { tree: self, index };
            if grammar.docstrings && kind.role == Role::Statement && is_docstring(added, node) {
                self.slots[index].role = Role::Comment;
            } else if let Some(inner) = embedding.and_then(|embedding| embedding(added)) {
                self.append(inner, added.span(), None, deadline)?;
            } else if kind.role != Role::Comment && cursor.goto_first_child() {
                open.push(index);
                if open.len() > MAX_DEPTH {
                    bail!("nested deeper than the limit of {MAX_DEPTH} levels");
                }
                continue;
            }
            self.slots[index].after = self.slots.len() as u32;
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Ok(());
                }
                let closed = open.pop().unwrap_or_default();
                self.slots[closed].after = self.slots.len() as u32;
            }
        }
    }
}

fn run_parser(
    language: &tree_sitter::Language,
    bytes: &[u8],
    deadline: Instant,
) -> Result<tree_sitter::Tree> {
    // A grammar knows only UTF-8. A byte of an older encoding stands as a letter, so that it can be
    // part of a name.
    let mut readable = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        readable.extend(chunk.valid().as_bytes());
        readable.extend(chunk.invalid().iter().map(|_| b'z'));
    }
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(language)?;
    let mut in_time = |_: &tree_sitter::ParseState| {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = tree_sitter::ParseOptions::new().progress_callback(&mut in_time);
    let tree = parser.parse_with_options(
        &mut |offset, _| readable.get(offset..).unwrap_or_default(),
        None,
        Some(options),
    );
    tree.with_context(|| {
        format!("parsing took longer than the limit of {} s", MAX_PARSE_TIME.as_secs())
    })
}

fn is_docstring(statement: Node, raw: tree_sitter::Node) -> bool {
    let opens_body = || {
        let Some(body) = statement.parent() else { return false };
        let is_remark = |node: Node| node.role() == Role::Comment && node.bytes().starts_with(b"#");
        body.parent().is_none_or(|owner| owner.role() == Role::Declaration)
            && statement.tree.range(body.index + 1..statement.index).all(is_remark)
    };
    matches!(statement.bytes(), [b'"' | b'\'', ..] | [b'r' | b'R' | b'u' | b'U', b'"' | b'\'', ..])
        && raw.child_count() == 1
        && raw.child(0).is_some_and(|child| child.kind().ends_with("string"))
        && opens_body()
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    index: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    fn slot(self) -> &'a Slot {
        &self.tree.slots[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { tree: self.tree, index }
    }

    pub fn role(self) -> Role {
        self.slot().role
    }

    /// The grammar's name for the node. Only a language's own file should ask.
    pub fn kind(self) -> &'static str {
        &self.slot().kind.name
    }

    /// Whether the node is more than a keyword or a punctuation mark.
    pub fn is_named(self) -> bool {
        self.slot().kind.named
    }

    pub fn is_leaf(self) -> bool {
        self.slot().after as usize == self.index + 1
    }

    fn is_literal(self) -> bool {
        const OTHER_LITERALS: &str = "heredoc_body nowdoc_body regex jsx_text uninterpreted";
        match self.role() {
            Role::String | Role::Comment => true,
            // With children, it is the host of a script.
            Role::Markup => self.is_leaf(),
            _ => listed(OTHER_LITERALS, self.kind()),
        }
    }

    pub fn span(self) -> Span {
        self.slot().start as usize..self.slot().end as usize
    }

    pub fn lines(self) -> Range<usize> {
        self.tree.text.lines_of(&self.span())
    }

    /// How many blanks open the node's first line.
    pub fn indentation(self) -> usize {
        self.tree.text.indentation(self.tree.text.line_of(self.span().start)).len()
    }

    pub fn bytes(self) -> &'a [u8] {
        &self.tree.text.bytes()[self.span()]
    }

    pub fn text(self) -> Cow<'a, str> {
        self.tree.text.slice(self.span())
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.slot().parent as usize))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let inside =
            move |index: usize| (index < self.slot().after as usize).then(|| self.at(index));
        std::iter::successors(inside(self.index + 1), move |child| {
            inside(child.slot().after as usize)
        })
    }

    /// The children that are neither punctuation, keywords nor comments.
    pub fn operands(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is_named() && child.role() != Role::Comment)
    }

    /// The node and all below it.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        self.tree.range(self.index..self.slot().after as usize)
    }

    /// The leaves below it that are in the source, and are no comments.
    pub fn tokens(self) -> impl Iterator<Item = Self> {
        self.subtree()
            .filter(|node| node.is_leaf() && !matches!(node.role(), Role::Comment | Role::Missing))
    }

    /// The nodes that start before this one, nearest first.
    pub fn preceding(self) -> impl Iterator<Item = Self> {
        self.tree.range(0..self.index).rev()
    }

    /// The earlier children of the same parent, nearest first.
    pub fn earlier_siblings(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.previous_sibling(), |node| node.previous_sibling())
    }

    /// The next operand of the same parent.
    pub fn next_operand(self) -> Option<Self> {
        let end = self.parent()?.slot().after;
        let next =
            |node: &Self| (node.slot().after < end).then(|| node.at(node.slot().after as usize));
        std::iter::successors(next(&self), next)
            .find(|node| node.is_named() && node.role() != Role::Comment)
    }

    fn previous_sibling(self) -> Option<Self> {
        let (parent, last) = (self.parent()?, self.preceding().next()?);
        let mut line =
            std::iter::once(last).chain(last.ancestors()).take_while(|&node| node != parent);
        line.find(|node| node.parent() == Some(parent))
    }

    pub fn contains(self, other: Self) -> bool {
        (self.index..self.slot().after as usize).contains(&other.index)
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.slot().field == name)
    }

    /// The first child of one of the blank-separated kinds.
    pub fn child(self, kinds: &str) -> Option<Self> {
        self.children().find(|child| listed(kinds, child.kind()))
    }
}
