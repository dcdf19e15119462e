//! Turns the paths on the command line into the files to analyse.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use super::revision::Revised;
use crate::base::files;
use crate::scan::report::{Gap, Skipped};
use crate::secrets::is_secret_file;
use crate::workspace::project::admit::{self, Refusal};

pub struct Target {
    /// As the user would write it.
    pub shown: PathBuf,
    /// Absolute, with its symlinks resolved.
    pub file: PathBuf,
    /// Whether the user asked for this very file, which spares it all rules but the one on secrets.
    pub is_named: bool,
    /// The folder that the search began in, which stands for the project where nothing marks one.
    pub origin: PathBuf,
    /// The revision and the path that hold its earlier text. Without one, the whole file is
    /// analysed.
    pub earlier: Option<(String, PathBuf)>,
    /// The text, if it came from standard input.
    pub piped: Option<Vec<u8>>,
}

impl Target {
    fn named(shown: &Path, file: PathBuf) -> Self {
        let origin = file.parent().unwrap_or(&file).to_owned();
        Self { is_named: true, ..Self::found(shown.to_owned(), file, &origin) }
    }

    pub fn found(shown: PathBuf, file: PathBuf, origin: &Path) -> Self {
        Self { shown, file, origin: origin.to_owned(), is_named: false, earlier: None, piped: None }
    }
}

#[derive(Default)]
pub struct Targets {
    pub files: Vec<Target>,
    /// What was found and is no source code, though a linter may want it.
    pub data: Vec<Target>,
    /// With `--diff`, every file that differs: deleted ones, and those that are not analysed, too.
    pub revised: Vec<Revised>,
    pub skipped: Vec<Skipped>,
    seen: HashSet<PathBuf>,
}

impl Targets {
    pub fn add_path(&mut self, path: &Path) {
        match path.canonicalize() {
            Ok(real) if real.is_dir() => self.walk(path, &real),
            Ok(file) => self.add(Target::named(path, file)),
            Err(error) => self.skipped.push(Skipped::new(Gap::Error, path, files::cause(&error))),
        }
    }

    /// Adds standard input, as if it were the file of that name.
    pub fn add_standard_input(&mut self, name: &Path) {
        let read = || {
            let bytes = files::read_limited(std::io::stdin(), 0, files::MAX_FILE_BYTES)?;
            std::io::Result::Ok((std::path::absolute(name)?, bytes))
        };
        match read() {
            Ok((file, bytes)) => {
                self.add(Target { piped: Some(bytes), ..Target::named(name, file) })
            }
            Err(error) => self.skipped.push(Skipped::new(Gap::Error, name, files::cause(&error))),
        }
    }

    pub fn add(&mut self, target: Target) {
        // A link may have a secret's name, or lead to one.
        if is_secret_file(&target.shown) || is_secret_file(&target.file) {
            self.skipped.push(Skipped::new(Gap::Rule, &target.shown, Refusal::Secret));
        } else if self.seen.insert(target.file.clone()) {
            self.files.push(target);
        }
    }

    /// Adds a file that nobody named, unless its path below the start of the search rules it out.
    pub fn add_found(&mut self, target: Target, below: &Path) {
        match admit::by_path(&target.file, below) {
            Ok(()) => self.add(target),
            Err(Refusal::NotCode) if self.seen.insert(target.file.clone()) => {
                self.data.push(target)
            }
            Err(refusal) if admit::may_be_code(below) => {
                self.skipped.push(Skipped::new(Gap::Rule, &target.shown, refusal))
            }
            Err(_) => {}
        }
    }

    fn walk(&mut self, given: &Path, real: &Path) {
        let below = |path: &Path| path.strip_prefix(real).unwrap_or(path).to_owned();
        let shown = |path: &Path| given.strip_prefix(".").unwrap_or(given).join(below(path));
        let (note, vendored) = mpsc::channel();
        let mut walk = ignore::WalkBuilder::new(real);
        walk.hidden(false)
            .require_git(crate::workspace::project::root::checkout(real).is_some())
            .sort_by_file_name(Ord::cmp);
        walk.filter_entry(move |entry| {
            let is_folder =
                entry.depth() > 0 && entry.file_type().is_some_and(|kind| kind.is_dir());
            let is_vendored = is_folder && admit::is_vendored(&entry.file_name().to_string_lossy());
            if is_vendored && entry.file_name() != ".git" {
                let _ = note.send(entry.path().to_owned());
            }
            !is_vendored
        });
        for entry in walk.build() {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {}
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    let (shown, below) = (shown(entry.path()), below(entry.path()));
                    self.add_found(Target::found(shown, entry.into_path(), real), &below);
                }
                Ok(entry) if admit::may_be_code(entry.path()) => {
                    let reason =
                        if entry.path_is_symlink() { "a symlink" } else { "not a regular file" };
                    self.skipped.push(Skipped::new(Gap::Rule, shown(entry.path()), reason));
                }
                Ok(_) => {}
                Err(error) => self.skipped.push(Skipped::new(Gap::Error, given, error)),
            }
        }
        self.skipped.extend(
            vendored
                .try_iter()
                .map(|folder| Skipped::new(Gap::Rule, shown(&folder), Refusal::Vendored)),
        );
    }
}
