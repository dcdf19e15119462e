//! The examples in the manual work.

use std::path::Path;

use crate::support::{CART, Sandbox};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<std::path::PathBuf> {
    let docs = std::fs::read_dir(Path::new(REPOSITORY).join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    docs.filter(|path| path.is_file()).chain([Path::new(REPOSITORY).join("README.md")]).collect()
}

fn blocks(language: &str) -> Vec<String> {
    let text: String = pages().iter().map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let blocks: Vec<_> = text
        .split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect();
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn every_command_runs() {
    for line in blocks("sh").concat().lines().filter_map(|line| line.strip_prefix("codeanalyze ")) {
        let sandbox = Sandbox::new();
        ["examples/Cart.php", "src/Cart.php"].iter().for_each(|path| _ = sandbox.write(path, CART));
        sandbox.commit("Start");
        let output = sandbox.run(line.split('#').next().unwrap().trim());
        assert!(matches!(output.status, 0 | 1), "{line}: {output:?}");
    }
}

#[test]
fn every_config_and_case_is_valid() {
    for block in blocks("toml") {
        let sandbox = Sandbox::new();
        let is_case = block.contains("[[case]]");
        sandbox.write(
            if is_case { "cases/a.toml" } else { "../home/.config/codeanalyze/config.toml" },
            &block,
        );
        let output =
            sandbox.run(if is_case { "eval --no-model --cases cases" } else { "--no-model ." });
        assert_eq!(output.status, 0, "{block}: {output:?}");
    }
}

#[test]
fn the_readmes_summary_is_what_the_hook_says() {
    let (sandbox, readme) = (Sandbox::new(), include_str!("../../README.md"));
    let said = |check: &str| {
        readme.split_once(&format!(" {check}: \"")).unwrap().1.split('"').next().unwrap().into()
    };
    let words = [("translation", said("translate")), ("docstring", said("docstring"))];
    sandbox
        .server
        .behave(move |call| crate::support::server::Reply::Answer(call.answer(&words), 0.9));
    let mut agent = sandbox.agent("s");
    agent.flags.push("--wait");
    crate::support::assert_has(
        readme,
        &format!("```text\n{}\n```", agent.edit("src/Cart.php", CART).agent),
    );
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for target in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|target| !target.is_empty() && !target.contains("://"))
        {
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}

#[test]
fn the_plugin_registers_what_install_does() {
    let sandbox = Sandbox::new();
    sandbox.run("install --scope project");
    assert_eq!(
        sandbox.read(".claude/settings.json"),
        include_str!("../../plugin/hooks/hooks.json")
    );
    crate::support::assert_has(
        include_str!("../../plugin/.claude-plugin/plugin.json"),
        env!("CARGO_PKG_VERSION"),
    );
}
