//! JSON, as strict as the tool that reads the file.

use std::path::Path;

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions};
use serde::de::IgnoredAny;

use super::{Format, Nature, Reading, error_at, readable};
use crate::base::text::{Text, listed};
use crate::syntax::errors::SyntaxError;
use crate::syntax::language::Language;

pub static JSON: Language = Language {
    name: "JSON",
    extensions: "json jsonc json5 webmanifest code-workspace code-snippets",
    format: Some(&Format::new(Nature::Data, read)),
    syntax_errors: super::errors_unless_template,
    ..Language::PLAIN
};

/// Some of these may hold YAML instead.
pub const NAMES_WITHOUT_EXTENSION: &str =
    ".eslintrc .babelrc .swcrc .jshintrc .prettierrc .stylelintrc .firebaserc";

/// These are strict wherever they lie and whatever they hold.
const MANIFESTS: &str = "package.json composer.json";
/// The files whose tools allow comments, by a part of their name between dots and dashes.
const NAMES_WITH_COMMENTS: &str = "tsconfig jsconfig devcontainer eslintrc deno turbo biome \
    appsettings launchsettings babelrc babel swcrc jshintrc jscsrc tslint typedoc tsdoc extractor \
    documenter rush nx project angular lerna cspell dprint oxlintrc oxfmtrc markdownlint wrangler \
    renovate renovaterc pyrightconfig firebase mocharc hintrc omnisharp global ocelot tmlanguage \
    opencode knip cmakesettings coc keybindings jsonc";
const ENDINGS_WITH_COMMENTS: [&str; 6] = [
    ".code-workspace",
    ".code-snippets",
    "language-configuration.json",
    "-theme.json",
    "local.settings.json",
    "jsdoc.json",
];
const FOLDERS_WITH_COMMENTS: &str =
    ".vscode .devcontainer .zed .theia .vs .gemini .qwen zed Code tsconfig rush snippets";
/// A shared TypeScript config and a browser's extension go by other names.
const KEYS_WITH_COMMENTS: [&str; 3] =
    ["\"compilerOptions\"", "\"manifest_version\"", "developer.microsoft.com/json-schemas"];

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    /// Nothing but JSON.
    Manifest,
    /// JSON, but also as programs write it: empty, with `NaN`, or with one value to a line.
    Plain,
    /// With comments and trailing commas.
    Commented,
    Json5,
}

fn read(path: &Path, text: &Text) -> Reading {
    let mark = text.line_start(1);
    let source = &readable(text)[mark..];
    // Most files are plain and right, and this builds nothing.
    let Err(refusal) = serde_json::from_str::<IgnoredAny>(source) else {
        return Reading::default();
    };
    let mut reading = Reading::new(Vec::new(), error(path, text, source, &refusal));
    let mut scanner = Scanner::new(source, &ScannerOptions::default());
    while let Some(token) = scanner.scan().transpose() {
        let span = mark + scanner.token_start()..mark + scanner.token_end();
        match token {
            Ok(Token::CommentLine(_) | Token::CommentBlock(_)) => reading.comments.push(span),
            Ok(_) => {}
            Err(_) => {
                reading.guess_comments(text, span.start, "//");
                break;
            }
        }
    }
    reading
}

/// `refusal` is what a strict parser has against the source.
fn error(
    path: &Path,
    text: &Text,
    source: &str,
    refusal: &serde_json::Error,
) -> Option<SyntaxError> {
    let dialect = dialect(path, source);
    if dialect == Dialect::Plain && is_sequence_of_lines(source) {
        return None;
    }
    let may_be_yaml = path.extension().is_none() && !source.trim_start().starts_with(['{', '/']);
    if may_be_yaml {
        return None;
    }
    match jsonc_parser::parse_to_ast(source, &CollectOptions::default(), &options(dialect)) {
        Err(error) if *error.kind() == ParseErrorKind::NestingDepthExceeded => None,
        Err(error) => Some(describe(text, &error)),
        Ok(_) if matches!(dialect, Dialect::Commented | Dialect::Json5) => None,
        Ok(_) if dialect == Dialect::Plain && has_word_for_number(source) => None,
        Ok(parsed) if parsed.value.is_none() => Some(error_at(text, 0, "the file is empty")),
        // It lets a few things pass, such as a line break in a string.
        Ok(_) => {
            let offset = text.line_start(refusal.line()) + refusal.column().saturating_sub(1);
            let message = refusal.to_string();
            Some(error_at(text, offset, message.split(" at line ").next()?))
        }
    }
}

fn dialect(path: &Path, source: &str) -> Dialect {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if listed(MANIFESTS, &name) {
        return Dialect::Manifest;
    }
    if name.ends_with(".json5") || name.starts_with(".babelrc") || name == "babel.config.json" {
        return Dialect::Json5;
    }
    let mut folders = path.parent().into_iter().flatten();
    let allows_comments = name.split(['.', '-']).any(|part| listed(NAMES_WITH_COMMENTS, part))
        || ENDINGS_WITH_COMMENTS.iter().any(|ending| name.ends_with(ending))
        || folders.any(|folder| listed(FOLDERS_WITH_COMMENTS, &folder.to_string_lossy()))
        || KEYS_WITH_COMMENTS.iter().any(|key| source.contains(key));
    if allows_comments { Dialect::Commented } else { Dialect::Plain }
}

fn options(dialect: Dialect) -> ParseOptions {
    let is_json5 = dialect == Dialect::Json5;
    let is_commented = is_json5 || dialect == Dialect::Commented;
    ParseOptions {
        allow_comments: is_commented,
        allow_trailing_commas: is_commented,
        allow_missing_commas: false,
        allow_loose_object_property_names: is_json5,
        allow_single_quoted_strings: is_json5,
        allow_hexadecimal_numbers: is_json5,
        allow_unary_plus_numbers: is_json5,
        allow_bare_decimal_point_numbers: is_json5,
        allow_non_finite_numbers: is_json5 || dialect == Dialect::Plain,
        allow_extended_string_escapes: is_json5,
    }
}

fn is_sequence_of_lines(source: &str) -> bool {
    let mut lines = source.lines().filter(|line| !line.trim().is_empty());
    lines.all(|line| serde_json::from_str::<IgnoredAny>(line).is_ok())
}

/// Python writes these and reads them back.
fn has_word_for_number(source: &str) -> bool {
    source.contains("NaN") || source.contains("Infinity")
}

fn describe(text: &Text, error: &ParseError) -> SyntaxError {
    let offset = text.line_start(1) + error.range().start;
    match error.kind() {
        ParseErrorKind::UnterminatedObject | ParseErrorKind::UnterminatedArray
            if matches!(text.bytes().get(offset), Some(b'{' | b'[')) =>
        {
            super::never_closed(text, offset..offset + 1)
        }
        kind => error_at(text, offset, &kind.to_string()),
    }
}
