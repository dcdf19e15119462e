//! JavaScript and TypeScript, whose grammars share their node kinds.

use std::collections::HashSet;
use std::path::Path;

use crate::syntax::case::Case::{Camel, Pascal};
use crate::syntax::language::{Cases, Declared, Kind, Language};
use crate::syntax::tree::{Grammar, Node, Role};
use crate::syntax::{errors, idioms};

pub static JAVASCRIPT: Language = Language {
    name: "JavaScript",
    extensions: "js jsx mjs cjs",
    interpreters: "node nodejs",
    grammar: Some(&JAVASCRIPT_GRAMMAR),
    ..SCRIPT
};

pub static TYPESCRIPT: Language = Language {
    name: "TypeScript",
    extensions: "ts mts cts",
    interpreters: "ts-node tsx deno bun",
    grammar: Some(&TYPESCRIPT_GRAMMAR),
    ..SCRIPT
};

pub static TSX: Language =
    Language { name: "TSX", extensions: "tsx", grammar: Some(&TSX_GRAMMAR), ..SCRIPT };

pub(super) const SCRIPT: Language = Language {
    syntax_errors: errors::script::errors,
    idioms: &idioms::script::IDIOMS,
    declare,
    exports,
    // Components and constructors are functions with a capital.
    cases: Cases {
        types: &[Pascal],
        functions: &[Camel, Pascal],
        methods: &[Camel],
        variables: &[Camel],
    },
    dictated_names: "constructor toString toJSON valueOf render componentDid* componentWill* \
        UNSAFE_* ngOn* ngAfter* shouldComponentUpdate connectedCallback disconnectedCallback \
        attributeChangedCallback",
    conventions: super::frameworks::SCRIPT,
    indented: false,
    ..Language::PLAIN
};

/// One table serves the three grammars; each has the kinds that it needs.
const ROLES: &[(Role, &str)] = &[
    (Role::Comment, "comment html_comment"),
    (Role::Import, "import_statement export_clause"),
    (Role::Decorator, "decorator"),
    (
        Role::Declaration,
        "class_declaration function_declaration generator_function_declaration method_definition \
         variable_declarator field_definition abstract_class_declaration interface_declaration \
         enum_declaration type_alias_declaration function_signature method_signature \
         abstract_method_signature public_field_definition internal_module",
    ),
    (Role::Closure, "arrow_function function_expression generator_function class"),
    (Role::Block, "statement_block"),
    (Role::Statement, "expression_statement"),
    (Role::Branch, "if_statement"),
    (Role::Loop, "for_statement while_statement"),
    (Role::Catch, "catch_clause"),
    (Role::Call, "call_expression"),
    (Role::Arguments, "arguments"),
    (Role::List, "array object named_imports"),
    (Role::Await, "await_expression"),
    (Role::Assignment, "assignment_expression"),
    (Role::Pair, "pair"),
    (Role::Operation, "binary_expression"),
    (Role::Parentheses, "parenthesized_expression formal_parameters"),
    (Role::Index, "subscript_expression"),
    (Role::String, "string template_string"),
    (Role::Interpolation, "template_substitution"),
    (Role::Markup, "jsx_text"),
];

static JAVASCRIPT_GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_javascript::LANGUAGE.into(), ROLES);
pub(super) static TYPESCRIPT_GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), ROLES);
pub(super) static TSX_GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_typescript::LANGUAGE_TSX.into(), ROLES);

fn declare(node: Node) -> Option<Declared> {
    let name = node
        .field("name")
        .or(node.field("property"))
        .filter(|name| name.kind().ends_with("identifier"))?;
    let function = node
        .field("value")
        .filter(|value| matches!(value.kind(), "arrow_function" | "function_expression"));
    let kind = match node.kind() {
        "internal_module" => Kind::Group,
        "variable_declarator" if function.is_none() => Kind::Variable,
        "field_definition" | "public_field_definition" if function.is_none() => return None,
        "class_declaration" | "abstract_class_declaration" | "interface_declaration" => Kind::Type,
        "enum_declaration" | "type_alias_declaration" => Kind::Type,
        _ => Kind::Function,
    };
    let mut declared = Declared::named(kind, node, name).with_parents(parents(node));
    declared.body = function.unwrap_or(node).field("body").or(node.field("value"));
    match node.parent()?.kind() {
        "class_body" => {
            let hidden =
                name.text().starts_with(['#', '_']) || declared.marked("private protected");
            let overrides = declared.marked("override") || declared.calls_inherited("super.");
            // An underscore is only a request: a stream's parent calls `_write`.
            let is_private = name.text().starts_with('#') || declared.marked("private");
            Some(declared.public_if(!hidden).can_override_if(!is_private).dictated_if(overrides))
        }
        // Whatever receives an object chooses its keys, and a type's members describe such objects.
        "object" | "object_type" | "interface_body" => Some(declared.dictated_if(true)),
        _ => {
            let wraps = |kind| {
                matches!(
                    kind,
                    "export_statement"
                        | "ambient_declaration"
                        | "lexical_declaration"
                        | "variable_declaration"
                )
            };
            declared.outer =
                node.ancestors().take_while(|outer| wraps(outer.kind())).last().unwrap_or(node);
            let (foreign, exported) =
                (declared.marked("declare"), declared.outer.kind() == "export_statement");
            let top_level =
                declared.outer.parent().is_some_and(|parent| parent.kind() == "program");
            Some(declared.public_if(exported || top_level).dictated_if(foreign))
        }
    }
}

/// What a class extends and implements. Only TypeScript's grammar wraps them in clauses.
fn parents(class: Node) -> Vec<Node> {
    let mut parents = Vec::new();
    for part in class.child("class_heritage").into_iter().flat_map(Node::operands) {
        match part.kind() {
            "extends_clause" => parents.extend(part.field("value")),
            "implements_clause" => parents.extend(part.operands()),
            _ => parents.push(part),
        }
    }
    parents
}

/// The names that a module exports. A script that is no module offers everything.
fn exports(root: Node, _: &Path) -> Option<HashSet<String>> {
    let programs = root.subtree().filter(|node| node.kind() == "program");
    let mut is_module = root.kind() != "program";
    let mut names = HashSet::new();
    for statement in programs.flat_map(Node::children) {
        let text = statement.bytes();
        let common_js = text.starts_with(b"module.exports") || text.starts_with(b"exports.");
        is_module |=
            common_js || matches!(statement.kind(), "import_statement" | "export_statement");
        let is_identifier = |node: &Node| node.kind().ends_with("identifier");
        let offered: Vec<_> = match statement.field("declaration") {
            Some(declaration) => std::iter::once(declaration)
                .chain(declaration.children())
                .filter_map(|node| node.field("name"))
                .collect(),
            None if common_js || statement.kind() == "export_statement" => {
                let outside_code =
                    |node: &Node| node.ancestors().all(|outer| outer.role() != Role::Block);
                statement.subtree().filter(is_identifier).filter(outside_code).collect()
            }
            None => Vec::new(),
        };
        names.extend(offered.into_iter().map(|name| name.text().into_owned()));
    }
    is_module.then_some(names)
}
