//! The supported languages. Each is one value, in one file.

mod csharp;
mod frameworks;
mod go;
mod java;
mod javascript;
mod markup;
mod other;
mod php;
mod python;
mod ruby;
mod rust;

use std::path::Path;

use super::formats::{BLADE, JSON, JSON_NAMES, SHELL, SQL, TOML, TWIG, YAML};
use super::language::Language;
use crate::base::text::{listed, without_mark};

pub use other::{DATA, OTHER, is_data};
pub(super) use php::PHP;

/// The programs whose first argument is usually a script.
pub const SCRIPT_RUNNERS: &str = "python python3 node bash sh zsh php ruby perl bun deno uv npx";

/// How the names of package managers' lock files end, where they have a format's extension.
const LOCK_FILES: [&str; 7] = [
    "-lock.json",
    ".lock.json",
    "-lock.yaml",
    "-lock.yml",
    ".lock.yml",
    "shrinkwrap.json",
    "pylock.toml",
];

pub static ALL: [&Language; 20] = [
    &php::PHP,
    &javascript::TYPESCRIPT,
    &javascript::TSX,
    &javascript::JAVASCRIPT,
    &markup::SVELTE,
    &markup::VUE,
    &python::PYTHON,
    &rust::RUST,
    &go::GO,
    &java::JAVA,
    &csharp::CSHARP,
    &ruby::RUBY,
    &JSON,
    &YAML,
    &TOML,
    &SHELL,
    &SQL,
    &BLADE,
    &TWIG,
    &OTHER,
];

/// The language of a file, from its extension or else from the interpreter on its first line.
pub fn detect(path: &Path, bytes: &[u8]) -> Option<&'static Language> {
    let by_interpreter = || {
        let program = interpreter(bytes)?;
        ALL.into_iter().find(|language| listed(language.interpreters, &program)).or(Some(&OTHER))
    };
    match by_extension(path) {
        // Scripts for zsh and for other programs are called `.sh` too.
        Some(language) if std::ptr::eq(language, &SHELL) => by_interpreter().or(Some(language)),
        known => known.or_else(by_interpreter),
    }
}

pub fn by_extension(path: &Path) -> Option<&'static Language> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    if name.ends_with(".blade.php") {
        return Some(&BLADE);
    }
    if listed(JSON_NAMES, &name) {
        return Some(&JSON);
    }
    if LOCK_FILES.iter().any(|ending| name.ends_with(ending)) {
        return None;
    }
    let extension = path.extension()?.to_string_lossy().to_lowercase();
    ALL.into_iter().find(|language| listed(language.extensions, &extension))
}

/// Whether a file is data or a template that holds no programming language, going by its name.
/// A linter for the programs in its folder would stumble over it.
pub fn is_beside_the_code(path: &Path) -> bool {
    by_extension(path).is_some_and(|language| language.is_data() || std::ptr::eq(language, &TWIG))
}

fn interpreter(bytes: &[u8]) -> Option<String> {
    let line = without_mark(bytes).strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    let line = String::from_utf8_lossy(line);
    let mut programs = line.split_whitespace().filter_map(|word| word.rsplit('/').next());
    let program =
        programs.find(|word| *word != "env" && !word.starts_with('-') && !word.contains('='))?;
    Some(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_node_kind_exists() {
        let grammars = || ALL.into_iter().filter_map(|language| language.grammar);
        for language in ALL {
            // Grammars that share a table need only have its kinds between them.
            let sharing = || {
                grammars()
                    .filter(|other| language.grammar.is_some_and(|own| own.roles == other.roles))
            };
            for kind in sharing()
                .flat_map(|grammar| grammar.roles)
                .flat_map(|(_, kinds)| kinds.split_whitespace())
            {
                assert!(
                    sharing().any(|grammar| grammar.has_kind(kind)),
                    "{} has no {kind}",
                    language.name
                );
            }
        }
    }

    #[test]
    fn the_extension_or_the_first_line_names_the_language() {
        let name = |path: &str, text: &str| {
            detect(Path::new(path), text.as_bytes()).map(|language| language.name)
        };
        assert_eq!(name("OLD.PHP", ""), Some("PHP"));
        assert_eq!(name("tool", "#!/usr/bin/env -S python3.12 -u\r\n"), Some("Python"));
        assert_eq!(name("tool", "#!/usr/local/bin/node\n"), Some("JavaScript"));
        assert_eq!(name("tool", "#!/bin/sh\n"), Some("Shell"));
        assert_eq!(name("tool.sh", "#!/bin/zsh\n"), Some("code"));
        assert_eq!(name("home.blade.php", ""), Some("Blade"));
        assert_eq!(name("package-lock.json", ""), None);
        assert_eq!(name("main.kt", ""), Some("code"));
        assert_eq!(name("LICENSE", "MIT"), None);
    }
}
