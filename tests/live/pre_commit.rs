//! The manifest's hook under the real pre-commit.

use crate::lab;
use crate::support::{BINARY, Output, Sandbox, assert_has, finish};

const OLD_BUG: &str = "if (a = 1) {}\n";
const NEW_BUG: &str = "if (b = 2) {}\n";

/// A repository with an old fault in each of two files, and the manifest's entry as a local hook.
fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(BINARY, sandbox.top.join("bin/codeanalyze")).unwrap();
    let manifest =
        include_str!("../../.pre-commit-hooks.yaml").replace("language: rust", "language: system");
    let hooks: String = manifest.lines().map(|line| format!("  {line}\n")).collect();
    sandbox.write(".pre-commit-config.yaml", format!("repos:\n- repo: local\n  hooks:\n{hooks}"));
    sandbox.write("a.js", OLD_BUG);
    sandbox.write("b.js", OLD_BUG);
    sandbox.commit("Start");
    sandbox
}

fn pre_commit(sandbox: &Sandbox, arguments: &str) -> Output {
    finish(sandbox.command(lab("python/bin/pre-commit")).args(arguments.split(' ')), b"")
}

/// The status, and the `path:line` of each finding.
fn verdict(output: &Output) -> (i32, Vec<String>) {
    let text = format!("{}{}", output.stdout, output.stderr);
    let findings = text.lines().filter(|line| line.contains(".js:"));
    (
        output.status,
        findings.map(|line| line.split(':').take(2).collect::<Vec<_>>().join(":")).collect(),
    )
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn a_staged_bug_is_stopped_and_old_faults_are_not() {
    let sandbox = repository();
    pre_commit(&sandbox, "install");
    let commit = || {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        finish(
            sandbox.command("git").args(identity).args(["commit", "-q", "-a", "-m", "Go on"]),
            b"",
        )
    };
    sandbox.write("a.js", format!("{OLD_BUG}{NEW_BUG}"));
    assert_eq!(verdict(&commit()), (1, vec!["a.js:2".into()]));
    sandbox.write("a.js", format!("{OLD_BUG}go();\n"));
    sandbox.git(&["add", "a.js"]);
    sandbox.write("a.js", format!("{OLD_BUG}go();\n{NEW_BUG}"));
    let staged_only = pre_commit(&sandbox, "run");
    assert_has(&staged_only.stdout, "Passed");
    sandbox.git(&["checkout", "a.js"]);
    assert_eq!(verdict(&commit()), (0, vec![]));
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn all_files_are_checked_whole_and_a_range_by_its_changes() {
    let sandbox = repository();
    let run = |arguments: &str| verdict(&pre_commit(&sandbox, arguments));
    assert_eq!(run("run --all-files"), (1, vec!["a.js:1".into(), "b.js:1".into()]));
    assert_eq!(run("run --files b.js"), (1, vec!["b.js:1".into()]));
    sandbox.write("a.js", format!("{OLD_BUG}{NEW_BUG}"));
    sandbox.git(&["add", "a.js"]);
    assert_eq!(
        run("run --all-files"),
        (1, vec!["a.js:1".into(), "a.js:2".into(), "b.js:1".into()])
    );
    sandbox.commit("Add a bug");
    sandbox.write("b.js", format!("{OLD_BUG}go();\n"));
    sandbox.commit("Go on");
    assert_eq!(run("run --from-ref HEAD~2 --to-ref HEAD"), (1, vec!["a.js:2".into()]));
    assert_eq!(run("run --from-ref HEAD~1 --to-ref HEAD"), (0, vec![]));
}
