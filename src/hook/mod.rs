//! The hook's door: turns the client's events into queued work, and finished work into summaries.
//!
//! The hook process reads and writes small files. Parsing and the model belong to the worker.
//!
//! An edit is judged on its own two texts (`parsing`), so what it brought in is the agent's
//! whatever becomes of the file. Each finding is then an entry in the `ledger`, which `following`
//! keeps in step with the work tree, and from which `delivery` tells the agent and `stop` the user.

pub mod activity;
mod asking;
mod burst;
mod crosscheck;
mod delivery;
mod edits;
mod events;
mod examine;
mod following;
mod footprints;
mod ledger;
mod lint_job;
mod lint_results;
mod linting;
mod moved;
mod notices;
mod parsing;
mod patch;
mod queue;
mod session;
mod setup;
mod stop;
mod store;
pub mod summary;
mod tracking;
mod trail;
mod version;
mod watch;
pub mod worker;

pub use events::handle;
