//! Keeps the ledger in step with what users, formatters and git do to the work tree.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::ledger::{Entry, Place, Status};
use super::moved::Search;
use super::session::Session;
use super::store::Store;
use super::tracking::{Author, Tracker};
use super::version::Version;
use super::watch::Look;
use crate::base::files;
use crate::base::text::Text;
use crate::state;
use crate::workspace::project::Project;
use crate::workspace::project::admit::Refusal;

/// What a look at the stale files has shown.
#[derive(Default)]
struct Survey {
    looks: Vec<(PathBuf, Look)>,
    /// The files that have been touched since the last look.
    touched: Vec<PathBuf>,
    /// Whether any holds a text that no agent of the session wrote.
    has_foreign_change: bool,
    /// For each entry that was looked for, its file and its place if it was found.
    places: HashMap<u64, Option<(PathBuf, Place)>>,
    /// The old and the new names of the files that have unfinished work.
    renames: Vec<(PathBuf, PathBuf)>,
    /// The texts that the places refer to.
    texts: Vec<(String, Text)>,
}

/// The entries of a file that can be found by their text, the open ones first since they have first
/// claim.
pub fn tracked<'a>(session: &'a Session, file: &'a Path) -> Vec<&'a Entry> {
    let mut entries: Vec<_> = session
        .ledger
        .in_file(file)
        .filter(|it| !it.is_closed_by_linter() && !it.is_crosschecked)
        .collect();
    entries.sort_by_key(|entry| (!entry.is_open(), entry.status == Status::Mended));
    entries
}

pub fn follow(store: &Store, seen: &Session) -> io::Result<()> {
    let mut survey = Survey::default();
    let mut projects = Projects::default();
    for (file, earlier) in seen.watch.stale() {
        survey.look_at(store, seen, file, earlier, &mut projects);
    }
    survey.look_elsewhere(store, seen, &mut projects);
    store.commit(seen, |session| survey.apply(store, session)).map(drop)
}

impl Survey {
    fn look_at(
        &mut self,
        store: &Store,
        session: &Session,
        file: &Path,
        earlier: &Look,
        projects: &mut Projects,
    ) {
        let (time, (look, text)) = (state::now(), Look::at(file));
        if look.stamp != earlier.stamp {
            self.touched.push(file.to_owned());
        }
        self.has_foreign_change |= look.digest != earlier.digest;
        self.looks.push((file.to_owned(), look));

        let entries = tracked(session, file);
        let Some(first) = entries.first() else { return };
        self.places.extend(entries.iter().map(|entry| (entry.id, None)));
        let project = projects.get(&first.root);
        let Some(text) = text else { return };
        if matches!(project.admit_path(file), Ok(()) | Err(Refusal::NotCode)) {
            self.find_in(store, file, Version::new(project, file, text, time), &entries, &[]);
        }
    }

    /// Looks for some entries in a file. Its `residents` keep their lines.
    fn find_in(
        &mut self,
        store: &Store,
        file: &Path,
        version: Version,
        entries: &[&Entry],
        residents: &[&Entry],
    ) {
        let mut tracker = Tracker::new(store, &version);
        for entry in residents {
            tracker.find(&entry.finding, &entry.place, Author::Unknown);
        }
        for entry in entries {
            if let Some(place) = tracker.find(&entry.finding, &entry.place, Author::Unknown) {
                self.places.insert(entry.id, Some((file.to_owned(), place)));
            }
        }
        self.texts.push((version.digest, version.text));
    }

    /// Follows what has left its file into the file's new name.
    fn look_elsewhere(&mut self, store: &Store, session: &Session, projects: &mut Projects) {
        let mut search = Search::default();
        for (file, _) in session.watch.stale() {
            let mut lost: Vec<_> =
                tracked(session, file).into_iter().filter(|entry| self.is_lost(entry)).collect();
            while let Some(&first) = lost.first() {
                let (alike, others): (Vec<_>, _) =
                    lost.into_iter().partition(|it| it.place.text == first.place.text);
                lost = others;
                let Some(earlier) = store.text(&first.place.text) else { continue };
                let merged = merged_into(session, first);
                let root = match &session.home {
                    Some(home) if merged.is_some() => home,
                    _ => &first.root,
                };
                let (project, time) = (projects.get(root), state::now());
                let heirs = match merged {
                    Some(heir) => vec![heir],
                    None => search.heirs(project, file, &earlier, first.place.time),
                };
                for (heir, text) in heirs {
                    let wanted: Vec<_> =
                        alike.iter().copied().filter(|entry| self.is_lost(entry)).collect();
                    let residents = self.residents(session, &heir);
                    let residents: Vec<_> = residents.iter().collect();
                    self.find_in(
                        store,
                        &heir,
                        Version::new(project, &heir, text, time),
                        &wanted,
                        &residents,
                    );
                }
            }
            let Some(trail) =
                session.trails().find(|trail| trail.file == *file && !trail.steps.is_empty())
            else {
                continue;
            };
            if file.exists() {
                continue;
            }
            let Some(last) = trail.steps.last().and_then(|step| store.text(&step.after)) else {
                continue;
            };
            let heirs = search.heirs(projects.get(&trail.root), file, &last, trail.last_edit);
            if let Some((heir, _)) = heirs.into_iter().next() {
                self.renames.push((file.clone(), heir));
            }
        }
    }

    /// Whether an entry is not in its file, and somebody has yet to hear of it or it was there
    /// until now.
    fn is_lost(&self, entry: &Entry) -> bool {
        let is_wanted = entry.is_open() || (entry.is_serious() && !entry.is_shown_to_user);
        is_wanted && self.places.get(&entry.id).is_some_and(Option::is_none)
    }

    /// The entries that are in a file, counting those that this survey has found there.
    fn residents(&self, session: &Session, file: &Path) -> Vec<Entry> {
        let resident = |entry: &Entry| match self.places.get(&entry.id) {
            Some(Some((found_in, place))) if found_in == file => {
                Some(Entry { place: place.clone(), ..entry.clone() })
            }
            None if entry.file == file && entry.is_open() => Some(entry.clone()),
            _ => None,
        };
        session.ledger.entries.iter().filter_map(resident).collect()
    }

    fn apply(mut self, store: &Store, session: &mut Session) -> io::Result<()> {
        let now = state::now();
        for (file, look) in self.looks {
            session.watch.record(&file, look);
        }
        for entry in &mut session.ledger.entries {
            match self.places.remove(&entry.id) {
                Some(Some((file, place))) => {
                    session.watch.rely_on(&file, &place.text);
                    if let Some(home) = &session.home
                        && !file.starts_with(&entry.root)
                    {
                        entry.root.clone_from(home);
                    }
                    entry.file = file;
                    entry.open_at(place);
                }
                Some(None) if entry.is_open() => entry.set_status(Status::Away, now),
                _ => {}
            }
        }
        for (old, new) in self.renames {
            session.rename(&old, &new, now);
            session.watch.add(&new);
            self.touched.push(new);
        }
        for burst in
            session.bursts.iter_mut().filter(|burst| self.touched.contains(&burst.trail.file))
        {
            burst.resume(now);
        }
        for job in session.lint_jobs.iter_mut().filter(|job| self.touched.contains(&job.trail.file))
        {
            job.resume(now);
        }
        if !self.touched.is_empty() {
            session.footprints.doubt_all();
        }
        if self.has_foreign_change {
            session.recheck_linters(now, |entry| entry.status != Status::Mended);
        }
        session.is_slow_to_parse &= session.needs_parser();
        for (name, text) in &self.texts {
            store.save_text(session, name, text.bytes())?;
        }
        Ok(())
    }
}

/// For an entry of a worktree that has been removed, the same file in the session's own checkout.
fn merged_into(session: &Session, entry: &Entry) -> Option<(PathBuf, Text)> {
    let home = session.home.as_ref()?;
    if entry.root.exists() {
        return None;
    }
    let file = home.join(entry.file.strip_prefix(&entry.root).ok()?);
    Some((file.clone(), Text::new(files::read(&file).ok()?)))
}

/// Each project is opened once.
#[derive(Default)]
struct Projects(HashMap<PathBuf, Project>);

impl Projects {
    fn get(&mut self, root: &Path) -> &Project {
        self.0.entry(root.to_owned()).or_insert_with(|| Project::open_or_default(root))
    }
}
