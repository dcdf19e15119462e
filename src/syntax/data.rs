//! Rows of data, such as a table's dump or a long literal list, in which a review has nothing to
//! find.

use std::collections::BTreeSet;

use crate::base::text::{Text, is_word_char, listed};

/// Fewer rows than this cost little, and may be a table that matters.
const MIN_ROWS: usize = 30;
const CONSTANTS: &str = "null nil none true false undefined";

/// The lines without the long runs that differ only in their values.
pub(super) fn without_data(lines: BTreeSet<usize>, text: &Text) -> BTreeSet<usize> {
    if lines.len() < MIN_ROWS {
        return lines;
    }
    let shapes: Vec<_> = lines.into_iter().map(|line| (line, shape(&text.line(line)))).collect();
    let runs = shapes.chunk_by(|(_, above), (_, below)| above == below);
    runs.filter(|run| run.len() < MIN_ROWS).flatten().map(|(line, _)| *line).collect()
}

/// A line's words other than its values and their keys.
fn shape(line: &str) -> String {
    // As in PostgreSQL's `COPY`.
    if line.trim().matches('\t').count() >= 2 {
        return String::new();
    }
    let code = without_strings(line);
    let mut shape = String::new();
    let mut rest = code.as_str();
    while let Some(start) = rest.find(is_word_char) {
        let length = rest[start..].find(|c| !is_word_char(c)).unwrap_or(rest.len() - start);
        let word = &rest[start..start + length];
        rest = &rest[start + length..];
        let is_key = rest.starts_with(": ") || rest.starts_with(":\0");
        let is_value = word.starts_with(|c: char| c.is_ascii_digit())
            || listed(CONSTANTS, &word.to_lowercase());
        if !is_key && !is_value {
            shape.push_str(word);
        }
    }
    shape
}

/// The line with a NUL for each string.
fn without_strings(line: &str) -> String {
    let (mut code, mut quote) = (String::new(), None);
    let mut characters = line.chars();
    while let Some(c) = characters.next() {
        match (quote, c) {
            (None, '"' | '\'') => {
                quote = Some(c);
                code.push('\0');
            }
            (None, _) => code.push(c),
            (Some(_), '\\') => _ = characters.next(),
            (Some(open), _) if c == open => quote = None,
            (Some(_), _) => {}
        }
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reviewed(row: impl Fn(usize) -> String) -> usize {
        let text = Text::new(format!(
            "start(here)\n{}finish(there)\n",
            (0..100).map(row).collect::<String>()
        ));
        without_data((1..=text.line_count()).collect(), &text).len()
    }

    #[test]
    fn rows_are_data_and_code_is_not() {
        assert_eq!(
            reviewed(|n| format!("INSERT INTO t (a, b) VALUES ({n}, 'it''s {n}', NULL);\n")),
            2
        );
        assert_eq!(
            reviewed(|n| format!("  {{\n    id: {n},\n    name: \"a \\\" {n}\",\n  }},\n")),
            2
        );
        assert_eq!(reviewed(|n| format!("{n}\tname{n}\ttown{n}\n")), 2);
        assert_eq!(reviewed(|n| format!("total += price_{n} * 2;\n")), 102);
    }
}
