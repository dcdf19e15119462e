//! Ollama's `/api/generate`, which unlike `/api/chat` holds every model to the schema from its
//! first token.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Prompt;
use super::wire::{self, Chunk, Logprob};
use crate::config::server::Server;

pub const ROUTE: &str = "api/generate";
pub const LOADED_ROUTE: &str = "api/ps";
/// A model that stays longer than this was pinned.
const PINNED_SECONDS: i64 = 365 * 24 * 3_600;

/// How a model is to be held in memory.
pub struct Residence {
    context_tokens: u64,
    keep_alive_seconds: i64,
}

impl Residence {
    /// No less than another client has asked for, going by the list of `loaded` models. Another
    /// context would load the model again, and a shorter time would unload it early.
    pub fn new(server: &Server, model: &str, loaded: &Value) -> Self {
        let mut models = loaded["models"].as_array().into_iter().flatten();
        let is_ours = |it: &&Value| same_model(it["name"].as_str().unwrap_or_default(), model);
        let entry = models.find(is_ours).unwrap_or(&Value::Null);
        let expiry = entry["expires_at"].as_str().and_then(|it| it.parse::<Timestamp>().ok());
        let left = expiry.map_or(0, |it| it.as_second() - Timestamp::now().as_second());
        let wanted = server.keep_alive_seconds;
        let context = entry["context_length"].as_u64().unwrap_or_default();
        Self {
            context_tokens: context.max(server.context_tokens.get().into()),
            keep_alive_seconds: if wanted < 0 || left > PINNED_SECONDS {
                -1
            } else {
                left.max(wanted)
            },
        }
    }
}

/// A request that only loads the model, as a real call would.
pub fn load_body(model: &str, residence: &Residence) -> Value {
    json!({
        "model": model,
        "keep_alive": residence.keep_alive_seconds,
        "options": {"num_ctx": residence.context_tokens},
    })
}

pub fn body(model: &str, residence: &Residence, prompt: &Prompt) -> Value {
    json!({
        "model": model,
        "system": prompt.system,
        "prompt": prompt.text,
        "format": prompt.schema,
        "stream": true,
        // Otherwise a prompt that is too long loses its start, and the call still succeeds.
        "truncate": false,
        "think": false,
        "logprobs": true,
        "top_logprobs": prompt.rivals(),
        "keep_alive": residence.keep_alive_seconds,
        "options": {
            "num_ctx": residence.context_tokens,
            "num_predict": prompt.max_tokens,
            "temperature": 0,
            // A penalty would keep the model from copying a line.
            "repeat_penalty": 1.0,
            "presence_penalty": 0,
            "frequency_penalty": 0,
        },
    })
}

#[derive(Deserialize)]
struct Line {
    #[serde(default)]
    response: String,
    #[serde(default)]
    thinking: String,
    logprobs: Option<Vec<Logprob>>,
    error: Option<Value>,
    #[serde(default)]
    done: bool,
}

pub fn chunk(line: &str) -> Option<Chunk> {
    let Line { response, thinking, logprobs, error, done } = serde_json::from_str(line).ok()?;
    Some(Chunk {
        tokens: wire::tokens(response, thinking, logprobs.unwrap_or_default()),
        error: error.map(|_| wire::error_message(line)),
        done,
    })
}

/// Whether Ollama would forward a model of this name to its cloud.
pub fn is_cloud_name(model: &str) -> bool {
    model
        .to_lowercase()
        .split(':')
        .skip(1)
        .map(str::trim)
        .any(|tag| tag == "cloud" || tag.ends_with("-cloud"))
}

/// Whether two names mean one model.
pub fn same_model(a: &str, b: &str) -> bool {
    let bare = |name: &str| {
        name.to_lowercase().trim_end_matches(":local").trim_end_matches(":latest").to_owned()
    };
    bare(a) == bare(b)
}

/// From 0.18, a name that ends in `:local` never leaves the machine.
pub fn understands_local(version: &str) -> bool {
    crate::base::text::version_numbers(version).is_some_and(|numbers| numbers >= [0, 18, 0])
}
