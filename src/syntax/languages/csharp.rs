use crate::syntax::case::Case::{Camel, Pascal};
use crate::syntax::language::{Cases, Declared, DocStyle, Kind, Language};
use crate::syntax::tree::{Grammar, Node, Role};
use crate::syntax::{errors, idioms};

pub static CSHARP: Language = Language {
    name: "C#",
    extensions: "cs csx",
    grammar: Some(&GRAMMAR),
    syntax_errors: errors::csharp::errors,
    idioms: &idioms::csharp::IDIOMS,
    declare,
    docs: DocStyle::Xml,
    cases: Cases {
        types: &[Pascal],
        functions: &[Pascal, Camel],
        methods: &[Pascal],
        variables: &[Camel],
    },
    dictated_names: "Main Dispose DisposeAsync GetEnumerator Equals CompareTo",
    conventions: super::frameworks::CSHARP,
    indented: false,
    implicit_receiver: true,
    ..Language::PLAIN
};

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_c_sharp::LANGUAGE.into(),
    &[
        (Role::Comment, "comment documentation_comment"),
        (Role::Import, "using_directive"),
        (Role::Decorator, "attribute_list"),
        (
            Role::Preprocessor,
            "preproc_if preproc_else preproc_endif preproc_pragma preproc_nullable",
        ),
        (
            Role::Declaration,
            "class_declaration interface_declaration struct_declaration enum_declaration \
             record_declaration delegate_declaration method_declaration constructor_declaration \
             local_function_statement variable_declarator parameter",
        ),
        (Role::Closure, "lambda_expression anonymous_method_expression accessor_declaration"),
        (Role::Block, "block"),
        (Role::Statement, "expression_statement"),
        (Role::Branch, "if_statement"),
        (Role::Loop, "for_statement while_statement"),
        (Role::Catch, "catch_clause"),
        (Role::Call, "invocation_expression object_creation_expression"),
        (Role::Arguments, "argument_list"),
        (Role::List, "initializer_expression"),
        (Role::Await, "await_expression"),
        (Role::Assignment, "assignment_expression"),
        (Role::Operation, "binary_expression"),
        (Role::Parentheses, "parenthesized_expression"),
        (Role::Index, "element_access_expression"),
        (
            Role::String,
            "string_literal verbatim_string_literal raw_string_literal \
             interpolated_string_expression",
        ),
        (Role::Interpolation, "interpolation"),
    ],
);

/// Attributes that have a type, a method or a parameter found by its name.
const BINDING: &str = "LibraryImport DllImport DllExport UnmanagedCallersOnly ComImport \
    ComVisible GeneratedComInterface JSImport JSExport JSInvokable WebMethod OperationContract \
    HttpGet HttpPost HttpPut HttpPatch HttpDelete FromQuery FromRoute FromForm FromHeader";

fn declare(node: Node) -> Option<Declared> {
    let kind = match node.kind() {
        "variable_declarator" => return Declared::new(Kind::Variable, node),
        "parameter" => {
            let parameter = Declared::new(Kind::Variable, node)?;
            let is_bound = parameter.marked(BINDING);
            return Some(parameter.name_fixed_if(is_bound));
        }
        "method_declaration" | "constructor_declaration" => Kind::Method,
        "local_function_statement" => Kind::Function,
        _ => Kind::Type,
    };
    let declared = Declared::new(kind, node)?;
    let in_interface =
        node.ancestors().nth(1).is_some_and(|owner| owner.kind() == "interface_declaration");
    let public = declared.marked("public") || (in_interface && !declared.marked("private"));
    // Designers name event handlers `control_Event`.
    let handler = node.field("parameters").is_some_and(|list| list.text().contains("EventArgs"));
    let dictated = node.kind() == "constructor_declaration"
        || node.child("explicit_interface_specifier").is_some()
        || declared.marked("override extern")
        || handler;
    let test = declared
        .marked("Test TestCase TestMethod TestFixture TestClass Fact Theory SetUp TearDown");
    let is_partial = declared.marked("partial");
    // The other half of a partial method is often generated.
    let is_fixed = declared.marked(BINDING) || (is_partial && kind == Kind::Method);
    let parents = node.child("base_list").into_iter().flat_map(Node::operands);
    let declared = declared.with_parents(parents).with_unknown_parent_if(is_partial);
    // Only an interface is implemented without `override`, and only by what is public.
    let declared = declared.can_override_if(public).name_fixed_if(is_fixed);
    // Another part of a partial type may hold its documentation.
    let kind = if kind == Kind::Type && is_partial { Kind::Group } else { kind };
    Some(Declared { kind, ..declared }.public_if(public).dictated_if(dictated).test_if(test))
}
