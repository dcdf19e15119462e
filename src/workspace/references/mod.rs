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
use std::sync::Arc;

use rayon::prelude::*;

use super::change::Change;
use super::lint::ByFile;
use super::project::Project;
use crate::base::text::Text;
use crate::pipeline::parsed::without_panic;
use crate::rules::unawaited_call;
use crate::syntax::facts::{Family, Start, Step, Use, word_of};
use crate::syntax::languages;
use crate::syntax::outline::Outline;
use breach::{Breach, Verdict};
use proof::Case;
pub use report::MAX_NAMED_PLACES;
use report::Place;
use resolve::Gap;
use words::Word;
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
    let places = files.par_iter().flat_map_iter(|file| {
        let Some(reading) = check.now.read(file) else { return Vec::new() };
        let earlier = check.earlier_reading(file).into_iter().flat_map(|it| &it.uses);
        let known: HashSet<_> = earlier.map(|it| (&it.route, &it.call)).collect();
        // A route of PHP's spells all that it depends on. Elsewhere an import can rename.
        let is_exposed = |used: &Use| {
            let is_altered = |word| altered.get(&Family::Php).is_some_and(|it| it.contains(&word));
            Family::of(file) != Some(Family::Php)
                || words_of(used).any(is_altered)
                || (check.now.changed.contains_key(file)
                    && !known.contains(&(&used.route, &used.call)))
        };
        let places = check.places(file, &reading, is_exposed);
        if !places.is_empty() && project.admits(file, &reading.text) { places } else { Vec::new() }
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
        let mut found = found.unwrap_or_default();
        let old = self.old_kinds(file, reading, &found);
        found.retain(|it| old.is_empty() || !old.contains(&it.kind()));
        for Found { used, breach, is_doubtful, remark } in found {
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

    /// What seemed to be wrong with the same names without the change, proven or not. Code may have
    /// moved between the changed files.
    fn old_kinds(&self, file: &Path, reading: &Reading, found: &[Found]) -> HashSet<Kind> {
        let Some((before, _)) = self.before.as_ref().filter(|_| !found.is_empty()) else {
            return HashSet::new();
        };
        let mut readings = vec![(file, reading)];
        if before.changed.contains_key(file) {
            let changed = before.changed.iter();
            readings = changed.filter_map(|(file, it)| Some((&**file, &**it.reading()?))).collect();
        }
        let names: HashSet<_> = found.iter().map(|it| words_of(it.used).next_back()).collect();
        let is_alike = |used: &Use| names.contains(&words_of(used).next_back());
        let old = readings.into_iter().flat_map(|(file, it)| breaches(before, file, it, is_alike));
        old.map(|it| it.kind()).collect()
    }
}

/// The names along a use's route.
fn words_of(used: &Use) -> impl DoubleEndedIterator<Item = Word> {
    let (Start::Local(first)
    | Start::Module(first)
    | Start::Global { name: first, .. }
    | Start::Unbound(first)
    | Start::Declared(first)) = &used.route.start;
    let members = used.route.steps.iter().filter_map(|step| match step {
        Step::Member(name) => Some(name),
        _ => None,
    });
    std::iter::once(first).chain(members).map(|name| Word::of(word_of(name)))
}

struct Found<'a> {
    used: &'a Use,
    breach: Breach,
    is_doubtful: bool,
    /// The end of its message.
    remark: String,
}

impl Found<'_> {
    fn kind(&self) -> Kind {
        (self.breach.rule().id, self.breach.subject())
    }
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
    let (mut found, mut harmless) = (Vec::new(), HashSet::new());
    for used in reading.uses.iter().filter(|used| is_wanted(used)) {
        let form = (&used.route, &used.call, &used.within);
        if harmless.contains(&form) {
            continue;
        }
        let (breach, is_doubtful) = match breach::judge(world, file, used) {
            Verdict::Broken(breach) => (breach, used.is_doubtful),
            Verdict::Suspect(breach) => (breach, true),
            Verdict::Fine | Verdict::Unknown => {
                harmless.insert(form);
                continue;
            }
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
