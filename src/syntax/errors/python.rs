//! Python, by Ruff's parser. It knows the syntax of every version of Python 3.

mod scopes;

use ruff_python_parser::{Mode, ParseError, ParseOptions, parse_unchecked};

use super::SyntaxError;
use super::compiler::{self, Verdict};
use crate::syntax::outline::Outline;
use crate::syntax::source::Source;

/// In these, the second byte of a character can look like a backslash.
const DOUBLE_BYTE_ENCODINGS: [&str; 7] =
    ["jis", "cp932", "gbk", "gb18030", "cp936", "big5", "cp950"];

pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    compiler::errors(outline, parse)
}

fn parse(source: &Source) -> Verdict {
    if is_beyond_the_parser(source) {
        return Verdict::VALID;
    }
    let parsed = parse_unchecked(&source.code, ParseOptions::from(Mode::Module));
    if parsed.has_invalid_syntax() {
        let errors = parsed.errors().iter().map(|error| describe(&source.code, error));
        return Verdict::Unreadable(errors.collect());
    }
    let body = parsed.syntax().as_module().map_or(&[][..], |module| &module.body);
    Verdict::Read(scopes::errors(&source.code, body))
}

/// Whether the first two lines ask for Python 2, or for an encoding that was not decoded.
fn is_beyond_the_parser(source: &Source) -> bool {
    let remarks = source.code.lines().take(2).filter(|line| line.starts_with('#'));
    remarks.map(str::to_lowercase).any(|line| {
        let is_double_byte = DOUBLE_BYTE_ENCODINGS.iter().any(|name| line.contains(name));
        (line.starts_with("#!") && line.contains("python2"))
            || (source.is_transcoded() && is_double_byte)
    })
}

fn describe(code: &str, error: &ParseError) -> SyntaxError {
    let message = error.error.to_string();
    let span = std::ops::Range::<usize>::from(error.location);
    if !message.starts_with("Expected an indented block") {
        return (span, message);
    }
    // The line to indent is the next one with code.
    let mut start = span.start;
    for line in code[span.start..].split_inclusive('\n') {
        let rest = line.trim_start();
        if !rest.is_empty() && !rest.starts_with('#') {
            return (start + line.len() - rest.len()..start + line.len(), message);
        }
        start += line.len();
    }
    (span, message)
}
