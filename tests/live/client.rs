//! The real Claude Code, against a scripted model.

use serde_json::{Value, json};

use crate::lab;
use crate::support::server::Server;
use crate::support::{BINARY, Sandbox, assert_has, finish, undocumented};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

struct Run(Value);

impl Run {
    fn requests(&self) -> &[Value] {
        self.0["requests"].as_array().unwrap()
    }

    /// What hooks put into one agent's context.
    fn heard(&self, agent: &str) -> Vec<&str> {
        let own = self.requests().iter().filter(|request| request["agent"] == agent);
        own.flat_map(|request| request["injected"].as_array().unwrap())
            .filter_map(Value::as_str)
            .collect()
    }

    fn file(&self, path: &Value) -> String {
        std::fs::read_to_string(path.as_str().unwrap()).unwrap()
    }
}

fn drive(sandbox: &Sandbox, script: Value) -> Run {
    let mut driver = std::process::Command::new(format!("{REPOSITORY}/scripts/drive-client"));
    driver
        .arg(&sandbox.project)
        .arg(sandbox.write("../script.json", script.to_string()))
        .arg("--no-netns");
    driver
        .arg("--client")
        .arg(lab("node/node_modules/.bin/claude"))
        .arg("--out")
        .arg(sandbox.top.join("out"));
    let passed = sandbox
        .environment
        .iter()
        .filter(|(name, _)| name.starts_with("CODEANALYZE") || *name == "OLLAMA_HOST");
    driver.args(passed.map(|(name, value)| format!("--env={name}={value}")));
    let node =
        finish(sandbox.command("node").args(["-p", "path.dirname(process.execPath)"]), b"").stdout;
    driver.arg(format!(
        "--env=PATH={}:{}:/usr/bin:/bin",
        BINARY.rsplit_once('/').unwrap().0,
        node.trim()
    ));
    let output = finish(&mut driver, b"");
    assert_eq!(output.status, 0, "{output:?}");
    let mut run = output.json();
    run["stderr"] = output.stderr.into();
    Run(run)
}

fn tool(name: &str, input: Value) -> Value {
    json!({"name": name, "input": input})
}

fn write(path: &str, content: &str) -> Value {
    tool("Write", json!({"file_path": format!("$PROJECT/{path}"), "content": content}))
}

fn edit(path: &str, old: &str, new: &str) -> Value {
    tool(
        "Edit",
        json!({"file_path": format!("$PROJECT/{path}"), "old_string": old, "new_string": new}),
    )
}

fn turn(tools: &[Value]) -> Value {
    json!({"delay": 0.5, "tools": tools})
}

fn pause() -> Value {
    turn(&[tool("Bash", json!({"command": "ls"}))])
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn a_rename_costs_nothing_if_its_callers_are_mended_and_is_told_if_one_is_left() {
    for mended in [&["a.py", "b.py"][..], &["a.py"]] {
        let sandbox = Sandbox::new();
        sandbox.run("install");
        sandbox.write("rate.py", "def _rate():\n    return 1\n");
        let read = |path: &str| tool("Read", json!({"file_path": format!("$PROJECT/{path}")}));
        for path in ["a.py", "b.py"] {
            sandbox.write(path, "import rate\n\nrate._rate()\n");
        }
        let mut turns = vec![
            turn(&[read("rate.py")]),
            turn(&[edit("rate.py", "_rate", "_tax")]),
            pause(),
            turn(&[read("a.py"), read("b.py")]),
            turn(&Vec::from_iter(mended.iter().map(|path| edit(path, "_rate", "_tax")))),
        ];
        turns.extend(std::iter::repeat_with(pause).take(5));
        let run = drive(&sandbox, json!({"turns": turns}));
        let heard = run.heard("main");
        assert_eq!(heard.len(), 2 - mended.len(), "{heard:?}");
        for summary in heard {
            assert_has(summary, "b.py\n3 reference: rate.py no longer offers `_rate`");
        }
    }
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn five_edits_make_one_call_and_one_summary_and_a_clean_edit_none() {
    let sandbox = Sandbox::new();
    sandbox.run("install");
    let step = |from: usize| edit("a.py", &format!("+ {from}"), &format!("+ {}", from + 1));
    let mut turns = vec![
        turn(&[write("a.py", &undocumented("run")), step(3)]),
        pause(),
        turn(&[step(4), step(5)]),
        pause(),
        turn(&[step(6)]),
    ];
    turns.extend([
        pause(),
        pause(),
        pause(),
        turn(&[edit("a.py", "def run", "import os\n\ndef run")]),
        pause(),
        pause(),
        pause(),
    ]);
    let run = drive(&sandbox, json!({"turns": turns}));
    assert!(sandbox.server.calls().len() == 1 && sandbox.server.seen().contains("value + 7"));
    let [summary] = run.heard("main")[..] else { panic!("{:?}", run.heard("main")) };
    assert_has(summary, "codeanalyze a.py\n1 docstring: \"Does the work");
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn the_single_entry_of_the_readme_debounces_and_delivers() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".claude/settings.json",
        include_str!("../../README.md")
            .split("```json")
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap(),
    );
    let later = json!({"delay": 17, "tools": [write("b.py", "import os\n")]});
    let run = drive(
        &sandbox,
        json!({"turns": [turn(&[write("a.py", &undocumented("run"))]), turn(&[edit("a.py", "+ 3", "+ 4")]), later]}),
    );
    assert_eq!((sandbox.server.calls().len(), run.heard("main").len()), (1, 1));
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn the_main_agent_and_two_subagents_each_hear_of_their_own_edits() {
    let sandbox = Sandbox::new();
    sandbox.run("install");
    let work = |name: &str| {
        [vec![turn(&[write(&format!("{name}.py"), &undocumented(name))])], vec![pause(); 6]]
            .concat()
    };
    let start = turn(&["one", "two"].map(|name| {
        tool(
            "Agent",
            json!({"description": name, "prompt": name, "subagent_type": "general-purpose"}),
        )
    }));
    let turns = [vec![start], work("main"), vec![pause(); 4]].concat();
    let run = drive(
        &sandbox,
        json!({"turns": turns, "subagents": {"one": work("one"), "two": work("two")}}),
    );
    for agent in ["main", "one", "two"] {
        let heard = run.heard(agent);
        assert!(
            heard.len() == 1
                && heard[0].contains(&format!("codeanalyze {agent}.py\n"))
                && heard[0].matches(".py").count() == 1,
            "{agent}: {heard:?}"
        );
    }
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn the_plugin_is_valid_and_works() {
    let sandbox = Sandbox::new();
    let plugin = format!("{REPOSITORY}/plugin");
    for folder in [REPOSITORY, &plugin] {
        let output = finish(
            sandbox
                .command(lab("node/node_modules/.bin/claude"))
                .args(["plugin", "validate", "--strict", folder]),
            b"",
        );
        assert_eq!(output.status, 0, "{output:?}");
    }
    sandbox.run("install");
    let turns = [vec![turn(&[write("a.py", &undocumented("run"))])], vec![pause(); 4]].concat();
    let script = json!({"turns": turns, "client_args": ["--plugin-dir", plugin]});
    assert_eq!(
        (drive(&sandbox, script.clone()).heard("main").len(), sandbox.server.calls().len()),
        (1, 1)
    );
    assert_eq!(drive(&Sandbox::new(), script).heard("main").len(), 1);
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn changing_one_method_of_a_large_file_takes_a_fraction_of_the_reading() {
    let sandbox = Sandbox::new();
    let source =
        std::fs::read_to_string(lab("corpus/php/php-doctrine-orm/Doctrine/ORM/UnitOfWork.php"))
            .unwrap();
    let end = source
        .match_indices("\n    }\n")
        .map(|(at, _)| at)
        .find(|at| source[..*at].lines().count() >= 2_500)
        .unwrap();
    let source = format!("{}\n    }}\n}}\n", &source[..end]);
    let line =
        source.lines().position(|line| line.contains("function isScheduledForInsert(")).unwrap()
            + 1;
    sandbox.write("Work.php", &source);
    sandbox.run("install --guards");
    let reads = [
        json!({"file_path": "$PROJECT/Work.php"}),
        json!({"file_path": "$PROJECT/Work.php", "offset": line - 10, "limit": 40}),
    ];
    let change = edit(
        "Work.php",
        "function isScheduledForInsert($entity)",
        "function isScheduledForInsert(object $entity)",
    );
    let run = drive(
        &sandbox,
        json!({"turns": [turn(&[tool("Read", reads[0].clone())]), turn(&[tool("Read", reads[1].clone())]), turn(&[change])]}),
    );
    assert_has(
        &run.requests()[1]["tool_errors"].to_string(),
        &format!("isScheduledForInsert {line}-"),
    );
    assert_has(&sandbox.read("Work.php"), "(object $entity)");
    let body: Value = serde_json::from_str(&run.file(&run.requests()[2]["body"])).unwrap();
    let blocks = body["messages"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|message| message["content"].as_array())
        .flatten();
    let read: usize = blocks
        .filter(|block| block["type"] == "tool_result")
        .map(|block| block["content"].as_str().unwrap().len())
        .sum();
    println!("read {read} of {} characters", source.len());
    assert!(read * 100 <= source.len() * 7);
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn the_reminder_and_the_notes_work_across_a_compaction_and_a_clear() {
    let sandbox = Sandbox::new();
    sandbox.commit("Start the shop");
    sandbox.run("install --session");
    let full = json!({"delay": 0.5, "text": "done", "usage": {"input_tokens": 600_000}});
    let turns = [
        turn(&[write("a.js", "if (a = 1) {}\n")]),
        full,
        json!({"text": "<summary>Work.</summary>"}),
    ];
    let run = drive(
        &sandbox,
        json!({"turns": turns, "prompts": ["go", "/compact", "go on", "/clear", "go on"], "linger": 1}),
    );
    assert_eq!(
        run.file(&run.0["client_output"])
            .lines()
            .filter(|line| line.contains("context is 60% full"))
            .count(),
        1
    );
    let bodies: Vec<_> = run.requests().iter().map(|request| run.file(&request["body"])).collect();
    assert!(bodies.iter().all(|body| !body.contains("% full")));
    for body in &bodies[bodies.len() - 2..] {
        ["codeanalyze notes. Branch main.", "Open: a.js:1 review", "Start the shop"]
            .iter()
            .for_each(|part| assert!(body.contains(part), "{part}"));
    }
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn the_audit_matches_a_known_session_and_its_resumption() {
    let mut sandbox = Sandbox::new();
    sandbox.write("big.py", "total = total + 1\n".repeat(1_500));
    sandbox.write("small.py", "a = 1\n");
    let output = json!({"hookEventName": "PostToolUse", "additionalContext": "%05000d"});
    let command = format!("printf '{}' 0", json!({"hookSpecificOutput": output}));
    let hook = json!({"type": "command", "command": command});
    sandbox.write(
        ".claude/settings.json",
        json!({"hooks": {"PostToolUse": [{"matcher": "Write", "hooks": [hook]}]}}).to_string(),
    );
    let read = |path: &str| json!({"text": "Reading.", "tools": [tool("Read", json!({"file_path": format!("$PROJECT/{path}")}))], "usage": {"cache_read_input_tokens": 1_000}});
    let helper = turn(&[tool(
        "Agent",
        json!({"description": "look", "prompt": "look", "subagent_type": "Explore"}),
    )]);
    let turns = [
        read("big.py"),
        read("small.py"),
        read("small.py"),
        helper,
        turn(&[tool("Bash", json!({"command": "cat big.py"}))]),
        turn(&[write("a.py", "")]),
        pause(),
    ];
    let run = drive(&sandbox, json!({"turns": turns, "subagents": {"look": [read("small.py")]}}));
    let transcript = std::path::Path::new(run.0["transcript"].as_str().unwrap());
    std::fs::copy(transcript, transcript.with_file_name("resumed.jsonl")).unwrap();
    sandbox
        .environment
        .push(("CLAUDE_CONFIG_DIR", sandbox.top.join("out/home/.claude").to_string_lossy().into()));
    let audit = sandbox.run("audit --format json").json();
    assert_eq!(audit["totals"]["total_tokens"], 110 * run.requests().len() + 4_000);
    assert_eq!(
        (&audit["by_agent_type"]["Explore"]["reads"], &audit["rows"]),
        (&json!(1), &json!({"unknown": 0, "unreadable": 0, "oversized": 0}))
    );
    [
        "large read, most of all big.py",
        "repeated read, most of all small.py (1x)",
        "most of all cat",
        "PostToolUse: printf injected",
    ]
    .iter()
    .for_each(|part| assert_has(&audit["changes"].to_string(), part));
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn a_worktree_runs_the_install_at_the_top_with_its_env_as_doctor_says() {
    let (mut sandbox, server) = (Sandbox::new(), Server::start());
    sandbox.commit("Start");
    sandbox.git(&["worktree", "add", "-q", "../tree"]);
    sandbox.write(
        ".claude/settings.local.json",
        json!({"env": {"OLLAMA_HOST": server.address}}).to_string(),
    );
    sandbox.run("install");
    sandbox.project = sandbox.top.join("tree");
    let turns = [vec![turn(&[write("a.py", &undocumented("run"))])], vec![pause(); 4]].concat();
    assert_eq!(drive(&sandbox, json!({"turns": turns})).heard("main").len(), 1);
    assert_eq!(sandbox.run("doctor").status, 0);
    assert_eq!((server.calls().len(), sandbox.server.calls().len()), (2, 0));
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn only_a_read_that_the_agent_was_shown_is_said_to_be_in_its_context() {
    let sandbox = Sandbox::new();
    for path in ["a.py", "b.py", "refused.py"] {
        sandbox.write(path, "\u{FEFF}if é:\r\n\ta = 1\r\n");
    }
    let refuse = json!({"type": "command", "command": "grep -q refused.py && exit 2 || exit 0"});
    sandbox.write(
        ".claude/settings.json",
        json!({"hooks": {"PreToolUse": [{"hooks": [refuse]}]}}).to_string(),
    );
    sandbox.run("install --guards");
    let read = |path: &str| tool("Read", json!({"file_path": format!("$PROJECT/{path}")}));
    let all = turn(&["a.py", "b.py", "refused.py"].map(read));
    let helper = turn(&[tool(
        "Agent",
        json!({"description": "look", "prompt": "look", "subagent_type": "Explore"}),
    )]);
    let turns = [vec![all.clone(), all.clone(), helper], vec![pause(); 4]].concat();
    let run = drive(&sandbox, json!({"turns": turns, "subagents": {"look": [all, all]}}));
    for agent in ["main", "look"] {
        let own = run.requests().iter().filter(|request| request["agent"] == agent);
        let errors: String = own.map(|request| request["tool_errors"].to_string()).collect();
        let claims = ["a.py", "b.py", "refused.py"]
            .map(|path| errors.matches(&format!("{path} has not changed")).count());
        assert_eq!(claims, [1, 1, 0], "{agent}: {errors}");
    }
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn the_first_edit_renames_an_export_and_the_agent_is_told_of_both_importers() {
    let sandbox = crate::tools::vite_app();
    sandbox.run("install");
    let read = tool("Read", json!({"file_path": "$PROJECT/frontend/src/price.ts"}));
    let mut turns = vec![turn(&[read]), turn(&[edit("frontend/src/price.ts", "total", "sum")])];
    turns.extend((0..40).map(|_| pause()));
    let run = drive(&sandbox, json!({"turns": turns}));
    let [summary] = run.heard("main")[..] else { panic!("{:?}", run.heard("main")) };
    assert_has(summary, crate::tools::BOTH_IMPORTERS);
    assert!(!summary.contains("old.ts"), "{summary}");
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn under_claude_p_the_user_sees_once_what_is_left() {
    for as_text in [true, false] {
        let sandbox = Sandbox::new();
        sandbox.run("install");
        let turns = [turn(&[write("a.js", "if (a = 1) { go(); }\n")]), pause()];
        let run = drive(&sandbox, json!({"turns": turns, "as_text": as_text}));
        assert_has(&run.heard("main").concat(), "1 review: `a = 1` assigns");
        let printed = run.file(&run.0["client_output"]) + run.0["stderr"].as_str().unwrap();
        assert_eq!(printed.matches("a.js:1 review: `a = 1` assigns").count(), 1, "{printed}");
    }
    let sandbox = Sandbox::new();
    sandbox.run("install");
    assert_eq!(
        drive(&sandbox, json!({"turns": [turn(&[write("a.js", "go();\n")])], "as_text": true})).0["stderr"],
        ""
    );
}
