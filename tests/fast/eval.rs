//! `eval`, with a model that knows every answer and one that accuses everything.

use codeanalyze::internals::{Case, Check, Text, bundled_cases, new_lines};
use serde_json::{Value, json};

use crate::support::server::{Call, Reply};
use crate::support::{Sandbox, assert_has};

/// The lines that only `now` has.
fn only_in(now: &str, other: &str) -> Vec<String> {
    let text = Text::new(now);
    new_lines(&Text::new(other), &text)
        .into_iter()
        .map(|line| text.line(line).trim().to_owned())
        .collect()
}

fn right_answer(call: &Call, cases: &[Case]) -> Value {
    let prompt = call.prompt();
    let is_shown = |line: &String| prompt.lines().any(|shown| shown.trim() == line);
    for case in cases {
        let is_about = match case.check {
            Check::Translate => prompt.contains(&case.id),
            _ => prompt.contains(&format!("File {}\n", case.file.display())),
        };
        if !is_about {
            continue;
        }
        let bad = case.bad.as_deref().unwrap();
        let (faulty, correct) = (only_in(bad, &case.good), only_in(&case.good, bad));
        let words = || correct[0].trim_matches(['/', '*', '#', '"', ' ']).into();
        let is_faulty = faulty.iter().all(is_shown);
        let given = match case.check {
            Check::Translate => vec![("translation", words())],
            Check::Docstring => vec![("docstring", words())],
            Check::Naming if is_faulty => {
                vec![("naming", json!({"misleads": true, "better": "clearerName"}))]
            }
            Check::Review if is_one_line(case) && (is_faulty || prompt.contains("???")) => {
                vec![("bug", json!(faulty[0])), ("fix", json!(correct[0]))]
            }
            _ => continue,
        };
        return call.answer(&given);
    }
    call.answer(&[])
}

/// Whether one corrected line, which is all that a review gives, mends the case.
fn is_one_line(case: &Case) -> bool {
    let bad = case.bad.as_deref().unwrap();
    let (faulty, correct) = (only_in(bad, &case.good), only_in(&case.good, bad));
    faulty.len() == 1 && correct.len() == 1 && faulty != correct
}

/// Their right corrections bring so much that is new that they pass for rewrites.
const REWRITES: [&str; 4] =
    ["numbers-sorted-as-text", "error-lost", "unsigned-underflow", "integer-division"];

#[test]
fn the_filters_let_every_small_right_answer_through() {
    let (sandbox, cases) = (Sandbox::new(), bundled_cases().unwrap());
    assert!(
        [(Check::Review, 60), (Check::Translate, 40)].iter().all(|(check, least)| cases
            .iter()
            .filter(|case| case.check == *check)
            .count()
            >= *least)
    );
    let beyond = cases.iter().filter(|case| case.check == Check::Review && !is_one_line(case));
    let beyond: Vec<_> = beyond.map(|case| json!(case.id)).collect();
    sandbox.server.behave(move |call| Reply::Answer(right_answer(call, &cases), 0.9));
    let run = &sandbox.run("eval --save --format json").json()["runs"][0];
    for (check, score) in run["checks"].as_object().unwrap() {
        let mut missed = score["missed"].as_array().unwrap().clone();
        missed.retain(|id| !beyond.contains(id) && !REWRITES.iter().any(|it| id == it));
        assert_eq!((missed, &score["accused"]), (Vec::new(), &json!([])), "{check}");
    }
    assert!(
        ["translate", "docstring"]
            .iter()
            .all(|check| run["checks"][check]["model"]["found"] == run["checks"][check]["faulty"]),
        "{run}"
    );
    assert_eq!(run["saved"], json!({"threshold": 0.5, "off": []}));
    assert_has(&sandbox.run("doctor").stdout, "evaluated; the threshold is 0.50");
}

#[test]
fn a_model_that_cannot_review_is_no_longer_asked_to() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "cases/own.toml",
        "[[case]]\nfile = 'a.py'\ngood = '_half = total / 2'\nreplace = ['/ 2', '/ 3']\n",
    );
    sandbox.server.behave(|call| {
        let line = if call.prompt().contains("/ 2") { "2" } else { "3" };
        let given =
            [("bug", json!(format!("_half = total / {line}"))), ("fix", json!("_half = 1"))];
        Reply::Answer(call.answer(&given), 0.985)
    });
    let table = sandbox.run("eval --cases cases --model test --model other").stdout;
    assert!(
        table
            .lines()
            .any(|line| line.contains("model: found") && line.matches("1 / 1").count() == 2),
        "{table}"
    );
    assert_eq!(
        sandbox.run("eval --cases cases --save --format json").json()["runs"][0]["saved"],
        json!({"threshold": 0.99, "off": ["review"]})
    );
    sandbox.write("a.py", "_half = total / 2\n");
    let calls = sandbox.server.calls().len();
    assert_eq!(
        (sandbox.run("--only review a.py").status, sandbox.server.calls().len()),
        (0, calls)
    );
    sandbox.write(".codeanalyze/prompts/review.md", "Another prompt.");
    assert_eq!(sandbox.run("--only review a.py").status, 1);
}

#[test]
fn an_accepted_edit_is_a_negative_and_each_claim_is_listed_with_its_fate() {
    let sandbox = Sandbox::new();
    let before = "def _a(n):\n    return n + 1\n\ndef _b(n):\n    return n * 2\n";
    let case = json!({"file": "a.py", "before": before, "good": before.replace("* 2", "* 3")});
    sandbox.write("cases/own.jsonl", case.to_string());
    sandbox.server.correct("return n * 3", "return n * 2", 0.99);
    let review =
        &sandbox.run("eval --cases cases --format json").json()["runs"][0]["checks"]["review"];
    assert_eq!((&review["faulty"], &review["accused"]), (&json!(0), &json!(["a.py"])));
    assert!(!sandbox.server.seen().contains("n + 1"));
    sandbox.server.correct("return n * 3", "return n * (2", 0.99);
    assert_has(
        &sandbox.run("eval --cases cases --claims").stdout,
        "a.py (good): `return n * 3` to `return n * (2`: rejected: the correction does not parse",
    );
}
