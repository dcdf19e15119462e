//! The read guard and the command guard.

mod rereads;

use serde_json::json;

use crate::support::{Said, Sandbox, assert_has, finish};

fn large_class(methods: usize) -> String {
    let method = |index| {
        format!(
            "    public function handleStep{index}(): int\n    {{\n{}    }}\n",
            "        $total = $this->add($total, $line);\n".repeat(20)
        )
    };
    format!("<?php\nclass Big\n{{\n{}}}\n", (0..methods).map(method).collect::<String>())
}

#[test]
fn a_whole_read_of_a_large_file_gets_its_outline_once() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    let file = sandbox.write("Big.php", large_class(40));
    assert_eq!(
        agent.tool("Read", json!({"file_path": file, "offset": 27, "limit": 23})),
        Said::default()
    );
    assert_has(
        &agent.tool("Read", json!({"file_path": file})).denial,
        "Big 2-924, handleStep0 4-26, handleStep1 27-49,",
    );
    assert_eq!(agent.tool("Read", json!({"file_path": file})).denial, "");
    let huge = sandbox.write(
        "many.py",
        (0..1_500).map(|index| format!("def step_{index}(): pass\n")).collect::<String>(),
    );
    assert!((2_000..3_600).contains(&agent.tool("Read", json!({"file_path": huge})).denial.len()));
    for path in ["a.png", "a.pdf", "a.md"] {
        assert_eq!(
            agent.tool("Read", json!({"file_path": sandbox.write(path, large_class(40))})),
            Said::default()
        );
    }
    let listed = sandbox.write("Listed.php", large_class(15));
    assert_eq!(agent.subagent("a").tool("Read", json!({"file_path": listed})).denial, "");
    sandbox.config("[guard]\nlisted_files = ['Listed.php']\n");
    assert_has(&agent.tool("Read", json!({"file_path": listed})).denial, "handleStep14");
}

#[test]
fn large_data_and_lock_files_are_guarded_and_prose_if_it_is_listed() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    let denial = |path: &str, text: &str| {
        agent.tool("Read", json!({"file_path": sandbox.write(path, text)})).denial
    };
    let data = "\"name\": \"value\",\n".repeat(4_300);
    for path in [
        "composer.lock",
        "package-lock.json",
        "dump.csv",
        "app.log",
        "go.sum",
        "Makefile",
        "secrets.py",
    ] {
        assert_has(&denial(path, &data), &format!("{path} has 4300 lines (71 KB). Read the part"));
        assert_eq!(denial(path, &data), "");
    }
    assert_has(&denial("app.min.js", &"a();".repeat(9_000)), "has 1 line (35 KB)");
    assert_has(&denial("huge.json", &data.repeat(70)), "huge.json is 4997 KB");
    assert_eq!(
        denial("plan.md", &data) + &denial("notes.ipynb", &data) + &denial("small.json", "{}"),
        ""
    );
    sandbox.config("[guard]\nlisted_files = ['*.md']\n");
    assert_has(&denial("plan.md", &data), "71 KB");
    sandbox.config("[guard]\nlarge_reads = false\n");
    assert_eq!(denial("yarn.lock", &data), "");
}

#[test]
fn parallel_reads_beside_a_huge_one_bring_no_notice() {
    let sandbox = Sandbox::new();
    let mut files = vec![
        sandbox.write("Huge.php", large_class(1_700)),
        sandbox.write("a.py", "# a\n".repeat(400_000)),
    ];
    files.extend((0..4).map(|index| sandbox.write(&format!("{index}.py"), "a = 1\n")));
    let read = |file| sandbox.agent("s").tool("Read", json!({"file_path": file}));
    let said: Vec<_> = std::thread::scope(|scope| {
        let reads: Vec<_> = files.iter().map(|file| scope.spawn(move || read(file))).collect();
        reads.into_iter().map(|read| read.join().unwrap()).collect()
    });
    assert!(said.iter().all(|said| said.user.is_empty()), "{said:?}");
    assert_has(&said[0].denial, "Huge.php has 39104 lines");
}

#[test]
fn git_runs_with_no_lock_held_and_is_ended_if_it_hangs() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.tool("Grep", json!({}));
    let folder = std::fs::read_dir(sandbox.top.join("state/guards"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    // The lock is taken before the hook starts. A git that ran under it would never start.
    let lock = std::fs::File::open(folder).unwrap();
    lock.lock().unwrap();
    sandbox.script("../bin/git", "echo $$ >../git-id\nexec sleep 600");
    assert_eq!(agent.tool("Bash", json!({"command": "git diff"})), Said::default());
    let id = sandbox.read("../git-id");
    assert!(!id.is_empty());
    assert_ne!(finish(sandbox.command("ps").args(["-p", id.trim()]), b"").status, 0);
}

#[test]
fn a_files_budget_brings_a_hint_then_one_denial() {
    let sandbox = Sandbox::new();
    let (agent, file) = (sandbox.agent("s"), sandbox.write("Big.php", large_class(200)));
    let read = |index: usize| {
        agent.tool("Read", json!({"file_path": file, "offset": 1 + index * 400, "limit": 400}))
    };
    let said: Vec<_> =
        (0..7).map(read).map(|said| (!said.agent.is_empty(), !said.denial.is_empty())).collect();
    assert_eq!(
        said,
        [
            (false, false),
            (false, false),
            (false, false),
            (true, false),
            (false, true),
            (false, false),
            (false, false)
        ]
    );
}

#[test]
fn ten_whole_reads_without_a_search_bring_one_hint() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    let hints = |range: std::ops::Range<usize>| {
        range
            .filter(|index| {
                !agent
                    .tool("Read", json!({"file_path": sandbox.write(&format!("{index}.py"), "a")}))
                    .agent
                    .is_empty()
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(hints(0..9), [0; 0]);
    agent.tool("Bash", json!({"command": "cd src && rg total | head"}));
    assert_eq!(hints(9..40), [18]);
}

fn with_large_changes() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("big.py", "a = 1\n".repeat(9_000));
    sandbox.write("small.py", "a = 1\n");
    sandbox.write("small.db", [0; 8_192]);
    sandbox.commit("Start");
    sandbox.write("big.py", "a = 2\n".repeat(9_000));
    sandbox
}

#[test]
fn no_ordinary_command_is_denied() {
    let sandbox = with_large_changes();
    let agent = sandbox.agent("s");
    let commands =
        include_str!("ordinary-commands.txt").lines().map(|line| line.replace('⏎', "\n"));
    let variants: Vec<_> = commands
        .flat_map(|command| [format!("pwd && {command}"), format!("(\n{command}\n)"), command])
        .collect();
    let denied: Vec<_> = variants
        .iter()
        .filter(|command| agent.tool("Bash", json!({"command": command})) != Said::default())
        .collect();
    assert!(variants.len() > 200 && denied.is_empty(), "{denied:#?}");
}

#[test]
fn a_flooding_command_is_denied_once_with_its_bounded_form() {
    let sandbox = with_large_changes();
    let agent = sandbox.agent("s");
    let floods = [
        ("cat big.py", "sed -n '1,80p' big.py"),
        ("cd . && /bin/cat -n 'big.py' 2>/dev/null", "grep -n"),
        ("git log -p big.py", "-n 20"),
        ("git status; git diff", "--stat"),
        ("git show", "--stat"),
        ("psql -c 'SELECT * FROM users'", "LIMIT"),
        ("PGPASSWORD=a psql <<SQL\nselect name, count\nfrom users;\nSQL", "LIMIT"),
        ("sqlite3 shop.db \"select 'no limit', b from a order by 1\"", "LIMIT"),
        ("psql -c 'SELECT * FROM public.a JOIN b ON a.id = b.a_id'", "LIMIT"),
        ("docker exec -i mysql mysql -e \"SELECT id FROM users\"", "LIMIT"),
        ("docker compose exec -T db psql -U app -c 'SELECT * FROM users'", "LIMIT"),
    ];
    for (command, advice) in floods {
        let denial = agent.tool("Bash", json!({"command": command})).denial;
        assert!(denial.contains(advice), "{command}: {denial}");
        assert_eq!(agent.tool("Bash", json!({"command": command})), Said::default());
    }
    sandbox.config("[guard]\ncat = false\nsearch_tools = true\n");
    assert_eq!(agent.tool("Bash", json!({"command": "cat ./big.py"})), Said::default());
    assert_has(&agent.tool("Bash", json!({"command": "grep -r a ."})).denial, "Grep tool");
}

#[test]
fn a_log_is_denied_only_if_it_is_long_and_has_no_count_or_date() {
    let sandbox = with_large_changes();
    let agent = sandbox.agent("s");
    let denial = |command: &str| agent.tool("Bash", json!({"command": command})).denial;
    let logs =
        ["git log", "git --no-pager log --oneline --all", "git -C . log --format=%s --stat main"];
    assert_eq!(logs.map(denial), ["", "", ""]);
    sandbox.commit(&"A long story. ".repeat(2_000));
    for log in logs {
        assert_has(&denial(log), "prints more than 20 KB. Bound it");
    }
    for rest in [
        "--until=2999-01-01",
        "--before tomorrow",
        "--since=1.year",
        "-9",
        "--format=%h",
        "--output=out.txt",
    ] {
        assert_eq!(denial(&format!("git log {rest}")), "");
    }
    assert!(!sandbox.project.join("out.txt").exists());
}

#[test]
fn a_command_that_flooded_gets_a_hint_unless_it_is_redirected() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.send("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "npm test"}, "tool_response": {"stdout": "ok\n".repeat(9_000)}}));
    assert_eq!(agent.tool("Bash", json!({"command": "npm test | tail"})), Said::default());
    assert_has(
        &agent.tool("Bash", json!({"command": "cd . && npm test 2>&1"})).agent,
        "`npm test` flooded",
    );
}
