//! Stars out what may be a secret before a line is sent. The rest of the line stays, so this can be generous.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::checks::{is_token, mentions_secret};

const STARS: &str = "***";

static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        // A string. A quotation mark right after a word is an apostrophe.
        r#""(?<value>(?:\\.|[^"\\])+)"|(?-u:\B|\b[bru])['`](?<value2>(?:\\.|[^'`\\])+)['`]"#,
        // As in a shell script, a connection string or a comment.
        r#"(?<name>[[:word:]-]+)(?<operator>=|:-| ?[:=] )(?<value>[^\s'"`$={%;&,)][^\s'"`;&,)}]*)"#,
        // As in `scheme://user:password@host`.
        r#"[/'"][[:word:].%-]*:(?<value>[^\s/@'"]+)@"#,
        r"(?<bearer>(?:Bearer|Basic) )?(?<value>[[:word:]+/=.-]{8,})",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

pub fn mask(text: &str) -> String {
    mask_line(text, false)
}

/// `holds_secret` is for a line that the parser knows to be part of a secret's value.
pub fn mask_line(line: &str, holds_secret: bool) -> String {
    let [string, assigned, in_url, word] = &*PATTERNS;
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    // The name of a key, or a sentence about one.
    let is_label = |value: &str| mentions_secret(value) && (value.contains(' ') || !has_digit(value));
    if holds_secret && !string.is_match(line) {
        return STARS.to_owned();
    }
    let line = starred(line, word, |found, value| {
        value.split(['=', '/']).any(is_token) || (found.name("bearer").is_some() && has_digit(value))
    });
    let line = starred(&line, in_url, |_, value| !value.starts_with(['$', '{']));
    if !holds_secret && !mentions_secret(&line) {
        return line;
    }
    let line = starred(&line, assigned, |found, value| {
        let is_code = found["operator"].ends_with(' ') && (!has_digit(value) || value.contains(['(', '.', '[', '<']));
        mentions_secret(&found["name"]) && !is_code && !is_label(value)
    });
    starred(&line, string, |_, value| !is_label(value))
}

/// The line with stars for the value of each match that `is_secret`.
fn starred(line: &str, pattern: &Regex, is_secret: impl Fn(&Captures, &str) -> bool) -> String {
    let mut masked = line.to_owned();
    let values = pattern.captures_iter(line).filter_map(|found| {
        found.name("value").or(found.name("value2")).filter(|value| is_secret(&found, value.as_str()))
    });
    for value in values.collect::<Vec<_>>().into_iter().rev() {
        masked.replace_range(value.range(), STARS);
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn only_the_value_is_lost() {
        let lines = [
            ("define('DB_PASS', 'hunter');", "define('DB_PASS', '***');"),
            ("string Password { get; } = \"correct horse\";", "string Password { get; } = \"***\";"),
            ("let api_key: String = \"abcd\".into();", "let api_key: String = \"***\".into();"),
            ("API_KEY_PROD = env or b'abcd'", "API_KEY_PROD = env or b'***'"),
            ("dsn = 'host=db password=P@ss user=me'", "dsn = 'host=db password=*** user=me'"),
            ("password=hunter mysql", "password=*** mysql"),
            ("go ${PASSWORD:-hunter}", "go ${PASSWORD:-***}"),
            ("$pass = 'hunter';", "$pass = '***';"),
            ("le password: hunter2x", "le password: ***"),
            (
                "['http://a/b', 'pg://bob:%40x@db', 'bob:x@tcp(db)']",
                "['http://a/b', 'pg://bob:***@db', 'bob:***@tcp(db)']",
            ),
            ("curl -H 'Authorization: Bearer a1b2c3d4e5'", "curl -H 'Authorization: Bearer ***'"),
        ];
        lines.iter().for_each(|(line, expected)| assert_eq!(mask(line), *expected));
    }

    #[test]
    fn code_that_handles_secrets_is_whole() {
        let lines = [
            "if ($_POST['password'] == $password) go(password=password);",
            "password = sha256(password)",
            "Vérifie l'ancien password et l'enregistre",
            "if (passed && compass == 'north') bypass('cache');",
            "url = f'pg://{user}:{word}@db'",
        ];
        lines.iter().for_each(|line| assert_eq!(mask(line), *line));
    }
}
