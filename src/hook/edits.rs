//! Reads from an event which files the agent changed, and their text before and after.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::moved::{self, MIN_SIMILARITY};
use super::patch::{self, Hunk};
use crate::agent::protocol::Event;
use crate::agent::shell;
use crate::base::files;
use crate::base::text::{Text, listed};
use crate::syntax::languages;
use crate::workspace::project::admit::{self, Refusal};
use crate::workspace::project::{Project, root};

/// A command that rewrites more files than this is a formatter or a checkout, not an edit.
const MAX_FILES_PER_COMMAND: usize = 50;
/// What has git, or a tool on top of it, put text into the work tree that was written at another
/// time.
const RESTORING_VERBS: &str = "checkout switch restore stash pull merge rebase reset revert \
    cherry-pick bisect worktree submodule clone";

pub struct Written {
    pub file: PathBuf,
    pub root: PathBuf,
    /// `None` if the client did not say.
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
    /// Whether the file is gone, which is only a linter's concern.
    pub is_removal: bool,
}

/// A changed file that is left alone.
pub struct Skip {
    pub file: PathBuf,
    pub reason: String,
    /// Whether it is only no source code, and so still part of the session's work.
    pub is_document: bool,
    /// For the user, who would expect it to be analysed.
    pub notice: Option<String>,
}

impl Skip {
    fn quietly(file: &Path, reason: &str) -> Self {
        Self { file: file.to_owned(), reason: reason.to_owned(), is_document: false, notice: None }
    }

    fn refused(file: &Path, refusal: Refusal) -> Self {
        match refusal.is_fault() {
            true => Self::loudly(file, &refusal.to_string()),
            false => Self {
                is_document: refusal == Refusal::NotCode,
                ..Self::quietly(file, &refusal.to_string())
            },
        }
    }

    fn loudly(file: &Path, reason: &str) -> Self {
        Self {
            notice: Some(format!("{} is not analysed: {reason}.", file.display())),
            ..Self::quietly(file, reason)
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    file_path: Option<PathBuf>,
    command: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response {
    original_file: Option<String>,
    r#type: Option<String>,
    /// The change was proposed, not made.
    staged: bool,
    bash_edit_diff: BashDiff,
}

/// Read only where the whole earlier text is missing.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Patched {
    structured_patch: Vec<Hunk>,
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

pub fn read(event: &Event) -> Vec<Result<Written, Skip>> {
    match event.tool_name.as_deref() {
        Some("Edit" | "MultiEdit" | "Write") => by_tool(event).into_iter().collect(),
        Some("Bash") => by_command(event),
        _ => Vec::new(),
    }
}

fn by_tool(event: &Event) -> Option<Result<Written, Skip>> {
    let Response { original_file, r#type, staged, .. } = event.response().unwrap_or_default();
    if staged {
        return None;
    }
    let path = event.input::<Input>()?.file_path?;
    let before = |after: &[u8]| match original_file {
        Some(text) => Some(text.into_bytes()),
        None if r#type.as_deref() == Some("create") => Some(Vec::new()),
        None => patch::undo(&event.response::<Patched>()?.structured_patch, after),
    };
    Some(snapshot(event, &path, before))
}

fn by_command(event: &Event) -> Vec<Result<Written, Skip>> {
    let BashDiff { files, mut changed_files } =
        event.response::<Response>().unwrap_or_default().bash_edit_diff;
    changed_files.extend(files.iter().map(|diff| diff.file_path.clone()));
    changed_files.sort();
    changed_files.dedup();
    if changed_files.is_empty() {
        return Vec::new();
    }
    if changed_files.len() > MAX_FILES_PER_COMMAND {
        let reason = format!("one command changed more than {MAX_FILES_PER_COMMAND} files");
        return vec![Err(Skip::quietly(&event.folder(), &reason))];
    }
    if restores_files(&event.input::<Input>().unwrap_or_default().command) {
        return vec![Err(Skip::quietly(&event.folder(), "git changed these files"))];
    }
    let hunks = |path: &Path| {
        files.iter().find(|diff| diff.file_path == path).map_or(&[][..], |diff| &diff.hunks)
    };
    let (present, gone): (Vec<_>, Vec<_>) =
        changed_files.iter().partition(|path| event.folder().join(path).exists());
    let removed: Vec<_> =
        gone.iter().filter_map(|path| Some((path, patch::whole_text(hunks(path), '-')?))).collect();
    let mut changes = Vec::new();
    for path in present {
        // What a new file has taken over from a removed one was only moved.
        let made = patch::whole_text(hunks(path), '+');
        let is_source = |old: &&Text| {
            made.as_ref().is_some_and(|new| moved::likeness_to(old)(new) >= MIN_SIMILARITY)
        };
        let source = removed.iter().map(|(_, text)| text).find(is_source);
        let before = |after: &[u8]| {
            source.map(|text| text.bytes().to_vec()).or_else(|| patch::undo(hunks(path), after))
        };
        changes.push(snapshot(event, path, before));
    }
    changes.extend(removed.iter().filter_map(|(path, text)| removal(event, path, text)).map(Ok));
    changes
}

fn removal(event: &Event, given: &Path, text: &Text) -> Option<Written> {
    let (named, project) = (event.folder().join(given), event.project_folder());
    let folder = named.ancestors().find(|above| above.exists())?;
    let file = folder.canonicalize().ok()?.join(named.strip_prefix(folder).ok()?);
    admit::by_path(&file, file.strip_prefix(&project).ok()?).ok()?;
    let root = root::find(&file, &project);
    Some(Written {
        file,
        root,
        before: Some(text.bytes().to_vec()),
        after: Vec::new(),
        is_removal: true,
    })
}

fn restores_files(command_line: &str) -> bool {
    shell::calls(command_line).iter().any(|call| {
        let words: Vec<_> = call.written.iter().skip(1).map(String::as_str).collect();
        let mut arguments = &words[..];
        while let ["-C" | "-c", _, rest @ ..] | ["--no-pager" | "pr" | "mr", rest @ ..] = arguments
        {
            arguments = rest;
        }
        let changes_nothing =
            matches!(arguments, [_, "-b" | "-c", _] | ["stash", "list" | "show", ..]);
        listed("git gh glab", call.program())
            && arguments.first().is_some_and(|verb| listed(RESTORING_VERBS, verb))
            && !changes_nothing
    })
}

fn snapshot(
    event: &Event,
    given: &Path,
    before: impl FnOnce(&[u8]) -> Option<Vec<u8>>,
) -> Result<Written, Skip> {
    let named = event.folder().join(given);
    let file = named.canonicalize().map_err(|_| Skip::quietly(&named, "it is gone"))?;
    let project = event.project_folder();
    if !root::belongs_to(&file, &project) {
        return Err(outside(&file));
    }
    let root = root::find(&file, &project);
    // A dependency with a checkout of its own is still a dependency.
    let relative = file.strip_prefix(&project).or(file.strip_prefix(&root)).unwrap_or(&file);
    // The settings are read once at most, and only for a file that is no source code.
    let is_linted = LazyCell::new(|| {
        Project::open(&root).is_ok_and(|project| project.is_named_by_a_linter(&file))
    });
    let judge = |verdict: Result<(), Refusal>| match verdict {
        Err(Refusal::NotCode) if *is_linted => Ok(()),
        verdict => verdict.map_err(|refusal| Skip::refused(&named, refusal)),
    };
    // A link may have a secret's name, or lead to one.
    judge(admit::by_path(&named, relative))?;
    judge(admit::by_path(&file, relative))?;
    let after = files::read(&file).map_err(|error| match file.extension() {
        Some(_) if !languages::is_data(&file) || *is_linted => {
            Skip::loudly(&named, &error.to_string())
        }
        _ => Skip::quietly(&named, &error.to_string()),
    })?;
    judge(admit::by_content(&file, &after, false).map(drop))?;
    let before = before(&after).filter(|before| before.len() <= files::MAX_FILE_BYTES);
    Ok(Written { file, root, before, after, is_removal: false })
}

/// Code in another folder, as one of `--add-dir`, may not be the user's to send. They hear of that
/// once.
fn outside(file: &Path) -> Skip {
    let is_code = languages::by_extension(file).is_some_and(|language| !language.is_data());
    let notice = "Edits outside the project's folder and its worktrees are not analysed. \
        `codeanalyze --diff` in the other folder checks them.";
    Skip {
        notice: is_code.then(|| notice.to_owned()),
        ..Skip::quietly(file, "outside the project")
    }
}

#[cfg(test)]
mod tests {
    use super::restores_files;

    #[test]
    fn what_git_puts_into_the_work_tree_is_no_writing() {
        for command in [
            "git checkout other",
            "cd a && git -C b stash pop",
            "A=1 /bin/git pull",
            "gh pr checkout 1",
        ] {
            assert!(restores_files(command), "{command}");
        }
        for command in [
            "sed -i s/a/b/ a.py",
            "git checkout -b new && sed -i 1d a",
            "echo git pull >a; git add a",
        ] {
            assert!(!restores_files(command), "{command}");
        }
    }
}
