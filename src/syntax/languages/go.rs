use crate::syntax::case::Case::{self, Camel, Pascal};
use crate::syntax::language::{Cases, Declared, DocStyle, Kind, Language};
use crate::syntax::tree::{Grammar, Node, Role};

/// The first letter decides whether a name is exported, so both are right.
const MIXED_CAPS: &[Case] = &[Camel, Pascal];

pub static GO: Language = Language {
    name: "Go",
    extensions: "go",
    grammar: Some(&GRAMMAR),
    declare,
    docs: DocStyle::Named,
    cases: Cases { types: MIXED_CAPS, functions: MIXED_CAPS, methods: MIXED_CAPS, variables: &[Camel] },
    capital_exports: true,
    dictated_names: "String GoString Error Unwrap Read Write Close Len Less Swap ServeHTTP Marshal* Unmarshal*",
    indented: false,
    ..Language::PLAIN
};

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_go::LANGUAGE.into(),
    &[
        (Role::Comment, "comment"),
        (Role::Import, "import_declaration package_clause"),
        (Role::Declaration, "function_declaration method_declaration type_spec type_alias short_var_declaration"),
        (Role::Closure, "func_literal"),
        (Role::Block, "block"),
        (Role::Statement, "expression_statement"),
        (Role::Loop, "for_statement"),
        (Role::Call, "call_expression"),
        (Role::Arguments, "argument_list"),
        (Role::List, "literal_value"),
        (Role::Assignment, "assignment_statement"),
        (Role::Pair, "keyed_element const_spec var_spec"),
        (Role::Operation, "binary_expression"),
        (Role::Parentheses, "parenthesized_expression"),
        (Role::Index, "index_expression"),
        (Role::String, "interpreted_string_literal raw_string_literal"),
    ],
);

fn declare(node: Node) -> Option<Declared> {
    let exported = |name: Node| name.text().starts_with(char::is_uppercase);
    let declared = match node.kind() {
        "short_var_declaration" => Declared::named(Kind::Variable, node, node.field("left")?.child("identifier")?),
        "function_declaration" => Declared::new(Kind::Function, node)?,
        "method_declaration" => Declared::new(Kind::Method, node)?,
        _ => {
            // A type inside `type ( ... )` has its own comment; a lone one has it above the keyword.
            let outer = node.parent().filter(|parent| parent.child("(").is_none()).unwrap_or(node);
            Declared { outer, body: node.field("type"), ..Declared::new(Kind::Type, node)? }
        }
    };
    let receiver = node.field("receiver").and_then(|list| list.subtree().find(|part| part.kind() == "type_identifier"));
    let public = exported(declared.name) && receiver.is_none_or(exported);
    // A function without a body is written in assembly, under a name that must match.
    let external = declared.kind.is_callable() && declared.body.is_none();
    Some(declared.public_if(public).dictated_if(external))
}
