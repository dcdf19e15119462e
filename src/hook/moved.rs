//! Where a file has gone: among the files that were touched since, those that hold most of its
//! lines.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::base::text::Text;
use crate::base::{files, platform};
use crate::workspace::project::Project;
use crate::workspace::project::admit::{self, Refusal};

/// As in git.
pub const MIN_SIMILARITY: f64 = 0.5;
/// The file system's clock lags by up to this.
const CLOCK_SECONDS: f64 = 0.02;
/// After a large checkout, only the files with the likeliest names are read.
const MAX_READ: usize = 500;
const MAX_HEIRS: usize = 3;

/// Lists each project once.
#[derive(Default)]
pub struct Search(HashMap<PathBuf, Vec<Listed>>);

struct Listed {
    file: PathBuf,
    changed: f64,
    /// The last change to a folder above it, which is all that moving that folder leaves.
    folder_changed: f64,
}

impl Search {
    /// The files that are more like `earlier` than `file`, which held it at `since`, is now. The
    /// likest come first.
    pub fn heirs(
        &mut self,
        project: &Project,
        file: &Path,
        earlier: &Text,
        since: f64,
    ) -> Vec<(PathBuf, Text)> {
        let share_in = likeness_to(earlier);
        let own_share = files::read(file).ok().map(|bytes| share_in(&Text::new(bytes)));

        let since = since - CLOCK_SECONDS;
        let has_same_name = |other: &Listed| other.file.file_name() == file.file_name();
        let may_be_heir = |other: &&Listed| {
            let moved_with_folder =
                own_share.is_none() && has_same_name(other) && other.folder_changed >= since;
            other.file != file && (other.changed >= since || moved_with_folder)
        };
        let listing = self.0.entry(project.root.clone()).or_insert_with(|| list(project));
        let mut candidates: Vec<_> = listing.iter().filter(may_be_heir).collect();
        candidates.sort_by_key(|other| {
            (!has_same_name(other), other.file.extension() != file.extension())
        });

        let mut heirs = Vec::new();
        for Listed { file: other, .. } in candidates.into_iter().take(MAX_READ) {
            if admit::by_path(other, project.relative(other))
                .is_err_and(|refusal| refusal != Refusal::NotCode)
            {
                continue;
            }
            let Ok(text) = files::read(other).map(Text::new) else { continue };
            let share = share_in(&text);
            if share >= MIN_SIMILARITY
                && Some(share) > own_share
                && project.admit_path(other).is_ok()
            {
                heirs.push((share, other.clone(), text));
            }
        }
        heirs.sort_by(|(a, ..), (b, ..)| b.total_cmp(a));
        heirs.into_iter().take(MAX_HEIRS).map(|(_, heir, text)| (heir, text)).collect()
    }
}

/// Gives the share of a text's lines that another one has.
pub fn likeness_to(earlier: &Text) -> impl Fn(&Text) -> f64 {
    let lines = telling_lines(earlier);
    move |later| {
        telling_lines(later).intersection(&lines).count() as f64 / lines.len().max(1) as f64
    }
}

fn telling_lines(text: &Text) -> HashSet<&[u8]> {
    let lines = text.lines().into_iter().map(<[u8]>::trim_ascii);
    lines.filter(|line| line.iter().any(u8::is_ascii_alphanumeric)).collect()
}

fn list(project: &Project) -> Vec<Listed> {
    let mut listing = Vec::new();
    // The last change to each folder on the way down, or to one above it.
    let mut folders: Vec<f64> = Vec::new();
    for entry in project.walk().filter(|entry| entry.depth() > 0) {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let path = entry.path();
        // A session's state can hold no name that is not UTF-8.
        let is_source = || {
            path.to_str().is_some()
                && (admit::may_be_code(path) || project.is_named_by_a_linter(path))
        };
        if !is_folder && (entry.path_is_symlink() || !is_source()) {
            continue;
        }
        let changed = entry.metadata().map_or(0.0, |metadata| platform::change_time(&metadata));
        folders.truncate(entry.depth() - 1);
        let folder_changed = folders.last().copied().unwrap_or(0.0);
        if is_folder {
            folders.push(folder_changed.max(changed));
        } else {
            listing.push(Listed { file: entry.into_path(), changed, folder_changed });
        }
    }
    listing
}
