//! From bytes to a neutral picture of the code. Nothing here does I/O or knows about checks.

pub mod case;
pub mod changes;
pub mod comments;
pub mod language;
pub mod languages;
pub mod outline;
pub mod tree;
