//! The linters' turn: once an agent's edits have settled, each runs once for all of them.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use super::lint_job::LintJob;
use super::mailbox::Letter;
use super::store::Store;
use crate::config::linter::Linter;
use crate::finding::{Finding, Source};
use crate::lint::baseline::Baseline;
use crate::lint::{self, ByFile};
use crate::project::Project;
use crate::text::{count, digest};
use crate::{files, state};

/// Runs the linters for the oldest job that is ready, and for all others of the same agent and project.
pub fn take_turn(store: &Store) -> io::Result<()> {
    let Some(session) = store.read() else { return Ok(()) };
    let Some(first) = session.ready_lint_job(state::now()) else { return Ok(()) };
    let jobs: Vec<_> =
        session.lint_jobs.iter().filter(|job| job.agent == first.agent && job.root == first.root).cloned().collect();
    // Whoever opens a broken config for the parser tells the user.
    if let Ok(project) = Project::open(&first.root) {
        project.config.linters.iter().try_for_each(|linter| run(store, &project, linter, &jobs))?;
    }
    store.update(|session| {
        session.finish_linting(&jobs);
        Ok(())
    })
}

fn run(store: &Store, project: &Project, linter: &Linter, jobs: &[LintJob]) -> io::Result<()> {
    let edited =
        jobs.iter().map(|job| &*job.file).filter(|file| linter.covers(project.relative(file)) && file.exists());
    let paths: Vec<_> = edited.collect::<BTreeSet<_>>().into_iter().collect();
    if paths.is_empty() {
        return Ok(());
    }
    let found = match lint::run(project, linter, &paths, &store.state) {
        Ok(found) => found,
        Err(error) => {
            let notice = format!("The linter {} did not run: {error:#}.", linter.name);
            let topic = if error.is::<lint::trust::Untrusted>() { "trust" } else { &linter.name };
            store.state.log(&notice);
            return store.update(|session| {
                session.notify(&format!("linter {topic}"), notice);
                Ok(())
            });
        }
    };
    let baseline = Baseline::load(&store.state, &project.root, linter);
    let news: Vec<_> = found.iter().map(|(file, findings)| (file, news(&baseline, file, findings, jobs))).collect();
    store.state.log(&format!(
        "{}: {}",
        linter.name,
        count(news.iter().map(|(_, (_, new))| new.len()).sum(), "new message")
    ));
    store.update(|session| {
        // A subagent may have left meanwhile, and its jobs gone to the main agent.
        let current =
            |job: &LintJob| session.lint_jobs.iter().find(|current| current.burst == job.burst).unwrap_or(job).clone();
        let jobs: Vec<_> = jobs.iter().map(current).collect();
        let mailbox = &mut session.agent(&jobs[0].agent).mailbox;
        mailbox.letters.retain(|letter| !is_withdrawn(letter, linter, &paths, &found));
        for (file, (digest, findings)) in &news {
            let job = jobs.iter().rfind(|job| job.file == **file).unwrap_or(&jobs[0]);
            for finding in findings {
                mailbox.post(Letter::new(file, &job.root, digest, finding, job.burst, job.is_inherited));
            }
        }
        Ok(())
    })?;
    baseline.save(&store.state, &project.root, linter, &paths, &found)
}

/// The file's digest, and what is new in it: since the last run, or else on the changed lines.
fn news(baseline: &Baseline, file: &Path, findings: &[Finding], jobs: &[LintJob]) -> (String, Vec<Finding>) {
    let current = digest(files::read(file).unwrap_or_default());
    let is_changed = |finding: &&Finding| jobs.iter().any(|job| job.file == file && job.has_changed(finding, &current));
    let new = baseline.news(file, findings).unwrap_or_else(|| findings.iter().filter(is_changed).cloned().collect());
    (current, new)
}

/// Whether a letter that still waits is about something that this linter no longer says.
fn is_withdrawn(letter: &Letter, linter: &Linter, checked: &[&Path], found: &ByFile) -> bool {
    letter.finding.source == Source::Linter
        && letter.finding.message.starts_with(&format!("{}: ", linter.name))
        && (linter.is_project_wide() || checked.contains(&&*letter.file))
        && !found
            .get(&letter.file)
            .is_some_and(|findings| findings.iter().any(|finding| finding.key == letter.finding.key))
}
