//! A name that stands for rules: a check's, or one rule's id.

use serde::Deserialize;

use super::rule::{Check, Rule};
use crate::base::text::{plain, shorten};

const MAX_NAME_CHARS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(transparent)]
pub struct Selector(String);

impl Selector {
    /// The names that stand for a rule, the narrower one first.
    pub fn of(rule: &Rule) -> [Self; 2] {
        [rule.id.into(), rule.check.name().into()]
    }

    pub fn picks(&self, rule: &Rule) -> bool {
        self.0 == rule.id || self.0 == rule.check.name()
    }

    pub fn is_built_in(&self) -> bool {
        Check::ALL.iter().any(|check| check.name() == self.0) || super::by_id(&self.0).is_some()
    }

    /// Fails unless it is built in, or one of a team's rules.
    pub fn verify(&self, team: &[&Rule]) -> Result<(), String> {
        if self.is_built_in() || team.iter().any(|rule| self.picks(rule)) {
            return Ok(());
        }
        let name = shorten(&plain(&self.0), MAX_NAME_CHARS);
        Err(format!("`{name}` is no check or rule; `codeanalyze explain` lists them"))
    }
}

impl From<&str> for Selector {
    fn from(name: &str) -> Self {
        Self(name.to_owned())
    }
}
