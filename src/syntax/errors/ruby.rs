//! Ruby, by Prism, which is Ruby's own parser.

use ruby_prism::{Diagnostic, Options, ParseResult, Version};

use super::SyntaxError;
use super::compiler::{self, Verdict};
use crate::base::text::Span;
use crate::syntax::outline::Outline;
use crate::syntax::source::Source;

/// Each accepts a little that the other refuses.
const VERSIONS: [Version; 2] = [Version::Latest, Version::CRuby3_3];

pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    compiler::errors(outline, |source| {
        // Prism decodes a file that names its encoding.
        if source.is_transcoded() && ruby_prism::parse(outline.text().bytes()).is_success() {
            return Verdict::VALID;
        }
        Verdict::kindest(VERSIONS.into_iter().map(|version| parse(source, version)))
    })
}

fn parse(source: &Source, version: Version) -> Verdict {
    let options = Options::default().version(version).build();
    let result = ruby_prism::parse_with_options(source.code.as_bytes(), &options);
    let mut errors: Vec<_> = result.errors().map(describe).map(without_aside).collect();
    let Some((first, message)) = errors.first() else { return Verdict::VALID };
    // After a token that it cannot place, Prism also misses the `end` of all that is open.
    let is_stray_token = ["unexpected", "unterminated"].iter().any(|it| message.starts_with(it))
        && !message.starts_with("unexpected end-of-input");
    let missing = if is_stray_token { None } else { missing_end(&source.code, &result) };
    let cause = missing.or_else(|| extra_end(&source.code, &result));
    if let Some(cause) = cause.filter(|(span, _)| span.start <= first.start) {
        errors = vec![cause];
    }
    Verdict::Unreadable(errors)
}

/// The end of a message may tell how Prism went on, or quote a pattern.
fn without_aside((span, mut message): SyntaxError) -> SyntaxError {
    for aside in [", ignoring", ", assuming", ", expecting end-of-input", ": /"] {
        message.truncate(message.find(aside).unwrap_or(message.len()));
    }
    (span, message)
}

fn describe(diagnostic: Diagnostic) -> SyntaxError {
    let place = diagnostic.location();
    let message = String::from_utf8_lossy(diagnostic.message()).into_owned();
    (place.start() as usize..place.end() as usize, message)
}

fn missing_end(code: &str, result: &ParseResult) -> Option<SyntaxError> {
    let is_about_end = |it: &str| it.contains("expected an `end`") || it.ends_with("with `end`");
    let error = result.errors().map(describe).find(|(_, message)| is_about_end(message))?;
    let Some(mismatch) = mismatches(code, result).find(|it| !it.is_end_deeper) else {
        return Some(error);
    };
    Some((mismatch.opener, format!("an `end` is missing in this `{}`", mismatch.keyword)))
}

fn extra_end(code: &str, result: &ParseResult) -> Option<SyntaxError> {
    let (last, _) =
        result.errors().map(describe).find(|(_, it)| it.contains("unexpected 'end'"))?;
    let mismatch = mismatches(code, result).find(|it| it.is_end_deeper);
    Some((mismatch.map_or(last, |it| it.end), "`end` closes nothing".to_owned()))
}

/// A missing or extra `end` is an error only far below. Prism's warnings know where it began.
fn mismatches(code: &str, result: &ParseResult) -> impl Iterator<Item = Mismatch> {
    result.warnings().filter_map(move |warning| Mismatch::of(code, result, warning))
}

/// An `end` that is not indented as the keyword that it closes.
struct Mismatch {
    keyword: String,
    opener: Span,
    end: Span,
    is_end_deeper: bool,
}

impl Mismatch {
    fn of(code: &str, result: &ParseResult, warning: Diagnostic) -> Option<Self> {
        let end_column = warning.location().start_column() as usize;
        let (end, message) = describe(warning);
        let rest = message.strip_prefix("mismatched indentations at 'end' with '")?;
        let (keyword, line) = rest.split_once("' at ")?;
        let index = line.parse::<usize>().ok()?.checked_sub(1)?;
        let line_start = *result.line_offsets().get(index)? as usize;
        let column = code[line_start..].find(keyword)?;
        Some(Self {
            keyword: keyword.to_owned(),
            opener: line_start + column..line_start + column + keyword.len(),
            end,
            is_end_deeper: end_column > column,
        })
    }
}
