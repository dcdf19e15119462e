//! Real linters, and independent readers of what is written.

use crate::lab;
use crate::support::{CART, Said, Sandbox, assert_has, finish};

/// Otherwise what a linter says of a broken reference would be left out.
const LINTERS_ALONE: &str = "[checks]\nreference = false\n";

fn with_tools(config: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    let path = format!(
        "{}:{}:{}",
        sandbox.environment[0].1,
        lab("node/node_modules/.bin").display(),
        lab("python/bin").display()
    );
    sandbox.environment.push(("PATH", path));
    sandbox.config(&format!("{LINTERS_ALONE}{config}"));
    sandbox.run("trust");
    sandbox
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn three_edits_through_a_broken_state_are_checked_together_and_only_the_new_error_arrives() {
    let sandbox = with_tools("[[linter]]\npreset = 'tsc'\n");
    sandbox.script(
        "node_modules/.bin/tsc",
        &format!(
            "echo >>'{}/runs'\nexec '{}' \"$@\"",
            sandbox.top.display(),
            lab("node/node_modules/.bin/tsc").display()
        ),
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
    // The second run shows that the old error is old, which is then known.
    assert_eq!(sandbox.read("../runs").len(), 2);
    agent.edit("a.ts", &format!("{old}const b: string = 'b';\n"));
    assert_eq!(
        (agent.settle().and(agent.stop()), sandbox.read("../runs").len()),
        (Said::default(), 3)
    );
}

const PRICE: &str = "export const total = 1;\n";
pub const BOTH_IMPORTERS: &str = "codeanalyze frontend/src/cart.ts\n\
    1 lint: tsc: TS2305: Module '\"./price\"' has no exported member 'total'.\nfrontend/src/page.ts\n\
    1 lint: tsc: TS2305: Module '\"./price\"' has no exported member 'total'.";

/// A front end in a subfolder, with the configs that Vite writes, its own tools, and one old type
/// error.
pub fn vite_app() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.config(&format!("{LINTERS_ALONE}[[linter]]\npreset = 'tsc'\n"));
    let options = r#""compilerOptions": {"tsBuildInfoFile": "./node_modules/.tmp/app.tsbuildinfo", "noEmit": true,
        /* Bundler mode */ "module": "ESNext", "moduleResolution": "bundler", "strict": true, "types": [],
        "lib": ["ES2022"], "skipLibCheck": true,}"#;
    let references = r#"[{"path": "./tsconfig.app.json"}, {"path": "./tsconfig.node.json"}]"#;
    for (path, text) in [
        ("package.json", "{}".to_owned()),
        ("tsconfig.json", format!(r#"{{"files": [], "references": {references}}}"#)),
        ("tsconfig.app.json", format!(r#"{{{options}, "include": ["src"]}}"#)),
        ("tsconfig.node.json", format!(r#"{{{options}, "include": ["vite.config.ts"]}}"#)),
        ("vite.config.ts", "export default {};\n".into()),
        ("src/price.ts", PRICE.into()),
        ("src/cart.ts", "import { total } from './price';\nexport const cart = total;\n".into()),
        ("src/page.ts", "import { total } from './price';\nexport const page = total;\n".into()),
        ("src/old.ts", "export const old: number = 'a';\n".into()),
    ] {
        sandbox.write(&format!("frontend/{path}"), text);
    }
    install(&sandbox, "frontend", &["typescript", ".bin/tsc"]);
    sandbox.run("trust");
    sandbox.commit("Start");
    sandbox
}

fn install(sandbox: &Sandbox, folder: &str, entries: &[&str]) {
    sandbox.write(".gitignore", "node_modules\n");
    let modules = sandbox.project.join(folder).join("node_modules");
    std::fs::create_dir_all(modules.join(".bin")).unwrap();
    for entry in entries {
        std::os::unix::fs::symlink(lab("node/node_modules").join(entry), modules.join(entry))
            .unwrap();
    }
}

fn status(sandbox: &Sandbox) -> String {
    finish(sandbox.command("git").args(["status", "--porcelain", "--ignored"]), b"").stdout
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn a_renamed_export_is_reported_in_its_importers_by_the_hook_and_by_diff() {
    let sandbox = vite_app();
    let agent = sandbox.agent("s");
    agent.edit("frontend/src/price.ts", &PRICE.replace("total", "sum"));
    assert_eq!(agent.settle(), Said { agent: BOTH_IMPORTERS.into(), ..Said::default() });
    let both = ["frontend/src/cart.ts:1 lint", "frontend/src/page.ts:1 lint"];
    assert_eq!(sandbox.findings("--no-model --diff"), both);
    assert_eq!(status(&sandbox), " M frontend/src/price.ts\n!! frontend/node_modules/\n");

    assert_eq!(agent.git("stash -q").and(agent.settle()).and(agent.stop()), Said::default());
    assert_eq!(agent.git("stash pop -q").and(agent.settle()), Said::default());
    assert_has(&agent.stop().user, "2 findings in 2 files (lint) are still open");
    agent.edit("frontend/src/price.ts", PRICE);
    agent.settle();
    assert_has(&sandbox.run("stats").stdout, "No serious finding is open");
    assert_eq!(sandbox.run("--no-model --diff").status, 0);

    sandbox.git(&["mv", "frontend/src/old.ts", "frontend/src/older.ts"]);
    sandbox.git(&["rm", "-q", "frontend/src/price.ts"]);
    assert_eq!(sandbox.findings("--no-model --diff"), both);
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn a_run_that_stopped_early_makes_no_old_error_new_and_loses_no_new_one() {
    let sandbox = vite_app();
    let agent = sandbox.agent("s");
    let cart = sandbox.read("frontend/src/cart.ts");
    agent.edit("frontend/src/cart.ts", &format!("{cart}go(1;\n"));
    assert_has(&agent.settle().agent, "3 syntax");
    agent.edit("frontend/src/price.ts", &PRICE.replace("total", "sum"));
    assert_eq!(agent.settle(), Said::default());
    agent.edit("frontend/src/cart.ts", &cart);
    assert_eq!(agent.settle(), Said { agent: BOTH_IMPORTERS.into(), ..Said::default() });
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn a_colleagues_type_error_is_not_the_agents_and_its_own_comes_with_its_cause() {
    let sandbox = vite_app();
    let agent = sandbox.agent("s");
    agent.edit("frontend/src/price.ts", &format!("{PRICE}const a = {{ b: {{ c: 1 }} }};\n"));
    assert_eq!(agent.settle(), Said::default());
    sandbox.write("frontend/src/pulled.ts", "export const pulled: string = 1;\n");
    agent.edit(
        "frontend/src/price.ts",
        &(sandbox.read("frontend/src/price.ts") + "const d: { b: { c: string } } = a;\n"),
    );
    let summary = agent.settle().agent;
    assert!(
        summary.ends_with("Type 'number' is not assignable to type 'string'.")
            && summary.lines().count() == 2,
        "{summary}"
    );
    assert_has(&summary, "'b.c'");
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn what_tsc_has_not_checked_is_not_called_clean() {
    let faults = [
        (
            "tsconfig.app.json",
            r#"{"compilerOptions": {"strictt": true}, "include": ["src"]}"#,
            "Unknown compiler option",
        ),
        ("tsconfig.app.json", r#"{"include": ["nowhere"]}"#, "No inputs were found"),
        ("tsconfig.app.json", r#"{"extends": "./absent.json", "include": ["src"]}"#, "absent.json"),
        ("src/old.ts", "export const old = (1;\n", "frontend/src/old.ts:1"),
    ];
    for (path, text, cause) in faults {
        let sandbox = vite_app();
        sandbox.write(&format!("frontend/{path}"), text);
        sandbox.commit("Break");
        let agent = sandbox.agent("s");
        agent.edit("frontend/src/price.ts", "export const total = 2;\n");
        let said = agent.settle();
        assert!(
            said.agent.is_empty()
                && said.user.contains("not checked by tsc")
                && said.user.contains(cause),
            "{said:?}"
        );
        for arguments in ["--no-model --diff", "--no-model frontend/src/price.ts"] {
            let output = sandbox.run(arguments);
            assert!(
                output.status == 2
                    && output.stderr.contains("not checked")
                    && output.stderr.contains(cause),
                "{output:?}"
            );
        }
        assert_has(&sandbox.run("doctor").stdout, "FAIL  linters   tsc does not check the project");
    }
    let sandbox = vite_app();
    assert_has(&sandbox.run("doctor").stdout, "ok    linters   tsc runs");
    sandbox.write("frontend/tools/build.ts", "const a: string = 1;\n");
    assert_has(
        &sandbox.run("--no-model --diff").stderr,
        "frontend/tools/build.ts: skipped: tsc, whose config leaves it out",
    );
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn an_edit_in_one_package_is_checked_in_those_that_depend_on_it() {
    let sandbox = Sandbox::new();
    sandbox.config("[[linter]]\npreset = 'tsc'\n");
    install(&sandbox, "", &["typescript", ".bin/tsc"]);
    let config = r#"{"compilerOptions": {"module": "ESNext", "moduleResolution": "bundler", "types": [], "lib": ["ES2022"]}}"#;
    for (path, text) in [
        ("lib/package.json", r#"{"name": "@shop/lib", "exports": "./index.ts"}"#),
        ("lib/tsconfig.json", config),
        ("lib/index.ts", PRICE),
        (
            "ui/package.json",
            r#"{"name": "@shop/ui", "exports": "./index.ts", "dependencies": {"@shop/lib": "*"}}"#,
        ),
        ("ui/index.ts", "export * from '@shop/lib';\n"),
        ("app/package.json", r#"{"dependencies": {"@shop/ui": "*"}}"#),
        ("app/tsconfig.json", config),
        ("app/main.ts", "import { total } from '@shop/ui';\nexport const old: number = 'a';\n"),
    ] {
        sandbox.write(&format!("packages/{path}"), text);
    }
    std::fs::create_dir(sandbox.project.join("node_modules/@shop")).unwrap();
    for name in ["lib", "ui"] {
        let link = sandbox.project.join("node_modules/@shop").join(name);
        std::os::unix::fs::symlink(format!("../../packages/{name}"), link).unwrap();
    }
    sandbox.run("trust");
    sandbox.commit("Start");
    sandbox.write("packages/lib/index.ts", PRICE.replace("total", "sum"));
    assert_eq!(sandbox.findings("--no-model --diff"), ["packages/app/main.ts:1 lint"]);
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn svelte_check_reports_the_component_that_an_edit_broke() {
    let sandbox = vite_app();
    sandbox.config(&format!("{LINTERS_ALONE}[[linter]]\npreset = 'svelte-check'\n"));
    install(&sandbox, "frontend", &["svelte", "svelte-check", "@sveltejs", ".bin/svelte-check"]);
    sandbox.write("frontend/package.json", r#"{"devDependencies": {"svelte": "5"}}"#);
    let mapper = r#"{"contentMappers": [{"package": "@sveltejs/ts-content-mapper", "include": ["src/**/*"]}],"#;
    sandbox.write(
        "frontend/tsconfig.json",
        sandbox.read("frontend/tsconfig.app.json").replacen('{', mapper, 1),
    );
    sandbox.write(
        "frontend/src/Card.svelte",
        "<script lang=\"ts\">\n  let { price }: { price: number } = $props();\n</script>\n{price}\n",
    );
    sandbox.write(
        "frontend/src/App.svelte",
        "<script lang=\"ts\">\n  import Card from './Card.svelte';\n</script>\n<Card price={1} />\n<img src=\"a\" />\n",
    );
    sandbox.run("trust");
    sandbox.commit("Add components");
    let agent = sandbox.agent("s");
    agent.edit("server/a.js", "go();\n");
    agent.edit(
        "frontend/src/Card.svelte",
        &sandbox.read("frontend/src/Card.svelte").replace("number", "string"),
    );
    let expected = "codeanalyze frontend/src/App.svelte\n4 lint: svelte-check: Type 'number' is not assignable to type 'string'.";
    assert_eq!(agent.settle(), Said { agent: expected.into(), ..Said::default() });
    assert_eq!(sandbox.findings("--no-model --diff"), ["frontend/src/App.svelte:4 lint"]);
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn mypy_reports_the_caller_that_an_edit_broke() {
    for settings in ["[tool.mypy]\npretty = true\n", "[tool.mypy]\nfiles = ['shop']\n"] {
        let sandbox = with_tools("docstring = false\n[[linter]]\npreset = 'mypy'\n");
        sandbox.write("backend/pyproject.toml", settings);
        sandbox.write("backend/shop/__init__.py", "");
        sandbox.write("backend/shop/price.py", "def total(a: int) -> int:\n    return a\n");
        sandbox.write(
            "backend/shop/cart.py",
            "from shop.price import total\n\nold: str = 1\ntotal(1)\n",
        );
        sandbox.commit("Start");
        let agent = sandbox.agent("s");
        agent.edit("backend/shop/price.py", "def total(a: int, b: int) -> int:\n    return a\n");
        let summary = agent.settle().agent;
        assert!(
            summary
                .starts_with("codeanalyze backend/shop/cart.py\n4 lint: mypy: Missing positional"),
            "{summary}"
        );
        assert_eq!(
            (summary.lines().count(), &*status(&sandbox)),
            (2, " M backend/shop/price.py\n")
        );
        assert_eq!(sandbox.findings("--no-model --diff"), ["backend/shop/cart.py:4 lint"]);
        sandbox.write("backend/shop/broken.py", "def f(:\n");
        let output = sandbox.run("--no-model backend/shop/price.py");
        assert!(
            output.status == 2 && output.stderr.contains("backend/shop/broken.py:1"),
            "{output:?}"
        );
    }
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn the_presets_read_their_tools_and_change_no_file() {
    let sandbox = with_tools(
        "[[linter]]\npreset = 'php'\n[[linter]]\npreset = 'eslint'\n[[linter]]\npreset = 'ruff'\n",
    );
    sandbox.write(
        "eslint.config.mjs",
        "console.log('[config] loaded');\nexport default [{ rules: { eqeqeq: 'error' } }];\n",
    );
    sandbox.write("ruff.toml", "fix = true\n");
    sandbox.write("a.js", "go(a == 1);\n");
    sandbox.write("a.php", "<?php\nfunction a() {}\nfunction a() {}\n");
    sandbox.write("a.py", "import os\n");
    assert_eq!(
        sandbox.findings("--no-model --only lint ."),
        ["a.js:1 lint", "a.php:3 lint", "a.py:1 lint"]
    );
    assert_eq!(sandbox.read("a.py"), "import os\n");
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn sarif_tools_and_pre_commit_read_what_is_written_for_them() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Cart.php", CART);
    sandbox.write("out.sarif", sandbox.run("--format sarif src").stdout);
    finish(
        sandbox.command(lab("python/bin/sarif")).args(["csv", "-o", "out.csv", "out.sarif"]),
        b"",
    );
    assert_has(
        &sandbox.read("out.csv"),
        "codeanalyze,warning,name-case,`Calc_Total` breaks PHP's camelCase: `calcTotal`,src/Cart.php,17",
    );
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/.pre-commit-hooks.yaml");
    assert_eq!(
        finish(
            sandbox.command(lab("python/bin/pre-commit")).args(["validate-manifest", manifest]),
            b""
        )
        .status,
        0
    );
}
