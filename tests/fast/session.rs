//! The fill reminder and the resume notes.

use serde_json::{Value, json};

use crate::support::{Said, Sandbox, assert_has};

#[test]
fn the_user_is_reminded_at_each_step_and_only_if_that_was_asked_for() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    let at = |percent: u64, window: Value| {
        let row = json!({"type": "assistant", "message": {"usage": {"input_tokens": 10, "cache_read_input_tokens": percent * 2_000}}});
        let transcript = sandbox.write(
            "../t.jsonl",
            format!(
                "{row}\n{}\n{{\"type\":\"assist",
                json!({"type": "user", "text": "a".repeat(100_000)})
            ),
        );
        let said = agent.send(
            "PostToolBatch",
            json!({"transcript_path": transcript, "context_window": window}),
        );
        assert_eq!(said.agent, "");
        said.user
    };
    let window = || json!({"context_window_size": 200_000});
    assert_eq!(at(60, window()), "");
    sandbox.run("install --session");
    assert_eq!(at(60, Value::Null), "");
    let told: Vec<_> = [54, 55, 60, 66, 70, 76, 81, 83, 20, 56]
        .into_iter()
        .filter(|percent| at(*percent, window()).contains(&format!("{percent}%")))
        .collect();
    assert_eq!(told, [55, 66, 76, 81, 56]);
    assert_has(&at(95, window()), "HANDOFF.md");
}

#[test]
fn notes_come_back_after_a_compaction_within_their_cap() {
    let sandbox = Sandbox::new();
    sandbox.write("HANDOFF.md", "");
    (0..4).for_each(|index| {
        sandbox.commit(&format!("Step {index} {}", "of a long story ".repeat(9)))
    });
    let agent = sandbox.agent("s");
    (0..20).for_each(|index| {
        _ = agent.edit(&format!("src/some/deep/folder/module_{index}.js"), "if (a = 1) {}\n")
    });
    agent.settle();
    assert_eq!(agent.send("PreCompact", Value::Null), Said::default());
    let notes = agent.send("SessionStart", json!({"source": "compact"})).agent;
    ["Branch main", "Read HANDOFF.md", "review", "module_19.js", "Step 3"]
        .iter()
        .for_each(|part| assert_has(&notes, part));
    assert!(notes.chars().count() <= 600);
}

#[test]
fn notes_of_another_session_branch_or_time_are_not_given() {
    let sandbox = Sandbox::new();
    sandbox.commit("Start");
    let client = |session: &str, process: &str| {
        let mut agent = sandbox.agent(session);
        agent.environment.push(("CLAUDE_PID", process.into()));
        agent
    };
    let start = |session: &str, process: &str, source: &str| {
        client(session, process).send("SessionStart", json!({"source": source})).agent
    };
    client("old", "1").edit("notes.md", "a");
    client("old", "1").send("SessionEnd", json!({"reason": "clear"}));
    assert_eq!(
        [start("other", "2", "clear"), start("other", "2", "resume"), start("new", "1", "startup")],
        ["", "", ""]
    );
    assert_has(&start("new", "1", "clear"), "Edited: notes.md");
    sandbox.git(&["switch", "-q", "-c", "elsewhere"]);
    assert_eq!(start("old", "3", "resume"), "");
    sandbox.git(&["switch", "-q", "main"]);
    sandbox.config("[session]\nnotes_hours = 0\n");
    assert_eq!(start("old", "3", "resume"), "");
    sandbox.config("");
    sandbox.commit("Later");
    assert_has(&start("old", "3", "resume"), "HEAD has moved");
}

#[test]
fn a_reply_of_several_passes_fills_the_context_once() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.send("SessionStart", json!({"source": "startup"}));
    let at = |tokens: u64| {
        let pass =
            |kind: &str, tokens: u64| json!({"type": kind, "cache_read_input_tokens": tokens});
        let passes =
            [pass("message", tokens), pass("message", tokens), pass("advisor_message", 190_000)];
        let usage = json!({"cache_read_input_tokens": 2 * tokens, "iterations": passes});
        let transcript = sandbox.write(
            "../t.jsonl",
            json!({"type": "assistant", "message": {"usage": usage}}).to_string(),
        );
        let fields = json!({"transcript_path": transcript, "context_window": {"context_window_size": 200_000}});
        agent.send("PostToolBatch", fields).user
    };
    assert_eq!(at(84_000), "");
    assert_has(&at(120_000), "60% full");
}
