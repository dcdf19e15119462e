//! The parser's turn with a burst. The worker takes it; the hook does where it cannot wait for the worker.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::burst::{Burst, Stage};
use super::lint_job::ChangedLines;
use super::mailbox::Letter;
use super::session::Session;
use super::store::{DAMAGE_NOTICE, Store};
use super::{delivery, summary};
use crate::config::Config;
use crate::finding::Source;
use crate::model::Model;
use crate::pipeline::Analysis;
use crate::project::{Project, admit, git};
use crate::state::{self, State};
use crate::stats::Stats;
use crate::syntax::changes::rebase;
use crate::text::{Text, count, digest};
use crate::{files, platform};

/// A project as the hook uses it. With broken settings the parser still runs, but nothing is sent.
pub struct Setup {
    pub project: Project,
    pub model: Option<Model>,
    pub problem: Option<String>,
}

impl Setup {
    pub fn open(root: &Path, state: &State) -> Self {
        let (project, model) = match Project::open(root) {
            Ok(project) => {
                let model = project.model(state);
                (project, model)
            }
            Err(error) => (Project::with_config(root, Config::default()), Err(error)),
        };
        let problem =
            model.as_ref().err().map(|error| format!("The model is not asked until this is fixed: {error:#}."));
        let mut model = model.ok();
        model.iter_mut().for_each(|model| model.max_shown = summary::MAX_FINDINGS);
        Self { project, model, problem }
    }
}

/// Why a burst ends without an analysis.
pub struct Dropped {
    reason: String,
    notice: Option<String>,
}

pub struct Examined {
    /// Where the file is now.
    pub file: PathBuf,
    pub analysis: Analysis,
    pub cache_hits: usize,
    /// Set if a linter is to check the file.
    to_lint: Option<ChangedLines>,
}

/// Analyses the agent's own changes in the file as it is now.
pub fn analyze(store: &Store, burst: &Burst, setup: &Setup) -> Result<Examined, Dropped> {
    let quietly = |reason: &str| Dropped { reason: reason.to_owned(), notice: None };
    let loudly = |reason: &str| Dropped {
        notice: Some(format!("{} is not analysed: {reason}.", burst.file.display())),
        ..quietly(reason)
    };
    let file = locate(burst).ok_or_else(|| quietly("it is gone"))?;
    let relative = setup.project.relative(&file);
    if let Some(reason) = admit::secret(&file).or(admit::by_path(relative)).or_else(|| setup.project.exclusion(&file)) {
        return Err(quietly(reason));
    }
    let now = Text::new(files::read(&file).map_err(|error| loudly(&error.to_string()))?);
    let language = setup.project.language(&file, now.bytes(), false).map_err(|refusal| quietly(refusal.reason))?;
    let before = baseline(store, burst, &now)
        .ok_or_else(|| Dropped { notice: Some(DAMAGE_NOTICE.to_owned()), ..quietly("its saved text is damaged") })?;
    let is_linted = setup.project.linters_of(&file).next().is_some();
    let to_lint = is_linted.then(|| ChangedLines::between(&before, &now));
    let analysis = setup.project.analyze(&file, language, Some(before), now, setup.model.as_ref());
    let mut analysis = analysis.map_err(|error| loudly(&error.to_string()))?;
    let cache_hits = setup.model.as_ref().map_or(0, |model| analysis.recall(model));
    Ok(Examined { file, analysis, cache_hits, to_lint })
}

/// The burst's file, under its new name if it was renamed within the project.
fn locate(burst: &Burst) -> Option<PathBuf> {
    const MAX_ENTRIES: usize = 50_000;
    if burst.file.exists() {
        return Some(burst.file.clone());
    }
    let after = &burst.steps.last()?.after;
    let is_same = |path: &PathBuf| {
        path.metadata().is_ok_and(|metadata| platform::file_identity(&metadata) == burst.identity)
            && files::read(path).is_ok_and(|bytes| digest(bytes) == *after)
    };
    ignore::Walk::new(&burst.root).take(MAX_ENTRIES).flatten().map(ignore::DirEntry::into_path).find(is_same)
}

/// The text before the burst, with everyone else's changes since then carried over.
fn baseline(store: &Store, burst: &Burst, now: &Text) -> Option<Text> {
    let carry = |before: Text, base: &Text, theirs: &Text| {
        if base.lines() == theirs.lines() { before } else { rebase(&before, base, theirs) }
    };
    let (first, later) = burst.steps.split_first()?;
    let mut before = match &first.before {
        Some(name) => store.text(name)?,
        None => Text::new(git::file_at(&burst.file, "HEAD").unwrap_or_default()),
    };
    let mut base = store.text(&first.after)?;
    for step in later {
        before = carry(before, &base, &store.text(step.before.as_ref()?)?);
        base = store.text(&step.after)?;
    }
    Some(carry(before, &base, now))
}

/// Moves a burst on as far as the parser can. Returns the model if it will be needed.
pub fn examine(store: &Store, seen: &Burst) -> io::Result<Option<Model>> {
    let setup = Setup::open(&seen.root, &store.state);
    let outcome = analyze(store, seen, &setup);
    let until = seen.deadline(setup.project.config.hook);
    let is_due = seen.is_settled || !(seen.last_edit..until).contains(&state::now());
    let needs_model = outcome.as_ref().is_ok_and(|examined| !examined.analysis.parts.is_empty());
    let fixed = fixed_findings(store, seen, &setup.project);
    store.update(|session| {
        if let Some(problem) = &setup.problem {
            session.notify(&digest(problem), problem.clone());
        }
        for letter in fixed.iter().filter(|letter| session.mark_fixed(letter)).collect::<Vec<_>>() {
            Stats::add(&store.state, |stats| stats.checks.entry(letter.finding.check).or_default().fixed += 1);
        }
        if let Some(examined) =
            outcome.as_ref().ok().filter(|it| is_due && !it.analysis.is_broken() && session.unchanged(seen).is_some())
        {
            examined
                .to_lint
                .iter()
                .for_each(|changed| session.queue_linting(seen, &examined.file, changed.clone(), state::now()));
        }
        let Some(burst) = session.unchanged(seen) else { return Ok(()) };
        match &outcome {
            Ok(examined) if examined.analysis.is_broken() => {
                burst.stage = Stage::Broken;
                let round = burst.round;
                post(session, seen.id, examined, |letter| letter.early = Some(round).filter(|_| !letter.is_inherited));
                store.state.log(&format!("{}: it does not parse", seen.file.display()));
            }
            Ok(_) if !is_due => burst.stage = Stage::Open { until },
            Ok(examined) if needs_model => {
                burst.stage = Stage::Queued;
                post(session, seen.id, examined, Letter::hold_if_minor);
            }
            outcome => finish(session, &store.state, seen.id, outcome),
        }
        Ok(())
    })?;
    Ok(setup.model.filter(|_| needs_model))
}

/// The findings shown for a burst's file that are no longer in it.
fn fixed_findings(store: &Store, burst: &Burst, project: &Project) -> Vec<Letter> {
    let mut shown = store.read().map(|session| session.shown).unwrap_or_default();
    shown.retain(|letter| letter.file == burst.file);
    let current = delivery::still_there(&shown, &burst.file, || project);
    shown.into_iter().zip(current).filter(|(_, current)| current.is_none()).map(|(letter, _)| letter).collect()
}

/// Puts an analysis in its agent's mailbox, in place of the burst's earlier findings.
fn post(session: &mut Session, id: u64, examined: &Examined, adjust: impl Fn(&mut Letter)) {
    let Some(burst) = session.bursts.iter().find(|burst| burst.id == id).cloned() else { return };
    let digest = digest(examined.analysis.text.bytes());
    let mailbox = &mut session.agent(&burst.agent).mailbox;
    mailbox
        .letters
        .retain(|letter| letter.burst != id || letter.digest == digest || letter.finding.source == Source::Linter);
    for finding in &examined.analysis.findings {
        let mut letter = Letter::new(&examined.file, &burst.root, &digest, finding, id, burst.is_inherited);
        adjust(&mut letter);
        mailbox.post(letter);
    }
}

/// Ends a burst, and lets out all that it found.
pub fn finish(session: &mut Session, state: &State, id: u64, outcome: &Result<Examined, Dropped>) {
    let result = match outcome {
        Ok(examined) => {
            post(session, id, examined, Letter::hold_if_minor);
            let unreviewed = examined.analysis.unreviewed.as_ref().map(|reason| format!("; not reviewed: {reason}"));
            format!("{}{}", count(examined.analysis.findings.len(), "finding"), unreviewed.unwrap_or_default())
        }
        Err(Dropped { reason, notice }) => {
            if let Some(notice) = notice {
                session.notify(&digest(notice), notice.clone());
            }
            format!("skipped: {reason}")
        }
    };
    let Some(index) = session.bursts.iter().position(|burst| burst.id == id) else { return };
    let burst = session.bursts.remove(index);
    session.release_if_done(&burst.agent, id);
    state.log(&format!("{}: {}, {result}", burst.file.display(), count(burst.edits, "edit")));
    Stats::add(state, |stats| {
        stats.edits += burst.edits;
        stats.bursts += 1;
        stats.last_burst = Some(state::now());
        stats.cache_hits += outcome.as_ref().map_or(0, |examined| examined.cache_hits);
    });
}

/// Gives the parser its turn with each of a session's bursts that `wanted` picks.
pub fn examine_all(store: &Store, wanted: impl Fn(&Burst) -> bool) -> io::Result<()> {
    let bursts = store.read().map(|session| session.bursts).unwrap_or_default();
    bursts
        .iter()
        .filter(|burst| burst.needs_parser(state::now()) && wanted(burst))
        .try_for_each(|burst| examine(store, burst).map(drop))
}

/// Does [`examine_all`], but returns after `limit` even if a file is still being parsed.
pub fn examine_in_time(store: &Store, limit: Duration, wanted: impl Fn(&Burst) -> bool + Send + 'static) {
    let (store, (done, ended)) = (store.clone(), std::sync::mpsc::channel());
    std::thread::spawn(move || done.send(examine_all(&store, wanted)));
    // What is left over stays queued for the worker.
    let _ = ended.recv_timeout(limit);
}
