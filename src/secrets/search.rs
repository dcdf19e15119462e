//! Goes through a text once, and gathers what each kind of rule finds.

use std::collections::HashSet;

use super::names::{self, Mark};
use super::{anywhere, bound, commands, keys, lexer, nearby, shapes, statement};
use crate::base::text::{Span, is_word_char};

/// The rest of a line with more names is starred unread. This and the next limit keep the search
/// linear.
const MAX_NAMES_ON_A_LINE: usize = 40;
/// How far below its name a value is followed.
const MAX_VALUE_LINES: usize = 60;

#[derive(Default)]
pub(super) struct Found {
    /// Given to a secret's name, or a secret by its shape.
    pub marked: Vec<Span>,
    /// Beside a secret's name.
    pub near: Vec<Span>,
    /// Without quotes, and so perhaps a variable. It is one if the text has it elsewhere too.
    pub bare: Vec<Span>,
}

/// A word that marks a secret.
pub(super) struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
    pub mark: Mark,
}

/// A line with such words.
pub(super) struct Line<'a> {
    /// The whole text, up to the last line that a value may reach.
    pub text: &'a str,
    pub span: Span,
    pub tokens: Vec<lexer::Token<'a>>,
    pub names: Vec<Name<'a>>,
}

impl Line<'_> {
    /// The string that a word is in.
    pub fn string_around(&self, word: &Span) -> Option<&lexer::Token<'_>> {
        let token =
            self.tokens.get(self.tokens.partition_point(|token| token.outer.end <= word.start))?;
        (token.kind == lexer::Kind::String && token.span.start <= word.start).then_some(token)
    }
}

/// All that may be a secret, in order and without overlaps. No span holds a line's end.
pub(super) fn secrets(text: &str) -> Vec<Span> {
    let Found { mut marked, near, bare } = search(text);
    marked.extend([near, anywhere::shaped(text), statement::find(text)].concat());
    let sure = merged(text, marked);
    let unknown = without_variables(text, bare, &sure);
    merged(text, [sure, unknown].concat())
}

/// Only what is marked as a secret. A sentence about code has many quoted words beside a name, and
/// none is a value.
pub(super) fn marked_secrets(text: &str) -> Vec<Span> {
    merged(text, search(text).marked)
}

fn search(text: &str) -> Found {
    let mut found = Found {
        marked: [keys::contents(text.as_bytes()), shapes::find(text), commands::find(text)]
            .concat(),
        ..Found::default()
    };
    let ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).collect();
    let mut start = 0;
    for (index, &end) in ends.iter().enumerate() {
        let reach = ends[(index + MAX_VALUE_LINES).min(ends.len() - 1)];
        search_line(&text[..reach], start..end, &mut found);
        start = end + 1;
    }
    found
}

fn search_line(text: &str, span: Span, found: &mut Found) {
    let (mut marks, mut logins) = (Vec::new(), Vec::new());
    for (offset, word) in lexer::words(&text[span.clone()]) {
        let (start, end) = (span.start + offset, span.start + offset + word.len());
        if marks.len() + logins.len() == MAX_NAMES_ON_A_LINE {
            found.near.push(start..span.end);
            break;
        }
        let is_called = text[end..].starts_with('(');
        if let Some(position) = is_called.then(|| names::password_position(word)).flatten() {
            logins.push((end, position));
        } else if let Some(mark) = names::mark(word).or_else(|| bound::sql_mark(word, &text[end..]))
        {
            marks.push(Name { text: word, span: start..end, mark });
        }
    }
    for (bracket, position) in logins {
        found.near.extend(super::expression::arguments(text, bracket, position));
    }
    if marks.is_empty() {
        return;
    }
    let line =
        Line { text, tokens: lexer::tokens(text, span.clone()).collect(), span, names: marks };
    for name in &line.names {
        bound::find(&line, name, found);
    }
    nearby::find(&line, found);
}

fn without_variables(text: &str, bare: Vec<Span>, sure: &[Span]) -> Vec<Span> {
    if bare.is_empty() {
        return bare;
    }
    let first_word =
        |span: &Span| text[span.clone()].split(|c| !is_word_char(c)).next().unwrap_or_default();
    let mut unknown: HashSet<_> = bare.iter().map(first_word).collect();
    let hidden = merged(text, [&bare, sure].concat());
    let starts = std::iter::once(0).chain(hidden.iter().map(|span| span.end));
    let ends = hidden.iter().map(|span| span.start).chain([text.len()]);
    for (start, end) in starts.zip(ends) {
        for word in text[start..end].split(|c| !is_word_char(c)).filter(|word| !word.is_empty()) {
            unknown.remove(word);
        }
    }
    bare.iter().filter(|span| unknown.contains(first_word(span))).cloned().collect()
}

/// Joins what overlaps, then cuts at the ends of lines and leaves out their indentation.
fn merged(text: &str, mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| span.start);
    let mut joined: Vec<Span> = Vec::new();
    for span in spans {
        match joined.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => joined.push(span),
        }
    }
    let mut pieces = Vec::new();
    for span in joined {
        let mut start = span.start;
        for line in text[span].split('\n') {
            let (indentation, content) = (line.len() - line.trim_start().len(), line.trim());
            if !content.is_empty() {
                pieces.push(start + indentation..start + indentation + content.len());
            }
            start += line.len() + 1;
        }
    }
    pieces
}
