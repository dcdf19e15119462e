//! The project's own checkers.

use crate::support::{BINARY, Said, Sandbox, assert_has, wait_for};

/// Complains of each line with `BAD` in the files that it is given, and counts its runs.
fn with_linter(arguments: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.script("check.sh", "echo >>../runs\n! grep -Hn BAD \"$@\"");
    sandbox.config(&format!(
        "[[linter]]\nname = 'check'\ncommand = ['./check.sh', {arguments}]\nfiles = ['*.js']\n"
    ));
    sandbox
}

#[test]
fn a_repositorys_command_runs_only_while_it_is_trusted() {
    let sandbox = with_linter("'{files}'");
    sandbox.write("-a $(touch x).js", "BAD;\n");
    assert_has(&sandbox.run("--no-model .").stderr, "codeanalyze trust");
    let agent = sandbox.agent("s");
    let said = agent
        .edit("b.js", "b;")
        .and(agent.settle())
        .and(agent.edit("b.js", "c;"))
        .and(agent.settle());
    assert_eq!(
        (said.user.matches("codeanalyze trust").count(), &*sandbox.read("../runs")),
        (1, "")
    );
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
        sandbox.user_config(&format!(
            "[[linter]]\ncommand = {command}\nfiles = ['*.js']\ntimeout_seconds = 1\n"
        ));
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
    ["A.JS", "a.css", "Dockerfile", "b.md", "src/c.md"]
        .iter()
        .for_each(|path| _ = sandbox.write(path, "BAD;\n"));
    assert_eq!(
        sandbox.findings("--no-model ."),
        ["A.JS:1 lint", "Dockerfile:1 lint", "a.css:1 lint"]
    );
    sandbox.write("b.css", "BAD; /* codeanalyze: ignore[lint] */\n");
    assert_eq!(sandbox.findings("a.css b.css b.md"), ["a.css:1 lint"]);
    assert_eq!(
        sandbox.findings("--no-model a.css ."),
        ["a.css:1 lint", "A.JS:1 lint", "Dockerfile:1 lint"]
    );
    let agent = sandbox.agent("s");
    agent.edit("b.md", "BAD_prose\n");
    agent.edit("a.css", "BAD;\nBAD_new;\n");
    assert_eq!(
        (&*agent.settle().agent, sandbox.server.calls().len()),
        ("codeanalyze a.css\n2 lint: check: BAD_new;", 0)
    );
    assert_has(
        &sandbox.run_with("--no-model - --stdin-filename A.JS", b"a;").stderr,
        "skipped: its linters",
    );
}

#[test]
fn ctrl_c_ends_it_too() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", "a;\n");
    sandbox
        .script("check.sh", "trap 'echo yes >../ended; exit' INT\necho yes >../started\nsleep 60");
    sandbox.user_config("[[linter]]\ncommand = ['./check.sh']\nfiles = ['*.js']\n");
    let mut command = sandbox.command(BINARY);
    // SAFETY: `signal` is safe between fork and exec. A test run in the background would hand down
    // "ignore".
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            Ok(_ = libc::signal(libc::SIGINT, libc::SIG_DFL))
        })
    };
    let mut scan = command.args(["--no-model", "a.js"]).spawn().unwrap();
    wait_for("the linter", || !sandbox.read("../started").is_empty());
    std::thread::sleep(std::time::Duration::from_millis(200));
    // SAFETY: it only sends a signal, to this test's own child.
    unsafe { libc::kill(scan.id() as i32, libc::SIGINT) };
    assert!(!scan.wait().unwrap().success());
    wait_for("the linter's end", || !sandbox.read("../ended").is_empty());
}

/// A project-wide linter, in `web/`, that complains of each `use NAME` without a `define NAME`.
fn with_resolver() -> Sandbox {
    let sandbox = Sandbox::new();
    let script = r#"grep -Hn BROKEN *.ts | sed 's/:\([0-9]*\):.*/(\1,1): error TS1005: No./' | grep . && exit 2
for name in $(sed -n 's/^use("\(.*\)");/\1/p' *.ts | sort -u); do
    grep -q "define(.$name.)" *.ts || grep -Hn "use(.$name.)" *.ts | sed "s/:\([0-9]*\):.*/(\1,1): error TS2304: No $name./"
done"#;
    sandbox.script("web/node_modules/.bin/tsc", script);
    sandbox.config("[[linter]]\npreset = 'tsc'\n");
    sandbox.run("trust");
    for (path, text) in [
        (".gitignore", "node_modules\n"),
        ("web/tsconfig.json", "{}"),
        ("web/a.ts", "define(\"total\");\n"),
        ("web/b.ts", "use(\"total\");\nuse(\"old\");\n"),
    ] {
        sandbox.write(path, text);
    }
    sandbox.commit("Start");
    sandbox
}

const NO_TOTAL: &str = "codeanalyze web/b.ts\n1 lint: tsc: TS2304: No total.";

#[test]
fn what_the_first_edit_breaks_in_another_file_is_reported_and_nothing_else() {
    let sandbox = with_resolver();
    let agent = sandbox.agent("s");
    agent.edit("web/a.ts", "define(\"sum\");\n");
    sandbox.write("web/pulled.ts", "use(\"colleague\");\n");
    assert_eq!(agent.settle().agent, NO_TOTAL);
    sandbox.git(&["add", "web/pulled.ts"]);
    sandbox.git(&["commit", "-q", "-m", "Pulled"]);
    assert_eq!(sandbox.findings("--no-model --diff"), ["web/b.ts:1 lint"]);
    assert_eq!(sandbox.read("web/a.ts"), "define(\"sum\");\n");
    let other = sandbox.agent("other");
    other.edit("web/c.ts", "go();\n");
    assert_eq!(other.settle().and(other.stop()), Said::default());
}

#[test]
fn a_finding_in_another_file_stays_open_until_its_cause_is_gone() {
    let sandbox = with_resolver();
    let agent = sandbox.agent("s");
    agent.edit("web/a.ts", "define(\"sum\");\n");
    assert_eq!(agent.git("stash -q").and(agent.settle()), Said::default());
    assert_eq!(agent.git("stash pop -q").and(agent.settle()).agent, NO_TOTAL);
    assert_eq!(agent.git("stash -q").and(agent.settle()).and(agent.stop()), Said::default());
    assert_eq!(agent.git("stash pop -q").and(agent.settle()), Said::default());
    agent.edit("web/b.ts", "\nuse(\"total\");\nuse(\"old\");\n");
    assert_has(&agent.stop().user, "web/b.ts:2 lint: tsc: TS2304: No total.");

    agent.edit("web/c.ts", "use(\"library\");\n");
    assert_has(&agent.settle().agent, "No library");
    sandbox.write("web/library.ts", "define(\"library\");\n");
    assert_eq!(agent.ran("npm install library").and(agent.stop()), Said::default());
}

#[test]
fn a_run_that_stops_early_is_not_clean_and_its_edits_are_judged_later() {
    let sandbox = with_resolver();
    sandbox.write("web/c.ts", "BROKEN;\n");
    sandbox.commit("Break");
    let agent = sandbox.agent("s");
    agent.edit("web/a.ts", "define(\"sum\");\n");
    let said = agent.settle();
    assert!(
        said.agent.is_empty() && said.user.contains("not checked by tsc: it stopped at web/c.ts:1"),
        "{said:?}"
    );
    let output = sandbox.run("--no-model --diff");
    assert!(output.status == 2 && output.stderr.contains("not checked"), "{output:?}");
    sandbox.write("web/c.ts", "go();\n");
    agent.edit("web/d.ts", "go();\n");
    assert_eq!(agent.settle().agent, NO_TOTAL);
}

#[test]
fn doctor_tries_each_linter() {
    let sandbox = with_resolver();
    assert_has(&sandbox.run("doctor").stdout, "ok    linters   tsc runs, in 1 folder");
    sandbox.config("[[linter]]\ncommand = ['nonesuch']\nfiles = ['*.ts']\n");
    sandbox.run("trust");
    assert_has(
        &sandbox.run("doctor").stdout,
        "FAIL  linters   nonesuch does not run: `nonesuch`: no such file",
    );
}

#[test]
fn a_linter_that_runs_in_a_container_is_compared_with_its_last_run() {
    let sandbox = Sandbox::new();
    sandbox.script(
        "../bin/docker",
        &format!("pwd >>'{}/runs'\n! grep -Hn BAD *.js", sandbox.top.display()),
    );
    sandbox.user_config(
        "[[linter]]\nname = 'check'\ncommand = ['docker', 'compose', 'run']\nfiles = ['*.js']\n",
    );
    sandbox.write("b.js", "BAD_old;\n");
    let agent = sandbox.agent("s");
    agent.edit("a.js", "BAD_new;\n");
    let said = agent.settle();
    assert_eq!(said.agent, "codeanalyze a.js\n1 lint: check: BAD_new;");
    assert_has(&said.user, "may or may not stem from Claude's edits");
    sandbox.write("b.js", "BAD_old;\nBAD_caused;\n");
    agent.edit("a.js", "go();\n");
    assert_eq!(agent.settle().agent, "codeanalyze b.js\n2 lint: check: BAD_caused;");
    assert_eq!(sandbox.read("../runs"), format!("{}\n", sandbox.project.display()).repeat(2));
}

#[test]
fn a_linter_that_rewrites_its_files_is_not_run_for_ever() {
    let sandbox = with_linter("'{files}'");
    sandbox
        .script("check.sh", "echo >>../runs\necho '// Checked.' >>\"$1\"\n! grep -Hn BAD \"$@\"");
    sandbox.run("trust");
    let agent = sandbox.agent("s");
    agent.edit("a.js", "BAD;\n");
    let said = agent.settle().and(agent.settle()).and(agent.stop());
    assert_eq!(said.agent, "codeanalyze a.js\n1 lint: check: BAD;");
    assert!(sandbox.read("../runs").len() <= 4, "{:?}", sandbox.read("../runs"));
}

#[test]
fn the_second_run_of_a_command_that_writes_reaches_no_file_of_the_user() {
    let sandbox = with_linter("'a.js'");
    sandbox.script(
        "check.sh",
        "cp a.js dist/a.js; cp a.js node_modules/built/a.js; cp a.js large.bin\n! grep -Hn BAD \"$@\"",
    );
    sandbox.run("trust");
    sandbox.write(".gitignore", "dist\nnode_modules\nlarge.bin\n");
    let outputs = ["dist/a.js", "node_modules/built/a.js", "large.bin"];
    outputs.iter().for_each(|path| _ = sandbox.write(path, ""));
    sandbox.write("a.js", format!("BAD_old;\n{}", "go();\n".repeat(200_000)));
    sandbox.commit("Start");
    sandbox.write("a.js", sandbox.read("a.js") + "stop();\n");
    assert_eq!(sandbox.findings("--no-model --only lint --diff"), [""; 0]);
    assert!(outputs.iter().all(|path| sandbox.read(path).ends_with("stop();\n")));
}

#[test]
fn a_command_that_leads_back_into_the_work_tree_does_not_pass_for_clean() {
    for by_variable in [true, false] {
        let mut sandbox = with_resolver();
        let project = sandbox.project.display().to_string();
        let folder = if by_variable { "$SOURCES".to_owned() } else { format!("{project}/web") };
        sandbox.environment.push(("SOURCES", format!("{project}/web")));
        sandbox.script("check.sh", &format!("cd \"{folder}\" && node_modules/.bin/tsc"));
        sandbox.config("[[linter]]\ncommand = ['./check.sh']\nfiles = ['*.ts']\n");
        sandbox.run("trust");
        sandbox.commit("Check");
        sandbox.write("web/a.ts", "define(\"sum\");\n");
        let output = sandbox.run("--no-model --diff");
        let said = (
            output.stdout.contains("web/b.ts:1"),
            output.stderr.contains("names the project's absolute path"),
        );
        assert_eq!(said, (by_variable, !by_variable), "{output:?}");
    }
}

#[test]
fn mending_a_file_that_the_linter_could_not_parse_makes_no_old_message_new() {
    for is_agents in [true, false] {
        let sandbox = with_linter("'{files}'");
        sandbox.script(
            "check.sh",
            "grep -Hn OPEN \"$@\" | sed 's/OPEN/ Parsing error: /' | grep . || ! grep -Hn BAD \"$@\"",
        );
        sandbox.run("trust");
        sandbox.write("a.js", if is_agents { "BAD_old;\n" } else { "BAD_old;\nOPEN;\n" });
        let agent = sandbox.agent("s");
        if is_agents {
            agent.edit("a.js", "BAD_old;\nOPEN;\n");
            assert_has(&agent.settle().agent, "Parsing error");
        }
        agent.edit("a.js", "BAD_old;\nBAD_new;\n");
        assert_eq!(agent.settle().agent, "codeanalyze a.js\n2 lint: check: BAD_new;");
    }
}

#[test]
fn an_edit_is_judged_at_the_next_run_if_this_one_fails() {
    let sandbox = with_resolver();
    let program = sandbox.read("web/node_modules/.bin/tsc");
    sandbox.script("web/node_modules/.bin/tsc", "exit 137");
    let agent = sandbox.agent("s");
    agent.edit("web/a.ts", "define(\"sum\");\n");
    assert_has(&agent.settle().user, "did not run");
    sandbox.script("web/node_modules/.bin/tsc", &program);
    agent.edit("web/c.ts", "go();\n");
    assert_eq!(agent.settle().agent, NO_TOTAL);
}

#[test]
fn what_a_command_breaks_by_removing_a_file_is_reported() {
    let sandbox = with_resolver();
    let agent = sandbox.agent("s");
    sandbox.git(&["rm", "-q", "web/a.ts"]);
    agent.changed_by("git rm web/a.ts", &[("web/a.ts", "-define(\"total\");")]);
    assert_eq!(agent.settle().agent, NO_TOTAL);
}

#[test]
fn a_run_in_the_middle_of_a_command_does_not_make_its_damage_old() {
    let sandbox = with_resolver();
    let agent = sandbox.agent("s");
    agent.edit("web/c.ts", "define(\"other\");\n");
    sandbox.write("web/a.ts", "define(\"sum\");\n");
    assert_eq!(agent.settle().agent, "");
    agent.changed_by(
        "sed -i s/total/sum/ web/a.ts; npm test",
        &[("web/a.ts", "-define(\"total\");\n+define(\"sum\");")],
    );
    assert_eq!(agent.settle().agent, NO_TOTAL);
}

#[test]
fn a_file_that_is_edited_and_moved_away_counts_as_removed() {
    let sandbox = with_resolver();
    let agent = sandbox.agent("s");
    agent.edit("web/a.ts", "define(\"total\");\ngo();\n");
    // The worker then meets the removal and the new name at once.
    sandbox.pause_workers();
    sandbox.write("web/old/notes.md", "");
    sandbox.git(&["mv", "web/a.ts", "web/old"]);
    let lines = |sign| format!("{sign}define(\"total\");\n{sign}go();");
    agent.changed_by(
        "git mv web/a.ts web/old",
        &[("web/a.ts", &lines('-')), ("web/old/a.ts", &lines('+'))],
    );
    sandbox.signal_workers(libc::SIGCONT);
    assert_eq!(agent.settle().agent, NO_TOTAL);
}
