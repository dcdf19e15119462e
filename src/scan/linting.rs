//! The linters' part in a scan.

use std::path::{Path, PathBuf};

use super::revision::{Revised, change_of};
use super::{Group, Scan};
use crate::config::linter::Linter;
use crate::scan::report::{Gap, Skipped};
use crate::state::State;
use crate::workspace::change::Change;
use crate::workspace::lint::blame;
use crate::workspace::lint::{self, ByFile, Checker, Run};

impl Scan {
    /// Adds what each project's own linters say about the scanned files; with `--diff`, what the
    /// change caused.
    pub fn lint(&mut self, state: &State) {
        let here = std::env::current_dir().unwrap_or_default();
        for index in 0..self.groups.len() {
            let group = &self.groups[index];
            let project = &group.project;
            for piped in group
                .files
                .iter()
                .filter(|it| it.is_piped && project.linters_of(&it.file).next().is_some())
            {
                let reason = "its linters, which read files and not standard input";
                self.skipped.push(Skipped::new(Gap::Rule, &piped.shown, reason));
            }
            let change = std::cell::LazyCell::new(|| change_of(&self.revised));
            let mut found = ByFile::new();
            for linter in &project.config.linters {
                let paths = paths_for(linter, group, &self.revised);
                if paths.is_empty() {
                    continue;
                }
                let checker = Checker { project, linter, state };
                let change = (!self.revised.is_empty()).then(|| &*change);
                for (file, findings) in check(checker, &paths, change, &here, &mut self.skipped) {
                    found.entry(file).or_default().extend(findings);
                }
            }
            for (file, findings) in &mut found {
                findings.retain(|it| !self.explained.contains(&(file.clone(), it.line)));
            }
            self.add_findings(index, found);
        }
    }
}

/// The scanned files that a linter covers and, if it checks the whole project, the deleted ones.
fn paths_for<'a>(linter: &Linter, group: &'a Group, revised: &'a [Revised]) -> Vec<&'a Path> {
    let scanned = group.files.iter().filter(|it| !it.is_piped).map(|it| &*it.file);
    let deleted = revised
        .iter()
        .map(|it| &*it.file)
        .filter(|file| linter.is_project_wide() && !file.exists());
    scanned.chain(deleted).filter(|file| group.project.is_checked_by(linter, file)).collect()
}

/// The findings to report. What was not checked goes to `skipped`.
fn check(
    checker: Checker,
    paths: &[&Path],
    change: Option<&Change>,
    here: &Path,
    skipped: &mut Vec<Skipped>,
) -> ByFile {
    let subject = format!("linter {}", checker.linter.name);
    let Run { mut found, stops, left_out, .. } = match lint::run(checker, paths) {
        Ok(run) => run,
        Err(error) => {
            skipped.push(Skipped::new(Gap::Error, subject, format!("{error:#}")));
            return ByFile::new();
        }
    };
    if let Some(change) = change {
        let blame = blame::judge(checker, paths, &found, found.clone(), change);
        if let Some(doubt) = blame.doubt {
            skipped.push(Skipped::new(
                Gap::Rule,
                &subject,
                format!("its messages on unchanged lines, since {doubt}"),
            ));
        }
        found = blame.caused;
    } else {
        let asked: std::collections::HashSet<_> = paths.iter().collect();
        found.retain(|file, _| asked.contains(&&**file));
    }
    for stop in stops {
        // A finding is no clean result either, and says what to do.
        let is_reported =
            stop.file.is_some_and(|file| found.get(&file).is_some_and(|all| !all.is_empty()));
        skipped.push(match is_reported {
            true => Skipped::new(
                Gap::Rule,
                &subject,
                format!("the rest of its checks: {}", stop.reason),
            ),
            false => Skipped::new(Gap::Error, &subject, format!("not checked: {}", stop.reason)),
        });
    }
    for file in left_out {
        let reason = format!("{}, whose config leaves it out", checker.linter.name);
        skipped.push(Skipped::new(Gap::Rule, shown(&file, here), reason));
    }
    found
}

pub(super) fn shown(file: &Path, here: &Path) -> PathBuf {
    file.strip_prefix(here).unwrap_or(file).to_owned()
}
