//! The outcome of a run of the command line, and its formats. Each tells "not reviewed" from
//! "clean".

pub mod github;
pub mod json;
pub mod sarif;
pub mod text;

use serde::Serialize;

use crate::rules::{Check, Finding};
use crate::secrets::mask_message;

#[derive(Default)]
pub struct Report {
    /// Every file that was analysed, clean ones too.
    pub files: Vec<FileReport>,
    pub skipped: Vec<Skipped>,
    /// How many translations and docstrings were written.
    pub fixed: usize,
    /// `None` if no model was to be asked.
    pub model: Option<String>,
}

pub struct FileReport {
    pub path: String,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
    pub kind: Gap,
}

/// Why something was not done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Gap {
    /// Nobody wants it done, as for a vendored file.
    Rule,
    Error,
    /// The parser's findings are there, but not the model's.
    Unreviewed,
}

impl Skipped {
    pub fn new(kind: Gap, path: impl AsRef<std::path::Path>, reason: impl ToString) -> Self {
        Self {
            path: path.as_ref().to_string_lossy().into_owned(),
            reason: mask_message(&reason.to_string()),
            kind,
        }
    }

    pub fn is_failure(&self) -> bool {
        self.kind != Gap::Rule
    }

    pub fn sentence(&self) -> String {
        match self.kind {
            Gap::Rule => format!("skipped: {}", self.reason),
            Gap::Error => self.reason.clone(),
            Gap::Unreviewed => format!("not reviewed by the model: {}", self.reason),
        }
    }
}

impl Report {
    pub fn findings(&self) -> impl Iterator<Item = (&str, &Finding)> {
        self.files
            .iter()
            .flat_map(|file| file.findings.iter().map(|finding| (&*file.path, finding)))
    }

    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.files
            .iter_mut()
            .map(|file| &mut file.path)
            .chain(self.skipped.iter_mut().map(|gap| &mut gap.path))
    }

    /// Whether all that was asked for was done.
    pub fn is_complete(&self) -> bool {
        !self.skipped.iter().any(Skipped::is_failure)
    }

    /// Whether a model saw every file. It is not asked about one that does not parse.
    pub fn is_reviewed(&self) -> bool {
        let has_broken_file = self.findings().any(|(_, it)| it.rule.check == Check::Syntax);
        self.model.is_some() && self.is_complete() && !has_broken_file
    }

    pub fn exit_status(&self) -> u8 {
        if self.is_complete() { self.findings().next().is_some().into() } else { 2 }
    }
}
