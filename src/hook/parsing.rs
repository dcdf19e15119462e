//! The parser's turn with an edit: what it brought in and what it mended, judged on its own two
//! texts.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::following;
use super::ledger::{Entry, Hold, Place, Status};
use super::session::Session;
use super::setup::Setup;
use super::store::{DAMAGE_NOTICE, Store};
use super::tracking::{Author, Tracker};
use super::trail::{Edit, Step, Trail};
use super::version::Version;
use crate::base::text::Text;
use crate::rules::Check;
use crate::rules::Finding;
use crate::state::stats::Stats;
use crate::syntax::changes::Changes;
use crate::workspace::crosscheck;
use crate::workspace::project::{Project, git};

/// Why an edit or a burst ends without an analysis.
pub struct Dropped {
    pub reason: String,
    pub notice: Option<String>,
}

impl Dropped {
    pub fn quietly(reason: impl ToString) -> Self {
        Self { reason: reason.to_string(), notice: None }
    }

    pub fn loudly(file: &std::path::Path, reason: impl ToString) -> Self {
        let reason = reason.to_string();
        Self { notice: Some(format!("{} is not analysed: {reason}.", file.display())), reason }
    }

    pub fn damaged() -> Self {
        Self {
            notice: Some(DAMAGE_NOTICE.to_owned()),
            ..Self::quietly("its saved text is damaged")
        }
    }

    pub fn tell(&self, session: &mut Session) {
        if let Some(notice) = &self.notice {
            session.notices.add_once(notice);
        }
    }
}

struct Judged {
    before: Version,
    after: Version,
    /// What became of the entries that the file had, by their ids.
    fates: Vec<(u64, Fate)>,
    new: Vec<Entry>,
    changes_code: bool,
}

enum Fate {
    Stays(Place),
    Mended,
    /// It was gone before the edit, so it is news again.
    WrittenAgain(Place),
}

/// Brings the ledger up to the edits and the work tree. Returns a project in which code was
/// changed, if any.
pub fn catch_up(store: &Store) -> io::Result<Option<PathBuf>> {
    let mut changed = None;
    while let Some(session) = store.read().filter(Session::needs_parser) {
        match session.edits.first() {
            Some(edit) if parse(store, &session, edit)? => changed = Some(edit.root.clone()),
            Some(_) => {}
            None => following::follow(store, &session)?,
        }
    }
    Ok(changed)
}

/// Looks which files have changed, and catches up.
pub fn refresh(store: &Store) -> io::Result<()> {
    store.update(|session| {
        session.watch.notice_changes(crate::base::platform::stamp);
        Ok(())
    })?;
    catch_up(store).map(drop)
}

/// Does some work, but returns after `limit` even if a file is still being parsed. The worker does
/// the rest.
pub fn in_time(
    store: &Store,
    limit: Duration,
    work: fn(&Store) -> io::Result<()>,
) -> io::Result<()> {
    let own = store.clone();
    crate::base::process::in_time(limit, move || work(&own)).unwrap_or_else(|| {
        store.update(|session| {
            session.is_slow_to_parse = session.needs_parser();
            Ok(())
        })
    })
}

/// Returns whether the edit changed code, which the model will be asked about.
fn parse(store: &Store, seen: &Session, edit: &Edit) -> io::Result<bool> {
    let setup = Setup::open(&edit.root, &store.state);
    let outcome = judge(store, seen, edit, &setup.project);
    let changes_code = outcome.as_ref().is_ok_and(|judged| judged.changes_code);
    let mut fixed = Vec::new();
    let is_stored = store.commit(seen, |session| {
        session.edits.retain(|waiting| waiting.id != edit.id);
        setup.report_problem(session);
        match outcome {
            Ok(judged) => fixed = record(store, session, edit, judged, &setup.project)?,
            Err(dropped) => {
                dropped.tell(session);
                store.state.log(&format!(
                    "{}: 1 edit, skipped: {}",
                    edit.file.display(),
                    dropped.reason
                ));
            }
        }
        session.is_slow_to_parse &= session.needs_parser();
        Ok(())
    })?;
    if is_stored {
        Stats::add(&store.state, |stats| {
            stats.edits += 1;
            stats.count_fixed(&fixed);
        });
    }
    Ok(changes_code)
}

fn judge(
    store: &Store,
    session: &Session,
    edit: &Edit,
    project: &Project,
) -> Result<Judged, Dropped> {
    project.admit_path(&edit.file).map_err(Dropped::quietly)?;
    let before = match &edit.before {
        Some(name) => store.text(name),
        None => Some(Text::new(git::file_at(&edit.file, "HEAD").unwrap_or_default())),
    };
    let (before, after) = before.zip(store.text(&edit.after)).ok_or_else(Dropped::damaged)?;
    let [before, after] =
        [before, after].map(|text| Version::new(project, &edit.file, text, edit.time));
    let old = before.parsed().map_err(|error| Dropped::loudly(&edit.file, error))?;
    let new = after.parsed().map_err(|error| Dropped::loudly(&edit.file, error))?;
    let changes = Changes::between(Some(&old.outline), &new.outline);
    let mut findings = new.introduced(old, &changes, &after.policy);

    let (mut in_before, mut in_after) = (Tracker::new(store, &before), Tracker::new(store, &after));
    let (mut fates, mut absent) = (Vec::new(), Vec::new());
    // What was in a removed file may have moved with it, and is followed there.
    let tracked =
        if edit.is_removal { Vec::new() } else { following::tracked(session, &edit.file) };
    for entry in tracked {
        let Some(place) = in_before.find(&entry.finding, &entry.place, Author::Unknown) else {
            absent.push(entry);
            continue;
        };
        in_after.know(&before);
        match in_after.find(&entry.finding, &place, Author::Agent) {
            Some(place) => fates.push((entry.id, Fate::Stays(place))),
            // The agent's syntax error may have hidden its next one, or only have moved.
            None if entry.finding.rule.check == Check::Syntax => {
                findings.extend(
                    new.unmatched(old, &changes)
                        .into_iter()
                        .filter(|it| it.rule.check == Check::Syntax),
                );
                fates.push((entry.id, Fate::Mended));
            }
            None => fates.push((entry.id, Fate::Mended)),
        }
    }
    findings.sort_by_key(Finding::position);
    findings
        .retain(|finding| finding.rule.is_serious() && !in_after.is_claimed(finding, finding.line));
    findings.dedup_by(|a, b| a.key == b.key && a.line == b.line);
    for entry in absent.into_iter().filter(|entry| !entry.is_linters()) {
        let Some(place) = in_after.find(&entry.finding, &entry.place, Author::Unknown) else {
            continue;
        };
        let found =
            findings.iter().position(|it| it.key == entry.finding.key && it.line == place.line);
        if let Some(index) = found {
            findings.remove(index);
        } else if place.is_provable {
            continue;
        }
        fates.push((
            entry.id,
            if entry.is_serious() { Fate::WrittenAgain(place) } else { Fate::Stays(place) },
        ));
    }
    let new =
        findings.iter().map(|finding| entry_of(edit, finding, after.place_of(finding))).collect();
    Ok(Judged { before, after, fates, new, changes_code: !changes.code.is_empty() })
}

fn entry_of(edit: &Edit, finding: &Finding, place: Place) -> Entry {
    Entry {
        hold: Hold::Round(edit.round),
        ..Entry::new(edit.id, &edit.owner, &edit.root, &edit.file, finding, place)
    }
}

/// Returns the checks of the findings that the agent had heard of, and has fixed.
fn record(
    store: &Store,
    session: &mut Session,
    edit: &Edit,
    judged: Judged,
    project: &Project,
) -> io::Result<Vec<Check>> {
    let Judged { before, after, fates, new, .. } = judged;
    let mut fixed = Vec::new();
    for (id, fate) in fates {
        let Some(entry) = session.ledger.get(id) else { continue };
        match fate {
            Fate::Stays(place) => entry.open_at(place),
            // Only its linter can tell whether a changed line is a mended one.
            Fate::Mended if entry.is_linters() => entry.set_status(Status::Away, edit.time),
            Fate::Mended => fixed.extend(session.ledger.mend(id, edit.time)),
            Fate::WrittenAgain(place) => {
                *entry = Entry { id, ..entry_of(edit, &entry.finding, place) }
            }
        }
    }
    session.enter(new);
    session.watch.expect(&edit.file, &after.digest);

    let step = Step { before: before.digest.clone(), after: after.digest.clone() };
    if project.linters_of(&edit.file).next().is_some() {
        session.lint_job(Trail::start(edit), edit.time).trail.push(step.clone(), edit.time);
    }
    if crosscheck::is_wanted(project, &edit.file) {
        session.footprints.add(edit, step.clone());
    }
    if !edit.is_removal {
        session.extend_burst(edit, step, project.config.hook).was_broken |= after.is_broken();
    }
    store.save_text(session, &before.digest, before.text.bytes())?;
    Ok(fixed)
}
