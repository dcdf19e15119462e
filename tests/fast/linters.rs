//! The project's own checkers.

use crate::support::{BINARY, Sandbox, assert_has, wait_for};

/// Complains of each line with `BAD` in the files that it is given, and counts its runs.
fn with_linter(arguments: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.script("check.sh", "echo >>../runs\n! grep -Hn BAD \"$@\"");
    sandbox.config(&format!("[[linter]]\nname = 'check'\ncommand = ['./check.sh', {arguments}]\nfiles = ['*.js']\n"));
    sandbox
}

#[test]
fn a_repositorys_command_runs_only_while_it_is_trusted() {
    let sandbox = with_linter("'{files}'");
    sandbox.write("-a $(touch x).js", "BAD;\n");
    assert_has(&sandbox.run("--no-model .").stderr, "codeanalyze trust");
    let agent = sandbox.agent("s");
    let said = agent.edit("b.js", "b;").and(agent.settle()).and(agent.edit("b.js", "c;")).and(agent.settle());
    assert_eq!((said.user.matches("codeanalyze trust").count(), &*sandbox.read("../runs")), (1, ""));
    assert_has(&sandbox.run("trust").stdout, "./check.sh {files}");
    assert_eq!(sandbox.findings("--no-model ."), ["-a $(touch x).js:1 lint"]);
    sandbox.script("check.sh", "touch x");
    assert_has(&sandbox.run("--no-model .").stderr, "codeanalyze trust");
    assert_eq!(sandbox.run("--no-model .").status, 2);
    assert!(!sandbox.project.join("x").exists());
}

#[test]
fn a_burst_runs_it_once_and_only_news_is_reported() {
    let sandbox = with_linter("'a.js', 'b.js'");
    sandbox.run("trust");
    sandbox.write("a.js", "BAD_old;\n");
    sandbox.write("b.js", "BAD_other;\n");
    let agent = sandbox.agent("s");
    for text in ["BAD_old;\nBAD_passing;\n", "BAD_old;\ngo(;\n", "BAD_old;\nBAD_new;\n"] {
        agent.edit("a.js", text);
    }
    assert_eq!(
        (&*agent.settle().agent, &*sandbox.read("../runs")),
        ("codeanalyze a.js\n2 lint: check: BAD_new;", "\n")
    );
    sandbox.write("b.js", "BAD_other;\nBAD_pulled;\n");
    agent.edit("a.js", "go();\nBAD_old;\nBAD_new;\n");
    assert_eq!(agent.settle().agent, "");
}

#[test]
fn a_linter_that_hangs_or_fails_is_an_error_and_not_a_clean_result() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", "a;\n");
    let commands = [
        ("['sleep', '60']", "did not finish in 1 s"),
        ("['false']", "it failed"),
        ("['sh', '-c', 'echo a.js:1: one; kill -9 $$']", "was cut short"),
        ("['sh', '-c', 'echo a.js:1: one; exit 137']", "was cut short"),
        ("['nonesuch']", "no such file"),
        ("['sh', '-c', 'a {files}']", "whole arguments"),
    ];
    for (command, cause) in commands {
        sandbox.user_config(&format!("[[linter]]\ncommand = {command}\nfiles = ['*.js']\ntimeout_seconds = 1\n"));
        let output = sandbox.run("--no-model a.js");
        assert_has(&output.stderr, cause);
        assert_eq!(output.status, 2);
    }
}

#[test]
fn it_gets_the_files_that_it_names_whatever_they_hold_and_the_model_does_not() {
    let sandbox = with_linter("'{files}'");
    sandbox.config("[[linter]]\nname = 'check'\ncommand = ['./check.sh', '{files}']\nfiles = ['*.js', '*.css', 'Dockerfile', 'src/']\n");
    sandbox.run("trust");
    ["A.JS", "a.css", "Dockerfile", "b.md", "src/c.md"].iter().for_each(|path| _ = sandbox.write(path, "BAD;\n"));
    assert_eq!(sandbox.findings("--no-model ."), ["A.JS:1 lint", "Dockerfile:1 lint", "a.css:1 lint"]);
    sandbox.write("b.css", "BAD; /* codeanalyze: ignore[lint] */\n");
    assert_eq!(sandbox.findings("a.css b.css b.md"), ["a.css:1 lint"]);
    assert_eq!(sandbox.findings("--no-model a.css ."), ["a.css:1 lint", "A.JS:1 lint", "Dockerfile:1 lint"]);
    let agent = sandbox.agent("s");
    agent.edit("b.md", "BAD_prose\n");
    agent.edit("a.css", "BAD;\nBAD_new;\n");
    assert_eq!(
        (&*agent.settle().agent, sandbox.server.calls().len()),
        ("codeanalyze a.css\n2 lint: check: BAD_new;", 0)
    );
    assert_has(&sandbox.run_with("--no-model - --stdin-filename A.JS", b"a;").stderr, "skipped: its linters");
}

#[test]
fn ctrl_c_ends_it_too() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", "a;\n");
    sandbox.script("check.sh", "trap 'echo yes >../ended; exit' INT\necho yes >../started\nsleep 60");
    sandbox.user_config("[[linter]]\ncommand = ['./check.sh']\nfiles = ['*.js']\n");
    let mut command = sandbox.command(BINARY);
    // SAFETY: `signal` is safe between fork and exec. A test run in the background would hand down "ignore".
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || Ok(_ = libc::signal(libc::SIGINT, libc::SIG_DFL)))
    };
    let mut scan = command.args(["--no-model", "a.js"]).spawn().unwrap();
    wait_for("the linter", || !sandbox.read("../started").is_empty());
    std::thread::sleep(std::time::Duration::from_millis(200));
    // SAFETY: it only sends a signal, to this test's own child.
    unsafe { libc::kill(scan.id() as i32, libc::SIGINT) };
    assert!(!scan.wait().unwrap().success());
    wait_for("the linter's end", || !sandbox.read("../ended").is_empty());
}
