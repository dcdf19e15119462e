//! `--fix` writes comments, and nothing else.

mod diff;
mod glossary;
mod meaning;
mod protected;
mod undo;

use serde_json::json;

use crate::support::server::Reply;
use crate::support::{CART, Sandbox, assert_has, undocumented};

#[test]
fn each_language_gets_its_own_doc_style() {
    // `@` marks the line that is added.
    let expected = [
        (
            "a.php",
            "<?php\n/** Doc. */\nclass A {\n@\t/** Runs a < b. */\n\t#[Route]\n\tpublic function run() { go(); }\n}\n",
        ),
        ("a.py", "def run(\n    a,\n):  # noqa\n@  \"\"\"Runs a < b.\"\"\"\n  # Note.\n  go()\n"),
        (
            "a.ts",
            "@/** Runs a < b. */\n// eslint-disable-next-line\nexport const run = () => go();\n",
        ),
        (
            "a.svelte",
            "<script>\n@  /** Runs a < b. */\n  export function run() { go(); }\n</script>\n",
        ),
        ("a.rs", "@/// Runs a < b.\n#[inline]\npub fn run() { go() }\n"),
        ("a.go", "package a\n\n@// Run runs a < b.\nfunc Run() { step() }\n"),
        ("A.java", "@/** Runs a < b. */\npublic class A {}\n"),
        ("A.cs", "@/// <summary>Runs a &lt; b.</summary>\n[Serializable]\npublic class A {}\n"),
        ("a.rb", "@# Runs a < b.\ndef run\n  go(1)\nend\n"),
    ];
    let sandbox = Sandbox::new();
    sandbox.server.answer("docstring", json!("Runs a < b."), 0.9);
    for (path, text) in expected {
        sandbox.write(
            path,
            text.split_inclusive('\n').filter(|line| !line.starts_with('@')).collect::<String>(),
        );
    }
    assert_eq!(sandbox.run("--fix --only docstring .").status, 0);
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
        assert_eq!(
            std::fs::read(&file).unwrap().escape_ascii().to_string(),
            expected.escape_ascii().to_string()
        );
    }
}

/// In each source, `«old»` is translated, and `»»` marks a line that is added. All else has to
/// stay.
fn expect_fixes(check: &str, sources: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.server.behave(|call| {
        Reply::Answer(
            call.answer(&[
                ("translation", json!("This is what it says")),
                ("docstring", json!("Runs it all.")),
            ]),
            0.9,
        )
    });
    for (path, source) in sources {
        let old_lines = source.split_inclusive('\n').filter(|line| !line.starts_with("»»"));
        sandbox.write(path, old_lines.collect::<String>().replace(['«', '»'], ""));
    }
    for _ in 0..2 {
        sandbox.run(&format!("--fix --only {check} ."));
        for (path, source) in sources {
            let source = source.replace("»»", "");
            let parts = source.split(['«', '»']).enumerate();
            let expected: String = parts
                .map(|(index, part)| if index % 2 == 0 { part } else { "This is what it says" })
                .collect();
            assert_eq!(sandbox.read(path), expected);
        }
    }
    sandbox
}

#[test]
fn a_line_that_a_tool_reads_is_not_joined_to_the_prose_above_it() {
    let lines = [
        " falls through",
        " no break",
        " oxlint-disable-next-line",
        " deno-lint-ignore no-explicit-any",
        " v8 ignore next",
        " noinspection JSUnusedLocalSymbols",
        " nosemgrep",
        " #region Panier",
        " typed: strict",
        " Deprecated: use B.",
        " SAFETY: «le pointeur est valide»",
        "lint:ignore U1000 x",
        "sys Foo(a int) (err error)",
        " static int total(int le, int la) {",
        " We add the value to the cart.",
    ];
    let source = lines
        .map(|line| format!("// «on ajoute la valeur\n// dans le panier»\n//{line}\ngo();\n"))
        .concat();
    expect_fixes("translate", &[("a.js", &source)]);
}

#[test]
fn structured_docs_keep_their_headings_names_and_types() {
    let google = "\"\"\"«Calcule le total\nde la commande.»\n\nArgs:\n    prix: «Le prix de la commande\n        avec les taxes.»\n    \
        remise: «La remise du client.»\nReturns:\n    «Le prix avec les taxes.»\nRaises:\n    ValueError: «Si le prix est vide.»\n\"\"\"\n";
    let numpy = "\"\"\"\nParameters\n----------\nprix : float\n    «Le prix de la commande.»\npanier : Panier\n    \
        «Le panier du client.»\n\nReturns\n-------\nFacture\n    «La facture du client.»\n\"\"\"\n";
    let shape = "<?php\n/**\n * «Calcule le total de la commande.»\n * @param array{\n *   nom: string, // le nom de la personne\n \
        *   prix: int\n * } $a\n * @return int «le total de la\n *     commande du client»\n */\n";
    expect_fixes("translate", &[("a.py", google), ("b.py", numpy), ("c.php", shape)]);
}

#[test]
fn blocks_of_code_and_tables_in_a_comment_stay() {
    let code = "affiche la liste des commandes\npour le client";
    let doc = |marker: &str, body: &str| {
        format!("«Calcule le prix du panier.»\n{body}\n«Renvoie le total de la commande.»\n")
            .lines()
            .map(|line| format!("{marker}{line}\n"))
            .collect::<String>()
    };
    let indented = code.replace('\n', "\n    ");
    let rust = [
        format!("~~~\n{code}\n~~~"),
        format!("````\n```\n{code}\n```\n````"),
        format!("\n    {indented}\n"),
        "\nle nom | le prix du panier\nla ligne | la remise du client\n".into(),
        "\n# «Erreurs de la commande»\n«la valeur doit être positive.»".into(),
        "\n# Safety\n«la valeur doit être positive.»".into(),
    ];
    let java = [
        format!("<pre>\n{code}\n</pre>"),
        format!("<code>\n{code}\n</code>"),
        format!("{{@code\n{code}\n}}"),
    ];
    let python = [
        format!("\n.. code-block:: text\n\n    {indented}\n"),
        format!("Example::\n    {indented}\n"),
        "\n  -v  Affiche la liste des commandes.\n  -q  Supprime les articles du panier.\n".into(),
        "\nSépare les lignes du fichier par \\n ou par \\t.\n".into(),
    ];
    let sources = [
        ("a.rs", rust.map(|body| doc("/// ", &body) + "fn a() {}\n").concat()),
        ("A.java", java.map(|body| format!("/**\n{} */\nclass A {{}}\n", doc(" * ", &body))).concat()),
        ("a.py", python.map(|body| format!("def a():\n    \"\"\"\n{}    \"\"\"\n", doc("    ", &body))).concat()),
        (
            "a.go",
            format!("package a\n\n// «Calcule le prix du panier»\n//\t{}\nvar a = 1\n", code.replace('\n', "\n//\t")),
        ),
        (
            "a.js",
            "/**\n * @example\n * go();\n *\n * la liste des commandes\n * @returns «le prix du panier»\n */\n".into(),
        ),
    ];
    expect_fixes("translate", &sources.each_ref().map(|(path, source)| (*path, &**source)));
}

#[test]
fn the_comments_that_a_framework_reads_stay() {
    let plugin = "<?php\n/*\nPlugin Name: Liste des commandes du client\nText Domain: liste-des-commandes\n*/\n\n// «On charge le panier»\n";
    let grammar = "from ply import yacc\ndef p_commande(p):\n    \"\"\"commande : liste de articles\"\"\"\n    # «On charge le panier»\n";
    let usage = "\"\"\"Usage:\n  panier ajoute la commande du client\n\"\"\"\nfrom docopt import docopt\n# «On charge le panier»\n";
    let statistics = "def p_value(a):\n    \"\"\"«Calcule la valeur du test.»\"\"\"\n";
    expect_fixes(
        "translate",
        &[("a.php", plugin), ("a.py", grammar), ("b.py", usage), ("c.py", statistics)],
    );
}

#[test]
fn a_comment_that_is_translated_in_part_is_still_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", "// Calcule le prix du panier.\n//\n// Renvoie le total de {nom} pour le client.\n\n// Ferme la caisse du magasin\n");
    let report = sandbox.run("--fix --format json a.js").json();
    assert_eq!((&report["fixed"], report["findings"].as_array().unwrap().len()), (&json!(1), 1));
}

#[test]
fn the_comments_that_go_compiles_tests_or_names_things_in_stay() {
    let cgo = "package a\n\n// «Les fonctions du panier»\nconst a = 1\n\n/*\nle panier de la commande\n*/\n// la valeur du panier\nimport \"C\"\n";
    let example = "package a\n\nfunc ExampleTotal() {\n\t// «On affiche le total»\n\tshow()\n\t// Output:\n\t// le total de la commande\n}\n";
    let named =
        "package a\n\n// Calculer retourne le prix du panier.\nfunc Calculer() { step() }\n";
    expect_fixes(
        "translate",
        &[
            ("a.go", cgo),
            ("c.go", &cgo.replace("\"C\"", "(\n\t\"C\"\n)")),
            ("a_test.go", example),
            ("b.go", named),
        ],
    );
}

#[test]
fn a_docstring_goes_above_what_belongs_to_its_declaration() {
    let script =
        "»»/** Runs it all. */\n// oxlint-disable-next-line\nexport function run() { go(); }\n";
    let ruby = "# Doc.\nclass A\n»»  # Runs it all.\n  sig { void }\n  def run\n    go(1)\n  end\n\n  # Doc.\n  sig do\n    void\n  end\n  def stop\n    go(2)\n  end\nend\n";
    let first = "# Doc.\nclass B\n  # Doc.\n  sig { void }\n  def run\n    go(1)\n  end\nend\n";
    let pragma = "/* @jest-environment jsdom */\n»»/** Runs it all. */\n// $FlowFixMe\nexport function run() { go(); }\n";
    let typed = "def run(a):\n    # type: (int) -> int\n»»    \"\"\"Runs it all.\"\"\"\n    # Note.\n    return go(a)\n";
    let guarded = "/// Doc.\npublic class A {\n/// Doc.\n#if DEBUG\n[Obsolete]\n#endif\npublic void Run() { Go(); }\n\
    #if DEBUG\n[Obsolete]\n#endif\npublic void Stop() { Go(); }\n}\n";
    let sources = [
        ("a.ts", script),
        ("a.rb", ruby),
        ("b.rb", first),
        ("b.js", pragma),
        ("a.py", typed),
        ("A.cs", guarded),
    ];
    expect_fixes("docstring", &sources);
}

#[test]
fn a_docblock_may_follow_the_opening_tag() {
    let sources = [
        ("a.php", "<?php\n»»/** Runs it all. */\nfunction run() { go(); }\n"),
        (
            "b.php",
            "<p>Hi</p><?PHP\r\n»»/** Runs it all. */\r\n#[Pure]\r\nfunction run() { go(); }\r\n",
        ),
    ];
    expect_fixes("docstring", &sources);
}

#[test]
fn what_is_not_written_has_a_reason() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("a.py", undocumented("run"));
    std::fs::hard_link(&file, sandbox.project.join("a.txt")).unwrap();
    assert_eq!(sandbox.run("--fix --dry-run a.py").stdout, "");
    assert_has(&sandbox.run("--fix a.py").stderr, "not fixed: it has other hard links");
    assert_eq!(sandbox.read("a.py"), undocumented("run"));
    sandbox.write("b.py", undocumented("stop"));
    sandbox.server.answer("docstring", json!(""), 0.9);
    assert_has(
        &sandbox.run("--fix --dry-run b.py").stderr,
        "skipped: line 1, since there is no usable suggestion",
    );
}

#[test]
fn a_file_keeps_its_extended_attributes() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("a.py", undocumented("run"));
    // Some file systems have none to lose.
    let expected = xattr::set(&file, "user.tag", b"red").ok().map(|()| b"red".to_vec());
    assert_eq!(sandbox.run("--fix a.py").status, 0);
    assert_eq!(xattr::get(&file, "user.tag").ok().flatten(), expected);
}

#[test]
fn a_file_that_changed_meanwhile_is_left_alone() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("Cart.php", CART);
    sandbox.server.behave(move |call| {
        std::fs::write(&file, "<?php // mine").unwrap();
        Reply::Answer(call.answer(&[]), 0.9)
    });
    assert_has(
        &sandbox.run("--fix Cart.php").stderr,
        "the file changed while the model was answering",
    );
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
        (
            "a.php",
            "<?php\n// Calcule le prix\n#Calcule la remise\n/*Calcule la taxe*/\nfunction run() { go(); }\n",
        ),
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
        let mut noise =
            || (0..rng.usize(0..4)).map(|_| *rng.choice(&PIECES).unwrap()).collect::<String>();
        let words = json!(format!("{}This is the text {} of it{}", noise(), noise(), noise()));
        sandbox.server.behave(move |call| {
            Reply::Answer(
                call.answer(&[("translation", words.clone()), ("docstring", words.clone())]),
                0.9,
            )
        });
        sources.iter().for_each(|(path, text)| _ = sandbox.write(path, text));
        sandbox.commit("Start");
        let report = sandbox.run("--fix --format json .").json();
        assert_eq!(
            report["reviewed"], true,
            "{} {}",
            report["skipped"], report["findings"][0]["suggestion"]
        );
        fixed += report["fixed"].as_u64().unwrap();
        // The model is asked to review exactly the lines whose code has changed.
        assert_eq!(
            sandbox.run("prompts show --format json --only review --diff").json(),
            json!([])
        );
        assert_eq!(sandbox.findings("--no-model --only syntax ."), [""; 0]);
    }
    assert!(fixed > 150, "{fixed}");
}

#[test]
fn a_mistake_in_a_command_line_with_a_folder_named_hook_is_an_error() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("--format sarfi hook").status, 2);
    sandbox.write("hook/a.py", undocumented("run"));
    for (line, cause) in
        [("--format sarfi hook", "sarfi"), ("--fxi hook", "--fxi"), ("hook --fix", "`./hook`")]
    {
        let output = sandbox.run(line);
        assert_has(&output.stderr, cause);
        assert_eq!(output.status, 2);
        // The client's call stays silent in such a project too.
        let call = sandbox.run_with(line, br#"{"hook_event_name":"Stop","session_id":"s"}"#);
        assert_eq!((call.status, &*call.stdout, &*call.stderr), (0, "", ""));
    }
}
