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
    let mut found = Vec::new();
    for entry in ignore::Walk::new(&project.root).flatten() {
        let Ok(metadata) = entry.metadata() else { continue };
        let path = project.relative(entry.path());
        let is_own_code = languages::by_extension(path).is_some_and(|language| !language.is_data())
            && admit::by_path(entry.path(), path).is_ok();
        if is_own_code && metadata.len() > project.config.guard.large_bytes(path) {
            found.push((metadata.len(), plain(&path.to_string_lossy())));
        }
    }
    if found.is_empty() {
        return None;
    }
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
    Some(format!("{}{body}", signature(&body)))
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
