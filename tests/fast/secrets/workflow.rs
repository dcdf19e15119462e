//! No path, source line or message becomes a command to a CI runner.

use codeanalyze::internals::{inert_json, inert_line};

use crate::support::{Sandbox, assert_has};

#[track_caller]
fn assert_inert(output: &str) {
    for line in output.lines() {
        assert!(
            !line.trim_start().starts_with("::")
                && !line.contains("##[")
                && !line.contains("##vso["),
            "{line}"
        );
    }
}

#[test]
fn paths_and_quoted_code_open_no_command() {
    let sandbox = Sandbox::new();
    for name in [
        "::stop-commands::t.rs",
        " \t::error::t.rs",
        "a\n::error::t.rs",
        "##[error]t.rs",
        "##vso[task.x]t.rs",
    ] {
        sandbox.write(name, r###"fn f() { go(1 2, "##[error]", "##vso[task.x]") }"###);
    }
    sandbox.write("##[error]wide.py", b"\xFF\xFEa\0");
    for flags in ["--color never", "--color always"] {
        let run = sandbox.run(&format!("--no-model {flags} ."));
        assert_eq!(run.stdout.matches("does not parse").count(), 5, "{run:?}");
        assert_has(&run.stderr, "wide.py");
        assert_inert(&(run.stdout + &run.stderr));
    }
    assert_has(&sandbox.run("--no-model .").stdout, "./::stop-commands::t.rs:1:");
}

#[test]
fn annotations_hold_no_second_command() {
    let sandbox = Sandbox::new();
    sandbox.write("##vso[task.x]\n::t.rs", r###"fn f() { go(1 2, "##[error]") }"###);
    let output = sandbox.run("--no-model --format github .").stdout;
    assert_eq!(output.matches("::error file=").count(), 1, "{output}");
    assert_inert(&output.replace("::error file=", "").replace("::notice title=", ""));
}

#[test]
fn a_line_or_json_is_changed_only_where_it_would_steer() {
    assert_eq!(
        inert_line("  ::a::b ##VSO[c] #[d] ##[e]"),
        "  \\::a::b ##VSO\u{FFFD}c] #[d] ##\u{FFFD}e]"
    );
    assert_eq!(inert_line("a::b ## [c]"), "a::b ## [c]");
    let json = serde_json::json!(["##[a]", {"##vso[b]": []}]);
    let inert = inert_json(&json.to_string());
    assert_inert(&inert);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&inert).unwrap(), json);
}

#[test]
fn prompts_json_and_errors_open_no_command() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "##[error]a.rb",
        "::Shop::go('##[error]')\n::Shop::stop\ndef run(a)\n  ::Shop::go(a)\nend\n",
    );
    sandbox.commit("Start");
    sandbox.write("##[error]a.rb", sandbox.read("##[error]a.rb").replace("stop", "halt"));
    for arguments in
        ["prompts show --diff", "--no-model --format json .", "--no-model ##[error]absent.py"]
    {
        let run = sandbox.run(arguments);
        let output = run.stdout + &run.stderr;
        assert_has(&output, "error]a");
        assert_inert(&output);
    }
}
