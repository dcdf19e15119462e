//! Finds the file that an import means.

pub mod php;
mod python;
mod script;

use std::path::{Component, Path, PathBuf};

use super::world::World;
use crate::base::text::listed;
use crate::syntax::facts::Family;
use crate::workspace::project::admit::Refusal;

/// After a module's name and a dot, these mark a file that a compiler or a bundler makes it from.
const OTHER_SOURCES: &str = "ios android native web node wasm coffee res mdx astro pyx pyd so abi3 \
    cpython c cpp py";

#[derive(Clone)]
pub enum Located {
    File(PathBuf),
    /// Where it would be. It is in doubt if it could as well be a package from elsewhere.
    Missing {
        path: PathBuf,
        is_doubtful: bool,
    },
    Unknown,
}

pub fn module(world: &World, file: &Path, specifier: &str) -> Located {
    world.modules.get((file.to_owned(), specifier.to_owned()), || match Family::of(file) {
        Some(Family::Python) => python::module(world, file, specifier),
        _ => script::module(world, file, specifier),
    })
}

/// Whether a module that has no file could get one from a build, or from outside the project.
pub fn may_be_made(world: &World, path: &Path, family: Family) -> bool {
    let project = world.disk.project;
    let endings = if family == Family::Python { &[".py"][..] } else { &["", ".ts", ".js"] };
    let is_built = |ending: &&str| {
        let refusal = project.admit_path(&with_ending(path, ending)).err();
        refusal.is_some_and(|it| !matches!(it, Refusal::NotCode | Refusal::Excluded))
    };
    !path.starts_with(&project.root) || endings.iter().any(is_built) || has_source(world, path)
}

fn has_source(world: &World, path: &Path) -> bool {
    let stem = format!("{}.", path.file_name().unwrap_or_default().display());
    let siblings = path.parent().and_then(|folder| folder.read_dir().ok());
    siblings.into_iter().flatten().flatten().any(|sibling| {
        let name = sibling.file_name().to_string_lossy().into_owned();
        let mark = name.strip_prefix(&stem).and_then(|rest| rest.split(['.', '-']).next());
        mark.is_some_and(|mark| listed(OTHER_SOURCES, mark)) && world.has(&sibling.path())
    })
}

fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut whole = path.as_os_str().to_owned();
    whole.push(ending);
    whole.into()
}

/// Joins paths without asking the disk, which may not have them.
fn joined(folder: &Path, relative: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for component in folder.join(relative).components() {
        match component {
            Component::ParentDir => _ = path.pop(),
            _ => path.push(component),
        }
    }
    path
}
