//! The files that differ from a git revision, new untracked ones included.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::targets::{Target, Targets};
use crate::platform::path_of;
use crate::project::{git, root};

/// Adds what changed since `revision` below each path, or in the whole checkout if there is none.
pub fn add_changes(targets: &mut Targets, revision: &str, paths: &[PathBuf]) -> Result<()> {
    let here = std::env::current_dir()?.canonicalize()?;
    let real = |path: &PathBuf| {
        path.canonicalize().map_err(|error| anyhow!("{}: {}", path.display(), crate::files::cause(&error)))
    };
    let mut places = paths.iter().map(real).collect::<Result<Vec<_>>>()?;
    if places.is_empty() {
        places.push(root::checkout(&here).unwrap_or(&here).to_owned());
    }
    let top = |place: &PathBuf| {
        let top = root::checkout(place)
            .with_context(|| format!("--diff needs git, and {} is not in a checkout", place.display()));
        top.map(Path::to_owned)
    };
    let mut tops = places.iter().map(top).collect::<Result<Vec<_>>>()?;
    tops.sort();
    tops.dedup();
    for top in tops {
        let base = resolve(&top, revision)?;
        for (path, old_path) in changed_files(&top, base.as_deref())? {
            let file = top.join(&path);
            if file.symlink_metadata().is_ok_and(|it| it.is_file())
                && places.iter().any(|place| file.starts_with(place))
            {
                let shown = file.strip_prefix(&here).unwrap_or(&file).to_owned();
                let earlier = base.clone().zip(old_path);
                targets.add_found(Target { earlier, ..Target::found(shown, file, &top) }, &path);
            }
        }
    }
    Ok(())
}

/// Whether git knows a word as a revision here.
pub fn exists(revision: &str) -> bool {
    resolve(Path::new("."), revision).is_ok()
}

/// The commit that a revision names; `None` before the first commit. `main...` is where HEAD left `main`.
fn resolve(top: &Path, revision: &str) -> Result<Option<String>> {
    let found = match revision.strip_suffix("...").or(revision.strip_suffix("...HEAD")) {
        Some(branch) => git::run(top, ["merge-base", "--end-of-options", branch, "HEAD"]),
        None => git::run(top, ["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]),
    };
    match found {
        Ok(commit) => Ok(Some(String::from_utf8_lossy(&commit).trim().to_owned())),
        Err(_) if revision == "HEAD" => git::run(top, ["rev-parse", "--git-dir"]).map(|_| None),
        Err(error) => bail!("`{revision}` is not a revision ({error})"),
    }
}

/// Each path, with the path that it had at the base, if any.
fn changed_files(top: &Path, base: Option<&str>) -> Result<Vec<(PathBuf, Option<PathBuf>)>> {
    let fields = |output: Vec<u8>| {
        output.split(|&byte| byte == 0).filter(|field| !field.is_empty()).map(path_of).collect::<Vec<_>>()
    };
    let tracked_too = base.is_none().then_some("--cached");
    let new = git::run(top, ["ls-files", "-z", "--others", "--exclude-standard"].into_iter().chain(tracked_too))?;
    let mut changed: Vec<_> = fields(new).into_iter().map(|path| (path, None)).collect();
    let diff = |base| git::run(top, ["diff", "--name-status", "-z", "--find-renames", "--no-ext-diff", base, "--"]);
    let mut fields = fields(base.map(diff).transpose()?.unwrap_or_default()).into_iter();
    while let Some((status, path)) = fields.next().zip(fields.next()) {
        match OsStr::as_encoded_bytes(status.as_os_str()) {
            [b'D', ..] => {}
            [b'A', ..] => changed.push((path, None)),
            [b'R' | b'C', ..] => changed.extend(fields.next().map(|renamed| (renamed, Some(path)))),
            _ => changed.push((path.clone(), Some(path))),
        }
    }
    changed.sort();
    Ok(changed)
}
