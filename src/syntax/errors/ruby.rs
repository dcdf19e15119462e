//! Ruby, by Prism, which is Ruby's own parser.

use ruby_prism::{Diagnostic, Options, ParseResult, Version};

use super::SyntaxError;
use super::compiler::{self, Verdict};
use super::source::Source;
use crate::syntax::outline::Outline;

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
    let Some((span, message)) = result.errors().next().map(describe) else {
        return Verdict::VALID;
    };
    let is_about_end = message.contains("end-of-input") || message.contains("`end`");
    let is_extra_end = message.starts_with("unexpected 'end'");
    if let Some(mismatch) = first_mismatch(&result) {
        if is_extra_end {
            return Verdict::Unreadable((mismatch.closer, "`end` closes nothing".to_owned()));
        }
        if is_about_end {
            let start = result.line_offsets()[mismatch.opening_line - 1] as usize;
            let message = format!("`{}` has no `end`", mismatch.opener);
            let blanks = source.code[start..].len() - source.code[start..].trim_start().len();
            return Verdict::Unreadable((start + blanks..mismatch.closer.start, message));
        }
    }
    // The rest tells how Prism went on, or quotes a pattern.
    let message = message.split(", ignoring").next().unwrap_or_default();
    let message = message.split(", assuming").next().unwrap_or_default();
    let message = message.split(": /").next().unwrap_or_default();
    Verdict::Unreadable((span, message.to_owned()))
}

fn describe(diagnostic: Diagnostic) -> SyntaxError {
    let place = diagnostic.location();
    let message = String::from_utf8_lossy(diagnostic.message()).into_owned();
    (place.start() as usize..place.end() as usize, message)
}

/// An `end` that is not indented as the keyword that it closes.
struct Mismatch {
    closer: std::ops::Range<usize>,
    opener: String,
    opening_line: usize,
}

/// A missing or extra `end` is an error only far below. Prism's warning knows where it began.
fn first_mismatch(result: &ParseResult) -> Option<Mismatch> {
    result.warnings().map(describe).find_map(|(closer, message)| {
        let rest = message.strip_prefix("mismatched indentations at 'end' with '")?;
        let (opener, line) = rest.split_once("' at ")?;
        Some(Mismatch { closer, opener: opener.to_owned(), opening_line: line.parse().ok()? })
    })
}
