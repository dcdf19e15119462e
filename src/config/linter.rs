//! `[[linter]]` entries and their presets.

use std::num::NonZero;
use std::path::Path;

use serde::Deserialize;

use super::Globs;

/// An argument that stands for all the files of a run.
pub const ALL_FILES: &str = "{files}";
/// An argument that stands for one file, and makes the command run once for each.
pub const ONE_FILE: &str = "{file}";

/// A checker whose ways are known. None of them writes to a source file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Preset {
    Tsc,
    SvelteCheck,
    Eslint,
    Php,
    Phpstan,
    Ruff,
    Mypy,
}

/// Each preset with its name, its command and its files.
const PRESETS: [(Preset, &str, &str, &str); 7] = [
    (Preset::Tsc, "tsc", "tsc --noEmit --pretty false", "*.ts *.tsx *.mts *.cts"),
    (Preset::SvelteCheck, "svelte-check", "svelte-check --output machine", "*.svelte *.ts *.js"),
    (
        Preset::Eslint,
        "eslint",
        "eslint --format json {files}",
        "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.svelte *.vue",
    ),
    (Preset::Php, "php", "php -d display_errors=1 -d log_errors=0 -l {file}", "*.php"),
    (
        Preset::Phpstan,
        "phpstan",
        "phpstan analyse --no-progress --error-format=raw {files}",
        "*.php",
    ),
    (
        Preset::Ruff,
        "ruff",
        "ruff check --no-fix --no-fix-only --no-cache --force-exclude --output-format concise \
         {files}",
        "*.py *.pyi",
    ),
    (Preset::Mypy, "mypy", "mypy --show-column-numbers --no-pretty --error-summary", "*.py *.pyi"),
];

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Entry")]
pub struct Linter {
    pub name: String,
    /// The program and its arguments. Never empty.
    pub command: Vec<String>,
    /// Set while the command is the preset's own.
    pub preset: Option<Preset>,
    files: Globs,
    pub timeout_seconds: u32,
    /// Whether it is from the user's own file, and so needs no `trust`.
    pub is_users_own: bool,
}

impl Linter {
    /// Whether a file of the project is one of its own, whatever the case of its extension.
    pub fn covers(&self, path: &Path) -> bool {
        let lowered =
            || path.with_extension(path.extension().unwrap_or_default().to_ascii_lowercase());
        self.files.matches(path) || self.files.matches(&lowered())
    }

    /// Whether it asks for a file by its name or extension, and not only for the folder that it is
    /// in.
    pub fn names(&self, path: &Path) -> bool {
        self.covers(path) && !self.covers(&path.with_file_name("any other name"))
    }

    /// Whether it checks the whole project, whichever files changed.
    pub fn is_project_wide(&self) -> bool {
        !self.command.iter().any(|argument| argument == ALL_FILES || argument == ONE_FILE)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    preset: Option<String>,
    name: Option<String>,
    command: Option<Vec<String>>,
    files: Option<Vec<String>>,
    timeout_seconds: Option<NonZero<u32>>,
}

impl TryFrom<Entry> for Linter {
    type Error = String;

    fn try_from(entry: Entry) -> Result<Self, String> {
        let find = |name: &String| {
            let known = PRESETS.map(|(_, name, ..)| name).join(", ");
            PRESETS
                .into_iter()
                .find(|(_, preset, ..)| preset == name)
                .ok_or(format!("no preset `{name}`; there are {known}"))
        };
        let preset = entry.preset.as_ref().map(find).transpose()?;
        let words = |list: &str| list.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let own_preset = match preset {
            Some((preset, ..)) if entry.command.is_none() => Some(preset),
            _ => None,
        };
        let command = entry
            .command
            .or(preset.map(|(.., command, _)| words(command)))
            .filter(|command| !command.is_empty());
        let command = command.ok_or("a linter needs a `preset` or a `command`")?;
        let files = entry
            .files
            .or(preset.map(|(.., files)| words(files)))
            .ok_or("a linter with no `preset` needs `files`")?;
        let misplaces = |(index, argument): (usize, &String)| {
            [ALL_FILES, ONE_FILE].iter().any(|mark| {
                argument.contains(mark)
                    && (argument != mark || index == 0 || command[index - 1] == "-c")
            })
        };
        if command.iter().enumerate().any(misplaces) {
            return Err(format!(
                "{ALL_FILES} and {ONE_FILE} must be whole arguments, so that no shell reads a \
                 file's name"
            ));
        }
        let program = command[0].rsplit('/').next().unwrap_or_default().to_owned();
        Ok(Self {
            name: crate::base::text::plain(&entry.name.or(entry.preset).unwrap_or(program)),
            command,
            preset: own_preset,
            files: files.try_into().map_err(|error: ignore::Error| error.to_string())?,
            timeout_seconds: entry.timeout_seconds.map_or(120, NonZero::get),
            is_users_own: false,
        })
    }
}
