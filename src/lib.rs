//! One hook and command line for review, naming, comment translation and docstrings with a local
//! model.
//!
//! A module imports only from those below it. `docs/architecture.md` has a map.

mod cli;

// What works beside the analysis.
mod context;
mod eval;
mod setup;

// The two doors through which a change comes in, and what they know of their surroundings.
mod hook;
mod scan;

mod agent;
mod workspace;

// From a change to its findings.
mod pipeline;

mod ask;

mod llm;

mod state;

mod config;

mod rules;

// Reading code.
mod prose;
mod syntax;

mod secrets;

mod base;

pub use cli::run;

/// What the tests and benchmarks reach for, and no stable interface. All else is private, so that
/// the compiler sees dead code.
#[doc(hidden)]
pub mod internals {
    pub use crate::agent::hooks::listed as listed_hooks;
    pub use crate::ask::Model;
    pub use crate::base::text::{Text, digest, inert_json, inert_line};
    pub use crate::config::Config;
    pub use crate::eval::cases::{Case, bundled as bundled_cases};
    pub use crate::pipeline::{Analysis, Change, analyze};
    pub use crate::prose::{HumanLanguage, code_words, foreignness};
    pub use crate::rules::{
        ALL as RULES, Check, Fault, Finding, Rule, Source, by_id as rule_by_id,
    };
    pub use crate::scan::report::text::{diagnostic, line as finding_line};
    pub use crate::secrets::{holds_private_key, mask, mask_message};
    pub use crate::state::State;
    pub use crate::syntax::changes::{Changes, new_lines};
    pub use crate::syntax::language::Language;
    pub use crate::syntax::languages::{ALL as LANGUAGES, by_extension, detect as detect_language};
    pub use crate::syntax::outline::Outline;
    pub use crate::workspace::lint::trust::is_trusted;
    pub use crate::workspace::project::Project;
}
