//! A settled burst as a whole: its minor findings, and what is left to ask the model.

use std::io;

use super::burst::Burst;
use super::following;
use super::ledger::{Entry, Heard, Hold};
use super::parsing::Dropped;
use super::session::Session;
use super::setup::Setup;
use super::store::Store;
use super::tracking::{Author, Tracker};
use super::trail::{Step, Undone};
use super::version::Version;
use crate::base::files;
use crate::base::text::{Text, count};
use crate::pipeline::{Analysis, UNRATED};
use crate::rules::Finding;
use crate::rules::Source;
use crate::state::stats::Stats;
use crate::state::{self, State};

pub enum Outcome {
    Examined(Box<Examined>),
    /// There is nothing to look at until the file changes, for this reason.
    NotNow(&'static str),
    Dropped(Dropped),
}

pub struct Examined {
    pub analysis: Analysis,
    version: Version,
    /// The steps that the file did not hold.
    absent: Vec<Step>,
    cache_hits: usize,
}

impl Examined {
    /// The tokens that the model has yet to read and write.
    pub fn cost(&self) -> usize {
        self.analysis.parts.iter().map(|part| part.cost).sum()
    }
}

/// Moves each settled burst on as far as the parser can, and then each settled change.
pub fn examine_settled(store: &Store) -> io::Result<()> {
    loop {
        // A file that was renamed a moment ago must not pass for one that is gone.
        super::parsing::refresh(store)?;
        let Some(seen) = store.read() else { return Ok(()) };
        let Some(burst) = seen.settled_bursts(state::now()).next() else {
            if super::crosscheck::take_turn(store, &seen)? {
                continue;
            }
            return Ok(());
        };
        let mut setup = Setup::open(&burst.trail.root, &store.state);
        setup.serve(&seen, &burst.trail.owner.agent);
        let outcome = analyze(store, burst, &setup);
        conclude(store, &seen, burst, &outcome, |session| setup.report_problem(session))?;
    }
}

/// Analyses the agent's own changes in the file as it is now.
pub fn analyze(store: &Store, burst: &Burst, setup: &Setup) -> Outcome {
    let (project, file, time) = (&setup.project, &burst.trail.file, state::now());
    if let Err(refusal) = project.admit_path(file) {
        return Outcome::Dropped(Dropped::quietly(refusal));
    }
    let now = match files::read(file) {
        Ok(bytes) => Text::new(bytes),
        Err(_) if !file.exists() => return Outcome::NotNow("it is gone"),
        Err(error) => return Outcome::Dropped(Dropped::loudly(file, error)),
    };
    let language = match project.admit_content(file, now.bytes(), false) {
        Ok(language) => language,
        Err(refusal) => return Outcome::Dropped(Dropped::quietly(refusal)),
    };
    let Some(Undone { before, absent }) = burst.trail.undo(store, &now) else {
        return Outcome::Dropped(Dropped::damaged());
    };
    if before.is_none() {
        return Outcome::NotNow("the edits are no longer in it");
    }
    let mut analysis =
        match project.analyze(file, language, before, now.clone(), setup.model.as_ref()) {
            Ok(analysis) if analysis.is_broken() => return Outcome::NotNow("it does not parse"),
            Ok(analysis) => analysis,
            Err(error) => return Outcome::Dropped(Dropped::loudly(file, error)),
        };
    let cache_hits = setup.model.as_ref().map_or(0, |model| analysis.recall(model));
    Outcome::Examined(Box::new(Examined {
        analysis,
        version: Version::new(project, file, now, time),
        absent,
        cache_hits,
    }))
}

/// Enters what was found and moves the burst on, unless the session has changed since it was
/// `seen`.
pub fn conclude(
    store: &Store,
    seen: &Session,
    burst: &Burst,
    outcome: &Outcome,
    prepare: impl FnOnce(&mut Session),
) -> io::Result<bool> {
    let postings = match outcome {
        Outcome::Examined(examined) => postings(store, seen, burst, examined),
        _ => Vec::new(),
    };
    store.commit(seen, |session| {
        prepare(session);
        post(session, postings);
        move_on(session, &store.state, burst.id, outcome);
        match outcome {
            Outcome::Examined(examined) => {
                store.save_text(session, &examined.version.digest, examined.version.text.bytes())
            }
            _ => Ok(()),
        }
    })
}

/// A finding, and the id of the entry that the ledger has for it already.
struct Posting {
    entry: Entry,
    known: Option<u64>,
}

fn postings(store: &Store, session: &Session, burst: &Burst, examined: &Examined) -> Vec<Posting> {
    let Examined { analysis, version, .. } = examined;
    let trail = &burst.trail;
    // Each edit has had its own say on these, unless a syntax error was in the way.
    let is_said = |finding: &Finding| {
        finding.rule.is_serious() && finding.rule.source() == Source::Parser && !burst.was_broken
    };
    let findings: Vec<_> = analysis.findings.iter().filter(|finding| !is_said(finding)).collect();

    let mut tracker = Tracker::new(store, version);
    let mut known = Vec::new();
    for entry in following::tracked(session, &trail.file) {
        if findings.iter().any(|finding| finding.key == entry.finding.key) {
            known.extend(
                tracker
                    .find(&entry.finding, &entry.place, Author::Unknown)
                    .map(|place| (entry, place.line)),
            );
        }
    }
    let posting = |finding: &Finding| {
        let is_same = |(entry, line): &&(&Entry, usize)| {
            entry.finding.key == finding.key && *line == finding.line
        };
        let entry = Entry {
            hold: if finding.rule.is_serious() { Hold::None } else { Hold::Burst },
            ..Entry::new(
                burst.id,
                &trail.owner,
                &trail.root,
                &trail.file,
                finding,
                version.place_of(finding),
            )
        };
        Posting { entry, known: known.iter().find(is_same).map(|(entry, _)| entry.id) }
    };
    findings.into_iter().map(posting).collect()
}

fn post(session: &mut Session, postings: Vec<Posting>) {
    let mut new = Vec::new();
    for Posting { entry, known } in postings {
        match known.and_then(|id| session.ledger.get(id)) {
            None => new.push(entry),
            Some(old) if old.finding.suggestion.is_none() && entry.finding.suggestion.is_some() => {
                old.finding.suggestion = entry.finding.suggestion;
                old.has_sequel = old.heard != Heard::Nothing;
            }
            Some(_) => {}
        }
    }
    session.enter(new);
}

fn move_on(session: &mut Session, state: &State, id: u64, outcome: &Outcome) {
    if let Outcome::Dropped(dropped) = outcome {
        dropped.tell(session);
    }
    if let Outcome::Examined(examined) = outcome
        && examined.analysis.unreviewed.as_deref() == Some(UNRATED)
    {
        session.notices.add_once(&format!("Edits are not reviewed by the model: {UNRATED}."));
    }
    let Some(burst) = session.burst(id) else { return };
    let subject =
        format!("{}: {}", burst.trail.file.display(), count(burst.trail.steps.len(), "edit"));
    let (result, absent, cache_hits) = match outcome {
        Outcome::NotNow(reason) => {
            state.log(&format!("{subject}, set aside: {reason}"));
            return burst.park();
        }
        Outcome::Examined(examined) if !examined.analysis.parts.is_empty() => {
            return burst.queue(examined.cost());
        }
        Outcome::Examined(examined) => {
            let mut result = count(examined.analysis.findings.len(), "finding");
            if let Some(reason) = &examined.analysis.unreviewed {
                result += &format!("; not reviewed: {reason}");
            }
            // A later call finds the answers of the earlier ones in the cache, and those saved
            // nothing.
            (
                result,
                examined.absent.clone(),
                if burst.calls() > 1 { 0 } else { examined.cache_hits },
            )
        }
        Outcome::Dropped(dropped) => (format!("skipped: {}", dropped.reason), Vec::new(), 0),
    };
    if absent.is_empty() {
        session.bursts.retain(|burst| burst.id != id);
    } else {
        burst.park_with(absent);
    }
    state.log(&format!("{subject}, {result}"));
    Stats::add(state, |stats| {
        stats.bursts += 1;
        stats.last_burst = Some(state::now());
        stats.cache_hits += cache_hits;
    });
}
