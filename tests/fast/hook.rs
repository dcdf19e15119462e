//! The hook's main job, with real processes.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::server::{Reply, Server};
use crate::support::{BINARY, CART, Said, Sandbox, assert_has, finish, undocumented, wait_for};

const BUG: &str = "if (a = 1) { go(); }\n";

#[test]
fn a_burst_with_a_test_run_inside_is_one_call_and_one_summary() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    let mut said = Said::default();
    for round in [&["first", "second"][..], &[], &["third", "fourth"], &[], &["last"]] {
        said = round
            .iter()
            .fold(said, |said, name| said.and(agent.edit("a.py", &undocumented(name))))
            .and(agent.round());
    }
    assert_eq!((said, sandbox.server.calls().len()), (Said::default(), 0));
    wait_for("the model to be warmed", || sandbox.server.loads() == 1);
    assert_eq!(
        agent.settle().agent,
        "codeanalyze a.py\n1 docstring: \"Does the work that is asked for.\""
    );
    assert!(sandbox.server.calls().len() == 1 && sandbox.server.seen().contains("def last"));
    agent.edit("a.py", &format!("import os\n{}", undocumented("last")));
    assert_eq!((agent.settle(), sandbox.server.calls().len()), (Said::default(), 1));
    agent.edit("a.py", "def last(value):\n    \"\"\"Doc.\"\"\"\n    return value + 4\n");
    agent.settle();
    let stats = sandbox.run("stats --format json").json();
    assert_eq!(
        (&stats["edits"], &stats["calls"], &stats["checks"]["docstring"]),
        (&json!(7), &json!(1), &json!({"shown": 1, "fixed": 1, "left": 0}))
    );
}

#[test]
fn the_single_entry_debounces_by_time_and_delivers_on_a_later_edit() {
    let sandbox = Sandbox::new();
    sandbox.config("[hook]\nquiet_seconds = 2\n");
    let agent = sandbox.agent("s");
    assert_eq!(
        agent.edit("a.py", &undocumented("first")).and(agent.edit("a.py", &undocumented("last"))),
        Said::default()
    );
    sandbox.wait_until_idle();
    assert_has(&agent.edit("b.py", "import os\n").agent, "a.py\n1 docstring");
    assert_eq!(sandbox.server.calls().len(), 1);
}

#[test]
fn wait_answers_in_the_same_call() {
    let sandbox = Sandbox::new();
    let mut agent = sandbox.agent("s");
    agent.flags.push("--wait");
    assert_eq!(agent.edit("Cart.php", CART).agent.lines().count(), 5);
}

#[test]
fn a_reformat_costs_nothing_and_one_line_costs_little() {
    let sandbox = Sandbox::new();
    let source: String = (0..500)
        .map(|index| format!("export function step_{index}(a) {{\n  return a + {index};\n}}\n"))
        .collect();
    sandbox.write("a.js", &source);
    let agent = sandbox.agent("s");
    let source = source.replace("  ", "\t").replace('\n', "\r\n");
    agent.edit("a.js", &source);
    assert_eq!((agent.settle(), sandbox.server.calls().len()), (Said::default(), 0));
    agent.edit("a.js", &source.replace("a + 250;", "a - 250;"));
    assert_eq!(agent.settle(), Said::default());
    assert_eq!(
        sandbox.server.seen(),
        "File a.js\nexport function step_250(a) {\n return a - 250;\n}\n\nThe bug is in this line: \
         return a - 250;\nWrite the corrected line (fix1)."
    );
}

#[test]
fn a_syntax_error_arrives_by_the_next_round_unless_it_is_mended() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.round();
    agent.edit("a.js", "go(1;\n");
    agent.edit("a.js", "go(1);\n");
    agent.edit("b.js", "go(2;\n");
    assert_eq!(
        agent.round().and(agent.round()).agent,
        "codeanalyze b.js\n1 syntax: `(` is never closed"
    );
}

#[test]
fn others_changes_and_stale_findings_are_not_reported() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.edit("a.py", &undocumented("mine"));
    sandbox.write("a.py", undocumented("theirs") + &undocumented("mine"));
    agent.edit("a.py", &(undocumented("theirs") + &undocumented("mine") + "_b = 1\n"));
    agent.edit("gone.py", &undocumented("gone"));
    agent.edit("old.py", &undocumented("renamed"));
    std::fs::remove_file(sandbox.project.join("gone.py")).unwrap();
    std::fs::rename(sandbox.project.join("old.py"), sandbox.project.join("new.py")).unwrap();
    agent.edit("mended.js", BUG);
    agent.stop();
    sandbox.wait_until_idle();
    sandbox.write("mended.js", "go();\n");
    let summary = agent.send("UserPromptSubmit", Value::Null).agent;
    assert_eq!(
        summary.replace(": \"Does the work that is asked for.\"", ""),
        "codeanalyze a.py\n3 docstring\nnew.py\n1 docstring"
    );
}

#[test]
fn an_edit_during_the_call_is_analysed_too() {
    let sandbox = Sandbox::new();
    sandbox.server.behave(|call| {
        std::thread::sleep(Duration::from_millis(500));
        Reply::Answer(call.answer(&[]), 0.9)
    });
    let agent = sandbox.agent("s");
    agent.edit("a.py", &undocumented("first"));
    (0..3).for_each(|_| _ = agent.round());
    wait_for("the call", || sandbox.server.calls().len() == 1);
    agent.edit("a.py", &undocumented("last"));
    assert_eq!(agent.settle().agent.matches("docstring").count(), 1);
    assert_has(&sandbox.server.seen(), "def last");
}

#[test]
fn stop_speaks_to_the_agent_once_and_only_where_that_is_worth_a_request() {
    let situations = [
        ("1", json!({}), true),
        ("0", json!({}), false),
        ("1", json!({"stop_hook_active": true}), false),
        ("1", json!({"background_tasks": [{}]}), false),
    ];
    for (attended, fields, speaks) in situations {
        let sandbox = Sandbox::new();
        let mut agent = sandbox.agent("s");
        agent.environment.push(("CLAUDE_CODE_SESSION_ATTENDED", attended.into()));
        agent.edit("a.js", BUG);
        let said = agent.send("Stop", fields.clone());
        assert_eq!(
            (said.agent.contains("final answer again"), said.user.contains("1 finding in a.js")),
            (speaks, !speaks),
            "{said:?}"
        );
        // The user hears of it at the first stop that is the end of the turn.
        let said = said.and(agent.send("Stop", fields.clone()));
        assert_eq!(said.user.matches("a.js:1 review: `a = 1` assigns").count(), 1);
        assert_eq!(agent.send("Stop", fields), Said::default());
        assert_eq!(agent.send("UserPromptSubmit", Value::Null).agent.contains("1 review"), !speaks);
    }
}

#[test]
fn each_agent_hears_of_its_own_edits_and_leftovers_go_to_the_main_one() {
    let sandbox = Sandbox::new();
    let main = sandbox.agent("s");
    let (staying, leaving) = (main.subagent("one"), main.subagent("two"));
    staying.edit("one.py", &undocumented("one"));
    leaving.edit("two.py", &undocumented("two"));
    assert_eq!(leaving.send("SubagentStop", Value::Null), Said::default());
    assert!(staying.settle().agent.starts_with("codeanalyze one.py\n1 docstring"));
    assert!(
        main.round().agent.starts_with("codeanalyze two.py (edited by a subagent)\n1 docstring")
    );
    assert_eq!(main.round().and(staying.round()), Said::default());
}

#[test]
fn past_its_budget_an_agent_hears_only_of_serious_findings_until_it_compacts() {
    let sandbox = Sandbox::new();
    sandbox.server.answer(
        "docstring",
        "Does all the work that is asked for, and more. ".repeat(3).into(),
        0.9,
    );
    let mut agent = sandbox.agent("s");
    agent.flags.push("--wait");
    let noisy = |index: usize| {
        agent
            .edit(
                &format!("{index}.py"),
                &["aa", "bb", "cc", "dd", "ee", "ff"].map(undocumented).concat(),
            )
            .agent
    };
    let summaries: Vec<_> = (0..12).map(noisy).collect();
    assert!(
        summaries.iter().all(|summary| summary.chars().count() <= 800)
            && summaries[0].ends_with(" more")
            && summaries[11].is_empty()
    );
    assert_has(&agent.edit("a.js", BUG).agent, "1 review");
    agent.send("PostCompact", Value::Null);
    assert_has(&noisy(12), "docstring");
}

#[test]
fn what_is_not_the_projects_own_code_is_never_sent() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "build/\n");
    let agent = sandbox.agent("s");
    for path in [
        "../outside.py",
        "build/a.py",
        "vendor/a.py",
        "secrets.py",
        "a_pb2.py",
        "a.min.js",
        "a.ipynb",
        "notes.md",
    ] {
        agent.edit(path, &undocumented("run"));
    }
    assert_eq!((agent.settle(), sandbox.server.calls().len()), (Said::default(), 0));
    assert_has(&sandbox.read("../state/log"), "a.py: 1 edit, skipped: ignored by .gitignore");
}

#[test]
fn worktrees_plain_folders_overwrites_and_shell_edits_are_handled() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("a.py", undocumented("old"));
    sandbox.commit("Start");
    sandbox.git(&["worktree", "add", "-q", "../tree"]);
    let agent = sandbox.agent("s");
    agent.edit("../tree/b.py", &undocumented("run"));
    assert_has(&agent.settle().agent, "tree/b.py\n1 docstring");
    sandbox.write("a.py", undocumented("old") + &undocumented("new"));
    agent.send("PostToolUse", json!({"tool_name": "Write", "tool_input": {"file_path": file}, "tool_response": {"type": "update", "originalFile": null}}));
    assert_has(&agent.settle().agent, "a.py\n3 docstring");
    std::fs::remove_dir_all(sandbox.project.join(".git")).unwrap();
    sandbox.write("a.py", undocumented("old") + &undocumented("new") + "def sed(): pass\n");
    let diff = json!({"files": [{"filePath": file, "hunks": [{"newStart": 4, "lines": ["     return value + 3", "+def sed(): pass"]}]}]});
    agent.send(
        "PostToolUse",
        json!({"tool_name": "Bash", "tool_input": {"command": "sed"}, "tool_response": {"bashEditDiff": diff}}),
    );
    assert_eq!(agent.settle().agent.lines().nth(1).map(|line| &line[..11]), Some("5 docstring"));
}

#[test]
fn two_sessions_reach_their_own_servers_and_the_worker_holds_no_key() {
    let (sandbox, other) = (Sandbox::new(), Server::start());
    let (first, mut second) = (sandbox.agent("one"), sandbox.agent("two"));
    second
        .environment
        .extend([("OLLAMA_HOST", other.address.clone()), ("ANTHROPIC_API_KEY", "sesame".into())]);
    first.edit("one.py", &undocumented("one"));
    second.edit("two.py", &undocumented("two"));
    wait_for("both workers", || sandbox.workers().len() == 2);
    for id in sandbox.workers() {
        assert!(
            !finish(sandbox.command("ps").args(["eww", "-p", &id.to_string()]), b"")
                .stdout
                .contains("sesame")
        );
    }
    first.stop().and(second.stop());
    sandbox.wait_until_idle();
    assert!(
        !sandbox.server.seen().contains("two.py")
            && other.seen().contains("two.py")
            && !other.seen().contains("one.py")
    );
}

#[test]
fn the_worker_keeps_no_descriptor_of_the_client() {
    let sandbox = Sandbox::new();
    sandbox.config("[hook]\nquiet_seconds = 600\nmax_pending_seconds = 600\n");
    let event = json!({"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Write", "tool_input": {"file_path": sandbox.write("a.py", "a = 1")}});
    finish(
        sandbox.command("sh").args(["-c", r#""$0" hook 7>&1 8>&2"#, BINARY]),
        event.to_string().as_bytes(),
    );
    assert!(!sandbox.workers().is_empty(), "the pipes closed only with the worker");
}

#[test]
fn forty_sessions_keep_one_call_in_flight_and_each_hears_its_own() {
    let sandbox = Sandbox::new();
    sandbox.server.behave(|call| {
        std::thread::sleep(Duration::from_millis(100));
        Reply::Answer(call.answer(&[]), 0.9)
    });
    let session = |index: usize| {
        let mut agent = sandbox.agent(&format!("s{index}"));
        // Another environment is another worker, so the gate is all that they share.
        agent.environment.push(("LANG", format!("C{}", index % 4)));
        agent.edit(&format!("f{index}.py"), &undocumented("draft"));
        agent.edit(&format!("f{index}.py"), &undocumented(&format!("final_{index}")));
        assert_eq!(
            agent.settle().agent,
            format!("codeanalyze f{index}.py\n1 docstring: \"Does the work that is asked for.\"")
        );
        assert_has(&sandbox.server.seen(), &format!("def final_{index}("));
    };
    std::thread::scope(|scope| (0..40).for_each(|index| _ = scope.spawn(move || session(index))));
    assert!(sandbox.server.most_in_flight() == 1 && sandbox.server.calls().len() < 40);
}

#[test]
fn a_folder_scan_lets_the_hook_in() {
    let sandbox = Sandbox::new();
    sandbox.server.behave(|call| {
        std::thread::sleep(Duration::from_millis(200));
        Reply::Answer(call.answer(&[]), 0.9)
    });
    sandbox.write(
        "big/a.py",
        (0..3_000).map(|index| undocumented(&format!("step_{index}"))).collect::<String>(),
    );
    let mut scan =
        sandbox.command(BINARY).arg("big").stdout(std::process::Stdio::null()).spawn().unwrap();
    wait_for("the scan", || !sandbox.server.calls().is_empty());
    let agent = sandbox.agent("s");
    agent.edit("a.py", &undocumented("run"));
    assert_has(&agent.settle().agent, "Does the work");
    assert!(scan.try_wait().unwrap().is_none() && sandbox.server.most_in_flight() == 1);
    scan.kill().and_then(|()| scan.wait()).unwrap();
}

#[test]
fn a_bug_that_comes_back_or_is_copied_is_news() {
    let sandbox = Sandbox::new();
    let mut agent = sandbox.agent("s");
    agent.flags.push("--wait");
    let texts = [
        BUG.to_owned(),
        format!("go();\n{BUG}"),
        "go();\n".to_owned(),
        BUG.to_owned(),
        format!("{BUG}go();\n{BUG}"),
    ];
    assert_eq!(
        texts.map(|text| agent.edit("a.js", &text).agent.matches("review").count()),
        [1, 0, 0, 1, 1]
    );
}
