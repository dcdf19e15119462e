//! The hooks that a settings file registers.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Scope;
use super::document::Document;
use crate::files;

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
    let items = |value: &Value| value.as_array().cloned().unwrap_or_default().into_iter().enumerate();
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

/// The settings that apply in a project and can be read, the winning one first.
pub fn settings_in(project: &Path) -> Vec<(PathBuf, Value)> {
    let mut files = Scope::ALL.map(|scope| scope.file(project)).to_vec();
    files.dedup();
    files.into_iter().filter_map(|file| Some((file.clone(), Document::read(&file).ok()??.value()))).collect()
}

/// The folders of the plugins that are installed and switched on.
pub fn plugin_folders(settings: &[(PathBuf, Value)]) -> Vec<PathBuf> {
    let installed = Document::read(&super::config_folder().join("plugins/installed_plugins.json"))
        .ok()
        .flatten()
        .map(|it| it.value())
        .unwrap_or_default();
    let is_on =
        |name: &str| settings.iter().find_map(|(_, value)| value["enabledPlugins"][name].as_bool()).unwrap_or(false);
    let plugins = installed["plugins"].as_object().into_iter().flatten().filter(|(name, _)| is_on(name));
    plugins.filter_map(|(_, versions)| versions[0]["installPath"].as_str().map(PathBuf::from)).collect()
}

/// Every hook that applies in a project, with the file that registers it.
pub fn all_in(project: &Path) -> Vec<(PathBuf, Hook)> {
    let mut sources = settings_in(project);
    let plugins = plugin_folders(&sources).into_iter().map(|folder| folder.join("hooks/hooks.json"));
    sources.extend(plugins.filter_map(|file| Some((file.clone(), Document::read(&file).ok()??.value()))));
    sources
        .into_iter()
        .flat_map(|(file, value)| listed(&value).into_iter().map(move |hook| (file.clone(), hook)))
        .collect()
}

impl Hook {
    /// As a shell would read it.
    pub fn command(&self) -> String {
        let command = self.entry["command"].as_str().unwrap_or_default();
        match self.entry["args"].as_array() {
            Some(arguments) => shlex::try_join([command].into_iter().chain(arguments.iter().filter_map(Value::as_str)))
                .unwrap_or_default(),
            None => command.to_owned(),
        }
    }

    pub fn words(&self) -> Vec<String> {
        shlex::split(&self.command()).unwrap_or_default()
    }

    /// Whether it runs `codeanalyze hook`, and nothing else.
    pub fn is_ours(&self) -> bool {
        let words = self.words();
        let own_name = std::env::current_exe().ok().and_then(|path| Some(path.file_name()?.to_owned()));
        let is_us = |word: &str| {
            Path::new(word).file_name().is_some_and(|name| name == "codeanalyze" || Some(name) == own_name.as_deref())
        };
        let mut call = words.iter().skip_while(|word| *word == "env" || (word.contains('=') && !is_us(word)));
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

    /// Whether it is one of the hooks that codeanalyze replaces.
    pub fn asks_ollama_after_edits(&self, project: &Path) -> bool {
        self.event == "PostToolUse"
            && (self.fires_on("Edit") || self.fires_on("Write"))
            && !self.is_ours()
            && self.mentions(&["ollama", ":11434"], project)
    }

    pub fn calls_a_model(&self, project: &Path) -> bool {
        let signs = ["ollama", ":11434", "chat/completions", "api.anthropic.com", "api.openai.com", "claude -p"];
        matches!(self.entry["type"].as_str(), Some("prompt" | "agent")) || self.mentions(&signs, project)
    }

    /// Looks in the command, in the scripts that it names, and in the files beside them that they name in turn.
    fn mentions(&self, signs: &[&str], project: &Path) -> bool {
        let expand = |word: &String| {
            let places = [("CLAUDE_PROJECT_DIR", project.to_owned()), ("HOME", super::home())];
            let word = word.strip_prefix("~/").map_or(word.clone(), |rest| format!("$HOME/{rest}"));
            project.join(places.iter().fold(word, |word, (name, place)| {
                word.replace(&format!("${{{name}}}"), &place.to_string_lossy())
                    .replace(&format!("${name}"), &place.to_string_lossy())
            }))
        };
        let mut texts = vec![self.command()];
        for (script, code) in self.words().iter().map(expand).filter_map(|path| Some((path.clone(), code_of(&path)?))) {
            let beside = script
                .parent()
                .into_iter()
                .flat_map(|folder| ignore::WalkBuilder::new(folder).standard_filters(false).max_depth(Some(2)).build());
            let is_named = |path: &Path| {
                let (name, stem) = (
                    path.file_name().unwrap_or_default().to_string_lossy(),
                    path.file_stem().unwrap_or_default().to_string_lossy(),
                );
                let loads = |line: &&str| {
                    ["import", "require", "source ", ". ", "include"].iter().any(|word| line.contains(word))
                };
                code.contains(&format!("/{name}"))
                    || code
                        .lines()
                        .filter(loads)
                        .any(|line| line.split(|c| !crate::text::is_word_char(c) && c != '-').any(|word| word == stem))
            };
            texts.extend(
                beside
                    .take(200)
                    .flatten()
                    .filter(|entry| is_named(entry.path()))
                    .filter_map(|entry| code_of(entry.path())),
            );
            texts.push(code);
        }
        texts.iter().any(|text| signs.iter().any(|sign| text.to_lowercase().contains(sign)))
    }
}

/// A script without its comment lines. `None` for what is no script.
fn code_of(path: &Path) -> Option<String> {
    let bytes = files::read(path).ok().filter(|bytes| !bytes.contains(&0))?;
    let text = String::from_utf8_lossy(&bytes);
    Some(
        text.lines()
            .filter(|line| !line.trim_start().starts_with(['#', '*']) && !line.trim_start().starts_with("//"))
            .collect::<Vec<_>>()
            .join("\n"),
    )
}
