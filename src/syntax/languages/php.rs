use crate::base::text::Text;
use crate::syntax::case::Case::{Camel, Pascal, Snake};
use crate::syntax::comments::{Comment, Dialect};
use crate::syntax::language::{Cases, Declared, Kind, Language, LiveDocs};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Grammar, Node, Role};
use crate::syntax::{errors, idioms};

pub static PHP: Language = Language {
    name: "PHP",
    extensions: "php phtml php5 php7 php8",
    interpreters: "php",
    grammar: Some(&GRAMMAR),
    syntax_errors: errors::php::errors,
    idioms: &idioms::php::IDIOMS,
    declare,
    is_code_comment,
    dialect: Dialect { bare_types: true, ..Dialect::COMMON },
    live_docs,
    // PSR-1 rules on classes and methods, and leaves the rest open.
    cases: Cases {
        types: &[Pascal],
        functions: &[Camel, Snake],
        methods: &[Camel],
        variables: &[Camel, Snake],
    },
    dictated_names: "__* jsonSerialize getIterator offsetExists offsetGet offsetSet offsetUnset \
        setUp tearDown setUpBeforeClass tearDownAfterClass stream_* dir_* url_stat",
    conventions: super::frameworks::PHP,
    indented: false,
    ..Language::PLAIN
};

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_php::LANGUAGE_PHP.into(),
    &[
        (Role::Comment, "comment"),
        (
            Role::Import,
            "namespace_use_declaration require_expression require_once_expression php_tag",
        ),
        (Role::Decorator, "attribute_list"),
        (
            Role::Declaration,
            "class_declaration interface_declaration trait_declaration enum_declaration \
             function_definition method_declaration simple_parameter assignment_expression",
        ),
        (Role::Closure, "anonymous_function arrow_function anonymous_class"),
        (Role::Block, "compound_statement"),
        (Role::Statement, "expression_statement"),
        (Role::Branch, "if_statement else_if_clause"),
        (Role::Loop, "for_statement while_statement"),
        (Role::Catch, "catch_clause"),
        (
            Role::Call,
            "function_call_expression member_call_expression nullsafe_member_call_expression \
             scoped_call_expression",
        ),
        (Role::Arguments, "arguments"),
        (Role::Pair, "array_element_initializer const_element property_element"),
        (Role::Operation, "binary_expression"),
        (Role::Parentheses, "parenthesized_expression"),
        (Role::Index, "subscript_expression"),
        (Role::String, "string encapsed_string heredoc nowdoc"),
        (Role::Markup, "text"),
    ],
);

fn declare(node: Node) -> Option<Declared> {
    match node.kind() {
        "assignment_expression" | "simple_parameter" => {
            let name = node.operands().find(|child| child.kind() == "variable_name")?;
            let is_target = node.field("name").or(node.field("left")) == Some(name);
            is_target.then(|| Declared::named(Kind::Variable, node, name))
        }
        "function_definition" | "method_declaration" => {
            let function = Declared::new(Kind::Function, node)?;
            let hidden = function.marked("private protected");
            let overrides = function.marked("Override") || function.calls_inherited("parent::");
            let test = function.marked("Test");
            let can_override = !function.marked("private");
            let function = function.can_override_if(can_override).name_fixed_if(is_polyfill(node));
            Some(function.public_if(!hidden).dictated_if(overrides).test_if(test))
        }
        _ => {
            let test =
                node.child("base_clause").is_some_and(|base| base.text().ends_with("TestCase"));
            Some(Declared::new(Kind::Type, node)?.with_parents(parents(node)).test_if(test))
        }
    }
}

/// What a type extends and implements, and the traits that it uses.
fn parents(class: Node) -> impl Iterator<Item = Node> {
    let members = class.field("body").into_iter().flat_map(Node::children);
    let clauses = class.children().chain(members).filter(|part| {
        matches!(part.kind(), "base_clause" | "class_interface_clause" | "use_declaration")
    });
    clauses.flat_map(Node::operands).filter(|parent| parent.kind() != "use_list")
}

/// Whether a function stands in for another of its name, as after `if (!function_exists(...))`.
fn is_polyfill(function: Node) -> bool {
    let condition = function.ancestors().nth(1).and_then(|branch| branch.field("condition"));
    condition.is_some_and(|condition| condition.text().contains("function_exists"))
}

/// The header that WordPress reads a plugin's or a template's settings from.
fn is_code_comment(text: &Text, comment: &Comment) -> bool {
    let mut lines = comment.lines.iter().map(|line| text.bytes()[line.clone()].trim_ascii_start());
    lines.any(|line| line.starts_with(b"Plugin Name:") || line.starts_with(b"Template Name:"))
}

/// The docblocks of a file that asks for them through reflection.
fn live_docs(outline: &Outline) -> LiveDocs {
    let mut live = LiveDocs::default();
    if outline.tree.nodes().any(|node| node.bytes() == b"getDocComment") {
        let docblocks = outline
            .comments
            .iter()
            .filter(|it| outline.text().bytes()[it.span.start..].starts_with(b"/**"));
        live.comments.extend(docblocks.map(|docblock| docblock.span.end));
    }
    live
}
