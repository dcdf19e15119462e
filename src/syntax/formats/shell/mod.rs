//! Scripts for sh and Bash, read as `bash -n` reads them.
//!
//! tree-sitter's grammar refuses valid scripts and takes a stray `fi` for a command. This parser
//! builds nothing and never goes back, so its time is linear.

mod commands;
mod tokens;
mod words;

use std::path::Path;

use super::{Format, Nature, Reading};
use crate::base::text::{Span, Text, is_word_char, listed};
use crate::syntax::errors::SyntaxError;
use crate::syntax::language::{Language, LiveDocs};
use crate::syntax::outline::Outline;
use tokens::{HereDocument, Token};

pub static SHELL: Language = Language {
    name: "Shell",
    extensions: "sh bash",
    interpreters: "sh bash dash ash",
    format: Some(&Format { has_raw_strings: true, ..Format::new(Nature::Script, read) }),
    syntax_errors: super::errors_unless_template,
    live_docs,
    ..Language::PLAIN
};

/// Deeper nesting gets no verdict, since the parser is recursive.
const MAX_DEPTH: usize = 100;
const TEXT_TOOLS: &str = "sed grep egrep awk head tail cat";

/// Why the parser went no further.
enum Stop {
    Error(SyntaxError),
    TooDeep,
    /// The shell reads no more, and what follows may be an archive or another language.
    Left,
}

type Parsed<T = ()> = Result<T, Stop>;

struct Parser<'a> {
    text: &'a Text,
    at: usize,
    depth: usize,
    peeked: Option<Token>,
    comments: Vec<Span>,
    /// Those whose bodies start on the next line.
    here_documents: Vec<HereDocument>,
    /// A string or here-document that seems to have run past its end, which explains any error.
    runaway: Option<SyntaxError>,
    /// The blocks that were closed further left than they were opened, with another's end perhaps.
    suspects: Vec<Span>,
}

fn read(_: &Path, text: &Text) -> Reading {
    let mut parser = Parser {
        text,
        at: text.line_start(1),
        depth: 0,
        peeked: None,
        comments: Vec::new(),
        here_documents: Vec::new(),
        runaway: None,
        suspects: Vec::new(),
    };
    let outcome = parser.script();
    let mut reading = Reading::new(parser.comments, None);
    if let Err(Stop::Error(error)) = outcome {
        let error = parser.runaway.unwrap_or(error);
        reading.guess_comments(text, error.0.start, "#");
        reading.error = Some(error);
    }
    reading
}

impl<'a> Parser<'a> {
    fn bytes(&self) -> &'a [u8] {
        self.text.bytes()
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(Stop::TooDeep);
        }
        self.depth += 1;
        let outcome = parse(self);
        self.depth -= 1;
        outcome
    }

    fn never_closed(&self, opener: Span) -> Stop {
        Stop::Error(super::never_closed(self.text, opener))
    }
}

/// A script that reads itself, as for its `--help`, may print any of its comments.
fn live_docs(outline: &Outline) -> LiveDocs {
    let text = outline.text();
    let reads_itself = (1..=text.line_count()).map(|line| text.line(line)).any(|line| {
        ["$0", "${0}", "BASH_SOURCE"].iter().any(|name| line.contains(name))
            && line.split(|c| !is_word_char(c)).any(|word| listed(TEXT_TOOLS, word))
    });
    let mut live = LiveDocs::default();
    if reads_itself {
        live.comments.extend(outline.comments.iter().map(|comment| comment.span.end));
    }
    live
}
