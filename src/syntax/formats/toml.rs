//! TOML 1.1, which also reads all of 1.0.

use std::path::Path;

use toml::de::DeTable;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::{Format, Nature, Reading, error_at, readable};
use crate::base::text::Text;
use crate::syntax::comments::Dialect;
use crate::syntax::language::Language;

pub static TOML: Language = Language {
    name: "TOML",
    extensions: "toml",
    format: Some(&Format { has_raw_strings: true, ..Format::new(Nature::Data, read) }),
    syntax_errors: super::errors_unless_template,
    dialect: Dialect { has_settings: true, ..Dialect::COMMON },
    ..Language::PLAIN
};

fn read(_: &Path, text: &Text) -> Reading {
    let source = readable(text);
    let comments = Source::new(&source).lex().filter(|token| token.kind() == TokenKind::Comment);
    let comments = comments.map(|token| token.span().start()..token.span().end()).collect();
    // Nesting past the parser's own limit is no fault of the file's.
    let error = DeTable::parse(&source).err().filter(|error| !error.message().contains("recurs"));
    let error =
        error.map(|error| error_at(text, error.span().unwrap_or_default().start, error.message()));
    Reading { comments, is_guessed: error.is_some(), error, ..Reading::default() }
}
