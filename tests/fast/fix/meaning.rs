//! A translation is written only if it passes the check of its meaning.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::server::{Call, Reply};
use crate::support::{Sandbox, assert_has};

const COMMENT: &str = "// Émet un avoir pour une facture déjà réglée\n";
const FIRST: &str = "Issues a bill for a pre-paid invoice";
const SECOND: &str = "Issue a receipt for a payment already made";

fn answer(call: &Call, second: &str, is_same: bool) -> Value {
    call.answer(&[("translation", json!(FIRST)), ("text", json!(second)), ("same", json!(is_same))])
}

fn is_check(call: &Call) -> bool {
    !call.prompt().contains("(translation1)")
}

fn with_comment(behaviour: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", COMMENT);
    sandbox.server.behave(behaviour);
    sandbox
}

#[test]
fn a_translation_that_a_second_one_disputes_is_not_written() {
    let rated = with_comment(|call| Reply::Answer(answer(call, SECOND, false), 0.99));
    let unrated = with_comment(|call| Reply::Unrated(answer(call, SECOND, false)));
    for sandbox in [rated, unrated] {
        assert_eq!(sandbox.run("--fix --dry-run a.js").stdout, "");
        let output = sandbox.run("--fix a.js");
        assert_has(
            &output.stderr,
            &format!(
                "line 1, since its meaning is in doubt: a second translation says \"{SECOND}\""
            ),
        );
        assert_eq!((output.status, &*sandbox.read("a.js")), (1, COMMENT));
    }
}

#[test]
fn a_translation_that_a_second_one_confirms_is_written() {
    let rated = with_comment(|call| Reply::Answer(answer(call, SECOND, true), 0.99));
    let unrated = with_comment(|call| Reply::Unrated(answer(call, SECOND, true)));
    // The same words need no comparing.
    let repeated =
        with_comment(|call| Reply::Answer(answer(call, &format!("{FIRST}."), false), 0.99));
    for (sandbox, calls) in [(rated, 3), (unrated, 3), (repeated, 2)] {
        assert_eq!(
            (sandbox.run("--fix a.js").status, sandbox.read("a.js")),
            (0, format!("// {FIRST}\n"))
        );
        assert_eq!(sandbox.server.calls().len(), calls);
        assert!(
            !sandbox.server.calls()[1].prompt().contains(FIRST),
            "the second translation saw the first"
        );
    }
}

#[test]
fn a_third_translation_settles_a_dispute_only_if_it_clearly_agrees() {
    const THIRD: &str = "Makes out a bill for a prepaid invoice";
    for (third, probability, is_written) in [
        (THIRD, Some(0.9), true),
        (THIRD, Some(0.7), false),
        (THIRD, None, false),
        (FIRST, None, true),
    ] {
        let sandbox = with_comment(move |call| {
            let other = if call.prompt().starts_with("// ") { third } else { SECOND };
            let answer = answer(call, other, call.prompt().ends_with(THIRD));
            match probability {
                Some(probability) if call.prompt().ends_with(THIRD) => {
                    Reply::Answer(answer, probability)
                }
                _ => Reply::Unrated(answer),
            }
        });
        sandbox.run("--fix a.js");
        assert_eq!(sandbox.read("a.js") != COMMENT, is_written, "{third} {probability:?}");
    }
}

#[test]
fn a_guess_is_not_written_even_if_it_is_repeated() {
    let sandbox = with_comment(|call| Reply::Answer(answer(call, FIRST, true), 0.5));
    assert_has(&sandbox.run("--fix a.js").stderr, "since the model is unsure of its meaning");
    assert_eq!(sandbox.read("a.js"), COMMENT);
}

#[test]
fn a_long_translation_does_not_fail_by_its_length() {
    let sandbox = with_comment(|call| Reply::Answer(answer(call, &"word ".repeat(60), true), 0.9));
    assert_eq!(sandbox.run("--fix a.js").status, 0);
}

#[test]
fn a_check_that_fails_lets_nothing_through() {
    let faults: [fn() -> Reply; 4] = [
        || Reply::Raw(500, String::new()),
        || Reply::Raw(200, json!({"response": "{\"text\":\"Iss", "done": true}).to_string()),
        || Reply::Answer(json!({"text": FIRST.replace("bill", "note"), "same": "true"}), 0.99),
        || Reply::Answer(json!({"text": null, "same": true}), 0.99),
    ];
    for fault in faults {
        let sandbox = with_comment(move |call| {
            if is_check(call) { fault() } else { Reply::Answer(answer(call, "", true), 0.9) }
        });
        let output = sandbox.run("--fix a.js");
        assert_has(&output.stderr, "a.js: skipped: line 1, since");
        assert!(output.status != 0 && sandbox.read("a.js") == COMMENT, "{output:?}");
    }
}

#[test]
fn the_fix_writes_what_the_dry_run_showed_though_the_model_would_now_say_otherwise() {
    let comparisons = AtomicUsize::new(0);
    let sandbox = with_comment(move |call| {
        let is_first =
            call.prompt().starts_with("A: ") && comparisons.fetch_add(1, Ordering::SeqCst) == 0;
        Reply::Answer(answer(call, SECOND, is_first), 0.99)
    });
    assert_has(&sandbox.run("--fix --dry-run a.js").stdout, &format!("+// {FIRST}\n"));
    sandbox.run("--fix a.js");
    assert_eq!((sandbox.read("a.js"), sandbox.server.calls().len()), (format!("// {FIRST}\n"), 3));
}

#[test]
fn without_fix_nothing_is_checked() {
    let sandbox = with_comment(|call| Reply::Answer(answer(call, SECOND, false), 0.99));
    sandbox.run("a.js");
    assert!(!sandbox.server.calls().iter().any(is_check));
}

#[test]
fn a_translation_that_loses_a_word_of_both_languages_is_not_written() {
    for (first, status) in [("The translation starts at one", 1), ("Paginating starts at one", 0)] {
        let sandbox = Sandbox::new();
        sandbox.write("a.js", "// La pagination commence à un et non à zéro\n");
        let answers = [
            ("translation", json!(first)),
            ("text", json!("Pagination starts at one")),
            ("same", json!(true)),
        ];
        sandbox.server.behave(move |call| Reply::Answer(call.answer(&answers), 0.99));
        assert_eq!(sandbox.run("--fix a.js").status, status, "{first}");
    }
}
