mod live_docs;

use crate::syntax::comments::Dialect;
use crate::syntax::language::{Cases, Declared, DocStyle, Kind, Language};
use crate::syntax::tree::{Grammar, Node, Role};
use crate::syntax::{errors, idioms};

pub static RUST: Language = Language {
    name: "Rust",
    extensions: "rs",
    grammar: Some(&GRAMMAR),
    syntax_errors: errors::grammar::errors,
    idioms: &idioms::rust::IDIOMS,
    declare,
    docs: DocStyle::Slashes,
    dialect: Dialect { bang_documents: true, ..Dialect::COMMON },
    live_docs: live_docs::find,
    cases: Cases::SNAKE,
    dictated_names: "new",
    indented: false,
    ..Language::PLAIN
};

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_rust::LANGUAGE.into(),
    &[
        (Role::Comment, "line_comment block_comment"),
        (Role::Import, "use_declaration extern_crate_declaration"),
        (Role::Decorator, "attribute_item"),
        (
            Role::Declaration,
            "function_item function_signature_item struct_item enum_item union_item trait_item \
             type_item impl_item mod_item let_declaration",
        ),
        (Role::Closure, "closure_expression"),
        (Role::Block, "block"),
        (Role::Statement, "expression_statement"),
        (Role::Loop, "for_expression while_expression"),
        (Role::Call, "call_expression"),
        (Role::Arguments, "arguments"),
        (Role::List, "array_expression field_initializer_list"),
        (Role::Await, "await_expression"),
        (Role::Assignment, "assignment_expression"),
        (Role::Pair, "field_initializer const_item static_item"),
        (Role::Operation, "binary_expression"),
        (Role::Parentheses, "parenthesized_expression"),
        (Role::Index, "index_expression"),
        (Role::String, "string_literal raw_string_literal"),
    ],
);

/// Attributes that offer an item to another language, or to the compiler, under its own name.
const EXPORTING: &str = "wasm_bindgen pyfunction pymethods pyclass pymodule napi uniffi tauri \
    godot_api php_function php_impl php_class pg_extern nif proc_macro proc_macro_attribute";

fn declare(node: Node) -> Option<Declared> {
    let owner = node.ancestors().nth(1).map(Node::kind);
    let declared = match node.kind() {
        "let_declaration" => Declared::named(
            Kind::Variable,
            node,
            node.field("pattern").filter(|name| name.is_leaf())?,
        ),
        "impl_item" => Declared::named(Kind::Group, node, node.field("type")?)
            .dictated_if(node.field("trait").is_some()),
        "mod_item" => Declared::new(Kind::Group, node)?,
        kind => {
            let kind = match (kind.starts_with("function"), owner) {
                (true, Some("impl_item")) => Kind::Method,
                (true, _) => Kind::Function,
                (false, _) => Kind::Type,
            };
            let exported =
                node.child("visibility_modifier").is_some_and(|word| word.bytes() == b"pub");
            Declared::new(kind, node)?.public_if(exported || owner == Some("trait_item"))
        }
    };
    // `#[doc]` documents or hides an item, and the rest are named by foreign code or by choice.
    let spared =
        declared.marked("doc no_mangle extern non_snake_case non_camel_case_types missing_docs");
    let test = declared.marked("test bench") && !declared.marked("not any");
    let is_entry = declared.kind == Kind::Function && declared.name.bytes() == b"main";
    let is_fixed = is_entry || (declared.kind != Kind::Variable && declared.marked(EXPORTING));
    let declared = declared.name_fixed_if(is_fixed);
    Some(declared.dictated_if(spared || owner == Some("foreign_mod_item")).test_if(test))
}
