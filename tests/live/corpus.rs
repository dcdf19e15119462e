//! Real third-party code.

use serde_json::json;

use crate::lab;
use crate::support::server::Reply;
use crate::support::{Said, Sandbox, finish};

#[test]
#[ignore = "needs scripts/live-tests"]
fn one_line_in_a_very_long_file_is_a_short_prompt_and_nothing_else() {
    let sandbox = Sandbox::new();
    let source =
        std::fs::read_to_string(lab("corpus/php/php-doctrine-orm/Doctrine/ORM/UnitOfWork.php"))
            .unwrap();
    sandbox.write("UnitOfWork.php", &source);
    let agent = sandbox.agent("s");
    agent.edit(
        "UnitOfWork.php",
        &source.replacen(
            "if ($class->isReadOnly) {",
            "if ($class->isReadOnly && $this->strict) {",
            1,
        ),
    );
    assert_eq!((agent.settle(), sandbox.server.calls().len()), (Said::default(), 1));
    // No token is shorter than a character.
    assert!(sandbox.server.seen().len() < 500, "{}", sandbox.server.seen());
}

#[test]
#[ignore = "needs scripts/live-tests"]
fn awkward_fixes_leave_all_php_and_python_code_as_it_was() {
    let sandbox = Sandbox::new();
    finish(
        sandbox.command("cp").arg("-r").args([lab("corpus/php"), lab("corpus/python")]).arg("."),
        b"",
    );
    sandbox.server.behave(|call| {
        let mut answer = call.answer(&[(
            "docstring",
            json!("Ends the */ text ?> with \"\"\" and </script>\n''' then \\x \\"),
        )]);
        let originals = call.prompt().lines().filter_map(|line| {
            line.strip_prefix("Give the English meaning of \"")?.rsplit_once("\" (")
        });
        for (original, key) in originals {
            let kept = codeanalyze::internals::code_words(original).collect::<Vec<_>>().join(" ");
            let words = "and this is the text ".repeat(original.len() / 50);
            answer[key.trim_end_matches(").")] =
                format!("It is */ the ?> \"\"\" text\n{words}{kept} \\").into();
        }
        Reply::Answer(answer, 0.9)
    });
    let fix = || sandbox.run("--fix --only translate,docstring --format json .").json();
    let first = fix();
    println!("fixed {}, left {}", first["fixed"], first["findings"].as_array().unwrap().len());
    assert!(
        first["fixed"].as_u64().unwrap() > 7_000 && first["reviewed"] == true,
        "{}",
        first["skipped"]
    );
    sandbox.commit("Fix");
    fix();
    sandbox.git(&["diff", "--exit-code"]);
    let comparison = finish(
        sandbox
            .command("python3")
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/live/same_code.py"))
            .arg(lab("corpus")),
        b"",
    );
    assert_eq!(comparison.status, 0, "{comparison:?}");
    println!("{}", comparison.stdout);
}
