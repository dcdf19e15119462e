//! What the two server protocols have in common.

use serde::Deserialize;

use super::answer::Token;
use crate::base::text::shorten;

const MAX_ERROR_CHARS: usize = 160;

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
    top_logprobs: Option<Vec<Logprob>>,
}

impl Logprob {
    fn into_token(self) -> Token {
        let rivals = self.top_logprobs.unwrap_or_default().into_iter();
        let rivals: Vec<_> = rivals.map(|it| (it.token, it.logprob.exp())).collect();
        // Speculative decoding reports certainty, and no rivals, for a token that it never rated.
        let is_rated = self.logprob < 0.0 || !rivals.is_empty();
        let probability = is_rated.then(|| self.logprob.exp());
        Token { text: self.token, probability, rivals, is_thought: false }
    }
}

/// Pairs a chunk's text, or else its thought, with its probabilities.
pub fn tokens(text: String, thought: String, logprobs: Vec<Logprob>) -> Vec<Token> {
    let is_thought = text.is_empty() && !thought.is_empty();
    let text = if is_thought { thought } else { text };
    let mut tokens: Vec<_> = logprobs.into_iter().map(Logprob::into_token).collect();
    // A character that spans tokens is sent whole, so the texts can differ.
    if tokens.iter().map(|token| &*token.text).collect::<String>() != text {
        let probability = tokens.iter().map(|token| token.probability).reduce(|a, b| Some(a? * b?));
        tokens = vec![Token { text, probability: probability.flatten(), ..Token::default() }];
    }
    tokens.into_iter().map(|token| Token { is_thought, ..token }).collect()
}

/// The message in an error's body, which may be a string, an object or no JSON at all.
pub fn error_message(body: &str) -> String {
    let value: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
    let fields = [&value["error"], &value["error"]["message"], &value["message"]];
    let message = fields.into_iter().find_map(|field| field.as_str());
    shorten(message.unwrap_or(body).trim(), MAX_ERROR_CHARS)
}
