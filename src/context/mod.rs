//! The rest of the context: guards that keep waste out of it, and an audit of where it went.

pub mod audit;
pub mod guard;
