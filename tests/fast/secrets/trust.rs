//! Trust ends when the code that a command runs changes, and only then.

use codeanalyze::internals::digest;

use crate::support::{Sandbox, assert_has};

const PACKAGE: &str = r#"{"scripts": {"prelint": "node setup.js", "lint": "npm run inner", "inner": "sh check.sh a.js",
    "start": "node a.js"}}"#;
const COMPOSER: &str = r#"{"scripts": {"lint": ["@inner"], "inner": "@php check.php"}}"#;
const MAKEFILE: &str = "include more.mk\nPY = python3\nstart:\n\tnode a.js\nlint: inner\n\t@$(PY) check.py a.js\ninner:\n\t./check.sh\n";
const SCRIPTS: &str = "check.sh check.py check.php check.js setup.js check.xyz tools/lint.py \
    tools/inner.sh more.mk a.js";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in SCRIPTS.split(' ') {
        sandbox.write(name, format!("# {name}\n"));
    }
    sandbox.write(
        "tools/outer.sh",
        "#!/bin/sh\n. \"$(dirname \"$0\")/inner.sh\"\neslint a.js\nsh tools/outer.sh\n",
    );
    sandbox.write("package.json", PACKAGE);
    sandbox.write("composer.json", COMPOSER);
    sandbox.write("Makefile", MAKEFILE);
    sandbox
}

fn configure(sandbox: &Sandbox, command: &str) {
    sandbox
        .config(&format!("[[linter]]\ncommand = [{command}]\nfiles = ['*.js', '*.py', '*.php']\n"));
}

/// Asks the library, so that none of the programs has to be installed.
fn is_trusted(sandbox: &Sandbox) -> bool {
    let config = toml::from_str(&sandbox.read(".codeanalyze/config.toml")).unwrap();
    let project = codeanalyze::internals::Project::with_config(&sandbox.project, config);
    codeanalyze::internals::is_trusted(
        &project,
        &codeanalyze::internals::State::at(&sandbox.top.join("state")),
    )
}

fn change(sandbox: &Sandbox, name: &str) {
    sandbox.write(name, sandbox.read(name) + "# changed\n");
}

#[test]
fn a_change_to_what_a_command_runs_ends_the_trust_and_one_to_its_sources_does_not() {
    let commands = [
        ("'/bin/sh', 'check.sh'", "check.sh"),
        (
            "'/usr/bin/env', '-u', 'A', 'B=1', 'bash', '-eo', 'pipefail', 'check.sh', 'a.js'",
            "check.sh",
        ),
        ("'env', '-S', 'python3 check.py'", "check.py"),
        ("'python3.12', '-W', 'ignore', '-B', 'check.py', 'a.js'", "check.py"),
        ("'python', '-m', 'tools.lint', 'a.js'", "tools/lint.py"),
        ("'php', '-d', 'memory_limit=1G', '-f', 'check.php'", "check.php"),
        ("'node', '--require', './setup.js', 'check.js', 'a.js'", "setup.js check.js"),
        ("'node', '-e', 'require(\"./setup\")'", "setup.js"),
        ("'uv', 'run', '--with', 'rich', 'check.py', 'a.js'", "check.py"),
        ("'timeout', '60', 'npx', 'tsx', 'check.js'", "check.js"),
        ("'docker', 'compose', 'exec', '-T', 'app', 'php', 'check.php'", "check.php"),
        ("'some-interpreter', '--fast', 'check.xyz', 'a.js'", "check.xyz"),
        ("'sh', '-c', './check.sh a.js'", "check.sh"),
        ("'bash', '-lc', 'cd tools && python lint.py|cat;../check.sh'", "tools/lint.py check.sh"),
        ("'tools/outer.sh'", "tools/outer.sh tools/inner.sh"),
        ("'npm', 'run', '--silent', 'lint'", "setup.js check.sh"),
        ("'yarn', 'inner'", "check.sh"),
        ("'composer', 'run-script', 'lint'", "check.php"),
        ("'make', '-s', 'lint'", "Makefile more.mk check.py check.sh"),
        ("'./check.sh', 'a.js'", "check.sh"),
        ("'mypy', 'tools', 'check.py'", ""),
        ("'python', '-m', 'mypy', 'check.py'", ""),
        ("'php', '-l', 'check.php'", ""),
        ("'node', '--check', 'a.js'", ""),
        ("'npx', '--yes', 'eslint', 'a.js'", ""),
        ("'semgrep', '--lang', 'python', 'check.py'", ""),
    ];
    let sandbox = project();
    for (command, scripts) in commands {
        configure(&sandbox, command);
        for name in scripts.split_whitespace() {
            sandbox.run("trust");
            assert!(is_trusted(&sandbox), "{command}");
            change(&sandbox, name);
            assert!(!is_trusted(&sandbox), "{command} after a change to {name}");
        }
        sandbox.run("trust");
        for name in
            SCRIPTS.split(' ').filter(|name| !scripts.split(' ').any(|script| script == *name))
        {
            change(&sandbox, name);
            assert!(is_trusted(&sandbox), "{command} after a change to {name}");
        }
    }
}

#[test]
fn a_script_whose_name_the_shell_works_out_is_covered() {
    let scripts = [
        (
            "DIR=\"$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" && pwd)\"; source \"$DIR/inner.sh\"",
            "tools/inner.sh",
        ),
        (". \"$(dirname \"$(readlink -f \"$0\")\")/inner.sh\"", "tools/inner.sh"),
        (
            "ROOT=$(git rev-parse --show-toplevel)\npython3 \"${ROOT}/tools/lint.py\" a.js",
            "tools/lint.py",
        ),
        ("cd \"$HERE\"\n./inner.sh", "tools/inner.sh"),
        ("NEXT=\"$HERE/../check.sh\"\n\"$NEXT\" a.js", "check.sh"),
        ("for f in tools/checks/*.sh; do sh \"$f\"; done", "tools/checks/1.sh"),
        ("for f in \"$HERE\"/checks/*; do\n  \"$f\"\ndone", "tools/checks/1.sh"),
        ("for n in 1 2; do bash \"tools/checks/$n.sh\"; done", "tools/checks/1.sh"),
        ("find tools -name '*.sh' | while read -r f; do sh \"$f\"; done", "tools/checks/1.sh"),
    ];
    for (script, reached) in scripts {
        let sandbox = project();
        sandbox.write("tools/checks/1.sh", "true\n");
        sandbox.write(
            "tools/outer.sh",
            format!("{script}\nfor s in *.js; do node --check \"$s\"; eslint \"$s\"; done\n"),
        );
        configure(&sandbox, "'bash', 'tools/outer.sh'");
        sandbox.run("trust");
        change(&sandbox, "a.js");
        assert!(is_trusted(&sandbox), "{script}");
        change(&sandbox, reached);
        assert!(!is_trusted(&sandbox), "{script}");
        sandbox.run("trust");
        sandbox.write("tools/checks/2.sh", "true\n");
        assert_eq!(is_trusted(&sandbox), !reached.contains("checks"), "{script}");
    }
}

#[test]
fn a_worktree_shares_the_trust_while_it_runs_the_same_code() {
    let mut sandbox = project();
    configure(&sandbox, "'sh', 'check.sh'");
    sandbox.commit("Start");
    sandbox.git(&["worktree", "add", "-q", "../tree"]);
    sandbox.run("trust");
    let main = std::mem::replace(&mut sandbox.project, sandbox.top.join("tree"));
    assert!(is_trusted(&sandbox));
    let script = sandbox.read("check.sh");
    change(&sandbox, "check.sh");
    assert!(!is_trusted(&sandbox));
    sandbox.write("check.sh", &script);
    sandbox.run("trust --revoke");
    assert!(!is_trusted(&sandbox));

    let pointer = sandbox.read(".git");
    sandbox.project = sandbox.top.join("pretender");
    sandbox.write(".git", pointer);
    sandbox.write("check.sh", script);
    configure(&sandbox, "'sh', 'check.sh'");
    assert!(!is_trusted(&sandbox));
    sandbox.project = main;
    assert!(is_trusted(&sandbox));
}

#[test]
fn of_a_manifest_only_the_scripts_that_run_count() {
    let sandbox = project();
    configure(&sandbox, "'npm', 'run', 'lint'");
    assert_has(&sandbox.run("trust").stdout, "check.sh");
    sandbox.write(
        "package.json",
        PACKAGE.replace("node a.js", "vite").replacen('{', "{\"version\": \"2.0.0\",", 1),
    );
    assert!(is_trusted(&sandbox));
    for changed in [
        PACKAGE.replace("sh check.sh", "touch x; sh check.sh"),
        PACKAGE.replace("start", "postlint"),
    ] {
        sandbox.write("package.json", changed);
        assert!(!is_trusted(&sandbox));
    }
}

#[test]
fn a_changed_script_is_not_run() {
    let sandbox = project();
    configure(&sandbox, "'/bin/sh', 'check.sh'");
    sandbox.run("trust");
    sandbox.write("check.sh", "touch ran\n");
    assert_has(&sandbox.run("--no-model a.js").stderr, "codeanalyze trust");
    assert!(!sandbox.project.join("ran").exists());
}

#[test]
fn a_record_of_the_first_release_holds_where_it_covered_every_script() {
    // Written by `codeanalyze trust` 0.1.0 for these very commands and files.
    let records = [
        ("'true'", "71a7ba5d47469c89c75e23e1", true),
        ("'./check.sh', 'a.js'", "191b70c25ab398144e8650fa", true),
        ("'sh', 'check.sh', 'a.js'", "70618d0ab18b6a13f2a2561a", true),
        ("'node', '--check', 'a.js'", "ff60570bb426e6239108ea08", true),
        ("'/bin/sh', 'check.sh', 'a.js'", "1a7e38f5a5b6470ad1cb1733", false),
    ];
    for (command, record, holds) in records {
        let sandbox = Sandbox::new();
        sandbox.write("check.sh", "#!/bin/sh\n! grep -Hn BAD \"$@\"\n");
        sandbox.write("a.js", "a;\n");
        configure(&sandbox, command);
        let name = digest(sandbox.project.as_os_str().as_encoded_bytes());
        sandbox.write(&format!("../state/trust/{name}"), format!("\"{record}\""));
        assert_eq!(is_trusted(&sandbox), holds, "{command}");
        change(&sandbox, "a.js");
        assert_eq!(is_trusted(&sandbox), holds, "{command}");
        change(&sandbox, "check.sh");
        assert_eq!(is_trusted(&sandbox), !command.contains("check.sh"), "{command}");
    }
}
