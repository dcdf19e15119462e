//! Judges an agent's footprints as one change, once all its edits have settled.
//!
//! Such findings are not followed from text to text as others are. Each turn finds them all anew.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use super::ledger::{Entry, Heard, Hold, Place, Status};
use super::parsing;
use super::session::Session;
use super::store::Store;
use super::trail::Owner;
use super::watch::Look;
use crate::base::files;
use crate::base::text::Text;
use crate::rules::Check;
use crate::state;
use crate::state::stats::Stats;
use crate::workspace::change::Change;
use crate::workspace::crosscheck;
use crate::workspace::project::Project;
use crate::workspace::references::MAX_NAMED_PLACES;

/// The parser's catching up, and a turn if an agent cannot hear its news without one.
pub fn catch_up(store: &Store) -> io::Result<()> {
    parsing::catch_up(store)?;
    let is_awaited = |session: &Session| {
        session.ready_to_crosscheck().is_some_and(|agent| session.has_news_to_confirm(agent))
    };
    store.read().filter(is_awaited).map_or(Ok(()), |session| take_turn(store, &session).map(drop))
}

/// Returns whether there was an agent whose footprints were ready.
pub fn take_turn(store: &Store, seen: &Session) -> io::Result<bool> {
    let Some(agent) = seen.ready_to_crosscheck() else { return Ok(false) };
    let own = seen.footprints.trails.iter().filter(|trail| trail.owner.agent == *agent);
    let roots: BTreeSet<_> = own.map(|trail| &*trail.root).collect();
    let mut found = Vec::new();
    for root in roots {
        found.extend(judge(store, seen, agent, root));
    }
    let looks: BTreeMap<_, _> =
        found.iter().map(|it| (it.file.clone(), Look::at(&it.file).0)).collect();
    let mut fixed = Vec::new();
    store.commit(seen, |session| {
        if session.footprints.set_judged(agent, &seen.footprints) {
            fixed = enter(session, agent, found);
            for (file, look) in looks {
                session.watch.record_if_new(file, look);
            }
        }
        Ok(())
    })?;
    if !fixed.is_empty() {
        Stats::add(&store.state, |stats| stats.count_fixed(&fixed));
    }
    Ok(true)
}

fn judge(store: &Store, session: &Session, agent: &str, root: &Path) -> Vec<Entry> {
    let trails = session.footprints.trails.iter().rev();
    let mut earlier: BTreeMap<&Path, Text> = BTreeMap::new();
    for trail in trails.filter(|trail| trail.owner.agent == agent && trail.root == root) {
        // A file that is gone reads as empty, which is what a removal leaves.
        let now = || Text::new(files::read(&trail.file).unwrap_or_default());
        let later = earlier.get(&*trail.file).cloned().unwrap_or_else(now);
        if let Some(before) = trail.undo(store, &later).and_then(|undone| undone.before) {
            earlier.insert(&trail.file, before);
        }
    }
    let mut change = Change::default();
    for (file, text) in earlier {
        change.add(file, Some(text).filter(|text| !text.bytes().is_empty()));
    }
    let (owner, time, mut entries) = (Owner::new(agent), state::now(), Vec::new());
    for (file, findings) in crosscheck::of_change(&Project::open_or_default(root), &change) {
        for finding in findings {
            let place = Place { line: finding.line, time, ..Place::default() };
            entries.push(Entry {
                hold: if finding.rule.check == Check::Shortcut { Hold::Stop } else { Hold::None },
                is_crosschecked: true,
                ..Entry::new(session.last_edit_id, &owner, root, &file, &finding, place)
            });
        }
    }
    entries
}

/// Returns the checks of the findings that the agent had heard of, and has fixed.
fn enter(session: &mut Session, agent: &str, mut found: Vec<Entry>) -> Vec<Check> {
    let (now, mut mended) = (state::now(), Vec::new());
    let last_edit_id = session.last_edit_id;
    for entry in &mut session.ledger.entries {
        if !entry.is_crosschecked || entry.owner.agent != agent || entry.status == Status::Mended {
            continue;
        }
        // A broken reference is the same one wherever its first place is.
        let is_same = |new: &Entry| {
            new.finding.key == entry.finding.key && (new.file == entry.file || new.is_serious())
        };
        match found.iter().position(is_same) {
            Some(index) => renew(entry, found.remove(index)),
            None if entry.is_open() && entry.origin != last_edit_id => mended.push(entry.id),
            // What went when someone else changed the files may come back with them.
            None => entry.set_status(Status::Withdrawn, now),
        }
    }
    session.enter(found);
    mended.into_iter().filter_map(|id| session.ledger.mend(id, now)).collect()
}

fn renew(entry: &mut Entry, new: Entry) {
    // The agent has mended the places that it heard of, and may think that they were all.
    let was_named = |file: &Path| {
        entry.finding.places(&entry.file).take(1 + MAX_NAMED_PLACES).any(|(it, _)| it == file)
    };
    if entry.origin != new.origin && !was_named(&new.file) {
        entry.heard = Heard::Nothing;
    }
    (entry.origin, entry.file, entry.finding) = (new.origin, new.file, new.finding);
    entry.open_at(new.place);
}
