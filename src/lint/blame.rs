//! Which of a linter's findings a change caused: those on its lines, and those that are not there without it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::baseline;
use super::shadow::Tree;
use super::{ByFile, Checker, Run};
use crate::config::linter::Linter;
use crate::files;
use crate::finding::Finding;
use crate::project::Project;
use crate::syntax::changes::new_lines;
use crate::text::{Text, listed};

/// Programs that run a command somewhere else, where there is no copy. In one, they might set up a second stack.
const ELSEWHERE: &str = "docker docker-compose podman podman-compose kubectl ssh vagrant ddev lando sail";

#[derive(Default)]
pub struct Change {
    /// The text that each file had; `None` for one that was not there.
    earlier: BTreeMap<PathBuf, Option<Text>>,
    /// The earlier name of each file that was renamed.
    old_names: BTreeMap<PathBuf, PathBuf>,
}

#[derive(Default)]
pub struct Blame {
    pub caused: ByFile,
    /// Why the findings on other lines than the changed ones could not be judged, if there are any.
    pub doubt: Option<String>,
}

impl Change {
    pub fn add(&mut self, file: &Path, earlier: Option<Text>) {
        self.earlier.insert(file.to_owned(), earlier);
    }

    pub fn add_renamed(&mut self, file: &Path, old_name: &Path, earlier: Text) {
        self.earlier.entry(file.to_owned()).or_default();
        self.earlier.insert(old_name.to_owned(), Some(earlier));
        self.old_names.insert(file.to_owned(), old_name.to_owned());
    }

    pub fn earlier_texts(&self) -> impl Iterator<Item = (&Path, Option<&Text>)> {
        self.earlier.iter().map(|(file, text)| (&**file, text.as_ref()))
    }

    pub fn is_empty(&self) -> bool {
        self.earlier.is_empty()
    }

    fn old_name<'a>(&'a self, file: &'a Path) -> &'a Path {
        self.old_names.get(file).map_or(file, |name| name)
    }

    fn changed_lines(&self, file: &Path) -> BTreeSet<usize> {
        let Some(earlier) = self.earlier.get(self.old_name(file)) else { return BTreeSet::new() };
        let now = Text::new(files::read(file).unwrap_or_default());
        earlier.as_ref().map_or_else(|| (1..=now.line_count()).collect(), |earlier| new_lines(earlier, &now))
    }
}

/// Judges `suspects`, which are among `all` that the linter has just said of `paths`. It is run a second time
/// only if some of them are on lines that the change did not write.
pub fn judge(checker: Checker, paths: &[&Path], all: &ByFile, suspects: ByFile, change: &Change) -> Blame {
    let (mut blame, mut elsewhere) = (Blame::default(), ByFile::new());
    for (file, findings) in suspects {
        let lines = change.changed_lines(&file);
        let (written, others): (Vec<_>, Vec<_>) = findings.into_iter().partition(|it| lines.contains(&it.line));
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
            for (file, suspects) in elsewhere {
                let earlier = before.found.get(change.old_name(&file)).map_or(&[][..], Vec::as_slice);
                let news = baseline::news(earlier.iter().map(baseline::Mark::of).collect(), &all[&file]);
                let caused = suspects.into_iter().filter(|suspect: &Finding| news.contains(suspect));
                blame.caused.entry(file).or_default().extend(caused);
            }
        }
        Err(error) => blame.doubt = Some(format!("{error:#}")),
    }
    blame
}

fn run_before(checker: Checker, paths: &[&Path], change: &Change) -> Result<Run> {
    let Checker { project, linter, state } = checker;
    if runs_elsewhere(project, linter) {
        bail!("it runs in a container or on another machine");
    }
    let tree = Tree::before(change, project, linter.is_project_wide(), state)?;
    let mut paths: Vec<_> = paths.iter().map(|path| change.old_name(path)).collect();
    paths.retain(|path| linter.is_project_wide() || tree.place_of(path).exists());
    let run = super::run_in(&tree, checker, &paths)?;
    match run.halt() {
        Some(stop) => bail!("without the change, {}", stop.reason),
        None => Ok(run),
    }
}

fn runs_elsewhere(project: &Project, linter: &Linter) -> bool {
    let scripts = linter.command.iter().take(2).filter_map(|word| files::read(&project.root.join(word)).ok());
    let scripts = scripts.filter(|bytes| !bytes.contains(&0)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let mut texts = linter.command.iter().cloned().chain(scripts);
    texts.any(|text| text.split_whitespace().any(|word| listed(ELSEWHERE, word.rsplit('/').next().unwrap_or(word))))
}
