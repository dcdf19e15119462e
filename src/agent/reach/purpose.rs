//! Tells the work of asking Ollama from other work, so that a hook which does both is not taken
//! out.

use std::collections::HashSet;

use crate::base::text::{is_word_char, listed};

/// Words that open a statement which defines nothing.
const OTHER_OPENINGS: &str = "import from require use if try";
/// What a script needs to read an event, build a prompt and pass on the answer.
const PLUMBING: &str = "ollama curl wget http xh jq yq cat echo printf read mapfile head tail cut \
    tr sed awk grep egrep rg sort uniq wc tee diff find ls file stat basename dirname realpath \
    readlink pwd cd pushd popd test [ true false : exit return break continue set shift shopt trap \
    wait sleep disown flock mktemp mkdir rmdir rm touch date uname which type hash getopts base64 \
    iconv fold seq expr cksum md5sum shasum sha1sum sha256sum pgrep nc logger";
const READING_GIT: &str =
    "diff show log status rev-parse ls-files blame cat-file check-ignore hash-object";
/// Formatters, linters, test runners and what starts them.
const TOOLS: &str = "npm npx pnpm yarn make cargo composer prettier eslint biome tsc jest vitest \
    ruff black isort flake8 pylint mypy pyright pytest unittest phpunit phpstan php-cs-fixer pint \
    rubocop rspec gofmt rustfmt clang-format shellcheck pre-commit";
const DECLARING_WORDS: &str =
    "export default async def function class const let var final module exports php";

/// Whether a command only moves text about. `shell` is the code that may define it as a function.
pub(super) fn is_plumbing(program: &str, arguments: &[String], shell: &str) -> bool {
    let name = program.to_lowercase();
    let is_function = [format!("{name}()"), format!("{name} ()"), format!("function {name}")]
        .iter()
        .any(|it| shell.contains(it));
    match program {
        "git" => arguments.iter().any(|word| listed(READING_GIT, word)),
        "sed" | "find" => !arguments
            .iter()
            .any(|word| word.starts_with("-i") && word != "-iname" || word == "-exec"),
        _ => is_function || listed(PLUMBING, program),
    }
}

/// A tool that some code names at the start of a string, as it does to run one.
pub(super) fn tool_in(code: &str) -> Option<&str> {
    // As a prompt's "make it short" is.
    let is_sentence = |string: &str| {
        string.starts_with("make ") && string.split(' ').count() > 2 && !string.contains('-')
    };
    let strings = code.split(['"', '\'', '`']).filter(|string| !is_sentence(string));
    strings
        .filter_map(|string| string.split(' ').next()?.rsplit('/').next())
        .find(|word| listed(TOOLS, word))
}

/// What a source file defines at its top level.
#[derive(Clone, Default)]
pub(super) struct Definitions {
    /// Those that lead to Ollama.
    pub asking: HashSet<String>,
    pub others: HashSet<String>,
}

impl Definitions {
    /// `asking` holds the names from other files that lead to Ollama, and `asks` tells the code
    /// that does by itself.
    pub fn of(code: &str, mut asking: HashSet<String>, asks: fn(&str) -> bool) -> Self {
        let mut left = definitions(code);
        while let Some(index) =
            left.iter().position(|(_, body)| asks(body) || mentions(body, &asking))
        {
            asking.insert(left.swap_remove(index).0);
        }
        Self { asking, others: left.into_iter().map(|(name, _)| name).collect() }
    }
}

pub(super) fn mentions(code: &str, names: &HashSet<String>) -> bool {
    code.split(|c| !is_word_char(c)).any(|word| names.contains(word))
}

/// Each name with its code, which runs to the next line that starts with a word.
fn definitions(code: &str) -> Vec<(String, String)> {
    let mut statements: Vec<String> = Vec::new();
    for line in code.replace(";exports.", "\nexports.").replace("; exports.", "\nexports.").lines()
    {
        match statements.last_mut() {
            Some(last) if !line.starts_with(is_word_char) => last.extend(["\n", line]),
            _ => statements.push(line.to_owned()),
        }
    }
    let mut definitions = Vec::new();
    for statement in statements {
        let mut words = statement.split(|c| !is_word_char(c)).filter(|word| !word.is_empty());
        let name = words.find(|word| !listed(DECLARING_WORDS, word)).unwrap_or_default();
        let is_list =
            statement.starts_with("module.exports =") || statement.starts_with("export {");
        if !is_list && !listed(OTHER_OPENINGS, name) && !name.is_empty() {
            definitions.push((name.to_owned(), statement));
        }
    }
    definitions
}
