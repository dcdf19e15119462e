//! What an analysis says about a piece of code.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::text::{Span, Text, digest, plain};
use crate::rules::{Check, Fault, Rule};
use crate::secrets;

/// How much of its line a finding keeps.
const MAX_LINE_BYTES: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    #[serde(with = "super::rule::stored")]
    pub rule: &'static Rule,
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
    /// Further files and lines with the same fault.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<(PathBuf, usize)>,
}

impl Finding {
    /// Neither the message nor the line keeps a secret.
    pub fn new(rule: &'static Rule, text: &Text, fault: Fault) -> Self {
        let Fault { span, subject, message, suggestion } = fault;
        let line = text.line_of(span.start);
        // Only the start of a very long line is looked at; further on, a byte counts as a
        // character.
        let whole = text.line_span(line);
        let head = whole.start..whole.end.min(whole.start + MAX_LINE_BYTES);
        let (near, far) = text
            .before_on_line(span.start)
            .split_at(span.start.saturating_sub(whole.start).min(MAX_LINE_BYTES));
        Self {
            rule,
            line,
            column: String::from_utf8_lossy(near).chars().count() + far.len() + 1,
            line_text: secrets::covered(text, head),
            message: secrets::without_secrets(&plain(&message), text, &span),
            span,
            suggestion,
            probability: None,
            key: digest(format!("{} {subject}", rule.id)),
            others: Vec::new(),
        }
    }

    /// All its files and lines, given the file that it is in.
    pub fn places<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = (&'a Path, usize)> {
        let others = self.others.iter().map(|(file, line)| (&**file, *line));
        std::iter::once((file, self.line)).chain(others)
    }

    /// The order in which a file's findings are shown.
    pub fn position(&self) -> (usize, Check, usize) {
        (self.line, self.rule.check, self.column)
    }

    /// The message with its suggestion, on one line.
    pub fn sentence(&self) -> String {
        match (&self.suggestion, self.rule.check) {
            (None, _) => self.message.clone(),
            (Some(name), Check::Naming) => format!("{}: `{name}`", self.message),
            (Some(line), Check::Review) => format!("{} `{line}`", self.message),
            (Some(text), _) => format!("{}: \"{text}\"", self.message),
        }
    }
}
