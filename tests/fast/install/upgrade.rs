//! What version 0.1.0 wrote. `released/` is its `install --replace --guards` in /tmp/shop.

use std::fs;
use std::path::Path;

use codeanalyze::internals::digest;

use super::{LOCAL, SHARED, commands, move_project};
use crate::support::{Sandbox, assert_has};

const FILES: [(&str, &str); 2] = [(LOCAL, "local.json"), (SHARED, "shared.json")];

fn released(path: &str) -> String {
    fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fast/install/released").join(path),
    )
    .unwrap()
}

fn installed_by_the_release() -> Sandbox {
    let sandbox = Sandbox::new();
    let project = sandbox.project.to_str().unwrap();
    for (path, name) in FILES {
        sandbox.write(path, released(&format!("after/{name}")));
        let record =
            |project: &str| format!("state/installs/{}", digest(format!("{project}/{path}")));
        sandbox.write(&format!("../{}", record(project)), released(&record("/tmp/shop")));
    }
    sandbox.write(
        "../state/installs.json",
        released("state/installs.json").replace("/tmp/shop", project),
    );
    sandbox
}

#[track_caller]
fn assert_is_as_before(sandbox: &Sandbox) {
    for (path, name) in FILES {
        assert_eq!(sandbox.read(path), released(&format!("before/{name}")));
    }
}

#[test]
fn its_records_give_back_the_bytes() {
    let sandbox = installed_by_the_release();
    sandbox.run("uninstall");
    assert_is_as_before(&sandbox);
}

#[test]
fn its_entries_are_upgraded_and_the_bytes_still_come_back() {
    let sandbox = installed_by_the_release();
    assert_has(
        &sandbox.run("doctor").stdout,
        "fails where codeanalyze is missing; `codeanalyze install` mends",
    );
    sandbox.run("install --replace");
    let upgraded = commands(&sandbox, LOCAL);
    assert!(
        upgraded.len() == 9
            && upgraded.iter().all(|command| command.contains(" hook 2>/dev/null |")),
        "{upgraded:?}"
    );
    assert_eq!(commands(&sandbox, SHARED).len(), 7);
    assert!(!sandbox.run("doctor").stdout.contains("is missing"));
    sandbox.run("uninstall");
    assert_is_as_before(&sandbox);
}

#[test]
fn its_records_are_found_after_a_move() {
    let mut sandbox = installed_by_the_release();
    move_project(&mut sandbox, "elsewhere");
    sandbox.run("uninstall");
    assert_is_as_before(&sandbox);
}

#[test]
fn its_entries_in_a_colleagues_commit_are_removed_with_or_without_an_upgrade() {
    for steps in [&["uninstall"][..], &["install", "uninstall"]] {
        let sandbox = Sandbox::new();
        sandbox.write(SHARED, released("after/local.json").replace("/tmp/tools/", ""));
        for step in steps {
            sandbox.run(&format!("{step} --scope project"));
        }
        assert_eq!(sandbox.read(SHARED), released("before/local.json"));
    }
}
