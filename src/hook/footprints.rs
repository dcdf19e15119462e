//! All that the agents have edited since the user last spoke, and whether it has been judged as a
//! whole.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::trail::{Edit, Step, Trail};

/// The most files that are remembered. The one that was edited longest ago goes first.
const MAX_FILES: usize = 200;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Footprints {
    pub trails: Vec<Trail>,
    /// The agents whose trails have to be judged again.
    unjudged: BTreeSet<String>,
    /// Counts the reasons to judge again.
    edition: u64,
}

impl Footprints {
    pub fn add(&mut self, edit: &Edit, step: Step) {
        let known = self.trails.iter().position(|trail| trail.leads_to(edit));
        let mut trail = known.map_or_else(|| Trail::start(edit), |index| self.trails.remove(index));
        trail.push(step, edit.time);
        self.trails.push(trail);
        if self.trails.len() > MAX_FILES {
            self.trails.remove(0);
        }
        self.doubt(&edit.owner.agent);
    }

    pub fn doubt(&mut self, agent: &str) {
        if self.trails.iter().any(|trail| trail.owner.agent == agent) {
            self.edition += 1;
            self.unjudged.insert(agent.to_owned());
        }
    }

    pub fn doubt_all(&mut self) {
        self.edition += 1;
        self.unjudged.extend(self.trails.iter().map(|trail| trail.owner.agent.clone()));
    }

    pub fn unjudged(&self) -> impl Iterator<Item = &String> {
        self.unjudged.iter()
    }

    pub fn is_judged(&self, agent: &str) -> bool {
        !self.unjudged.contains(agent)
    }

    /// Returns false, and does nothing, if there has been a reason to judge again since `seen`.
    pub fn set_judged(&mut self, agent: &str, seen: &Self) -> bool {
        self.edition == seen.edition && self.unjudged.remove(agent)
    }

    /// Call it once the subagent's trails have their new owner.
    pub fn hand_over(&mut self, subagent: &str, heir: &str) {
        self.unjudged.remove(subagent);
        self.doubt(heir);
    }

    pub fn rename(&mut self, old: &Path, new: &Path) {
        for trail in self.trails.iter_mut().filter(|trail| trail.file == old) {
            if !trail.steps.last().is_some_and(Step::is_removal) {
                trail.file = new.to_owned();
            }
        }
    }

    pub fn forget(&mut self, agent: &str) {
        self.trails.retain(|trail| trail.owner.agent != agent);
    }
}
