//! The diff of `--dry-run` applies, and is harmless.

use crate::support::{BINARY, Sandbox, assert_has, undocumented};

#[test]
fn a_dry_runs_diff_applies_and_gives_what_the_fix_does() {
    let sandbox = Sandbox::new();
    let source = b"# caf\xE9 = 1\r\ndef run():\r\n    go('\xE9')";
    let files = ["a.py", "b.py"].map(|name| sandbox.write(name, source));
    sandbox.git(&["init", "-q"]);
    let patch = sandbox
        .command(BINARY)
        .args(["--fix", "--dry-run"])
        .arg(&files[0])
        .output()
        .unwrap()
        .stdout;
    sandbox.write("../a.patch", patch);
    sandbox.git(&["apply", "../a.patch"]);
    sandbox.run("--fix b.py");
    let [patched, fixed] = files.map(|file| std::fs::read(file).unwrap());
    assert!(patched == fixed && fixed != source);
}

#[test]
fn a_line_that_could_steer_a_terminal_or_a_runner_is_left_out_of_the_context() {
    for hazard in [
        "\x1b]0;title\x07",
        "\u{9b}31m",
        "a\rb",
        "\u{202e}",
        "::stop-commands::x",
        "see ##[error]x",
    ] {
        let sandbox = Sandbox::new();
        let source = format!("a = '''\n{hazard}\n'''\n{}", undocumented("run"));
        sandbox.write("a.py", &source);
        let output = sandbox.run("--fix --dry-run a.py");
        assert!(!output.stdout.contains(hazard), "{output:?}");
        sandbox.write("../a.patch", output.stdout);
        sandbox.git(&["apply", "../a.patch"]);
        assert_eq!(
            sandbox.read("a.py"),
            source.replace("):\n", "):\n    \"\"\"Does the work that is asked for.\"\"\"\n")
        );
    }
}

#[test]
fn a_control_code_that_the_diff_needs_is_shown_as_a_mark_and_the_user_is_told() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", "red('\x1b[31m'); // Affiche le total en rouge\n");
    let output = sandbox.run("--fix --dry-run a.js");
    assert_has(&output.stdout, "+red('\u{FFFD}[31m'); // This is what the comment says\n");
    assert!(!output.stdout.contains('\x1b'));
    assert_has(&output.stderr, "this diff will not apply");
    sandbox.run("--fix a.js");
    assert_eq!(sandbox.read("a.js"), "red('\x1b[31m'); // This is what the comment says\n");
}

#[test]
fn a_name_with_control_codes_is_quoted_as_git_does() {
    let (sandbox, name) = (Sandbox::new(), "a\x1b[2J\n::error::é.py");
    sandbox.write(name, undocumented("run"));
    let patch = sandbox.run("--fix --dry-run .").stdout;
    assert!(!patch.contains('\x1b') && !patch.contains("\n::"), "{patch:?}");
    sandbox.write("../a.patch", patch);
    sandbox.git(&["apply", "../a.patch"]);
    assert_has(&sandbox.read(name), "Does the work");
}
