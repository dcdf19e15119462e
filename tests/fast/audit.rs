//! `audit`, on transcripts in the client's format.

use serde_json::{Value, json};

use crate::install::on_edit;
use crate::support::{Sandbox, assert_has};

fn write_transcript(sandbox: &Sandbox, name: &str, text: &str) {
    let folder: String = sandbox
        .project
        .to_string_lossy()
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
        .collect();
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
    let read = |id, path: &str, characters| {
        exchange(id, PAST, "Read", json!({"file_path": path}), characters)
    };
    let command = |id, command: &str, characters| {
        exchange(id, PAST, "Bash", json!({"command": command}), characters)
    };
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
    let totals =
        ["total_tokens", "tool_calls", "reads", "searches", "wasted_calls", "peak_context"]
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
    assert_eq!(
        sandbox.run("audit --since 2026-03-06 --format json").json()["totals"]["requests"],
        0
    );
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
    let echo = audit["hooks"]
        .as_array()
        .unwrap()
        .iter()
        .find(|hook| hook["name"] == "PostToolUse: echo")
        .unwrap();
    assert_eq!(
        *echo,
        json!({"name": "PostToolUse: echo", "runs": 1, "milliseconds": 7, "injected_characters": 98})
    );
}

#[test]
fn an_install_is_compared_with_the_time_before_it() {
    let sandbox = Sandbox::new();
    sandbox.run("install --guards");
    let read = |id, time, characters| {
        exchange(id, time, "Read", json!({"file_path": id.to_string()}), characters)
    };
    write_transcript(
        &sandbox,
        "a.jsonl",
        &(read(1, PAST, 40_000) + &read(2, "2999-01-01T00:00:00Z", 400)),
    );
    assert_has(&sandbox.run("audit").stdout, "~100 tokens for each tool call, ~10000 before");
}

#[test]
fn the_set_up_is_weighed_and_missing_data_earns_nothing() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("audit --format json").json()["score"], 35);
    let hooks = ["ollama run a --key sesame", "tsc"]
        .map(|command| json!({"type": "command", "command": command}));
    let settings = json!({"autoCompactWindow": 900_000, "taskOutputMaxChars": 1, "hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": hooks}]}});
    sandbox.write(".claude/settings.json", settings.to_string());
    sandbox.write("CLAUDE.md", "See @docs/guide.md, and not `@docs/other.md`.");
    sandbox.write("docs/guide.md", format!("@../CLAUDE.md {}", "word ".repeat(8_000)));
    sandbox.write("docs/other.md", "a");
    sandbox.write(
        ".claude/skills/deploy/SKILL.md",
        "---\r\nname: deploy\r\ndescription: >\r\n  Deploys the shop.\r\n---\r\n",
    );
    sandbox.write(
        ".claude/agents/scout.md",
        "---\nname: scout\ndescription: Looks.\ntools: Read, Grep\n---\n",
    );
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

fn actions(sandbox: &Sandbox) -> Vec<String> {
    let audit = sandbox.run("audit --format json").json();
    audit["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|change| change["action"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_setting_that_is_advised_makes_the_guard_step_in() {
    let cases = [
        ("Read", "composer.lock", 71_000, "large_reads = false"),
        ("Read", "composer.lock", 71_000, "large_file_kb = 100"),
        ("Read", "a.py", 18_000, ""),
        ("Read", "docs/plan.md", 40_000, ""),
        ("Bash", "a.json", 9_000, ""),
        ("Bash", "a.json", 29_000, "cat = false"),
    ];
    for (tool, path, size, config) in cases {
        let sandbox = Sandbox::new();
        sandbox.run("install --guards");
        sandbox.config(&format!("[guard]\n{config}"));
        let file = sandbox.write(path, "a = 1\n".repeat(size / 6));
        let (input, characters) = match tool {
            "Read" => (json!({"file_path": file}), size * 2),
            _ => (json!({"command": format!("cat {path}")}), size),
        };
        write_transcript(&sandbox, "a.jsonl", &exchange(1, PAST, tool, input.clone(), characters));
        assert_eq!(sandbox.agent("before").tool(tool, input.clone()).denial, "");
        let actions = actions(&sandbox);
        let advice = actions.iter().find_map(|action| action.split_once("under [guard]: "));
        sandbox.config(&format!(
            "[guard]\n{}",
            advice.unwrap_or_else(|| panic!("{path}: {actions:?}")).1
        ));
        assert_has(&sandbox.agent("after").tool(tool, input).denial, path);
    }
}

#[test]
fn no_setting_is_advised_that_would_change_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("install --guards");
    let read = |id, input| exchange(id, PAST, "Read", input, 80_000);
    let repeated = json!({"file_path": sandbox.write("composer.lock", "a\n".repeat(36_000))});
    let mut rows =
        read(1, repeated) + &read(2, json!({"file_path": "b.py", "offset": 9, "limit": 3_000}));
    rows.extend((3..13).map(|id| exchange(id, PAST, "Read", json!({"file_path": "c.py"}), 40)));
    write_transcript(&sandbox, "a.jsonl", &rows);
    sandbox.write("../managed/managed-settings.json", r#"{"bashOutputMaxChars": 90000}"#);
    sandbox.write(
        "../plugin/skills/deploy/SKILL.md",
        "---\nname: deploy\ndescription: Deploys the shop.\n---\n",
    );
    sandbox.write("../plugin/hooks/hooks.json", on_edit(&["ollama run theirs"]));
    let plugins = json!({"plugins": {"a@b": [{"installPath": sandbox.top.join("plugin")}]}});
    sandbox.write("../home/.claude/plugins/installed_plugins.json", plugins.to_string());
    sandbox.write(".claude/settings.json", r#"{"enabledPlugins": {"a@b": true}}"#);
    assert_eq!(sandbox.run("audit --format json").json()["setup"]["skills"][0]["name"], "deploy");
    let advised = actions(&sandbox);
    assert!(
        advised.len() == 3 && advised.iter().all(|action| action.starts_with("In CLAUDE.md")),
        "{advised:?}"
    );
    sandbox.write("../home/.claude/settings.json", on_edit(&["ollama run mine"]));
    assert!(actions(&sandbox).contains(&"codeanalyze install --replace --scope user".to_owned()));
}

#[test]
fn the_peak_is_one_pass_and_the_total_all_of_them() {
    let sandbox = Sandbox::new();
    let pass = json!({"type": "message", "input_tokens": 150_000});
    let usage = json!({"input_tokens": 300_000, "iterations": [pass, {"type": "advisor_message", "input_tokens": 9}, pass]});
    write_transcript(
        &sandbox,
        "a.jsonl",
        &json!({"type": "assistant", "message": {"usage": usage}}).to_string(),
    );
    let audit = sandbox.run("audit --format json").json();
    let figures = [
        &audit["totals"]["peak_context"],
        &audit["totals"]["total_tokens"],
        &audit["setup"]["assumed_window"],
    ];
    assert_eq!(figures, [150_000, 300_000, 200_000]);
}

#[test]
fn projects_that_share_a_transcript_folder_are_told_apart() {
    let sandbox = Sandbox::new();
    let (own, twin) = (sandbox.project.clone(), sandbox.top.join("my_projét"));
    let transcript = |first: usize, folders: &[&std::path::Path]| {
        let row = |(index, cwd)| {
            let message = json!({"id": format!("m{}", first + index), "usage": {"input_tokens": 1 << (first + index)}});
            format!("{}\n", json!({"type": "assistant", "cwd": cwd, "message": message}))
        };
        folders.iter().enumerate().map(row).collect::<String>()
    };
    write_transcript(
        &sandbox,
        "twin.jsonl",
        &transcript(0, &[&twin, &twin.join("src"), &sandbox.top]),
    );
    write_transcript(&sandbox, "twin/subagents/agent-a.jsonl", &transcript(3, &[&twin]));
    write_transcript(
        &sandbox,
        "own.jsonl",
        &transcript(4, &[&own, &own.join("src"), &sandbox.top, &twin]),
    );
    assert_eq!(sandbox.run("audit --format json").json()["totals"]["total_tokens"], 0b0111_0000);
    assert_eq!(
        sandbox.run("audit --all --format json").json()["totals"]["total_tokens"],
        0b1111_1111
    );
}
