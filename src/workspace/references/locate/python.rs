//! Finds a Python module in the project. A package stands as its `__init__.py`, even without one.

use std::path::{Path, PathBuf};

use ruff_python_stdlib::sys::is_known_standard_library;

use super::{Located, with_ending};
use crate::syntax::facts::{Route, Shape, Start};
use crate::workspace::references::world::World;

const PACKAGE: &str = "__init__.py";
const MINOR_VERSION: u8 = 14;

pub(super) fn module(world: &World, file: &Path, specifier: &str) -> Located {
    let dotted = specifier.trim_start_matches('.');
    let mut names = dotted.split('.').filter(|name| !name.is_empty());
    let mut located = match specifier.len() - dotted.len() {
        0 => top_level(world, file, names.next().unwrap_or_default()),
        level => match file.ancestors().nth(level) {
            Some(folder) if folder.starts_with(&world.disk.project.root) => {
                Located::File(folder.join(PACKAGE))
            }
            _ => Located::Unknown,
        },
    };
    for name in names {
        let Located::File(package) = &located else { break };
        located = submodule(world, package, name);
    }
    located
}

fn submodule(world: &World, package: &Path, name: &str) -> Located {
    if !package.ends_with(PACKAGE) {
        return Located::Unknown;
    }
    let path = package.with_file_name(name);
    if let Some(file) = file_at(world, &path) {
        return Located::File(file);
    }
    if world.has_folder(&path) {
        return Located::File(path.join(PACKAGE));
    }
    // Such a name is usual for a compiled module, and another folder may add to a namespace.
    let is_doubtful =
        name.starts_with('_') || world.facts(package).is_none_or(|it| it.is_open || it.may_grow);
    Located::Missing { path, is_doubtful }
}

fn top_level(world: &World, file: &Path, name: &str) -> Located {
    if is_known_standard_library(MINOR_VERSION, name) {
        return Located::Unknown;
    }
    let root = &world.disk.project.root;
    let is_package = |folder: &Path| world.has(&folder.join(PACKAGE));
    let folders = world.disk.project.folders_above(file).filter(|folder| !is_package(folder));
    let mut paths =
        Vec::from_iter(folders.flat_map(|it| [it.join(name), it.join("src").join(name)]));
    paths.extend((root.ends_with(name) && is_package(root)).then(|| root.clone()));
    if let Some(found) = paths.iter().find_map(|path| file_at(world, path)) {
        return if wraps(world, &found, name) { Located::Unknown } else { Located::File(found) };
    }
    match paths.into_iter().find(|path| world.has_folder(path)) {
        Some(namespace) => Located::File(namespace.join(PACKAGE)),
        None => Located::Missing { path: root.join(name), is_doubtful: true },
    }
}

/// Whether a module is named after a library that it imports, and so cannot be the one meant.
fn wraps(world: &World, file: &Path, name: &str) -> bool {
    let Some(facts) = world.facts(file).filter(|_| !file.ends_with(PACKAGE)) else { return false };
    facts.definitions.iter().any(|definition| match &definition.shape {
        Shape::Alias(Route { start: Start::Module(module), .. }) => {
            module.split('.').next() == Some(name)
        }
        _ => false,
    })
}

fn file_at(world: &World, path: &Path) -> Option<PathBuf> {
    let candidates = [path.join(PACKAGE), with_ending(path, ".py"), with_ending(path, ".pyi")];
    candidates.into_iter().find(|file| world.has(file))
}
