//! Where Composer's PSR-4 autoloader looks for a class.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::joined;
use crate::syntax::facts::word_of;
use crate::workspace::references::world::World;

const MANIFEST: &str = "composer.json";
/// No package from elsewhere has these namespaces.
const OWN_PREFIXES: [&str; 2] = ["\\App\\", "\\Tests\\"];

/// The files that a class would be loaded from, by the manifest above a file.
pub fn paths_of(world: &World, file: &Path, class: &str) -> Vec<PathBuf> {
    let name = class.trim_start_matches('\\');
    let path = |it: &Autoloaded| {
        Some(it.folder.join(name.strip_prefix(&it.prefix)?.replace('\\', "/") + ".php"))
    };
    autoloaded(world, file).iter().filter_map(path).collect()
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
    let all = autoloaded(world, file);
    let holding = all.iter().filter(|it| file.starts_with(&it.folder));
    let nearest =
        holding.max_by_key(|it| it.folder.as_os_str().len()).filter(|it| !it.is_for_tests)?;
    let path = file.strip_prefix(&nearest.folder).ok()?.to_str()?.strip_suffix(".php")?;
    let expected = nearest.prefix.clone() + &path.replace('/', "\\");
    // A file that is not named like a class is loaded in some other way, and so is a polyfill.
    let is_for_a_class = word_of(&expected).starts_with(char::is_uppercase) && !path.contains('.');
    (is_for_a_class && class.rfind('\\') > Some(0)).then_some(expected)
}

/// A namespace and its folder.
pub struct Autoloaded {
    prefix: String,
    folder: PathBuf,
    is_for_tests: bool,
}

fn autoloaded(world: &World, file: &Path) -> Arc<[Autoloaded]> {
    world.disk.autoloaders.get(file.parent().unwrap_or(file).to_owned(), || {
        let Some((top, manifest)) = world.disk.manifest_above(file, MANIFEST) else {
            return Arc::default();
        };
        let mut all = Vec::new();
        for (section, is_for_tests) in [("autoload", false), ("autoload-dev", true)] {
            for (prefix, folders) in manifest[section]["psr-4"].as_object().into_iter().flatten() {
                for folder in strings(folders).filter(|_| !prefix.is_empty()) {
                    let (prefix, folder) = (prefix.clone(), joined(top, folder));
                    all.push(Autoloaded { prefix, folder, is_for_tests });
                }
            }
        }
        all.into()
    })
}

/// Of a string, or of a list of them.
pub(super) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
}
