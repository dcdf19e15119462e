//! What one run of a linter does to the ledger: it bears entries out, closes them, and adds what
//! the edits caused.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::ledger::{Entry, Place, Status};
use super::linting::Turn;
use super::session::Session;
use super::version::Version;
use super::watch::Look;
use crate::base::text::{Text, count, digest};
use crate::base::{files, platform};
use crate::config::linter::Linter;
use crate::rules::Check;
use crate::rules::Finding;
use crate::state;
use crate::state::stats::Stats;
use crate::workspace::lint::baseline::{self, Baseline};
use crate::workspace::lint::{self, ByFile, Checker, Run, blame};
use crate::workspace::project::Project;

/// A finding of the run, and the id of its entry if it has one.
struct LinterFinding {
    id: Option<u64>,
    file: PathBuf,
    finding: Finding,
}

/// The entries of a linter in a project that may still hold, whichever agent they belong to.
pub fn entries<'s>(
    session: &'s Session,
    project: &Project,
    linter: &Linter,
) -> impl Iterator<Item = &'s Entry> {
    session.ledger.entries.iter().filter(move |entry| {
        entry.root == project.root
            && entry.status != Status::Mended
            && lint::is_from(linter, &entry.finding)
    })
}

pub fn enter(turn: &Turn, linter: &Linter, paths: &[&Path], run: &Run) -> io::Result<()> {
    let Turn { store, project, owner, .. } = turn;
    let name =
        digest(format!("{} {:?} {:?} {:?}", store.key, owner.agent, project.root, linter.command));
    let baseline = Baseline::load(&store.state, &name);
    let seen = store.read().unwrap_or_default();
    let (mut reported, mut suspects) =
        recognise(entries(&seen, project, linter).collect(), &run.found);
    // Of a syntax error or a broken reference the parser has told already.
    suspects.retain(|file, _| !seen.ledger.has_open_syntax_error(file));
    for (file, findings) in &mut suspects {
        findings.retain(|finding| !seen.ledger.explains(file, finding.line));
    }
    if !turn.change.earlier_texts().any(|(file, _)| baseline.may_have_seen(file)) {
        keep_news(&mut suspects, run, &baseline);
    }
    let caused = caused(turn, linter, paths, (run, &baseline), suspects)?;
    store.state.log(&format!(
        "{}: {}",
        linter.name,
        count(caused.values().flatten().count(), "new message")
    ));
    for (file, findings) in caused {
        reported.extend(findings.into_iter().map(|finding| LinterFinding {
            id: None,
            file: file.clone(),
            finding,
        }));
    }
    let is_undisturbed = record(turn, linter, run, reported)?;
    // Otherwise what a later edit caused could pass for old.
    if is_undisturbed { baseline.save(&store.state, &name, run) } else { Ok(()) }
}

fn keep_news(suspects: &mut ByFile, run: &Run, baseline: &Baseline) {
    for (file, findings) in suspects {
        let news = baseline.news(file, &run.found[file]);
        findings.retain(|finding| news.contains(finding));
    }
}

/// Pairs entries with findings: first by their lines, then by their words alone. Returns the other
/// findings too.
fn recognise(mut entries: Vec<&Entry>, found: &ByFile) -> (Vec<LinterFinding>, ByFile) {
    let (mut reported, mut unknown) = (Vec::new(), found.clone());
    for is_same in [has_same_line, has_same_words] {
        entries.retain(|entry| {
            let Some(findings) = unknown.get_mut(&entry.file) else { return true };
            let alike = findings.iter().enumerate().filter(|(_, finding)| is_same(entry, finding));
            let nearest =
                alike.min_by_key(|(_, finding)| finding.line.abs_diff(entry.finding.line));
            let Some((index, _)) = nearest else { return true };
            reported.push(LinterFinding {
                id: Some(entry.id),
                file: entry.file.clone(),
                finding: findings.remove(index),
            });
            false
        });
    }
    (reported, unknown)
}

fn has_same_line(entry: &Entry, finding: &Finding) -> bool {
    entry.finding.key == finding.key
}

/// A line that is still there has not become another one, so only an entry whose line is away
/// counts.
fn has_same_words(entry: &Entry, finding: &Finding) -> bool {
    entry.status == Status::Away && baseline::wording(&entry.finding) == baseline::wording(finding)
}

fn caused(
    turn: &Turn,
    linter: &Linter,
    paths: &[&Path],
    (run, baseline): (&Run, &Baseline),
    mut suspects: ByFile,
) -> io::Result<ByFile> {
    let checker = Checker { project: turn.project, linter, state: &turn.store.state };
    let mut blame = blame::judge(checker, paths, &run.found, suspects.clone(), &turn.change);
    let Some(doubt) = blame.doubt else { return Ok(blame.caused) };
    // What is left to go by is the last run.
    keep_news(&mut suspects, run, baseline);
    let (comparable, others): (ByFile, ByFile) =
        suspects.into_iter().partition(|(file, _)| baseline.covers(file));
    blame.caused.extend(comparable);
    let has_unjudged =
        others.iter().any(|(file, findings)| findings.len() > blame.caused[file].len());
    // Of a run that stopped, the user hears anyway.
    if has_unjudged && run.halt().is_none() {
        let name = &linter.name;
        let notice = format!(
            "The linter {name} has findings that may or may not stem from Claude's edits: {doubt}."
        );
        turn.notify(&format!("{name} doubt"), &notice)?;
    }
    Ok(blame.caused)
}

/// Returns whether the work tree stood still during the run.
fn record(
    turn: &Turn,
    linter: &Linter,
    run: &Run,
    reported: Vec<LinterFinding>,
) -> io::Result<bool> {
    let Turn { store, project, .. } = turn;
    let mut versions: BTreeMap<PathBuf, Version> = BTreeMap::new();
    let mut placed: Vec<(LinterFinding, Place)> = Vec::new();
    for linter_finding in reported {
        let LinterFinding { file, finding, .. } = &linter_finding;
        let read = || {
            Version::new(
                project,
                file,
                Text::new(files::read(file).unwrap_or_default()),
                state::now(),
            )
        };
        let version = versions.entry(file.clone()).or_insert_with(read);
        let place = version.place(finding, finding.line.min(version.text.line_count()), false);
        placed.push((linter_finding, place));
    }
    let (fixed, is_undisturbed) = store.update(|session| {
        session.revision += 1;
        let fixed = close_the_unseen(session, turn, linter, run, &placed);
        let (owner, mut new) = (turn.present_owner(session), Vec::new());
        for (LinterFinding { id, file, finding }, place) in placed {
            let entry =
                Entry::new(turn.last_edit_id, &owner, &project.root, &file, &finding, place);
            match id.and_then(|id| session.ledger.get(id)) {
                Some(known) => {
                    known.finding = entry.finding;
                    known.open_at(entry.place);
                }
                None => new.push(entry),
            }
        }
        // A linter that rewrites a file must not take that for a reason to run again.
        for (file, version) in &versions {
            let look = Look {
                stamp: Some(platform::stamp(file)),
                digest: Some(version.digest.clone()),
                is_stale: true,
            };
            session.watch.record(file, look);
        }
        session.enter(new);
        session.lint_causes.extend(turn.change.earlier_texts().map(|(file, _)| file.to_owned()));
        report_gaps(session, project, linter, run);
        for version in versions.values() {
            store.save_text(session, &version.digest, version.text.bytes())?;
        }
        Ok((fixed, turn.is_undisturbed(session)))
    })?;
    Stats::add(&store.state, |stats| stats.count_fixed(&fixed));
    Ok(is_undisturbed)
}

/// Returns the checks of the findings that the agent had heard of, and has fixed.
fn close_the_unseen(
    session: &mut Session,
    turn: &Turn,
    linter: &Linter,
    run: &Run,
    placed: &[(LinterFinding, Place)],
) -> Vec<Check> {
    let is_gone = |entry: &&Entry| {
        entry.status != Status::Withdrawn
            && run.has_checked(&entry.file)
            && !placed.iter().any(|(linter_finding, _)| linter_finding.id == Some(entry.id))
    };
    let gone: Vec<_> =
        entries(session, turn.project, linter).filter(is_gone).map(|entry| entry.id).collect();
    let (now, mut fixed) = (state::now(), Vec::new());
    for id in gone {
        // What went when someone else changed the files may come back with them.
        if turn.change.is_empty() || turn.is_recheck() {
            session.ledger.withdraw(id, now);
        } else {
            fixed.extend(session.ledger.mend(id, now));
        }
    }
    fixed
}

/// Tells the user what was not checked, unless the cause is a finding that the agent gets.
fn report_gaps(session: &mut Session, project: &Project, linter: &Linter, run: &Run) {
    let name = &linter.name;
    for stop in &run.stops {
        let is_agents =
            |file: &PathBuf| session.ledger.in_file(file).any(|it| it.is_serious() && it.is_open());
        if !stop.file.as_ref().is_some_and(is_agents) {
            let notice = format!("The edits are not checked by {name}: {}.", stop.reason);
            session.notices.add(&format!("linter {name} stop"), &notice);
        }
    }
    if let Some(file) = run.left_out.first() {
        let file = project.relative(file).display();
        let notice = format!("{file} is not checked by {name}: its config leaves the file out.");
        session.notices.add(&format!("linter {name} gap"), &notice);
    }
}
