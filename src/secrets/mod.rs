//! What a secret looks like.
//!
//! Two questions are answered here. Masking asks what *may* be a secret, and errs toward yes.
//! [`certain`] says what surely is one, for the `review` check. Neither needs a grammar, so
//! comments and broken code are covered too.

mod anywhere;
mod bare;
mod blocks;
mod bound;
pub mod certain;
mod commands;
mod expression;
mod files;
mod foreign;
mod keys;
mod lexer;
mod mask;
mod names;
mod nearby;
mod quotes;
mod search;
pub mod settings;
mod shapes;
mod spared;
mod statement;
mod values;

pub use files::is_secret_file;
pub use keys::holds_private_key;
pub use mask::{covered, mask, mask_message, masked, touches_secret};
pub use quotes::without_secrets;
