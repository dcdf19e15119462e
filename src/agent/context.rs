//! What an agent's context holds now, going by the end of its transcript.

use std::collections::{HashMap, HashSet};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::transcript::Row;

/// How much of a transcript's end is looked through, each if the one before held no answer.
const TAILS: [u64; 3] = [64 << 10, 1 << 20, 16 << 20];

/// What became of the result of a tool call.
#[derive(Debug, PartialEq)]
pub enum Fate {
    /// It is in the context, with this text.
    Held(String),
    /// The call was refused or failed, or its result was rewound or cleared.
    Gone,
    Unknown,
}

/// A subagent's events name the transcript of the main agent.
pub fn transcript_of(main: &Path, agent_id: Option<&str>) -> PathBuf {
    match agent_id {
        Some(id) => main.with_extension("").join(format!("subagents/agent-{id}.jsonl")),
        None => main.to_owned(),
    }
}

/// The size of the last request with its reply, or 0 if the context was compacted since.
pub fn tokens_in_use(transcript: &Path) -> Option<u64> {
    for length in TAILS {
        let bytes = tail(transcript, length)?;
        let lines = lines_from_the_end(&bytes)
            .filter(|line| has(line, "\"usage\"") || has(line, "compact_boundary"));
        for row in lines.filter_map(Row::parse).filter(|row| !row.is_sidechain) {
            if row.is_compaction() {
                return Some(0);
            }
            let tokens = row.usage().map_or(0, |usage| usage.last_pass().total());
            if tokens > 0 {
                return Some(tokens);
            }
        }
    }
    None
}

/// The fate of each call, by its id. The first is the oldest.
pub fn fates(transcript: &Path, calls: &[String]) -> Vec<Fate> {
    let mut history = History::default();
    for length in TAILS {
        let Some(bytes) = tail(transcript, length) else { break };
        history = History::read(&bytes, calls);
        // A reply that seems dead may only be cut in two, with its row on the live branch out of
        // sight.
        let is_enough = calls.first().is_none_or(|oldest| history.is_live(oldest));
        if is_enough || (bytes.len() as u64) < length {
            break;
        }
    }
    calls.iter().map(|call| history.fate(call)).collect()
}

/// A transcript is a tree: after a rewind, the rows that were taken back stay in the file as a dead
/// branch.
#[derive(Default)]
struct History {
    /// The replies on the live branch. The calls of one reply are rows of their own, and not all
    /// lie on it.
    live: HashSet<String>,
    /// The reply that made each call.
    replies: HashMap<String, String>,
    /// The text of each call's result; `None` for an error.
    results: HashMap<String, Option<String>>,
}

impl History {
    fn read(bytes: &[u8], calls: &[String]) -> Self {
        let mut history = Self::default();
        let mut branch = Branch::default();
        for line in lines_from_the_end(bytes).filter(|line| has(line, "\"uuid\"")) {
            let Some(row) = Row::parse(line) else { continue };
            let reply =
                row.message.as_ref().and_then(|message| message.id.clone()).or(row.uuid.clone());
            let reply = reply.unwrap_or_default();
            if branch.climbs_to(&row) {
                history.live.insert(reply.clone());
            }
            for block in row.blocks() {
                if let Some(call) = block.id.clone().filter(|id| calls.contains(id)) {
                    history.replies.insert(call, reply.clone());
                } else if let Some(call) = block.tool_use_id.clone().filter(|id| calls.contains(id))
                {
                    let text = if block.is_error == Some(true) { None } else { Some(block.text()) };
                    history.results.entry(call).or_insert(text);
                }
            }
        }
        history
    }

    fn is_live(&self, call: &str) -> bool {
        self.replies.get(call).is_some_and(|reply| self.live.contains(reply))
    }

    fn fate(&mut self, call: &str) -> Fate {
        if !self.replies.contains_key(call) {
            return Fate::Unknown;
        }
        match self.results.remove(call) {
            _ if !self.is_live(call) => Fate::Gone,
            Some(Some(text)) => Fate::Held(text),
            Some(None) => Fate::Gone,
            None => Fate::Unknown,
        }
    }
}

/// The walk from the last row through its ancestors, for as long as nothing has left the context.
#[derive(Default)]
struct Branch {
    /// `None` before the first step.
    next: Option<String>,
    has_ended: bool,
    /// The size of the request that followed the row at hand.
    later_request: Option<u64>,
}

impl Branch {
    fn climbs_to(&mut self, row: &Row) -> bool {
        if self.has_ended || row.uuid.is_none() || (self.next.is_some() && self.next != row.uuid) {
            return false;
        }
        let request = row.usage().map(|usage| usage.last_pass().context()).filter(|size| *size > 0);
        // The client can clear old results and leave no row. The next request is then smaller.
        let has_shrunk =
            request.zip(self.later_request).is_some_and(|(earlier, later)| later < earlier);
        if has_shrunk
            || row.subtype.as_deref().is_some_and(|subtype| subtype.ends_with("compact_boundary"))
        {
            self.has_ended = true;
            return false;
        }
        self.later_request = request.or(self.later_request);
        self.next = row.parent_uuid.clone();
        self.has_ended = self.next.is_none();
        true
    }
}

fn tail(transcript: &Path, length: u64) -> Option<Vec<u8>> {
    let mut file = crate::base::platform::open_without_waiting(transcript).ok()?;
    let size = file.metadata().ok()?.len();
    let mut bytes = Vec::with_capacity(length.min(size) as usize);
    file.seek(SeekFrom::Start(size.saturating_sub(length))).ok()?;
    file.take(length).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn lines_from_the_end(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.rsplit(|&byte| byte == b'\n')
}

fn has(line: &[u8], sign: &str) -> bool {
    memchr::memmem::find(line, sign.as_bytes()).is_some()
}
