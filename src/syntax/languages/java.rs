use crate::base::text::listed;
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
    dictated_names: "main toString equals hashCode compareTo clone close finalize premain \
        agentmain readObject writeObject readObjectNoData readResolve writeReplace",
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

/// Annotations that have a method or a parameter found by its name.
const BINDING: &str = "JavascriptInterface ReactMethod CalledByNative DoNotStrip Keep FXML Bean \
    CEntryPoint CFunction WebMethod RequestParam PathVariable RequestHeader RequestPart \
    CookieValue";
/// Parents that have no method to implement.
const EMPTY_PARENTS: &str = "Object Serializable Cloneable";

fn declare(node: Node) -> Option<Declared> {
    let kind = match node.kind() {
        "variable_declarator" => return Declared::new(Kind::Variable, node),
        "formal_parameter" => {
            let parameter = Declared::new(Kind::Variable, node)?;
            let is_bound = parameter.marked(BINDING);
            return Some(parameter.name_fixed_if(is_bound));
        }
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
    // `@Override` is optional.
    let can_override = !declared.marked("private static") && node.parent()?.kind() != "program";
    let is_fixed = declared.marked(BINDING) || has_native_method(node);
    let mut declared = declared.with_parents(parents(node));
    declared.parents.retain(|parent| !listed(EMPTY_PARENTS, parent));
    let declared = declared.can_override_if(can_override).name_fixed_if(is_fixed);
    Some(declared.public_if(public).dictated_if(dictated).test_if(test))
}

fn parents(class: Node) -> impl Iterator<Item = Node> {
    let base = class.child("superclass");
    let interfaces = class.child("super_interfaces extends_interfaces");
    let list = interfaces.and_then(|clause| clause.child("type_list"));
    base.into_iter().chain(list).flat_map(Node::operands)
}

/// JNI's symbols hold the name of the class, and native code calls its methods back by name.
fn has_native_method(class: Node) -> bool {
    let members = class.child("class_body").into_iter().flat_map(Node::children);
    let mut modifiers = members.filter_map(|member| member.child("modifiers"));
    modifiers.any(|words| words.child("native").is_some())
}
