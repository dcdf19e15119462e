//! `[[rule]]`, and the lines of `rules.md`.

use std::sync::Arc;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::Globs;
use crate::base::text::plain;
use crate::rules::Selector;
use crate::rules::team::{self, TeamRule};

/// In the folder of prompts.
pub const RULES_FILE: &str = "rules.md";
const MAX_ID_CHARS: usize = 40;
const MAX_QUESTION_CHARS: usize = 500;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Entry {
    pub rule: Arc<TeamRule>,
    /// `None` for all files.
    pub paths: Option<Globs>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    id: String,
    message: String,
    paths: Option<Globs>,
    regex: Option<String>,
    ask: Option<String>,
}

impl TryFrom<Written> for Entry {
    type Error = String;

    fn try_from(Written { id, message, paths, regex, ask }: Written) -> Result<Self, String> {
        let is_kebab = id.starts_with(|c: char| c.is_ascii_lowercase())
            && id.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
        if !is_kebab || id.len() > MAX_ID_CHARS {
            return Err(format!(
                "a rule's id is up to {MAX_ID_CHARS} small letters, digits and dashes"
            ));
        }
        if Selector::from(&*id).is_built_in() {
            return Err(format!("`{id}` is the name of a built-in check or rule"));
        }
        if message.trim().is_empty() || (regex.is_none() && ask.is_none()) {
            return Err(format!("`{id}` needs a `message`, and `regex`, `ask` or both"));
        }
        let ask = ask.as_deref().map(plain);
        if ask.as_ref().is_some_and(|it| !(1..=MAX_QUESTION_CHARS).contains(&it.chars().count())) {
            return Err(format!("`ask` is a question of up to {MAX_QUESTION_CHARS} characters"));
        }
        let regex = regex.as_deref().map(compile).transpose()?;
        let rule = TeamRule { rule: team::named(&id, ask.is_some()), message, regex, ask };
        Ok(Self { rule: Arc::new(rule), paths })
    }
}

fn compile(pattern: &str) -> Result<Regex, String> {
    let built = RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
    let regex = built.map_err(|error| {
        let cause = error.to_string();
        format!(
            "`regex`: {}",
            cause.lines().last().unwrap_or_default().trim_start_matches("error: ")
        )
    })?;
    if regex.is_match(b"") {
        return Err("`regex` matches the empty text, and so every line".to_owned());
    }
    Ok(regex)
}

/// Each line of prose is a question, named after its number.
pub(super) fn from_prose(text: &str) -> Vec<Entry> {
    let (mut entries, mut in_fence) = (Vec::new(), false);
    for (index, line) in text.lines().map(str::trim).enumerate() {
        let is_fence = line.starts_with("```");
        in_fence ^= is_fence;
        let message = plain(without_bullet(line));
        let is_prose = !line.starts_with(['#', '<']) && message.contains(char::is_alphabetic);
        if in_fence || is_fence || !is_prose {
            continue;
        }
        let ask = if message.ends_with('?') {
            message.clone()
        } else {
            format!("A rule says: \"{message}\" Does this code do what the rule forbids?")
        };
        let rule = team::named(&format!("rules-md-{}", index + 1), true);
        let rule = Arc::new(TeamRule { rule, message, regex: None, ask: Some(ask) });
        entries.push(Entry { rule, paths: None });
    }
    entries
}

fn without_bullet(line: &str) -> &str {
    let Some((first, rest)) = line.split_once(' ') else { return line };
    let is_number =
        first.trim_end_matches(['.', ')']).parse::<u32>().is_ok() && first.ends_with(['.', ')']);
    if is_number || matches!(first, "-" | "*" | "+") { rest } else { line }
}
