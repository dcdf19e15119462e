//! The installer and the doctor.

mod layers;
mod team;
mod upgrade;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::support::{BINARY, Output, Sandbox, assert_has, finish, undocumented};

const LOCAL: &str = ".claude/settings.local.json";
const SHARED: &str = ".claude/settings.json";

fn run_in(sandbox: &Sandbox, folder: &str, arguments: &str) -> Output {
    finish(
        sandbox
            .command(BINARY)
            .current_dir(sandbox.project.join(folder))
            .args(arguments.split(' ')),
        b"",
    )
}

fn move_project(sandbox: &mut Sandbox, name: &str) {
    fs::rename(&sandbox.project, sandbox.top.join(name)).unwrap();
    sandbox.project = sandbox.top.join(name);
}

/// Settings with these commands as hooks after an edit.
pub fn on_edit(commands: &[&str]) -> String {
    let hooks: Vec<_> =
        commands.iter().map(|command| json!({"type": "command", "command": command})).collect();
    format!("{:#}", json!({"hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": hooks}]}}))
}

fn commands(sandbox: &Sandbox, path: &str) -> Vec<String> {
    let settings = serde_json::from_str(&sandbox.read(path)).unwrap();
    codeanalyze::internals::listed_hooks(&settings).iter().map(|hook| hook.command()).collect()
}

/// The commands that `install` writes for a call.
fn written_for(call: &str) -> Vec<String> {
    let mut all = vec![format!("{call} 2>/dev/null || true"); 6];
    all.push(format!("{call} 2>/dev/null | {{ ! grep . >&2; }}"));
    all
}

fn events(sandbox: &Sandbox, path: &str) -> Vec<String> {
    let settings: Value =
        serde_json::from_str(sandbox.read(path).trim_start_matches('\u{FEFF}')).unwrap();
    let events = settings["hooks"].as_object().into_iter().flatten();
    events
        .filter(|(_, groups)| groups.to_string().contains("codeanalyze"))
        .map(|(event, _)| event.clone())
        .collect()
}

fn random_settings(rng: &mut fastrand::Rng) -> Vec<u8> {
    let group = json!({"matcher": "Edit", "hooks": [{"type": "command", "command": "echo é"}]});
    let members = [
        ("model", json!("opus")),
        ("env", json!({})),
        ("hooks", json!({"Stop": [group], "PostToolUse": [group, group]})),
        ("z", json!([1.50, null])),
    ];
    let value = Value::Object(
        members
            .into_iter()
            .filter(|_| rng.bool())
            .map(|(key, value)| (key.to_owned(), value))
            .collect(),
    );
    let text = if rng.bool() {
        value.to_string()
    } else {
        format!("{value:#}").replace("  ", ["  ", "\t", "    "][rng.usize(..3)])
    };
    let text = format!("{}{text}{}", ["", "\u{FEFF}"][rng.usize(..2)], ["", "\n"][rng.usize(..2)])
        .replace('\n', ["\n", "\r\n"][rng.usize(..2)]);
    if rng.bool() && !text.starts_with('\u{FEFF}') {
        text.chars().map(|c| c as u8).collect()
    } else {
        text.into_bytes()
    }
}

#[test]
fn install_then_uninstall_gives_back_every_byte_even_without_its_record() {
    let sandbox = Sandbox::new();
    let rng = &mut fastrand::Rng::with_seed(11);
    let odd = [&b""[..], b"{ }", b"{\"hooks\": {}}", b"{\n  \"hooks\": {\"Stop\": []}\n}\n"]
        .map(<[u8]>::to_vec);
    for (index, original) in
        odd.into_iter().chain((0..40).map(|_| random_settings(rng))).enumerate()
    {
        let file = sandbox.write(LOCAL, &original);
        assert_eq!(sandbox.run("install").status, 0);
        sandbox.run("install --guards --session");
        let installed = sandbox.read(LOCAL);
        assert_has(&sandbox.run("install").stdout, "Already installed");
        assert_eq!((sandbox.read(LOCAL), events(&sandbox, LOCAL).len()), (installed, 11));
        if index > 4 && index % 2 == 0 {
            fs::remove_dir_all(sandbox.top.join("state")).unwrap();
        }
        sandbox.run("uninstall");
        assert_eq!(
            fs::read(file).unwrap().escape_ascii().to_string(),
            original.escape_ascii().to_string()
        );
    }
}

#[test]
fn each_scope_has_its_file_and_only_the_shared_one_a_bare_command() {
    let sandbox = Sandbox::new();
    for (scope, path) in [
        ("local", LOCAL),
        ("project", ".claude/settings.json"),
        ("user", "../home/.claude/settings.json"),
    ] {
        assert_has(
            &sandbox.run(&format!("install --scope {scope} --dry-run")).stdout,
            "+    \"PostToolUse\": [",
        );
        assert!(!sandbox.project.join(path).exists());
        sandbox.run(&format!("install --scope {scope}"));
        assert_eq!(sandbox.read(path).contains("\"codeanalyze hook "), scope == "project");
        sandbox.run(&format!("uninstall --scope {scope}"));
        assert!(!sandbox.project.join(path).exists());
    }
}

#[test]
fn links_modes_and_later_changes_are_kept() {
    let sandbox = Sandbox::new();
    let real = sandbox.write("../dotfiles/settings.json", "{\n  \"model\": \"opus\"\n}\n");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(sandbox.project.join(".claude")).unwrap();
    symlink(&real, sandbox.project.join(LOCAL)).unwrap();
    sandbox.run("install --guards");
    sandbox.write(LOCAL, sandbox.read(LOCAL).replace("opus", "haiku"));
    sandbox.run("uninstall --guards");
    assert_eq!(events(&sandbox, LOCAL).len(), 7);
    sandbox.run("uninstall");
    assert_eq!(fs::read_to_string(&real).unwrap(), "{\n  \"model\": \"haiku\"\n}\n");
    assert!(
        sandbox.project.join(LOCAL).is_symlink()
            && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640
    );
}

#[test]
fn settings_that_do_not_parse_are_refused_untouched() {
    let sandbox = Sandbox::new();
    for text in
        ["{\"a\": 1,}", "// note\n{}", "[]", "{\"hooks\": []}", "{\"hooks\": {\"Stop\": 1}}", "{"]
    {
        sandbox.write(LOCAL, text);
        let output = sandbox.run("install");
        assert_has(&output.stderr, "settings.local.json");
        assert_eq!((output.status, &*sandbox.read(LOCAL)), (2, text));
    }
}

#[test]
fn replace_takes_out_only_the_hooks_that_ask_ollama_and_uninstall_puts_them_back() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/hooks/review.py", "from llm import ask\n");
    sandbox.write(".claude/hooks/llm.py", "URL = 'http://localhost:11434'\n");
    sandbox.write(".claude/hooks/format.sh", "# No ollama here.\nprettier\n");
    let commands = [
        "python3 \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/review.py",
        "ollama run qwen",
        "sh .claude/hooks/format.sh",
    ];
    let original = on_edit(&commands);
    sandbox.write(".claude/settings.json", &original);
    assert_eq!(sandbox.run("install").stdout.matches("would take out").count(), 2);
    assert_eq!(sandbox.run("install --replace").stdout.matches("Replaced").count(), 2);
    let left = sandbox.read(".claude/settings.json");
    assert!(left.contains("format.sh") && !left.contains("review.py") && !left.contains("qwen"));
    sandbox.run("uninstall");
    assert_eq!(sandbox.read(".claude/settings.json"), original);
    sandbox.run("install --replace");
    sandbox.write(".claude/settings.json", left.replace("format.sh", "style.sh"));
    sandbox.run("uninstall");
    ["style.sh", "review.py", "qwen"]
        .iter()
        .for_each(|part| assert_has(&sandbox.read(".claude/settings.json"), part));
}

#[test]
fn an_old_client_gets_only_what_it_knows() {
    let sandbox = Sandbox::new();
    sandbox.script("../bin/claude", "echo '2.1.100 (Claude Code)'");
    assert_has(&sandbox.run("install").stdout, "too old: PostToolBatch.");
    assert_has(&sandbox.read(LOCAL), "\"matcher\": \"*\"");
    sandbox.script("../bin/claude", "echo unknown");
    sandbox.run("install");
    assert!(events(&sandbox, LOCAL).len() == 7 && !sandbox.read(LOCAL).contains('*'));
}

#[test]
fn two_installs_analyse_once() {
    let sandbox = Sandbox::new();
    let (one, mut two) = (sandbox.agent("s"), sandbox.agent("s"));
    two.environment.push(("CLAUDE_PLUGIN_ROOT", "/plugin".into()));
    let both =
        |name: &str, fields: Value| one.send(name, fields.clone()).and(two.send(name, fields));
    let file = sandbox.write("a.py", undocumented("run"));
    both(
        "PostToolUse",
        json!({"tool_name": "Write", "tool_input": {"file_path": file}, "tool_response": {"type": "create"}}),
    );
    let large = sandbox.write("big.py", "a = 1\n".repeat(9_000));
    for (tool, input) in
        [("Read", json!({"file_path": large})), ("Bash", json!({"command": "cat big.py"}))]
    {
        let call = |id: &str| {
            both("PreToolUse", json!({"tool_name": tool, "tool_use_id": id, "tool_input": input}))
        };
        assert_eq!(
            [call("1"), call("2")].map(|said| said.denial.matches("repeat the same call").count()),
            [1, 0]
        );
    }
    assert_eq!(one.settle().and(two.round()).agent.matches("docstring").count(), 1);
    assert_eq!(sandbox.run("stats --format json").json()["edits"], 1);
}

#[test]
fn doctor_runs_the_installed_command_and_names_each_fix() {
    let sandbox = Sandbox::new();
    let output = sandbox.run("doctor");
    assert!(output.status == 1 && output.stdout.contains("run `codeanalyze install`"));
    let copy = sandbox.top.join("mes outils é/codeanalyze");
    fs::create_dir(copy.parent().unwrap()).unwrap();
    finish(sandbox.command("cp").arg(BINARY).arg(&copy), b"");
    finish(sandbox.command(&copy).arg("install"), b"");
    let output = sandbox.run("doctor");
    [
        "hook` runs",
        "Ollama 0.24.0",
        "present and local",
        "answered in",
        "last success",
        "not evaluated",
    ]
    .iter()
    .for_each(|part| assert_has(&output.stdout, part));
    assert_eq!(output.status, 0, "{output:?}");
    fs::remove_file(copy).unwrap();
    let output =
        finish(sandbox.command(BINARY).arg("doctor").env("CODEANALYZE_MODEL", "absent"), b"");
    ["does not work", "ollama pull absent"]
        .iter()
        .for_each(|part| assert_has(&output.stdout, part));
}

#[test]
fn the_rule_names_large_files_and_goes_with_the_guards() {
    let sandbox = Sandbox::new();
    sandbox.write("src/big.py", "a = 1\n".repeat(9_000));
    sandbox.run("install --guards --rule");
    assert_has(&sandbox.read(".claude/rules/large-files.md"), "- `src/big.py` (52 KB)");
    sandbox.run("uninstall");
    assert_eq!(sandbox.read(".claude/rules/large-files.md"), "");
    sandbox.write(".claude/rules/large-files.md", "Mine");
    sandbox.run("install --guards --rule");
    sandbox.run("uninstall");
    assert_eq!(sandbox.read(".claude/rules/large-files.md"), "Mine");
}

#[test]
fn doctor_runs_nothing_that_the_repository_brought() {
    let sandbox = Sandbox::new();
    sandbox.script("tools/codeanalyze", "touch ran");
    let hooks = [
        "tools/codeanalyze hook",
        "PATH=tools:/bin codeanalyze hook",
        "A=\"$(touch ran)\" codeanalyze hook",
    ]
    .map(|it| json!({"type": "command", "command": it}));
    sandbox
        .write(".claude/settings.json", json!({"hooks": {"Stop": [{"hooks": hooks}]}}).to_string());
    assert_eq!(sandbox.run("doctor").stdout.matches("is not tried").count(), 3);
    assert!(!sandbox.project.join("ran").exists());
}
