//! `[glossary]`

use serde_json::json;

use crate::support::{Sandbox, assert_has};

const GLOSSARY: &str = "[glossary]\navoir = 'credit note'\n'bon de commande' = 'purchase order'\n";
const COMMENT: &str = "// Annule les Avoirs du client\n";
const LINE: &str = "Glossary: \"avoir\" means \"credit note\".\n";

#[test]
fn only_the_terms_that_occur_are_sent_with_each_translation() {
    let sandbox = Sandbox::new();
    sandbox.config(GLOSSARY);
    sandbox.write("a.js", COMMENT);
    sandbox.write("b.js", "// Il faut savoir le prix du panier\n");
    sandbox.server.answer("translation", json!("Cancels the credit notes"), 0.9);
    sandbox.run("--fix .");
    let seen = sandbox.server.seen();
    assert_has(&seen, &format!("{LINE}Give the English meaning of \"Annule"));
    assert_has(&seen, &format!("{LINE}Annule"));
    assert_eq!((seen.matches("Glossary").count(), seen.contains("purchase")), (2, false));
    assert_eq!(sandbox.read("a.js"), "// Cancels the credit notes\n");
}

#[test]
fn the_hook_sends_them_too_and_the_system_prompt_stays_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", COMMENT);
    sandbox.run("a.js");
    sandbox.user_config(GLOSSARY);
    let agent = sandbox.agent("s");
    agent.edit("b.js", COMMENT);
    agent.settle();
    let [without, with] = &sandbox.server.calls()[..] else { panic!("not two calls") };
    assert_eq!(with.prompt(), format!("{LINE}{}", without.prompt()));
    assert_eq!(with.body["system"], without.body["system"]);
}

#[test]
fn a_translation_that_ignores_the_glossary_is_not_written() {
    let sandbox = Sandbox::new();
    sandbox.config(GLOSSARY);
    sandbox.write("a.js", COMMENT);
    sandbox.server.answer("translation", json!("Cancels the assets of the client"), 0.9);
    assert_has(
        &sandbox.run("--fix a.js").stderr,
        "does not have the glossary's \"credit note\" for \"avoir\"",
    );
    assert_eq!(sandbox.read("a.js"), COMMENT);
}

#[test]
fn a_faulty_entry_is_an_error_that_names_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", COMMENT);
    for (entry, cause) in [
        ("avoir = ''", "entry `avoir`"),
        ("'?' = 'what'", "entry `?`"),
        ("avoir = 1", "config.toml:2"),
    ] {
        sandbox.config(&format!("[glossary]\n{entry}\n"));
        let output = sandbox.run("a.js");
        assert_has(&output.stderr, cause);
        assert_eq!(output.status, 2);
    }
}

#[test]
fn a_doubtful_term_or_an_irregular_form_refuses_no_translation() {
    let cases = [
        ("Le client a déjà réglé la somme", "The customer has already paid the sum", true),
        ("La règle est appliquée", "The rule is applied", true),
        ("On ferme la porte", "We close the door", true),
        ("Il faut avoir un compte", "You must have an account", true),
        ("Le client a déjà réglé la somme", "The customer has already adjusted the sum", false),
        ("On ajoute le port au total", "We add the harbour to the total", false),
    ];
    for (comment, translation, is_written) in cases {
        let sandbox = Sandbox::new();
        sandbox.config(&format!("{GLOSSARY}'régler' = 'pay'\nport = 'shipping'\n"));
        sandbox.write("a.js", format!("// {comment}\n"));
        sandbox.server.answer("translation", json!(translation), 0.9);
        sandbox.run("--fix a.js");
        assert_eq!(
            sandbox.read("a.js"),
            format!("// {}\n", if is_written { translation } else { comment })
        );
    }
}

#[test]
fn a_doubtful_term_is_a_hint_to_the_first_translation_alone() {
    let sandbox = Sandbox::new();
    sandbox.config(GLOSSARY);
    sandbox.write("a.js", "// Il faut avoir un compte\n");
    sandbox.run("--fix a.js");
    let seen = sandbox.server.seen();
    assert_has(&seen, "Glossary: \"avoir\" may mean \"credit note\".\nGive");
    assert_eq!((seen.matches("Glossary").count(), seen.matches("Il faut avoir").count()), (1, 2));
}

#[test]
fn a_latin_1_comment_is_sent_with_its_letters() {
    let sandbox = Sandbox::new();
    sandbox.config("[glossary]\n'reçu' = 'receipt'\n");
    sandbox.write("a.js", b"// Le re\xE7u est d\xE9j\xE0 envoy\xE9 \xE0 l\x92acheteur\n");
    sandbox.run("--fix a.js");
    assert_has(
        &sandbox.server.seen(),
        "\"receipt\".\nGive the English meaning of \"Le reçu est déjà envoyé à l’acheteur\"",
    );
}
