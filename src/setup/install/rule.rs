//! A short project rule that names the large files, so that the agent searches them before it
//! reads.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::base::files;
use crate::base::text::{digest, plain};
use crate::syntax::languages;
use crate::workspace::project::{Project, admit};

const MAX_FILES: usize = 12;

pub fn path(project: &Path) -> PathBuf {
    project.join(".claude/rules/large-files.md")
}

/// `None` if the project has no large file.
pub fn compose(project: &Project) -> Option<String> {
    let large = |entry: ignore::DirEntry| {
        let (path, size) = (project.relative(entry.path()), entry.metadata().ok()?.len());
        let is_own_code = languages::by_extension(path).is_some_and(|language| !language.is_data())
            && admit::by_path(entry.path(), path).is_ok();
        (is_own_code && size > project.config.guard.large_bytes(path))
            .then(|| (size, plain(&path.to_string_lossy())))
    };
    let mut found: Vec<_> = ignore::Walk::new(&project.root).flatten().filter_map(large).collect();
    found.sort_by(|a, b| b.cmp(a));
    let list: Vec<_> = found
        .iter()
        .take(MAX_FILES)
        .map(|(size, path)| format!("- `{path}` ({} KB)\n", size >> 10))
        .collect();
    let body = format!(
        "These files are large. Search them first, then read only the lines that you need.\n\n{}",
        list.concat()
    );
    (!list.is_empty()).then(|| format!("{}{body}", signature(&body)))
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    ensure!(
        !path.exists() || is_untouched(path),
        "{} holds your own text, and is left as it is",
        path.display()
    );
    Ok(files::replace(path, text.as_bytes())?)
}

/// Whether the file is there, and still as it was written.
pub fn is_untouched(path: &Path) -> bool {
    let text = files::read_document(path).ok().flatten().unwrap_or_default();
    text.split_once('\n').is_some_and(|(_, body)| text.starts_with(&signature(body)))
}

fn signature(body: &str) -> String {
    format!("<!-- codeanalyze {} -->\n", &digest(body)[..8])
}
