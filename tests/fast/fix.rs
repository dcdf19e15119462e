//! `--fix` writes comments, and nothing else.

use serde_json::json;

use crate::support::server::Reply;
use crate::support::{CART, Sandbox, assert_has};

#[test]
fn each_language_gets_its_own_doc_style() {
    // `@` marks the line that is added.
    let expected = [
        (
            "a.php",
            "<?php\n/** Doc. */\nclass A {\n@\t/** Runs a < b. */\n\t#[Route]\n\tpublic function run() { go(); }\n}\n",
        ),
        ("a.py", "def run(\n    a,\n):  # noqa\n@  \"\"\"Runs a < b.\"\"\"\n  # Note.\n  go()\n"),
        ("a.ts", "@/** Runs a < b. */\n// eslint-disable-next-line\nexport const run = () => go();\n"),
        ("a.svelte", "<script>\n@  /** Runs a < b. */\n  export function run() { go(); }\n</script>\n"),
        ("a.rs", "@/// Runs a < b.\n#[inline]\npub fn run() { go() }\n"),
        ("a.go", "package a\n\n@// Run runs a < b.\nfunc Run() { step() }\n"),
        ("A.java", "@/** Runs a < b. */\npublic class A {}\n"),
        ("A.cs", "@/// <summary>Runs a &lt; b.</summary>\n[Serializable]\npublic class A {}\n"),
        ("a.rb", "@# Runs a < b.\ndef run\n  go(1)\nend\n"),
    ];
    let sandbox = Sandbox::new();
    sandbox.server.answer("docstring", json!("Runs a < b."), 0.9);
    for (path, text) in expected {
        sandbox.write(path, text.split_inclusive('\n').filter(|line| !line.starts_with('@')).collect::<String>());
    }
    assert_eq!(sandbox.run("--fix .").status, 0);
    expected.iter().for_each(|(path, text)| assert_eq!(sandbox.read(path), text.replace('@', "")));
}

#[test]
fn every_other_byte_stays_and_a_second_run_changes_nothing() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("a.php", b"\xEF\xBB\xBF<?php\r\n/**\r\n * Calcule le prix de la commande\r\n * d\xE9j\xE0 pay\xE9e.\r\n * @param int $a le nombre de lignes\r\n * @Route(\"/\xE9\")\r\n */\r\nfunction a($a) { echo '\xE9'; }\r\n\r\nfunction b() { go(); }");
    let diff = sandbox.run("--fix --dry-run a.php").stdout;
    assert_has(&diff, "+/** Does the work that is asked for. */\r\n");
    assert_has(&sandbox.read("a.php"), "Calcule");
    for _ in 0..2 {
        sandbox.run("--fix a.php");
        assert_eq!(
            sandbox.server.seen().matches("of \"Calcule").count(),
            1,
            "what is written is not what the dry run showed"
        );
        let expected = b"\xEF\xBB\xBF<?php\r\n/**\r\n * This is what the comment says\r\n * @param int $a This is what the comment says\r\n * @Route(\"/\xE9\")\r\n */\r\nfunction a($a) { echo '\xE9'; }\r\n\r\n/** Does the work that is asked for. */\r\nfunction b() { go(); }";
        assert_eq!(std::fs::read(&file).unwrap().escape_ascii().to_string(), expected.escape_ascii().to_string());
    }
}

#[test]
fn a_docblock_never_adds_a_token_after_the_opening_tag() {
    let sandbox = Sandbox::new();
    let declaration = "function run() { go(); }\n";
    for opening in ["<?php\n", "<?PHP\r\n", "<p>Hi</p><?php\n", "<?php\n#[Pure]\n"] {
        sandbox.write("a.php", format!("{opening}{declaration}"));
        let output = sandbox.run("--fix a.php");
        assert_has(&output.stderr, "directly follows `<?php`; put a blank line between them");
        assert_has(&output.stdout, "has no docstring: \"Does the work that is asked for.\"");
        assert_eq!((output.status, sandbox.read("a.php")), (1, format!("{opening}{declaration}")));
    }
    for opening in ["<?php\n\n", "<?php \n", "<?php\n// Note.\n"] {
        sandbox.write("a.php", format!("{opening}{declaration}"));
        sandbox.run("--fix a.php");
        assert_eq!(sandbox.read("a.php"), format!("{opening}/** Does the work that is asked for. */\n{declaration}"));
    }
}

#[test]
fn a_file_that_changed_meanwhile_is_left_alone() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("Cart.php", CART);
    sandbox.server.behave(move |call| {
        std::fs::write(&file, "<?php // mine").unwrap();
        Reply::Answer(call.answer(&[]), 0.9)
    });
    assert_has(&sandbox.run("--fix Cart.php").stderr, "the file changed while the model was answering");
    assert_eq!(sandbox.read("Cart.php"), "<?php // mine");
}

#[test]
fn no_words_of_the_model_change_the_code() {
    const PIECES: [&str; 18] = [
        "*/",
        "/*",
        "?>",
        "<?php",
        "\"\"\"",
        "'''",
        "\"",
        "'",
        "</script>",
        "\n",
        "\r",
        "\\",
        "\\u000a",
        "-->",
        "#[",
        "//",
        " ",
        "*",
    ];
    let sources = [
        ("a.php", "<?php\n// Calcule le prix\n#Calcule la remise\n/*Calcule la taxe*/\nfunction run() { go(); }\n"),
        (
            "a.py",
            "def run():\n    'Calcule le prix'\nclass Cart:\n    '''Calcule la taxe'''\n    def add(self):\n        go()  # Calcule la remise\n",
        ),
        (
            "a.svelte",
            "<!--Calcule le prix-->\n<script>\n// Calcule la taxe\nexport function run() { go(); }\n</script>\n",
        ),
        ("a.rs", "/* Calcule le prix */\npub fn run() { go() }\n"),
    ];
    let rng = &mut fastrand::Rng::with_seed(7);
    let mut fixed = 0;
    for _ in 0..25 {
        let sandbox = Sandbox::new();
        let mut noise = || (0..rng.usize(0..4)).map(|_| *rng.choice(&PIECES).unwrap()).collect::<String>();
        let words = json!(format!("{}This is the text {} of it{}", noise(), noise(), noise()));
        sandbox.server.behave(move |call| {
            Reply::Answer(call.answer(&[("translation", words.clone()), ("docstring", words.clone())]), 0.9)
        });
        sources.iter().for_each(|(path, text)| _ = sandbox.write(path, text));
        sandbox.commit("Start");
        let report = sandbox.run("--fix --format json .").json();
        assert_eq!(report["reviewed"], true, "{} {}", report["skipped"], report["findings"][0]["suggestion"]);
        fixed += report["fixed"].as_u64().unwrap();
        // The model is asked to review exactly the lines whose code has changed.
        assert_eq!(sandbox.run("prompts show --format json --only review --diff").json(), json!([]));
        assert_eq!(sandbox.findings("--no-model --only syntax ."), [""; 0]);
    }
    assert!(fixed > 150, "{fixed}");
}
