//! A project's files, with or without a change. Each is read when it is first asked for.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::locate::Located;
use super::locate::php::Autoloaded;
use super::words::{Word, Words};
use crate::base::files;
use crate::base::memo::Memo;
use crate::base::text::Text;
use crate::secrets::is_secret_file;
use crate::syntax::facts::{self, Definition, Facts, Family, Use, key_of, word_of};
use crate::workspace::project::Project;

/// A folder with more files than this is not searched, and nothing is said that needs a search.
const MAX_FILES: usize = 200_000;

/// The work tree.
pub struct Disk<'a> {
    pub project: &'a Project,
    files: OnceLock<Option<Vec<PathBuf>>>,
    words: Memo<Family, Option<Arc<Words>>>,
    holders: Memo<(Family, Word), Option<Arc<[PathBuf]>>>,
    facts: Memo<PathBuf, Option<Arc<Facts>>>,
    pub autoloaders: Memo<PathBuf, Arc<[Autoloaded]>>,
    manifests: Memo<PathBuf, Option<Arc<Value>>>,
}

impl<'a> Disk<'a> {
    pub fn new(project: &'a Project) -> Self {
        let (files, words, holders, facts, autoloaders, manifests) = Default::default();
        Self { project, files, words, holders, facts, autoloaders, manifests }
    }

    pub fn words(&self, family: Family) -> Option<Arc<Words>> {
        self.words.get(family, || {
            let all = self.files.get_or_init(|| self.walk()).as_ref()?.iter().map(|file| &**file);
            let kin: Vec<_> = all.filter(|file| Family::of(file) == Some(family)).collect();
            Some(Arc::new(Words::of(&kin)))
        })
    }

    fn walk(&self) -> Option<Vec<PathBuf>> {
        // A hidden folder may hold worktrees, which are copies of all the rest.
        let entries = self.project.walker().hidden(true).build().flatten();
        let mut files = Vec::new();
        for (index, entry) in entries.enumerate() {
            if index == MAX_FILES {
                return None;
            }
            let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
            if is_file && Family::of(entry.path()).is_some() && !is_secret_file(entry.path()) {
                files.push(entry.into_path());
            }
        }
        Some(files)
    }

    /// The files that hold a name; `None` if there are too many files to tell.
    pub fn holders(&self, family: Family, name: &str) -> Option<Arc<[PathBuf]>> {
        let word = Word::of(word_of(name));
        let search = || Some(self.words(family)?.holders(&HashSet::from([word])).into());
        self.holders.get((family, word), search)
    }

    /// A JSON file, such as `composer.json`.
    pub fn manifest(&self, path: PathBuf) -> Option<Arc<Value>> {
        self.manifests.get(path.clone(), || files::read_jsonc(&path).map(Arc::new))
    }

    /// The nearest JSON file of a name above a file, with its folder.
    pub fn manifest_above<'f>(&self, file: &'f Path, name: &str) -> Option<(&'f Path, Arc<Value>)> {
        let mut folders = self.project.folders_above(file);
        folders.find_map(|folder| Some((folder, self.manifest(folder.join(name))?)))
    }
}

/// One text of a file, parsed.
pub struct Reading {
    pub text: Text,
    pub facts: Arc<Facts>,
    pub uses: Vec<Use>,
}

impl Reading {
    pub fn new(file: &Path, text: Text) -> Option<Self> {
        let (facts, uses) = facts::read(file, &text)?;
        Some(Self { text, facts: Arc::new(facts), uses })
    }

    pub fn from_disk(file: &Path) -> Option<Self> {
        Family::of(file).filter(|_| !is_secret_file(file))?;
        Self::new(file, Text::new(files::read(file).ok()?))
    }
}

/// What a world has in place of a file of the work tree.
#[derive(Clone)]
pub enum Version {
    Absent,
    Unreadable,
    Read(Arc<Reading>),
}

impl Version {
    pub fn reading(&self) -> Option<&Arc<Reading>> {
        match self {
            Self::Read(reading) => Some(reading),
            Self::Absent | Self::Unreadable => None,
        }
    }
}

/// A definition and its file.
#[derive(Clone)]
pub struct Item {
    pub file: PathBuf,
    pub definition: Arc<Definition>,
}

impl Item {
    pub fn new(file: &Path, definition: &Arc<Definition>) -> Self {
        Self { file: file.to_owned(), definition: definition.clone() }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.file == other.file && self.definition.name == other.definition.name
    }
}

pub struct World<'a> {
    pub disk: &'a Disk<'a>,
    pub changed: HashMap<PathBuf, Version>,
    /// What the changed files of PHP define.
    changed_globals: HashMap<String, Vec<Item>>,
    /// By the file that imports, and the words that it does so with.
    pub modules: Memo<(PathBuf, String), Located>,
}

impl<'a> World<'a> {
    pub fn new(disk: &'a Disk<'a>, changed: HashMap<PathBuf, Version>) -> Self {
        let mut changed_globals: HashMap<_, Vec<_>> = HashMap::new();
        for (file, version) in changed.iter().filter(|(it, _)| Family::of(it) == Some(Family::Php))
        {
            for definition in version.reading().iter().flat_map(|it| it.facts.definitions.iter()) {
                let item = Item::new(file, definition);
                changed_globals.entry(key_of(&definition.name)).or_default().push(item);
            }
        }
        Self { disk, changed, changed_globals, modules: Memo::default() }
    }

    pub fn has(&self, file: &Path) -> bool {
        self.changed.get(file).map_or_else(|| file.is_file(), |it| !matches!(it, Version::Absent))
    }

    pub fn has_folder(&self, folder: &Path) -> bool {
        folder.is_dir() || self.changed.keys().any(|it| it.starts_with(folder) && self.has(it))
    }

    /// `None` for a file that is missing or does not parse.
    pub fn facts(&self, file: &Path) -> Option<Arc<Facts>> {
        match self.changed.get(file) {
            Some(version) => Some(version.reading()?.facts.clone()),
            None => self.disk.facts.get(file.to_owned(), || Some(Reading::from_disk(file)?.facts)),
        }
    }

    /// With its uses, which take too much memory to be kept for every file.
    pub fn read(&self, file: &Path) -> Option<Arc<Reading>> {
        if let Some(version) = self.changed.get(file) {
            return version.reading().cloned();
        }
        let reading = Reading::from_disk(file)?;
        self.disk.facts.get(file.to_owned(), || Some(reading.facts.clone()));
        Some(Arc::new(reading))
    }

    /// The definitions of one of PHP's global names; `None` if one may be out of sight.
    pub fn globals(&self, name: &str) -> Option<Vec<Item>> {
        let mut items = self.changed_globals.get(&key_of(name)).cloned().unwrap_or_default();
        let words = self.disk.words(Family::Php)?;
        for file in words.definers(Word::of(word_of(name))) {
            if self.changed.get(file).is_none_or(|it| matches!(it, Version::Unreadable)) {
                items.extend(self.facts(file)?.definitions.get(name).map(|it| Item::new(file, it)));
            }
        }
        Some(items)
    }
}
