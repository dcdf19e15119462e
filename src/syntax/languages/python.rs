mod live_docs;

use std::collections::HashSet;
use std::path::Path;

use crate::base::text::{Text, listed};
use crate::syntax::comments::{Comment, Dialect};
use crate::syntax::language::{Cases, Declared, DocStyle, Kind, Language};
use crate::syntax::tree::{Grammar, Node, Role};
use crate::syntax::{errors, idioms};

pub static PYTHON: Language = Language {
    name: "Python",
    extensions: "py pyi pyw",
    interpreters: "python pypy uv",
    grammar: Some(&GRAMMAR),
    syntax_errors: errors::python::errors,
    idioms: &idioms::python::IDIOMS,
    declare,
    exports,
    docs: DocStyle::Inside,
    is_code_comment,
    dialect: Dialect { colon_documents: true, ..Dialect::COMMON },
    live_docs: live_docs::find,
    cases: Cases::SNAKE,
    dictated_names: "setUp* tearDown* asyncSetUp asyncTearDown visit_* depart_* do_GET do_HEAD \
        do_POST do_PUT do_PATCH do_DELETE do_OPTIONS",
    conventions: super::frameworks::PYTHON,
    ..Language::PLAIN
};

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_python::LANGUAGE.into(),
    &[
        (Role::Comment, "comment"),
        (Role::Import, "import_statement import_from_statement future_import_statement"),
        (Role::Decorator, "decorator"),
        (Role::Declaration, "class_definition function_definition assignment"),
        (Role::Closure, "lambda"),
        (Role::Block, "block"),
        (Role::Statement, "expression_statement"),
        (Role::Loop, "for_statement while_statement"),
        (Role::Catch, "except_clause"),
        (Role::Call, "call"),
        (Role::Arguments, "argument_list"),
        (Role::Await, "await"),
        (Role::Pair, "pair keyword_argument default_parameter typed_default_parameter"),
        (Role::Operation, "binary_operator boolean_operator comparison_operator not_operator"),
        (Role::Parentheses, "parenthesized_expression"),
        (Role::Index, "subscript"),
        (Role::String, "string"),
        (Role::Interpolation, "interpolation"),
    ],
)
.with_docstrings();

/// Decorators that offer a function to something else under its own name.
const REGISTERING: &str = "Slot pyqtSlot def_extern dbus fixture command group task shared_task \
    tool register expose event";
/// Parents that have no method for a subclass to override.
const EMPTY_PARENTS: &str = "object ABC ABCMeta abc.ABC abc.ABCMeta Generic typing.Generic";

fn declare(node: Node) -> Option<Declared> {
    if node.kind() == "assignment" {
        let name = node.field("left").filter(|left| left.kind() == "identifier")?;
        return Some(Declared::named(Kind::Variable, node, name));
    }
    let kind = if node.kind() == "class_definition" { Kind::Type } else { Kind::Function };
    let mut declared = Declared::new(kind, node)?;
    declared.outer =
        node.parent().filter(|parent| parent.kind() == "decorated_definition").unwrap_or(node);
    let name = declared.name.text();
    let magic = name.starts_with("__") && name.ends_with("__");
    let overrides =
        declared.marked("override overload setter deleter") || declared.calls_inherited("super().");
    let test = name.starts_with("test_")
        || node.field("superclasses").is_some_and(|bases| bases.text().contains("TestCase"));
    let registered = kind == Kind::Function && declared.marked(REGISTERING);
    // One underscore is only a request: parents call such methods, as they do `_missing_`.
    let mut declared = declared.can_override_if(!name.starts_with("__")).name_fixed_if(registered);
    if kind == Kind::Type {
        // A mixin overrides the methods of the classes that it is listed beside.
        let has_more = name.ends_with("Mixin") || declared.marked("implementer");
        declared = declared.with_parents(parents(node)).with_unknown_parent_if(has_more);
        declared.parents.retain(|parent| !listed(EMPTY_PARENTS, parent));
    }
    Some(declared.public_if(!name.starts_with('_')).dictated_if(magic || overrides).test_if(test))
}

/// The bases of a class, and its metaclass.
fn parents(class: Node) -> impl Iterator<Item = Node> {
    let arguments = class.field("superclasses").into_iter().flat_map(Node::operands);
    arguments.filter_map(|argument| match argument.kind() {
        "keyword_argument" if argument.bytes().starts_with(b"metaclass") => argument.field("value"),
        "keyword_argument" => None,
        _ => Some(argument),
    })
}

/// Nothing for a private module; else the names in `__all__`, if it is one literal list.
fn exports(root: Node, path: &Path) -> Option<HashSet<String>> {
    if path
        .iter()
        .map(|part| part.to_string_lossy())
        .any(|part| part.starts_with('_') && !part.starts_with("__"))
    {
        return Some(HashSet::new());
    }
    let lists: Vec<_> =
        root.children().filter(|statement| statement.bytes().starts_with(b"__all__")).collect();
    let names =
        lists.iter().flat_map(|list| list.subtree()).filter(|node| node.kind() == "string_content");
    (!lists.is_empty()).then(|| names.map(|name| name.text().into_owned()).collect())
}

/// The docstrings that PLY reads a grammar from, and docopt a command line.
fn is_code_comment(text: &Text, comment: &Comment) -> bool {
    let is_docstring = !text.bytes()[comment.span.clone()].starts_with(b"#");
    let uses = |library: &str| memchr::memmem::find(text.bytes(), library.as_bytes()).is_some();
    let is_rule = || {
        let above = text.line((text.line_of(comment.span.start) - 1).max(1));
        [("def p_", "yacc"), ("def t_", "lex")]
            .iter()
            .any(|(start, library)| above.trim_start().starts_with(start) && uses(library))
    };
    let is_usage = || {
        text.slice(comment.span.clone()).to_ascii_lowercase().contains("usage:") && uses("docopt")
    };
    is_docstring && (is_rule() || is_usage())
}
