//! What the set-up costs on every request or edit.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::entry::short_command;
use super::usage::{Consumption, tokens};
use crate::agent;
use crate::agent::settings::{Origin, Settings};
use crate::base::files;
use crate::base::text::{listed, plain};

const USUAL_WINDOW_TOKENS: u64 = 200_000;
const READING_TOOLS: &str = "Read Grep Glob LS WebFetch WebSearch";
pub const SUBAGENT_BUDGET_TOKENS: u64 = 15_000;
const MAX_IMPORT_DEPTH: usize = 5;
const SETTINGS: [&str; 5] = [
    "bashOutputMaxChars",
    "taskOutputMaxChars",
    "autoCompactWindow",
    "maxEffortLevel",
    "skillListingBudgetFraction",
];

#[derive(Serialize)]
pub struct Setup {
    pub hooks_on_edit: Vec<EditHook>,
    pub has_guards: bool,
    pub instructions: Vec<Instructions>,
    pub has_compact_instructions: bool,
    pub skills: Vec<Listed>,
    pub skill_budget_tokens: u64,
    pub subagents: Vec<Listed>,
    pub subagent_budget_tokens: u64,
    pub mcp_servers: Vec<McpServer>,
    /// The settings that bear on the context, where they are set.
    pub settings: BTreeMap<&'static str, Value>,
    /// The file that each of them comes from.
    #[serde(skip)]
    pub setting_files: BTreeMap<&'static str, (PathBuf, Origin)>,
    /// Transcripts do not record the window. It is 1,000,000 if a request or the model's name shows
    /// it, else 200,000.
    pub assumed_window: u64,
    /// The files that could not be read, with the cause.
    pub problems: Vec<String>,
}

#[derive(Serialize)]
pub struct EditHook {
    pub event: String,
    pub command: String,
    pub calls_a_model: bool,
    /// Whether `install --replace` takes it out.
    pub is_replaceable: bool,
    /// The very command that does.
    #[serde(skip)]
    pub replaced_by: Option<&'static str>,
}

#[derive(Serialize)]
pub struct Instructions {
    pub path: PathBuf,
    pub estimated_tokens: u64,
    /// False for a rule that is loaded only for some paths.
    pub always_loaded: bool,
}

/// A skill or a subagent, as its description is listed in each request.
#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    pub path: PathBuf,
    pub estimated_tokens: u64,
    pub used: bool,
    #[serde(skip)]
    pub is_from_plugin: bool,
    /// For a subagent that only reads, and still loads CLAUDE.md.
    pub could_omit_claude_md: bool,
}

#[derive(Serialize)]
pub struct McpServer {
    pub name: String,
    pub calls: u64,
}

pub fn read(project: &Path, usage: &Consumption) -> Setup {
    let settings = Settings::read(project);
    let setting = |pointer: &str| settings.get(pointer);
    let is_long = |name: &str| name.contains("[1m]");
    let has_long_window = usage.totals.peak_context > USUAL_WINDOW_TOKENS
        || usage.models.iter().any(|name| is_long(name))
        || setting("/model").and_then(Value::as_str).is_some_and(is_long);
    let assumed_window = if has_long_window { 1_000_000 } else { 200_000 };
    let mut problems = settings.problems.clone();
    let mut text_of = |path: &Path| {
        files::read_document(path)
            .inspect_err(|error| problems.push(format!("{error:#}")))
            .ok()
            .flatten()
    };
    let plugins = settings.plugins.iter().cloned();
    let homes: Vec<_> =
        [project.join(".claude"), agent::config_folder()].into_iter().chain(plugins).collect();
    let mut described = |folder: &str, is_wanted: &dyn Fn(&Path) -> bool| {
        let paths: std::collections::BTreeSet<_> = homes
            .iter()
            .flat_map(|home| markdown_in(&home.join(folder)))
            .filter(|path| is_wanted(path))
            .collect();
        paths
            .into_iter()
            .filter_map(|path| Some((front_matter(&text_of(&path)?), path)))
            .collect::<Vec<_>>()
    };
    let skill_files =
        [described("skills", &|path| path.ends_with("SKILL.md")), described("commands", &|_| true)]
            .concat();
    let skills = skill_files
        .into_iter()
        .filter_map(|(fields, path)| skill(&fields, path, &settings, usage))
        .collect();
    let subagents = described("agents", &|_| true)
        .into_iter()
        .filter_map(|(fields, path)| subagent(&fields, path, &settings, usage))
        .collect();
    let instructions = instructions(project, &mut text_of);
    Setup {
        hooks_on_edit: hooks_on_edit(&settings, project),
        has_guards: settings
            .hooks()
            .iter()
            .any(|(_, hook)| hook.is_ours() && hook.event == "PreToolUse"),
        has_compact_instructions: instructions
            .iter()
            .any(|(_, text)| text.to_lowercase().lines().any(is_about_compaction)),
        instructions: instructions.into_iter().map(|(file, _)| file).collect(),
        skills,
        skill_budget_tokens: (setting("/skillListingBudgetFraction")
            .and_then(Value::as_f64)
            .unwrap_or(0.01)
            * assumed_window as f64) as u64,
        subagents,
        subagent_budget_tokens: SUBAGENT_BUDGET_TOKENS,
        mcp_servers: mcp_servers(project, setting("/disabledMcpjsonServers"), usage),
        settings: SETTINGS
            .into_iter()
            .filter_map(|name| Some((name, setting(&format!("/{name}"))?.clone())))
            .collect(),
        setting_files: SETTINGS
            .into_iter()
            .filter_map(|name| {
                settings
                    .source_of(&format!("/{name}"))
                    .map(|it| (name, (it.path.clone(), it.origin)))
            })
            .collect(),
        assumed_window,
        problems,
    }
}

fn hooks_on_edit(settings: &Settings, project: &Path) -> Vec<EditHook> {
    let (mut found, mut distinct) = (Vec::new(), HashSet::new());
    for (source, hook) in settings.hooks() {
        // The client runs equal entries once.
        if !hook.fires_on("Edit") || !distinct.insert((hook.event.clone(), hook.entry.to_string()))
        {
            continue;
        }
        let replaced_by = match source.replacing_command() {
            Some(command) if hook.asks_ollama_after_edits(project) => Some(command),
            _ => None,
        };
        found.push(EditHook {
            command: short_command(&hook.command()),
            calls_a_model: !hook.is_ours() && hook.calls_a_model(project),
            is_replaceable: replaced_by.is_some(),
            replaced_by,
            event: hook.event,
        });
    }
    found
}

impl Setup {
    pub fn instruction_tokens(&self) -> u64 {
        self.instructions
            .iter()
            .filter(|file| file.always_loaded)
            .map(|file| file.estimated_tokens)
            .sum()
    }
}

pub fn listing_tokens(list: &[Listed]) -> u64 {
    list.iter().map(|entry| entry.estimated_tokens).sum()
}

fn is_about_compaction(line: &str) -> bool {
    ["compact instructions", "compaction", "compacting", "summary instructions"]
        .iter()
        .any(|words| line.contains(words))
}

fn markdown_in(folder: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .follow_links(true)
        .max_depth(Some(4))
        .sort_by_file_name(Ord::cmp)
        .build();
    walk.flatten()
        .map(ignore::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|it| it == "md") && path.is_file())
        .collect()
}

/// The files that instructions at a path take in with `@`.
fn imports(text: &str, path: &Path) -> impl Iterator<Item = PathBuf> {
    // Every other piece between backticks is code, where `@` imports nothing.
    let words = text.split('`').step_by(2).flat_map(str::split_whitespace);
    words.filter_map(|word| word.strip_prefix('@')).map(|name| {
        let name = name.trim_end_matches(['.', ',', ')']);
        match name.strip_prefix("~/") {
            Some(rest) => agent::home().join(rest),
            None => path.with_file_name(name),
        }
    })
}

/// The top-level keys between two `---` lines, each with all the text up to the next.
fn front_matter(text: &str) -> BTreeMap<String, String> {
    if !text.starts_with("---") {
        return BTreeMap::new();
    }
    let mut fields: Vec<(String, String)> = Vec::new();
    for line in text.lines().skip(1).take_while(|line| line.trim_end() != "---") {
        let is_nested = line.starts_with([' ', '\t', '-']);
        if !is_nested && let Some((key, value)) = line.split_once(':') {
            fields.push((key.to_owned(), value.to_owned()));
        } else if let Some((_, value)) = fields.last_mut() {
            *value += &format!(" {line}");
        }
    }
    fields
        .into_iter()
        .map(|(key, value)| (key, plain(value.trim_matches([' ', '"', '\'', '>', '|']))))
        .collect()
}

fn skill(
    fields: &BTreeMap<String, String>,
    path: PathBuf,
    settings: &Settings,
    usage: &Consumption,
) -> Option<Listed> {
    const MAX_DESCRIPTION_CHARS: usize = 1_536;
    let named_by = if path.ends_with("SKILL.md") { path.parent()? } else { &path };
    let name =
        fields.get("name").cloned().unwrap_or(plain(&named_by.file_stem()?.to_string_lossy()));
    let description: usize = ["description", "when_to_use"]
        .iter()
        .filter_map(|key| fields.get(*key))
        .map(|text| text.chars().count())
        .sum();
    let is_from_plugin = settings.is_in_plugin(&path);
    let overridden =
        if is_from_plugin { None } else { settings.get(&format!("/skillOverrides/{name}")) };
    let characters = match overridden.and_then(Value::as_str) {
        _ if fields.get("disable-model-invocation").is_some_and(|value| value == "true") => {
            return None;
        }
        Some("off" | "user-invocable-only") => return None,
        Some("name-only") => name.len(),
        _ => name.len() + description.min(MAX_DESCRIPTION_CHARS),
    };
    let used = usage.skills_used.iter().any(|used| used.rsplit(':').next() == Some(&name));
    Some(Listed {
        name,
        path,
        estimated_tokens: tokens(characters as u64),
        used,
        is_from_plugin,
        could_omit_claude_md: false,
    })
}

fn subagent(
    fields: &BTreeMap<String, String>,
    path: PathBuf,
    settings: &Settings,
    usage: &Consumption,
) -> Option<Listed> {
    let name = fields.get("name")?.clone();
    let only_reads = |tools: &String| {
        tools
            .split(|c: char| !c.is_alphabetic())
            .all(|tool| tool.is_empty() || listed(READING_TOOLS, tool))
    };
    Some(Listed {
        estimated_tokens: tokens((name.len() + fields.get("description")?.chars().count()) as u64),
        used: usage.by_agent_type.contains_key(&name),
        is_from_plugin: settings.is_in_plugin(&path),
        could_omit_claude_md: fields.get("tools").is_some_and(only_reads)
            && fields.get("omitClaudeMd").is_none_or(|value| value != "true"),
        name,
        path,
    })
}

/// CLAUDE.md at each level, the rules, and all that they import, each with its text.
fn instructions(
    project: &Path,
    text_of: &mut dyn FnMut(&Path) -> Option<String>,
) -> Vec<(Instructions, String)> {
    let levels = project.ancestors().flat_map(|folder| {
        ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"].map(|name| folder.join(name))
    });
    let rules = [project.join(".claude/rules"), agent::config_folder().join("rules")]
        .into_iter()
        .flat_map(|folder| markdown_in(&folder));
    let mut pending: std::collections::VecDeque<_> = levels
        .chain([agent::config_folder().join("CLAUDE.md")])
        .chain(rules)
        .map(|path| (path, 0, true))
        .collect();
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    while let Some((path, depth, is_always)) = pending.pop_front() {
        let Some(text) = path
            .canonicalize()
            .ok()
            .filter(|real| real.is_file() && seen.insert(real.clone()))
            .and_then(|real| text_of(&real))
        else {
            continue;
        };
        let always_loaded = is_always && !front_matter(&text).contains_key("paths");
        if depth < MAX_IMPORT_DEPTH {
            pending.extend(imports(&text, &path).map(|file| (file, depth + 1, always_loaded)));
        }
        found.push((
            Instructions {
                estimated_tokens: tokens(text.chars().count() as u64),
                path,
                always_loaded,
            },
            text,
        ));
    }
    found
}

fn mcp_servers(project: &Path, disabled: Option<&Value>, usage: &Consumption) -> Vec<McpServer> {
    let json = |path: PathBuf| {
        serde_json::from_slice::<Value>(crate::base::text::without_mark(
            &std::fs::read(path).unwrap_or_default(),
        ))
        .unwrap_or_default()
    };
    let folder = crate::config::environment::variable("CLAUDE_CONFIG_DIR")
        .map_or_else(agent::home, PathBuf::from);
    let (shared, own) = (json(project.join(".mcp.json")), json(folder.join(".claude.json")));
    let lists = [
        &shared["mcpServers"],
        &own["mcpServers"],
        &own["projects"][&*project.to_string_lossy()]["mcpServers"],
    ];
    let is_on = |name: &&String| {
        !disabled
            .and_then(Value::as_array)
            .is_some_and(|list| list.iter().any(|entry| entry == *name))
    };
    let names: std::collections::BTreeSet<_> = lists
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(|servers| servers.keys())
        .filter(is_on)
        .collect();
    let server = |name: &String| {
        let prefix = format!(
            "mcp__{}__",
            name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
        );
        McpServer {
            name: plain(name),
            calls: usage
                .tools
                .iter()
                .filter(|tool| tool.name.starts_with(&prefix))
                .map(|tool| tool.calls)
                .sum(),
        }
    };
    names.into_iter().map(server).collect()
}
