//! All that is known about one session of the client. No I/O happens here.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::burst::{Burst, Stage, Step};
use super::edits::Edit;
use super::lint_job::{ChangedLines, LintJob};
use super::mailbox::{Letter, Mailbox};
use crate::client::protocol::MAIN_AGENT;
use crate::client::protocol::Sighting;
use crate::text::digest;
use std::path::{Path, PathBuf};

/// The most files that can wait in one session.
pub const MAX_BURSTS: usize = 1_000;
const MAX_SHOWN: usize = 50;
const MAX_TOUCHED: usize = 12;
/// How long linters wait for the agent's other edits to settle.
const LINT_DELAY_SECONDS: f64 = 60.0;
const MAX_NOTICES: usize = 3;
/// Where the client does not report its tool rounds, a pause this long between two tools starts one.
const ROUND_GAP_SECONDS: f64 = 1.0;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Session {
    /// Names the worker that serves this session.
    pub lane: String,
    pub bursts: Vec<Burst>,
    pub lint_jobs: Vec<LintJob>,
    /// The last files that were edited, the latest first.
    pub touched: Vec<PathBuf>,
    agents: BTreeMap<String, Agent>,
    /// The findings that agents were shown and have not fixed yet.
    pub shown: Vec<Letter>,
    /// Whether the client reports tool rounds, as it does after `install`.
    pub has_rounds: bool,
    /// What the user has yet to hear.
    notices: Vec<String>,
    told: BTreeSet<String>,
    last_id: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Agent {
    pub round: u64,
    pub mailbox: Mailbox,
    last_tool: f64,
    /// Two installs both report each round and each edit.
    last_round: Option<Sighting>,
    last_edit_id: String,
}

impl Session {
    pub fn agent(&mut self, name: &str) -> &mut Agent {
        self.agents.entry(name.to_owned()).or_default()
    }

    pub fn has_pending_work(&self) -> bool {
        self.bursts.iter().any(Burst::is_pending) || !self.lint_jobs.is_empty()
    }

    pub fn has_pending_work_of(&self, agent: &str) -> bool {
        self.bursts.iter().any(|burst| burst.agent == agent && burst.is_pending())
            || self.lint_jobs.iter().any(|job| job.agent == agent)
    }

    pub fn queue_linting(&mut self, burst: &Burst, file: &Path, changed: ChangedLines, now: f64) {
        let Burst { id, agent, is_inherited, root, .. } =
            self.unchanged(burst).map_or(burst, |current| current).clone();
        self.lint_jobs.push(LintJob {
            burst: id,
            agent,
            is_inherited,
            root,
            file: file.to_owned(),
            since: now,
            changed,
        });
    }

    /// A change that spans files is judged when all of them have settled.
    pub fn ready_lint_job(&self, now: f64) -> Option<&LintJob> {
        self.lint_jobs.iter().find(|job| !self.is_editing(&job.agent) || (now - job.since).abs() > LINT_DELAY_SECONDS)
    }

    fn is_editing(&self, agent: &str) -> bool {
        self.bursts.iter().any(|burst| burst.agent == agent && matches!(burst.stage, Stage::Fresh | Stage::Open { .. }))
    }

    /// Whether the linters are about to run again for an agent.
    pub fn is_busy_with_linted_files(&self, agent: &str) -> bool {
        self.lint_jobs.iter().any(|job| job.agent == agent)
    }

    pub fn finish_linting(&mut self, done: &[LintJob]) {
        let is_done = |job: &mut LintJob| done.iter().any(|done| done.burst == job.burst && done.since == job.since);
        for job in self.lint_jobs.extract_if(.., is_done).collect::<Vec<_>>() {
            self.release_if_done(&job.agent, job.burst);
        }
    }

    /// Lets out a burst's findings, once both the model and the linters have had their turn.
    pub fn release_if_done(&mut self, agent: &str, id: u64) {
        if !self.bursts.iter().any(|burst| burst.id == id) && !self.lint_jobs.iter().any(|job| job.burst == id) {
            self.agent(agent).mailbox.release(|letter| letter.burst == id);
        }
    }

    pub fn touch(&mut self, file: &Path) {
        self.touched.retain(|earlier| earlier != file);
        self.touched.insert(0, file.to_owned());
        self.touched.truncate(MAX_TOUCHED);
    }

    /// Counts a round that the client reported.
    pub fn end_round(&mut self, agent: &str, sighting: Sighting) {
        self.has_rounds = true;
        if !self.agent(agent).last_round.as_ref().is_some_and(|last| sighting.repeats(last)) {
            self.agent(agent).last_round = Some(sighting);
            self.next_round(agent);
        }
    }

    /// Notes the use of a tool, from which rounds are inferred until the client reports one.
    pub fn observe_tool(&mut self, agent: &str, now: f64) {
        if !self.has_rounds && now - std::mem::replace(&mut self.agent(agent).last_tool, now) >= ROUND_GAP_SECONDS {
            self.next_round(agent);
        }
    }

    fn next_round(&mut self, agent: &str) {
        self.agent(agent).round += 1;
        let round = self.agent(agent).round;
        self.bursts.iter_mut().filter(|burst| burst.agent == agent).for_each(|burst| burst.observe_round(round));
    }

    /// Adds an edit to its file's burst, or starts one. False if the queue is full.
    pub fn queue(&mut self, agent: &str, edit: &Edit, step: Step, now: f64) -> bool {
        let id = digest(format!("{}\0{step:?}", edit.file.display()));
        if std::mem::replace(&mut self.agent(agent).last_edit_id, id.clone()) == id {
            return true;
        }
        let round = self.agent(agent).round;
        let continues = |burst: &Burst| {
            burst.agent == agent && burst.file == edit.file && !matches!(burst.stage, Stage::Asking { .. })
        };
        let index = self.bursts.iter().position(continues).unwrap_or(self.bursts.len());
        if index == self.bursts.len() {
            if index == MAX_BURSTS {
                return false;
            }
            self.last_id += 1;
            self.bursts.push(Burst {
                id: self.last_id,
                agent: agent.to_owned(),
                is_inherited: false,
                file: edit.file.clone(),
                root: edit.root.clone(),
                identity: edit.identity,
                steps: Vec::new(),
                edits: 0,
                first_edit: now,
                last_edit: now,
                round,
                is_settled: false,
                stage: Stage::Fresh,
            });
        }
        let burst = &mut self.bursts[index];
        burst.identity = edit.identity;
        burst.extend(step, round, now);
        // The burst goes on, and will be judged as a whole.
        let id = burst.id;
        self.agent(agent).mailbox.letters.retain(|letter| letter.burst != id || letter.held_until.is_none());
        true
    }

    /// The stored form of a burst, unless it has been edited or finished since `seen` was read.
    pub fn unchanged(&mut self, seen: &Burst) -> Option<&mut Burst> {
        self.bursts
            .iter_mut()
            .find(|burst| burst.id == seen.id && burst.edits == seen.edits && burst.stage == seen.stage)
    }

    pub fn settle(&mut self, agent: &str) {
        self.bursts.iter_mut().filter(|burst| burst.agent == agent).for_each(|burst| burst.is_settled = true);
    }

    /// Hands all that a subagent leaves behind to the main agent.
    pub fn retire(&mut self, subagent: &str) {
        self.settle(subagent);
        for burst in self.bursts.iter_mut().filter(|burst| burst.agent == subagent) {
            (burst.agent, burst.is_inherited, burst.round) = (MAIN_AGENT.to_owned(), true, 0);
        }
        for job in self.lint_jobs.iter_mut().filter(|job| job.agent == subagent) {
            (job.agent, job.is_inherited) = (MAIN_AGENT.to_owned(), true);
        }
        for letter in self.agents.remove(subagent).map(|agent| agent.mailbox.letters).unwrap_or_default() {
            self.agent(MAIN_AGENT).mailbox.post(Letter { is_inherited: true, early: None, ..letter });
        }
    }

    pub fn remember_shown(&mut self, letters: &[Letter]) {
        self.shown.extend_from_slice(letters);
        self.shown.drain(..self.shown.len().saturating_sub(MAX_SHOWN));
    }

    pub fn mark_fixed(&mut self, fixed: &Letter) -> bool {
        self.agents.values_mut().for_each(|agent| agent.mailbox.forget_mended(fixed));
        let position = self.shown.iter().position(|shown| shown.identity() == fixed.identity());
        position.map(|position| self.shown.remove(position)).is_some()
    }

    /// Tells the user something, unless the topic has come up before in this session.
    pub fn notify(&mut self, topic: &str, message: String) {
        if self.notices.len() < MAX_NOTICES && self.told.insert(topic.to_owned()) {
            self.notices.push(message);
        }
    }

    /// Lets a topic come up again, now that its trouble is over.
    pub fn close_topic(&mut self, topic: &str) {
        self.told.remove(topic);
    }

    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }
}
