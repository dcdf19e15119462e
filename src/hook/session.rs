//! All that is known about one session of the client. No I/O happens here.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::burst::{Burst, IDLE_ROUNDS};
use super::footprints::Footprints;
use super::ledger::{self, Entry, Hold, Ledger, Status};
use super::lint_job::LintJob;
use super::notices::Notices;
use super::trail::{Edit, Step, Trail};
use super::watch::Watch;
use crate::agent::protocol::MAIN_AGENT;
use crate::config;

/// The most files that can wait in one session.
pub const MAX_WAITING: usize = 1_000;
/// The most bursts, and the most jobs for linters, that wait for their edits to come back.
const MAX_PARKED: usize = 100;
/// How many rounds an agent gets to mend the uses of what it has just changed.
const MENDING_ROUNDS: u64 = 3;
const MAX_TOUCHED: usize = 12;
/// Where the client does not report its tool rounds, a pause this long between two tools starts
/// one.
const ROUND_GAP_SECONDS: f64 = 1.0;
/// After this many characters, only serious findings pass until the agent's context is compacted.
const BUDGET_CHARS: usize = 6_000;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Session {
    /// Names the worker that serves this session.
    pub lane: String,
    /// The folder that the client was started in.
    pub home: Option<PathBuf>,
    /// Counts the changes that work done outside the lock must not have missed.
    pub revision: u64,
    /// The oldest first.
    pub edits: Vec<Edit>,
    pub last_edit_id: u64,
    pub bursts: Vec<Burst>,
    pub lint_jobs: Vec<LintJob>,
    /// The files whose edits led to the linters' findings, which may be in other files.
    pub lint_causes: BTreeSet<PathBuf>,
    /// Whether a command has run since the linters did. It may have mended their findings, as
    /// `npm install` can.
    pub has_run_command: bool,
    pub footprints: Footprints,
    pub ledger: Ledger,
    pub watch: Watch,
    /// Whether the hook has run out of time for parsing, and leaves the rest to the worker.
    pub is_slow_to_parse: bool,
    /// When the model last served this session.
    pub last_turn: f64,
    /// The last files that were edited, the latest first.
    pub touched: Vec<PathBuf>,
    agents: BTreeMap<String, Agent>,
    /// Whether the client reports tool rounds, as it does after `install`.
    pub has_rounds: bool,
    pub notices: Notices,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Agent {
    round: u64,
    /// The characters that it has been told since its context was last emptied.
    pub spent: usize,
    last_tool: f64,
    /// Two installs both report each round and each edit.
    last_round: Option<String>,
    pub last_edits: String,
    /// The round of its last edit, unless it has stopped since.
    pub last_editing_round: Option<u64>,
}

impl Session {
    pub fn agent(&mut self, name: &str) -> &mut Agent {
        self.agents.entry(name.to_owned()).or_default()
    }

    pub fn round(&self, agent: &str) -> u64 {
        self.agents.get(agent).map_or(0, |agent| agent.round)
    }

    pub fn is_over_budget(&self, agent: &str) -> bool {
        self.agents.get(agent).is_some_and(|agent| agent.spent >= BUDGET_CHARS)
    }

    /// Counts a round that the client reported.
    pub fn end_round(&mut self, agent: &str, id: Option<&str>) {
        self.has_rounds = true;
        let agent = self.agent(agent);
        if id.is_none() || id != agent.last_round.as_deref() {
            agent.last_round = id.map(str::to_owned);
            agent.round += 1;
        }
    }

    /// Notes the use of a tool, from which rounds are inferred until the client reports one.
    pub fn observe_tool(&mut self, agent: &str, now: f64) {
        if !self.has_rounds
            && now - std::mem::replace(&mut self.agent(agent).last_tool, now) >= ROUND_GAP_SECONDS
        {
            self.agent(agent).round += 1;
        }
    }

    /// An agent that stops leaves its files alone, as it would in idle rounds.
    pub fn settle(&mut self, agent: &str) {
        self.agent(agent).round += IDLE_ROUNDS + 1;
        self.agent(agent).last_editing_round = None;
    }

    /// Whether an agent may be in the middle of a change that spans files.
    pub fn may_be_mending(&self, agent: &str) -> bool {
        let last = self.agents.get(agent).and_then(|agent| agent.last_editing_round);
        self.has_rounds && last.is_some_and(|last| self.round(agent) <= last + MENDING_ROUNDS)
    }

    /// Hands all that a subagent leaves behind to the main agent.
    pub fn retire(&mut self, subagent: &str) {
        self.revision += 1;
        self.agents.remove(subagent);
        for edit in &mut self.edits {
            edit.owner.succeed(subagent);
        }
        for trail in self.trails_mut() {
            trail.owner.succeed(subagent);
        }
        for entry in &mut self.ledger.entries {
            entry.owner.succeed(subagent);
        }
        self.footprints.hand_over(subagent, MAIN_AGENT);
    }

    pub fn touch(&mut self, file: &Path) {
        self.touched.retain(|earlier| earlier != file);
        self.touched.insert(0, file.to_owned());
        self.touched.truncate(MAX_TOUCHED);
    }

    pub fn is_full(&self) -> bool {
        self.edits.len() + self.bursts.len() >= MAX_WAITING
    }

    /// Whether the ledger is behind the edits or the work tree.
    pub fn needs_parser(&self) -> bool {
        !self.edits.is_empty() || self.watch.stale().next().is_some()
    }

    /// Whether what the ledger says of a file is true now.
    pub fn is_current(&self, file: &Path) -> bool {
        !self.watch.is_stale(file) && !self.edits.iter().any(|edit| edit.file == file)
    }

    pub fn has_pending_work(&self) -> bool {
        self.needs_parser()
            || self.bursts.iter().any(|burst| !burst.is_parked())
            || self.lint_jobs.iter().any(LintJob::is_pending)
            || self.footprints.unjudged().next().is_some()
    }

    pub fn has_pending_work_of(&self, agent: &str) -> bool {
        self.needs_parser()
            || self
                .bursts
                .iter()
                .any(|burst| burst.trail.owner.agent == agent && !burst.is_parked())
            || self.pending_lint_jobs(agent).next().is_some()
            || !self.footprints.is_judged(agent)
    }

    /// Adds an edit that has been parsed to its file's burst, or starts one.
    pub fn extend_burst(&mut self, edit: &Edit, step: Step, timing: config::Hook) -> &mut Burst {
        let index =
            self.bursts.iter().position(|burst| burst.takes(edit)).unwrap_or(self.bursts.len());
        if index == self.bursts.len() {
            self.bursts.push(Burst::new(edit));
        }
        let burst = &mut self.bursts[index];
        burst.extend(edit, step, timing);
        // The burst goes on, and will be judged as a whole.
        self.ledger.entries.retain(|entry| entry.origin != burst.id || entry.hold != Hold::Burst);
        burst
    }

    pub fn burst(&mut self, id: u64) -> Option<&mut Burst> {
        self.bursts.iter_mut().find(|burst| burst.id == id)
    }

    pub fn settled_bursts(&self, now: f64) -> impl Iterator<Item = &Burst> {
        self.bursts.iter().filter(move |burst| {
            burst.is_settled(self.round(&burst.trail.owner.agent), now)
                && self.is_current(&burst.trail.file)
        })
    }

    /// The job that holds a trail's file for its agent, pending from now if it was not.
    pub fn lint_job(&mut self, trail: Trail, now: f64) -> &mut LintJob {
        let is_same =
            |job: &LintJob| job.trail.owner == trail.owner && job.trail.file == trail.file;
        let index = self.lint_jobs.iter().position(is_same).unwrap_or(self.lint_jobs.len());
        if index == self.lint_jobs.len() {
            self.lint_jobs.push(LintJob::new(trail));
        }
        self.lint_jobs[index].resume(now);
        &mut self.lint_jobs[index]
    }

    /// Has the linters say again whether the findings that `wanted` picks hold.
    pub fn recheck_linters(&mut self, now: f64, wanted: impl Fn(&Entry) -> bool) {
        let mut trails: Vec<Trail> = Vec::new();
        for entry in self.ledger.entries.iter().filter(|entry| entry.is_linters() && wanted(entry))
        {
            if !trails.iter().any(|trail| trail.owner == entry.owner && trail.root == entry.root) {
                let Entry { owner, root, file, .. } = entry.clone();
                trails.push(Trail { owner, root, file, steps: Vec::new(), last_edit: now });
            }
        }
        for trail in trails {
            self.lint_job(trail, now).is_recheck = true;
        }
    }

    pub fn pending_lint_jobs(&self, agent: &str) -> impl Iterator<Item = &LintJob> {
        self.lint_jobs.iter().filter(move |job| job.is_pending() && job.trail.owner.agent == agent)
    }

    /// A change that spans files is judged when all of them have settled.
    pub fn ready_to_crosscheck(&self) -> Option<&String> {
        let mut unjudged = self.footprints.unjudged().filter(|_| !self.needs_parser());
        unjudged.find(|agent| !self.is_editing(agent) || self.has_news_to_confirm(agent))
    }

    /// Where edits are the only events, what was found between two of them can go out only if it
    /// is confirmed at once.
    pub fn has_news_to_confirm(&self, agent: &str) -> bool {
        let is_waiting = |entry: &Entry| {
            entry.is_crosschecked && entry.owner.agent == agent && entry.hold == Hold::None
        };
        !self.has_rounds && self.ledger.entries.iter().any(|it| is_waiting(it) && it.is_news())
    }

    /// The linters come after that, so as not to repeat it.
    pub fn ready_lint_job(&self, now: f64) -> Option<&LintJob> {
        let is_ready = |agent: &str| !self.is_editing(agent) && self.footprints.is_judged(agent);
        let mut pending =
            self.lint_jobs.iter().filter(|job| job.is_pending() && !self.needs_parser());
        pending.find(|job| is_ready(&job.trail.owner.agent) || job.is_overdue(now))
    }

    fn is_editing(&self, agent: &str) -> bool {
        self.bursts.iter().any(|burst| burst.is_open() && burst.trail.owner.agent == agent)
    }

    /// Forgets an agent's footprints, unless a finding in them still matters.
    pub fn start_task(&mut self, agent: &str) {
        let is_own = |entry: &Entry| entry.is_crosschecked && entry.owner.agent == agent;
        let matters = |entry: &Entry| {
            entry.is_news() || (entry.is_serious() && entry.status != Status::Mended)
        };
        let entries = &mut self.ledger.entries;
        if self.footprints.is_judged(agent) && !entries.iter().any(|it| is_own(it) && matters(it)) {
            entries.retain(|entry| !is_own(entry) || entry.status == Status::Mended);
            self.footprints.forget(agent);
            self.revision += 1;
        }
    }

    pub fn enter(&mut self, entries: Vec<Entry>) {
        for entry in entries.iter().filter(|entry| !entry.is_crosschecked) {
            self.watch.rely_on(&entry.file, &entry.place.text);
        }
        if !self.ledger.add(entries) {
            self.notices.add_once(&format!(
                "More than {} serious findings are open, so later ones are not reported. \
                 `codeanalyze --diff` has all.",
                ledger::MAX_OPEN
            ));
        }
    }

    pub fn trails(&self) -> impl Iterator<Item = &Trail> {
        self.bursts
            .iter()
            .map(|burst| &burst.trail)
            .chain(self.lint_jobs.iter().map(|job| &job.trail))
            .chain(&self.footprints.trails)
    }

    /// Hands a file's unfinished work to its new name. An agent's removal of the old name stays
    /// there.
    pub fn rename(&mut self, old: &Path, new: &Path, now: f64) {
        for burst in self.bursts.iter_mut().filter(|burst| burst.trail.file == old) {
            burst.trail.file = new.to_owned();
        }
        self.footprints.rename(old, new);
        let jobs: Vec<_> = self.lint_jobs.extract_if(.., |job| job.trail.file == old).collect();
        for mut job in jobs {
            let mut heir = Trail { file: new.to_owned(), ..job.trail.clone() };
            let removal = heir.steps.pop_if(|step| step.is_removal());
            let earlier_steps = std::mem::take(&mut heir.steps);
            let renamed = self.lint_job(heir, now);
            renamed.trail.steps.splice(..0, earlier_steps);
            renamed.is_recheck |= job.is_recheck;
            if let Some(removal) = removal {
                job.trail.steps = vec![removal];
                self.lint_jobs.push(job);
            }
        }
    }

    fn trails_mut(&mut self) -> impl Iterator<Item = &mut Trail> {
        self.bursts
            .iter_mut()
            .map(|it| &mut it.trail)
            .chain(self.lint_jobs.iter_mut().map(|job| &mut job.trail))
            .chain(&mut self.footprints.trails)
    }

    /// The digests of the stored texts that are still needed.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        let edits = self.edits.iter().flat_map(|edit| edit.before.iter().chain([&edit.after]));
        let entries =
            self.ledger.entries.iter().filter(|it| !it.is_crosschecked).map(|it| &it.place.text);
        edits.chain(self.trails().flat_map(Trail::texts)).chain(entries)
    }

    /// Forgets what is past its limit, and stops watching the files that nothing is about any more.
    pub fn prune(&mut self) {
        self.ledger.prune();
        drop_oldest(&mut self.bursts, Burst::is_parked);
        drop_oldest(&mut self.lint_jobs, |job| !job.is_pending());
        if !self
            .ledger
            .entries
            .iter()
            .any(|entry| entry.is_linters() && entry.status != Status::Mended)
        {
            self.lint_causes.clear();
        }
        let mut watch = std::mem::take(&mut self.watch);
        let entries = self.ledger.entries.iter().map(|entry| &entry.file);
        let files: HashSet<_> =
            entries.chain(self.trails().map(|it| &it.file)).chain(&self.lint_causes).collect();
        watch.keep_only(&files);
        self.watch = watch;
    }
}

fn drop_oldest<T>(items: &mut Vec<T>, is_parked: impl Fn(&T) -> bool) {
    let mut excess = items.iter().filter(|item| is_parked(item)).count().saturating_sub(MAX_PARKED);
    items.retain(|item| {
        let is_dropped = excess > 0 && is_parked(item);
        excess -= usize::from(is_dropped);
        !is_dropped
    });
}
