//! A scratch copy of the work tree with a change undone, so that a linter can say what it would
//! have said without it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::base::platform;
use crate::secrets;
use crate::state::{self, State};
use crate::workspace::change::Change;
use crate::workspace::project::{Project, root};

/// Where there may be links, a larger file is no source and gets one.
const MAX_SOURCE_BYTES: u64 = 1 << 20;
/// The most that is copied for a command that may write.
const MAX_WHOLE_FILES: usize = 30_000;
const MAX_WHOLE_BYTES: u64 = 500 << 20;
/// The dotted entries of `node_modules` that are no caches.
const PACKAGE_STORES: [&str; 5] = [".bin", ".pnpm", ".store", ".bun", ".prisma"];
/// They lead to the user's tools and settings, wherever the command runs.
const KEPT_VARIABLES: [&str; 4] = ["PATH", "HOME", "VIRTUAL_ENV", "TMPDIR"];

/// How much is copied. The rest is linked.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// The folders on the way to the changed files.
    ChangedFolders,
    /// All folders that are neither ignored nor vendored.
    Sources,
    /// Everything, so that no write can reach the work tree.
    Whole,
}

/// The work tree itself, or a copy that is removed when this is dropped.
pub struct Tree(Option<Copy>);

struct Copy {
    real: PathBuf,
    top: PathBuf,
    /// The folders that are copied; `None` if all are.
    own: Option<HashSet<PathBuf>>,
    state: PathBuf,
    _folder: tempfile::TempDir,
}

impl Tree {
    pub fn real() -> Self {
        Self(None)
    }

    pub fn before(
        change: &Change,
        project: &Project,
        extent: Extent,
        state: &State,
    ) -> io::Result<Self> {
        let real = root::checkout(&project.root).unwrap_or(&project.root).to_owned();
        if extent == Extent::Whole && is_too_large(&real) {
            return Err(io::Error::other(
                "the project is too large to copy for a command that may write; use a preset",
            ));
        }
        // What a killed process leaves here is pruned with the rest.
        let scratch = state.within(state::BASELINES);
        platform::create_private_dir(scratch.root())?;
        let folder = tempfile::tempdir_in(scratch.root().canonicalize()?)?;
        let copy = Copy {
            top: folder.path().join(real.file_name().unwrap_or("root".as_ref())),
            real,
            own: own_folders(change, project, extent),
            state: state.root().canonicalize()?,
            _folder: folder,
        };
        copy.mirror(&copy.real)?;
        for (file, earlier) in
            change.earlier_texts().filter(|(file, _)| file.starts_with(&copy.real))
        {
            copy.put_back(file, earlier.map(|text| text.bytes()))?;
        }
        Ok(Self(Some(copy)))
    }

    pub fn is_real(&self) -> bool {
        self.0.is_none()
    }

    /// Where a path of the work tree is in this one. Any other path stays as it is.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        self.0.as_ref().map_or_else(|| path.to_owned(), |copy| copy.place_of(path))
    }

    /// The variables, such as `PYTHONPATH`, that would lead a command back into the work tree, as
    /// they have to be here.
    pub fn variables(&self) -> Vec<(OsString, OsString)> {
        let Some(copy) = &self.0 else { return Vec::new() };
        let mut variables = Vec::new();
        for (name, value) in
            std::env::vars_os().filter(|(name, _)| !KEPT_VARIABLES.iter().any(|kept| name == kept))
        {
            if std::env::split_paths(&value).any(|path| path.starts_with(&copy.real)) {
                let moved = std::env::join_paths(
                    std::env::split_paths(&value).map(|path| copy.place_of(&path)),
                );
                variables.extend(moved.map(|value| (name, value)));
            }
        }
        variables
    }

    /// The work tree's name for a file, if this tree has it.
    pub fn real_file(&self, path: &Path) -> Option<PathBuf> {
        let file = self.place_of(path).canonicalize().ok().filter(|file| file.is_file())?;
        let below = self
            .0
            .as_ref()
            .and_then(|copy| Some(copy.real.join(file.strip_prefix(&copy.top).ok()?)));
        Some(below.unwrap_or(file))
    }

    pub fn with_real_paths(&self, output: &str) -> String {
        match &self.0 {
            Some(copy) => {
                output.replace(&*copy.top.to_string_lossy(), &copy.real.to_string_lossy())
            }
            None => output.to_owned(),
        }
    }
}

fn own_folders(change: &Change, project: &Project, extent: Extent) -> Option<HashSet<PathBuf>> {
    let on_the_way = change.earlier_texts().flat_map(|(file, _)| file.ancestors().skip(1));
    let mut own: HashSet<_> =
        on_the_way.chain(project.root.ancestors()).map(Path::to_owned).collect();
    match extent {
        Extent::Whole => return None,
        Extent::Sources => {
            let folders =
                project.walk().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir()));
            own.extend(folders.map(ignore::DirEntry::into_path));
        }
        Extent::ChangedFolders => {}
    }
    Some(own)
}

fn is_too_large(top: &Path) -> bool {
    let mut walk = ignore::WalkBuilder::new(top);
    walk.standard_filters(false)
        .filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry.path()));
    let mut bytes = 0;
    walk.build().flatten().enumerate().any(|(count, entry)| {
        bytes += entry.metadata().map_or(0, |metadata| metadata.len());
        count > MAX_WHOLE_FILES || bytes > MAX_WHOLE_BYTES
    })
}

/// The user's history and caches, which a linter is not to write to.
fn is_left_out(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name == ".git" || (name.starts_with('.') && name.ends_with("cache"))
}

impl Copy {
    fn place_of(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.real).map_or_else(|_| path.to_owned(), |below| self.top.join(below))
    }

    fn mirror(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir(self.place_of(folder))?;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            let Ok(metadata) = entry.metadata() else { continue };
            if is_left_out(&path) || path == self.state {
                continue;
            }
            if metadata.is_symlink() {
                self.relink(&path)?;
            } else if metadata.is_dir() && self.own.as_ref().is_none_or(|own| own.contains(&path)) {
                self.mirror(&path)?;
            } else if metadata.is_dir() && entry.file_name() == "node_modules" {
                self.link_packages(&path)?;
            } else if !self.copy_file(&path, &metadata) && self.own.is_some() {
                platform::symlink(&path, &self.place_of(&path))?;
            }
        }
        Ok(())
    }

    /// Returns whether it did.
    fn copy_file(&self, path: &Path, metadata: &fs::Metadata) -> bool {
        let is_worth_it = self.own.is_none() || metadata.len() <= MAX_SOURCE_BYTES;
        metadata.is_file()
            && is_worth_it
            && !secrets::is_secret_file(path)
            && fs::copy(path, self.place_of(path)).is_ok()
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

    /// Gives a file its earlier text, or takes it out if it had none.
    fn put_back(&self, file: &Path, earlier: Option<&[u8]>) -> io::Result<()> {
        let place = self.place_of(file);
        // Through a link, a write would reach the user's file.
        if place.ancestors().skip(1).take_while(|folder| *folder != self.top).any(Path::is_symlink)
        {
            return Err(io::Error::other("a changed file is below a symlink"));
        }
        let _ = fs::remove_file(&place);
        let Some(bytes) = earlier else { return Ok(()) };
        fs::create_dir_all(place.with_file_name(""))?;
        fs::File::create_new(&place)?.write_all(bytes)?;
        file.metadata()
            .map_or(Ok(()), |metadata| fs::set_permissions(&place, metadata.permissions()))
    }
}
