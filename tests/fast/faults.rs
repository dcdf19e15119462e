//! Whatever goes wrong, the hook exits 0, the parser's findings arrive, and the user is told once.

use std::collections::HashMap;
use std::fs;

use serde_json::{Value, json};

use crate::support::server::Reply;
use crate::support::{Said, Sandbox, assert_has, undocumented, wait_for};

/// Two turns with an edit each.
fn two_turns(sandbox: &Sandbox) -> Said {
    let agent = sandbox.agent("s");
    let turn = |name: &str| {
        agent
            .edit(&format!("{name}.py"), &undocumented(name))
            .and(agent.stop())
            .and(agent.send("UserPromptSubmit", Value::Null))
    };
    let said = turn("first").and(turn("second"));
    assert_has(&said.agent, "`first` has no docstring");
    assert_has(&said.agent, "`second` has no docstring");
    said
}

#[test]
fn a_server_that_fails_is_reported_once_and_never_cached() {
    let line = |text: &str| format!("{}\n", json!({"response": text}));
    let faults = [
        (404, r#"{"error":"model not found"}"#.to_owned(), "ollama pull test"),
        (500, r#"{"error":"out of memory"}"#.to_owned(), "out of memory"),
        (503, "busy".to_owned(), "503"),
        (200, line("{\"doc") + r#"{"error":"the runner died"}"#, "the runner died"),
        (200, line("{\"docstring1\":\"Adds"), "cut off"),
        (200, line("Sure! Here is"), "not the JSON"),
        (
            200,
            json!({"thinking": "Hmm", "response": "", "done": true}).to_string(),
            "a model that must think",
        ),
        (200, "<html>".to_owned(), "not a model's answer"),
    ];
    for (status, body, cause) in faults {
        let sandbox = Sandbox::new();
        sandbox.server.behave(move |_| Reply::Raw(status, body.clone()));
        let said = two_turns(&sandbox);
        assert_eq!(said.user.matches(cause).count(), 1, "{said:?}");
        assert!(!sandbox.top.join("state/cache").exists());
    }
}

#[test]
fn a_server_that_is_down_is_reported_once() {
    let mut sandbox = Sandbox::new();
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    sandbox.environment.push(("OLLAMA_HOST", closed.to_string()));
    assert_eq!(two_turns(&sandbox).user.matches("ollama serve").count(), 1);
}

#[test]
fn a_server_that_hangs_does_not_hold_up_stop() {
    let sandbox = Sandbox::new();
    sandbox.server.behave(|_| Reply::Hang);
    assert_eq!(two_turns(&sandbox).user.matches("not reviewed yet").count(), 1);
}

#[test]
fn a_failing_model_is_left_alone_for_a_while() {
    let sandbox = Sandbox::new();
    sandbox.server.behave(|_| Reply::Raw(500, String::new()));
    let mut agent = sandbox.agent("s");
    agent.flags.push("--wait");
    (0..8).for_each(|index| {
        assert_has(&agent.edit(&format!("{index}.py"), &undocumented("run")).agent, "docstring")
    });
    assert_eq!(sandbox.server.calls().len(), 3);
}

#[test]
fn a_broken_config_or_prompt_is_reported_once_and_nothing_is_sent() {
    for (path, text) in [("config.toml", "exclude = ["), ("prompts/review.md", "{% if")] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!(".codeanalyze/{path}"), text);
        assert_eq!(two_turns(&sandbox).user.matches(&format!("{path}:1")).count(), 1);
        assert_eq!(sandbox.server.calls().len(), 0);
    }
}

#[test]
fn a_stopped_worker_that_holds_the_gate_is_worked_around() {
    let sandbox = Sandbox::new();
    sandbox.server.behave(|_| Reply::Hang);
    let other = sandbox.agent("other");
    other.edit("other.py", &undocumented("other"));
    (0..3).for_each(|_| _ = other.round());
    wait_for("the call", || sandbox.server.calls().len() == 1);
    sandbox.pause_workers();
    assert_eq!(two_turns(&sandbox).user.matches("worker process is stopped").count(), 1);
    sandbox.user_config("[server]\ntimeout_seconds = 1\n");
    assert_has(&sandbox.run("other.py").stderr, "another codeanalyze process has held the model");
}

#[test]
fn damaged_state_is_reset_and_unwritable_state_reported_once() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.edit("a.py", &undocumented("run"));
    agent.settle();
    for entry in ignore::Walk::new(sandbox.top.join("state"))
        .flatten()
        .filter(|entry| entry.path().is_file())
    {
        fs::write(entry.path(), "{\"broken").unwrap();
    }
    let said = agent.edit("b.py", &undocumented("run")).and(agent.settle());
    assert!(said.agent.contains("b.py") && said.user.matches("damaged").count() == 1, "{said:?}");
    fs::remove_dir_all(sandbox.top.join("state")).unwrap();
    fs::write(sandbox.top.join("state"), "").unwrap();
    let large = sandbox.write("large.py", "a = 1\n".repeat(9_000));
    let said = agent
        .edit("c.py", "c = 1")
        .and(agent.round())
        .and(agent.stop())
        .and(agent.tool("Read", json!({"file_path": large})));
    assert_eq!(
        (said.user.matches("CODEANALYZE_STATE_DIR").count(), &*said.agent, &*said.denial),
        (1, "", "")
    );
}

#[test]
fn the_binary_can_be_replaced_under_its_worker() {
    let sandbox = Sandbox::new();
    let copy = sandbox.top.join("bin/codeanalyze");
    crate::support::finish(sandbox.command("cp").arg(crate::support::BINARY).arg(&copy), b"");
    let event = json!({"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Write", "tool_input": {"file_path": sandbox.write("a.py", undocumented("run"))}});
    crate::support::finish(sandbox.command(&copy).arg("hook"), event.to_string().as_bytes());
    wait_for("the worker", || sandbox.server.loads() == 1);
    fs::remove_file(&copy).unwrap();
    assert_has(&sandbox.agent("s").settle().agent, "Does the work");
}

#[test]
fn no_final_text_is_lost_however_often_the_worker_is_killed() {
    let sandbox = Sandbox::new();
    let rng = &mut fastrand::Rng::with_seed(3);
    let agents = ["a", "b", "c"].map(|session| sandbox.agent(session));
    let mut finals = HashMap::new();
    for index in 0..1_000 {
        let (owner, file) = (rng.usize(..3), rng.usize(..15));
        agents[owner].edit(&format!("f{owner}_{file}.py"), &format!("_total = compute({index})\n"));
        finals.insert((owner, file), index);
        (0..rng.usize(..2)).for_each(|_| _ = agents[owner].round());
        if rng.usize(..12) == 0 {
            sandbox.signal_workers(libc::SIGKILL);
        }
    }
    agents.iter().for_each(|agent| _ = agent.stop());
    sandbox.wait_until_idle();
    let seen = sandbox.server.seen();
    finals
        .values()
        .for_each(|index| assert!(seen.contains(&format!("compute({index})")), "{index}"));
}

#[test]
fn any_bytes_and_any_flags_exit_0_in_silence() {
    let sandbox = Sandbox::new();
    let rng = &mut fastrand::Rng::with_seed(5);
    let payloads = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/payloads"))
        .unwrap()
        .map(|entry| fs::read(entry.unwrap().path()).unwrap());
    let foreign = [
        &b""[..],
        b"null",
        b"[]",
        b"\xFF\xFE",
        br#"{"hook_event_name":"afterFileEdit","conversation_id":"c","file_path":"a.py"}"#,
    ];
    for payload in payloads.chain(foreign.map(<[u8]>::to_vec)) {
        let mut damaged = payload.clone();
        (0..3.min(damaged.len())).for_each(|_| damaged[rng.usize(..payload.len())] = rng.u8(..));
        for (flags, bytes) in
            [("hook", &payload), ("hook --nonesuch", &damaged), ("--nonesuch hook", &damaged)]
        {
            let output = sandbox.run_with(flags, bytes);
            assert_eq!((output.status, &*output.stdout, &*output.stderr), (0, "", ""));
        }
    }
}
