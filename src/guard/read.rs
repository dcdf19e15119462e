//! Whole reads of large files, re-reads, and reading where a search would do.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::ledger::Ledger;
use super::{Objection, outline};
use crate::client::protocol::Event;
use crate::files;
use crate::project::{Project, admit};
use crate::text::{Text, digest, listed, plain, rough_tokens};

/// The client shows no more than this in one read.
const MAX_READ_TOKENS: usize = 25_000;

#[derive(Deserialize)]
struct Input {
    file_path: PathBuf,
    offset: Option<usize>,
    limit: Option<usize>,
}

pub(super) fn judge(event: &Event, project: &Project, ledger: &mut Ledger) -> Option<Objection> {
    let Input { file_path, offset, limit } = event.input()?;
    let file = event.folder().join(file_path).canonicalize().ok().filter(|file| !is_picture(file))?;
    let text = Text::new(files::read(&file).ok().filter(|bytes| memchr::memchr(0, bytes).is_none())?);
    let (settings, relative) = (&project.config.guard, project.relative(&file));
    let (key, name) = (file.to_string_lossy(), plain(&relative.to_string_lossy()));
    let first = offset.unwrap_or(1).max(1);
    let range =
        &text.bytes()[text.line_start(first)..text.line_start(first.saturating_add(limit.unwrap_or(usize::MAX)))];
    let is_whole = first == 1 && limit.is_none();
    let tokens = rough_tokens(range.len()).min(MAX_READ_TOKENS);
    let call = format!("{key} {offset:?} {limit:?}");
    // The client wants a fresh read before it edits a file that was saved again, even with the same text.
    let content =
        format!("{call} {} {:?}", digest(text.bytes()), file.metadata().and_then(|metadata| metadata.modified()).ok());
    let spent = *ledger.tokens_read(&key);
    let is_over_budget = settings.read_budget && spent > 0 && spent + tokens > settings.read_budget_tokens;
    let is_large = settings.large_reads && is_whole && text.bytes().len() as u64 > settings.large_bytes(relative);
    let language =
        admit::language(&file, text.bytes(), false).ok().filter(|_| is_large && admit::secret(&file).is_none());
    let denial = if ledger.take("refused", &call) {
        None
    } else if let Some(language) = language.filter(|_| ledger.is_first("large", &key)) {
        Some(outline::describe(&name, text.clone(), language))
    } else if settings.rereads && ledger.has("read", &content) && ledger.is_first("re-read", &content) {
        Some(format!("{name} has not changed since you read these lines, and they are still in your context."))
    } else if is_over_budget && ledger.has("near budget", &key) && ledger.is_first("over budget", &key) {
        Some(format!(
            "You have read about {spent} tokens of {name}. Search it for what you need, then read only those lines."
        ))
    } else {
        None
    };
    if let Some(reason) = denial {
        ledger.is_first("refused", &call);
        return Some(Objection::Denial(reason));
    }
    ledger.is_first("read", &content);
    *ledger.tokens_read(&key) += tokens;
    ledger.reads_since_search += usize::from(is_whole);
    if is_over_budget && ledger.is_first("near budget", &key) {
        Some(Objection::Hint(format!(
            "reads of {name} have cost about {} tokens. Search it, then read only the lines you need.",
            spent + tokens
        )))
    } else if settings.search_hint
        && ledger.reads_since_search >= settings.reads_before_search_hint
        && ledger.is_first("search", "")
    {
        Some(Objection::Hint(format!(
            "{} whole files were read without a search. A search finds the lines for fewer tokens.",
            ledger.reads_since_search
        )))
    } else {
        None
    }
}

fn is_picture(file: &Path) -> bool {
    file.extension().is_some_and(|extension| {
        listed("png jpg jpeg gif webp bmp ico pdf", &extension.to_string_lossy().to_lowercase())
    })
}
