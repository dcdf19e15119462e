//! Programs that run what a file of the repository says: npm and its like, Composer, make and other
//! task runners.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::scripts::Search;
use crate::base::text::{digest, listed};

const PACKAGE_MANAGERS: &str = "npm pnpm yarn bun";
const FOLDER_OPTIONS: &str = "-C --prefix --cwd --dir --directory -d --working-dir -w --workspace";
const RUN_VERBS: &str = "run run-script task";
/// Task runners, and the files that hold their tasks. Each counts whole.
const TASK_FILES: [(&str, &str); 6] = [
    ("just", "justfile Justfile .justfile"),
    ("task", "Taskfile.yml Taskfile.yaml"),
    ("rake", "Rakefile"),
    ("tox", "tox.ini"),
    ("nox", "noxfile.py"),
    ("pre-commit", ".pre-commit-config.yaml"),
];

/// Follows what a runner runs. False if the program is none, or is used as an interpreter.
pub(super) fn follow(search: &mut Search, name: &str, arguments: &[String], folder: &Path) -> bool {
    if listed(PACKAGE_MANAGERS, name) || listed("composer composer.phar deno", name) {
        return package_script(search, name, arguments, folder);
    }
    if listed("make gmake", name) {
        make(search, arguments, folder);
        return true;
    }
    let Some((_, files)) = TASK_FILES.iter().find(|(runner, _)| *runner == name) else {
        return false;
    };
    for path in files.split(' ').map(|file| folder.join(file)) {
        if let Some(content) = search.read(&path) {
            search.add(&path, &content);
        }
    }
    true
}

/// The value of one of some options, written as `--option value` or `--option=value`.
fn option<'a>(arguments: &'a [String], options: &str) -> Option<&'a str> {
    arguments.iter().enumerate().find_map(|(index, word)| match word.split_once('=') {
        Some((name, value)) if listed(options, name) => Some(value),
        _ if listed(options, word) => arguments.get(index + 1).map(String::as_str),
        _ => None,
    })
}

fn working_folder(arguments: &[String], folder: &Path) -> PathBuf {
    let target = option(arguments, FOLDER_OPTIONS).map(|target| folder.join(target));
    target.filter(|target| target.is_dir()).unwrap_or(folder.into())
}

/// Only the scripts that are run count, so a new dependency ends no trust.
fn package_script(search: &mut Search, runner: &str, arguments: &[String], folder: &Path) -> bool {
    let (file, table) = match runner {
        "composer" | "composer.phar" => ("composer.json", "scripts"),
        "deno" => ("deno.json", "tasks"),
        _ => ("package.json", "scripts"),
    };
    let own_folder =
        option(arguments, FOLDER_OPTIONS).filter(|target| folder.join(target).is_dir());
    let folder = working_folder(arguments, folder);
    let is_name = |word: &String| {
        !word.starts_with('-') && !listed(RUN_VERBS, word) && Some(&**word) != own_folder
    };
    let Some(position) = arguments.iter().position(is_name) else { return true };
    let path = folder.join(file);
    let manifest: Value =
        serde_json::from_slice(&search.read(&path).unwrap_or_default()).unwrap_or_default();
    let name = &arguments[position];
    if manifest[table][name].is_null() {
        // It runs a program then, as in `yarn tsc` and `npm exec -- ./check.sh`.
        if listed("bun deno", runner) {
            return false;
        }
        search.wrapped(&arguments[position..], &folder);
        return true;
    }
    for name in [format!("pre{name}"), name.clone(), format!("post{name}")] {
        let script = &manifest[table][&name];
        if script.is_null() || !search.add(&path, format!("{name} {script}").as_bytes()) {
            continue;
        }
        let lines = script.as_array().map_or(std::slice::from_ref(script), Vec::as_slice);
        for line in lines.iter().filter_map(Value::as_str) {
            // Composer writes `@php` for the interpreter and `@name` for another script.
            match line.strip_prefix('@') {
                Some(other) if !other.starts_with("php ") && !other.starts_with("composer ") => {
                    search.shell(&format!("composer {other}"), &folder);
                }
                other => search.shell(other.unwrap_or(line), &folder),
            }
        }
    }
    true
}

/// A makefile counts whole, since any line of it can run a command. Only the wanted targets'
/// recipes are followed.
fn make(search: &mut Search, arguments: &[String], folder: &Path) {
    let folder = working_folder(arguments, folder);
    let names = option(arguments, "-f --file --makefile")
        .map_or(vec!["GNUmakefile", "makefile", "Makefile"], |it| vec![it]);
    let mut text = String::new();
    for name in names {
        read_makefile(search, &folder.join(name), &folder, &mut text);
    }
    let rules = rules(&text);
    let has_rule = |target: &&str| rules.iter().any(|rule| listed(rule.targets, target));
    let mut wanted: Vec<_> = arguments.iter().map(String::as_str).filter(has_rule).collect();
    if wanted.is_empty() {
        wanted.extend(
            rules
                .iter()
                .flat_map(|rule| rule.targets.split(' '))
                .find(|target| !target.starts_with('.')),
        );
    }
    let mut left: Vec<_> = rules.iter().collect();
    while let Some(target) = wanted.pop() {
        for rule in left.extract_if(.., |rule| listed(rule.targets, target)) {
            wanted.extend(rule.prerequisites.split_whitespace());
            for line in &rule.recipe {
                search.shell(
                    &expanded(line.trim_start_matches(['\t', ' ', '@', '-', '+']), &text),
                    &folder,
                );
            }
        }
    }
}

/// Appends a makefile and those that it includes.
fn read_makefile(search: &mut Search, path: &Path, folder: &Path, text: &mut String) {
    let Some(content) = search.read(path) else { return };
    search.add(path, &content);
    // A makefile may include itself.
    let heading = format!("# {}\n", digest(&content));
    if text.contains(&heading) {
        return;
    }
    let content = String::from_utf8_lossy(&content).replace("\\\n", " ");
    *text += &format!("{heading}{content}\n");
    let includes =
        content.lines().filter_map(|line| line.trim_start_matches('-').strip_prefix("include "));
    for name in includes.flat_map(str::split_whitespace) {
        read_makefile(search, &folder.join(name), folder, text);
    }
}

struct Rule<'a> {
    targets: &'a str,
    prerequisites: &'a str,
    recipe: Vec<&'a str>,
}

fn rules(makefile: &str) -> Vec<Rule<'_>> {
    let mut rules: Vec<Rule> = Vec::new();
    for line in makefile.lines() {
        if line.starts_with('\t') {
            if let Some(rule) = rules.last_mut() {
                rule.recipe.push(line);
            }
        } else if !line.starts_with('#')
            && variable(line).is_none()
            && let Some((targets, rest)) = line.split_once(':')
        {
            let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
            rules.push(Rule { targets, prerequisites, recipe: vec![command] });
        }
    }
    rules
}

/// The name and the value on a line such as `PYTHON ?= python3`.
fn variable(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=')?;
    let name = name.trim_end_matches([':', '?', ' ']);
    name.chars().all(crate::base::text::is_word_char).then_some((name, value.trim()))
}

fn expanded(recipe: &str, makefile: &str) -> String {
    const MAX_BYTES: usize = 10_000;
    let mut recipe = recipe.to_owned();
    // Later variables are made of earlier ones.
    for (name, value) in makefile.lines().rev().filter_map(variable) {
        if recipe.len() < MAX_BYTES {
            recipe = recipe
                .replace(&format!("$({name})"), value)
                .replace(&format!("${{{name}}}"), value);
        }
    }
    recipe
}
