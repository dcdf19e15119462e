//! The many ways to write a secret, and the code that only handles one.
//!
//! A line of the data files is an extension and a source, in which `⏎` ends a line and `«…»` is
//! secret. So that no scanner takes them for a leak, `¦` is dropped, and `§20` and `¤20` become 20
//! random characters or hex digits.

use codeanalyze::internals::{mask, mask_message};
use regex::{Captures, Regex};

use crate::support::Sandbox;

const FORMS: &str = concat!(include_str!("forms.txt"), include_str!("later-forms.txt"));
const ORDINARY: &str = include_str!("ordinary.txt");
/// This many characters of a secret in a row are a leak.
const PIECE_CHARS: usize = 5;

struct Form {
    extension: &'static str,
    source: String,
    /// The pieces of its secrets that the rest of the source does not have.
    pieces: Vec<String>,
}

fn read(data: &'static str) -> Vec<Form> {
    let (random, secret) = (Regex::new(r"([§¤])(\d+)").unwrap(), Regex::new("«(.*?)»").unwrap());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut forms = Vec::new();
    for line in data.lines() {
        let (extension, marked) = line.split_once(' ').unwrap();
        let marked = random.replace_all(marked, |found: &Captures| {
            let characters = 0..found[2].parse().unwrap();
            characters
                .map(|_| if &found[1] == "§" { rng.alphanumeric() } else { rng.digit(16) })
                .collect::<String>()
        });
        let marked = marked.replace('⏎', "\n").replace('¦', "");
        let rest = secret.replace_all(&marked, " ");
        let mut pieces = Vec::new();
        for found in secret.captures_iter(&marked) {
            pieces.extend(
                found[1].chars().collect::<Vec<_>>().windows(PIECE_CHARS).map(String::from_iter),
            );
        }
        pieces.retain(|piece| !rest.contains(piece));
        forms.push(Form { extension, source: marked.replace(['«', '»'], ""), pieces });
    }
    forms
}

impl Form {
    #[track_caller]
    fn assert_hidden_in(&self, text: &str) {
        assert!(!self.pieces.is_empty(), "{}", self.source);
        assert!(
            !self.pieces.iter().any(|piece| text.contains(piece)),
            "{}\nshows in\n{text}",
            self.source
        );
    }
}

#[test]
fn every_form_is_starred_with_either_line_ending() {
    for form in read(FORMS) {
        form.assert_hidden_in(&mask(&form.source));
        form.assert_hidden_in(&mask(&form.source.replace('\n', "\r\n")));
    }
}

/// The lines, with `@@` for the value, that show a value when they hold it.
fn showing(templates: &str, value: &str) -> Vec<String> {
    let sources = templates.lines().map(|line| line.split_once(' ').unwrap().1.replace('⏎', "\n"));
    sources.filter(|source| mask(&source.replacen("@@", value, 1)).contains("leul")).collect()
}

#[test]
fn a_value_is_starred_whatever_it_looks_like() {
    let templates = include_str!("trial-forms.txt");
    for value in ["Tilleul6x9", "Til$leul#2024!"] {
        assert_eq!(showing(templates, value), [""; 0], "{value}");
    }
    // Nothing tells this one from a list of a map's keys.
    for value in ["tilleulvert", "tilleul_prod_secret"] {
        assert_eq!(showing(templates, value), ["app.keys = ['@@'];"], "{value}");
    }
}

#[test]
fn the_last_forms_show_no_more_than_the_manual_says() {
    let templates = include_str!("last-forms.txt");
    assert!(showing(templates, "Tilleul6x9").len() <= 1);
    assert!(showing(templates, "tilleulvert").len() <= 5);
}

#[test]
fn a_string_like_a_password_needs_no_name() {
    for value in
        ["Tilleul6x9", "Til$leul#2024!", "Summer2024", "s3cretly", "tilleul123", "P@ssword"]
    {
        assert_eq!(mask(&format!("go('{value}')")), "go('***')");
    }
    for value in [
        "Uint8Array",
        "col-md-6",
        "base64_encode",
        "#ff00aa",
        "bob2@acme.fr",
        "Vector3",
        "v1.2.3-beta4",
    ] {
        assert_eq!(mask(&format!("go('{value}')")), format!("go('{value}')"));
    }
}

#[test]
fn no_form_is_in_a_prompt_or_a_diagnostic() {
    let sandbox = Sandbox::new();
    for form in read(FORMS) {
        let name = format!("a.{}", form.extension);
        let opening = if form.extension == "php" { "<?php\n" } else { "" };
        // A starred line is sent only beside one that is open to review.
        let open_line =
            if ["go", "java", "rs", "cs"].contains(&form.extension) { "" } else { "stop();\n" };
        sandbox.write(&name, format!("{opening}{}\n{open_line}", form.source));
        let requests = sandbox.run(&format!("prompts show {name}")).stdout;
        form.assert_hidden_in(requests.split_once("--- prompt").unwrap_or_default().1);
        form.assert_hidden_in(&sandbox.run(&format!("--no-model --color always {name}")).stdout);
    }
}

#[test]
fn code_that_handles_secrets_is_whole() {
    for form in read(ORDINARY) {
        assert_eq!(mask(&form.source), form.source);
    }
}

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
        ("mysql -u root -phunter shop", "mysql -u root -p*** shop"),
    ];
    for (line, expected) in lines {
        assert_eq!(mask(line), expected);
    }
}

#[test]
fn any_mix_of_the_forms_is_read_without_a_panic() {
    let sources: Vec<Vec<char>> =
        read(FORMS).iter().map(|form| form.source.chars().collect()).collect();
    let signs: Vec<_> = "\"'`\\\n\r\t é€\u{A0}<>{}()[]$:=-@#|,;".chars().collect();
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..20_000 {
        let mut text = String::new();
        for _ in 0..rng.usize(1..4) {
            let source = &sources[rng.usize(..sources.len())];
            let (start, end) =
                (rng.usize(..source.len() / 2), rng.usize(source.len() / 2..=source.len()));
            for &character in &source[start..end] {
                text.push(if rng.usize(..15) == 0 {
                    signs[rng.usize(..signs.len())]
                } else {
                    character
                });
            }
        }
        assert_eq!(mask(&text).matches('\n').count(), text.matches('\n').count(), "{text:?}");
        assert_eq!(
            mask_message(&text).matches('\n').count(),
            text.matches('\n').count(),
            "{text:?}"
        );
    }
}
