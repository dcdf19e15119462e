//! Runs a language's own parser, and words its verdict for whoever has to mend the file.

use super::{SyntaxError, brackets, grammar, template};
use crate::base::text::{Span, Text, shorten};
use crate::syntax::outline::Outline;
use crate::syntax::source::{MAX_RECURSION, Source, with_deep_stack};
use crate::syntax::tree::{MAX_DEPTH, Node, Role};

const MAX_MESSAGE_CHARACTERS: usize = 120;

/// What a parser says of a source, in that source's offsets.
pub(super) enum Verdict {
    /// It lost its way at the first of these. The others are mostly a consequence.
    Unreadable(Vec<SyntaxError>),
    /// It read all, and these break a rule such as "no parameter twice". None, for valid code.
    Read(Vec<SyntaxError>),
    /// The code is beyond it, and may well be valid. Only its brackets are checked then.
    Undecided,
}

impl Verdict {
    pub const VALID: Self = Self::Read(Vec::new());

    /// Where the first error is.
    pub fn first(&self) -> Option<usize> {
        match self {
            Self::Unreadable(errors) => errors.first().map(|(span, _)| span.start),
            Self::Read(errors) => errors.iter().map(|(span, _)| span.start).min(),
            Self::Undecided => None,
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
    let text = outline.text();
    let source = Source::new(text, span);
    let verdict = if loose_tokens(program) > MAX_RECURSION - MAX_DEPTH {
        Verdict::Undecided
    } else {
        with_deep_stack(|| parse(&source))
    };
    let first = verdict.first().map(|offset| source.in_file(offset..offset).start);
    if first.is_some_and(|first| template::explains(outline, first)) {
        return Vec::new();
    }
    let worded = |errors: Vec<SyntaxError>| -> Vec<_> {
        let place = |span| on_its_first_line(text, source.in_file(span));
        errors.into_iter().map(|(span, message)| (place(span), plainly(&message))).collect()
    };
    match verdict {
        Verdict::Unreadable(errors) => causes(outline, program, worded(errors)),
        Verdict::Read(errors) => worded(errors),
        Verdict::Undecided => brackets::unpaired(program).into_iter().collect(),
    }
}

/// A parser notices a missing quote or bracket late, often at the end of the file.
fn causes(outline: &Outline, program: Node, errors: Vec<SyntaxError>) -> Vec<SyntaxError> {
    let text = outline.text();
    let Some((first, later)) = errors.split_first() else { return Vec::new() };
    if let Some(quote) = runaway_string(text, first.0.start) {
        return vec![(quote, "the string is never closed".to_owned())];
    }
    if let Some(bracket) = brackets::unpaired(program) {
        let is_cause = text.line_of(bracket.0.start) <= text.line_of(first.0.start);
        return vec![if is_cause { bracket } else { first.clone() }];
    }
    let mut causes = independent(outline, program, later.to_vec());
    causes.retain(|(span, _)| span.start > first.0.end);
    causes.insert(0, first.clone());
    causes
}

/// The later errors that stand by themselves, so that an old one does not hide an edit's. Both
/// parsers must stop at the line, or else the error must be certain.
fn independent(outline: &Outline, program: Node, mut later: Vec<SyntaxError>) -> Vec<SyntaxError> {
    let stumbles = grammar::stumbles(program);
    // Once a parser has taken code for a string, or lost a block, nothing that it says holds.
    if stumbles.iter().any(|stumble| stumble.lines().len() > grammar::MAX_LOCAL_LINES) {
        return Vec::new();
    }
    later.retain(|(span, _)| {
        let line = outline.text().line_of(span.start);
        // A line whose first word is refused may only be in the wrong block.
        let is_first_word = outline.text().before_on_line(span.start).trim_ascii().is_empty();
        !is_first_word && stumbles.iter().any(|stumble| stumble.lines().contains(&line))
    });
    later.extend(grammar::errors_in(outline, program));
    later
}

/// tree-sitter lays out flat what it cannot read, so a million open brackets are a shallow tree.
/// It also takes a prefix operator for a name where it sees no operand. A recursive parser may go
/// one level down for each of these.
fn loose_tokens(program: Node) -> usize {
    let is_loose = |token: &Node| {
        if token.is_named() {
            return matches!(token.bytes(), b"new" | b"typeof" | b"void" | b"delete" | b"await");
        }
        token.parent().is_some_and(|parent| parent.role() == Role::Error)
    };
    program.tokens().filter(is_loose).count()
}

/// A string that is left open ends where the next one should start, and the error is that one's
/// first word. This finds the first one's quote.
fn runaway_string(text: &Text, error: usize) -> Option<Span> {
    const QUOTES: [&str; 5] = ["\"\"\"", "'''", "\"", "'", "`"];
    let (before, rest) = text.bytes().split_at(error);
    let quote = QUOTES.into_iter().find(|quote| before.ends_with(quote.as_bytes()))?;
    let content = &before[..error - quote.len()];
    let start =
        memchr::memmem::rfind_iter(content, quote).find(|&at| !content[..at].ends_with(b"\\"))?;
    let is_word = rest.first().is_some_and(|&next| next.is_ascii_alphanumeric());
    if !is_word || text.line_of(start) == text.line_of(error) {
        return None;
    }
    Some(start..start + quote.len())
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
