//! How many names are in each case.

use std::cmp::Reverse;

use crate::syntax::case::Case;
use crate::syntax::language::Kind;

/// Fewer names than this make no style.
pub(super) const QUORUM: usize = 3;

/// A count for each of [`Case::ALL`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Votes([usize; Case::ALL.len()]);

impl Votes {
    pub fn add(&mut self, case: Case) {
        self.0[case as usize] += 1;
    }

    pub fn remove(&mut self, case: Case) {
        self.0[case as usize] -= 1;
    }

    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }

    pub fn count(self, case: Case) -> usize {
        self.0[case as usize]
    }

    pub fn total(self) -> usize {
        self.0.iter().sum()
    }

    pub fn has_quorum(self) -> bool {
        self.0.iter().any(|&count| count >= QUORUM)
    }

    /// The cases that at least a quorum and `percent` of the names are in.
    pub fn holding(self, percent: usize) -> impl Iterator<Item = Case> {
        Case::ALL.into_iter().filter(move |&case| {
            self.count(case) >= QUORUM && self.count(case) * 100 >= self.total() * percent
        })
    }

    /// The commonest case, if it holds `percent` of the names.
    pub fn leader(self, percent: usize) -> Option<Case> {
        self.holding(percent).min_by_key(|&case| Reverse(self.count(case)))
    }

    /// Whether a name fits a case that holds `percent` of the names.
    pub fn back(self, name: &str, percent: usize) -> bool {
        self.holding(percent).any(|case| case.fits(name))
    }
}

/// The one case that a name shows. A single word shows none, unless it goes against the usual first
/// letter.
pub(super) fn vote(kind: Kind, name: &str) -> Option<Case> {
    let fitting: Vec<_> = Case::ALL.into_iter().filter(|case| case.fits(name)).collect();
    match fitting[..] {
        [only] => Some(only),
        [_, Case::Snake] if kind == Kind::Type => Some(Case::Snake),
        [Case::Pascal, _] => Some(Case::Pascal),
        _ => None,
    }
}
