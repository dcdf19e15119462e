//! The files that a shell may take a computed name for, as in `source "$DIR/in.sh"` and `sh "$f"`.
//! It errs toward more.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

use crate::base::text::is_word_char;

/// Ends a chain of variables that are made of each other.
const MAX_DEPTH: usize = 4;

pub(super) fn is_computed(word: &str) -> bool {
    word.contains(['$', '*'])
}

/// The text with a variable in the place of each command that only prints a folder, so that its
/// word stays whole.
pub(super) fn without_folder_commands(text: &str) -> String {
    const FOLDER_COMMANDS: [&str; 5] =
        ["dirname ", "pwd", "realpath ", "readlink ", "git rev-parse "];
    let (mut result, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("$(") {
        result += before;
        let command = &after[..closing_bracket(after).unwrap_or_default()];
        let is_folder = FOLDER_COMMANDS.iter().any(|start| command.starts_with(start))
            || (command.contains("cd ")
                && command.trim_end_matches([' ', '-', 'P']).ends_with("pwd"));
        result += if is_folder { "${FOLDER}" } else { "$(" };
        rest = if is_folder { &after[command.len() + 1..] } else { after };
    }
    result + rest
}

fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.lines().next()?.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    })
}

/// The globs for the ends of the paths that a word may stand for. `script` gives its variables
/// their values.
pub(super) fn endings(word: &str, script: &str) -> Vec<String> {
    let (mut endings, mut words, mut seen) = (Vec::new(), vec![word], Vec::new());
    for _ in 0..MAX_DEPTH {
        for word in std::mem::take(&mut words) {
            let ending = ending(word);
            let name = word.rsplit('/').next().unwrap_or_default();
            if ending != "*" || !name.contains('$') {
                endings.push(ending);
            } else if let Some(variable) =
                name.split(|c| !is_word_char(c)).find(|part| !part.is_empty())
                && !seen.contains(&variable)
            {
                seen.push(variable);
                words.extend(values(variable, script));
            }
        }
    }
    endings
}

/// What follows the last folder that is not known, with a star for a name that is not.
fn ending(word: &str) -> String {
    let word = word.replace(['"', '\''], "");
    let (folders, name) = word.rsplit_once('/').unwrap_or(("", &word));
    let is_known =
        |folder: &&str| !folder.contains(['$', '}']) && !matches!(*folder, "" | "." | "..");
    let mut parts: Vec<_> = folders.rsplit('/').take_while(is_known).map(str::to_owned).collect();
    parts.reverse();
    parts.push(match name.split_once('$') {
        Some((start, rest)) => {
            let extension = rest
                .rfind('.')
                .filter(|&dot| !rest[dot..].contains('}'))
                .map_or("", |dot| &rest[dot..]);
            format!("{start}*{extension}")
        }
        None => name.trim_end_matches('}').to_owned(),
    });
    parts.join("/")
}

/// The words that may be paths in what a variable is given, by `=`, `for` or `read`.
fn values<'a>(variable: &str, script: &'a str) -> Vec<&'a str> {
    let mut values = Vec::new();
    for statement in script.split(['\n', ';']) {
        let after = |start: String| {
            let mut places = statement.match_indices(&start).map(|(at, _)| at);
            places
                .find(|&at| !statement[..at].ends_with(is_word_char))
                .map(|at| &statement[at + start.len()..])
        };
        let is_read =
            statement.contains("read ") && statement.trim_end().ends_with(&format!(" {variable}"));
        let given = after(format!("{variable}=")).or_else(|| after(format!("for {variable} in ")));
        let words =
            given.or(is_read.then_some(statement)).unwrap_or_default().split([' ', '\t', '(', ')']);
        values.extend(words.filter(|word| word.contains(['/', '.', '$', '*'])));
    }
    values
}

/// The files that git does not ignore, in a fixed order.
pub(super) fn all_files(root: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| entry.file_name() != ".git");
    walk.build().flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect()
}

pub(super) fn ending_with(ending: &str, root: &Path, files: &[PathBuf]) -> Vec<PathBuf> {
    let mut builder = GitignoreBuilder::new(root);
    let Ok(glob) =
        builder.add_line(None, &format!("**/{ending}")).and_then(|builder| builder.build())
    else {
        return Vec::new();
    };
    files.iter().filter(|path| glob.matched(path, false).is_ignore()).cloned().collect()
}
