//! Which of a linter's findings a change caused: those on its lines, and those that are not there
//! without it.

use std::path::Path;

use anyhow::{Result, bail};

use super::baseline;
use super::conduct::{self, Conduct};
use super::shadow::{Extent, Tree};
use super::{ByFile, Checker, Run};
use crate::rules::Finding;
use crate::workspace::change::Change;

#[derive(Default)]
pub struct Blame {
    pub caused: ByFile,
    /// Why the findings on other lines than the changed ones could not be judged, if there are any.
    pub doubt: Option<String>,
}

/// Judges `suspects`, which are among `all` that the linter has just said of `paths`. It is run a
/// second time only if some of them are on lines that the change did not write.
pub fn judge(
    checker: Checker,
    paths: &[&Path],
    all: &ByFile,
    suspects: ByFile,
    change: &Change,
) -> Blame {
    let (mut blame, mut elsewhere) = (Blame::default(), ByFile::new());
    for (file, findings) in suspects {
        let lines = change.changed_lines(&file);
        let (written, others): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|it| lines.contains(&it.line));
        blame.caused.insert(file.clone(), written);
        if !others.is_empty() {
            elsewhere.insert(file, others);
        }
    }
    if elsewhere.is_empty() || change.is_empty() {
        return blame;
    }
    match run_before(checker, paths, change) {
        Ok(before) => {
            // Of a file that did not parse, the linter said nothing else.
            elsewhere.retain(|file, _| !before.unparsed.contains(change.old_name(file)));
            for (file, suspects) in elsewhere {
                let earlier =
                    before.found.get(change.old_name(&file)).map_or(&[][..], Vec::as_slice);
                let news =
                    baseline::news(earlier.iter().map(baseline::Mark::of).collect(), &all[&file]);
                let caused =
                    suspects.into_iter().filter(|suspect: &Finding| news.contains(suspect));
                blame.caused.entry(file).or_default().extend(caused);
            }
        }
        Err(error) => blame.doubt = Some(format!("{error:#}")),
    }
    blame
}

fn run_before(checker: Checker, paths: &[&Path], change: &Change) -> Result<Run> {
    let Checker { project, linter, state } = checker;
    let extent = match conduct::of(project, linter) {
        Conduct::LeavesItsFolder(reason) => bail!(reason),
        Conduct::MayWrite => Extent::Whole,
        Conduct::OnlyReads if linter.is_project_wide() => Extent::Sources,
        Conduct::OnlyReads => Extent::ChangedFolders,
    };
    let tree = Tree::before(change, project, extent, state)?;
    let mut paths: Vec<_> = paths.iter().map(|path| change.old_name(path)).collect();
    paths.retain(|path| linter.is_project_wide() || tree.place_of(path).exists());
    let run = super::run_in(&tree, checker, &paths)?;
    match run.halt() {
        Some(stop) => bail!("without the change, {}", stop.reason),
        None => Ok(run),
    }
}
