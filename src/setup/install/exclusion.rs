//! Keeps the local settings out of commits, through git's own `info/exclude`, which is never
//! committed.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::files;
use crate::workspace::project::{git, root};

const MARK: &str = "# Added by `codeanalyze install`";

/// The lines that exclude one file.
pub struct Exclusion {
    /// The `info/exclude` that holds them.
    pub list: PathBuf,
    lines: String,
    content: Vec<u8>,
}

impl Exclusion {
    /// `None` outside a checkout.
    pub fn of(file: &Path) -> Option<Self> {
        let top = root::checkout(file)?;
        let list = root::common_git_folder(file)?.join("info/exclude");
        let mut pattern = String::from("/");
        for character in file.strip_prefix(top).ok()?.to_str()?.chars() {
            match character {
                '\n' => pattern.push('?'),
                '\\' | '*' | '?' | '[' => pattern.extend(['\\', character]),
                _ => pattern.push(character),
            }
        }
        // Worktrees share the list, and each takes out only its own lines.
        let pointer = std::fs::read_to_string(top.join(".git")).unwrap_or_default();
        let worktree = pointer
            .trim()
            .rsplit_once('/')
            .map(|(_, name)| format!(" in {name}"))
            .unwrap_or_default();
        let content = match std::fs::read(&list) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            other => other.ok()?,
        };
        Some(Self { list, lines: format!("{MARK}{worktree}\n{pattern}\n"), content })
    }

    /// False if the lines are there, or if the user's own rules cover the file.
    pub fn is_needed_for(&self, file: &Path) -> bool {
        let is_ignored = |top: &Path| {
            git::run(top, [OsStr::new("check-ignore"), OsStr::new("-q"), file.as_os_str()]).is_ok()
        };
        self.find(&self.lines).is_none()
            && (self.find(MARK).is_some() || !root::checkout(file).is_some_and(is_ignored))
    }

    /// They go first, where they need no line end added to what is there.
    pub fn add(&self) -> io::Result<()> {
        files::replace(&self.list, &[self.lines.as_bytes(), &self.content].concat())
    }

    pub fn remove(&self) -> io::Result<()> {
        let Some(start) = self.find(&self.lines) else { return Ok(()) };
        let rest = [&self.content[..start], &self.content[start + self.lines.len()..]].concat();
        if rest.is_empty() {
            std::fs::remove_file(&self.list)
        } else {
            files::replace(&self.list, &rest)
        }
    }

    fn find(&self, text: &str) -> Option<usize> {
        memchr::memmem::find(&self.content, text.as_bytes())
    }
}
