//! JavaScript and TypeScript, by Oxc's parser and its early errors, in files and in components.

use std::collections::HashSet;
use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Declaration, Program, Statement};
use oxc_diagnostics::OxcDiagnostic;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

use super::SyntaxError;
use super::compiler::{self, Verdict};
use crate::base::text::listed;
use crate::syntax::outline::Outline;
use crate::syntax::source::Source;
use crate::syntax::tree::{Node, Role};

/// Each takes a pass over the text above it.
const MAX_ERRORS: usize = 50;
/// Oxc's errors that TypeScript has only in part: not for `await` as a name inside a function, nor
/// for `export =` beside exported types.
const TYPESCRIPT_MAY_ALLOW: [&str; 2] =
    ["The keyword 'await' is reserved", "An export assignment cannot be used in a module with"];

pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    let Some(root) = outline.tree.nodes().next() else { return Vec::new() };
    if outline.language.embedding.is_some() {
        return component_errors(outline);
    }
    compiler::errors(outline, |source| match outline.language.name {
        "JavaScript" if is_flow(root) => Verdict::Undecided,
        "JavaScript" => parse_javascript(source, &outline.path, root),
        name => {
            let by_language = SourceType::ts().with_jsx(name == "TSX");
            parse_typescript(source, SourceType::from_path(&outline.path).unwrap_or(by_language))
        }
    })
}

/// A file that neither imports nor exports may be CommonJS or a module.
fn parse_javascript(source: &Source, path: &Path, root: Node) -> Verdict {
    // Bundlers take JSX in any file.
    let parse_as = |dialect: SourceType| parse(source, dialect.with_jsx(true));
    let imports_or_exports = |node: Node| listed("import_statement export_statement", node.kind());
    let is_named_module = path.extension().is_some_and(|extension| extension == "mjs");
    if is_named_module || root.children().any(imports_or_exports) {
        return parse_as(SourceType::mjs());
    }
    Verdict::kindest([SourceType::cjs(), SourceType::mjs()].into_iter().map(parse_as))
}

/// TypeScript refuses a parameter twice in a script too, which Oxc does only in a module.
fn parse_typescript(source: &Source, dialect: SourceType) -> Verdict {
    let is_repeat = |(_, message): &SyntaxError| message.ends_with("has already been declared");
    match parse(source, dialect.with_module(true)) {
        Verdict::Read(errors) if errors.iter().all(is_repeat) => Verdict::Read(errors),
        _ => parse(source, dialect),
    }
}

/// Oxc does not read Flow's types.
fn is_flow(root: Node) -> bool {
    let mut comments = root.subtree().filter(|node| node.role() == Role::Comment);
    comments.any(|comment| {
        let text = comment.text();
        text.split([' ', '\t', '\r', '\n', '*', '/']).any(|word| listed("@flow @noflow", word))
    })
}

fn component_errors(outline: &Outline) -> Vec<SyntaxError> {
    let scripts: Vec<_> = outline.tree.nodes().filter_map(Script::at).collect();
    // One script's `lang` holds for the other too.
    let has_lang = |names| scripts.iter().any(|script| listed(names, &script.lang));
    let dialect = match (has_lang("tsx"), has_lang("ts typescript")) {
        (true, _) => SourceType::tsx(),
        (false, true) => SourceType::ts(),
        (false, false) => SourceType::jsx(),
    };
    let parse = |source: &Source| parse(source, dialect.with_module(true));
    let errors_of = |it: &Script| compiler::errors_in(outline, it.program, it.host.span(), parse);
    let mut errors: Vec<_> = scripts.iter().flat_map(errors_of).collect();
    // What a script exports may be declared in the other one, or be a snippet in the markup.
    errors.retain(|(_, message)| !message.starts_with("export '"));
    errors
}

/// One of a component's own scripts, which its compiler reads.
struct Script<'a> {
    host: Node<'a>,
    program: Node<'a>,
    lang: String,
}

impl<'a> Script<'a> {
    const LANGS: &'static str = "js jsx javascript babel ts tsx typescript";

    fn at(host: Node<'a>) -> Option<Self> {
        if host.kind() != "raw_text" {
            return None;
        }
        let element = host.parent()?;
        let program = host.children().next()?;
        // One inside the markup is for the browser.
        if element.ancestors().any(|outer| outer.kind() == "element") {
            return None;
        }
        let tag = element.children().next()?;
        let lang = attribute(tag, "lang").or_else(|| attribute(tag, "type"));
        let lang = lang.as_deref().unwrap_or("js").trim_start_matches("text/").to_owned();
        (lang == "module" || listed(Self::LANGS, &lang)).then_some(Self { host, program, lang })
    }
}

fn attribute(tag: Node, name: &str) -> Option<String> {
    tag.children().find_map(|attribute| {
        let text = attribute.text();
        let value = text.strip_prefix(name)?.trim_start().strip_prefix('=')?;
        Some(value.trim().trim_matches(['"', '\'']).to_lowercase())
    })
}

fn parse(source: &Source, dialect: SourceType) -> Verdict {
    let allocator = Allocator::default();
    let options = ParseOptions {
        parse_regular_expression: true,
        allow_v8_intrinsics: dialect.is_javascript(),
        ..ParseOptions::default()
    };
    let parsed = Parser::new(&allocator, &source.code, dialect).with_options(options).parse();
    let mut errors: Vec<_> = parsed.diagnostics.iter().map(describe).collect();
    if parsed.fatal_error {
        return Verdict::Unreadable(errors);
    }
    let checked = SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program);
    errors.extend(checked.diagnostics.iter().map(describe));
    errors.truncate(MAX_ERRORS);
    if dialect.is_typescript() {
        errors.extend(second_bodies(&parsed.program));
        errors
            .retain(|(_, message)| !TYPESCRIPT_MAY_ALLOW.iter().any(|it| message.starts_with(it)));
        errors.retain(|(span, _)| !is_silenced(&source.code[..span.start]));
    }
    Verdict::Read(errors)
}

/// Oxc takes a function's second body for an overload.
fn second_bodies(program: &Program) -> Vec<SyntaxError> {
    let (mut names, mut errors) = (HashSet::new(), Vec::new());
    for statement in &program.body {
        let declaration = match statement {
            Statement::ExportDeclaration(export) => Some(&export.declaration),
            other => other.as_declaration(),
        };
        if let Some(Declaration::FunctionDeclaration(function)) = declaration
            && let Some(id) = function.id.as_ref().filter(|_| function.body.is_some())
            && !names.insert(id.name)
        {
            let span = id.span.start as usize..id.span.end as usize;
            errors.push((span, format!("`{}` has already been declared", id.name)));
        }
    }
    errors
}

/// Of several places, the one to act on is the last, such as the second declaration of a name. But
/// a line that is broken too early is itself at fault.
fn describe(diagnostic: &OxcDiagnostic) -> SyntaxError {
    let labels = || diagnostic.labels.iter();
    let label = if diagnostic.message.starts_with("Illegal newline") {
        labels().min_by_key(|label| label.offset())
    } else {
        labels().find(|label| label.primary()).or(labels().max_by_key(|label| label.offset()))
    };
    let span = label.map(|label| label.span()).unwrap_or_default();
    let message = match &*diagnostic.message {
        it if it.starts_with("Expected a semicolon or an implicit") => {
            "the statement should end here"
        }
        it => it,
    };
    (span.start as usize..span.end as usize, message.to_owned())
}

/// TypeScript leaves these errors to its checker, which a comment can silence.
fn is_silenced(before: &str) -> bool {
    let is_remark = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with("//");
    let above = before.rsplit('\n').skip(1);
    let remarks = above.clone().take_while(is_remark).count();
    let silences = |line: &str| line.contains("@ts-ignore") || line.contains("@ts-expect-error");
    before.contains("@ts-nocheck") || above.take(remarks + 1).any(silences)
}
