//! The words that a file must hold to be broken by a change in another.

use std::collections::HashSet;
use std::path::Path;

use super::words::Word;
use super::world::Version;
use crate::syntax::facts::{Definition, Definitions, Facts, Family, Route, Shape, Start, word_of};

/// A module of one of these names is imported by its folder's.
const FOLDER_MODULES: [&str; 2] = ["index", "__init__"];

pub fn words(file: &Path, before: &Version, now: &Version) -> HashSet<Word> {
    let nothing = Facts::default();
    let [old, new] = [before, now].map(|it| it.reading().map_or(&nothing, |it| &*it.facts));
    let mut needs_module_name = old.stars != new.stars
        || (matches!(now, Version::Absent) && !matches!(before, Version::Absent));
    let mut names = Vec::new();
    for offered in old.offered().iter() {
        let mut altered = Vec::new();
        add_altered(offered, new.offered(), &mut altered);
        if let Shape::Alias(Route { start: Start::Local(name), steps }) = &offered.shape
            && let Some(local) = old.definitions.get(name).filter(|_| steps.is_empty())
        {
            add_altered(local, &new.definitions, &mut altered);
            altered.extend(altered.contains(&&**name).then_some(&*offered.name));
        }
        // A default export goes by any name. What a module merely imports is in most files.
        let is_import =
            matches!(offered.shape, Shape::Alias(Route { start: Start::Module(_), .. }));
        if is_import && old.exports.is_none() && !file.ends_with("__init__.py") {
            needs_module_name |= !altered.is_empty();
        } else {
            needs_module_name |= altered.contains(&"default");
            names.extend(altered.into_iter().filter(|name| *name != "default"));
        }
    }
    let mut words: HashSet<_> = names.into_iter().map(|name| Word::of(word_of(name))).collect();
    if needs_module_name && Family::of(file) != Some(Family::Php) {
        let stem = file.file_prefix().unwrap_or_default().to_string_lossy();
        let folder = file.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        words.insert(Word::of(if FOLDER_MODULES.contains(&&*stem) { &folder } else { &stem }));
    }
    words
}

/// Adds the name of a definition that is no longer as it was, or the names of its members.
fn add_altered<'a>(old: &'a Definition, now: &Definitions, names: &mut Vec<&'a str>) {
    let new = now.get(&old.name);
    if new.is_some_and(|new| **new == *old) {
        return;
    }
    let Some((class, new_class)) = old.class().zip(new.and_then(|it| it.class())) else {
        return names.push(&old.name);
    };
    // Nobody calls a constructor by its name, and too many files have one.
    let constructors = [Family::Php, Family::Python, Family::Script].map(Family::constructor);
    for member in class.members.iter().filter(|it| !constructors.contains(&&*it.name)) {
        add_altered(member, &new_class.members, names);
    }
    let is_made_otherwise =
        constructors.iter().any(|name| class.members.get(name) != new_class.members.get(name));
    if is_made_otherwise || class.parents != new_class.parents {
        names.push(&old.name);
    }
}
