//! A question to the model, its size, and the claim that answers it.

use serde::{Deserialize, Serialize};

use super::excerpt::Line;
use super::{docstring, naming, review, team, translate};
use crate::base::text::Span;
use crate::config::Term;
use crate::prose::Passage;

/// One slot in the answer. `finding` is the index of the parser's finding that it completes.
#[derive(Clone, Debug)]
pub enum Task {
    Translate {
        finding: usize,
        passage: Passage,
        terms: Vec<Term>,
    },
    Docstring {
        finding: usize,
        name: String,
        span: Span,
    },
    Naming {
        name: String,
        span: Span,
    },
    Review,
    /// Has a call of its own.
    Team(team::Question),
}

impl Task {
    /// The order of one file's tasks, in which each kind has a rank of its own.
    pub fn rank(&self) -> usize {
        match self {
            Self::Translate { .. } => 0,
            Self::Docstring { .. } => 1,
            Self::Naming { .. } => 2,
            Self::Review => 3,
            Self::Team(_) => 4,
        }
    }

    /// The tokens to keep free for its answer in the shared call.
    pub fn answer_tokens(&self) -> usize {
        match self {
            Self::Translate { passage, .. } => 12 + translate::max_chars(&passage.text) / 3,
            Self::Docstring { .. } => docstring::ANSWER_TOKENS,
            Self::Naming { .. } => naming::ANSWER_TOKENS,
            Self::Review => review::ANSWER_TOKENS,
            Self::Team(_) => 0,
        }
    }
}

/// Some lines of one file with the tasks about them. A review, if there is one, is the last task.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// Tells the parts of a file apart.
    pub number: usize,
    /// As the model reads it.
    pub path: String,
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
    Misleading {
        probability: f64,
        better: String,
    },
    /// Its probability is 0 until it is confirmed.
    Bug {
        probability: f64,
        quote: String,
        fix: String,
    },
    /// `is_old` if the function got the same answer before the change.
    Breach {
        probability: f64,
        is_old: bool,
    },
    /// A verdict from a server that reports no probabilities, which cannot be told from a guess.
    Unrated,
}

impl Claim {
    /// In the model's own words; empty for none.
    pub fn words(&self) -> String {
        match self {
            Self::Nothing | Self::Unrated => String::new(),
            Self::Sentence(sentence) => format!("\"{sentence}\""),
            Self::Misleading { probability, better } => format!("`{better}` ({probability:.2})"),
            Self::Bug { probability: 0.0, quote, fix } => format!("`{quote}` to `{fix}`"),
            Self::Bug { probability, quote, fix } => {
                format!("`{quote}` to `{fix}` ({probability:.2})")
            }
            Self::Breach { probability, .. } => format!("a breach ({probability:.2})"),
        }
    }
}

/// A count on the high side for the usual tokenizers; servers offer no way to ask.
pub fn estimate_tokens(text: &str) -> usize {
    let pieces = text.as_bytes().chunk_by(|a, b| a.is_ascii_alphabetic() && b.is_ascii_lowercase());
    pieces.filter(|piece| *piece != b" ").map(|piece| piece.len().div_ceil(5)).sum()
}
