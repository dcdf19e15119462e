//! The linters' turn: once an agent's edits have settled, each runs once for all of them.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use super::lint_job::LintJob;
use super::lint_results;
use super::session::Session;
use super::store::Store;
use super::trail::{Owner, Step};
use crate::base::text::Text;
use crate::base::{files, platform};
use crate::config::linter::Linter;
use crate::state;
use crate::workspace::change::Change;
use crate::workspace::lint::{self, Checker};
use crate::workspace::project::Project;

/// One agent's jobs in one project, and the change that they make to the work tree as it is now.
pub struct Turn<'a> {
    pub store: &'a Store,
    pub project: &'a Project,
    pub owner: &'a Owner,
    jobs: Vec<&'a LintJob>,
    pub change: Change,
    /// The steps that each job's file does not hold.
    absent: BTreeMap<&'a Path, Vec<Step>>,
    stamps: Vec<u64>,
    pub last_edit_id: u64,
}

/// Runs the linters for the oldest job that is ready, and for all others of the same agent and
/// project.
pub fn take_turn(store: &Store) -> io::Result<()> {
    let Some(seen) = store.read() else { return Ok(()) };
    let Some(first) = seen.ready_lint_job(state::now()) else { return Ok(()) };
    // Whoever opens a broken config for the parser tells the user.
    let project = Project::open_or_default(&first.trail.root);
    let turn = Turn::new(store, &project, &seen, &first.trail.owner);
    let mut unchecked = BTreeSet::new();
    for linter in &project.config.linters {
        unchecked.extend(turn.run(linter, &seen)?);
    }
    store.update(|session| {
        turn.end(session, &unchecked);
        session.prune();
        Ok(())
    })
}

impl<'a> Turn<'a> {
    fn new(store: &'a Store, project: &'a Project, session: &'a Session, owner: &'a Owner) -> Self {
        let is_ours = |job: &&LintJob| job.trail.owner == *owner && job.trail.root == project.root;
        let jobs: Vec<_> = session.lint_jobs.iter().filter(is_ours).collect();
        let stamps = jobs.iter().map(|job| platform::stamp(&job.trail.file)).collect();
        let (mut change, mut absent) = (Change::default(), BTreeMap::new());
        for trail in jobs.iter().map(|job| &job.trail) {
            // A file that is gone reads as empty, which is what a removal leaves.
            let now = Text::new(files::read(&trail.file).unwrap_or_default());
            let Some(undone) = trail.undo(store, &now) else { continue };
            if let Some(before) = undone.before {
                change.add(&trail.file, Some(before));
            }
            absent.insert(&*trail.file, undone.absent);
        }
        Self {
            store,
            project,
            owner,
            jobs,
            change,
            absent,
            stamps,
            last_edit_id: session.last_edit_id,
        }
    }

    /// Whether the work tree is still the one that the change was worked out from.
    pub fn is_undisturbed(&self, session: &Session) -> bool {
        let stamps = self.jobs.iter().map(|job| platform::stamp(&job.trail.file));
        session.last_edit_id == self.last_edit_id && stamps.eq(self.stamps.iter().copied())
    }

    /// Whether something other than the agent's edits may have changed what the linters say.
    pub fn is_recheck(&self) -> bool {
        self.jobs.iter().any(|job| job.is_recheck)
    }

    /// Returns the changed files that the linter has not checked.
    fn run(&self, linter: &Linter, seen: &Session) -> io::Result<Vec<PathBuf>> {
        let is_covered = |file: &&Path| {
            self.project.is_checked_by(linter, file) && (linter.is_project_wide() || file.exists())
        };
        let changed: Vec<_> =
            self.change.earlier_texts().map(|(file, _)| file).filter(is_covered).collect();
        if changed.is_empty() && !self.is_recheck() {
            return Ok(Vec::new());
        }
        // An edit in one file may mend a finding in another.
        let reported = lint_results::entries(seen, self.project, linter)
            .map(|entry| &*entry.file)
            .filter(|file| file.exists());
        let paths: Vec<_> =
            changed.iter().copied().chain(reported).collect::<BTreeSet<_>>().into_iter().collect();
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        match lint::run(Checker { project: self.project, linter, state: &self.store.state }, &paths)
        {
            Ok(run) => {
                lint_results::enter(self, linter, &paths, &run)?;
                let has_stopped = run.halt().is_some() && linter.is_project_wide();
                let is_unchecked =
                    |file: &&Path| has_stopped || (!run.stops.is_empty() && !run.has_checked(file));
                Ok(changed.into_iter().filter(is_unchecked).map(Path::to_owned).collect())
            }
            Err(error) => {
                let topic =
                    if error.is::<lint::trust::Untrusted>() { "trust" } else { &linter.name };
                self.notify(topic, &format!("The linter {} did not run: {error:#}.", linter.name))?;
                Ok(changed.into_iter().map(Path::to_owned).collect())
            }
        }
    }

    /// A subagent may have left meanwhile, and its jobs gone to the main agent.
    pub fn present_owner(&self, session: &Session) -> Owner {
        let mut owner = self.owner.clone();
        if !session.lint_jobs.iter().any(|job| job.trail.owner == owner) {
            owner.succeed(&self.owner.agent);
        }
        owner
    }

    /// Drops the steps that have been judged. The others wait for the next run.
    fn end(&self, session: &mut Session, unchecked: &BTreeSet<PathBuf>) {
        let (owner, now) = (self.present_owner(session), state::now());
        let is_undisturbed = self.is_undisturbed(session);
        let has_new_edits = session.last_edit_id != self.last_edit_id;
        session.revision += 1;
        session.has_run_command = false;
        session.lint_jobs.retain_mut(|job| {
            let is_ours = job.trail.owner == owner && job.trail.root == self.project.root;
            let seen = self.jobs.iter().find(|seen| is_ours && seen.trail.file == job.trail.file);
            let Some(seen) = seen else { return true };
            if has_new_edits
                || job.is_recheck != seen.is_recheck
                || (!is_undisturbed && job.may_repeat())
            {
                job.wait_anew(now);
                return true;
            }
            if !unchecked.contains(&job.trail.file) {
                job.trail.steps = self.absent.get(&*job.trail.file).cloned().unwrap_or_default();
            }
            job.park();
            !job.trail.steps.is_empty()
        });
    }

    pub fn notify(&self, topic: &str, notice: &str) -> io::Result<()> {
        self.store.state.log(notice);
        self.store.update(|session| {
            session.notices.add(&format!("linter {topic}"), notice);
            Ok(())
        })
    }
}
