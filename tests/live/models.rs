use crate::lab;
use crate::support::{CART, Sandbox, assert_has};

fn with_ollama(model: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.environment.extend([
        ("OLLAMA_HOST", "127.0.0.1:11434".to_owned()),
        ("CODEANALYZE_MODEL", model.to_owned()),
    ]);
    sandbox.write("Cart.php", CART);
    sandbox
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn one_call_to_ollama_gives_a_real_translation_and_a_second_run_makes_none() {
    let sandbox = with_ollama("smol-1.7b");
    let calls = || {
        // Ollama logs a call once it has noticed that the stream was closed.
        std::thread::sleep(std::time::Duration::from_secs(3));
        std::fs::read_to_string(lab("ollama/serve.log"))
            .unwrap()
            .matches("\"/api/generate\"")
            .count()
    };
    let before = calls();
    let output = sandbox.run("Cart.php");
    ["naming: `Calc_Total`", "docstring: `Calc_Total`", " is applied before the tax"]
        .iter()
        .for_each(|part| assert_has(&output.stdout, part));
    assert_eq!(
        (output.status, sandbox.run("Cart.php").stdout, calls()),
        (1, output.stdout, before + 1)
    );
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn doctor_and_a_missing_model_are_right_about_ollama() {
    let sandbox = with_ollama("smol-360m");
    sandbox.run("install");
    let doctor = sandbox.run("doctor");
    assert_eq!(doctor.status, 0, "{doctor:?}");
    let output = sandbox.run("--model absent Cart.php");
    assert!(
        output.status == 2
            && output.stdout.lines().count() == 4
            && output.stderr.contains("ollama pull absent"),
        "{output:?}"
    );
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn llama_server_answers_through_the_same_code() {
    let mut sandbox = with_ollama("smol");
    sandbox.user_config("[server]\napi = 'openai'\nurl = 'http://127.0.0.1:8089'\nparallel = 2\n");
    assert_has(&sandbox.run("Cart.php").stderr, "CODEANALYZE_API_KEY");
    sandbox.environment.push(("CODEANALYZE_API_KEY", "sesame".into()));
    let report = sandbox.run("--format json Cart.php").json();
    assert_eq!(report["reviewed"], true, "{report}");
    assert_has(&report.to_string(), " is applied before the tax");
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn a_3b_model_finds_the_examples_bug_and_accepts_its_fix() {
    let (sandbox, faulty) = (with_ollama("smol-3b"), include_str!("../../examples/stock.py"));
    sandbox.write("examples/stock.py", faulty);
    assert_has(&sandbox.run("examples/stock.py").stdout, "suggests `return in_stock - sold`");
    sandbox.write("examples/stock.py", faulty.replace(" + ", " - "));
    assert_eq!(sandbox.run("examples/stock.py").status, 0);
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn fix_writes_a_right_translation_leaves_the_guessed_ones_and_follows_a_glossary() {
    let sandbox = with_ollama("smol-3b");
    let comments = [
        "Émet un avoir pour une facture déjà réglée",
        "Vrai si le devis n'a pas encore été relancé",
        "La facture est émise le premier jour du mois",
    ];
    sandbox.write("a.js", comments.map(|comment| format!("// {comment}\n\n")).concat());
    let output = sandbox.run("--fix a.js");
    for part in [comments[0], comments[1], "first day of the month"] {
        assert_has(&sandbox.read("a.js"), part);
    }
    assert_eq!(output.status, 1, "{output:?}");
    sandbox.write("b.js", format!("// {}\n", comments[0]));
    sandbox.config("[glossary]\navoir = 'credit note'\n'réglée' = 'paid'\n");
    let output = sandbox.run("--fix b.js");
    assert!(sandbox.read("b.js").contains("credit note"), "{output:?}");
}
