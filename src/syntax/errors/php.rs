//! PHP, by Mago's parser.

mod expressions;
mod names;
mod semantics;
mod statements;

use std::borrow::Cow;

use mago_allocator::LocalArena;
use mago_database::file::File;
use mago_span::HasSpan;
use mago_syntax::cst::Program;
use mago_syntax::error::{ParseError, SyntaxError as LexerError};
use mago_syntax::parser::parse_file_borrowed_with_settings;
use mago_syntax::settings::{LexerSettings, ParserSettings};
use mago_syntax::token::TokenKind;

use super::SyntaxError;
use super::compiler::{self, Verdict};
use crate::base::text::Span;
use crate::syntax::outline::Outline;
use crate::syntax::source::Source;

/// Each takes a pass over the comments to describe.
const MAX_PARSE_ERRORS: usize = 50;

pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    compiler::errors(outline, |source| {
        // A file that prints an XML declaration is for a server that has short tags off.
        let has_short_tags: &[bool] =
            if source.code.contains("<?xml") { &[false, true] } else { &[true] };
        Verdict::kindest(has_short_tags.iter().map(|&short_tags| parse(source, short_tags)))
    })
}

fn parse(source: &Source, enable_short_tags: bool) -> Verdict {
    let file = File::ephemeral(Cow::Borrowed(b"a.php"), source.code.as_bytes().to_vec().into());
    let arena = LocalArena::new();
    let settings =
        ParserSettings { lexer: LexerSettings { enable_short_tags }, ..ParserSettings::default() };
    let program = parse_file_borrowed_with_settings(&arena, &file, settings);
    if program.errors.first().is_some_and(|error| is_magos_own(program, error)) {
        return Verdict::Undecided;
    }
    if !program.errors.is_empty() {
        let errors = program.errors.iter().take(MAX_PARSE_ERRORS);
        return Verdict::Unreadable(errors.map(|error| describe(program, error)).collect());
    }
    let mut errors = semantics::errors(&arena, &file, program);
    errors.extend(statements::errors(program));
    Verdict::Read(errors)
}

fn span_of(node: &impl HasSpan) -> Span {
    let span = node.span();
    span.start.offset as usize..span.end.offset as usize
}

fn error_at(node: &impl HasSpan, message: impl Into<String>) -> SyntaxError {
    (span_of(node), message.into())
}

/// Mago gives up at a depth that PHP allows, and takes any statement that starts with `Enum` for a
/// declaration.
fn is_magos_own(program: &Program, error: &ParseError) -> bool {
    match error {
        ParseError::RecursionLimitExceeded(_)
        | ParseError::SyntaxError(LexerError::RecursionLimitExceeded(..)) => true,
        ParseError::UnexpectedToken(_, TokenKind::ColonColon | TokenKind::LeftParenthesis, _) => {
            let before = program.source_text[..span_of(error).start].trim_ascii_end();
            before.last_chunk::<4>().is_some_and(|word| word.eq_ignore_ascii_case(b"enum"))
        }
        _ => false,
    }
}

fn describe(program: &Program, error: &ParseError) -> SyntaxError {
    let span = span_of(error);
    let message = match error {
        ParseError::UnexpectedToken(expected, found, _) => {
            let last = end_of_code_before(program, span.start);
            let is_on_new_line = program.source_text[last..span.start].contains(&b'\n');
            // A member starts where the method above needs a body, or else a semicolon.
            let lacks_body = found.is_modifier() && expected.kinds() == [TokenKind::LeftBrace];
            if is_on_new_line && expected.kinds().contains(&TokenKind::Semicolon) {
                return (last.saturating_sub(1)..last, "`;` is missing".to_owned());
            }
            if is_on_new_line && lacks_body {
                return (last.saturating_sub(1)..last, "`{` or `;` is missing".to_owned());
            }
            format!("unexpected {}", token_name(*found, &program.source_text[span.clone()]))
        }
        ParseError::UnexpectedEndOfFile(..) => "the file ends too early".to_owned(),
        ParseError::UnclosedLiteralString(..) => "the string is never closed".to_owned(),
        _ => error.to_string(),
    };
    (span, message)
}

/// Goes back over blanks and comments.
fn end_of_code_before(program: &Program, mut offset: usize) -> usize {
    for trivia in program.trivia.iter().rev().map(span_of) {
        if trivia.end == offset {
            offset = trivia.start;
        }
    }
    offset
}

/// Only keywords and punctuation are quoted, since all else can be a secret.
fn token_name(kind: TokenKind, token: &[u8]) -> String {
    const MAX_OPERATOR_BYTES: usize = 3;
    let is_operator =
        token.len() <= MAX_OPERATOR_BYTES && token.iter().all(u8::is_ascii_punctuation);
    if kind.is_keyword() || is_operator {
        return format!("`{}`", String::from_utf8_lossy(token));
    }
    let name = match token.first() {
        Some(b'$') => "variable",
        Some(b'"' | b'\'') => "string",
        Some(b'0'..=b'9') => "number",
        _ => "text",
    };
    name.to_owned()
}
