//! Where Composer's PSR-4 autoloader looks for a class.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::joined;
use crate::syntax::facts::word_of;
use crate::workspace::references::world::World;

const MANIFEST: &str = "composer.json";
/// No package from elsewhere has these namespaces.
const OWN_PREFIXES: [&str; 2] = ["\\App\\", "\\Tests\\"];

/// The files that a class would be loaded from, by the manifest above a file.
pub fn paths_of(world: &World, file: &Path, class: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for (prefix, folder) in
        ["autoload", "autoload-dev"].iter().flat_map(|it| roots(world, file, it))
    {
        if let Some(rest) = class.trim_start_matches('\\').strip_prefix(&prefix) {
            paths.push(folder.join(rest.replace('\\', "/") + ".php"));
        }
    }
    paths
}

/// Whether a class could be nowhere but in the project.
pub fn is_own(world: &World, file: &Path, class: &str, is_relative: bool) -> bool {
    let Some(namespace) = class.rsplit('\\').nth(1).filter(|it| !it.is_empty()) else {
        return false;
    };
    let paths = paths_of(world, file, class);
    if paths.iter().any(|path| world.has(path) && world.facts(path).is_none()) {
        return false;
    }
    let is_in_its_folder = file.parent().is_some_and(|folder| folder.ends_with(namespace));
    let has_own_prefix = OWN_PREFIXES.iter().any(|prefix| class.starts_with(prefix));
    (is_relative && is_in_its_folder)
        || paths.iter().any(|path| has_own_prefix || path.parent().is_some_and(Path::is_dir))
}

/// The class that the autoloader expects in a file, if that is not the one that it has.
pub fn expected_instead(world: &World, file: &Path, class: &str) -> Option<String> {
    let (folder, manifest) = world.disk.manifest_above(file, MANIFEST)?;
    let lists = ["files", "classmap", "exclude-from-classmap"].map(|it| &manifest["autoload"][it]);
    let mut others = lists.into_iter().flat_map(strings);
    if others.any(|it| it.contains('*') || file.starts_with(joined(folder, it.trim_matches('/'))))
        || paths_of(world, file, class).iter().any(|path| path == file)
    {
        return None;
    }
    let roots = roots(world, file, "autoload").into_iter();
    let holding = roots.filter(|(_, folder)| file.starts_with(folder));
    let (prefix, folder) = holding.max_by_key(|(_, folder)| folder.as_os_str().len())?;
    let path = file.strip_prefix(folder).ok()?.to_str()?.strip_suffix(".php")?;
    let expected = prefix + &path.replace('/', "\\");
    // A file that is not named like a class is loaded in some other way, and so is a polyfill.
    let is_for_a_class = word_of(&expected).starts_with(char::is_uppercase) && !path.contains('.');
    (is_for_a_class && class.rfind('\\') > Some(0)).then_some(expected)
}

/// The namespaces of one section, with their folders.
fn roots(world: &World, file: &Path, section: &str) -> Vec<(String, PathBuf)> {
    let mut roots = Vec::new();
    let Some((folder, manifest)) = world.disk.manifest_above(file, MANIFEST) else { return roots };
    for (prefix, folders) in manifest[section]["psr-4"].as_object().into_iter().flatten() {
        for relative in strings(folders).filter(|_| !prefix.is_empty()) {
            roots.push((prefix.clone(), joined(folder, relative)));
        }
    }
    roots
}

/// Of a string, or of a list of them.
pub(super) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
}
