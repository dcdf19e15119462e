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
    assert_has(&sandbox.run("--fix a.js").stderr, "does not have the glossary's \"credit note\" for \"avoir\"");
    assert_eq!(sandbox.read("a.js"), COMMENT);
}

#[test]
fn a_faulty_entry_is_an_error_that_names_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", COMMENT);
    for (entry, cause) in
        [("avoir = ''", "entry `avoir`"), ("'?' = 'what'", "entry `?`"), ("avoir = 1", "config.toml:2")]
    {
        sandbox.config(&format!("[glossary]\n{entry}\n"));
        let output = sandbox.run("a.js");
        assert_has(&output.stderr, cause);
        assert_eq!(output.status, 2);
    }
}
