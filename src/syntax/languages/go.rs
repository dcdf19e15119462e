use crate::base::text::Text;
use crate::syntax::case::Case::{self, Camel, Pascal};
use crate::syntax::comments::Comment;
use crate::syntax::language::{Cases, Declared, DocStyle, Kind, Language, LiveDocs};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Grammar, Node, Role};
use crate::syntax::{errors, idioms};

/// The first letter decides whether a name is exported, so both are right.
const MIXED_CAPS: &[Case] = &[Camel, Pascal];

pub static GO: Language = Language {
    name: "Go",
    extensions: "go",
    grammar: Some(&GRAMMAR),
    syntax_errors: errors::grammar::errors,
    idioms: &idioms::go::IDIOMS,
    declare,
    docs: DocStyle::Named,
    is_code_comment,
    live_docs,
    cases: Cases {
        types: MIXED_CAPS,
        functions: MIXED_CAPS,
        methods: MIXED_CAPS,
        variables: &[Camel],
    },
    capital_exports: true,
    dictated_names: "String GoString Error Unwrap Read Write Close Len Less Swap ServeHTTP \
        Marshal* Unmarshal*",
    indented: false,
    ..Language::PLAIN
};

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_go::LANGUAGE.into(),
    &[
        (Role::Comment, "comment"),
        (Role::Import, "import_declaration package_clause"),
        (
            Role::Declaration,
            "function_declaration method_declaration type_spec type_alias short_var_declaration",
        ),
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
        "short_var_declaration" => {
            Declared::named(Kind::Variable, node, node.field("left")?.child("identifier")?)
        }
        "function_declaration" => Declared::new(Kind::Function, node)?,
        "method_declaration" => Declared::new(Kind::Method, node)?,
        _ => {
            // A type inside `type ( ... )` has its own comment; a lone one has it above the
            // keyword.
            let outer = node.parent().filter(|parent| parent.child("(").is_none()).unwrap_or(node);
            Declared { outer, body: node.field("type"), ..Declared::new(Kind::Type, node)? }
        }
    };
    let receiver = node
        .field("receiver")
        .and_then(|list| list.subtree().find(|part| part.kind() == "type_identifier"));
    let public = exported(declared.name) && receiver.is_none_or(exported);
    // A function without a body is written in assembly, under a name that must match.
    let external = declared.kind.is_callable() && declared.body.is_none();
    let name = declared.name.text();
    let is_entry = declared.kind == Kind::Function && matches!(&*name, "main" | "init");
    // Any exported method may serve an interface, but only generated ones have underscores.
    let may_implement = exported(declared.name)
        && (!name.contains('_') || receiver.is_some_and(may_have_generated_interface));
    let declared = declared.can_override_if(may_implement);
    Some(
        declared.name_fixed_if(is_entry || is_linked(node)).public_if(public).dictated_if(external),
    )
}

/// The directives that give a function's name to the linker, to C or to a WebAssembly host.
const LINKING: [&str; 4] = ["//export ", "//go:linkname ", "//go:wasmexport ", "//go:export "];

fn is_linked(function: Node) -> bool {
    let mut above = function.earlier_siblings().take_while(|node| node.role() == Role::Comment);
    above.any(|comment| LINKING.iter().any(|start| comment.bytes().starts_with(start.as_bytes())))
}

/// Whether a type embeds another, is asserted to fit an interface, or is declared out of sight.
fn may_have_generated_interface(receiver: Node) -> bool {
    let file = receiver.ancestors().last().unwrap_or(receiver);
    let is_receiver = |name: Node| name.bytes() == receiver.bytes();
    let mut is_declared = false;
    for spec in file.children().flat_map(Node::children) {
        let Some(name) = spec.field("name") else { continue };
        if name.bytes() == b"_" && spec.subtree().any(is_receiver) {
            return true;
        }
        if spec.kind() == "type_spec" && is_receiver(name) {
            is_declared = true;
            let mut fields = spec.subtree().filter(|part| part.kind() == "field_declaration");
            if fields.any(|field| field.field("name").is_none()) {
                return true;
            }
        }
    }
    !is_declared
}

/// The comments from which a generator writes an API's schema.
fn live_docs(outline: &Outline) -> LiveDocs {
    let text = outline.text();
    let mut live = LiveDocs::default();
    for comment in &outline.comments {
        let mut lines =
            comment.lines.iter().map(|line| text.bytes()[line.clone()].trim_ascii_start());
        if lines.any(|line| line.starts_with(b"swagger:") || line.starts_with(b"+kubebuilder:")) {
            live.comments.insert(comment.span.end);
        }
    }
    live
}

/// The C code above `import "C"`, and the output that an example is tested against.
fn is_code_comment(text: &Text, comment: &Comment) -> bool {
    let mut lines = comment.lines.iter().map(|line| text.slice(line.clone()).trim().to_lowercase());
    let opening = lines.find(|line| !line.is_empty()).unwrap_or_default();
    opening.trim_start_matches("unordered ").starts_with("output:")
        || precedes_import_of_c(text, comment.span.end)
}

/// Whether only further comments stand between an offset and `import "C"`.
fn precedes_import_of_c(text: &Text, offset: usize) -> bool {
    /// A preamble is seldom made of more comments than this.
    const MAX_COMMENTS: usize = 50;
    let skip_comment = |rest: &&'_ [u8]| -> Option<usize> {
        let closer: &[u8] = if rest.starts_with(b"/*") {
            b"*/"
        } else {
            rest.starts_with(b"//").then_some(b"\n")?
        };
        Some(memchr::memmem::find(rest, closer)? + closer.len())
    };
    let rests = std::iter::successors(Some(text.bytes()[offset..].trim_ascii_start()), |rest| {
        Some(rest[skip_comment(rest)?..].trim_ascii_start())
    });
    let code = rests.take(MAX_COMMENTS).last().unwrap_or_default();
    let imported = code.strip_prefix(b"import").unwrap_or(code).trim_ascii_start();
    imported.strip_prefix(b"(").unwrap_or(imported).trim_ascii_start().starts_with(b"\"C\"")
}
