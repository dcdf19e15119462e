//! What real servers and models do differently.

use serde_json::{Value, json};

use crate::support::server::Reply;
use crate::support::{Sandbox, assert_has};

const HALF: &str = "def _half(total):\n    return total / 3\n";
const TRANSLATION: &str = r#"{"translation1":"Closes the connection"}"#;

fn use_openai(sandbox: &Sandbox) {
    let address = &sandbox.server.address;
    sandbox.user_config(&format!("[server]\napi = 'openai'\nurl = 'http://{address}/v1'\n"));
}

/// What is made of a translation that arrives in these lines.
fn translated(is_openai: bool, lines: Vec<Value>) -> crate::support::Output {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", "// Ferme la connexion\n");
    if is_openai {
        use_openai(&sandbox);
    }
    let line = move |it: &Value| match is_openai {
        true => format!("data: {}\n\n", json!({"choices": [{"delta": it}]})),
        false => format!("{it}\n"),
    };
    sandbox.server.behave(move |_| Reply::Raw(200, lines.iter().map(line).collect()));
    sandbox.run("a.js")
}

#[test]
fn an_answer_is_read_in_a_fence_after_a_thought_and_as_a_thought() {
    for (is_openai, lines) in [
        (false, vec![json!({"response": format!("```json\n{TRANSLATION}\n```")})]),
        (false, vec![json!({"response": format!("<think>{{a}}</think>\n{TRANSLATION}")})]),
        (false, vec![json!({"thinking": TRANSLATION})]),
        (false, vec![json!({"thinking": "Let me see."}), json!({"response": TRANSLATION})]),
        (true, vec![json!({"reasoning_content": TRANSLATION})]),
        (true, vec![json!({"content": format!("```\n{TRANSLATION}")})]),
    ] {
        let output = translated(is_openai, lines.clone());
        assert!(output.stdout.contains("Closes the connection"), "{lines:?}: {output:?}");
    }
    assert_has(&translated(false, vec![json!({"done": true})]).stderr, "a model that must think");
}

#[test]
fn without_probabilities_the_review_is_left_out_and_the_user_is_told() {
    let answer =
        json!({"bug1": "return total / 3", "fix1": "return total / 2", "line": "return total / 2"});
    let only_the_first = format!(
        "{}\n{}\n",
        json!({"response": "{", "logprobs": [{"token": "{", "logprob": -0.01}]}),
        json!({"response": answer.to_string()[1..]}),
    );
    for has_first in [false, true] {
        let sandbox = Sandbox::new();
        sandbox.write("a.py", HALF);
        let (answer, stream) = (answer.clone(), only_the_first.clone());
        sandbox.server.behave(move |_| match has_first {
            true => Reply::Raw(200, stream.clone()),
            false => Reply::Unrated(answer.clone()),
        });
        let report = sandbox.run("--format json a.py").json();
        assert_eq!((&report["findings"], &report["reviewed"]), (&json!([]), &json!(false)));
        assert_has(&sandbox.run("a.py").stderr, "reports no probabilities");
    }
}

#[test]
fn a_model_stays_loaded_as_another_client_wanted_it_and_gets_no_penalty() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", HALF);
    let pinned = "2300-01-01T00:00:00Z";
    sandbox
        .server
        .hold(json!([{"name": "test:latest", "context_length": 32768, "expires_at": pinned}]));
    sandbox.run("a.py");
    let body = &sandbox.server.calls()[0].body;
    assert_eq!((&body["options"]["num_ctx"], &body["keep_alive"]), (&json!(32768), &json!(-1)));
    assert_eq!(body["options"]["presence_penalty"], 0);
}

#[test]
fn advice_fits_the_refusal() {
    let mut sandbox = Sandbox::new();
    sandbox.write("a.py", HALF);
    let advice = |status, error: &'static str| {
        sandbox.server.behave(move |_| Reply::Raw(status, json!({"error": error}).to_string()));
        sandbox.run("a.py").stderr
    };
    assert_has(&advice(400, "the input exceeds the context length"), "context_tokens");
    assert!(!advice(400, "invalid format").contains("context_tokens"));
    sandbox.environment.push(("OLLAMA_HOST", format!("http://{}/v1", sandbox.server.address)));
    sandbox.server.behave(|_| Reply::Raw(404, "page not found".to_owned()));
    assert_has(&sandbox.run("a.py").stderr, "take `/v1` off the address");
}
