//! The prompt and the schema of one call.

use serde_json::{Map, Value, json};

use super::excerpt;
use super::task::{
    MAX_DOCSTRING_CHARS, MAX_NAME_CHARS, MAX_QUOTE_CHARS, MAX_SENTENCE_CHARS, Part, Task,
    answer_tokens, max_translation_chars,
};
use crate::config::Term;
use crate::prose::HumanLanguage;

pub struct Request {
    pub system: String,
    pub prompt: String,
    pub schema: Value,
    /// The most tokens that a complete answer can need.
    pub max_tokens: usize,
    /// In the order of the answer.
    pub slots: Vec<Slot>,
}

/// A key of the answer, with the indices of the part and the task that it is for.
pub struct Slot {
    pub key: String,
    pub part: usize,
    pub task: usize,
}

impl Request {
    pub fn new(system: &str, parts: &[&Part], target: HumanLanguage) -> Self {
        let mut prompt = String::new();
        let mut slots: Vec<Slot> = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            if !part.lines.is_empty() {
                prompt.push_str(&format!(
                    "File {}{}\n\n",
                    part.file_name,
                    excerpt::render(&part.lines)
                ));
            }
            let mut tasks: Vec<_> = part.tasks.iter().enumerate().collect();
            tasks.sort_by_key(|(_, task)| rank(task));
            for (position, task) in tasks {
                let stem = STEMS[rank(task)];
                let key = format!(
                    "{stem}{}",
                    slots.iter().filter(|slot| slot.key.starts_with(stem)).count() + 1
                );
                if let Task::Translate { terms, .. } = task {
                    prompt.push_str(&glossary_line(terms));
                }
                prompt.push_str(&format!("{} ({key}).\n", instruction(task, part, target)));
                slots.push(Slot { key, part: index, task: position });
            }
            prompt.push('\n');
        }
        let task = |slot: &Slot| &parts[slot.part].tasks[slot.task];
        // Reviews go last, so that the stream can be closed at the last verdict.
        slots.sort_by_key(|slot| matches!(task(slot), Task::Review));
        Self {
            system: system.to_owned(),
            prompt: without_control_tokens(prompt.trim_end()),
            schema: object(slots.iter().map(|slot| (&*slot.key, slot_schema(task(slot))))),
            max_tokens: slots.iter().map(|slot| answer_tokens(task(slot))).sum::<usize>() + 64,
            slots,
        }
    }

    /// A question of its own, whose answer is an object with one key.
    pub(super) fn single(
        system: String,
        prompt: &str,
        key: &str,
        schema: Value,
        max_tokens: usize,
    ) -> Self {
        let (prompt, schema) = (without_control_tokens(prompt), object([(key, schema)]));
        Self { system, prompt, schema, max_tokens, slots: Vec::new() }
    }
}

/// The line that goes before a passage to translate; nothing, if it has no term of the glossary.
pub(super) fn glossary_line(terms: &[Term]) -> String {
    if terms.is_empty() {
        return String::new();
    }
    let mut entries = Vec::new();
    for Term { word, meaning, is_sure } in terms {
        let means = if *is_sure { "means" } else { "may mean" };
        entries.push(format!("\"{word}\" {means} \"{meaning}\""));
    }
    format!("Glossary: {}.\n", entries.join(", "))
}

/// The stems of the answer's keys, in the order of one file's tasks.
pub const STEMS: [&str; 4] = ["translation", "docstring", "naming", "review"];

fn rank(task: &Task) -> usize {
    match task {
        Task::Translate { .. } => 0,
        Task::Docstring { .. } => 1,
        Task::Naming { .. } => 2,
        Task::Review => 3,
    }
}

fn instruction(task: &Task, part: &Part, target: HumanLanguage) -> String {
    match task {
        Task::Translate { passage, .. } => {
            format!("Give the {target} meaning of \"{}\"", passage.text)
        }
        Task::Docstring { name, .. } => format!("Describe `{name}` in {target}"),
        Task::Naming { name, .. } => format!("Judge the name `{name}`"),
        Task::Review => format!("Review {}", part.file_name),
    }
}

fn slot_schema(task: &Task) -> Value {
    let string = |limit: usize| json!({"type": "string", "maxLength": limit});
    // A "no" ends its object, so that it costs no further tokens.
    let verdict = |key: &'static str, grounds: Vec<(&'static str, Value)>| {
        let answer = |value: bool| (key, json!({"type": "boolean", "enum": [value]}));
        json!({"anyOf": [object([answer(false)]), object([answer(true)].into_iter().chain(grounds))]})
    };
    match task {
        Task::Translate { passage, .. } => string(max_translation_chars(&passage.text)),
        Task::Docstring { .. } => string(MAX_DOCSTRING_CHARS),
        Task::Naming { .. } => verdict("misleads", vec![("better", string(MAX_NAME_CHARS))]),
        Task::Review => verdict(
            "bug",
            vec![("quote", string(MAX_QUOTE_CHARS)), ("reason", string(MAX_SENTENCE_CHARS))],
        ),
    }
}

fn object<'a>(properties: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<_, _> =
        properties.into_iter().map(|(key, schema)| (key.to_owned(), schema)).collect();
    let required: Vec<_> = properties.keys().cloned().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// Breaks up text that a tokenizer would take for the end of a turn.
fn without_control_tokens(text: &str) -> String {
    let openings = [
        "<|",
        "<｜",
        "</s>",
        "<s>",
        "<start_of_turn>",
        "<end_of_turn>",
        "<think>",
        "</think>",
        "[INST]",
        "[/INST]",
    ];
    openings.iter().fold(text.to_owned(), |text, token| {
        text.replace(token, &format!("{} {}", &token[..1], &token[1..]))
    })
}
