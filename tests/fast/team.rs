//! A repository's own rules.

use serde_json::json;

use crate::support::server::Reply;
use crate::support::{Sandbox, assert_has};

const NO_PRINT: &str = "[[rule]]\nid = 'no-print'\nmessage = 'Use the logger.'\nregex = '\\bprint\\('\npaths = ['src/']\n";
const NO_FLOAT: &str =
    "[[rule]]\nid = 'no-float'\nmessage = 'Count cents.'\nask = 'Is money a float here?'\n";
const PRICE: &str = "def _price(text):\n    return float(text)\n";

/// A model that says "yes" of code with a float, with this probability.
fn know_floats(sandbox: &Sandbox, probability: f64) {
    sandbox.server.behave(move |call| {
        let answer = if call.prompt().contains("float(") { "yes" } else { "no" };
        Reply::Answer(call.answer(&[("answer", json!(answer))]), probability)
    });
}

#[test]
fn a_pattern_matches_new_code_in_its_paths_and_needs_no_model() {
    let sandbox = Sandbox::new();
    sandbox.config(NO_PRINT);
    let source = "# print(a) is forbidden\nprint(1)\nprint(2)  # codeanalyze: ignore[no-print]\n";
    sandbox.write("src/a.py", source);
    sandbox.write("tools/a.py", source);
    assert_eq!(sandbox.run("--no-model .").stdout, "src/a.py:2:1: team: Use the logger.\n");
    let agent = sandbox.agent("s");
    let said = agent.edit("src/a.py", &format!("{source}print(3)\n")).and(agent.settle());
    assert_eq!(said.agent, "codeanalyze src/a.py\n4 team: Use the logger.");
    sandbox.config(&format!("[checks]\nno-print = false\n{NO_PRINT}"));
    assert_eq!(sandbox.run("--no-model .").status, 0);
}

#[test]
fn a_question_comes_after_the_code_and_needs_a_sure_yes() {
    for (probability, expected) in [(0.99, "a.py:1:1: team: Count cents.\n"), (0.3, "")] {
        let sandbox = Sandbox::new();
        sandbox.config(NO_FLOAT);
        sandbox.write("a.py", PRICE);
        know_floats(&sandbox, probability);
        assert_eq!(sandbox.run("--only team a.py").stdout, expected);
        assert_has(&sandbox.server.seen(), " return float(text)\n\nIs money a float here?");
    }
}

#[test]
fn a_yes_that_only_the_schema_forced_is_no_breach() {
    let sandbox = Sandbox::new();
    sandbox.config(NO_FLOAT);
    sandbox.write("a.py", PRICE);
    let rivals = json!([{"token": "float", "logprob": -0.1}, {"token": "yes", "logprob": -4.0}]);
    let stream = format!(
        "{}\n{}\n",
        json!({"response": "{\"answer\":\""}),
        json!({"response": "yes", "logprobs": [{"token": "yes", "logprob": -4.0, "top_logprobs": rivals}]}),
    );
    sandbox.server.behave(move |_| Reply::Raw(200, stream.clone()));
    assert_eq!(sandbox.run("--only team a.py").status, 0);
    assert_has(&sandbox.server.seen(), "here? Answer yes or no.");
}

#[test]
fn with_a_pattern_only_matching_code_is_asked_about() {
    let sandbox = Sandbox::new();
    sandbox.config(&format!("{NO_FLOAT}regex = 'float'"));
    sandbox.write("a.py", format!("def _name(text):\n    return text\n\n{PRICE}"));
    know_floats(&sandbox, 0.99);
    assert_eq!(sandbox.findings("--only no-float a.py"), ["a.py:5 team"]);
    assert_eq!(sandbox.server.calls().len(), 1);
}

#[test]
fn the_lines_that_frame_a_class_cost_no_call() {
    let sandbox = Sandbox::new();
    sandbox.config(NO_FLOAT);
    sandbox.write("Fee.java", "class Fee {\n    int cents() {\n        return 150;\n    }\n}\n");
    sandbox.run("--only team Fee.java");
    assert_eq!(sandbox.server.calls().len(), 1);
}

#[test]
fn the_agent_is_not_blamed_for_a_breach_that_the_function_had() {
    let sandbox = Sandbox::new();
    sandbox.config(NO_FLOAT);
    sandbox.write("a.py", PRICE);
    know_floats(&sandbox, 0.99);
    let agent = sandbox.agent("s");
    agent.edit("a.py", &PRICE.replace("    return", "    print(text)\n    return"));
    assert_eq!(agent.settle().agent, "");
    agent.edit("b.py", PRICE);
    assert_has(&agent.settle().agent, "team: Count cents.");
}

#[test]
fn each_line_of_a_rules_file_is_a_question() {
    let sandbox = Sandbox::new();
    let rules = "\u{FEFF}# Rules\r\n\r\n- Money is never a float.\r\n";
    sandbox.write(".codeanalyze/prompts/rules.md", rules);
    sandbox.write("a.py", PRICE);
    know_floats(&sandbox, 0.99);
    let finding = &sandbox.run("--only team --format json a.py").json()["findings"][0];
    assert_eq!(finding["rule"], "rules-md-3");
    assert_eq!(
        (&finding["message"], sandbox.server.calls().len()),
        (&json!("Money is never a float."), 1)
    );
}

#[test]
fn a_mistaken_rule_is_named_with_its_cause() {
    for (fields, cause) in [
        ("id = 'a'\nmessage = 'b'", "needs a `message`, and `regex`, `ask` or both"),
        ("id = 'a'\nmessage = 'b'\nregex = '('", "unclosed group"),
        ("id = 'a'\nmessage = 'b'\nregex = 'x*'", "matches the empty text"),
        ("id = 'No Print'\nmessage = 'b'\nregex = 'x'", "small letters, digits and dashes"),
        ("id = 'review'\nmessage = 'b'\nregex = 'x'", "a built-in check or rule"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.config(&format!("[[rule]]\n{fields}"));
        let output = sandbox.run("--no-model .");
        assert_eq!(output.status, 2);
        assert_has(&output.stderr, "config.toml:");
        assert_has(&output.stderr, cause);
    }
}

#[test]
fn eval_scores_and_calibrates_each_question() {
    let sandbox = Sandbox::new();
    sandbox.config(NO_FLOAT);
    let good = PRICE.replace("float", "int");
    let case = json!({"file": "a.py", "rule": "no-float", "good": good, "bad": PRICE});
    sandbox.write("cases/own.jsonl", case.to_string());
    sandbox.write("a.py", PRICE);
    know_floats(&sandbox, 0.55);
    assert_eq!(sandbox.run("a.py").status, 1);
    let run = &sandbox.run("eval --cases cases --save --format json").json()["runs"][0];
    let score = &run["rules"]["no-float"];
    assert_eq!(score["model"], json!({"found": 1, "false_alarms": 0}));
    assert_eq!((&score["threshold"], sandbox.run("a.py").status), (&json!(0.5), 1));

    sandbox.server.answer("answer", json!("yes"), 0.9999);
    sandbox.run("eval --cases cases --save");
    assert_eq!(sandbox.run("a.py").status, 0);
}
