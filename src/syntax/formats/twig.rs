//! Twig's tags, blocks and comments.

use std::collections::HashSet;
use std::path::Path;

use super::blocks::{self, Step, Tag, entry};
use super::{
    Format, Nature, Reading, end_of, is_word_byte, line_end, never_closed, run_end, string_end,
};
use crate::base::text::{Span, Text, listed};
use crate::syntax::errors::SyntaxError;
use crate::syntax::language::Language;

pub static TWIG: Language = Language {
    name: "Twig",
    extensions: "twig",
    format: Some(&Format::new(Nature::Markup, read)),
    syntax_errors: super::errors,
    ..Language::PLAIN
};

const BLOCKS: &str =
    "if for block macro set embed apply filter spaceless autoescape with sandbox guard trans";
const RAW_BLOCKS: &str = "verbatim raw";
/// The length of `{{`, `{%`, `{#` and their closers.
const MARK_BYTES: usize = 2;

/// What stands between `{%` and `%}`.
struct Statement {
    span: Span,
    name: String,
    arguments: String,
}

fn read(_: &Path, text: &Text) -> Reading {
    let (mut comments, mut statements) = (Vec::new(), Vec::new());
    let error = scan(text, &mut comments, &mut statements).err();
    Reading::new(comments, error.or_else(|| blocks::unpaired(text, &tags(&statements))))
}

fn scan(
    text: &Text,
    comments: &mut Vec<Span>,
    statements: &mut Vec<Statement>,
) -> Result<(), SyntaxError> {
    let (bytes, mut at) = (text.bytes(), 0);
    while at < bytes.len() {
        let unclosed = || never_closed(text, at..at + MARK_BYTES);
        at = match bytes[at..] {
            [b'{', b'#', ..] => {
                let end = end_of("#}", bytes, at + MARK_BYTES).ok_or_else(unclosed)?;
                comments.push(at..end);
                end
            }
            [b'{', b'{', ..] => expression_end(text, at, b"}}")?,
            [b'{', b'%', ..] => {
                let statement = Statement::new(text, at..expression_end(text, at, b"%}")?);
                let end = statement.end_of_raw_text(text)?;
                statements.push(statement);
                end
            }
            [b'<', b'!', b'-', b'-', ..] => {
                comments.extend(blocks::inert_html_comment(bytes, at));
                at + 1
            }
            _ => at + 1,
        };
    }
    Ok(())
}

/// Where the tag that opens at an offset ends. Its closer counts only outside strings and brackets.
fn expression_end(text: &Text, start: usize, closer: &[u8]) -> Result<usize, SyntaxError> {
    let (bytes, mut at) = (text.bytes(), start + MARK_BYTES);
    let mut brackets = Vec::new();
    let unclosed = |opener: Span| never_closed(text, opener);
    loop {
        let innermost = brackets.last().map_or(start..start + MARK_BYTES, |&at| at..at + 1);
        at = match &bytes[at..] {
            rest if brackets.is_empty() && rest.starts_with(closer) => return Ok(at + MARK_BYTES),
            [] | [b'{', b'%', ..] | [b'%', b'}', ..] => return Err(unclosed(innermost)),
            [b'"' | b'\'', ..] => string_end(bytes, at).ok_or_else(|| unclosed(at..at + 1))?,
            // `#{` opens code in a string, and is seen here when that code has quotes of its own.
            [b'#', next, ..] if *next != b'{' => line_end(bytes, at),
            [b'(' | b'[' | b'{', ..] => {
                brackets.push(at);
                at + 1
            }
            [closing @ (b')' | b']' | b'}'), ..] => {
                match (brackets.pop().map(|opener| bytes[opener]), closing) {
                    (Some(b'('), b')') | (Some(b'['), b']') | (Some(b'{'), b'}') => at + 1,
                    (None, b')' | b']') => {
                        return Err((at..at + 1, format!("`{}` closes nothing", *closing as char)));
                    }
                    _ => return Err(unclosed(innermost)),
                }
            }
            _ => at + 1,
        };
    }
}

impl Statement {
    fn new(text: &Text, span: Span) -> Self {
        let name = name_span(text.bytes(), span.start);
        let arguments = text.slice(name.end..(span.end - MARK_BYTES).max(name.end));
        let arguments = arguments.trim_end_matches(['-', '~']).trim().to_owned();
        Self { span, name: text.slice(name).into_owned(), arguments }
    }

    /// Where Twig goes on reading: after the statement, or after the text that it shields.
    fn end_of_raw_text(&self, text: &Text) -> Result<usize, SyntaxError> {
        let mut at = self.span.end;
        if !listed(RAW_BLOCKS, &self.name) {
            return Ok(at);
        }
        let closer = format!("end{}", self.name);
        while let Some(end) = end_of("{%", text.bytes(), at) {
            at = end;
            if text.slice(name_span(text.bytes(), end - MARK_BYTES)) == closer {
                return Ok(at);
            }
        }
        Err((self.span.clone(), format!("`{}` is never closed", self.label())))
    }

    fn label(&self) -> String {
        format!("{{% {} %}}", self.name)
    }

    /// Some tags have a short form that needs no end.
    fn has_body(&self) -> bool {
        let first_word = self.arguments.split_whitespace().next();
        match &*self.name {
            "set" => !self.arguments.contains('='),
            "block" => self.arguments.chars().all(crate::base::text::is_word_char),
            "trans" => first_word.is_none_or(|word| listed("with from into", word)),
            _ => true,
        }
    }
}

fn name_span(bytes: &[u8], tag: usize) -> Span {
    let is_padding = |byte: &u8| byte.is_ascii_whitespace() || b"-~".contains(byte);
    let start = run_end(bytes, tag + MARK_BYTES, is_padding);
    start..run_end(bytes, start, is_word_byte)
}

fn tags(statements: &[Statement]) -> Vec<Tag> {
    let names: HashSet<_> = statements.iter().map(|statement| &*statement.name).collect();
    // An extension's block may have an `else` too.
    let has_foreign_block = names
        .iter()
        .filter_map(|name| name.strip_prefix("end"))
        .any(|name| names.contains(name) && !listed(BLOCKS, name));
    let mut tags = Vec::new();
    for statement in statements {
        let closed = statement.name.strip_prefix("end").and_then(|name| entry(BLOCKS, name));
        let step = match (&*statement.name, entry(BLOCKS, &statement.name), closed) {
            ("else", ..) => Step::Divide("if for guard"),
            ("elseif", ..) => Step::Divide("if"),
            (_, Some(kind), _) if statement.has_body() => Step::Open(kind),
            (_, _, Some(kind)) => Step::Close(kind),
            _ => continue,
        };
        let may_be_foreign = has_foreign_block && matches!(step, Step::Divide(_));
        let (span, label) = (statement.span.clone(), statement.label());
        tags.push(Tag { span, label, step, may_be_foreign });
    }
    tags
}
