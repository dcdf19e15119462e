//! The settings that the client reads when it is started in a folder.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Scope;
use super::document::Document;
use super::hooks::{self, Hook};
use crate::config::environment;
use crate::workspace::project::{git, root};

const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

/// Who wrote a file of settings or hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// An administrator. The user cannot override it.
    Managed,
    Scope(Scope),
    Plugin {
        is_managed: bool,
    },
}

pub struct Source {
    pub path: PathBuf,
    pub origin: Origin,
    pub value: Value,
}

#[derive(Default)]
pub struct Settings {
    /// The winning one first.
    pub sources: Vec<Source>,
    /// The folders of the plugins that are installed and switched on.
    pub plugins: Vec<PathBuf>,
    plugin_hooks: Vec<Source>,
    /// The files that could not be read, each with the cause.
    pub problems: Vec<String>,
}

impl Settings {
    pub fn read(project: &Path) -> Self {
        let mut settings = Self::of_user(project);
        let managed =
            managed_files().into_iter().filter_map(|path| settings.load(path, Origin::Managed));
        let managed: Vec<_> = managed.collect();
        settings.sources.splice(..0, managed);
        settings.add_plugins();
        settings
    }

    /// Only the files that `install` writes to.
    pub fn of_user(project: &Path) -> Self {
        let mut settings = Self::default();
        for scope in Scope::ALL {
            for path in scope.files(project) {
                // In the home folder, the project's file is the user's.
                if scope == Scope::Project && path == Scope::User.file(project) {
                    continue;
                }
                let source = settings.load(path, Origin::Scope(scope));
                settings.sources.extend(source);
            }
        }
        settings
    }

    /// The value at a JSON pointer, from the file that wins.
    pub fn get(&self, pointer: &str) -> Option<&Value> {
        self.source_of(pointer)?.value.pointer(pointer)
    }

    pub fn source_of(&self, pointer: &str) -> Option<&Source> {
        self.sources.iter().find(|source| source.value.pointer(pointer).is_some())
    }

    pub fn is_in_plugin(&self, file: &Path) -> bool {
        self.plugins.iter().any(|folder| file.starts_with(folder))
    }

    /// Every hook that is registered, whether or not it may run.
    pub fn hooks(&self) -> Vec<(&Source, Hook)> {
        let mut all = Vec::new();
        for source in self.sources.iter().chain(&self.plugin_hooks) {
            all.extend(hooks::listed(&source.value).into_iter().map(|hook| (source, hook)));
        }
        all
    }

    /// Why the client runs no hook of that origin, with what to do about it.
    pub fn ban(&self, origin: Origin) -> Option<String> {
        let is_managed = matches!(origin, Origin::Managed | Origin::Plugin { is_managed: true });
        for name in ["disableAllHooks", "allowManagedHooksOnly", "strictPluginOnlyCustomization"] {
            let Some(source) = self.source_of(&format!("/{name}")) else { continue };
            let value = &source.value[name];
            let is_on = value == true
                || value.as_array().is_some_and(|list| list.contains(&"hooks".into()));
            let is_policy = source.origin == Origin::Managed;
            let applies = match name {
                "disableAllHooks" => is_policy || !is_managed,
                "allowManagedHooksOnly" => is_policy && !is_managed,
                _ => is_policy && matches!(origin, Origin::Scope(_)),
            };
            if is_on && applies {
                let remedy = if is_policy {
                    "ask your administrator to allow the hook"
                } else {
                    "remove it"
                };
                return Some(format!("{} sets {name}; {remedy}", source.path.display()));
            }
        }
        None
    }

    fn load(&mut self, path: PathBuf, origin: Origin) -> Option<Source> {
        match Document::read(&path) {
            Ok(document) => Some(Source { path, origin, value: document?.value() }),
            Err(error) => {
                self.problems.push(format!("{error:#}"));
                None
            }
        }
    }

    fn add_plugins(&mut self) {
        let Ok(Some(list)) =
            Document::read(&super::config_folder().join("plugins/installed_plugins.json"))
        else {
            return;
        };
        for (name, versions) in list.value()["plugins"].as_object().into_iter().flatten() {
            let switch = format!("/enabledPlugins/{name}");
            let Some(folder) = versions[0]["installPath"].as_str().map(PathBuf::from) else {
                continue;
            };
            if self.get(&switch) != Some(&Value::Bool(true)) {
                continue;
            }
            let is_managed =
                self.source_of(&switch).is_some_and(|source| source.origin == Origin::Managed);
            let hooks = self.load(folder.join("hooks/hooks.json"), Origin::Plugin { is_managed });
            self.plugin_hooks.extend(hooks);
            self.plugins.push(folder);
        }
    }
}

impl Source {
    /// Whether it comes with the repository, so that colleagues get it and a stranger may have
    /// written it.
    pub fn is_shared(&self) -> bool {
        matches!(self.origin, Origin::Scope(scope) if is_shared(scope, &self.path))
    }

    /// The command that takes the hooks that ask Ollama out of it, if one can.
    pub fn replacing_command(&self) -> Option<&'static str> {
        match self.origin {
            Origin::Scope(Scope::User) => Some("codeanalyze install --replace --scope user"),
            Origin::Scope(_) => Some("codeanalyze install --replace"),
            Origin::Managed | Origin::Plugin { .. } => None,
        }
    }
}

pub fn is_shared(scope: Scope, file: &Path) -> bool {
    match scope {
        Scope::Local => is_tracked(file),
        Scope::Project => true,
        Scope::User => false,
    }
}

fn is_tracked(file: &Path) -> bool {
    let Some(top) = root::checkout(file) else { return false };
    let arguments = ["--literal-pathspecs", "ls-files", "--error-unmatch", "--"].map(Path::new);
    git::run(top, arguments.into_iter().chain([file])).is_ok()
}

/// The winning one first: the drop-ins from the end of the alphabet, then the main file.
fn managed_files() -> Vec<PathBuf> {
    let folder = PathBuf::from(
        environment::variable("CODEANALYZE_MANAGED_DIR").unwrap_or(MANAGED_FOLDER.to_owned()),
    );
    let mut files = Vec::new();
    for entry in
        std::fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten()
    {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".json") && !name.starts_with('.') {
            files.push(entry.path());
        }
    }
    files.sort_by(|a, b| b.cmp(a));
    files.push(folder.join("managed-settings.json"));
    files
}
