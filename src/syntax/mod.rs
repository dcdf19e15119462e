//! From bytes to a neutral picture of the code. Nothing here does I/O or knows about checks.

pub mod case;
pub mod changes;
pub mod comments;
mod conventions;
mod data;
mod documentation;
pub mod errors;
pub mod expressions;
pub mod facts;
pub mod flow;
pub mod formats;
pub mod idioms;
mod inheritance;
pub mod language;
pub mod languages;
pub mod line_map;
pub mod outline;
mod scope;
mod source;
pub mod spellings;
pub mod strings;
mod templates;
pub mod testing;
pub mod tree;
