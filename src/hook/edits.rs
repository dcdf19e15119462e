//! Reads from an event which files the agent changed, and their text before and after.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::client::protocol::Event;
use crate::project::{Project, admit, root};
use crate::text::Text;
use crate::{files, platform};

/// A command that rewrites more files than this is a formatter or a checkout, not an edit.
const MAX_FILES_PER_COMMAND: usize = 50;

pub struct Edit {
    pub file: PathBuf,
    pub root: PathBuf,
    pub identity: u64,
    /// `None` if the client did not say.
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
}

/// A changed file that is left alone.
pub struct Skip {
    pub file: PathBuf,
    pub reason: String,
    /// Whether the user would expect it to be analysed, and so should hear of it.
    pub is_surprising: bool,
}

#[derive(Deserialize)]
struct Target {
    file_path: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Written {
    original_file: Option<String>,
    r#type: Option<String>,
    /// The change was proposed, not made.
    staged: bool,
    bash_edit_diff: BashDiff,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BashDiff {
    files: Vec<FileDiff>,
    changed_files: Vec<PathBuf>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileDiff {
    file_path: PathBuf,
    #[serde(default)]
    hunks: Vec<Hunk>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hunk {
    new_start: usize,
    lines: Vec<String>,
}

pub fn read(event: &Event) -> Vec<Result<Edit, Skip>> {
    let written = || event.response::<Written>().unwrap_or_default();
    match event.tool_name.as_deref() {
        Some("Edit" | "MultiEdit" | "Write") => {
            let Written { original_file, r#type, staged, .. } = written();
            let created = (r#type.as_deref() == Some("create")).then(String::new);
            let before = original_file.or(created).map(String::into_bytes);
            let target = event.input::<Target>().filter(|_| !staged);
            target.map(|target| snapshot(event, &target.file_path, |_| before)).into_iter().collect()
        }
        Some("Bash") => {
            let BashDiff { files, mut changed_files } = written().bash_edit_diff;
            changed_files.extend(files.iter().map(|diff| diff.file_path.clone()));
            changed_files.sort();
            changed_files.dedup();
            if changed_files.len() > MAX_FILES_PER_COMMAND {
                let reason = format!("one command changed more than {MAX_FILES_PER_COMMAND} files");
                return vec![Err(Skip { file: event.folder(), reason, is_surprising: false })];
            }
            let hunks = |path: &Path| {
                files.iter().find(|diff| diff.file_path == path && !diff.hunks.is_empty()).map(|diff| &diff.hunks)
            };
            changed_files.iter().map(|path| snapshot(event, path, |after| Some(undo(hunks(path)?, after)))).collect()
        }
        _ => Vec::new(),
    }
}

fn snapshot(event: &Event, given: &Path, before: impl FnOnce(&[u8]) -> Option<Vec<u8>>) -> Result<Edit, Skip> {
    let named = event.folder().join(given);
    let skip = |reason: &str, is_surprising| Skip { file: named.clone(), reason: reason.to_owned(), is_surprising };
    let file = named.canonicalize().map_err(|_| skip("it is gone", false))?;
    let project = event.project_folder();
    if !root::belongs_to(&file, &project) {
        return Err(skip("outside the project", false));
    }
    let root = root::find(&file, &project);
    // A dependency with a checkout of its own is still a dependency.
    let relative = file.strip_prefix(&project).or(file.strip_prefix(&root)).unwrap_or(&file);
    // The settings are read once at most, and only for a file that is no source code.
    let is_linted = LazyCell::new(|| Project::open(&root).is_ok_and(|project| project.is_named_by_a_linter(&file)));
    let not_code = (!admit::may_be_code(&file) && !*is_linted).then_some(admit::NOT_CODE);
    if let Some(reason) = admit::secret(&named).or(admit::secret(&file)).or(admit::by_path(relative)).or(not_code) {
        return Err(skip(reason, false));
    }
    let after = files::read(&file).map_err(|error| skip(&error.to_string(), file.extension().is_some()))?;
    let refusal = admit::language(&file, &after, false).err();
    if let Some(refusal) = refusal.filter(|refusal| refusal.reason != admit::NOT_CODE || !*is_linted) {
        return Err(skip(refusal.reason, !refusal.by_rule));
    }
    let identity = file.metadata().map_or(0, |metadata| platform::file_identity(&metadata));
    let before = before(&after).filter(|before| before.len() <= files::MAX_FILE_BYTES);
    Ok(Edit { file, root, identity, before, after })
}

/// The text before a patch. Only its removed lines are taken from it, since the client rewrites their tabs.
fn undo(hunks: &[Hunk], after: &[u8]) -> Vec<u8> {
    let after = Text::new(after);
    let mut remaining = after.lines().into_iter().enumerate().peekable();
    let mut before: Vec<&[u8]> = Vec::new();
    for hunk in hunks {
        while let Some((_, line)) = remaining.next_if(|(index, _)| index + 1 < hunk.new_start) {
            before.push(line);
        }
        for line in &hunk.lines {
            match line.as_bytes() {
                [b'-', removed @ ..] => before.push(removed),
                [b'+', ..] => drop(remaining.next()),
                [b'\\', ..] => {}
                _ => before.extend(remaining.next().map(|(_, line)| line)),
            }
        }
    }
    before.extend(remaining.map(|(_, line)| line));
    before.join(&b'\n')
}
