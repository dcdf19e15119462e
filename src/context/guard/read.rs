//! Whole reads of large files, re-reads, and reading where a search would do.

use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::deadline::Deadline;
use super::ledger::{Book, Ledger, Read, mark};
use super::{Objection, outline};
use crate::agent::context::{self, Fate};
use crate::agent::protocol::Event;
use crate::base::text::{Span, Text, count, digest, listed, plain, rough_tokens};
use crate::base::{files, platform};
use crate::config::guard::Guard;
use crate::state;
use crate::workspace::project::{Project, admit};

/// The client shows no more than this in one read.
const MAX_READ_TOKENS: usize = 25_000;
/// Once its cache has expired, the client may clear old results in the very request that makes a
/// call.
const HELD_SECONDS: f64 = 3_600.0;
/// The client does not show these by lines.
const UNLINED: &str = "png jpg jpeg gif webp bmp ico pdf ipynb";
/// Plans, guides and instructions are meant to be read whole.
const PROSE: &str = "md markdown mdx rst txt adoc tex";

#[derive(Deserialize)]
struct Input {
    file_path: PathBuf,
    offset: Option<usize>,
    limit: Option<usize>,
}

/// A read that is about to take place.
struct Request {
    file: PathBuf,
    /// As the agent is told of it.
    name: String,
    size: u64,
    /// Of a very large file, only the start.
    text: Text,
    range: Span,
    is_whole: bool,
    is_too_large: bool,
    /// The same for each repetition of the call.
    call: String,
    entry: Read,
}

/// What the transcript shows of the earlier reads of a file.
#[derive(Default)]
struct Evidence {
    /// Whether the very lines that are asked for are in the context.
    is_held: bool,
    /// The ids of the reads that failed, or whose results have left the context.
    gone: Vec<String>,
}

enum Verdict {
    Pass,
    Object(Objection),
    /// The outline is made afterwards, since that takes time.
    Outline,
}

/// Whether a whole read of a text file is refused, for a path relative to the project.
pub fn is_too_large(settings: &Guard, path: &Path, size: u64) -> bool {
    if has_extension(path, UNLINED)
        || (has_extension(path, PROSE) && !settings.listed_files.matches(path))
    {
        return false;
    }
    settings.large_reads && size > settings.large_bytes(path)
}

pub(super) fn judge(
    event: &Event,
    project: &Project,
    book: &Book,
    deadline: Deadline,
) -> io::Result<Option<Objection>> {
    let Some(input) = event.input::<Input>() else { return Ok(None) };
    let Some(request) = Request::new(&input, event, project) else { return Ok(None) };
    let settings = &project.config.guard;
    let evidence = gather(&request, event, &book.read(), settings, deadline).unwrap_or_default();
    Ok(match book.update(|ledger| decide(&request, &evidence, settings, ledger))? {
        Verdict::Pass => None,
        Verdict::Object(objection) => Some(objection),
        Verdict::Outline => Some(Objection::Denial(describe(request, deadline))),
    })
}

impl Request {
    /// `None` for what is no text file.
    fn new(input: &Input, event: &Event, project: &Project) -> Option<Self> {
        let file = event.folder().join(&input.file_path).canonicalize().ok()?;
        let metadata = file.metadata().ok()?;
        if !metadata.is_file() || has_extension(&file, UNLINED) {
            return None;
        }
        let mut bytes = Vec::with_capacity(files::MAX_FILE_BYTES.min(metadata.len() as usize));
        platform::open_without_waiting(&file)
            .ok()?
            .take(files::MAX_FILE_BYTES as u64)
            .read_to_end(&mut bytes)
            .ok()?;
        if memchr::memchr(0, &bytes).is_some() {
            return None;
        }
        let (text, relative) = (Text::new(bytes), project.relative(&file));
        let first = input.offset.unwrap_or(1).max(1);
        let range = text.line_start(first)
            ..text.line_start(first.saturating_add(input.limit.unwrap_or(usize::MAX)));
        let is_whole = first == 1 && input.limit.is_none();
        let call = format!("{} {:?} {:?}", file.display(), input.offset, input.limit);
        let entry = Read {
            id: event.tool_use_id.clone(),
            time: state::now(),
            file: mark("file", &file.to_string_lossy()),
            // The client wants a fresh read before it edits a file that was saved again, even with
            // the same text.
            content: mark(
                &call,
                &format!("{} {:?}", digest(text.bytes()), metadata.modified().ok()),
            ),
            tokens: rough_tokens(range.len()).min(MAX_READ_TOKENS),
        };
        Some(Self {
            name: plain(&relative.to_string_lossy()),
            size: metadata.len(),
            is_too_large: is_whole && is_too_large(&project.config.guard, relative, metadata.len()),
            file,
            text,
            range,
            is_whole,
            call,
            entry,
        })
    }

    fn tokens_spent(&self, ledger: &Ledger) -> usize {
        ledger.reads_of(&self.entry.file).map(|read| read.tokens).sum()
    }

    fn is_over_budget(&self, ledger: &Ledger, settings: &Guard) -> bool {
        let spent = self.tokens_spent(ledger);
        settings.read_budget && spent > 0 && spent + self.entry.tokens > settings.read_budget_tokens
    }

    fn repeats(&self, earlier: &Read) -> bool {
        earlier.content == self.entry.content
            && (self.entry.time - earlier.time).abs() < HELD_SECONDS
    }

    /// Whether a result has all the lines, and was not cut short or replaced.
    fn is_shown_by(&self, result: &str) -> bool {
        let wanted = self.text.slice(self.range.clone());
        let mut shown = result.lines();
        let is_next = |line: &str| shown.any(|numbered| numbered.trim_end().ends_with(line.trim()));
        !wanted.trim().is_empty() && wanted.trim_start_matches('\u{FEFF}').lines().all(is_next)
    }
}

fn gather(
    request: &Request,
    event: &Event,
    ledger: &Ledger,
    settings: &Guard,
    deadline: Deadline,
) -> Option<Evidence> {
    let reads: Vec<_> =
        ledger.reads_of(&request.entry.file).filter(|read| read.id.is_some()).collect();
    // Most reads raise no question, and need no look at the transcript.
    if !reads.iter().any(|read| request.repeats(read)) && !request.is_over_budget(ledger, settings)
    {
        return None;
    }
    let transcript =
        context::transcript_of(event.transcript_path.as_ref()?, event.agent_id.as_deref());
    let ids: Vec<_> = reads.iter().filter_map(|read| read.id.clone()).collect();
    let fates = deadline.run(move || context::fates(&transcript, &ids))?;
    let mut evidence = Evidence::default();
    for (read, fate) in reads.into_iter().zip(fates) {
        match fate {
            Fate::Held(result) => {
                evidence.is_held |= request.repeats(read) && request.is_shown_by(&result)
            }
            Fate::Gone => evidence.gone.extend(read.id.clone()),
            Fate::Unknown => {}
        }
    }
    Some(evidence)
}

fn decide(
    request: &Request,
    evidence: &Evidence,
    settings: &Guard,
    ledger: &mut Ledger,
) -> Verdict {
    if !ledger.is_new_call(request.entry.id.as_deref(), &request.call) {
        return Verdict::Pass;
    }
    ledger.forget_reads(&evidence.gone);
    if !ledger.take("refused", &request.call)
        && let Some(refusal) = refusal(request, evidence, settings, ledger)
    {
        ledger.is_first("refused", &request.call);
        return refusal;
    }
    let is_over_budget = request.is_over_budget(ledger, settings);
    ledger.add_read(request.entry.clone());
    ledger.reads_since_search += usize::from(request.is_whole);
    let hint = |words| Verdict::Object(Objection::Hint(words));
    if is_over_budget && ledger.is_first("near budget", &request.entry.file) {
        let (name, spent) = (&request.name, request.tokens_spent(ledger));
        return hint(format!(
            "reads of {name} have cost about {spent} tokens. Search it, then read only the lines \
             you need."
        ));
    }
    let reads = ledger.reads_since_search;
    if settings.search_hint
        && reads >= settings.reads_before_search_hint
        && ledger.is_first("search", "")
    {
        return hint(format!(
            "{reads} whole files were read without a search. A search finds the lines for fewer \
             tokens."
        ));
    }
    Verdict::Pass
}

fn refusal(
    request: &Request,
    evidence: &Evidence,
    settings: &Guard,
    ledger: &mut Ledger,
) -> Option<Verdict> {
    let Request { name, entry: Read { file, content, .. }, .. } = request;
    let deny = |reason| Some(Verdict::Object(Objection::Denial(reason)));
    if request.is_too_large && ledger.is_first("large", file) {
        return Some(Verdict::Outline);
    }
    if settings.rereads && evidence.is_held && ledger.is_first("re-read", content) {
        return deny(format!(
            "{name} has not changed since you read these lines, and they are still in your context."
        ));
    }
    if request.is_over_budget(ledger, settings)
        && ledger.has("near budget", file)
        && ledger.is_first("over budget", file)
    {
        let spent = request.tokens_spent(ledger);
        return deny(format!(
            "You have read about {spent} tokens of {name}. Search it for what you need, then read \
             only those lines."
        ));
    }
    None
}

/// The size of a large file and, if it is code that can be parsed in time, its declarations.
fn describe(request: Request, deadline: Deadline) -> String {
    let Request { file, name, size, text, .. } = request;
    let advice = "Read the part that you need with offset and limit, or search it.";
    if size > text.bytes().len() as u64 {
        return format!("{name} is {} KB. {advice}", size >> 10);
    }
    let mut rows = vec![format!(
        "{name} has {} ({} KB). {advice}",
        count(text.line_count(), "line"),
        size >> 10
    )];
    if let Ok(language) = admit::by_content(&file, text.bytes(), false) {
        rows.extend(deadline.run(move || outline::rows(text, language)).unwrap_or_default());
    }
    rows.join("\n")
}

fn has_extension(path: &Path, extensions: &str) -> bool {
    path.extension()
        .is_some_and(|extension| listed(extensions, &extension.to_string_lossy().to_lowercase()))
}
