//! The one call: what is sent, and what is believed.

use serde_json::json;

use crate::support::server::Reply;
use crate::support::{BINARY, CART, Sandbox, assert_has, finish, undocumented};

const HALF: &str = "def _half(total):\n    return total / 3\n";

#[test]
fn four_analyses_take_one_call_and_then_none() {
    let sandbox = Sandbox::new();
    sandbox.write("Cart.php", CART);
    let output = sandbox.run("Cart.php");
    assert_eq!((output.status, output.stdout.lines().count()), (1, 4));
    assert_has(
        &output.stdout,
        "Cart.php:17:21: naming: `Calc_Total` breaks PHP's camelCase: `calcTotal`",
    );
    assert_has(
        &output.stdout,
        "Cart.php:24:12: translate: the comment is not in English: \"This is what the comment says\"",
    );
    assert_eq!(sandbox.run("Cart.php").stdout, output.stdout);
    let [call] = &sandbox.server.calls()[..] else { panic!("not one call") };
    assert_eq!(
        (&call.body["truncate"], &call.body["model"]),
        (&json!(false), &json!("test:local"))
    );
}

#[test]
fn an_echo_or_a_lost_number_leaves_the_finding_without_a_suggestion() {
    for answer in [
        "Attendre 30 secondes",
        "Wait some seconds",
        "Water the plants",
        "{'description': 'Wait 30 seconds'}",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.js", "// Attendre 30 secondes\n");
        sandbox.server.answer("translation", answer.into(), 0.9);
        assert_eq!(
            sandbox.run("a.js").stdout,
            "a.js:1:4: translate: the comment is not in English\n"
        );
    }
}

#[test]
fn a_long_file_is_split_and_small_files_share_a_call() {
    let sandbox = Sandbox::new();
    let function =
        |index| format!("def _step_{index}(value):\n    return transform(value, {index}00001)\n\n");
    sandbox.write("long.py", (0..300).map(function).collect::<String>());
    assert_eq!(sandbox.run("--only review long.py").status, 0);
    let (calls, seen) = (sandbox.server.calls().len(), sandbox.server.seen());
    assert!(calls > 1 && (0..300).all(|index| seen.contains(&format!(" {index}00001"))));
    (0..4).for_each(|index| _ = sandbox.write(&format!("small/{index}.py"), function(index)));
    sandbox.run("small");
    assert_eq!(sandbox.server.calls().len(), calls + 1);
}

#[test]
fn a_repositorys_prompts_are_sent_and_invalidate_the_cache() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", HALF);
    sandbox.run("prompts init");
    sandbox.run("a.py");
    sandbox.write(
        ".codeanalyze/prompts/review.md",
        "\u{FEFF}Look for money in floats, in {{ target_language }}.\r\n",
    );
    sandbox.run("prompts init");
    sandbox.run("a.py");
    let sent = sandbox.server.calls()[1].body.clone();
    assert_has(sent["system"].as_str().unwrap(), "Look for money in floats, in English.");
    let shown = &sandbox.run("prompts show --format json a.py").json()[0];
    assert!(["system", "prompt", "format", "options"].iter().all(|key| shown[key] == sent[key]));
}

#[test]
fn a_mistake_in_config_or_a_prompt_names_its_file_and_line() {
    let mistakes = [
        (
            "config.toml",
            "\n[checks]\nnamin = false\n",
            "config.toml:3: `namin` is no check or rule",
        ),
        ("config.toml", "\nmodle = 'a'\n", "config.toml:2: unknown field `modle`"),
        (
            "config.toml",
            "\n[server]\nurl = 'box'\n",
            "config.toml:2: a repository cannot set `server`",
        ),
        ("prompts/review.md", "a\n{{ b\n", "review.md:2:"),
        ("prompts/reveiw.md", "a", "reveiw.md: no prompt has this name"),
    ];
    for (path, text, message) in mistakes {
        let sandbox = Sandbox::new();
        sandbox.write("a.py", HALF);
        sandbox.write(&format!(".codeanalyze/{path}"), text);
        let output = sandbox.run("a.py");
        assert_has(&output.stderr, message);
        assert_eq!((output.status, sandbox.server.calls().len()), (2, 0));
    }
}

#[test]
fn code_goes_to_no_cloud_proxy_or_redirect_and_secrets_go_nowhere() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", format!("api_key = 'k8Zq3vLw0pXn5tRb'\n{HALF}"));
    for model in ["big:cloud", "big:120b-cloud", "stub"] {
        assert_has(&sandbox.run(&format!("--model {model} a.py")).stderr, "runs in Ollama's cloud");
    }
    sandbox.write(".env", "A=1");
    sandbox.write("secrets.py", HALF);
    assert_eq!((sandbox.run(".env secrets.py").status, sandbox.server.calls().len()), (0, 0));
    let proxy = crate::support::server::Server::start();
    sandbox.server.behave(|_| Reply::Raw(307, String::new()));
    let output = finish(
        sandbox
            .command(BINARY)
            .arg("a.py")
            .env("http_proxy", &proxy.address)
            .env("ALL_PROXY", &proxy.address),
        b"",
    );
    assert_has(&output.stderr, "redirects are not followed");
    assert_eq!((sandbox.server.calls().len(), proxy.calls().len()), (1, 0));
    assert!(!sandbox.server.seen().contains("k8Zq3"));
}

#[test]
fn an_openai_server_gets_the_key_and_its_slots_filled() {
    let mut sandbox = Sandbox::new();
    sandbox.environment.push(("CODEANALYZE_API_KEY", "sesame".into()));
    sandbox.user_config(&format!(
        "[server]\napi = 'openai'\nurl = 'http://{}/v1'\nparallel = 2\n",
        sandbox.server.address
    ));
    sandbox.write(
        "a.py",
        (0..40).map(|index| undocumented(&format!("step_{index}"))).collect::<String>(),
    );
    sandbox.server.behave(|call| {
        std::thread::sleep(std::time::Duration::from_millis(400));
        Reply::Answer(call.answer(&[]), 0.9)
    });
    assert_eq!(sandbox.run("a.py").stdout.matches("Does the work").count(), 40);
    assert_has(&sandbox.server.calls()[0].headers, "authorization: Bearer sesame");
    assert_eq!(sandbox.server.most_in_flight(), 2);
}

#[test]
fn a_name_is_faulted_only_with_a_better_one_that_is_free() {
    for (better, expected) in [
        ("ThirdOf", "a.py:1:5: naming: `_half` does not say what it does: `_third_of`\n"),
        ("Total", ""),
        ("a third", ""),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.py", HALF);
        sandbox.server.answer("naming", json!({"misleads": true, "better": better}), 0.9);
        assert_eq!(sandbox.run("a.py").stdout, "");
        sandbox.config("[checks]\nmisleading-name = true");
        assert_eq!(sandbox.run("a.py").stdout, expected);
    }
}

#[test]
fn the_translation_of_another_comment_is_dropped() {
    for mark in ["userId", "CRDS", "2008"] {
        let sandbox = Sandbox::new();
        sandbox.write("a.js", format!("// Ferme la connexion\n\n// Ouvre la page de {mark}\n"));
        sandbox.server.answer("translation", json!(format!("Opens the page of {mark}")), 0.9);
        let output = sandbox.run("a.js").stdout;
        assert_eq!(
            output.lines().map(|line| line.contains("Opens")).collect::<Vec<_>>(),
            [false, true],
            "{mark}"
        );
    }
}

#[test]
fn copies_of_the_released_prompts_are_passed_over_and_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", HALF);
    let built_in = sandbox.run("prompts show a.py").stdout;
    let review = include_str!("../stored/1/review.md");
    sandbox.write(".codeanalyze/prompts/review.md", review.replace('\n', "\r\n"));
    sandbox.write(".codeanalyze/prompts/system.md", include_str!("../stored/1/system.md"));
    assert_eq!(sandbox.run("prompts show a.py").stdout, built_in);
    assert_has(&sandbox.run("doctor").stdout, "review.md is a stale copy");

    sandbox.write(".codeanalyze/prompts/review.md", format!("{review}Mind the currency."));
    assert_has(&sandbox.run("prompts show a.py").stdout, "Mind the currency.");
    assert_has(&sandbox.run("doctor").stdout, "review.md is stale");
}
