//! A project on disk: its root, its settings, and which of its files may be read.

pub mod admit;
mod generated;
pub mod git;
mod ignored;
mod neighbours;
pub mod root;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::ask::Model;
use crate::base::text::Text;
use crate::config::linter::Linter;
use crate::config::{self, Config};
use crate::pipeline::{self, Analysis, Change};
use crate::rules::linter_message;
use crate::state::State;
use crate::syntax::language::Language;
use crate::syntax::languages;
use admit::Refusal;

pub struct Project {
    pub root: PathBuf,
    pub config: Config,
    samples: neighbours::Samples,
}

impl Project {
    pub fn open(root: &Path) -> Result<Self> {
        Ok(Self::with_config(root, config::load(root)?))
    }

    /// For where a broken config is reported by someone else.
    pub fn open_or_default(root: &Path) -> Self {
        Self::open(root).unwrap_or_else(|_| Self::with_config(root, Config::default()))
    }

    pub fn with_config(root: &Path, config: Config) -> Self {
        Self { root: root.to_owned(), config, samples: Default::default() }
    }

    pub fn prompt_folder(&self) -> PathBuf {
        self.root.join(config::REPOSITORY_FOLDER).join("prompts")
    }

    /// The configured model, with this project's prompts.
    pub fn model(&self, state: &State) -> Result<Model> {
        Model::new(&self.config, &self.prompt_folder(), state)
    }

    pub fn relative<'a>(&self, file: &'a Path) -> &'a Path {
        file.strip_prefix(&self.root).unwrap_or(file)
    }

    /// The folders that hold a path, from its own up to the root.
    pub fn folders_above<'a>(&self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root))
    }

    /// Its files and folders from the top down, without what is ignored or vendored.
    pub fn walk(&self) -> impl Iterator<Item = ignore::DirEntry> + use<> {
        self.walker().build().flatten()
    }

    pub fn walker(&self) -> ignore::WalkBuilder {
        let mut walk = ignore::WalkBuilder::new(&self.root);
        walk.hidden(false).require_git(false);
        walk.filter_entry(|entry| {
            entry.depth() == 0 || !admit::is_vendored(&entry.file_name().to_string_lossy())
        });
        walk
    }

    /// Whether a file that nobody named is one to report on.
    pub fn admits(&self, file: &Path, text: &Text) -> bool {
        self.admit_path(file).is_ok() && admit::by_content(file, text.bytes(), false).is_ok()
    }

    /// As [`admit::by_path`], with the project's own rules and the files that only a linter wants.
    pub fn admit_path(&self, file: &Path) -> Result<(), Refusal> {
        let verdict = admit::by_path(file, self.relative(file));
        match verdict {
            Err(refusal) if refusal != Refusal::NotCode => Err(refusal),
            _ if self.config.exclude.matches(self.relative(file)) => Err(Refusal::Excluded),
            _ if ignored::is_ignored(file, &self.root) => Err(Refusal::Ignored),
            Err(_) if self.is_named_by_a_linter(file) => Ok(()),
            verdict => verdict,
        }
    }

    /// The linters that check a file.
    pub fn linters_of(&self, file: &Path) -> impl Iterator<Item = &Linter> {
        let (path, needs_naming) = (self.relative(file), languages::is_beside_the_code(file));
        let covers =
            move |it: &&Linter| if needs_naming { it.names(path) } else { it.covers(path) };
        let covering = self.config.linters.iter().filter(covers);
        covering.filter(|_| self.config.policy(self.relative(file)).runs(&linter_message::RULE))
    }

    pub fn is_checked_by(&self, linter: &Linter, file: &Path) -> bool {
        self.linters_of(file).any(|own| std::ptr::eq(own, linter))
    }

    /// Whether a linter asks for a file by name, as for `*.css`, so that it counts though it is no
    /// source code.
    pub fn is_named_by_a_linter(&self, file: &Path) -> bool {
        self.linters_of(file).any(|linter| linter.names(self.relative(file)))
    }

    /// As [`admit::by_content`], with the files that only a linter wants.
    pub fn admit_content(
        &self,
        file: &Path,
        bytes: &[u8],
        named: bool,
    ) -> Result<&'static Language, Refusal> {
        match admit::by_content(file, bytes, named) {
            Err(Refusal::NotCode) if self.is_named_by_a_linter(file) => Ok(&languages::DATA),
            other => other,
        }
    }

    /// What the parser finds in a change and, given a model, what is left to ask it.
    pub fn analyze(
        &self,
        file: &Path,
        language: &'static Language,
        before: Option<Text>,
        now: Text,
        model: Option<&Model>,
    ) -> Result<Analysis> {
        let change = Change { path: self.relative(file).to_owned(), language, before, now };
        let mut policy = self.config.policy(&change.path);
        policy.rules.retain(|_| !std::ptr::eq(language, &languages::DATA));
        let sample = LazyCell::new(|| self.samples.around(file, &self.root, language));
        let neighbours =
            |index: usize| Some(self.samples.tally(sample.get(index)?, &self.root, language));
        pipeline::analyze(change, &policy, &neighbours, model)
    }
}
