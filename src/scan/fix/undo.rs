//! The originals of each run of `--fix`, kept in the state folder, and the way back to them.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{proof, revert};
use crate::base::files;
use crate::base::text::{Text, digest};
use crate::state::{self, State};
use crate::syntax::outline::Outline;
use crate::workspace::project::admit;

const RECORD: &str = "run.json";
const ID_CHARS: usize = 8;

/// A folder with the record and, for each file, a copy from before and one from after.
pub struct Run {
    pub id: String,
    folder: State,
    record: Record,
}

#[derive(Serialize, Deserialize)]
struct Record {
    time: f64,
    /// The working directory. Like the files, it need not be UTF-8.
    started_in: OsString,
    /// The files that are not yet restored, each with the number of its copies.
    files: Vec<(usize, OsString)>,
}

/// A file's text before and after.
pub struct Change<'a> {
    pub file: &'a Path,
    pub original: &'a Text,
    pub written: &'a Text,
}

pub enum Outcome {
    Restored,
    /// What was edited since the run stays as it is now.
    Edited,
    Failed(anyhow::Error),
}

impl Run {
    /// Has the originals on disk before it returns.
    pub fn save(state: &State, changes: &[Change]) -> io::Result<Self> {
        let time = state::now();
        let id = digest(format!("{time} {}", std::process::id()))[..ID_CHARS].to_owned();
        let files = changes.iter().map(|change| change.file.into()).enumerate().collect();
        let record = Record { time, started_in: std::env::current_dir()?.into(), files };
        let run = Self { folder: state.within(state::UNDO).within(&id), id, record };
        match run.save_copies(changes) {
            Ok(()) => Ok(run),
            Err(error) => {
                let _ = fs::remove_dir_all(run.folder.root());
                Err(error)
            }
        }
    }

    fn save_copies(&self, changes: &[Change]) -> io::Result<()> {
        for (number, change) in changes.iter().enumerate() {
            self.folder.write_durably(&original_name(number), change.original.bytes())?;
            self.folder.write_durably(&written_name(number), change.written.bytes())?;
        }
        self.folder.write_durably(RECORD, &serde_json::to_vec(&self.record)?)
    }

    /// The runs that can be undone, the latest first.
    pub fn all(state: &State) -> Vec<Self> {
        let runs = state.within(state::UNDO);
        let open = |entry: fs::DirEntry| {
            let folder = runs.within(entry.file_name());
            Some(Self {
                id: entry.file_name().into_string().ok()?,
                record: folder.read(RECORD)?,
                folder,
            })
        };
        let mut all: Vec<_> =
            fs::read_dir(runs.root()).into_iter().flatten().flatten().filter_map(open).collect();
        all.sort_by(|a, b| b.record.time.total_cmp(&a.record.time));
        all
    }

    pub fn time(&self) -> f64 {
        self.record.time
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.record.files.iter().map(|(_, file)| Path::new(file))
    }

    pub fn started_in(&self) -> &Path {
        Path::new(&self.record.started_in)
    }

    /// Where the original of one of its files is kept.
    pub fn original_of(&self, file: &Path) -> Option<PathBuf> {
        let (number, _) = self.record.files.iter().find(|(_, listed)| listed == file)?;
        Some(self.folder.path(&original_name(*number)))
    }

    /// Drops files that need no undoing, and with the last of them the run.
    pub fn forget(&mut self, files: &[PathBuf]) {
        let dropped: HashSet<_> = files.iter().map(|file| file.as_os_str()).collect();
        self.record.files.retain(|(_, file)| !dropped.contains(&**file));
        // If this fails, a later `undo` finds these files as they should be.
        let _ = if self.record.files.is_empty() {
            fs::remove_dir_all(self.folder.root())
        } else {
            self.folder.write(RECORD, &self.record)
        };
    }

    /// Restores what it can. The run is kept for the rest.
    pub fn undo(&mut self) -> Vec<(PathBuf, Outcome)> {
        let restore = |(number, file): &(usize, OsString)| {
            (
                PathBuf::from(file),
                self.restore(*number, Path::new(file)).unwrap_or_else(Outcome::Failed),
            )
        };
        let outcomes: Vec<_> = self.record.files.iter().map(restore).collect();
        let restored = outcomes.iter().filter(|(_, outcome)| matches!(outcome, Outcome::Restored));
        self.forget(&restored.map(|(file, _)| file.clone()).collect::<Vec<_>>());
        outcomes
    }

    fn restore(&self, number: usize, file: &Path) -> Result<Outcome> {
        let copy = |name: String| {
            fs::read(self.folder.path(&name)).context("its saved copy cannot be read")
        };
        let (original, written) = (copy(original_name(number))?, copy(written_name(number))?);
        let now = Text::new(fs::read(file)?);
        if now.bytes() == original {
            return Ok(Outcome::Restored);
        }
        if now.bytes() == written {
            files::replace(file, &original)?;
            return Ok(Outcome::Restored);
        }
        let reverted = revert::revert(&original, &written, now.bytes());
        if reverted.text != now.bytes() {
            if !has_same_code(file, &now, Text::new(&*reverted.text)) {
                return Ok(Outcome::Edited);
            }
            files::replace(file, &reverted.text)?;
            self.folder.write_bytes(&written_name(number), &reverted.written)?;
        }
        Ok(if reverted.written == original { Outcome::Restored } else { Outcome::Edited })
    }
}

/// Later edits can make a written line part of the code, as when a docstring is all that is left of
/// a body.
fn has_same_code(file: &Path, now: &Text, reverted: Text) -> bool {
    let Ok(language) = admit::by_content(file, now.bytes(), true) else { return false };
    Outline::new(file, now.clone(), language)
        .and_then(|now| proof::same_code(&now, reverted))
        .is_ok()
}

fn original_name(number: usize) -> String {
    format!("{number}.original")
}

fn written_name(number: usize) -> String {
    format!("{number}.written")
}
