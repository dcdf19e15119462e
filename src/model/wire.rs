//! What the two server protocols have in common.

use serde::Deserialize;

use super::answer::Token;

/// What one line of a stream holds.
#[derive(Default)]
pub struct Chunk {
    pub tokens: Vec<Token>,
    pub error: Option<String>,
    /// Whether the server has said its last, for whatever reason.
    pub done: bool,
}

#[derive(Deserialize)]
pub struct Logprob {
    #[serde(default)]
    token: String,
    logprob: f64,
}

/// Pairs a chunk's text with its probabilities.
pub fn tokens(text: String, logprobs: Vec<Logprob>) -> Vec<Token> {
    if logprobs.iter().map(|entry| &*entry.token).collect::<String>() == text {
        return logprobs
            .into_iter()
            .map(|entry| Token { text: entry.token, probability: Some(entry.logprob.exp()) })
            .collect();
    }
    // A character that spans tokens is sent whole, so the texts can differ.
    let verdict = logprobs.iter().find(|entry| entry.token.contains("true")).or(logprobs.first());
    vec![Token { text, probability: verdict.map(|entry| entry.logprob.exp()) }]
}

/// The message in an error's body, which may be a string, an object or no JSON at all.
pub fn error_message(body: &str) -> String {
    let value: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
    let message = [&value["error"], &value["error"]["message"], &value["message"]]
        .into_iter()
        .find_map(|field| field.as_str());
    crate::base::text::shorten(message.unwrap_or(body).trim(), 160)
}
