//! What an install means for colleagues, and for the user's own entries.

use std::fs;

use serde_json::{Value, json};

use super::{LOCAL, SHARED, commands, move_project, on_edit, run_in, written_for};
use crate::support::{BINARY, Sandbox, assert_has, finish};

fn untracked(sandbox: &Sandbox, folder: &str) -> String {
    finish(sandbox.command("git").args(["-C", folder, "status", "--porcelain", "-uall"]), b"")
        .stdout
}

#[test]
fn the_command_exits_0_in_silence_without_the_program_and_answers_with_it() {
    let sandbox = Sandbox::new();
    sandbox.run("install --scope project --guards");
    let command = commands(&sandbox, SHARED).remove(0);
    let input = json!({"file_path": sandbox.write("big.py", "a = 1\n".repeat(9_000))});
    let event = json!({"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Read", "tool_input": input});
    let run = |shell: &str| {
        let mut hook = sandbox.command(shell);
        finish(
            hook.args(["-c", &command]).env("PATH", sandbox.top.join("bin")),
            event.to_string().as_bytes(),
        )
    };
    for shell in ["/bin/sh", "/bin/bash"] {
        let output = run(shell);
        assert_eq!((output.status, &*output.stdout, &*output.stderr), (0, "", ""));
    }
    let doctor =
        || finish(sandbox.command(BINARY).arg("doctor").env("PATH", sandbox.top.join("bin")), b"");
    assert_has(&doctor().stdout, "FAIL  hook      `codeanalyze hook` does not work");
    std::os::unix::fs::symlink(BINARY, sandbox.top.join("bin/codeanalyze")).unwrap();
    assert_has(&run("/bin/sh").stdout, "\"deny\"");
    assert_eq!(doctor().status, 0);
}

#[test]
fn local_settings_are_kept_out_of_commits_until_uninstall() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/info/exclude", "*.log");
    sandbox.write("a [b]*/.claude/settings.json", "{}");
    sandbox.commit("Start");
    sandbox.run("install --dry-run");
    assert_eq!(sandbox.read(".git/info/exclude"), "*.log");
    for folder in ["a [b]*", "."] {
        run_in(&sandbox, folder, "install");
        run_in(&sandbox, folder, "install --guards");
        assert!(sandbox.project.join(folder).join(LOCAL).exists());
        assert_eq!(untracked(&sandbox, "."), "");
        run_in(&sandbox, folder, "uninstall");
        assert_eq!(sandbox.read(".git/info/exclude"), "*.log");
    }
    sandbox.write(".gitignore", "*.local.json\n");
    sandbox.run("install");
    assert_eq!(sandbox.read(".git/info/exclude"), "*.log");
}

#[test]
fn each_worktree_keeps_its_own_exclusion() {
    let sandbox = Sandbox::new();
    sandbox.commit("Start");
    for folder in ["../one", "../two"] {
        sandbox.git(&["worktree", "add", "-q", folder]);
        run_in(&sandbox, folder, "install");
    }
    run_in(&sandbox, "../one", "uninstall");
    assert!(sandbox.top.join("two").join(LOCAL).exists());
    assert_eq!(untracked(&sandbox, "../two"), "");
}

#[test]
fn local_settings_that_are_committed_get_no_absolute_path() {
    let sandbox = Sandbox::new();
    sandbox.write(LOCAL, "{}");
    sandbox.commit("Start");
    assert_has(&sandbox.run("install").stdout, "is tracked by git");
    assert!(commands(&sandbox, LOCAL)[0].starts_with("codeanalyze hook"));
}

#[test]
fn replace_leaves_colleagues_with_a_hook() {
    let sandbox = Sandbox::new();
    let original = on_edit(&["ollama run qwen"]);
    sandbox.write(SHARED, &original);
    assert_has(
        &sandbox.run("install --replace --guards").stdout,
        "gives your colleagues codeanalyze",
    );
    assert_eq!(commands(&sandbox, SHARED), written_for("codeanalyze hook"));
    assert_has(&sandbox.run("install --replace").stdout, "Already installed");
    sandbox.run("uninstall");
    assert_eq!(sandbox.read(SHARED), original);

    // Once the shared install has been asked for, it no longer goes with the local one.
    for step in ["install --replace", "install --scope project", "uninstall"] {
        sandbox.run(step);
    }
    assert_eq!(commands(&sandbox, SHARED).len(), 7);
    sandbox.run("uninstall --scope project");
    assert_eq!(sandbox.read(SHARED), original);

    let unrelated = on_edit(&["prettier --write ."]);
    sandbox.write(SHARED, &unrelated);
    sandbox.run("install --replace");
    assert_eq!(sandbox.read(SHARED), unrelated);
}

#[test]
fn only_hooks_that_ask_ollama_are_replaced() {
    let sandbox = Sandbox::new();
    let scripts = [
        (
            "hooks/lib.sh",
            "HOST=${OLLAMA_HOST:-localhost:11434}\nask() { curl -s \"$HOST/api/generate\" -d @-; }\n",
        ),
        (
            "hooks/review.sh",
            "#!/bin/bash\nsource \"$(dirname \"$0\")/lib.sh\"\nanswer=\"$(jq . | ask)\"\n",
        ),
        ("hooks/name.mjs", "import { ask } from './lib/model.mjs';\n"),
        ("hooks/lib/model.mjs", "import { Ollama } from 'ollama';\n"),
        ("hooks/docs.py", "import subprocess\nsubprocess.run(['ollama', 'run', MODEL])\n"),
        ("hooks/translate.php", "<?php require __DIR__ . '/client.php';\n"),
        ("hooks/client.php", "<?php $url = getenv('OLLAMA_HOST') . '/api/chat';\n"),
        ("hooks/up.py", "import requests\nrequests.get('http://localhost:11434/api/tags')\n"),
        ("hooks/tests.sh", "pytest tests/test_model.py\necho 'ollama run is not needed'\n"),
        ("hooks/lint.py", "import subprocess\nsubprocess.run(['ruff', 'src/ollama_client.py'])\n"),
        (
            "hooks/port.py",
            "import socket\nsocket.create_connection(('localhost', 11434))\nprint('no word from ollama')\n",
        ),
        (
            "hooks/format.py",
            "\"\"\"Took over from\nollama run qwen.\n\"\"\"\nimport subprocess\nsubprocess.run('black')\n",
        ),
        ("tests/test_model.py", "import ollama\n"),
        (
            "package.json",
            r#"{"scripts": {"review": "node hooks/name.mjs", "lint:ollama": "eslint ollama"}}"#,
        ),
    ];
    for (path, text) in scripts {
        sandbox.write(path, text);
    }
    let asking = [
        "\"$CLAUDE_PROJECT_DIR\"/hooks/review.sh",
        "cd hooks && timeout 30 node name.mjs",
        "uv run python hooks/docs.py",
        "php ${CLAUDE_PROJECT_DIR}/hooks/translate.php",
        "npm run --silent review",
        "uv run --with rich \"$CLAUDE_PROJECT_DIR/hooks/docs.py\"",
        "\"$PYTHON\" hooks/docs.py",
        "\"${OLLAMA_BIN}\" run qwen",
        "jq -r .tool_input.content | /usr/local/bin/ollama run qwen",
        "docker exec -i models ollama run qwen",
        "curl -s localhost:11434/v1/chat/completions -d @-",
        "bash -c 'cat | ollama run qwen'",
        "python3 -c 'import ollama; print(ollama.chat())'",
    ];
    let innocent = [
        "npm test --prefix packages/ollama-client",
        "npm run lint:ollama",
        "pytest tests/test_model.py",
        "python3 -m pytest tests/test_model.py",
        "ruff check hooks/docs.py",
        "node --check hooks/name.mjs",
        "sh hooks/tests.sh",
        "python3 hooks/lint.py",
        "python3 hooks/up.py",
        "python3 hooks/port.py",
        "python3 hooks/format.py",
        "curl -sf localhost:11434/api/version",
        "OLLAMA_HOST=localhost:11434 cargo check -p ollama",
        "ollama list",
        "grep -r 'ollama run' docs",
    ];
    sandbox.write(LOCAL, on_edit(&[&asking[..], &innocent].concat()));
    sandbox.run("install --replace");
    let mut left = commands(&sandbox, LOCAL);
    left.retain(|command| !command.contains("codeanalyze"));
    assert_eq!(left, innocent);
}

#[test]
fn a_hook_that_does_other_work_is_named_and_left() {
    let sandbox = Sandbox::new();
    let scripts = [
        (
            "review.sh",
            "f=$(jq -r .file)\n[ -f \"$f\" ] || exit 0\ngit diff \"$f\" | head -99 | ollama run qwen\n",
        ),
        ("post.sh", "npx prettier --write .\nnpm test\nollama run qwen review\n"),
        ("manage.py", "import sys\nfrom app import run\nrun(sys.argv)\n"),
        ("ask.py", "import subprocess\nfrom app import review\nreview('make it short')\n"),
        (
            "app.py",
            "import ollama\ndef run(a): pass\ndef chat():\n    ollama.chat()\ndef review():\n    chat()\n",
        ),
        ("scripts/gen.js", "const {schema}=require(\"../llm.js\");console.log(schema)\n"),
        (
            "llm.js",
            "exports.schema={};exports.ask=()=>fetch(\"http://localhost:11434/api/chat\")\n",
        ),
        (
            "both.py",
            "import ollama, subprocess\nsubprocess.run(['ruff', 'format'])\nollama.chat()\n",
        ),
    ];
    for (path, text) in scripts {
        sandbox.write(path, text);
    }
    let kept = [
        ("python3 manage.py check", "`manage.py` may do other work"),
        ("node scripts/gen.js", "`gen.js` may do other work"),
        ("npx prettier --write . && sh review.sh", "it also runs `prettier --write .`"),
        ("sh post.sh", "it also runs `prettier --write .`"),
        ("npm test; ollama run qwen", "it also runs `npm test`"),
        ("python3 -m pytest && python3 ask.py", "it also runs `python3 -m pytest`"),
        ("sh review.sh; git add -A", "it also runs `git add -A`"),
        ("python3 both.py", "it also runs `ruff`"),
    ];
    let staying = kept.map(|(command, _)| command);
    sandbox.write(LOCAL, on_edit(&[&staying[..], &["sh review.sh", "python3 ask.py"]].concat()));
    let said = sandbox.run("install --replace").stdout;
    for (command, reason) in kept {
        let line =
            said.lines().find(|line| line.starts_with(&format!("Left in place: {command} (")));
        assert_has(line.expect(command), reason);
    }
    let mut left = commands(&sandbox, LOCAL);
    left.retain(|command| !command.contains("codeanalyze"));
    assert_eq!(left, staying);
    assert_has(
        &sandbox.run("doctor").stdout,
        "`--replace` leaves it, since it also runs `npm test`",
    );
}

#[test]
fn what_the_user_gave_the_drop_in_stays() {
    let entry = |rule: &str| json!({"type": "command", "command": "codeanalyze hook", "timeout": 7, "if": rule, "statusMessage": "Looking"});
    let prettier = json!({"type": "command", "command": "prettier"});
    for matcher in ["Edit|Write", "Edit|Write|Bash|NotebookEdit"] {
        let sandbox = Sandbox::new();
        let group = json!({"matcher": matcher, "hooks": [entry("Edit(*.py)"), prettier, entry("Write(*.py)")]});
        sandbox.write(
            SHARED,
            format!("{:#}", json!({"model": "opus", "hooks": {"PostToolUse": [group]}})),
        );
        sandbox.run("install --scope project");
        assert_has(&sandbox.run("install --scope project").stdout, "Already installed");
        let settings: Value = serde_json::from_str(&sandbox.read(SHARED)).unwrap();
        let mut rules = Vec::new();
        for hook in codeanalyze::internals::listed_hooks(&settings)
            .iter()
            .filter(|hook| hook.event == "PostToolUse")
        {
            if hook.entry == prettier {
                assert_eq!(hook.matcher.as_deref(), Some(matcher));
                continue;
            }
            assert!(hook.fires_on("Bash") && hook.command().ends_with("|| true"));
            assert_eq!(
                (&hook.entry["timeout"], &hook.entry["statusMessage"]),
                (&json!(7), &json!("Looking"))
            );
            rules.push(hook.entry["if"].as_str().unwrap().to_owned());
        }
        rules.sort();
        assert_eq!(rules, ["Edit(*.py)", "Write(*.py)"]);
        sandbox.write(SHARED, sandbox.read(SHARED).replace("opus", "haiku"));
        let said = sandbox.run("uninstall --scope project").stdout;
        assert_has(&said, "keeps 2 hooks of codeanalyze from before the install");
        assert!(!said.contains("uninstall"), "{said}");
        assert_eq!(
            commands(&sandbox, SHARED),
            ["prettier", "codeanalyze hook", "codeanalyze hook"]
        );
        assert_eq!(sandbox.read(SHARED).matches("Looking").count(), 2);
    }
}

#[test]
fn an_entry_with_args_becomes_one_command() {
    let sandbox = Sandbox::new();
    let entry = json!({"type": "command", "command": "${CLAUDE_PROJECT_DIR}/my tools/codeanalyze", "args": ["hook", "--wait"]});
    sandbox.write(
        SHARED,
        json!({"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [entry]}]}}).to_string(),
    );
    sandbox.run("install --scope project");
    let expected = "\"${CLAUDE_PROJECT_DIR}\"'/my tools/codeanalyze' hook --wait";
    assert_eq!(commands(&sandbox, SHARED), written_for(expected));
    assert!(!sandbox.read(SHARED).contains("args"));
}

#[test]
fn replaced_hooks_come_back_after_the_project_has_moved() {
    let mut sandbox = Sandbox::new();
    let original = on_edit(&["ollama run qwen"]);
    sandbox.write(SHARED, &original);
    sandbox.write(LOCAL, on_edit(&["ollama run mine"]));
    sandbox.run("install --replace --guards");
    move_project(&mut sandbox, "second");
    sandbox.run("uninstall --guards");
    move_project(&mut sandbox, "third");
    sandbox.write(LOCAL, sandbox.read(LOCAL).replacen('{', "{\"model\": \"opus\",", 1));
    assert_has(&sandbox.run("uninstall").stdout, "The project was moved");
    assert_eq!(
        (sandbox.read(SHARED), commands(&sandbox, LOCAL)),
        (original, vec!["ollama run mine".to_owned()])
    );
    assert_eq!(fs::read_dir(sandbox.top.join("state/installs")).unwrap().count(), 0);
}

#[test]
fn a_copy_gets_the_hooks_back_only_if_it_is_surely_the_same_project() {
    for (copy, is_same) in [("disk/my projét", true), ("disk/another", false)] {
        let mut sandbox = Sandbox::new();
        sandbox.write(SHARED, on_edit(&["ollama run qwen"]));
        sandbox.run("install --replace --scope project");
        let installed = sandbox.read(SHARED);
        let old = std::mem::replace(&mut sandbox.project, sandbox.top.join(copy));
        sandbox.write(SHARED, installed);
        fs::remove_dir_all(old).unwrap();
        let said = sandbox.run("uninstall --scope project").stdout;
        assert_eq!(sandbox.read(SHARED).contains("ollama run qwen"), is_same);
        assert_eq!(
            said.contains("add again: PostToolUse on Edit|Write: ollama run qwen"),
            !is_same,
            "{said}"
        );
    }
}
