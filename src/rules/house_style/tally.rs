//! The names that some code declares, counted by their case.

use std::collections::{HashMap, HashSet};

use super::exempt::is_judged;
use super::votes::{QUORUM, Votes, vote};
use crate::base::text::essence;
use crate::syntax::case::Case;
use crate::syntax::language::Kind;
use crate::syntax::outline::{Declaration, Outline};

#[derive(Debug, Default)]
pub struct Tally {
    names: HashMap<Kind, HashSet<String>>,
    /// Names that open with an underscore are counted apart, since many projects style them apart.
    votes: HashMap<(Kind, bool), Votes>,
    /// The cases that the types with the same bases are named in.
    families: HashSet<(String, Case)>,
}

impl Tally {
    pub fn of(outline: &Outline) -> Self {
        let mut tally = Self::default();
        for declaration in outline.declarations.iter().filter(|it| is_judged(it)) {
            let Some(case) = tally.count(declaration.kind, &declaration.name) else { continue };
            if declaration.kind == Kind::Type {
                tally.families.insert((family(outline, declaration), case));
            }
        }
        tally
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        for (kind, names) in &other.names {
            for name in names {
                self.count(*kind, name);
            }
        }
        self.families.extend(other.families.iter().cloned());
    }

    /// Adds a name, and returns its vote if it is new.
    fn count(&mut self, kind: Kind, name: &str) -> Option<Case> {
        if !self.names.entry(kind).or_default().insert(name.to_owned()) {
            return None;
        }
        let case = vote(kind, name)?;
        self.votes.entry((kind, name.starts_with('_'))).or_default().add(case);
        Some(case)
    }

    /// Whether a type with the same bases as a declaration is named in a case.
    pub(super) fn has_kin_in(
        &self,
        case: Case,
        declaration: &Declaration,
        outline: &Outline,
    ) -> bool {
        self.families.contains(&(family(outline, declaration), case))
    }

    /// Names with and without an underscore vote together where there are too few of their own.
    pub(super) fn votes_of(&self, kind: Kind, is_underscored: bool) -> Votes {
        let own = self.votes.get(&(kind, is_underscored)).copied().unwrap_or_default();
        if own.total() > QUORUM {
            return own;
        }
        own.plus(self.votes.get(&(kind, !is_underscored)).copied().unwrap_or_default())
    }

    /// The votes of all names but the declaration's own.
    pub(super) fn votes_beside(&self, declaration: &Declaration) -> Votes {
        let Declaration { kind, name, .. } = declaration;
        let mut votes = self.votes_of(*kind, name.starts_with('_'));
        let is_counted = self.names.get(kind).is_some_and(|names| names.contains(name));
        if is_counted && let Some(own) = vote(*kind, name) {
            votes.remove(own);
        }
        votes
    }
}

fn family(outline: &Outline, declaration: &Declaration) -> String {
    essence(outline.header(declaration).lines().next().unwrap_or_default())
}
