//! The switches and thresholds of the guards, the fill reminder and the resume notes.

use serde::Deserialize;

use super::Globs;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Guard {
    pub large_reads: bool,
    pub large_file_kb: u64,
    /// Files that count as large from `listed_file_kb`.
    pub listed_files: Globs,
    pub listed_file_kb: u64,
    pub rereads: bool,
    pub read_budget: bool,
    pub read_budget_tokens: usize,
    pub search_hint: bool,
    pub reads_before_search_hint: usize,
    pub cat: bool,
    pub git: bool,
    pub sql: bool,
    pub floods: bool,
    /// The size from which a command's output is large.
    pub large_output_kb: u64,
    /// Whether `grep` and `find` are sent to the client's own tools.
    pub search_tools: bool,
}

impl Default for Guard {
    fn default() -> Self {
        Self {
            large_reads: true,
            large_file_kb: 20,
            listed_files: Globs::default(),
            listed_file_kb: 10,
            rereads: true,
            read_budget: true,
            read_budget_tokens: 15_000,
            search_hint: true,
            reads_before_search_hint: 10,
            cat: true,
            git: true,
            sql: true,
            floods: true,
            large_output_kb: 20,
            search_tools: false,
        }
    }
}

impl Guard {
    /// The size above which a file is large, for a path relative to the project.
    pub fn large_bytes(&self, path: &std::path::Path) -> u64 {
        if self.listed_files.matches(path) { self.listed_file_kb } else { self.large_file_kb }
            .saturating_mul(1024)
    }

    pub fn large_output_bytes(&self) -> u64 {
        self.large_output_kb.saturating_mul(1024)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Session {
    pub reminder: bool,
    pub remind_percent: u64,
    pub remind_every_percent: std::num::NonZero<u64>,
    pub handoff_percent: u64,
    pub notes: bool,
    /// Older notes are not given back.
    pub notes_hours: f64,
}

impl Default for Session {
    fn default() -> Self {
        Self {
            reminder: true,
            remind_percent: 55,
            remind_every_percent: const { std::num::NonZero::new(10).unwrap() },
            handoff_percent: 80,
            notes: true,
            notes_hours: 24.0,
        }
    }
}
