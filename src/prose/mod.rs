//! The human language in comments: which parts are prose, and which language they are in.

mod detect;
mod directives;
mod headers;
mod labels;
mod openings;
mod passages;
mod pieces;
mod sections;
mod verbatim;
mod vocabulary;
mod words;

use std::fmt;

use serde::Deserialize;

pub use detect::foreignness;
pub use directives::{ends_in_directive, is_only_for_tools, steers_a_tool};
pub use passages::{Passage, passages};
pub use pieces::pieces;
pub use words::{code_words, prose_words};

/// The languages that comments can be translated into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum HumanLanguage {
    #[serde(alias = "english", alias = "en")]
    English,
    #[serde(alias = "french", alias = "fr")]
    French,
    #[serde(alias = "spanish", alias = "es")]
    Spanish,
    #[serde(alias = "german", alias = "de")]
    German,
    #[serde(alias = "italian", alias = "it")]
    Italian,
    #[serde(alias = "portuguese", alias = "pt")]
    Portuguese,
    #[serde(alias = "dutch", alias = "nl")]
    Dutch,
    #[serde(alias = "russian", alias = "ru")]
    Russian,
    #[serde(alias = "chinese", alias = "zh")]
    Chinese,
    #[serde(alias = "japanese", alias = "ja")]
    Japanese,
    #[serde(alias = "korean", alias = "ko")]
    Korean,
}

impl fmt::Display for HumanLanguage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A [`foreignness`] from which text is foreign on its own evidence.
pub const SURELY_FOREIGN: f64 = 4.0;
/// A [`foreignness`] that is enough beside text that is surely foreign.
pub const PROBABLY_FOREIGN: f64 = 1.5;
