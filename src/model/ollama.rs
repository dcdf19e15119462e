//! Ollama's `/api/generate`, which unlike `/api/chat` holds every model to the schema from its
//! first token.

use serde::Deserialize;
use serde_json::{Value, json};

use super::request::Request;
use super::wire::{self, Chunk, Logprob};
use crate::config::server::Server;

pub const ROUTE: &str = "api/generate";

/// A request that only loads the model. Its options are those of a real call, or that would load it
/// again.
pub fn load_body(model: &str, server: &Server) -> Value {
    json!({"model": model, "keep_alive": server.keep_alive_seconds, "options": {"num_ctx": server.context_tokens}})
}

pub fn body(model: &str, server: &Server, request: &Request) -> Value {
    json!({
        "model": model,
        "system": request.system,
        "prompt": request.prompt,
        "format": request.schema,
        "stream": true,
        // Otherwise a prompt that is too long loses its start, and the call still succeeds.
        "truncate": false,
        "think": false,
        "logprobs": true,
        "keep_alive": server.keep_alive_seconds,
        "options": {"num_ctx": server.context_tokens, "num_predict": request.max_tokens, "temperature": 0, "repeat_penalty": 1.0},
    })
}

#[derive(Deserialize)]
struct Line {
    #[serde(default)]
    response: String,
    logprobs: Option<Vec<Logprob>>,
    error: Option<Value>,
    #[serde(default)]
    done: bool,
}

pub fn chunk(line: &str) -> Option<Chunk> {
    let Line { response, logprobs, error, done } = serde_json::from_str(line).ok()?;
    Some(Chunk {
        tokens: wire::tokens(response, logprobs.unwrap_or_default()),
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
