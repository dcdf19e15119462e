//! Runs a language's own parser, and words its verdict for whoever has to mend the file.

use super::source::Source;
use super::{SyntaxError, brackets, grammar, template};
use crate::base::text::{Span, Text, shorten};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{MAX_DEPTH, Node, Role};

/// How deep a parser may recurse: the tree's depth, and as much again inside its errors.
const MAX_RECURSION: usize = 2 * MAX_DEPTH;
/// Enough for a debug build. Only the pages that are used take memory.
const STACK_BYTES_PER_LEVEL: usize = 32 << 10;
const MAX_MESSAGE_CHARACTERS: usize = 120;

/// What a parser says of a source, in that source's offsets.
pub(super) enum Verdict {
    /// It lost its way here. What it says of the rest is mostly a consequence.
    Unreadable(SyntaxError),
    /// It read all, and these break a rule such as "no parameter twice". None, for valid code.
    Read(Vec<SyntaxError>),
}

impl Verdict {
    pub const VALID: Self = Self::Read(Vec::new());

    /// Where the first error is.
    pub fn first(&self) -> Option<usize> {
        match self {
            Self::Unreadable((span, _)) => Some(span.start),
            Self::Read(errors) => errors.iter().map(|(span, _)| span.start).min(),
        }
    }

    /// For code that has several dialects: the verdict of the one that reads furthest. Later
    /// ones are not tried once one accepts.
    pub fn kindest(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let mut kindest = Self::VALID;
        for verdict in verdicts {
            if verdict.first().is_none() {
                return verdict;
            }
            if verdict.first() > kindest.first() {
                kindest = verdict;
            }
        }
        kindest
    }
}

/// The errors of a file that is one program.
pub(super) fn errors(outline: &Outline, parse: impl Fn(&Source) -> Verdict) -> Vec<SyntaxError> {
    let Some(root) = outline.tree.nodes().next() else { return Vec::new() };
    errors_in(outline, root, 0..outline.text().bytes().len(), parse)
}

/// The errors of the program in a span, which tree-sitter has read as `program`.
pub(super) fn errors_in(
    outline: &Outline,
    program: Node,
    span: Span,
    parse: impl Fn(&Source) -> Verdict,
) -> Vec<SyntaxError> {
    if loose_tokens(program) > MAX_RECURSION - MAX_DEPTH {
        return grammar::errors_in(outline, program);
    }
    let text = outline.text();
    let source = Source::new(text, span);
    let verdict = stacker::grow(MAX_RECURSION * STACK_BYTES_PER_LEVEL, || parse(&source));
    let Some(first) = verdict.first() else { return Vec::new() };
    if template::explains(outline, source.in_file(first..first).start) {
        return Vec::new();
    }
    let worded = |(span, message): SyntaxError| {
        (on_its_first_line(text, source.in_file(span)), plainly(&message))
    };
    match verdict {
        Verdict::Unreadable(error) => vec![cause(text, program, worded(error))],
        Verdict::Read(errors) => errors.into_iter().map(worded).collect(),
    }
}

/// tree-sitter lays out flat what it cannot read, so a million open brackets are a shallow tree.
/// A recursive parser may go one level down for each.
fn loose_tokens(program: Node) -> usize {
    let errors = program.subtree().filter(|node| node.role() == Role::Error);
    errors.flat_map(Node::children).filter(|child| !child.is_named()).count()
}

/// A parser notices a missing bracket late, often at the end of the file.
fn cause(text: &Text, program: Node, error: SyntaxError) -> SyntaxError {
    match brackets::unpaired(program) {
        Some(bracket) if text.line_of(bracket.0.start) <= text.line_of(error.0.start) => bracket,
        _ => error,
    }
}

fn on_its_first_line(text: &Text, span: Span) -> Span {
    let line = text.line_span(text.line_of(span.start));
    span.start.min(line.end)..span.end.min(line.end)
}

/// A parser's sentence in the manner of the other findings.
fn plainly(message: &str) -> String {
    let mut message = message.lines().next().unwrap_or_default().trim_end_matches('.').to_owned();
    let mut letters = message.chars();
    let is_capitalized = letters.next().is_some_and(|first| first.is_ascii_uppercase())
        && letters.next().is_some_and(|second| !second.is_uppercase());
    if is_capitalized {
        message[..1].make_ascii_lowercase();
    }
    shorten(&message, MAX_MESSAGE_CHARACTERS)
}
