//! What lies around a file: its project, which files may be read, and the linters.

pub mod change;
pub mod crosscheck;
pub mod lint;
pub mod project;
pub mod references;
