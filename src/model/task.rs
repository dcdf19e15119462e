//! A question to the model, its size, and the claim that answers it.

use serde::{Deserialize, Serialize};

use super::excerpt::Line;
use crate::base::text::Span;
use crate::config::Term;
use crate::prose::Passage;

/// The longest passage that is sent for translation. A grammar cannot bound a much longer answer.
pub const MAX_PASSAGE_CHARS: usize = 800;
pub const MAX_SENTENCE_CHARS: usize = 200;
pub const MAX_DOCSTRING_CHARS: usize = 100;
pub const MAX_QUOTE_CHARS: usize = 160;
pub const MAX_NAME_CHARS: usize = 60;

/// One slot in the answer. `finding` is the index of the parser's finding that it completes.
#[derive(Clone, Debug)]
pub enum Task {
    Translate { finding: usize, passage: Passage, terms: Vec<Term> },
    Docstring { finding: usize, name: String, span: Span },
    Naming { name: String, span: Span },
    Review,
}

/// Some lines of one file with the tasks about them. A review, if there is one, is the last task.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// Tells the parts of a file apart.
    pub number: usize,
    pub file_name: String,
    pub lines: Vec<Line>,
    pub tasks: Vec<Task>,
    /// The estimated tokens of its prompt and its answer.
    pub cost: usize,
}

/// What the model said in one slot. Only `verify` makes a finding of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Claim {
    Nothing,
    Sentence(String),
    Misleading { probability: f64, better: String },
    Bug { probability: f64, quote: String, reason: String },
}

/// The longest translation that is accepted for a passage.
pub fn max_translation_chars(passage: &str) -> usize {
    (passage.len() * 2 + 40).min(2 * MAX_PASSAGE_CHARS)
}

/// The tokens to keep free for a task's answer.
pub fn answer_tokens(task: &Task) -> usize {
    match task {
        Task::Translate { passage, .. } => 12 + max_translation_chars(&passage.text) / 3,
        Task::Docstring { .. } => 64,
        Task::Naming { .. } => 32,
        Task::Review => 160,
    }
}

/// A count on the high side for the usual tokenizers; servers offer no way to ask.
pub fn estimate_tokens(text: &str) -> usize {
    let pieces = text.as_bytes().chunk_by(|a, b| a.is_ascii_alphabetic() && b.is_ascii_lowercase());
    pieces.filter(|piece| *piece != b" ").map(|piece| piece.len().div_ceil(5)).sum()
}
