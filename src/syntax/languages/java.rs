use crate::syntax::language::{Declared, Kind, Language};
use crate::syntax::tree::{Grammar, Node, Role};
use crate::syntax::{errors, idioms};

pub static JAVA: Language = Language {
    name: "Java",
    extensions: "java",
    interpreters: "java",
    grammar: Some(&GRAMMAR),
    syntax_errors: errors::grammar::errors,
    idioms: &idioms::java::IDIOMS,
    declare,
    dictated_names: "main toString equals hashCode compareTo clone close",
    indented: false,
    ..Language::PLAIN
};

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_java::LANGUAGE.into(),
    &[
        (Role::Comment, "line_comment block_comment"),
        (Role::Import, "import_declaration package_declaration"),
        (Role::Decorator, "annotation marker_annotation"),
        (
            Role::Declaration,
            "class_declaration interface_declaration enum_declaration record_declaration \
             annotation_type_declaration method_declaration constructor_declaration \
             variable_declarator formal_parameter",
        ),
        (Role::Closure, "lambda_expression object_creation_expression enum_constant"),
        (Role::Block, "block constructor_body"),
        (Role::Statement, "expression_statement"),
        (Role::Branch, "if_statement"),
        (Role::Loop, "for_statement while_statement"),
        (Role::Catch, "catch_clause"),
        (Role::Call, "method_invocation"),
        (Role::Arguments, "argument_list"),
        (Role::List, "array_initializer"),
        (Role::Assignment, "assignment_expression"),
        (Role::Operation, "binary_expression"),
        (Role::Parentheses, "parenthesized_expression"),
        (Role::Index, "array_access"),
        (Role::String, "string_literal"),
    ],
);

fn declare(node: Node) -> Option<Declared> {
    let kind = match node.kind() {
        "variable_declarator" | "formal_parameter" => return Declared::new(Kind::Variable, node),
        "method_declaration" | "constructor_declaration" => Kind::Method,
        _ => Kind::Type,
    };
    let declared = Declared::new(kind, node)?;
    let public = declared.marked("public")
        || (node.parent()?.kind() == "interface_body" && !declared.marked("private"));
    let dictated = node.kind() == "constructor_declaration"
        || declared.marked("Override native")
        || declared.calls_inherited("super.");
    let test = declared
        .marked("Test ParameterizedTest BeforeEach AfterEach BeforeAll AfterAll Before After");
    Some(declared.public_if(public).dictated_if(dictated).test_if(test))
}
