//! What a language's compiler would refuse at once.
//!
//! PHP, Python, Ruby, JavaScript and TypeScript have a real parser, which `compiler` runs. The
//! other languages keep to what is certain in tree-sitter's tree, which `grammar` reads.

mod brackets;
mod compiler;
pub mod csharp;
mod go;
pub mod grammar;
pub mod php;
pub mod python;
pub mod ruby;
pub mod script;
mod template;

pub mod svelte;

use crate::base::text::Span;

/// A place and what is wrong there.
pub type SyntaxError = (Span, String);
