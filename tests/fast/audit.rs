//! `audit`, on transcripts in the client's format.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

fn write_transcript(sandbox: &Sandbox, name: &str, text: &str) {
    let folder: String =
        sandbox.project.to_string_lossy().chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    sandbox.write(&format!("../home/.claude/projects/{folder}/{name}"), text);
}

/// A reply of 1,110 tokens in two rows, with one tool call and its result.
fn exchange(id: usize, time: &str, tool: &str, input: Value, characters: usize) -> String {
    let usage = json!({"input_tokens": 100, "cache_read_input_tokens": 1_000, "output_tokens": 10});
    let reply = |block: Value| json!({"type": "assistant", "timestamp": time, "message": {"id": format!("m{id}"), "usage": usage, "content": [block]}});
    let result = json!({"type": "tool_result", "tool_use_id": format!("t{id}"), "content": "é".repeat(characters)});
    let call = json!({"type": "tool_use", "id": format!("t{id}"), "name": tool, "input": input});
    format!(
        "{}\n{}\n{}\n",
        reply(json!({"type": "text"})),
        reply(call),
        json!({"type": "user", "timestamp": time, "message": {"content": [result]}})
    )
}

const PAST: &str = "2026-03-04T12:00:00Z";

#[test]
fn each_reply_counts_once_and_each_waste_is_named() {
    let sandbox = Sandbox::new();
    let read = |id, path: &str, characters| exchange(id, PAST, "Read", json!({"file_path": path}), characters);
    let command = |id, command: &str, characters| exchange(id, PAST, "Bash", json!({"command": command}), characters);
    let first = [
        read(1, "<script>.php", 40_000),
        read(2, "a.py", 400),
        read(3, "a.py", 400),
        command(4, "TOKEN=sesame curl -u sesame x", 20_000),
        command(5, "rg a", 40),
    ]
    .concat();
    write_transcript(&sandbox, "one.jsonl", &first);
    write_transcript(&sandbox, "resumed.jsonl", &(first + &command(6, "cd a && git log", 12_000)));
    write_transcript(&sandbox, "one/subagents/agent-a.jsonl", &read(7, "a.py", 400));
    write_transcript(&sandbox, "one/subagents/agent-a.meta.json", r#"{"agentType":"Explore"}"#);
    sandbox.write("../home/.claude/projects/-elsewhere/a.jsonl", read(8, "a.py", 4));
    let output = sandbox.run("audit --format json --html ../page.html");
    let (audit, page) = (output.json(), sandbox.read("../page.html"));
    let totals = ["total_tokens", "tool_calls", "reads", "searches", "wasted_calls", "peak_context"]
        .map(|key| audit["totals"][key].as_u64().unwrap());
    assert_eq!(totals, [7_770, 7, 4, 1, 4, 1_100]);
    assert_eq!(
        (&audit["by_agent_type"]["Explore"]["requests"], &audit["by_week"]["2026-W10"]["requests"]),
        (&json!(1), &json!(7))
    );
    let screen = sandbox.run("audit").stdout;
    ["<script>.php (1x)", "a.py (1x)", "curl (1x), git log (1x)", "codeanalyze install --guards"]
        .iter()
        .for_each(|part| assert_has(&screen, part));
    assert!(
        screen.lines().count() <= 24
            && page.contains("&lt;script&gt;.php")
            && !page.contains("<script")
            && !(page + &output.stdout).contains("sesame")
    );
    assert_eq!(sandbox.run("audit --all --format json").json()["totals"]["requests"], 8);
    assert_eq!(sandbox.run("audit --since 2026-03-06 --format json").json()["totals"]["requests"], 0);
    assert!(!sandbox.top.join("state").exists());
}

#[test]
fn the_clients_own_rows_are_read_and_odd_ones_counted() {
    let sandbox = Sandbox::new();
    let sample = include_str!("../payloads/transcript-sample.jsonl");
    write_transcript(
        &sandbox,
        "a.jsonl",
        &format!(
            "{{\"type\":\"novel\"}}\n{{\"type\":\"user\",\"a\":\"{}\"}}\n{sample}{{\"type\":\"assi",
            "a".repeat(50 << 20)
        ),
    );
    let audit = sandbox.run("audit --format json").json();
    assert_eq!(audit["rows"], json!({"unknown": 1, "unreadable": 1, "oversized": 1}));
    // The client's own sums are in the sample's last row.
    assert_eq!(audit["totals"]["total_tokens"], 24 + 160 + 60_320 + 20_300);
    let echo = audit["hooks"].as_array().unwrap().iter().find(|hook| hook["name"] == "PostToolUse: echo").unwrap();
    assert_eq!(*echo, json!({"name": "PostToolUse: echo", "runs": 1, "milliseconds": 7, "injected_characters": 98}));
}

#[test]
fn an_install_is_compared_with_the_time_before_it() {
    let sandbox = Sandbox::new();
    sandbox.run("install --guards");
    let read = |id, time, characters| exchange(id, time, "Read", json!({"file_path": id.to_string()}), characters);
    write_transcript(&sandbox, "a.jsonl", &(read(1, PAST, 40_000) + &read(2, "2999-01-01T00:00:00Z", 400)));
    assert_has(&sandbox.run("audit").stdout, "~100 tokens for each tool call, ~10000 before");
}

#[test]
fn the_set_up_is_weighed_and_missing_data_earns_nothing() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("audit --format json").json()["score"], 35);
    let hooks = ["ollama run a --key sesame", "tsc"].map(|command| json!({"type": "command", "command": command}));
    let settings = json!({"autoCompactWindow": 900_000, "taskOutputMaxChars": 1, "hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": hooks}]}});
    sandbox.write(".claude/settings.json", settings.to_string());
    sandbox.write("CLAUDE.md", "See @docs/guide.md, and not `@docs/other.md`.");
    sandbox.write("docs/guide.md", format!("@../CLAUDE.md {}", "word ".repeat(8_000)));
    sandbox.write("docs/other.md", "a");
    sandbox.write(
        ".claude/skills/deploy/SKILL.md",
        "---\r\nname: deploy\r\ndescription: >\r\n  Deploys the shop.\r\n---\r\n",
    );
    sandbox.write(".claude/agents/scout.md", "---\nname: scout\ndescription: Looks.\ntools: Read, Grep\n---\n");
    sandbox.write(".mcp.json", r#"{"mcpServers": {"idle": {}, "busy": {}}}"#);
    write_transcript(&sandbox, "a.jsonl", &exchange(1, PAST, "mcp__busy__ask", json!({}), 4));
    let audit = sandbox.run("audit --format json").json();
    let changes = audit["changes"].to_string();
    let expected = [
        "install --replace",
        "docs/guide.md",
        r#"{\"deploy\":\"name-only\"}"#,
        "omitClaudeMd: true",
        "mcp remove idle",
        "autoCompactWindow",
        "taskOutputMaxChars has no effect",
    ];
    expected.iter().for_each(|part| assert_has(&changes, part));
    assert!(
        !changes.contains("busy")
            && !audit.to_string().contains("sesame")
            && audit["setup"]["instructions"].as_array().unwrap().len() == 2
    );
}
