//! The little that is asked of git.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// A git command for a folder that only reads, and runs nothing that the repository configures.
pub fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder)
        .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .stdin(Stdio::null());
    git
}

pub fn run<S: AsRef<OsStr>>(
    folder: &Path,
    arguments: impl IntoIterator<Item = S>,
) -> Result<Vec<u8>> {
    let output = command(folder).args(arguments).output().context("cannot run git")?;
    if !output.status.success() {
        bail!(
            "git: {}",
            String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("failed")
        );
    }
    Ok(output.stdout)
}

/// A file as it was at a revision; `None` if it was not there.
pub fn file_at(file: &Path, revision: &str) -> Option<Vec<u8>> {
    let top = super::root::checkout(file)?;
    let mut name = std::ffi::OsString::from(format!("{revision}:"));
    name.push(file.strip_prefix(top).ok()?);
    run(top, [OsStr::new("cat-file"), OsStr::new("blob"), &name]).ok()
}
