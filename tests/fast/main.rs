//! The tests that need no model and no client.

#[path = "../support/mod.rs"]
mod support;

mod audit;
mod checks;
mod command_line;
mod delivery;
mod eval;
mod faults;
mod fix;
mod formats;
mod fuzz;
mod guards;
mod hook;
mod install;
mod invariant;
mod linters;
mod manual;
mod model;
mod names;
mod references;
mod review;
mod rules;
mod secrets;
mod servers;
mod session;
mod shortcuts;
mod syntax;
mod team;
