mod visibility;

use crate::syntax::language::{Cases, Declared, DocStyle, Kind, Language, LiveDocs};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Grammar, Node, Role};
use crate::syntax::{errors, idioms};

pub static RUBY: Language = Language {
    name: "Ruby",
    extensions: "rb rake gemspec ru",
    interpreters: "ruby",
    grammar: Some(&GRAMMAR),
    syntax_errors: errors::ruby::errors,
    idioms: &idioms::ruby::IDIOMS,
    declare,
    docs: DocStyle::Hash,
    live_docs,
    cases: Cases::SNAKE,
    dictated_names: "initialize* to_s to_str to_a to_h inspect hash eql? each method_missing \
        respond_to_missing? included extended inherited visit_* on_*",
    conventions: super::frameworks::RUBY,
    indented: false,
    ..Language::PLAIN
};

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_ruby::LANGUAGE.into(),
    &[
        (Role::Comment, "comment"),
        (Role::Declaration, "class module method singleton_method assignment"),
        (Role::Closure, "lambda block do_block"),
        (Role::Block, "then"),
        (Role::Branch, "if elsif unless if_modifier unless_modifier"),
        (Role::Loop, "for while"),
        (Role::Catch, "rescue"),
        (Role::Call, "call"),
        (Role::Arguments, "argument_list"),
        (Role::Pair, "pair"),
        (Role::Operation, "binary"),
        (Role::Parentheses, "parenthesized_statements"),
        (Role::Index, "element_reference"),
        (Role::String, "string heredoc_body subshell"),
        (Role::Interpolation, "interpolation"),
    ],
)
// Sorbet's signatures.
.with_decorating_calls("sig");

fn declare(node: Node) -> Option<Declared> {
    match node.kind() {
        "assignment" => {
            let name = node.field("left").filter(|left| left.kind() == "identifier")?;
            Some(Declared::named(Kind::Variable, node, name))
        }
        // A module is reopened in every file of its namespace.
        "module" => {
            let module = Declared::new(Kind::Group, node)?.with_parents(mixins(node));
            Some(module.public_if(visibility::is_public_constant(node)))
        }
        "class" => {
            let class = Declared::new(Kind::Type, node)?;
            let name = class.name.field("name").unwrap_or(class.name);
            let base = node.field("superclass").and_then(|clause| clause.operands().next());
            let test = base.is_some_and(|base| base.text().contains("Test"));
            let class = Declared { name, ..class }.with_parents(base).with_parents(mixins(node));
            Some(class.public_if(visibility::is_public_constant(node)).test_if(test))
        }
        _ => {
            let method = Declared { outer: statement(node), ..Declared::new(Kind::Method, node)? };
            let calls_super =
                method.body.is_some_and(|body| body.subtree().any(|part| part.kind() == "super"));
            let operator = method.name.kind() == "operator";
            let public = visibility::is_public_method(node, method.outer);
            let is_member =
                node.ancestors().any(|outer| matches!(outer.kind(), "class" | "module"));
            let method = method.can_override_if(is_member);
            Some(method.public_if(public).dictated_if(calls_super || operator))
        }
    }
}

/// A `def` with the calls that wrap it, as in `private memoize def name`.
fn statement(method: Node) -> Node {
    let wraps = |outer: &Node| matches!(outer.role(), Role::Arguments | Role::Call);
    method.ancestors().take_while(wraps).last().unwrap_or(method)
}

/// The modules that a class or a module mixes in.
fn mixins(owner: Node) -> impl Iterator<Item = Node> {
    let members = owner.field("body").into_iter().flat_map(Node::children);
    let calls = members.filter(|call| matches!(callee(*call), b"include" | b"prepend" | b"extend"));
    let modules = calls.filter_map(|call| call.field("arguments")).flat_map(Node::operands);
    modules.filter(|module| module.kind() != "self")
}

/// The method that a statement calls, with or without arguments; empty for any other statement.
fn callee(statement: Node<'_>) -> &[u8] {
    match statement.kind() {
        "identifier" => statement.bytes(),
        "call" => statement.field("method").map(Node::bytes).unwrap_or_default(),
        _ => &[],
    }
}

/// The declarations directly below a shebang or an encoding. Documentation goes above directives,
/// where it would be read in their place.
fn live_docs(outline: &Outline) -> LiveDocs {
    /// Ruby looks no further for an encoding.
    const OPENING_LINES: usize = 2;
    let text = outline.text();
    let mut live = LiveDocs::default();
    for declaration in &outline.declarations {
        for span in declaration.docs.iter().filter(|it| text.line_of(it.start) <= OPENING_LINES) {
            let comment = text.slice(span.clone());
            if comment.starts_with("#!") || comment.contains("coding") {
                live.declarations.insert(declaration.name_span.start);
            }
        }
    }
    live
}
