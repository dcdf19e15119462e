//! Finds the names, imports and calls that point at nothing.
//!
//! There is no index. The words that a change altered are searched for, and only the files that
//! hold them are parsed. A breach is the change's if the project without the change has none like
//! it.

mod altered;
mod breach;
mod locate;
mod proof;
mod report;
mod resolve;
mod words;
mod world;

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use super::change::Change;
use super::lint::ByFile;
use super::project::Project;
use crate::base::text::Text;
use crate::pipeline::parsed::without_panic;
use crate::rules::unawaited_call;
use crate::syntax::facts::{Family, Start, Use, word_of};
use crate::syntax::languages;
use crate::syntax::outline::Outline;
use breach::{Breach, Verdict};
use proof::Case;
pub use report::MAX_NAMED_PLACES;
use report::Place;
use resolve::Gap;
use world::{Disk, Reading, Version, World};

/// A rule's id and a subject.
type Kind = (&'static str, String);

/// All that is wrong in some files.
pub fn in_files(project: &Project, files: &[&Path]) -> ByFile {
    let disk = Disk::new(project);
    let check = Check { now: World::new(&disk, HashMap::new()), before: None };
    let places = files.par_iter().flat_map_iter(|file| {
        check
            .now
            .read(file)
            .map(|reading| check.places(file, &reading, |_| true))
            .unwrap_or_default()
    });
    report::findings(project, places.collect())
}

/// What a change broke, in whichever file.
pub fn broken_by(project: &Project, change: &Change) -> ByFile {
    let disk = Disk::new(project);
    let own = change.earlier_texts().filter(|(file, _)| file.starts_with(&project.root));
    let (before, now): (HashMap<_, _>, HashMap<_, _>) = Vec::from_iter(own)
        .into_par_iter()
        .map(|(file, earlier)| {
            let (before, now) = versions(file, earlier);
            ((file.to_owned(), before), (file.to_owned(), now))
        })
        .unzip();
    let mut altered: HashMap<Family, HashSet<_>> = HashMap::new();
    for (file, version) in &now {
        // A script can import any file, such as a picture.
        let family = Family::of(file).unwrap_or(Family::Script);
        altered.entry(family).or_default().extend(altered::words(file, &before[file], version));
    }
    altered.retain(|_, words| !words.is_empty());
    let mut files: BTreeSet<PathBuf> = now.keys().cloned().collect();
    for (family, words) in &altered {
        files.extend(disk.words(*family).map(|all| all.holders(words)).unwrap_or_default());
    }

    let before = Some((World::new(&disk, before), change));
    let check = Check { now: World::new(&disk, now), before };
    let in_changed_files = LazyLock::new(|| check.old_kinds_in_changed_files());
    let places = files.par_iter().flat_map_iter(|file| {
        let Some(reading) = check.now.read(file) else { return Vec::new() };
        let is_changed = check.now.changed.contains_key(file);
        let earlier = check.earlier_reading(file).filter(|earlier| {
            is_changed
                && altered.is_empty()
                && earlier.facts.definitions == reading.facts.definitions
        });
        // If no definition has changed, only a new use can be at fault.
        let known: HashSet<_> =
            earlier.iter().flat_map(|it| &it.uses).map(|it| (&it.route, &it.call)).collect();
        let mut places = check.places(file, &reading, |it| !known.contains(&(&it.route, &it.call)));
        if !places.is_empty() && project.admits(file, &reading.text) {
            let in_this_file = LazyCell::new(|| check.old_kinds(file, &reading));
            let old = if is_changed { &*in_changed_files } else { &*in_this_file };
            places.retain(|place| !old.contains(&(place.rule.id, place.subject.clone())));
            return places;
        }
        Vec::new()
    });
    report::findings(project, places.collect())
}

/// A file before a change and now. If either text does not parse, the change says nothing of it.
fn versions(file: &Path, earlier: Option<&Text>) -> (Version, Version) {
    let version =
        |it: Option<Reading>| it.map_or(Version::Unreadable, |it| Version::Read(it.into()));
    let now = if file.exists() { version(Reading::from_disk(file)) } else { Version::Absent };
    let before = earlier.map_or(Version::Absent, |text| version(Reading::new(file, text.clone())));
    match (&before, &now) {
        (Version::Unreadable, Version::Read(_)) | (Version::Read(_), Version::Unreadable) => {
            (now.clone(), now)
        }
        _ => (before, now),
    }
}

struct Check<'a> {
    now: World<'a>,
    before: Option<(World<'a>, &'a Change)>,
}

impl Check<'_> {
    /// The proven breaches among some of a file's uses.
    fn places(
        &self,
        file: &Path,
        reading: &Reading,
        is_wanted: impl Fn(&Use) -> bool,
    ) -> Vec<Place> {
        let (world, mut places) = (&self.now, Vec::new());
        let Some(family) = Family::of(file) else { return places };
        let found = without_panic(|| Ok(breaches(world, file, reading, is_wanted)));
        for Found { used, breach, is_doubtful, remark } in found.unwrap_or_default() {
            let was_there = self.was_there(file, used);
            let was_fine = was_there || self.was_bound(file, &breach);
            let case = Case { world, file, family, used, was_fine };
            if (was_fine || !is_doubtful) && case.proves(&breach) {
                let is_own = matches!(breach, Breach::Gap(Gap::Unbound(_)));
                places.push(Place {
                    rule: breach.rule(),
                    subject: breach.subject(),
                    is_own,
                    message: breach.message(&world.disk.project.root, was_there) + &remark,
                    file: file.to_owned(),
                    span: used.span.clone(),
                    line: reading.text.line_of(used.span.start),
                });
            }
        }
        report::keep_heard(world.disk.project, file, &reading.text, &mut places);
        places
    }

    fn was_there(&self, file: &Path, used: &Use) -> bool {
        let Some((before, change)) = &self.before else { return false };
        let verdict = breach::judge(before, change.old_name(file), used);
        matches!(verdict, Verdict::Fine | Verdict::Broken(Breach::Unawaited(_)))
            && !matches!(used.route.start, Start::Declared(_))
    }

    /// Whether the file itself defined or imported the name that is missing.
    fn was_bound(&self, file: &Path, breach: &Breach) -> bool {
        let name = match breach {
            Breach::Gap(Gap::Unbound(name)) => name,
            Breach::Gap(Gap::Global { name, is_relative: true }) if name.starts_with('\\') => {
                word_of(name)
            }
            _ => return false,
        };
        self.earlier_reading(file).is_some_and(|earlier| earlier.facts.bound.contains(name))
    }

    /// `None` for a file that has not changed.
    fn earlier_reading(&self, file: &Path) -> Option<&Arc<Reading>> {
        let (before, change) = self.before.as_ref()?;
        before.changed.get(change.old_name(file))?.reading()
    }

    /// What seemed to be wrong in a text of a file without the change, proven or not.
    fn old_kinds(&self, file: &Path, reading: &Reading) -> HashSet<Kind> {
        let Some((before, _)) = &self.before else { return HashSet::new() };
        let found = breaches(before, file, reading, |_| true).into_iter();
        found.map(|it| (it.breach.rule().id, it.breach.subject())).collect()
    }

    /// Code may have moved between them.
    fn old_kinds_in_changed_files(&self) -> HashSet<Kind> {
        let changed = self.before.iter().flat_map(|(before, _)| &before.changed);
        let readings = changed.filter_map(|(file, version)| Some((file, version.reading()?)));
        readings.flat_map(|(file, reading)| self.old_kinds(file, reading)).collect()
    }
}

struct Found<'a> {
    used: &'a Use,
    breach: Breach,
    is_doubtful: bool,
    /// The end of its message.
    remark: String,
}

fn breaches<'r>(
    world: &World,
    file: &Path,
    reading: &'r Reading,
    is_wanted: impl Fn(&Use) -> bool,
) -> Vec<Found<'r>> {
    let outline = LazyCell::new(|| {
        let path = world.disk.project.relative(file);
        Outline::new(path, reading.text.clone(), languages::by_extension(path)?).ok()
    });
    let mut found = Vec::new();
    for used in reading.uses.iter().filter(|used| is_wanted(used)) {
        let (breach, is_doubtful) = match breach::judge(world, file, used) {
            Verdict::Broken(breach) => (breach, used.is_doubtful),
            Verdict::Suspect(breach) => (breach, true),
            Verdict::Fine | Verdict::Unknown => continue,
        };
        let mut remark = String::new();
        if let Breach::Unawaited(_) = breach {
            let harm = outline.as_ref().and_then(|it| unawaited_call::harm_at(it, &used.span));
            let Some(harm) = harm else { continue };
            remark = format!(", so it {harm}");
        }
        found.push(Found { used, breach, is_doubtful, remark });
    }
    found
}
