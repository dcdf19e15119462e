//! What a language's compiler would refuse at once.

pub mod csharp;
pub mod grammar;
pub mod php;
pub mod python;
pub mod ruby;
pub mod script;

pub mod svelte;

use crate::base::text::Span;

/// A place and what is wrong there.
pub type SyntaxError = (Span, String);
