//! The findings that wait for one agent, and the memory of what it has been told.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::text::digest;

/// After this many characters, only serious findings pass until the agent's context is compacted.
const BUDGET_CHARS: usize = 6_000;
const MAX_LETTERS: usize = 300;
const MAX_REMEMBERED: usize = 1_000;
/// How long a minor finding waits for the model to complete it.
const HOLD_SECONDS: f64 = 60.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Letter {
    pub file: PathBuf,
    pub root: PathBuf,
    /// Of the text that the finding was made on.
    pub digest: String,
    pub finding: Finding,
    pub burst: u64,
    pub is_inherited: bool,
    /// It waits for the model's part of its burst, until this time at the latest.
    pub held_until: Option<f64>,
    /// The tool round of the edit, for a finding that is sent before its burst has settled.
    pub early: Option<u64>,
    /// Whether the user has been told that it waits.
    pub is_announced: bool,
}

/// The part of a line by which a letter finds it again.
pub fn anchor(line: &str) -> String {
    crate::text::shorten(line.trim(), 120)
}

impl Letter {
    pub fn new(file: &Path, root: &Path, digest: &str, finding: &Finding, burst: u64, is_inherited: bool) -> Self {
        Self {
            file: file.to_owned(),
            root: root.to_owned(),
            digest: digest.to_owned(),
            finding: Finding { line_text: anchor(&finding.line_text), ..finding.clone() },
            burst,
            is_inherited,
            held_until: None,
            early: None,
            is_announced: false,
        }
    }
    /// A minor finding waits for the rest of its burst, so that there is one summary.
    pub fn hold_if_minor(&mut self) {
        self.held_until = (!self.finding.check.is_serious()).then(|| crate::state::now() + HOLD_SECONDS);
    }

    pub fn identity(&self) -> String {
        digest(format!("{}\0{}\0{}", self.file.display(), self.finding.key, self.finding.copies_before))[..12]
            .to_owned()
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Mailbox {
    pub letters: Vec<Letter>,
    told: VecDeque<String>,
    spent: usize,
}

impl Mailbox {
    /// Adds a letter, or completes one like it that still waits.
    pub fn post(&mut self, letter: Letter) {
        let identity = letter.identity();
        let is_same = |waiting: &&mut Letter| {
            waiting.file == letter.file
                && waiting.finding.key == letter.finding.key
                && waiting.finding.line == letter.finding.line
        };
        if let Some(waiting) = self.letters.iter_mut().find(is_same) {
            *waiting = Letter {
                is_announced: waiting.is_announced,
                held_until: waiting.held_until.and(letter.held_until),
                ..letter
            };
        } else if !self.told.contains(&identity)
            && (self.letters.len() < MAX_LETTERS || letter.finding.check.is_serious())
        {
            self.letters.push(letter);
            self.letters.drain(..self.letters.len().saturating_sub(2 * MAX_LETTERS));
        }
    }

    pub fn release(&mut self, wanted: impl Fn(&Letter) -> bool) {
        for letter in self.letters.iter_mut().filter(|letter| wanted(letter)) {
            letter.held_until = None;
        }
    }

    /// Drops what the budget no longer covers.
    pub fn apply_budget(&mut self) {
        self.letters.retain(|letter| self.spent < BUDGET_CHARS || letter.finding.check.is_serious());
    }

    pub fn mark_told(&mut self, letters: &[Letter], characters: usize) {
        self.spent += characters;
        self.told.extend(letters.iter().map(Letter::identity));
        self.told.drain(..self.told.len().saturating_sub(MAX_REMEMBERED));
        self.letters.retain(|waiting| {
            !letters.iter().any(|told| told.file == waiting.file && told.finding.key == waiting.finding.key)
        });
    }

    /// An error that was mended and comes back is news again.
    pub fn forget_mended(&mut self, letter: &Letter) {
        if letter.finding.check.is_serious() {
            self.told.retain(|identity| *identity != letter.identity());
        }
    }

    pub fn renew_budget(&mut self) {
        self.spent = 0;
    }
}
