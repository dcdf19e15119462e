//! What the parser can decide alone. A check is a pure function over the neutral outline.

mod bugs;
mod docs;
mod naming;
mod suppress;
mod syntax;
mod translate;

use crate::config::Policy;
use crate::finding::{Check, Finding};
use crate::syntax::outline::Outline;

pub use bugs::placeholders;
pub use naming::{HouseStyle, Neighbours, Tally};
pub use suppress::Suppressions;
pub use translate::{foreign_comments, foreign_passages};

/// Every finding in one version of a file, before suppressions.
pub fn run(outline: &Outline, policy: &Policy, style: &HouseStyle) -> Vec<Finding> {
    let run_check = |check: &Check| match check {
        Check::Syntax => syntax::check(outline),
        Check::Review => bugs::check(outline),
        Check::Naming => naming::check(outline, style),
        Check::Translate => translate::foreign_comments(outline, policy.target_language),
        Check::Docstring => docs::check(outline),
        Check::Lint => Vec::new(),
    };
    policy.checks.iter().flat_map(run_check).collect()
}
