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
    let (prompt, is_shown) = (call.prompt(), |line: &String| {
        call.prompt().lines().any(|shown| shown.trim_start_matches(['+', ' ']) == line)
    });
    let is_about = |case: &&Case| {
        if case.check == Check::Translate {
            prompt.contains(&case.id)
        } else {
            prompt.contains(&format!("File {}\n", case.file.display()))
        }
    };
    let answer = cases.iter().filter(is_about).find_map(|case| {
        let (faulty, correct) = (only_in(&case.bad, &case.good), only_in(&case.good, &case.bad));
        let words = || correct[0].trim_matches(['/', '*', '#', '"', ' ']).to_owned();
        match case.check {
            Check::Translate => Some(("translation", words().into())),
            Check::Docstring => Some(("docstring", words().into())),
            Check::Naming => {
                faulty.iter().all(is_shown).then(|| ("naming", json!({"misleads": true, "better": "clearerName"})))
            }
            _ => {
                let is_indented_alike =
                    |line: &String| correct.contains(line) && prompt.contains(&format!("+  {line}"));
                let is_faulty = faulty.iter().all(is_shown)
                    && (!correct.iter().all(is_shown) || faulty.iter().any(is_indented_alike));
                is_faulty.then(|| {
                    ("review", json!({"bug": true, "quote": faulty.first(), "reason": "It does the wrong thing."}))
                })
            }
        }
    });
    call.answer(answer.as_slice())
}

#[test]
fn the_filters_let_every_right_answer_through() {
    let (sandbox, cases) = (Sandbox::new(), bundled_cases().unwrap());
    assert!(
        [(Check::Review, 60), (Check::Translate, 40)].iter().all(|(check, least)| cases
            .iter()
            .filter(|case| case.check == *check)
            .count()
            >= *least)
    );
    sandbox.server.behave(move |call| Reply::Answer(right_answer(call, &cases), 0.9));
    let run = &sandbox.run("eval --save --format json").json()["runs"][0];
    for (check, score) in run["checks"].as_object().unwrap() {
        assert_eq!((&score["missed"], &score["accused"]), (&json!([]), &json!([])), "{check}");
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
    sandbox.server.answer(
        "review",
        json!({"bug": true, "quote": "_half = total", "reason": "It is all wrong."}),
        0.97,
    );
    let table = sandbox.run("eval --cases cases --model test --model other").stdout;
    assert!(
        table
            .lines()
            .any(|line| line.contains("model: found") && line.matches("1 / 1").count() == 2),
        "{table}"
    );
    assert_eq!(
        sandbox.run("eval --cases cases --save --format json").json()["runs"][0]["saved"],
        json!({"threshold": 0.98, "off": ["review"]})
    );
    sandbox.write("a.py", "_half = total / 2\n");
    let calls = sandbox.server.calls().len();
    assert_eq!((sandbox.run("a.py").status, sandbox.server.calls().len()), (0, calls));
    sandbox.write(".codeanalyze/prompts/review.md", "Another prompt.");
    assert_eq!(sandbox.run("a.py").status, 1);
}
