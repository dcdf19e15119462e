//! Helpers that know nothing of code or of agents.

pub mod files;
pub mod memo;
pub mod platform;
pub mod process;
pub mod text;
