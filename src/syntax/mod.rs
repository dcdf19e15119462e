//! From bytes to a neutral picture of the code. Nothing here does I/O or knows about checks.

pub mod case;
pub mod changes;
pub mod comments;
mod data;
pub mod errors;
pub mod formats;
pub mod language;
pub mod languages;
pub mod line_map;
pub mod outline;
pub mod tree;
