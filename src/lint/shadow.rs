//! A scratch copy of the work tree with a change undone, so that a linter can say what it would have said without it.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::blame::Change;
use crate::project::{Project, root};
use crate::state::{self, State};
use crate::{platform, secrets};

/// A larger file is no source, and is linked.
const MAX_COPIED_BYTES: u64 = 1 << 20;
/// The dotted entries of `node_modules` that are no caches.
const PACKAGE_STORES: [&str; 5] = [".bin", ".pnpm", ".store", ".bun", ".prisma"];

/// The work tree itself, or a copy that is removed when this is dropped.
pub struct Tree(Option<Copy>);

struct Copy {
    real: PathBuf,
    top: PathBuf,
    _folder: tempfile::TempDir,
}

impl Tree {
    pub fn real() -> Self {
        Self(None)
    }

    /// With `is_whole` false, only the folders on the way to the changed files are copied, and the rest linked.
    pub fn before(change: &Change, project: &Project, is_whole: bool, state: &State) -> io::Result<Self> {
        let real = root::checkout(&project.root).unwrap_or(&project.root).to_owned();
        // What a killed process leaves here is pruned with the rest.
        let scratch = state.within(state::BASELINES);
        platform::create_private_dir(scratch.root())?;
        let folder = tempfile::tempdir_in(scratch.root().canonicalize()?)?;
        let top = folder.path().join(real.file_name().unwrap_or("root".as_ref()));
        let copy = Copy { real, top, _folder: folder };

        let on_the_way = change.earlier_texts().flat_map(|(file, _)| file.ancestors().skip(1));
        let mut own: HashSet<_> = on_the_way.chain(project.root.ancestors()).map(Path::to_owned).collect();
        if is_whole {
            let folders = project.walk().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir()));
            own.extend(folders.map(ignore::DirEntry::into_path).filter(|own| !own.starts_with(state.root())));
        }
        copy.mirror(&copy.real, &own)?;
        let tree = Self(Some(copy));
        for (file, earlier) in change.earlier_texts() {
            let place = tree.place_of(file);
            if place == file {
                continue;
            }
            // It may be a link, through which a write would reach the user's file.
            let _ = fs::remove_file(&place);
            if let Some(text) = earlier {
                fs::create_dir_all(place.with_file_name(""))?;
                io::Write::write_all(&mut fs::File::create_new(&place)?, text.bytes())?;
                if let Ok(metadata) = file.metadata() {
                    fs::set_permissions(&place, metadata.permissions())?;
                }
            }
        }
        Ok(tree)
    }

    pub fn is_real(&self) -> bool {
        self.0.is_none()
    }

    /// Where a path of the work tree is in this one. Any other path stays as it is.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        let below = self.0.as_ref().and_then(|copy| Some(copy.top.join(path.strip_prefix(&copy.real).ok()?)));
        below.unwrap_or_else(|| path.to_owned())
    }

    /// The work tree's name for a file, if this tree has it.
    pub fn real_file(&self, path: &Path) -> Option<PathBuf> {
        let file = self.place_of(path).canonicalize().ok().filter(|file| file.is_file())?;
        let below = self.0.as_ref().and_then(|copy| Some(copy.real.join(file.strip_prefix(&copy.top).ok()?)));
        Some(below.unwrap_or(file))
    }

    pub fn with_real_paths(&self, output: &str) -> String {
        match &self.0 {
            Some(copy) => output.replace(&*copy.top.to_string_lossy(), &copy.real.to_string_lossy()),
            None => output.to_owned(),
        }
    }
}

impl Copy {
    fn place_of(&self, path: &Path) -> PathBuf {
        self.top.join(path.strip_prefix(&self.real).unwrap_or(path))
    }

    /// Copies a folder's files and those of its folders that are in `own`, and links the others.
    fn mirror(&self, folder: &Path, own: &HashSet<PathBuf>) -> io::Result<()> {
        fs::create_dir(self.place_of(folder))?;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            let Ok(metadata) = entry.metadata() else { continue };
            let place = self.place_of(&path);
            let is_cache = metadata.is_dir() && name.starts_with('.') && name.ends_with("cache");
            if name == ".git" || is_cache {
                // The linter is to write neither to the user's history nor to their caches.
            } else if metadata.is_symlink() && own.contains(&path) {
                return Err(io::Error::other("a changed file is below a symlink"));
            } else if metadata.is_symlink() {
                self.relink(&path)?;
            } else if metadata.is_dir() && own.contains(&path) {
                self.mirror(&path, own)?;
            } else if metadata.is_dir() && name == "node_modules" {
                self.link_packages(&path)?;
            } else if !metadata.is_file()
                || metadata.len() > MAX_COPIED_BYTES
                || secrets::is_secret_file(&path)
                || fs::copy(&path, &place).is_err()
            {
                platform::symlink(&path, &place)?;
            }
        }
        Ok(())
    }

    /// A workspace's own packages are links from here, and have to lead into the copy.
    fn link_packages(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir(self.place_of(folder))?;
        for entry in fs::read_dir(folder)?.flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            if path.is_symlink() {
                self.relink(&path)?;
            } else if name.starts_with('@') && path.is_dir() {
                self.link_packages(&path)?;
            } else if !name.starts_with('.') || PACKAGE_STORES.contains(&&*name) {
                platform::symlink(&path, &self.place_of(&path))?;
            }
        }
        Ok(())
    }

    /// A link that leads within the work tree leads within the copy.
    fn relink(&self, link: &Path) -> io::Result<()> {
        let Ok(target) = link.canonicalize() else { return Ok(()) };
        platform::symlink(&self.place_of(&target), &self.place_of(link))
    }
}
