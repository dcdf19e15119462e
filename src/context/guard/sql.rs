//! A `SELECT` that prints a whole table.

use std::path::Path;

use crate::base::text::{is_word_char, listed};

const CLIENTS: &str = "psql mysql mariadb sqlite3";
/// Words that pick some of the rows, or send them elsewhere. How many are left, only the database
/// knows.
const BOUNDS: &str =
    "where having group distinct limit fetch top tablesample except intersect into";
const AGGREGATES: &str = "count sum avg min max total exists string_agg array_agg json_agg \
    group_concat bool_or bool_and";

pub(super) fn objection(program: &str, arguments: &[&str], input: Option<&str>) -> Option<String> {
    let (client, arguments) = match program {
        "docker" | "docker-compose" | "podman" => {
            let inside = &arguments[arguments.iter().position(|word| *word == "exec")? + 1..];
            // A container may be named after its client, so the last mention is the program.
            let options = inside
                .iter()
                .position(|word| listed("-c --command --execute", word))
                .unwrap_or(inside.len());
            let client = inside[..options].iter().rposition(|word| listed(CLIENTS, word))?;
            (inside[client], &inside[client + 1..])
        }
        _ if listed(CLIENTS, program) => (program, arguments),
        _ => return None,
    };
    let is_diverted = |word: &&str| {
        (client == "psql" && word.starts_with("-o"))
            || word.starts_with("--output")
            || word.starts_with(".o")
    };
    let scripts = arguments
        .iter()
        .map(|word| {
            word.strip_prefix("--command=").or(word.strip_prefix("--execute=")).unwrap_or(word)
        })
        .chain(input);
    if arguments.iter().any(is_diverted) || !scripts.into_iter().any(has_whole_table) {
        return None;
    }
    let advice = "Add a WHERE or `LIMIT 20`, or ask for `COUNT(*)` first.";
    Some(format!("This SELECT prints a whole table. {advice}"))
}

/// Whether sqlite3 is given a file that holds less than the limit in all.
pub(super) fn is_small_database(arguments: &[&str], folder: &Path, limit: u64) -> bool {
    let size =
        |name: &str| folder.join(name).metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
    let is_small = |name: &&str| {
        size(name).is_some_and(|own| own + size(&format!("{name}-wal")).unwrap_or(0) <= limit)
    };
    arguments.iter().any(is_small)
}

fn has_whole_table(script: &str) -> bool {
    // Every other piece between quotes is a string's content. Each string becomes a number: both
    // are literals.
    let code = script.split('\'').step_by(2).collect::<Vec<_>>().join(" 0 ").to_lowercase();
    let is_diverted =
        ["\\o", "\\g ", ".output", ".once"].iter().any(|diversion| code.contains(diversion));
    !is_diverted && code.split(';').any(is_whole_table)
}

fn is_whole_table(statement: &str) -> bool {
    let spaced = statement.replace('(', " ( ").replace(')', " ) ");
    let is_gap = |c: char| !is_word_char(c) && !"().".contains(c);
    let words: Vec<_> = spaced.split(is_gap).filter(|word| !word.is_empty()).collect();
    if words.first() != Some(&"select") || words.iter().any(|word| listed(BOUNDS, word)) {
        return false;
    }
    if words.windows(2).any(|pair| listed(AGGREGATES, pair[0]) && pair[1] == "(") {
        return false;
    }
    let source = after_outer_from(&words);
    // A join on a literal picks rows as a WHERE does.
    let mut conditions =
        source.iter().skip_while(|word| **word != "on").take_while(|word| **word != "order");
    if conditions.any(|word| word.parse::<f64>().is_ok()) {
        return false;
    }
    // A subquery, a list of values or a function is no table.
    !matches!(source, [] | ["(" | "dual", ..] | [_, "(", ..])
}

/// The words after the statement's own FROM, which that of `extract(year from now())` is not.
fn after_outer_from<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let mut depth = 0;
    for (index, word) in words.iter().enumerate() {
        match *word {
            "(" => depth += 1,
            ")" => depth -= 1,
            "from" if depth == 0 => return &words[index + 1..],
            _ => {}
        }
    }
    &[]
}
