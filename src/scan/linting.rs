//! The linters' part in a scan.

use super::{Group, Scan, Scanned};
use crate::finding::Finding;
use crate::lint;
use crate::report::{Gap, Skipped};
use crate::state::State;

impl Scan {
    /// Adds what each project's own linters say about the scanned lines.
    pub fn lint(&mut self, state: &State) {
        for Group { project, files, .. } in &mut self.groups {
            for Scanned { shown, .. } in
                files.iter().filter(|it| it.is_piped && project.linters_of(&it.file).next().is_some())
            {
                self.skipped.push(Skipped::new(
                    Gap::Rule,
                    shown,
                    "its linters, which read files and not standard input",
                ));
            }
            for linter in &project.config.linters {
                let wanted =
                    |it: &&Scanned| !it.is_piped && project.linters_of(&it.file).any(|own| std::ptr::eq(own, linter));
                let paths: Vec<_> = files.iter().filter(wanted).map(|scanned| &*scanned.file).collect();
                if paths.is_empty() {
                    continue;
                }
                let mut by_file = match lint::run(project, linter, &paths, state) {
                    Ok(run) => run.found,
                    Err(error) => {
                        self.skipped.push(Skipped::new(
                            Gap::Error,
                            format!("linter {}", linter.name),
                            format!("{error:#}"),
                        ));
                        continue;
                    }
                };
                for Scanned { file, changed, analysis, .. } in files.iter_mut().filter(|it| !it.is_piped) {
                    let found = by_file.remove(file).unwrap_or_default();
                    let is_new = |finding: &Finding| changed.as_ref().is_none_or(|lines| lines.contains(&finding.line));
                    analysis.findings.extend(found.into_iter().filter(is_new));
                }
            }
        }
    }
}
