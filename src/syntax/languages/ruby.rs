use crate::syntax::language::{Cases, Declared, DocStyle, Kind, Language};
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
    cases: Cases::SNAKE,
    dictated_names: "initialize* to_s to_str to_a to_h inspect hash eql? each method_missing \
        respond_to_missing? included extended inherited visit_* on_*",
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
        "module" => Declared::new(Kind::Group, node),
        "class" => {
            let class = Declared::new(Kind::Type, node)?;
            let name = class.name.field("name").unwrap_or(class.name);
            let test = node.field("superclass").is_some_and(|base| base.text().contains("Test"));
            Some(Declared { name, ..class }.test_if(test))
        }
        _ => {
            let method = Declared::new(Kind::Method, node)?;
            let calls_super =
                method.body.is_some_and(|body| body.subtree().any(|part| part.kind() == "super"));
            let operator = method.name.kind() == "operator";
            Some(method.public_if(is_public(node)).dictated_if(calls_super || operator))
        }
    }
}

/// How far back a `private` is looked for.
const MAX_SECTION_MEMBERS: usize = 1_000;

fn is_public(method: Node) -> bool {
    // As in `private def name`.
    if let Some(call) =
        method.parent().filter(|parent| parent.role() == Role::Arguments).and_then(Node::parent)
    {
        return !call.bytes().starts_with(b"pr");
    }
    let section = method
        .earlier_siblings()
        .take(MAX_SECTION_MEMBERS)
        .find(|word| matches!(word.bytes(), b"public" | b"protected" | b"private"));
    method.kind() == "singleton_method" || section.is_none_or(|word| word.bytes() == b"public")
}
