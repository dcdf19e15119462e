//! The files that differ from a git revision, new untracked ones and those of submodules included.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::targets::{Target, Targets};
use crate::base::platform::path_of;
use crate::base::text::Text;
use crate::config::environment;
use crate::scan::report::{Gap, Skipped};
use crate::workspace::change::Change;
use crate::workspace::project::{git, root};

pub struct Revised {
    pub file: PathBuf,
    /// The revision that has its earlier text, and its whole path there.
    pub earlier: Option<(String, PathBuf)>,
}

pub(super) fn change_of(revised: &[Revised]) -> Change {
    let mut change = Change::default();
    for Revised { file, earlier } in revised {
        let earlier = earlier
            .as_ref()
            .and_then(|(revision, old)| Some((old, Text::new(git::file_at(old, revision)?))));
        match earlier {
            Some((old_name, text)) if old_name != file => change.add_renamed(file, old_name, text),
            earlier => change.add(file, earlier.map(|(_, text)| text)),
        }
    }
    change
}

/// Adds what changed since `revision` below each path, or in the whole checkout if there is none.
pub fn add_changes(targets: &mut Targets, revision: &str, paths: &[PathBuf]) -> Result<()> {
    let here = std::env::current_dir()?.canonicalize()?;
    let mut places = BTreeSet::new();
    for path in paths {
        let real = path
            .canonicalize()
            .map_err(|error| anyhow!("{}: {}", path.display(), crate::base::files::cause(&error)));
        places.insert(real?);
    }
    if places.is_empty() {
        places.insert(root::checkout(&here).unwrap_or(&here).to_owned());
    }
    let mut tops = BTreeSet::new();
    for place in &places {
        let top = outer_checkout(place, &here).or(root::checkout(place));
        tops.insert(top.with_context(|| {
            format!("--diff needs git, and {} is not in a checkout", place.display())
        })?);
    }
    let is_pre_commit = revision == "HEAD" && environment::variable("PRE_COMMIT").is_some();
    for top in tops {
        let checkout = Checkout { top: top.to_owned(), is_submodule: false };
        let base = if is_pre_commit {
            pre_commit_base(&checkout, &places)?
        } else {
            checkout.resolve(revision)?
        };
        Search { targets, places: &places, here: &here, top }.add(&checkout, base.as_deref())?;
    }
    Ok(())
}

/// Whether git knows a word as a revision here.
pub fn exists(revision: &str) -> bool {
    Checkout { top: ".".into(), is_submodule: false }.resolve(revision).is_ok()
}

/// For a submodule that is named from outside, the checkout that the revision is meant for.
fn outer_checkout<'a>(place: &Path, here: &'a Path) -> Option<&'a Path> {
    let outer = root::checkout(here)?;
    if place == outer || !place.join(".git").exists() {
        return None;
    }
    let below = place.strip_prefix(outer).ok()?;
    let arguments = ["--literal-pathspecs", "ls-files", "--error-unmatch", "--"].map(Path::new);
    git::run(outer, arguments.into_iter().chain([below])).ok().map(|_| outer)
}

/// What pre-commit means to compare its files with; `None` if it means them whole.
fn pre_commit_base(checkout: &Checkout, places: &BTreeSet<PathBuf>) -> Result<Option<String>> {
    if let (Some(from), Some(to)) =
        (environment::variable("PRE_COMMIT_FROM_REF"), environment::variable("PRE_COMMIT_TO_REF"))
    {
        return match checkout.commit(&["merge-base", "--end-of-options", &from, &to]) {
            Ok(fork) => Ok(Some(fork)),
            Err(_) => checkout.resolve(&from),
        };
    }
    // Nothing tells a hook of `--all-files` or `--files`. But a commit, unless it is a merge, names
    // only what is staged.
    let staged = checkout.paths(&["diff", "--cached", "--name-only", "-z", "--no-ext-diff"])?;
    let staged: HashSet<_> = staged.iter().map(|path| checkout.top.join(path)).collect();
    let is_commit = places.iter().all(|place| place.is_dir() || staged.contains(place));
    if is_commit || checkout.resolve("MERGE_HEAD").is_ok() {
        checkout.resolve("HEAD")
    } else {
        Ok(None)
    }
}

struct Search<'a> {
    targets: &'a mut Targets,
    places: &'a BTreeSet<PathBuf>,
    here: &'a Path,
    /// The top of the outermost checkout.
    top: &'a Path,
}

impl Search<'_> {
    fn add(&mut self, checkout: &Checkout, base: Option<&str>) -> Result<()> {
        for Difference { path, old_path } in checkout.changes(base)? {
            let file = checkout.top.join(&path);
            if !file.ancestors().any(|folder| self.places.contains(folder)) {
                continue;
            }
            let (metadata, earlier) =
                (file.symlink_metadata().ok(), base.map(str::to_owned).zip(old_path));
            if base.is_some() && metadata.as_ref().is_none_or(|metadata| metadata.is_file()) {
                let earlier =
                    earlier.clone().map(|(revision, path)| (revision, checkout.top.join(path)));
                self.targets.revised.push(Revised { file: file.clone(), earlier });
            }
            let Some(metadata) = metadata else { continue };
            let shown = file.strip_prefix(self.here).unwrap_or(&file).to_owned();
            if metadata.is_file() {
                let below = file.strip_prefix(self.top).unwrap_or(&path).to_owned();
                self.targets.add_found(
                    Target { earlier, ..Target::found(shown, file, &checkout.top) },
                    &below,
                );
            } else if metadata.is_dir()
                && let Err(error) = self.add_submodule(checkout, &path, earlier)
            {
                self.targets.skipped.push(Skipped::new(Gap::Rule, shown, error));
            }
        }
        Ok(())
    }

    /// A submodule is compared with the commit that the outer revision recorded for it.
    fn add_submodule(
        &mut self,
        outer: &Checkout,
        path: &Path,
        earlier: Option<(String, PathBuf)>,
    ) -> Result<()> {
        let submodule = Checkout { top: outer.top.join(path), is_submodule: true };
        // That is how git lists a repository that it does not track.
        if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            bail!("a git repository of its own");
        }
        if !submodule.top.join(".git").exists() {
            bail!("a submodule that is not checked out");
        }
        // A git hook in a worktree has this, and each earlier text would be looked for in the outer
        // repository.
        if std::env::var_os("GIT_DIR").is_some() {
            bail!("a submodule, and GIT_DIR names another repository");
        }
        let Some((revision, old_path)) = earlier else { return self.add(&submodule, None) };
        let recorded = outer.commit(&[
            "rev-parse",
            "--verify",
            &format!("{revision}:{}", old_path.display()),
        ])?;
        let base = submodule
            .resolve(&recorded)
            .context("a submodule whose earlier commit has not been fetched")?;
        self.add(&submodule, base.as_deref())
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Difference {
    path: PathBuf,
    /// The path that it had at the base, if any.
    old_path: Option<PathBuf>,
}

struct Checkout {
    top: PathBuf,
    is_submodule: bool,
}

impl Checkout {
    /// The commit that a revision names; `None` before the first commit. `main...` is where HEAD
    /// left `main`.
    fn resolve(&self, revision: &str) -> Result<Option<String>> {
        let found = match revision.strip_suffix("...").or(revision.strip_suffix("...HEAD")) {
            Some(branch) => self.commit(&["merge-base", "--end-of-options", branch, "HEAD"]),
            None => self.commit(&[
                "rev-parse",
                "--verify",
                "--end-of-options",
                &format!("{revision}^{{commit}}"),
            ]),
        };
        match found {
            Ok(commit) => Ok(Some(commit)),
            Err(_) if revision == "HEAD" => self.git(&["rev-parse", "--git-dir"]).map(|_| None),
            Err(error) => bail!("`{revision}` is not a revision ({error})"),
        }
    }

    /// Without a base, every file is new.
    fn changes(&self, base: Option<&str>) -> Result<BTreeSet<Difference>> {
        let mut listing = vec!["ls-files", "-z", "--others", "--exclude-standard"];
        if base.is_none() {
            listing.push("--cached");
        }
        let mut changes: BTreeSet<_> = self
            .paths(&listing)?
            .into_iter()
            .map(|path| Difference { path, old_path: None })
            .collect();
        let Some(base) = base else { return Ok(changes) };
        let diff = [
            "diff",
            "--name-status",
            "-z",
            "--find-renames",
            "--no-ext-diff",
            "--ignore-submodules=none",
            base,
            "--",
        ];
        let mut fields = self.paths(&diff)?.into_iter();
        while let Some((status, path)) = fields.next().zip(fields.next()) {
            changes.extend(match OsStr::as_encoded_bytes(status.as_os_str()) {
                [b'A', ..] => Some(Difference { path, old_path: None }),
                [b'R' | b'C', ..] => {
                    fields.next().map(|renamed| Difference { path: renamed, old_path: Some(path) })
                }
                _ => Some(Difference { path: path.clone(), old_path: Some(path) }),
            });
        }
        Ok(changes)
    }

    fn commit(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.git(arguments)?).trim().to_owned())
    }

    fn paths(&self, arguments: &[&str]) -> Result<Vec<PathBuf>> {
        Ok(self
            .git(arguments)?
            .split(|&byte| byte == 0)
            .filter(|field| !field.is_empty())
            .map(path_of)
            .collect())
    }

    fn git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut command = git::command(&self.top);
        // In a git hook, this names the index of the outer repository.
        if self.is_submodule {
            command.env_remove("GIT_INDEX_FILE");
        }
        let output = command.args(arguments).output().context("cannot run git")?;
        if !output.status.success() {
            bail!(
                "git: {}",
                String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("failed")
            );
        }
        Ok(output.stdout)
    }
}
