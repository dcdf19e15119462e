//! A settled burst that the project's linters have yet to see.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::text::{Text, digest};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LintJob {
    pub burst: u64,
    pub agent: String,
    pub is_inherited: bool,
    pub root: PathBuf,
    pub file: PathBuf,
    pub since: f64,
    pub changed: ChangedLines,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangedLines {
    /// Of the whole text.
    digest: String,
    /// The number of each line, and a mark by which it is known after it has moved.
    lines: Vec<(usize, String)>,
}

impl ChangedLines {
    pub fn between(before: &Text, now: &Text) -> Self {
        let lines =
            crate::syntax::changes::new_lines(before, now).into_iter().map(|line| (line, mark(&now.line(line))));
        Self { digest: digest(now.bytes()), lines: lines.collect() }
    }
}

impl LintJob {
    /// Whether a finding is on a changed line of the file, whose digest is now `current`.
    pub fn has_changed(&self, finding: &Finding, current: &str) -> bool {
        let own = mark(&finding.line_text);
        self.changed
            .lines
            .iter()
            .any(|(line, mark)| if self.changed.digest == current { *line == finding.line } else { *mark == own })
    }
}

fn mark(line: &str) -> String {
    digest(line.trim())[..8].to_owned()
}
