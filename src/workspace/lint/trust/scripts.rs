//! The repository's own code that a command runs, as far as reading the command shows it.
//!
//! The sources that a command checks are left out, or each edit would end the trust.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::computed::{self, is_computed};
use super::runners;
use crate::base::files;
use crate::base::text::{digest, listed};
use crate::config::linter::Linter;
use crate::syntax::languages::is_data;
use crate::workspace::project::Project;

const SHELLS: &str = "sh bash dash zsh ksh ash mksh fish";
const INTERPRETERS: &str = "python pypy py node nodejs tsx ts-node bun deno php ruby perl lua \
    luajit Rscript julia pwsh powershell tclsh awk gawk java groovy elixir swift dart go source .";
/// These run the command that follows their own options.
const WRAPPERS: &str = "env exec command time timeout nice ionice nohup stdbuf setsid xargs sudo \
    busybox cross-env dotenv npx bunx uv uvx poetry pipenv pdm hatch pipx bundle mise if then else \
    elif do while until ! {";
const WRAPPER_VERBS: &str = "run exec x dlx";
const WRAPPER_OPTIONS_WITH_VALUE: &str =
    "-u -s -k --unset --with --package --project --python --group --extra --from";
/// An interpreter's options whose file is run before the script.
const LOADERS: &str =
    "-r --require --import --loader --experimental-loader --preload --rcfile --init-file";
/// Interpreters, and the options with which each only checks the file that follows.
const CHECK_ONLY: [(&str, &str); 4] = [
    ("php", "-l --syntax-check"),
    ("node nodejs", "-c --check"),
    ("ruby perl", "-c -wc -cw"),
    (SHELLS, "-n"),
];
/// Ends a chain of scripts that start each other.
const MAX_DEPTH: usize = 12;

pub(super) struct Script {
    pub path: PathBuf,
    /// Of the file, or of the part of it that is run.
    pub digest: String,
}

pub(super) fn run_by(project: &Project, linter: &Linter) -> Vec<Script> {
    let mut search = Search {
        project,
        linter,
        scripts: Vec::new(),
        seen: HashSet::new(),
        followed: HashSet::new(),
        depth: 0,
        running: None,
        shell_text: String::new(),
        is_folder_unknown: false,
        all_files: OnceCell::new(),
    };
    search.command(&linter.command, &project.root);
    search.scripts
}

pub(super) struct Search<'a> {
    project: &'a Project,
    linter: &'a Linter,
    scripts: Vec<Script>,
    seen: HashSet<(PathBuf, String)>,
    followed: HashSet<(Vec<String>, PathBuf)>,
    depth: usize,
    /// The folder of the shell script that is being read.
    running: Option<PathBuf>,
    /// All the shell code so far, where variables get their values.
    shell_text: String,
    /// After `cd "$DIR"`.
    is_folder_unknown: bool,
    all_files: OnceCell<Vec<PathBuf>>,
}

impl Search<'_> {
    /// Follows a program and its arguments, started in a folder.
    pub fn command(&mut self, words: &[String], folder: &Path) {
        if self.depth < MAX_DEPTH && self.followed.insert((words.to_vec(), folder.to_owned())) {
            self.depth += 1;
            self.program(words, folder);
            self.depth -= 1;
        }
    }

    /// Follows each command in a shell's text.
    pub fn shell(&mut self, text: &str, folder: &Path) {
        let mut folder = folder.to_owned();
        let text = computed::without_folder_commands(text);
        self.shell_text.extend([&text, "\n"]);
        for words in commands(&text) {
            match &words[..] {
                [cd, target] if cd == "cd" && folder.join(target).is_dir() => folder.push(target),
                [cd, .., target] if listed("cd pushd", cd) && is_computed(target) => {
                    self.is_folder_unknown = true
                }
                _ => self.command(&words, &folder),
            }
        }
    }

    /// Adds text that is run. False if it is known already.
    pub fn add(&mut self, path: &Path, content: &[u8]) -> bool {
        let digest = digest(content);
        let is_new = self.seen.insert((path.canonicalize().unwrap_or(path.into()), digest.clone()));
        if is_new {
            self.scripts.push(Script { path: path.components().collect(), digest });
        }
        is_new
    }

    /// The content of one of the repository's files.
    pub fn read(&self, path: &Path) -> Option<Vec<u8>> {
        if !path.starts_with(&self.project.root) {
            return None;
        }
        match files::read(path) {
            // A built program is known by its size and age.
            Err(error) if error.kind() == std::io::ErrorKind::FileTooLarge => {
                let metadata = path.metadata().ok()?;
                Some(format!("{} {:?}", metadata.len(), metadata.modified().ok()).into_bytes())
            }
            content => content.ok(),
        }
    }

    fn program(&mut self, words: &[String], folder: &Path) {
        let start = words.iter().take_while(|word| is_assignment(word)).count();
        let Some((program, arguments)) = words[start..].split_first() else { return };
        let name = program_name(program);
        self.script(&folder.join(program), false, folder);
        if program.contains(['/', '$']) {
            self.computed(program, false, folder);
        }
        if program.starts_with('$') && !program.contains('/') {
            // It may be an interpreter, as `$PYTHON` is.
            if let Some(first) = arguments.first() {
                self.other_code(first, folder);
            }
        } else if listed(WRAPPERS, name) {
            self.wrapped(arguments, folder);
        } else if !runners::follow(self, name, arguments, folder) {
            if listed(SHELLS, name) || listed(INTERPRETERS, name) {
                self.interpreted(name, arguments, folder);
            } else if let Some(inner) = arguments.iter().position(|word| is_interpreter(word)) {
                // As in `docker compose exec app sh check.sh`, and unlike
                // `semgrep --lang python a.py`.
                if !arguments[..inner]
                    .last()
                    .is_some_and(|word| word.starts_with('-') && word != "--")
                {
                    self.command(&arguments[inner..], folder);
                }
            }
        }
        // A script names many files, and among them those that it writes.
        if self.running.is_none() {
            for argument in arguments {
                self.other_code(argument.rsplit('=').next().unwrap_or_default(), folder);
            }
        }
    }

    /// Follows the command after a wrapper's options.
    pub fn wrapped(&mut self, arguments: &[String], folder: &Path) {
        let (mut rest, mut folder) = (arguments, folder.to_owned());
        loop {
            rest = match rest {
                [option, text, ..] if listed("-S --split-string -c --call", option) => {
                    return self.shell(text, &folder);
                }
                [option, target, rest @ ..] if listed("-C --chdir --directory", option) => {
                    folder.push(target);
                    rest
                }
                [option, _, rest @ ..] if listed(WRAPPER_OPTIONS_WITH_VALUE, option) => rest,
                [word, rest @ ..] if is_wrapper_option(word) && !folder.join(word).is_file() => {
                    rest
                }
                _ => return self.command(rest, &folder),
            };
        }
    }

    /// Finds the script among an interpreter's arguments. What follows the script is the script's.
    fn interpreted(&mut self, name: &str, arguments: &[String], folder: &Path) {
        let is_shell = listed(SHELLS, name) || listed("source .", name);
        let mut previous = "";
        for word in arguments {
            if CHECK_ONLY
                .iter()
                .any(|(names, options)| listed(names, name) && listed(options, word))
            {
                return;
            }
            if let Some((_, file)) =
                word.split_once('=').filter(|(option, _)| listed(LOADERS, option))
            {
                self.module(file, is_shell, folder);
            }
            let option = std::mem::replace(&mut previous, word);
            if word.starts_with(['-', '+']) || (word == "run" && !folder.join(word).is_file()) {
                continue;
            }
            let is_short = option.starts_with('-') && !option.starts_with("--");
            if is_shell && is_short && option.ends_with('c') {
                return self.shell(word, folder);
            }
            if option == "-m" {
                self.module(&word.replace('.', "/"), false, folder);
                return;
            }
            let is_script =
                self.module(word, is_shell, folder) || self.computed(word, is_shell, folder);
            if !is_script && word.contains(['"', '\'']) {
                return self.inline(word, folder);
            }
            // A word that is no file is the value of an option, or else a verb such as `deno lint`.
            let is_value =
                if is_script { listed(LOADERS, option) } else { option.starts_with(['-', '+']) };
            if !is_value {
                return;
            }
        }
    }

    /// Adds the files that a word may name, if the shell works it out. False if there is none.
    fn computed(&mut self, word: &str, is_shell: bool, folder: &Path) -> bool {
        if !is_computed(word) && (!self.is_folder_unknown || word.starts_with('/')) {
            return false;
        }
        let (project, mut paths) = (self.project, Vec::new());
        let own_folder = self.running.as_deref().unwrap_or(folder);
        for ending in computed::endings(word, &self.shell_text) {
            let files = self.all_files.get_or_init(|| computed::all_files(&project.root));
            for path in computed::ending_with(&ending, &project.root, files) {
                // A pattern with no folder fits the whole repository, sources and all.
                let is_too_wide = ending == "*"
                    || (ending.starts_with('*') && self.linter.covers(project.relative(&path)));
                if !is_too_wide || path.parent() == Some(own_folder) {
                    paths.push(path);
                }
            }
        }
        for path in &paths {
            self.script(path, is_shell, folder);
        }
        !paths.is_empty()
    }

    /// Adds the files that code on the command line names in its strings.
    fn inline(&mut self, code: &str, folder: &Path) {
        for string in code.split(['"', '\'']).skip(1).step_by(2) {
            self.module(string, false, folder);
        }
    }

    /// Adds the files that an interpreter may take a name for.
    fn module(&mut self, name: &str, is_shell: bool, folder: &Path) -> bool {
        const ENDINGS: [&str; 7] =
            ["", ".py", "/__main__.py", ".js", "/index.js", ".rb", "/main.go"];
        let mut is_found = false;
        for ending in ENDINGS {
            is_found |= self.script(&folder.join(format!("{name}{ending}")), is_shell, folder);
        }
        is_found
    }

    /// Adds an argument that is code and not among the linter's files: the script of an interpreter
    /// unknown here.
    fn other_code(&mut self, argument: &str, folder: &Path) {
        let path = folder.join(argument);
        if self.linter.covers(self.project.relative(&path))
            || (path.extension().is_some() && is_data(&path))
        {
            return;
        }
        if path.extension().is_some()
            || self.read(&path).is_some_and(|content| content.starts_with(b"#!"))
        {
            self.script(&path, false, folder);
        }
    }

    /// Adds a file, and what it starts if it is a shell script. False if the repository has no such
    /// file.
    fn script(&mut self, path: &Path, is_shell: bool, folder: &Path) -> bool {
        let Some(content) = self.read(path) else { return false };
        let text = String::from_utf8_lossy(&content);
        let shebang =
            text.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
        let is_shell =
            is_shell || shebang.split(' ').any(|word| listed(SHELLS, program_name(word)));
        if self.add(path, &content) && is_shell {
            let own_folder =
                path.parent().unwrap_or(folder).strip_prefix(folder).unwrap_or(Path::new("."));
            let own_folder = Path::new(".").join(own_folder);
            let mut text = text.into_owned();
            for spelling in [
                "$(dirname \"$0\")",
                "$(dirname $0)",
                "$(dirname \"${BASH_SOURCE[0]}\")",
                "${0%/*}",
            ] {
                text = text.replace(spelling, &own_folder.to_string_lossy());
            }
            let outer = std::mem::replace(&mut self.running, path.parent().map(Path::to_owned));
            self.shell(&text, folder);
            self.running = outer;
        }
        true
    }
}

/// A program without its folder and version: `python` for `/usr/bin/python3.12`.
fn program_name(program: &str) -> &str {
    let name = program.rsplit('/').next().unwrap_or_default();
    if name == "." { name } else { name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') }
}

fn is_interpreter(word: &str) -> bool {
    word != "." && (listed(SHELLS, program_name(word)) || listed(INTERPRETERS, program_name(word)))
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(crate::base::text::is_word_char))
}

fn is_wrapper_option(word: &str) -> bool {
    word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || listed(WRAPPER_VERBS, word)
}

/// The words of each command in a shell's text.
fn commands(text: &str) -> Vec<Vec<String>> {
    const SEPARATORS: [char; 6] = [';', '&', '|', '(', ')', '`'];
    let mut commands = Vec::new();
    for line in text.replace("\\\n", " ").lines() {
        // Inside quotes the added blanks do no harm, since such text is only ever split again.
        let line = line.replace(SEPARATORS, " ; ");
        let words = shlex::split(&line)
            .unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect());
        commands.extend(words.split(|word| word == ";").map(<[String]>::to_vec));
    }
    commands
}
