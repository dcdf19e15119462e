//! The hooks that a settings file registers.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::reach::Reach;

/// Ends the commands that `install` writes. Where the program is missing, a shell exits with 127,
/// and other agents that read these settings then refuse the tool call or replace its result.
pub const NEVER_FAIL: &str = " 2>/dev/null || true";
/// Ends the command at the end of a session. Plain `claude -p` prints nothing from a hook but the
/// standard error of one that fails there, so this fails if the program has something to say, and
/// only then.
pub const FAIL_TO_SPEAK: &str = " 2>/dev/null | { ! grep . >&2; }";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    pub event: String,
    pub matcher: Option<String>,
    /// The hook's own object in the settings.
    pub entry: Value,
    /// The index of its group within the event, and its own within the group.
    pub position: (usize, usize),
}

pub fn listed(settings: &Value) -> Vec<Hook> {
    let items =
        |value: &Value| value.as_array().cloned().unwrap_or_default().into_iter().enumerate();
    let mut hooks = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for (outer, group) in items(groups) {
            let matcher = group["matcher"].as_str().map(str::to_owned);
            let hook = |(inner, entry)| Hook {
                event: event.clone(),
                matcher: matcher.clone(),
                entry,
                position: (outer, inner),
            };
            hooks.extend(items(&group["hooks"]).map(hook));
        }
    }
    hooks
}

impl Hook {
    /// As a shell would read it.
    pub fn command(&self) -> String {
        let command = self.entry["command"].as_str().unwrap_or_default();
        let Some(arguments) = self.entry["args"].as_array() else { return command.to_owned() };
        let words = [command].into_iter().chain(arguments.iter().filter_map(Value::as_str));
        words.map(quote).collect::<Vec<_>>().join(" ")
    }

    /// The command without an ending that hides its failure.
    pub fn call(&self) -> String {
        let command = self.command();
        let mut call = command.trim_end();
        for ending in [FAIL_TO_SPEAK, "|| true", "|| exit 0", "2>/dev/null"] {
            call = call.strip_suffix(ending).unwrap_or(call).trim_end();
        }
        call.to_owned()
    }

    pub fn words(&self) -> Vec<String> {
        shlex::split(&self.call()).unwrap_or_default()
    }

    /// Whether it runs `codeanalyze hook`, and nothing else.
    pub fn is_ours(&self) -> bool {
        let words = self.words();
        let own_name =
            std::env::current_exe().ok().and_then(|path| Some(path.file_name()?.to_owned()));
        let is_us = |word: &str| {
            Path::new(word)
                .file_name()
                .is_some_and(|name| name == "codeanalyze" || Some(name) == own_name.as_deref())
        };
        let mut call =
            words.iter().skip_while(|word| *word == "env" || (word.contains('=') && !is_us(word)));
        call.next().is_some_and(|word| is_us(word))
            && call.next().is_some_and(|word| word == "hook")
            && call.all(|word| word.starts_with('-'))
    }

    pub fn fires_on(&self, tool: &str) -> bool {
        match self.matcher.as_deref().unwrap_or_default() {
            _ if self.event == "PostToolBatch" => true,
            _ if !matches!(&*self.event, "PreToolUse" | "PostToolUse") => false,
            "" | "*" => true,
            names if names.chars().all(|c| c.is_alphanumeric() || "_|, ".contains(c)) => {
                names.split(['|', ',']).any(|name| name.trim() == tool)
            }
            pattern => regex::Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(tool)),
        }
    }

    /// Whether it is one of the hooks that codeanalyze replaces: it does nothing else.
    pub fn asks_ollama_after_edits(&self, project: &Path) -> bool {
        self.reach_to_ollama(project).is_some_and(|reach| reach.other_work().is_none())
    }

    /// Why it is not replaced, though it may ask Ollama after edits.
    pub fn reason_to_keep(&self, project: &Path) -> Option<String> {
        self.reach_to_ollama(project)?.other_work()
    }

    fn reach_to_ollama<'a>(&self, project: &'a Path) -> Option<Reach<'a>> {
        let follows_edits =
            self.event == "PostToolUse" && (self.fires_on("Edit") || self.fires_on("Write"));
        if !follows_edits || self.is_ours() {
            return None;
        }
        let reach = Reach::of(&self.command(), project);
        if reach.asks_ollama() { Some(reach) } else { None }
    }

    pub fn calls_a_model(&self, project: &Path) -> bool {
        matches!(self.entry["type"].as_str(), Some("prompt" | "agent"))
            || Reach::of(&self.command(), project).calls_a_model()
    }
}

/// A word of an entry with `args`, where the client fills in placeholders such as
/// `${CLAUDE_PROJECT_DIR}`.
fn quote(word: &str) -> String {
    let literal = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
    match word.strip_prefix("${CLAUDE_").and_then(|rest| rest.split_once('}')) {
        Some((name, rest)) if name.chars().all(crate::base::text::is_word_char) => {
            format!("\"${{CLAUDE_{name}}}\"{}", literal(rest))
        }
        _ => literal(word),
    }
}
