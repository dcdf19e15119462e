//! The JSON that Claude Code sends to a hook, and the JSON that it takes back.

use std::path::PathBuf;
use std::process::Command;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::config::environment;

/// The largest event that is read.
pub const MAX_EVENT_BYTES: usize = 64 << 20;

#[derive(Deserialize)]
pub struct Event<'a> {
    pub hook_event_name: String,
    pub session_id: String,
    pub agent_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub tool_name: Option<String>,
    /// Each tool has its own shapes, and some are large, so they are read only when needed.
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    #[serde(default)]
    pub tool_calls: Vec<ToolCall>,
    #[serde(default)]
    pub stop_hook_active: bool,
    #[serde(default)]
    pub background_tasks: Vec<IgnoredAny>,
    /// Why a session starts.
    pub source: Option<String>,
    /// Why a session ends.
    pub reason: Option<String>,
    /// What a failed tool said.
    pub error: Option<Value>,
    pub tool_use_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    pub context_window: Option<ContextWindow>,
}

#[derive(Deserialize)]
pub struct ContextWindow {
    pub context_window_size: Option<u64>,
}

#[derive(Deserialize)]
pub struct ToolCall {
    pub tool_use_id: Option<String>,
}

impl<'a> Event<'a> {
    /// `None` for anything that is not an event of Claude Code.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        serde_json::from_slice(crate::base::text::without_mark(bytes)).ok()
    }

    /// The name under which the acting agent's state is kept.
    pub fn agent(&self) -> &str {
        self.agent_id.as_deref().unwrap_or(MAIN_AGENT)
    }

    pub fn input<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.tool_input?.get()).ok()
    }

    pub fn response<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.tool_response?.get()).ok()
    }

    /// Tells a tool's event or a round from all others. With two installs, the hook gets each one
    /// twice.
    pub fn call_id(&self) -> Option<&str> {
        self.tool_use_id.as_deref().or_else(|| self.tool_calls.first()?.tool_use_id.as_deref())
    }

    /// The agent's working directory, with its symlinks resolved.
    pub fn folder(&self) -> PathBuf {
        let folder = self.cwd.clone().unwrap_or_else(|| ".".into());
        folder.canonicalize().unwrap_or(folder)
    }

    /// The folder that the client was started in.
    pub fn project_folder(&self) -> PathBuf {
        let named = environment::variable("CLAUDE_PROJECT_DIR")
            .and_then(|folder| PathBuf::from(folder).canonicalize().ok());
        named.unwrap_or_else(|| self.folder())
    }

    /// Whether the agent's context has just been emptied or summarised.
    pub fn resets_context(&self) -> bool {
        match self.hook_event_name.as_str() {
            "PostCompact" => true,
            "SessionStart" => matches!(self.source.as_deref(), Some("compact" | "clear")),
            _ => false,
        }
    }
}

pub const MAIN_AGENT: &str = "";

/// Whether a person is at the client.
pub fn is_attended() -> bool {
    environment::variable("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|value| value == "1")
}

/// Whether the client runs as `claude -p` with text or JSON output, and so drops all that hooks
/// tell the user.
pub fn drops_messages() -> bool {
    if is_attended() {
        return false;
    }
    let Some(client) = environment::variable("CLAUDE_PID") else { return false };
    // Some containers have no `ps`, and macOS has no /proc.
    let from_ps = || {
        Command::new("ps").args(["-ww", "-o", "args=", "-p", &client]).output().map(|it| it.stdout)
    };
    let line =
        std::fs::read(format!("/proc/{client}/cmdline")).or_else(|_| from_ps()).unwrap_or_default();
    let line = String::from_utf8_lossy(&line);
    let mut words = line.split(['\0', ' ', '=', '\n']);
    words.clone().any(|word| word == "-p" || word == "--print")
        && !words.any(|word| word == "stream-json")
}

#[derive(Debug, Default)]
pub struct Reply {
    /// Enters the agent's context.
    pub for_agent: Vec<String>,
    /// Shown to the user, and costs no tokens.
    pub for_user: Vec<String>,
    /// Why the tool is not to run. There is no way to allow one, which would skip the user's
    /// permission prompt.
    pub denial: Option<String>,
}

impl Reply {
    pub fn join(mut self, other: Self) -> Self {
        self.for_agent.extend(other.for_agent);
        self.for_user.extend(other.for_user);
        Self { denial: self.denial.or(other.denial), ..self }
    }

    /// `None` if there is nothing to say: silence costs no tokens.
    pub fn render(&self, event_name: &str) -> Option<String> {
        let for_user = (!self.for_user.is_empty())
            .then(|| format!("codeanalyze: {}", self.for_user.join("\n")));
        // The client reads no reply at that point. The installed command passes plain text on.
        if event_name == "SessionEnd" {
            return for_user.map(|text| {
                text.lines().map(crate::base::text::inert_line).collect::<Vec<_>>().join("\n")
            });
        }
        let mut reply = Map::new();
        if let Some(reason) = &self.denial {
            let decision = json!({
                "hookEventName": event_name,
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            });
            reply.insert("hookSpecificOutput".into(), decision);
        } else if !self.for_agent.is_empty() {
            let context = self.for_agent.join("\n");
            let output = json!({"hookEventName": event_name, "additionalContext": context});
            reply.insert("hookSpecificOutput".into(), output);
        }
        if let Some(text) = for_user {
            reply.insert("systemMessage".into(), text.into());
        }
        (!reply.is_empty()).then(|| Value::from(reply).to_string())
    }
}
