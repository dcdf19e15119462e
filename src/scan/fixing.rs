//! The part of `--fix` in a scan.

use std::path::Path;

use super::{Scan, Scanned};
use crate::fix;
use crate::report::{Gap, Skipped};

impl Scan {
    /// Writes translations and docstrings into the files. A dry run returns the diffs instead.
    pub fn fix(&mut self, is_dry_run: bool) -> Vec<u8> {
        let (mut diffs, here) = (Vec::new(), std::env::current_dir().unwrap_or_default());
        let files = self
            .groups
            .iter_mut()
            .flat_map(|group| std::iter::repeat(group.project.config.target_language).zip(&mut group.files));
        for (target, Scanned { shown, file, analysis, .. }) in files {
            let outcome = fix::rewrite(analysis, target).and_then(|rewrite| {
                let below_here = file.strip_prefix(&here).unwrap_or(Path::new(shown));
                match is_dry_run {
                    _ if rewrite.is_empty() => {}
                    true => diffs.extend(fix::diff(below_here, &analysis.text, &rewrite.text)),
                    false => fix::write(file, &analysis.text, &rewrite.text)?,
                }
                Ok(rewrite)
            });
            match outcome {
                Ok(rewrite) => {
                    self.skipped.extend(rewrite.left.iter().map(|reason| Skipped::new(Gap::Rule, &*shown, reason)));
                    if !is_dry_run {
                        self.fixed += rewrite.findings.len();
                        analysis.findings = rewrite.remaining(&analysis.findings);
                    }
                }
                Err(error) => self.skipped.push(Skipped::new(Gap::Error, &*shown, format!("not fixed: {error:#}"))),
            }
        }
        diffs
    }
}
