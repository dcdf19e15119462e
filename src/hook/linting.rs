//! The linters' turn: once an agent's edits have settled, each runs once for all of them.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use super::ledger::{Entry, Status};
use super::lint_job::LintJob;
use super::session::Session;
use super::store::Store;
use super::trail::{Owner, Step};
use super::version::Version;
use crate::config::linter::Linter;
use crate::finding::Finding;
use crate::lint::baseline::{self, Baseline};
use crate::lint::blame::{self, Change};
use crate::lint::{self, ByFile, Checker, Run};
use crate::project::Project;
use crate::stats::Stats;
use crate::text::{Text, count, digest};
use crate::{files, platform, state};

/// One agent's jobs in one project, and the change that they make to the work tree as it is now.
struct Turn<'a> {
    store: &'a Store,
    project: &'a Project,
    owner: &'a Owner,
    jobs: Vec<&'a LintJob>,
    change: Change,
    /// The steps that each job's file does not hold.
    absent: BTreeMap<&'a Path, Vec<Step>>,
    stamps: Vec<u64>,
    last_edit_id: u64,
}

/// Runs the linters for the oldest job that is ready, and for all others of the same agent and project.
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
            let Ok(now) = files::read(&trail.file).map(Text::new) else {
                absent.insert(&*trail.file, trail.steps.clone());
                continue;
            };
            let Some(undone) = trail.undo(store, &now) else { continue };
            if let Some(before) = undone.before {
                change.add(&trail.file, Some(before).filter(|before| !before.bytes().is_empty()));
            }
            absent.insert(&trail.file, undone.absent);
        }
        Self { store, project, owner, jobs, change, absent, stamps, last_edit_id: session.last_edit_id }
    }

    /// Whether the work tree is still the one that the change was worked out from.
    fn is_undisturbed(&self, session: &Session) -> bool {
        let stamps = self.jobs.iter().map(|job| platform::stamp(&job.trail.file));
        session.last_edit_id == self.last_edit_id && stamps.eq(self.stamps.iter().copied())
    }

    /// Returns the changed files that the linter stopped short of.
    fn run(&self, linter: &Linter, seen: &Session) -> io::Result<Vec<PathBuf>> {
        let is_covered = |file: &&Path| self.project.is_checked_by(linter, file);
        let changed: Vec<_> = self.change.earlier_texts().map(|(file, _)| file).filter(is_covered).collect();
        let is_recheck = self.jobs.iter().any(|job| job.is_recheck);
        if changed.is_empty() && !is_recheck {
            return Ok(Vec::new());
        }
        // An edit in one file may mend a finding in another.
        let reported = self.entries(seen, linter).map(|entry| &*entry.file).filter(|file| file.exists());
        let paths: Vec<_> = changed.iter().copied().chain(reported).collect::<BTreeSet<_>>().into_iter().collect();
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        match lint::run(Checker { project: self.project, linter, state: &self.store.state }, &paths) {
            Ok(run) => {
                self.judge(linter, &paths, &run)?;
                let is_unchecked =
                    |file: &&Path| !run.stops.is_empty() && (linter.is_project_wide() || !run.checked.has(file));
                Ok(changed.into_iter().filter(is_unchecked).map(Path::to_owned).collect())
            }
            Err(error) => {
                let topic = if error.is::<lint::trust::Untrusted>() { "trust" } else { &linter.name };
                self.notify(topic, &format!("The linter {} did not run: {error:#}.", linter.name))?;
                Ok(Vec::new())
            }
        }
    }

    /// The entries of a linter in this project that may still hold, whichever agent they belong to.
    fn entries<'s>(&self, session: &'s Session, linter: &Linter) -> impl Iterator<Item = &'s Entry> {
        session.ledger.entries.iter().filter(move |entry| {
            entry.root == self.project.root && entry.status != Status::Mended && lint::is_from(linter, &entry.finding)
        })
    }

    fn judge(&self, linter: &Linter, paths: &[&Path], run: &Run) -> io::Result<()> {
        let (state, project) = (&self.store.state, self.project);
        let name = digest(format!("{} {:?} {:?} {:?}", self.store.key, self.owner.agent, project.root, linter.command));
        let baseline = Baseline::load(state, &name);
        let seen = self.store.read().unwrap_or_default();
        let (confirmed, unknown) = confirm(self.entries(&seen, linter).collect(), &run.found);
        let mut suspects = unknown;
        for (file, findings) in &mut suspects {
            let news = baseline.news(file, &run.found[file]);
            // The parser has said it, and sooner.
            findings.retain(|finding| news.contains(finding) && !seen.ledger.has_open_syntax_error(file));
        }
        let mut blame =
            blame::judge(Checker { project, linter, state }, paths, &run.found, suspects.clone(), &self.change);
        if let Some(doubt) = &blame.doubt {
            // What is left to go by is the last run.
            let (comparable, others): (ByFile, ByFile) =
                suspects.into_iter().partition(|(file, _)| baseline.covers(file));
            blame.caused.extend(comparable);
            if others.iter().any(|(file, findings)| findings.len() > blame.caused[file].len()) {
                let notice = format!(
                    "The linter {} has findings that may or may not stem from Claude's edits: {doubt}.",
                    linter.name
                );
                self.notify(&format!("{} doubt", linter.name), &notice)?;
            }
        }
        state.log(&format!("{}: {}", linter.name, count(blame.caused.values().flatten().count(), "new message")));
        if self.record(linter, run, &confirmed, &blame.caused)? {
            baseline.save(state, &name, run)?;
        }
        Ok(())
    }

    /// Brings the ledger in line with a run. Returns whether the work tree stood still during it.
    fn record(&self, linter: &Linter, run: &Run, confirmed: &Confirmed, caused: &ByFile) -> io::Result<bool> {
        let now = state::now();
        let mut versions: BTreeMap<&Path, Version> = BTreeMap::new();
        let caused: Vec<_> = caused.iter().flat_map(|(file, all)| all.iter().map(move |it| (&**file, it))).collect();
        let mut place = |file, finding: &Finding| {
            let read = || Version::new(self.project, file, Text::new(files::read(file).unwrap_or_default()), now);
            let version = versions.entry(file).or_insert_with(read);
            version.place(finding, finding.line.min(version.text.line_count()), false)
        };
        let moves: BTreeMap<_, _> = confirmed.iter().map(|(id, file, it)| (*id, (it, place(&**file, it)))).collect();
        let new: Vec<_> = caused.into_iter().map(|(file, finding)| (file, finding, place(file, finding))).collect();

        let mut fixed = Vec::new();
        let is_undisturbed = self.store.update(|session| {
            session.revision += 1;
            let gone: Vec<_> = self
                .entries(session, linter)
                .filter(|entry| !moves.contains_key(&entry.id) && run.checked.has(&entry.file))
                .map(|entry| (entry.id, entry.status))
                .collect();
            // An entry that went when someone else changed the files may come back with them.
            let is_agents_doing = !self.change.is_empty() && !self.jobs.iter().any(|job| job.is_recheck);
            for (id, status) in gone {
                if is_agents_doing && status != Status::Withdrawn {
                    fixed.extend(session.ledger.mend(id, now));
                } else if let Some(entry) = session.ledger.get(id) {
                    entry.set_status(Status::Withdrawn, now);
                }
            }
            for (id, (finding, place)) in moves {
                let Some(entry) = session.ledger.get(id) else { continue };
                session.watch.rely_on(&entry.file, &place.text);
                entry.finding = Finding { line_text: String::new(), ..finding.clone() };
                entry.open_at(place);
            }
            let owner = self.present_owner(session);
            let entry = |(file, finding, place)| {
                Entry::new(self.last_edit_id, &owner, &self.project.root, file, finding, place)
            };
            session.lint_causes.extend(self.change.earlier_texts().map(|(file, _)| file.to_owned()));
            session.enter(new.into_iter().map(entry).collect());
            report_gaps(session, self.project, linter, run);
            for version in versions.values() {
                self.store.save_text(session, &version.digest, version.text.bytes())?;
            }
            Ok(self.is_undisturbed(session))
        })?;
        Stats::add(&self.store.state, |stats| stats.count_fixed(&fixed));
        Ok(is_undisturbed)
    }

    /// A subagent may have left meanwhile, and its jobs gone to the main agent.
    fn present_owner(&self, session: &Session) -> Owner {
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
        session.revision += 1;
        session.has_run_command = false;
        session.lint_jobs.retain_mut(|job| {
            let is_ours = job.trail.owner == owner && job.trail.root == self.project.root;
            let seen = self.jobs.iter().find(|seen| is_ours && seen.trail.file == job.trail.file);
            let Some(seen) = seen else { return true };
            if !is_undisturbed || job.is_recheck != seen.is_recheck {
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

    fn notify(&self, topic: &str, notice: &str) -> io::Result<()> {
        self.store.state.log(notice);
        self.store.update(|session| {
            session.notices.add(&format!("linter {topic}"), notice);
            Ok(())
        })
    }
}

/// For each entry that a run bears out: its id, its file, and the finding as it reads now.
type Confirmed = Vec<(u64, PathBuf, Finding)>;

/// Pairs entries with findings: first by their lines, then by their words alone. Returns the other findings too.
fn confirm(mut entries: Vec<&Entry>, found: &ByFile) -> (Confirmed, ByFile) {
    let (mut confirmed, mut unknown) = (Vec::new(), found.clone());
    let has_same_line = |entry: &Entry, finding: &Finding| entry.finding.key == finding.key;
    // A line that is still there has not become another one.
    let has_same_words = |entry: &Entry, finding: &Finding| {
        entry.status == Status::Away && baseline::wording(&entry.finding) == baseline::wording(finding)
    };
    for is_same in [&has_same_line as &dyn Fn(&Entry, &Finding) -> bool, &has_same_words] {
        entries.retain(|entry| {
            let Some(findings) = unknown.get_mut(&entry.file) else { return true };
            let alike = findings.iter().enumerate().filter(|(_, finding)| is_same(entry, finding));
            let nearest = alike.min_by_key(|(_, finding)| finding.line.abs_diff(entry.finding.line));
            let Some((index, _)) = nearest else { return true };
            confirmed.push((entry.id, entry.file.clone(), findings.remove(index)));
            false
        });
    }
    (confirmed, unknown)
}

/// Tells the user what was not checked, unless the cause is a finding that the agent gets.
fn report_gaps(session: &mut Session, project: &Project, linter: &Linter, run: &Run) {
    for stop in &run.stops {
        let is_agents =
            |file: &PathBuf| session.ledger.in_file(file).any(|entry| entry.is_serious() && entry.is_open());
        if !stop.file.as_ref().is_some_and(is_agents) {
            let notice = format!("The edits are not checked by {}: {}.", linter.name, stop.reason);
            session.notices.add(&format!("linter {} stop", linter.name), &notice);
        }
    }
    if let Some(file) = run.left_out.first() {
        let file = project.relative(file).display();
        let notice = format!("{file} is not checked by {}: its config leaves the file out.", linter.name);
        session.notices.add(&format!("linter {} gap", linter.name), &notice);
    }
}
