//! The rows of a session's transcript. What is large and not needed stays unparsed.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Cow<'a, str>,
    pub subtype: Option<String>,
    pub uuid: Option<String>,
    pub parent_uuid: Option<String>,
    pub timestamp: Option<String>,
    pub cwd: Option<String>,
    #[serde(default)]
    pub is_sidechain: bool,
    #[serde(borrow)]
    pub message: Option<Message<'a>>,
    pub attachment: Option<Attachment>,
    /// What an attachment put into the context.
    #[serde(borrow)]
    pub rendered: Option<&'a RawValue>,
    #[serde(default)]
    pub hook_infos: Vec<HookRun>,
}

#[derive(Deserialize)]
pub struct Message<'a> {
    pub id: Option<String>,
    pub model: Option<String>,
    pub usage: Option<TokenCounts>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct TokenCounts {
    #[serde(deserialize_with = "count")]
    pub input_tokens: u64,
    #[serde(deserialize_with = "count")]
    pub cache_creation_input_tokens: u64,
    #[serde(deserialize_with = "count")]
    pub cache_read_input_tokens: u64,
    #[serde(deserialize_with = "count")]
    pub output_tokens: u64,
    pub output_tokens_details: Option<OutputDetails>,
    /// The passes of a reply that took several. The counts above are then sums.
    iterations: Option<Vec<TokenCounts>>,
    /// What a pass was for.
    #[serde(rename = "type")]
    purpose: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct OutputDetails {
    #[serde(deserialize_with = "count")]
    pub thinking_tokens: u64,
}

/// A count may be `null`. One that no request can reach is refused, so that sums cannot overflow.
fn count<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    Ok(Option::<u32>::deserialize(deserializer)?.unwrap_or(0).into())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    #[serde(rename = "type")]
    pub kind: String,

    pub hook_event: Option<String>,
    pub command: Option<String>,
    pub duration_ms: Option<f64>,
    pub stdout: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HookRun {
    pub command: Option<String>,
    pub duration_ms: Option<f64>,
}

/// A part of a message: text, a tool's call or a tool's result.
#[derive(Deserialize)]
pub struct Block<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Cow<'a, str>,
    pub id: Option<String>,
    pub tool_use_id: Option<String>,
    pub name: Option<String>,
    #[serde(borrow)]
    pub input: Option<&'a RawValue>,
    #[serde(borrow)]
    pub content: Option<&'a RawValue>,

    pub is_error: Option<bool>,
}

impl<'a> Row<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        serde_json::from_slice(crate::base::text::without_mark(line)).ok()
    }

    pub fn is_compaction(&self) -> bool {
        self.subtype.as_deref() == Some("compact_boundary")
    }

    pub fn usage(&self) -> Option<&TokenCounts> {
        if self.kind != "assistant" {
            return None;
        }
        self.message.as_ref()?.usage.as_ref()
    }

    pub fn blocks(&self) -> Vec<Block<'a>> {
        self.message.as_ref().and_then(|message| message.content).map(blocks).unwrap_or_default()
    }

    /// The message, if it is one string, as JSON.
    pub fn prompt(&self) -> Option<&'a str> {
        Some(self.message.as_ref()?.content?.get()).filter(|json| json.starts_with('"'))
    }
}

impl Block<'_> {
    /// The text of a result.
    pub fn text(&self) -> String {
        match self.content.and_then(|content| serde_json::from_str(content.get()).ok()) {
            Some(Value::String(text)) => text,
            Some(Value::Array(parts)) => {
                parts.iter().filter_map(|part| part["text"].as_str()).collect()
            }
            _ => String::new(),
        }
    }
}

fn blocks(content: &RawValue) -> Vec<Block<'_>> {
    serde_json::from_str(content.get()).unwrap_or_default()
}

/// The characters of text in a string or a list of blocks. Images count for nothing.
pub fn characters(content: &RawValue) -> usize {
    #[derive(Deserialize)]
    struct Part<'a> {
        #[serde(borrow, alias = "content")]
        text: Option<&'a RawValue>,
    }
    if content.get().starts_with('"') {
        return string_length(content.get());
    }
    let parts: Vec<Part> = serde_json::from_str(content.get()).unwrap_or_default();
    parts
        .iter()
        .flat_map(|part| part.text)
        .filter(|text| text.get().starts_with('"'))
        .map(|text| string_length(text.get()))
        .sum()
}

/// The characters in a valid JSON string, counted without copying it.
fn string_length(json: &str) -> usize {
    let (mut length, mut escaped) = (json.chars().count() - 2, 0);
    for backslash in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if backslash != escaped {
            escaped = backslash + 1;
            length -= if json.as_bytes()[escaped] == b'u' { 5 } else { 1 };
        }
    }
    length
}

impl TokenCounts {
    /// The pass that shows the size of the context. An advisor and a summariser have contexts of
    /// their own.
    pub fn last_pass(&self) -> &Self {
        let is_own = |pass: &&Self| {
            !matches!(pass.purpose.as_deref(), Some("advisor_message" | "compaction"))
        };
        self.iterations
            .iter()
            .flatten()
            .filter(is_own)
            .rfind(|pass| pass.context() > 0)
            .unwrap_or(self)
    }

    /// The tokens that were read.
    pub fn context(&self) -> u64 {
        self.input_tokens + self.cache_creation_input_tokens + self.cache_read_input_tokens
    }

    pub fn total(&self) -> u64 {
        self.context() + self.output_tokens
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_escape_counts_as_one_character() {
        assert_eq!(super::string_length(r#""é\n\\u\u00e9\"""#), 6);
    }
}
