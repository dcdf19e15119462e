//! The names in the files around a file, which show the project's style.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::admit;
use crate::base::files;
use crate::base::memo::Memo;
use crate::base::text::Text;
use crate::rules::Tally;
use crate::syntax::language::Language;
use crate::syntax::languages;
use crate::syntax::outline::Outline;

/// A sample this large shows a style, and is parsed in a few milliseconds.
const SAMPLE_BYTES: u64 = 64 << 10;
/// Of a larger file, only the start is read.
const HEAD_BYTES: u64 = 12 << 10;
const SAMPLE_FILES: usize = 12;
const MAX_ENTRIES: usize = 400;

/// Each folder is sampled once, and each file of a sample parsed once.
#[derive(Default)]
pub struct Samples {
    folders: Memo<(PathBuf, &'static str), Arc<Vec<PathBuf>>>,
    files: Memo<(PathBuf, &'static str), Arc<Tally>>,
}

impl Samples {
    /// The files that show the style around a file, the smallest first.
    pub fn around(
        &self,
        file: &Path,
        root: &Path,
        language: &'static Language,
    ) -> Arc<Vec<PathBuf>> {
        let folder = file.parent().unwrap_or(root);
        self.folders
            .get((folder.to_owned(), language.name), || sample(folder, root, language).into())
    }

    pub fn tally(&self, file: &Path, root: &Path, language: &'static Language) -> Arc<Tally> {
        self.files.get((file.to_owned(), language.name), || {
            let relative = file.strip_prefix(root).unwrap_or(file);
            let bytes = files::read(file)
                .ok()
                .filter(|bytes| admit::by_content(file, bytes, false).is_ok());
            let outline = bytes
                .and_then(|bytes| Outline::new(relative, head(&bytes, language), language).ok());
            outline.map_or_else(Tally::default, |outline| Tally::of(&outline)).into()
        })
    }
}

/// The start of a file, cut where a member of a type ends so that the parser can still tell its
/// declarations.
fn head(bytes: &[u8], language: &Language) -> Text {
    if bytes.len() as u64 <= HEAD_BYTES {
        return Text::new(bytes);
    }
    let text = Text::new(&bytes[..HEAD_BYTES as usize]);
    let ends_member = |line: &usize| {
        text.indentation(*line).len() <= 4
            && !text.indentation(*line).starts_with(b"\t\t")
            && text.line(*line).trim() == "}"
    };
    let last =
        if language.indented { None } else { (1..text.line_count()).rev().find(ends_member) };
    let closer = if last.is_some_and(|line| !text.indentation(line).is_empty()) { "}" } else { "" };
    Text::new(
        [
            &bytes[..text.line_start(last.map_or(text.line_count(), |line| line + 1))],
            closer.as_bytes(),
        ]
        .concat(),
    )
}

/// Files of the same language from the folder and, while there are too few, from ever wider around
/// it.
fn sample(folder: &Path, root: &Path, language: &Language) -> Vec<PathBuf> {
    let mut sample = Vec::new();
    let mut bytes = 0;
    let wider = folder.ancestors().take_while(|around| around.starts_with(root)).take(3);
    for (around, depth) in [(folder, 1)].into_iter().chain(wider.zip([2, 3, 4])) {
        let mut walk = ignore::WalkBuilder::new(around);
        walk.standard_filters(false).hidden(true).max_depth(Some(depth));
        // The first names of the alphabet would be alike, and no fair sample.
        walk.sort_by_file_name(|a, b| {
            a.as_encoded_bytes().iter().rev().cmp(b.as_encoded_bytes().iter().rev())
        });
        walk.filter_entry(|entry| !admit::is_vendored(&entry.file_name().to_string_lossy()));
        for entry in walk.build().take(MAX_ENTRIES).flatten() {
            let path = entry.path();
            let is_kin =
                languages::by_extension(path).is_some_and(|other| std::ptr::eq(other, language));
            let size = is_kin
                .then(|| entry.metadata().ok())
                .flatten()
                .filter(|metadata| metadata.is_file())
                .map(|metadata| metadata.len().min(HEAD_BYTES));
            let Some(size) =
                size.filter(|size| bytes + size <= SAMPLE_BYTES && sample.len() < SAMPLE_FILES)
            else {
                continue;
            };
            if !crate::secrets::is_secret_file(path)
                && !sample.iter().any(|(_, taken)| taken == path)
            {
                bytes += size;
                sample.push((size, entry.into_path()));
            }
        }
        if sample.len() >= SAMPLE_FILES / 2 || bytes >= SAMPLE_BYTES / 2 {
            break;
        }
    }
    sample.sort();
    sample.into_iter().map(|(_, path)| path).collect()
}
