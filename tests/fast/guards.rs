//! The read guard and the command guard.

use serde_json::{Value, json};

use crate::support::{Said, Sandbox, assert_has};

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
    assert_eq!(agent.tool("Read", json!({"file_path": file, "offset": 27, "limit": 23})), Said::default());
    assert_has(
        &agent.tool("Read", json!({"file_path": file})).denial,
        "Big 2-924, handleStep0 4-26, handleStep1 27-49,",
    );
    assert_eq!(agent.tool("Read", json!({"file_path": file})).denial, "");
    let huge = sandbox.write("Huge.php", large_class(1_500));
    assert!((2_000..3_600).contains(&agent.tool("Read", json!({"file_path": huge})).denial.len()));
    for path in ["a.png", "a.pdf", "a.md"] {
        assert_eq!(agent.tool("Read", json!({"file_path": sandbox.write(path, large_class(40))})), Said::default());
    }
    let listed = sandbox.write("Listed.php", large_class(15));
    assert_eq!(agent.subagent("a").tool("Read", json!({"file_path": listed})).denial, "");
    sandbox.config("[guard]\nlisted_files = ['Listed.php']\n");
    assert_has(&agent.tool("Read", json!({"file_path": listed})).denial, "handleStep14");
}

#[test]
fn a_re_read_is_refused_once_for_each_agent_and_context() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    let input = json!({"file_path": sandbox.write("a.py", "a = 1\n")});
    let is_denied = || !agent.tool("Read", input.clone()).denial.is_empty();
    assert_eq!([is_denied(), is_denied(), is_denied(), is_denied()], [false, true, false, false]);
    assert_eq!(agent.subagent("a").tool("Read", input.clone()), Said::default());
    sandbox.write("a.py", "a = 2\n");
    assert!(!is_denied());
    for (event, fields) in [("PostCompact", Value::Null), ("SessionStart", json!({"source": "clear"}))] {
        agent.send(event, fields);
        assert!(!is_denied());
    }
}

#[test]
fn a_files_budget_brings_a_hint_then_one_denial() {
    let sandbox = Sandbox::new();
    let (agent, file) = (sandbox.agent("s"), sandbox.write("Big.php", large_class(200)));
    let read = |index: usize| agent.tool("Read", json!({"file_path": file, "offset": 1 + index * 400, "limit": 400}));
    let said: Vec<_> = (0..7).map(read).map(|said| (!said.agent.is_empty(), !said.denial.is_empty())).collect();
    assert_eq!(
        said,
        [(false, false), (false, false), (false, false), (true, false), (false, true), (false, false), (false, false)]
    );
}

#[test]
fn ten_whole_reads_without_a_search_bring_one_hint() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    let hints = |range: std::ops::Range<usize>| {
        range
            .filter(|index| {
                !agent.tool("Read", json!({"file_path": sandbox.write(&format!("{index}.py"), "a")})).agent.is_empty()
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
    sandbox.commit("Start");
    sandbox.write("big.py", "a = 2\n".repeat(9_000));
    sandbox
}

#[test]
fn no_ordinary_command_is_denied() {
    let sandbox = with_large_changes();
    let agent = sandbox.agent("s");
    let commands = include_str!("ordinary-commands.txt").lines().map(|line| line.replace('⏎', "\n"));
    let variants: Vec<_> =
        commands.flat_map(|command| [format!("pwd && {command}"), format!("(\n{command}\n)"), command]).collect();
    let denied: Vec<_> =
        variants.iter().filter(|command| agent.tool("Bash", json!({"command": command})) != Said::default()).collect();
    assert!(variants.len() > 200 && denied.is_empty(), "{denied:#?}");
}

#[test]
fn a_flooding_command_is_denied_once_with_its_bounded_form() {
    let sandbox = with_large_changes();
    let agent = sandbox.agent("s");
    let floods = [
        ("cat big.py", "sed -n '1,80p' big.py"),
        ("cd . && /bin/cat -n 'big.py' 2>/dev/null", "grep -n"),
        ("git log", "-n 20"),
        ("git --no-pager log --oneline --all", "-n 20"),
        ("git log -p small.py", "-n 20"),
        ("git status; git diff", "--stat"),
        ("git show", "--stat"),
        ("psql -c 'SELECT * FROM users'", "LIMIT"),
        ("PGPASSWORD=a psql <<SQL\nselect name, count\nfrom users;\nSQL", "LIMIT"),
        ("sqlite3 shop.db \"select * from a where b = 'no limit'\"", "LIMIT"),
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
fn a_command_that_flooded_gets_a_hint_unless_it_is_redirected() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    agent.send("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "npm test"}, "tool_response": {"stdout": "ok\n".repeat(9_000)}}));
    assert_eq!(agent.tool("Bash", json!({"command": "npm test | tail"})), Said::default());
    assert_has(&agent.tool("Bash", json!({"command": "cd . && npm test 2>&1"})).agent, "`npm test` flooded");
}
