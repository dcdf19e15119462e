//! One hook and command line for review, naming, comment translation and docstrings with a local
//! model.
//!
//! The library exists for the binary, its tests and its benchmarks, and is not a stable interface.
//! `docs/architecture.md` has a map.

pub mod audit;
pub mod cli;
pub mod client;
pub mod config;
pub mod doctor;
pub mod eval;
pub mod files;
pub mod finding;
pub mod fix;
pub mod guard;
pub mod hook;
pub mod install;
pub mod lint;
pub mod model;
pub mod parsed;
pub mod pipeline;
pub mod platform;
pub mod process;
pub mod project;
pub mod prose;
pub mod report;
pub mod rules;
pub mod scan;
pub mod secrets;
pub mod state;
pub mod stats;
pub mod syntax;
pub mod text;
