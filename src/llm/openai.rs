//! The chat completions of llama-server, vLLM, LM Studio and their like.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Prompt;
use super::wire::{self, Chunk, Logprob};
use crate::config::server::Server;

/// A route below `/v1`, which the address may or may not include.
pub fn route(server: &Server, name: &str) -> String {
    if server.url.0.path().ends_with("/v1/") { name.to_owned() } else { format!("v1/{name}") }
}

pub fn body(model: &str, prompt: &Prompt) -> Value {
    json!({
        "model": model,
        "messages": [
            {"role": "system", "content": prompt.system},
            {"role": "user", "content": prompt.text},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "answer", "strict": true, "schema": prompt.schema},
        },
        "stream": true,
        "temperature": 0,
        "max_tokens": prompt.max_tokens,
        "logprobs": true,
        // With none, llama-server reports no probabilities at all.
        "top_logprobs": prompt.rivals().max(1),
        "presence_penalty": 0,
        "frequency_penalty": 0,
        "chat_template_kwargs": {"enable_thinking": false},
    })
}

/// Reads one line of a server-sent event.
pub fn chunk(line: &str) -> Option<Chunk> {
    let data = match line.split_once(':')? {
        ("data", data) if data.trim() == "[DONE]" => {
            return Some(Chunk { done: true, ..Chunk::default() });
        }
        ("data", data) => data,
        ("error", data) => {
            return Some(Chunk { error: Some(wire::error_message(data)), ..Chunk::default() });
        }
        ("" | "event" | "id" | "retry", _) => return Some(Chunk::default()),
        _ => return None,
    };
    let event: Value = serde_json::from_str(data).ok()?;
    let choice = &event["choices"][0];
    let field = |name: &str| choice["delta"][name].as_str().map(str::to_owned);
    let thought = field("reasoning_content").or(field("reasoning")).unwrap_or_default();
    let logprobs = Vec::<Logprob>::deserialize(&choice["logprobs"]["content"]).unwrap_or_default();
    Some(Chunk {
        tokens: wire::tokens(field("content").unwrap_or_default(), thought, logprobs),
        error: (!event["error"].is_null()).then(|| wire::error_message(data)),
        done: !choice["finish_reason"].is_null(),
    })
}
