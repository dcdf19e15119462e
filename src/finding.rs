//! What an analysis says about a piece of code.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::secrets;
use crate::text::{Span, Text, digest, plain};

/// How much of its line a finding keeps.
const MAX_LINE_BYTES: usize = 1_000;

/// The checks, from the most serious to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Syntax,
    Review,
    Lint,
    Naming,
    Translate,
    Docstring,
}

impl Check {
    pub const ALL: [Self; 6] = [Self::Syntax, Self::Review, Self::Lint, Self::Naming, Self::Translate, Self::Docstring];

    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Review => "review",
            Self::Lint => "lint",
            Self::Naming => "naming",
            Self::Translate => "translate",
            Self::Docstring => "docstring",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Syntax => "Code that does not parse",
            Self::Review => "A definite bug",
            Self::Lint => "A message from one of the project's own linters",
            Self::Naming => "A name that breaks the project's style or misleads",
            Self::Translate => "A comment that is not in the project's language",
            Self::Docstring => "A public declaration without documentation",
        }
    }

    /// Whether the check is about code that does not work, rather than about style.
    pub fn is_serious(self) -> bool {
        self <= Self::Lint
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Who established a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Parser,
    Model,
    Linter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub check: Check,
    pub source: Source,
    pub line: usize,
    pub column: usize,
    pub span: Span,
    /// The text of the line, with a star for each character of a secret.
    pub line_text: String,
    pub message: String,
    pub suggestion: Option<String>,
    /// How sure the model was of a finding of its own.
    pub probability: Option<f64>,
    /// Identifies the finding within its file, wherever its line moves.
    pub key: String,
}

impl Finding {
    /// A finding of the parser. `subject` is what the finding is about, free of position and layout.
    /// Neither the message nor the line keeps a secret.
    pub fn new(check: Check, text: &Text, span: Span, subject: &str, message: &str) -> Self {
        let line = text.line_of(span.start);
        // Only the start of a very long line is looked at; further on, a byte counts as a character.
        let whole = text.line_span(line);
        let head = whole.start..whole.end.min(whole.start + MAX_LINE_BYTES);
        let (near, far) =
            text.before_on_line(span.start).split_at(span.start.saturating_sub(whole.start).min(MAX_LINE_BYTES));
        Self {
            check,
            source: Source::Parser,
            line,
            column: String::from_utf8_lossy(near).chars().count() + far.len() + 1,
            line_text: secrets::covered(text, head),
            message: secrets::without_secrets(&plain(message), text, &span),
            span,
            suggestion: None,
            probability: None,
            key: digest(format!("{check} {subject}")),
        }
    }

    /// The order in which a file's findings are shown.
    pub fn position(&self) -> (usize, Check, usize) {
        (self.line, self.check, self.column)
    }

    /// The message with its suggestion, on one line.
    pub fn sentence(&self) -> String {
        match (&self.suggestion, self.check) {
            (None, _) => self.message.clone(),
            (Some(name), Check::Naming) => format!("{}: `{name}`", self.message),
            (Some(text), _) => format!("{}: \"{text}\"", self.message),
        }
    }
}
