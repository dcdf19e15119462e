//! Tells a correction from a rewrite, by the words of the two lines alone.

use similar::{Algorithm, DiffTag};

use super::verify::Rejection;
use crate::base::text::{essence, is_word_char, without_spaces};

/// A correction that brings more words and signs is, nearly always, the model's own way to say it.
const MAX_NEW_TOKENS: usize = 4;

pub fn is_same(a: &str, b: &str) -> bool {
    without_spaces(a) == without_spaces(b)
}

/// A model often stops before the sign that ends a line. Only after the head of a block can the
/// sign itself be the bug.
pub fn with_line_end(line: &str, fix: &str) -> String {
    const ENDS: [char; 4] = ['{', ';', ',', ':'];
    let body = line.trim_end_matches(ENDS).trim_end();
    let is_head = ["if (", "for (", "while ("].iter().any(|head| line.starts_with(head));
    let has_stray_end = is_head && line.ends_with(';') && is_same(body, fix);
    if fix.ends_with(ENDS) || has_stray_end {
        return fix.to_owned();
    }
    format!("{fix}{}", &line[body.len()..])
}

pub fn check(line: &str, fix: &str) -> Result<(), Rejection> {
    if essence(fix).is_empty() || fix.contains("***") || fix.contains('…') {
        return Err("the correction is no code");
    }
    let loosely = |code: &str| {
        without_spaces(code).replace("===", "==").replace("!==", "!=").replace('\'', "\"")
    };
    if [loosely(line), loosely(line) + ";"].contains(&loosely(fix)) {
        return Err("the correction changes only the style");
    }
    let (kept, new) = overlap(line, fix);
    if new > MAX_NEW_TOKENS || kept * 3 < tokens(line).len() {
        return Err("the correction is a rewrite");
    }
    if open_brackets(line) != open_brackets(fix) {
        return Err("the correction does not parse");
    }
    Ok(())
}

/// Whether the start of a correction is a rewrite already. Its last word may be unfinished.
pub fn has_strayed(line: &str, start: &str) -> bool {
    overlap(line, start).1 > MAX_NEW_TOKENS + 1
}

/// How many tokens of a correction are the line's, and how many are new.
fn overlap(line: &str, fix: &str) -> (usize, usize) {
    let (line, fix) = (tokens(line), tokens(fix));
    let steps = similar::capture_diff_slices(Algorithm::Myers, &line, &fix);
    let equal = steps.iter().filter(|step| step.tag() == DiffTag::Equal);
    let kept = equal.map(|step| step.new_range().len()).sum();
    (kept, fix.len() - kept)
}

/// Each word, and each run of one sign.
fn tokens(code: &str) -> Vec<String> {
    let characters: Vec<_> = code.chars().collect();
    let runs = characters.chunk_by(|&a, &b| {
        (is_word_char(a) && is_word_char(b)) || (a == b && !"()[]{}".contains(a))
    });
    runs.filter(|run| !run[0].is_whitespace()).map(String::from_iter).collect()
}

fn open_brackets(code: &str) -> isize {
    let count = |brackets: [char; 3]| code.matches(brackets).count().cast_signed();
    count(['(', '[', '{']) - count([')', ']', '}'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_correction_is_small_and_a_rewrite_is_not() {
        for (line, fix, is_correction) in [
            ("x -= base", "x //= base", true),
            ("f(a - b) + f(b - a)", "f(a - b)", true),
            ("if (late);", "if (late)", true),
            ("return n % 1.0", "return n - int(n)", false),
            ("return [1] + (len(a) - 1) * [0]", "return a", false),
            ("join(\"\")", "join('');", false),
        ] {
            assert_eq!(check(line, &with_line_end(line, fix)).is_ok(), is_correction, "{fix}");
        }
    }

    #[test]
    fn no_start_of_a_correction_has_strayed() {
        let (line, fix) = ("total = first_price + tax", "total = round(first_price + tax, 2");
        assert!((0..=fix.len()).all(|end| !has_strayed(line, &fix[..end])));
        assert!(has_strayed(line, "for item in items: add(item"));
    }
}
