//! Settings: built-in, then the user's file, the repository's file, the environment and flags.

pub mod environment;
mod globs;
mod glossary;
pub mod guard;
pub mod linter;
mod load;
pub mod server;
mod team;

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use crate::prose::HumanLanguage;
use crate::rules::team::TeamRule;
use crate::rules::{self, Naming, Rule, Selector};

pub use globs::Globs;
pub use glossary::{Glossary, Term};
pub use load::{REPOSITORY_FOLDER, load, load_user, located};
pub use team::RULES_FILE;

pub const DEFAULT_MODEL: &str = "qwen3:4b-instruct-2507-q4_K_M";

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub model: String,
    pub target_language: HumanLanguage,
    pub glossary: Glossary,
    pub exclude: Globs,
    pub checks: Switches,
    pub naming: Naming,
    pub review: Review,
    #[serde(rename = "override")]
    pub overrides: Vec<Override>,
    #[serde(rename = "rule")]
    pub team: Vec<team::Entry>,
    pub hook: Hook,
    pub server: server::Server,
    #[serde(rename = "linter")]
    pub linters: Vec<linter::Linter>,
    pub guard: guard::Guard,
    pub session: guard::Session,
    /// If not empty, what runs, whatever `checks` says of it.
    #[serde(skip)]
    only: Vec<Selector>,
}

/// The settings that the command line can give.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Flags {
    /// Run only the parser and the linters
    #[arg(long)]
    pub no_model: bool,
    /// The model to ask
    #[arg(long, value_name = "NAME", conflicts_with = "no_model")]
    pub model: Option<String>,
    /// Run only these checks or rules
    #[arg(long, value_name = "NAME,..", value_delimiter = ',')]
    pub only: Vec<Selector>,
    /// Whether the model's words are to be written into files.
    #[arg(skip)]
    pub is_fixing: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            model: DEFAULT_MODEL.to_owned(),
            target_language: HumanLanguage::English,
            glossary: Glossary::default(),
            exclude: Globs::default(),
            checks: Switches::default(),
            naming: Naming::default(),
            review: Review::default(),
            overrides: Vec::new(),
            team: Vec::new(),
            hook: Hook::default(),
            server: server::Server::default(),
            linters: Vec::new(),
            guard: guard::Guard::default(),
            session: guard::Session::default(),
            only: Vec::new(),
        }
    }
}

impl Config {
    pub fn with_flags(self, flags: &Flags) -> Self {
        Self { model: flags.model.clone().unwrap_or(self.model), only: flags.only.clone(), ..self }
    }

    /// What applies to one file, whose path is relative to the project.
    pub fn policy(&self, path: &Path) -> Policy {
        let overrides = || self.overrides.iter().rev().filter(|entry| entry.paths.matches(path));
        let runs =
            |rule: &&Rule| self.runs(rule, overrides().find_map(|entry| entry.checks.of(rule)));
        let applies = |entry: &&team::Entry| entry.paths.as_ref().is_none_or(|it| it.matches(path));
        let team: Vec<_> = self.team.iter().filter(applies).map(|it| it.rule.clone()).collect();
        let all = rules::ALL.iter().copied().chain(team.iter().map(|it| it.rule));
        Policy {
            rules: all.filter(runs).collect(),
            team,
            team_names: self.team_names(),
            naming: overrides()
                .map(|entry| entry.naming)
                .chain([self.naming])
                .fold(Naming::default(), Naming::or),
            target_language: self.target_language,
        }
    }

    pub fn team_names(&self) -> Vec<&'static Rule> {
        self.team.iter().map(|entry| entry.rule.rule).collect()
    }

    /// Whether a rule runs on any path.
    pub fn may_run(&self, rule: &Rule) -> bool {
        self.runs(rule, None) || self.overrides.iter().any(|it| self.runs(rule, it.checks.of(rule)))
    }

    fn runs(&self, rule: &Rule, overridden: Option<bool>) -> bool {
        let by_default = !rules::OFF_BY_DEFAULT.contains(&rule);
        if self.only.is_empty() {
            return overridden.or(self.checks.of(rule)).unwrap_or(by_default);
        }
        let [id, check] = Selector::of(rule);
        if self.only.contains(&id) {
            return overridden.unwrap_or(true);
        }
        // Asking for a check does not bring back a rule that was switched off by its id.
        self.only.contains(&check) && overridden.or(self.checks.get(&id)).unwrap_or(by_default)
    }
}

/// The settings that decide what is found in one file.
#[derive(Clone, Debug)]
pub struct Policy {
    pub rules: Vec<&'static Rule>,
    /// The team's rules whose paths take in the file. One runs if it is among `rules`.
    pub team: Vec<Arc<TeamRule>>,
    /// All of the team's rules, which an ignore comment may name.
    pub team_names: Vec<&'static Rule>,
    pub naming: Naming,
    pub target_language: HumanLanguage,
}

impl Policy {
    pub fn runs(&self, rule: &Rule) -> bool {
        self.rules.contains(&rule)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Switches(std::collections::BTreeMap<Selector, bool>);

impl Switches {
    fn get(&self, name: &Selector) -> Option<bool> {
        self.0.get(name).copied()
    }

    /// A rule's own switch counts before its check's.
    fn of(&self, rule: &Rule) -> Option<bool> {
        let [id, check] = Selector::of(rule);
        // Switching a check on does not bring in a rule that is off by default.
        let by_check =
            self.get(&check).filter(|&is_on| !is_on || !rules::OFF_BY_DEFAULT.contains(&rule));
        self.get(&id).or(by_check)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    /// How sure the model must be. Unset, `eval --save` or the default decides.
    pub threshold: Option<Probability>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Probability(pub f64);

impl TryFrom<f64> for Probability {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        if (0.0..=1.0).contains(&value) {
            Ok(Self(value))
        } else {
            Err("expected a probability from 0 to 1")
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub paths: Globs,
    #[serde(default)]
    pub checks: Switches,
    #[serde(default)]
    pub naming: Naming,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hook {
    /// A file is settled after this long without an edit.
    pub quiet_seconds: f64,
    /// A file is settled this long after its first edit, whatever follows.
    pub max_pending_seconds: f64,
}

impl Default for Hook {
    fn default() -> Self {
        Self { quiet_seconds: 15.0, max_pending_seconds: 60.0 }
    }
}
