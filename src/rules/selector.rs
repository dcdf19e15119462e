//! A name that stands for rules: a check's, or one rule's id.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

use super::rule::{Check, Rule};
use crate::base::text::{plain, shorten};

const MAX_NAME_CHARS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Selector {
    Check(Check),
    Rule(&'static str),
}

impl Selector {
    /// The names that stand for a rule, the narrower one first.
    pub fn of(rule: &Rule) -> [Self; 2] {
        [Self::Rule(rule.id), Self::Check(rule.check)]
    }

    pub fn picks(self, rule: &Rule) -> bool {
        Self::of(rule).contains(&self)
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(check) = Check::ALL.into_iter().find(|check| check.name() == name) {
            return Ok(Self::Check(check));
        }
        if let Some(rule) = super::by_id(name) {
            return Ok(Self::Rule(rule.id));
        }
        let name = shorten(&plain(name), MAX_NAME_CHARS);
        Err(format!("`{name}` is no check or rule; `codeanalyze explain` lists them"))
    }
}

impl<'de> Deserialize<'de> for Selector {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
