//! Whole reads of large files, re-reads, and reading where a search would do.

mod request;

use std::io;
use std::path::Path;

use super::deadline::Deadline;
use super::ledger::{Book, Ledger, Read};
use super::{Objection, outline};
use crate::agent::context::{self, Fate};
use crate::agent::protocol::Event;
use crate::base::text::{count, listed};
use crate::config::guard::Guard;
use crate::workspace::project::{Project, admit};
use request::Request;

/// The client does not show these by lines.
const UNLINED: &str = "png jpg jpeg gif webp bmp ico pdf ipynb";
/// Plans, guides and instructions are meant to be read whole.
const PROSE: &str = "md markdown mdx rst txt adoc tex";

// What the ledger notes, so that each objection is made once.
const REFUSED: &str = "refused";
const LARGE: &str = "large";
const REREAD: &str = "re-read";
const NEAR_BUDGET: &str = "near budget";
const OVER_BUDGET: &str = "over budget";
const SEARCH: &str = "search";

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

pub(super) fn judge(
    event: &Event,
    project: &Project,
    book: &Book,
    deadline: Deadline,
) -> io::Result<Option<Objection>> {
    let Some(request) = Request::of(event, project) else { return Ok(None) };
    let settings = &project.config.guard;
    let evidence = gather(&request, event, &book.read(), settings, deadline).unwrap_or_default();
    Ok(match book.update(|ledger| decide(&request, &evidence, settings, ledger))? {
        Verdict::Pass => None,
        Verdict::Object(objection) => Some(objection),
        Verdict::Outline => Some(Objection::Denial(describe(request, deadline))),
    })
}

/// Whether a whole read of a text file is refused, for a path relative to the project.
pub fn is_too_large(settings: &Guard, path: &Path, size: u64) -> bool {
    if has_extension(path, UNLINED) {
        return false;
    }
    if has_extension(path, PROSE) && !settings.listed_files.matches(path) {
        return false;
    }
    settings.large_reads && size > settings.large_bytes(path)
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
    let is_repeat = reads.iter().any(|read| request.repeats(read));
    if !is_repeat && !request.is_over_budget(ledger, settings) {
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
    // An agent that repeats a refused call means it.
    let insists = ledger.take(REFUSED, &request.call);
    if !insists && let Some(refusal) = refusal(request, evidence, settings, ledger) {
        ledger.is_first(REFUSED, &request.call);
        return refusal;
    }
    match allow(request, settings, ledger) {
        Some(hint) => Verdict::Object(Objection::Hint(hint)),
        None => Verdict::Pass,
    }
}

fn refusal(
    request: &Request,
    evidence: &Evidence,
    settings: &Guard,
    ledger: &mut Ledger,
) -> Option<Verdict> {
    let name = &request.name;
    let Read { file, content, .. } = &request.entry;
    if request.is_too_large && ledger.is_first(LARGE, file) {
        return Some(Verdict::Outline);
    }
    if settings.rereads && evidence.is_held && ledger.is_first(REREAD, content) {
        let reason = format!(
            "{name} has not changed since you read these lines, and they are still in your context."
        );
        return Some(Verdict::Object(Objection::Denial(reason)));
    }
    let was_warned = ledger.has(NEAR_BUDGET, file);
    if was_warned && request.is_over_budget(ledger, settings) && ledger.is_first(OVER_BUDGET, file)
    {
        let spent = request.tokens_spent(ledger);
        let reason = format!(
            "You have read about {spent} tokens of {name}. Search it for what you need, then read \
             only those lines."
        );
        return Some(Verdict::Object(Objection::Denial(reason)));
    }
    None
}

/// Enters a read that goes ahead, and returns the hint that it earns.
fn allow(request: &Request, settings: &Guard, ledger: &mut Ledger) -> Option<String> {
    let is_over_budget = request.is_over_budget(ledger, settings);
    ledger.add_read(request.entry.clone());
    if request.is_whole {
        ledger.reads_since_search += 1;
    }
    if is_over_budget && ledger.is_first(NEAR_BUDGET, &request.entry.file) {
        let (name, spent) = (&request.name, request.tokens_spent(ledger));
        return Some(format!(
            "reads of {name} have cost about {spent} tokens. Search it, then read only the lines \
             you need."
        ));
    }
    let reads = ledger.reads_since_search;
    let should_search = settings.search_hint && reads >= settings.reads_before_search_hint;
    if should_search && ledger.is_first(SEARCH, "") {
        return Some(format!(
            "{reads} whole files were read without a search. A search finds the lines for fewer \
             tokens."
        ));
    }
    None
}

/// The size of a large file and, if it is code that can be parsed in time, its declarations.
fn describe(request: Request, deadline: Deadline) -> String {
    const ADVICE: &str = "Read the part that you need with offset and limit, or search it.";
    let Request { file, name, size, text, .. } = request;
    let kilobytes = size / 1024;
    let is_cut_short = size > text.bytes().len() as u64;
    if is_cut_short {
        return format!("{name} is {kilobytes} KB. {ADVICE}");
    }
    let lines = count(text.line_count(), "line");
    let mut rows = vec![format!("{name} has {lines} ({kilobytes} KB). {ADVICE}")];
    if let Ok(language) = admit::by_content(&file, text.bytes(), false) {
        rows.extend(deadline.run(move || outline::rows(text, language)).unwrap_or_default());
    }
    rows.join("\n")
}

fn has_extension(path: &Path, extensions: &str) -> bool {
    let Some(extension) = path.extension() else { return false };
    listed(extensions, &extension.to_string_lossy().to_lowercase())
}
