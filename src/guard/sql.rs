//! A `SELECT` that can print a whole table.

use crate::text::{is_word_char, listed};

const CLIENTS: &str = "psql mysql mariadb sqlite3";
/// Words that bound a result, or send it elsewhere.
const BOUNDS: &str = "limit fetch top into";
const AGGREGATES: &str =
    "count sum avg min max total exists string_agg array_agg json_agg group_concat bool_or bool_and";

pub(super) fn objection(program: &str, arguments: &[&str], input: Option<&str>) -> Option<String> {
    let (client, arguments) = match program {
        "docker" | "docker-compose" | "podman" => {
            let inside = &arguments[arguments.iter().position(|word| *word == "exec")? + 1..];
            // A container may be named after its client, so the last mention is the program.
            let options = inside.iter().position(|word| listed("-c --command --execute", word)).unwrap_or(inside.len());
            let client = inside[..options].iter().rposition(|word| listed(CLIENTS, word))?;
            (inside[client], &inside[client + 1..])
        }
        _ if listed(CLIENTS, program) => (program, arguments),
        _ => return None,
    };
    let is_diverted = |word: &&str| {
        (client == "psql" && word.starts_with("-o")) || word.starts_with("--output") || word.starts_with(".o")
    };
    let scripts = arguments
        .iter()
        .map(|word| word.strip_prefix("--command=").or(word.strip_prefix("--execute=")).unwrap_or(word))
        .chain(input);
    let is_unbounded = !arguments.iter().any(is_diverted) && scripts.into_iter().any(has_unbounded_select);
    is_unbounded.then(|| "This SELECT has no LIMIT. Add `LIMIT 20`, or ask for `COUNT(*)` first.".to_owned())
}

fn has_unbounded_select(script: &str) -> bool {
    // Every other piece between quotes is a string's content.
    let code = script.split('\'').step_by(2).collect::<Vec<_>>().join(" ").to_lowercase();
    let is_unbounded = |statement: &str| {
        let words: Vec<_> = statement.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()).collect();
        let mut called = statement
            .split('(')
            .rev()
            .skip(1)
            .filter_map(|before| before.trim_end().rsplit(|c| !is_word_char(c)).next());
        words.first() == Some(&"select")
            && words.contains(&"from")
            && !words.iter().any(|word| listed(BOUNDS, word))
            && !called.any(|name| listed(AGGREGATES, name))
    };
    !["\\o", "\\g ", ".output", ".once"].iter().any(|diversion| code.contains(diversion))
        && code.split(';').any(is_unbounded)
}
