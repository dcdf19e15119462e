//! The little that the audit keeps of a row. No command line and no text of a message gets past
//! here.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Deserialize;

use crate::agent::shell::programs;
use crate::agent::transcript::{Attachment, Block, Row, TokenCounts, characters};
use crate::base::text::{listed, plain, shorten};
use crate::syntax::languages::SCRIPT_RUNNERS;

/// The rows that say nothing that is counted here.
const UNCOUNTED: &str = "call-started api-request-blob api-request last-prompt cost-state summary \
    queue-operation progress file-history-snapshot custom-title ai-title tag agent-name mode \
    permission-mode api-request-route api-request-shape atis-latch tools-used";
/// Programs whose first argument is a verb, and no secret.
const WITH_VERBS: &str = "git npm pnpm yarn bun cargo go docker kubectl composer gh pip uv dotnet";
/// Programs that only prepare for the one that a command is about.
const PREPARING: &str = "cd export source . set echo";
const SEARCHING: &str = "grep egrep fgrep rg ag ack ugrep ast-grep find fd";
const SCRIPT_EXTENSIONS: &str = "sh bash py js mjs cjs ts php rb pl";
const MAX_VERB_BYTES: usize = 12;
const MAX_PROGRAM_CHARS: usize = 40;
const MAX_COMMAND_CHARS: usize = 60;

pub enum Entry {
    Fault(Fault),
    /// Where the agent was at the entries that follow.
    Folder(String),
    /// `id` is the same in every copy, and `time` is in seconds since 1970.
    Event {
        id: Option<u64>,
        time: Option<f64>,
        event: Event,
    },
}

pub enum Fault {
    Unknown,
    Unreadable,
    Oversized,
}

pub enum Event {
    Reply {
        usage: TokenCounts,
        model: String,
    },
    Call(Call),
    /// The result of the call of that id.
    Result {
        call: u64,
        characters: usize,
        is_error: bool,
    },
    /// `offered` is the length of the text that it had for the agent.
    HookRun {
        label: String,
        milliseconds: f64,
        offered: usize,
    },
    Injection {
        hook_name: String,
        characters: usize,
    },
    Compaction,
    SlashCommand(String),
}

pub struct Call {
    pub tool: String,
    pub action: Action,
}

/// A read's offset and limit.
pub type ReadRange = (Option<u64>, Option<u64>);

pub enum Action {
    Read { path: String, range: ReadRange },
    Edit { path: String },
    Search,
    Command { kind: String, searches: bool },
    Skill(String),
    Subagent,
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    file_path: String,
    offset: Option<u64>,
    limit: Option<u64>,
    command: String,
    skill: String,
}

/// `folder` is the last one that a row has named.
pub fn read(line: &[u8], folder: &mut Option<String>, entries: &mut Vec<Entry>) {
    let Some(row) = Row::parse(line) else {
        entries.extend(fault_of(line).map(Entry::Fault));
        return;
    };
    if row.cwd.is_some() && row.cwd != *folder {
        folder.clone_from(&row.cwd);
        entries.extend(row.cwd.clone().map(Entry::Folder));
    }
    let events = match &*row.kind {
        "assistant" => from_assistant(&row),
        "user" => from_user(&row),
        "attachment" => numbered(&row, from_attachment(&row)),
        "system" => numbered(&row, from_system(&row)),
        kind if listed(UNCOUNTED, kind) => return,
        _ => return entries.push(Entry::Fault(Fault::Unknown)),
    };
    let timestamp = row.timestamp.as_ref().and_then(|time| time.parse::<jiff::Timestamp>().ok());
    let time = timestamp.map(|time| time.as_millisecond() as f64 / 1e3);
    for (id, event) in events {
        entries.push(Entry::Event { id, time, event });
    }
}

/// What is wrong with a line that is no row; `None` if it is blank.
fn fault_of(line: &[u8]) -> Option<Fault> {
    if line.trim_ascii().is_empty() {
        return None;
    }
    match serde_json::from_slice::<serde::de::IgnoredAny>(line) {
        Ok(_) => Some(Fault::Unknown),
        Err(_) => Some(Fault::Unreadable),
    }
}

/// Events with their ids.
type Events = Vec<(Option<u64>, Event)>;

/// Gives ids to events that have none of their own, by their row and their place in it.
fn numbered(row: &Row, events: Vec<Event>) -> Events {
    let id = |part: usize| row.uuid.as_ref().map(|uuid| hash((uuid, part)));
    events.into_iter().enumerate().map(|(part, event)| (id(part), event)).collect()
}

fn from_assistant(row: &Row) -> Events {
    let mut events = Vec::new();
    if let Some(message) = &row.message
        && let Some(usage) = row.usage()
        && usage.total() > 0
    {
        let model = message.model.clone().unwrap_or_default();
        events.push((message.id.as_ref().map(hash), Event::Reply { usage: usage.clone(), model }));
    }
    for block in row.blocks().iter().filter(|block| block.kind == "tool_use") {
        events.push((block.id.as_ref().map(hash), Event::Call(call(block))));
    }
    events
}

fn from_user(row: &Row) -> Events {
    let mut events = Vec::new();
    for block in row.blocks() {
        let Some(call) = &block.tool_use_id else { continue };
        let characters = block.content.map_or(0, characters);
        let is_error = block.is_error == Some(true);
        events.push((None, Event::Result { call: hash(call), characters, is_error }));
    }
    if let Some(prompt) = row.prompt()
        && let Some((_, tagged)) = prompt.split_once("<command-name>")
        && let Some((name, _)) = tagged.split_once('<')
    {
        let command = Event::SlashCommand(name.trim_start_matches('/').to_owned());
        events.extend(numbered(row, vec![command]));
    }
    events
}

fn from_attachment(row: &Row) -> Vec<Event> {
    match &row.attachment {
        Some(attachment) if attachment.kind.contains("hook") => {
            from_hook(attachment, row.rendered.map_or(0, characters))
        }
        _ => Vec::new(),
    }
}

fn from_system(row: &Row) -> Vec<Event> {
    if row.is_compaction() {
        return vec![Event::Compaction];
    }
    let mut events = Vec::new();
    for run in &row.hook_infos {
        let label = hook_label("Stop", run.command.as_deref());
        let milliseconds = run.duration_ms.unwrap_or(0.0);
        events.push(Event::HookRun { label, milliseconds, offered: 0 });
    }
    events
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn call(block: &Block) -> Call {
    let tool = block.name.clone().unwrap_or_default();
    let input = || {
        block
            .input
            .and_then(|input| serde_json::from_str::<Input>(input.get()).ok())
            .unwrap_or_default()
    };
    let action = match &*tool {
        "Read" => {
            let Input { file_path, offset, limit, .. } = input();
            Action::Read { path: file_path, range: (offset, limit) }
        }
        "Edit" | "Write" | "MultiEdit" => Action::Edit { path: input().file_path },
        "Grep" | "Glob" => Action::Search,
        "Bash" => command(&input().command),
        "Skill" => Action::Skill(input().skill),
        "Agent" | "Task" => Action::Subagent,
        _ => Action::Other,
    };
    Call { tool, action }
}

fn command(line: &str) -> Action {
    // A `grep` further down a pipeline filters output, and searches no code.
    let first = programs(line).into_iter().find(|(program, _)| !listed(PREPARING, program));
    let Some((program, verb)) = first else {
        return Action::Command { kind: "other".to_owned(), searches: false };
    };
    let verb = verb.unwrap_or_default();
    let searches = listed(SEARCHING, &program) || (program == "git" && verb == "grep");
    let mut kind = shorten(&plain(&program), MAX_PROGRAM_CHARS);
    if listed(WITH_VERBS, &program) && is_verb(&verb) {
        kind = format!("{kind} {verb}");
    }
    Action::Command { kind, searches }
}

fn is_verb(word: &str) -> bool {
    (1..=MAX_VERB_BYTES).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// A command cut down to its program and the script that it runs, which leaves out any secret.
pub fn short_command(command: &str) -> String {
    let script = command.split(['/', ' ', '"', '\'']).find(|word| is_script(word));
    let first = programs(command).into_iter().find(|(program, _)| program != "cd");
    let Some((program, argument)) = first else {
        return shorten(&plain(script.unwrap_or("a command")), MAX_PROGRAM_CHARS);
    };
    let detail = match &*program {
        "codeanalyze" => argument.as_deref(),
        program if listed(SCRIPT_RUNNERS, program) => script,
        _ => None,
    };
    shorten(&plain(&format!("{program} {}", detail.unwrap_or_default())), MAX_COMMAND_CHARS)
}

fn is_script(word: &str) -> bool {
    let Some((_, extension)) = word.rsplit_once('.') else { return false };
    listed(SCRIPT_EXTENSIONS, extension) && !word.contains('=')
}

fn hook_label(event: &str, command: Option<&str>) -> String {
    format!("{}: {}", plain(event), command.map_or("not recorded".to_owned(), short_command))
}

fn from_hook(attachment: &Attachment, injected: usize) -> Vec<Event> {
    let event = attachment.hook_event.as_deref().unwrap_or("hook");
    let reply = attachment
        .stdout
        .as_ref()
        .and_then(|stdout| serde_json::from_str::<serde_json::Value>(stdout).ok())
        .unwrap_or_default();
    let offered = reply["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .map_or(injected, |text| text.chars().count());
    // The summary of a Stop lists its runs again.
    let is_run = (attachment.command.is_some() && event != "Stop")
        || attachment.kind == "async_hook_response";
    let mut events = Vec::new();
    if is_run {
        let label = hook_label(event, attachment.command.as_deref());
        let milliseconds = attachment.duration_ms.unwrap_or(0.0);
        events.push(Event::HookRun { label, milliseconds, offered });
    }
    if injected > 0 {
        events.push(Event::Injection { hook_name: hook_label(event, None), characters: injected });
    }
    events
}
