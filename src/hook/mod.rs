//! The hook's door: turns the client's events into queued work, and finished work into summaries.
//!
//! The hook process only reads and writes small files. Parsing and the model belong to the worker.

pub mod activity;
mod asking;
mod burst;
mod delivery;
mod edits;
mod events;
mod examine;
mod lint_job;
mod linting;
mod mailbox;
mod queue;
mod session;
mod stop;
mod store;
pub mod summary;
pub mod worker;

pub use events::handle;
