//! Real linters, and independent readers of what is written.

use crate::lab;
use crate::support::{CART, Sandbox, assert_has, finish};

fn with_tools(config: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    let path = format!(
        "{}:{}:{}",
        sandbox.environment[0].1,
        lab("node/node_modules/.bin").display(),
        lab("python/bin").display()
    );
    sandbox.environment.push(("PATH", path));
    sandbox.config(config);
    sandbox.run("trust");
    sandbox
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn three_edits_through_a_broken_state_run_tsc_once_and_only_the_new_error_arrives() {
    let sandbox = with_tools("[[linter]]\npreset = 'tsc'\n");
    sandbox.script(
        "node_modules/.bin/tsc",
        &format!("echo >>../runs\nexec '{}' \"$@\"", lab("node/node_modules/.bin/tsc").display()),
    );
    sandbox.write("tsconfig.json", "{}");
    let old = "const old: number = 'a';\n";
    sandbox.write("a.ts", old);
    let agent = sandbox.agent("s");
    for added in ["const b: string = missing;", "const b: string = (1;", "const b: string = 1;"] {
        agent.edit("a.ts", &format!("{old}{added}\n"));
    }
    assert_eq!(
        agent.settle().agent,
        "codeanalyze a.ts\n2 lint: tsc: TS2322: Type 'number' is not assignable to type 'string'."
    );
    assert_eq!(sandbox.read("../runs"), "\n");
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn the_presets_read_their_tools_and_change_no_file() {
    let sandbox =
        with_tools("[[linter]]\npreset = 'php'\n[[linter]]\npreset = 'eslint'\n[[linter]]\npreset = 'ruff'\n");
    sandbox.write("eslint.config.mjs", "export default [{ rules: { eqeqeq: 'error' } }];\n");
    sandbox.write("ruff.toml", "fix = true\n");
    sandbox.write("a.js", "go(a == 1);\n");
    sandbox.write("a.php", "<?php\nfunction a() {}\nfunction a() {}\n");
    sandbox.write("a.py", "import os\n");
    assert_eq!(sandbox.findings("--no-model --only lint ."), ["a.js:1 lint", "a.php:3 lint", "a.py:1 lint"]);
    assert_eq!(sandbox.read("a.py"), "import os\n");
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn sarif_tools_and_pre_commit_read_what_is_written_for_them() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Cart.php", CART);
    sandbox.write("out.sarif", sandbox.run("--format sarif src").stdout);
    finish(sandbox.command(lab("python/bin/sarif")).args(["csv", "-o", "out.csv", "out.sarif"]), b"");
    assert_has(
        &sandbox.read("out.csv"),
        "codeanalyze,warning,naming,`Calc_Total` breaks PHP's camelCase: `calcTotal`,src/Cart.php,17",
    );
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/.pre-commit-hooks.yaml");
    assert_eq!(
        finish(sandbox.command(lab("python/bin/pre-commit")).args(["validate-manifest", manifest]), b"").status,
        0
    );
}
