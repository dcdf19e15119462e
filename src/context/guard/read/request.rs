//! A read that is about to take place.

use std::io::Read as _;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{UNLINED, has_extension, is_too_large};
use crate::agent::protocol::Event;
use crate::base::text::{Span, Text, digest, plain, rough_tokens};
use crate::base::{files, platform};
use crate::config::guard::Guard;
use crate::context::guard::ledger::{Ledger, Read, mark};
use crate::state;
use crate::workspace::project::Project;

/// The client shows no more than this in one read.
const MAX_READ_TOKENS: usize = 25_000;
/// Once its cache has expired, the client may clear old results in the very request that makes a
/// call.
const HELD_SECONDS: f64 = 3_600.0;
const BYTE_ORDER_MARK: char = '\u{FEFF}';

#[derive(Deserialize)]
struct Input {
    file_path: PathBuf,
    offset: Option<usize>,
    limit: Option<usize>,
}

pub(super) struct Request {
    pub file: PathBuf,
    /// As the agent is told of it.
    pub name: String,
    pub size: u64,
    /// Of a very large file, only the start.
    pub text: Text,
    range: Span,
    pub is_whole: bool,
    pub is_too_large: bool,
    /// The same for each repetition of the call.
    pub call: String,
    pub entry: Read,
}

impl Request {
    /// `None` for what is no text file.
    pub fn of(event: &Event, project: &Project) -> Option<Self> {
        let Input { file_path, offset, limit } = event.input()?;
        let file = event.folder().join(file_path).canonicalize().ok()?;
        let metadata = file.metadata().ok()?;
        if !metadata.is_file() || has_extension(&file, UNLINED) {
            return None;
        }
        let size = metadata.len();
        let text = start_of_text(&file, size)?;

        let first_line = offset.unwrap_or(1).max(1);
        let line_after = first_line.saturating_add(limit.unwrap_or(usize::MAX));
        let range = text.line_start(first_line)..text.line_start(line_after);
        let is_whole = first_line == 1 && limit.is_none();

        let call = format!("{} {offset:?} {limit:?}", file.display());
        // The client wants a fresh read before it edits a file that was saved again, even with the
        // same text.
        let version = format!("{} {:?}", digest(text.bytes()), metadata.modified().ok());
        let entry = Read {
            id: event.tool_use_id.clone(),
            time: state::now(),
            file: mark("file", &file.to_string_lossy()),
            content: mark(&call, &version),
            tokens: rough_tokens(range.len()).min(MAX_READ_TOKENS),
        };
        let relative = project.relative(&file);
        let name = plain(&relative.to_string_lossy());
        let is_too_large = is_whole && is_too_large(&project.config.guard, relative, size);
        Some(Self { file, name, size, text, range, is_whole, is_too_large, call, entry })
    }

    pub fn tokens_spent(&self, ledger: &Ledger) -> usize {
        ledger.reads_of(&self.entry.file).map(|read| read.tokens).sum()
    }

    pub fn is_over_budget(&self, ledger: &Ledger, settings: &Guard) -> bool {
        let spent = self.tokens_spent(ledger);
        // A first read is never over it.
        settings.read_budget && spent > 0 && spent + self.entry.tokens > settings.read_budget_tokens
    }

    pub fn repeats(&self, earlier: &Read) -> bool {
        earlier.content == self.entry.content
            && (self.entry.time - earlier.time).abs() < HELD_SECONDS
    }

    /// Whether a result has all the lines, and was not cut short or replaced.
    pub fn is_shown_by(&self, result: &str) -> bool {
        let wanted = self.text.slice(self.range.clone());
        if wanted.trim().is_empty() {
            return false;
        }
        let mut shown = result.lines();
        for line in wanted.trim_start_matches(BYTE_ORDER_MARK).lines() {
            if !shown.any(|numbered| numbered.trim_end().ends_with(line.trim())) {
                return false;
            }
        }
        true
    }
}

/// As much of a file as is ever read; `None` if that is binary.
fn start_of_text(file: &Path, size: u64) -> Option<Text> {
    let mut bytes = Vec::with_capacity(files::MAX_FILE_BYTES.min(size as usize));
    let opened = platform::open_without_waiting(file).ok()?;
    opened.take(files::MAX_FILE_BYTES as u64).read_to_end(&mut bytes).ok()?;
    if memchr::memchr(0, &bytes).is_some() {
        return None;
    }
    Some(Text::new(bytes))
}
