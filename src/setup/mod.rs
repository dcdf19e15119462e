//! Putting the hook into an agent's settings, and checking that the whole chain works.

pub mod doctor;
pub mod install;
