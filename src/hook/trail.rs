//! One agent's edits to one file, as pairs of stored texts.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::store::Store;
use crate::agent::protocol::MAIN_AGENT;
use crate::base::text::{Text, digest};
use crate::syntax::line_map;

/// Past this many steps, an edit that follows straight on the last one shares its step.
const SEPARATE_STEPS: usize = 8;
const MAX_STEPS: usize = 100;

/// The agent that has to hear of something.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub agent: String,
    /// Whether a subagent made the edits, and has left since.
    pub is_inherited: bool,
}

impl Owner {
    pub fn new(agent: &str) -> Self {
        Self { agent: agent.to_owned(), is_inherited: false }
    }

    pub fn succeed(&mut self, subagent: &str) {
        if self.agent == subagent {
            *self = Self { agent: MAIN_AGENT.to_owned(), is_inherited: true };
        }
    }
}

/// An edit that the parser has yet to see.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub id: u64,
    pub owner: Owner,
    pub root: PathBuf,
    pub file: PathBuf,
    /// `None` if the client did not say; the last commit then stands in.
    pub before: Option<String>,
    pub after: String,
    pub is_removal: bool,
    pub time: f64,
    /// The agent's tool round.
    pub round: u64,
}

/// The digests of two stored texts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub before: String,
    pub after: String,
}

impl Step {
    pub fn is_removal(&self) -> bool {
        self.after == digest("")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trail {
    pub owner: Owner,
    pub root: PathBuf,
    pub file: PathBuf,
    /// Anyone may have changed the file between two of them.
    pub steps: Vec<Step>,
    pub last_edit: f64,
}

pub struct Undone {
    /// The file without those steps that are in it; `None` if none is.
    pub before: Option<Text>,
    /// The steps that are not in it, as after `git stash`.
    pub absent: Vec<Step>,
}

impl Trail {
    pub fn start(edit: &Edit) -> Self {
        let Edit { owner, root, file, time, .. } = edit.clone();
        Self { owner, root, file, steps: Vec::new(), last_edit: time }
    }

    pub fn leads_to(&self, edit: &Edit) -> bool {
        self.owner == edit.owner && self.file == edit.file
    }

    pub fn push(&mut self, step: Step, time: f64) {
        self.last_edit = time;
        let is_long = self.steps.len() >= SEPARATE_STEPS;
        match self.steps.last_mut() {
            Some(last) if is_long && last.after == step.before => last.after = step.after,
            _ => self.steps.push(step),
        }
        if self.steps.len() > MAX_STEPS {
            self.steps.remove(0);
        }
    }

    /// Takes the agent's edits back out of the file as it is now, and nobody else's. `None` if a
    /// text is lost.
    pub fn undo(&self, store: &Store, now: &Text) -> Option<Undone> {
        let mut undone = Undone { before: None, absent: Vec::new() };
        for step in self.steps.iter().rev() {
            let later = undone.before.as_ref().unwrap_or(now);
            match line_map::undo(&store.text(&step.before)?, &store.text(&step.after)?, later) {
                Some(earlier) => undone.before = Some(earlier),
                None => undone.absent.insert(0, step.clone()),
            }
        }
        Some(undone)
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.steps.iter().flat_map(|step| [&step.before, &step.after])
    }
}
