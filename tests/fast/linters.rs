//! The project's own checkers.

use crate::support::{Sandbox, assert_has};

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
    sandbox.write("b.js", "BAD_other;\nBAD_caused;\n");
    agent.edit("a.js", "go();\nBAD_old;\nBAD_new;\n");
    assert_eq!(agent.settle().agent, "codeanalyze b.js\n2 lint: check: BAD_caused;");
}

#[test]
fn a_linter_that_hangs_or_fails_is_an_error_and_not_a_clean_result() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", "a;\n");
    let commands = [
        ("['sleep', '60']", "did not finish in 1 s"),
        ("['false']", "it failed"),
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
