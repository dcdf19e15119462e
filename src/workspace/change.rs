//! The way back from the work tree as it is now to how it was without some edits.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::base::files;
use crate::base::text::Text;
use crate::syntax::line_map::LineMap;

#[derive(Default)]
pub struct Change {
    /// The text that each file had; `None` for one that was not there.
    earlier: BTreeMap<PathBuf, Option<Text>>,
    /// The earlier name of each file that was renamed.
    old_names: BTreeMap<PathBuf, PathBuf>,
}

impl Change {
    pub fn add(&mut self, file: &Path, earlier: Option<Text>) {
        self.earlier.insert(file.to_owned(), earlier);
    }

    pub fn add_renamed(&mut self, file: &Path, old_name: &Path, earlier: Text) {
        self.earlier.entry(file.to_owned()).or_default();
        self.earlier.insert(old_name.to_owned(), Some(earlier));
        self.old_names.insert(file.to_owned(), old_name.to_owned());
    }

    pub fn earlier_texts(&self) -> impl Iterator<Item = (&Path, Option<&Text>)> {
        self.earlier.iter().map(|(file, text)| (&**file, text.as_ref()))
    }

    pub fn is_empty(&self) -> bool {
        self.earlier.is_empty()
    }

    /// Each file under its present name, with the text that it had under any.
    pub fn pairs(&self) -> impl Iterator<Item = (&Path, Option<&Text>)> {
        let is_old_name = |file: &PathBuf| self.old_names.values().any(|old| old == file);
        let files = self.earlier.keys().filter(move |file| file.exists() || !is_old_name(file));
        files.map(|file| (&**file, self.earlier[self.old_name(file)].as_ref()))
    }

    pub fn old_name<'a>(&'a self, file: &'a Path) -> &'a Path {
        self.old_names.get(file).map_or(file, |name| name)
    }

    pub fn changed_lines(&self, file: &Path) -> BTreeSet<usize> {
        let Some(earlier) = self.earlier.get(self.old_name(file)) else { return BTreeSet::new() };
        let now = Text::new(files::read(file).unwrap_or_default());
        // A line that was only laid out anew has its old faults, and the second run finds its new
        // ones.
        let map = earlier.as_ref().map(|earlier| LineMap::between(earlier, &now));
        (1..=now.line_count())
            .filter(|&line| map.as_ref().is_none_or(|map| map.is_new(line)))
            .collect()
    }
}
