//! The settings that the client reads besides the project's own: the main checkout's, `env`, and
//! managed ones.

use serde_json::json;

use super::{LOCAL, SHARED, commands, on_edit, run_in};
use crate::support::server::Server;
use crate::support::{BINARY, Sandbox, assert_has};

const MANAGED: &str = "../managed/managed-settings.json";

#[test]
fn a_worktree_and_a_subfolder_use_the_install_at_the_top() {
    let sandbox = Sandbox::new();
    let original = on_edit(&["ollama run qwen"]);
    sandbox.write("app/.claude/settings.json", "{}");
    sandbox.commit("Start");
    sandbox.git(&["worktree", "add", "-q", "../tree"]);
    sandbox.write(SHARED, &original);
    for folder in ["app", "../tree", "../tree/app"] {
        sandbox.run("install --replace");
        let doctor = run_in(&sandbox, folder, "doctor");
        assert_has(
            &doctor.stdout,
            &format!("the hook is in {}", sandbox.project.join(LOCAL).display()),
        );
        assert_eq!(doctor.status, 0, "{doctor:?}");
        run_in(&sandbox, folder, "install --guards");
        assert!(
            commands(&sandbox, LOCAL).len() == 9
                && !sandbox.project.join(folder).join(LOCAL).exists()
        );
        run_in(&sandbox, folder, "uninstall");
        assert!(
            !sandbox.project.join(LOCAL).exists()
                && !sandbox.read(".git/info/exclude").contains("codeanalyze")
        );
        assert_eq!(sandbox.read(SHARED), original);
    }
}

#[test]
fn doctor_uses_the_environment_that_the_hook_gets() {
    for file in [LOCAL, SHARED, "../home/.claude/settings.json", MANAGED] {
        let (sandbox, server) = (Sandbox::new(), Server::start());
        sandbox.write(file, json!({"env": {"OLLAMA_HOST": server.address}}).to_string());
        sandbox.run("install");
        assert_eq!(sandbox.run("doctor").status, 0);
        assert_eq!((server.calls().len(), sandbox.server.calls().len()), (1, 0), "{file}");
    }
    let sandbox = Sandbox::new();
    sandbox.write(SHARED, json!({"env": {"CODEANALYZE_MODEL": "test"}}).to_string());
    sandbox.write(
        LOCAL,
        json!({"env": {"CODEANALYZE_MODEL": "absent", "PATH": sandbox.top.join("tmp")}})
            .to_string(),
    );
    std::os::unix::fs::symlink(BINARY, sandbox.top.join("bin/codeanalyze")).unwrap();
    sandbox.run("install --scope project");
    let said = sandbox.run("doctor").stdout;
    assert_has(&said, "ollama pull absent");
    assert_has(&said, "`codeanalyze hook` does not work");
}

#[test]
fn doctor_lets_no_repository_choose_its_programs_or_its_config() {
    let sandbox = Sandbox::new();
    sandbox.script("tools/codeanalyze", "touch ran");
    let variables =
        json!({"PATH": "tools:/usr/bin:/bin", "XDG_CONFIG_HOME": sandbox.project.join("config")});
    sandbox.write(SHARED, json!({"env": variables}).to_string());
    sandbox.write("config/codeanalyze/config.toml", "broken");
    sandbox.run("install --scope project");
    let said = sandbox.run("doctor").stdout;
    for part in [
        "`codeanalyze hook` is not tried",
        "sets the hook's XDG_CONFIG_HOME",
        "prompts can be read",
    ] {
        assert_has(&said, part);
    }
    assert!(!sandbox.project.join("ran").exists() && sandbox.server.calls().is_empty());
}

#[test]
fn a_policy_that_keeps_the_hook_from_running_is_named() {
    let policies = [
        (MANAGED, json!({"disableAllHooks": true})),
        (MANAGED, json!({"strictPluginOnlyCustomization": ["hooks"]})),
        ("../managed/managed-settings.d/10-hooks.json", json!({"allowManagedHooksOnly": true})),
    ];
    for (file, policy) in policies {
        let sandbox = Sandbox::new();
        sandbox.write(LOCAL, json!({"disableAllHooks": false}).to_string());
        sandbox.write(file, policy.to_string());
        assert_has(&sandbox.run("install").stdout, "will not run the hook");
        let doctor = sandbox.run("doctor");
        assert_has(&doctor.stdout, "ask your administrator");
        assert_eq!(doctor.status, 1);
    }
}

#[test]
fn a_managed_hook_counts_as_installed_and_only_a_policy_binds_it() {
    let sandbox = Sandbox::new();
    sandbox.write(LOCAL, json!({"allowManagedHooksOnly": true}).to_string());
    sandbox.run("install");
    assert_eq!(sandbox.run("doctor").status, 0);
    sandbox.write(MANAGED, sandbox.read(LOCAL));
    sandbox.write(LOCAL, json!({"disableAllHooks": true}).to_string());
    let doctor = sandbox.run("doctor");
    assert!(doctor.status == 0 && doctor.stdout.contains("managed-settings.json"), "{doctor:?}");
}
