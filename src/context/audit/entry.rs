//! The little that the audit keeps of a row. No command line and no text of a message gets past
//! here.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Deserialize;

use crate::agent::shell::programs;
use crate::agent::transcript::{Attachment, Block, Row, Usage, characters};
use crate::base::text::{listed, plain, shorten};

/// The rows that say nothing that is counted here.
const UNCOUNTED: &str = "call-started api-request-blob api-request last-prompt cost-state summary \
    queue-operation progress file-history-snapshot custom-title ai-title tag agent-name mode \
    permission-mode api-request-route api-request-shape atis-latch tools-used";
/// Programs whose first argument is a verb, and no secret.
const WITH_VERBS: &str = "git npm pnpm yarn bun cargo go docker kubectl composer gh pip uv dotnet";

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
        usage: Usage,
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
        let is_json = || serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok();
        return entries
            .extend((!line.trim_ascii().is_empty()).then(|| {
                Entry::Fault(if is_json() { Fault::Unknown } else { Fault::Unreadable })
            }));
    };
    if row.cwd.is_some() && row.cwd != *folder {
        folder.clone_from(&row.cwd);
        entries.extend(row.cwd.clone().map(Entry::Folder));
    }
    let time = row
        .timestamp
        .as_ref()
        .and_then(|time| time.parse::<jiff::Timestamp>().ok())
        .map(|time| time.as_millisecond() as f64 / 1e3);
    let mut add = |id: Option<u64>, event| entries.push(Entry::Event { id, time, event });
    let own_id = |part: usize| row.uuid.as_ref().map(|uuid| hash((uuid, part)));
    match &*row.kind {
        "assistant" => {
            if let Some((message, usage)) =
                row.message.as_ref().zip(row.usage()).filter(|(_, usage)| usage.total() > 0)
            {
                add(
                    message.id.as_ref().map(hash),
                    Event::Reply {
                        usage: usage.clone(),
                        model: message.model.clone().unwrap_or_default(),
                    },
                );
            }
            for block in row.blocks().iter().filter(|block| block.kind == "tool_use") {
                add(block.id.as_ref().map(hash), Event::Call(call(block)));
            }
        }
        "user" => {
            for (call, block) in row
                .blocks()
                .iter()
                .filter_map(|block| Some((hash(block.tool_use_id.as_ref()?), block)))
            {
                add(
                    None,
                    Event::Result {
                        call,
                        characters: block.content.map_or(0, characters),
                        is_error: block.is_error == Some(true),
                    },
                );
            }
            let command = row
                .prompt()
                .and_then(|prompt| prompt.split_once("<command-name>")?.1.split_once('<'));
            command.into_iter().for_each(|(name, _)| {
                add(own_id(0), Event::SlashCommand(name.trim_start_matches('/').to_owned()))
            });
        }
        "attachment" => {
            let injected = row.rendered.map_or(0, characters);
            let events = row
                .attachment
                .iter()
                .filter(|attachment| attachment.kind.contains("hook"))
                .flat_map(|it| from_hook(it, injected));
            events.enumerate().for_each(|(part, event)| add(own_id(part), event));
        }
        "system" if row.is_compaction() => add(own_id(0), Event::Compaction),
        "system" => {
            for (part, run) in row.hook_infos.iter().enumerate() {
                let label = hook_label("Stop", run.command.as_deref());
                add(
                    own_id(part),
                    Event::HookRun {
                        label,
                        milliseconds: run.duration_ms.unwrap_or(0.0),
                        offered: 0,
                    },
                );
            }
        }
        kind if listed(UNCOUNTED, kind) => {}
        _ => entries.push(Entry::Fault(Fault::Unknown)),
    }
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
        "Read" => Some(input()).map_or(Action::Other, |input| Action::Read {
            path: input.file_path,
            range: (input.offset, input.limit),
        }),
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
    let mut programs = programs(line);
    programs.retain(|(program, _)| !listed("cd export source . set echo", program));
    // A `grep` further down a pipeline filters output, and searches no code.
    let searches = programs.first().is_some_and(|(program, verb)| {
        listed("grep egrep fgrep rg ag ack ugrep ast-grep find fd", program)
            || (program == "git" && verb.as_deref() == Some("grep"))
    });
    let kind = programs.first().map_or("other".to_owned(), |(program, verb)| {
        let verb = verb.as_ref().filter(|verb| {
            listed(WITH_VERBS, program)
                && verb.len() <= 12
                && verb.bytes().all(|byte| byte.is_ascii_lowercase())
        });
        format!(
            "{}{}",
            shorten(&plain(program), 40),
            verb.map(|verb| format!(" {verb}")).unwrap_or_default()
        )
    });
    Action::Command { kind, searches }
}

/// A command cut down to its program and the script that it runs, which leaves out any secret.
pub fn short_command(command: &str) -> String {
    let Some((program, argument)) =
        programs(command).into_iter().find(|(program, _)| program != "cd")
    else {
        let script = command.split(['/', ' ', '"', '\'']).find(|word| is_script(word));
        return script.map_or("a command".to_owned(), |script| shorten(&plain(script), 40));
    };
    let takes_script = listed(crate::syntax::languages::SCRIPT_RUNNERS, &program);
    let script = command.split(['/', ' ', '"', '\'']).find(|word| takes_script && is_script(word));
    let detail = script.or(argument.as_deref().filter(|_| program == "codeanalyze"));
    shorten(&plain(&format!("{program} {}", detail.unwrap_or_default())), 60)
}

fn is_script(word: &str) -> bool {
    word.rsplit_once('.')
        .is_some_and(|(_, extension)| listed("sh bash py js mjs cjs ts php rb pl", extension))
        && !word.contains('=')
}

fn hook_label(event: &str, command: Option<&str>) -> String {
    format!("{}: {}", plain(event), command.map_or("not recorded".to_owned(), short_command))
}

fn from_hook(attachment: &Attachment, injected: usize) -> impl Iterator<Item = Event> {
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
    let label = hook_label(event, attachment.command.as_deref());
    let run = is_run.then(|| Event::HookRun {
        label,
        milliseconds: attachment.duration_ms.unwrap_or(0.0),
        offered,
    });
    run.into_iter().chain(
        (injected > 0)
            .then(|| Event::Injection { hook_name: hook_label(event, None), characters: injected }),
    )
}
