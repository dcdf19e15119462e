//! The code that a hook's command runs: the command, the scripts that it starts, and what those
//! load.
//! A file that is merely named, as an argument of a test runner or a linter, is not part of it.

mod purpose;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::shell;
use crate::base::files;
use crate::base::text::{is_word_char, listed};
use purpose::{Definitions, mentions};

const SHELL_EXTENSIONS: &str = "sh bash zsh env";
const PACKAGE_MANAGERS: &str = "npm pnpm yarn bun";
const MAX_FILES: usize = 32;
/// So many words of a command name it to the user.
const NAMING_WORDS: usize = 3;
const SHELLS: &str = "sh bash zsh dash source .";
const INTERPRETERS: &str = "python node php ruby perl bun deno tsx ts-node uv";
/// Words that stand before the program that is really meant.
const LAUNCHERS: &str = "exec nohup nice timeout xargs npx poetry pipenv run";
/// With these options, an interpreter checks or tests its argument.
const CHECKING_OPTIONS: &str = "-l -n --check --test";
const PRINTERS: &str = "echo printf grep rg";
const HTTP_CLIENTS: &str = "curl wget http xh";
const LOADING_WORDS: &str =
    "import from require require_once require_relative include include_once";
const MODULE_ENDINGS: [&str; 9] =
    ["", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", "/__init__.py", "/index.js"];
const ASKING_PATHS: [&str; 5] =
    ["api/generate", "api/chat", "chat/completions", "chat.completions", "v1/completions"];
const STATUS_PATHS: [&str; 3] = ["api/tags", "api/version", "api/ps"];
const SPAWNING_WORDS: [&str; 6] = ["subprocess", "exec", "spawn", "system(", "popen", "proc_open"];
const OLLAMA_PORT: &str = ":11434";
const OLLAMA_SIGNS: [&str; 2] = ["ollama", "11434"];
const OLLAMA_CALLS: [&str; 3] = ["ollama.chat(", "ollama.generate(", "ollama::client("];
const OLLAMA_LIBRARIES: &str = "ollama ollama/browser ollama-ai langchain_ollama @langchain/ollama";
const OTHER_MODELS: [&str; 4] =
    ["chat/completions", "api.anthropic.com", "api.openai.com", "claude -p"];

pub struct Reach<'a> {
    project: &'a Path,
    seen: HashSet<PathBuf>,
    /// The words of each shell command.
    commands: Vec<Vec<String>>,
    /// The shell code, and the code in other languages, without comment lines and in lower case.
    shell: String,
    code: String,
    definitions: HashMap<PathBuf, Definitions>,
    /// What it does besides asking Ollama, or may do.
    other_work: Vec<String>,
}

impl<'a> Reach<'a> {
    pub fn of(command: &str, project: &'a Path) -> Self {
        let mut reach = Self {
            project,
            seen: HashSet::new(),
            commands: Vec::new(),
            shell: String::new(),
            code: String::new(),
            definitions: HashMap::new(),
            other_work: Vec::new(),
        };
        reach.add_shell(command, project);
        reach
    }

    pub fn asks_ollama(&self) -> bool {
        // The address may be in one file or variable, and the request in another.
        let has_address = has_any(&self.shell, &OLLAMA_SIGNS) || has_any(&self.code, &OLLAMA_SIGNS);
        self.shell_asks_ollama(has_address) || self.code_asks_ollama(has_address)
    }

    /// Why taking the hook out could lose more than a call to Ollama.
    pub fn other_work(&self) -> Option<String> {
        if let Some(work) = self.other_work.first() {
            return Some(work.clone());
        }
        if !has_any(&self.code, &SPAWNING_WORDS) {
            return None;
        }
        purpose::tool_in(&self.code).map(also_runs)
    }

    fn shell_asks_ollama(&self, has_address: bool) -> bool {
        let has_request = has_address && has_any(&self.shell, &ASKING_PATHS);
        self.commands.iter().any(|words| {
            (runs_a_model(words) && !listed(PRINTERS, &words[0]))
                || (has_request && listed(HTTP_CLIENTS, &words[0]))
        })
    }

    fn code_asks_ollama(&self, has_address: bool) -> bool {
        if has_address && has_any(&self.code, &ASKING_PATHS) {
            return true;
        }
        // A library adds the path to a bare address.
        if self.code.contains(OLLAMA_PORT) && !has_any(&self.code, &STATUS_PATHS) {
            return true;
        }
        let has_pair = |code: &str, first: &str, second: &str| {
            names(code).zip(names(code).skip(1)).any(|(a, b)| listed(first, a) && listed(second, b))
        };
        let mut imports = self.code.lines().filter(|line| is_import(line));
        imports.any(|line| has_pair(line, LOADING_WORDS, OLLAMA_LIBRARIES))
            || (has_pair(&self.code, "ollama", "run") && has_any(&self.code, &SPAWNING_WORDS))
            || has_any(&self.code, &OLLAMA_CALLS)
    }

    pub fn calls_a_model(&self) -> bool {
        self.asks_ollama()
            || has_any(&self.shell, &OTHER_MODELS)
            || has_any(&self.code, &OTHER_MODELS)
    }

    fn add_shell(&mut self, script: &str, folder: &Path) {
        self.shell += &without_comments(script).to_lowercase();
        let mut folder = folder.to_owned();
        for call in shell::calls(script) {
            let is_launcher = |word: &&String| {
                listed(LAUNCHERS, word)
                    || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            };
            let words: Vec<_> = call.written.iter().skip_while(is_launcher).cloned().collect();
            match &words[..] {
                [] => continue,
                [program, place] if program == "cd" => {
                    folder = self.locate(place, &folder).unwrap_or(folder)
                }
                [program, arguments @ ..] => {
                    let is_known = self.follow(program, arguments, &folder)
                        || runs_a_model(&words)
                        || purpose::is_plumbing(file_name(program), arguments, &self.shell);
                    if !is_known {
                        self.other_work
                            .push(also_runs(words[..words.len().min(NAMING_WORDS)].join(" ")));
                    }
                }
            }
            // As in `python3 - <<EOF`.
            if is_interpreter(call.program()) {
                self.code += &call.input.unwrap_or_default().to_lowercase();
            }
            self.commands.push(words);
        }
    }

    /// Reads the code that a command runs. False if that is not at hand.
    fn follow(&mut self, program: &str, arguments: &[String], folder: &Path) -> bool {
        let name = file_name(program);
        let mut arguments: Vec<_> =
            arguments.iter().map(String::as_str).filter(|word| *word != "run").collect();
        // As in `uv run --with requests review.py`.
        while let Some(index) = arguments.windows(2).position(|pair| pair[0] == "--with") {
            arguments.drain(index..index + 2);
        }
        if listed(PACKAGE_MANAGERS, name) && self.add_package_script(&arguments) {
            return true;
        }
        if !listed(SHELLS, name) && !is_interpreter(name) {
            return program.contains('/') && self.add_named(program, folder);
        }
        let Some(index) = arguments.iter().position(|word| !word.starts_with('-')) else {
            return !name.starts_with('$');
        };
        let (options, subject) = (&arguments[..index], arguments[index]);
        match options.last().copied().unwrap_or_default() {
            _ if options.iter().any(|option| listed(CHECKING_OPTIONS, option)) => return false,
            // These only set up the environment or print JSON.
            _ if listed("activate json.tool", file_name(subject)) => {}
            "-c" | "-lc" | "-ec" if listed(SHELLS, name) => self.add_shell(subject, folder),
            "-c" | "-e" | "-r" if !listed(SHELLS, name) => {
                self.code += &format!("{}\n", subject.to_lowercase())
            }
            "-m" => return self.add_named(&format!("{}.py", subject.replace('.', "/")), folder),
            // As in `uv run python review.py`.
            _ if is_interpreter(subject) && !subject.contains('/') => {
                let rest: Vec<_> =
                    arguments[index + 1..].iter().map(|word| (*word).to_owned()).collect();
                return self.follow(subject, &rest, folder);
            }
            _ => {
                return self.add_named(subject, folder)
                    || listed("source .", name)
                    || options.contains(&"-");
            }
        }
        true
    }

    fn add_package_script(&mut self, arguments: &[&str]) -> bool {
        let Some(name) = arguments.iter().find(|word| !word.starts_with('-')) else { return false };
        let package = self.project.join("package.json");
        // Tests that ask a model are still tests.
        if name.starts_with("test") || !self.seen.insert(package.join(name)) {
            return false;
        }
        let package: serde_json::Value =
            serde_json::from_slice(&files::read(&package).unwrap_or_default()).unwrap_or_default();
        let Some(script) = package["scripts"][name].as_str() else { return false };
        self.add_shell(script, self.project);
        true
    }

    /// Adds a script that a command starts. False if there is none of that name.
    fn add_named(&mut self, word: &str, folder: &Path) -> bool {
        let Some(file) = self.locate(word, folder) else { return false };
        if self.add_file(&file) == Some(false) {
            self.other_work.push(format!(
                "`{}` may do other work, and no call to Ollama was found in it",
                file_name(word)
            ));
        }
        self.seen.contains(&file)
    }

    /// What a shell word names. An unknown variable at its start is taken for the folder of the
    /// script.
    fn locate(&self, word: &str, folder: &Path) -> Option<PathBuf> {
        let (start, rest) = word.split_once('/').unwrap_or((word, ""));
        let candidates = match start.trim_matches(['$', '{', '}']) {
            "~" | "HOME" => vec![super::home().join(rest)],
            "CLAUDE_PROJECT_DIR" => vec![self.project.join(rest)],
            _ if start.starts_with('$') => vec![folder.join(rest), self.project.join(rest)],
            _ => vec![folder.join(word), self.project.join(word)],
        };
        candidates.into_iter().find(|path| path.exists())
    }

    /// For a new file in a language other than the shell's, tells whether its own code leads to
    /// Ollama.
    fn add_file(&mut self, file: &Path) -> Option<bool> {
        let bytes = files::read(file).ok()?;
        if bytes.contains(&0) || self.seen.len() >= MAX_FILES || !self.seen.insert(file.to_owned())
        {
            return None;
        }
        let (text, folder) = (String::from_utf8_lossy(&bytes), file.parent().unwrap_or(file));
        let is_shell = match text.lines().next().filter(|line| line.starts_with("#!")) {
            Some(line) => line.split(['/', ' ']).any(|word| listed(SHELLS, word)),
            None => file
                .extension()
                .is_none_or(|extension| listed(SHELL_EXTENSIONS, &extension.to_string_lossy())),
        };
        if is_shell {
            self.add_shell(&text, folder);
            return None;
        }
        let code = without_comments(&text);
        self.code += &code.to_lowercase();
        let (mut asking, mut has_own_helper) = (HashSet::new(), false);
        for line in code.lines() {
            for loaded in self.loaded_by(line, folder) {
                let asks = self.add_file(&loaded) == Some(true);
                let Some(defined) = self.definitions.get(&loaded) else { continue };
                asking.extend(defined.asking.iter().cloned());
                // A file beside the script of which it uses nothing else is there for the asking.
                let is_beside =
                    !loaded.components().any(|part| part == std::path::Component::ParentDir);
                has_own_helper |= asks && is_beside && !mentions(&code, &defined.others);
            }
        }
        let asks = has_sign(&code) || mentions(&code, &asking) || has_own_helper;
        self.definitions.insert(file.to_owned(), Definitions::of(&text, asking, has_sign));
        Some(asks)
    }

    /// The modules that a line imports, and the files that it names in the script's own folder.
    fn loaded_by(&self, line: &str, folder: &Path) -> Vec<PathBuf> {
        let is_import = is_import(line);
        let mut found = Vec::new();
        for name in names(line).map(|name| name.trim_start_matches('/')) {
            if is_import {
                let dotted = name.trim_start_matches('.').replace('.', "/");
                for ending in MODULE_ENDINGS {
                    found.extend(
                        [name, &dotted].map(|module| folder.join(format!("{module}{ending}"))),
                    );
                }
            } else if name.contains('.') && !name.contains("..") && folder != self.project {
                found.push(folder.join(name));
            }
        }
        found
    }
}

fn also_runs(command: impl std::fmt::Display) -> String {
    format!("it also runs `{command}`")
}

fn runs_a_model(words: &[String]) -> bool {
    let is_ollama = |word: &str| {
        file_name(word) == "ollama" || (word.starts_with('$') && word.contains("OLLAMA"))
    };
    words.windows(2).any(|pair| is_ollama(&pair[0]) && pair[1] == "run")
}

fn has_sign(code: &str) -> bool {
    let code = code.to_lowercase();
    has_any(&code, &OLLAMA_SIGNS) || has_any(&code, &ASKING_PATHS)
}

fn has_any(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| text.contains(sign))
}

fn is_import(line: &str) -> bool {
    names(line).next().is_some_and(|word| listed(LOADING_WORDS, word))
        || has_any(line, &["require(", "import("])
}

/// A variable that stands for a program, as `$PYTHON` does, is taken for one.
fn is_interpreter(program: &str) -> bool {
    program.starts_with('$')
        || listed(INTERPRETERS, program.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit()))
}

fn file_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

/// The words of some code, with paths and dotted names whole.
fn names(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c| !is_word_char(c) && !"./-@".contains(c)).filter(|name| !name.is_empty())
}

/// Docstrings go too.
fn without_comments(text: &str) -> String {
    const QUOTES: &str = "\"\"\"";
    let (mut code, mut is_in_string, mut is_docstring) = (String::new(), false, false);
    for line in text.lines().map(str::trim_start) {
        if !is_in_string {
            is_docstring = line.starts_with(QUOTES);
        }
        is_in_string ^= line.matches(QUOTES).count() % 2 == 1;
        if !is_docstring && !["#", "*", "//", "/*"].iter().any(|mark| line.starts_with(mark)) {
            code.extend([line, "\n"]);
        }
    }
    code
}
