//! The review: what the model is shown, and which of its corrections are passed on.

use serde_json::json;

use crate::support::server::Reply;
use crate::support::{Sandbox, assert_has};

const HALF: &str = "def _half(total):\n    return total / 3\n";
const LINE: &str = "return total / 3";
const FIX: &str = "return total / 2";

/// What the model reads about an edit.
fn shown(path: &str, before: &str, now: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write(path, before);
    let agent = sandbox.agent("s");
    agent.edit(path, now);
    agent.settle();
    sandbox.server.seen()
}

#[test]
fn a_finding_gives_the_line_and_its_replacement() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", HALF);
    sandbox.server.correct(LINE, FIX, 0.95);
    assert_eq!(
        sandbox.run("a.py").stdout,
        format!("a.py:2:5: review: `{LINE}` looks wrong; the model suggests `{FIX}`\n")
    );
    let calls = sandbox.server.calls();
    assert_eq!(calls.len(), 4);
    assert_has(calls[1].prompt(), "def _half(total):\n ???\n");
    assert_eq!((sandbox.run("a.py").status, sandbox.server.calls().len()), (1, 4));
}

#[test]
fn a_worthless_correction_is_dropped_and_most_cost_no_second_call() {
    for (line, fix, probability, calls) in [
        (LINE, LINE, 0.99, 1),
        (LINE, "return total/3", 0.99, 1),
        (LINE, FIX, 0.6, 2),
        (LINE, "return max(total // 2, minimum)", 0.99, 1),
        (LINE, "return total / 3;", 0.99, 1),
        ("def _half(total):", "def _half(total): return total / 2", 0.99, 1),
        ("return total / 0", FIX, 0.99, 1),
        (LINE, "", 0.99, 1),
        (LINE, "def _half(total):", 0.99, 1),
        (LINE, "return (total / 2", 0.99, 1),
        (LINE, "return total / / 2", 0.99, 4),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.py", HALF);
        sandbox.server.correct(line, fix, probability);
        assert_eq!((sandbox.run("a.py").status, sandbox.server.calls().len()), (0, calls), "{fix}");
    }
}

#[test]
fn a_model_that_always_takes_one_letter_is_not_believed() {
    for letter in ["A", "B"] {
        let sandbox = Sandbox::new();
        sandbox.write("a.py", HALF);
        let given = [("bug", json!(LINE)), ("fix", json!(FIX)), ("answer", json!(letter))];
        sandbox.server.behave(move |call| Reply::Answer(call.answer(&given), 0.999));
        assert_eq!(sandbox.run("a.py").status, 0);
    }
}

#[test]
fn a_correction_gets_back_the_sign_that_ends_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", "go(a + b);\n");
    sandbox.server.behave(|call| {
        let fix = if call.prompt().contains("???") { "go(a - b);" } else { "go(a - b)" };
        Reply::Answer(call.answer(&[("fix", json!(fix))]), 0.99)
    });
    assert_has(&sandbox.run("a.js").stdout, "the model suggests `go(a - b);`");
    assert_has(sandbox.server.calls()[0].prompt(), "The bug is in this line: go(a + b);\n");
}

#[test]
fn a_stricter_comparison_is_no_bug_but_an_assignment_is() {
    for (line, fix, status) in
        [("go(a == 1);", "go(a === 1);", 0), ("go(a = 1);", "go(a == 1);", 1)]
    {
        let sandbox = Sandbox::new();
        sandbox.write("a.js", line);
        sandbox.server.correct(line, fix, 0.99);
        assert_eq!(sandbox.run("a.js").status, status, "{line}");
    }
}

#[test]
fn a_correction_stays_one_line_of_text() {
    let sandbox = Sandbox::new();
    sandbox.write("a.kt", "fun half(total: Int) = total / 3\n");
    sandbox.server.correct(
        "fun half(total: Int) = total / 3",
        "fun half(total: Int) = total\u{1b}\n::error",
        0.99,
    );
    let output = sandbox.run("a.kt").stdout;
    assert!(output.lines().count() == 1 && !output.contains('\u{1b}'), "{output}");
}

#[test]
fn the_review_does_not_depend_on_the_target_language() {
    let sandbox = Sandbox::new();
    sandbox.config("target_language = 'French'");
    sandbox.write("a.py", HALF);
    sandbox.server.correct(LINE, FIX, 0.99);
    assert_eq!(sandbox.findings("a.py"), ["a.py:2 review"]);
}

#[test]
fn a_short_function_is_shown_whole_with_its_comment_and_path() {
    let before = "// Adds up the paid orders.\nfunction sum(orders) {\n  let total = 0;\n  for (const order of orders) {\n    if (order.paid) total += order.net;\n  }\n  return total;\n}\nfunction other() {\n  stop();\n}\n";
    let seen = shown("src/shop/a.js", before, &before.replace("+=", "-="));
    assert_has(
        &seen,
        "File src/shop/a.js\n// Adds up the paid orders.\nfunction sum(orders) {\n let total = 0;\n for (const order of orders) {\n  if (order.paid) total -= order.net;\n }\n return total;\n}\n\n",
    );
}

#[test]
fn a_long_function_is_shown_by_what_the_change_depends_on() {
    let steps: String = (0..40).map(|step| format!("        log_progress({step})\n")).collect();
    let before = format!(
        "def _bill(order):\n    rate = order.tax / 100\n    if order.is_open:\n{steps}        return order.net * rate\n"
    );
    let seen = shown("a.py", &before, &before.replace("* rate", "/ rate"));
    assert_has(&seen, "def _bill(order):\n rate = order.tax / 100\n if order.is_open:\n...\n");
    assert!(!seen.contains("log_progress(20)"), "{seen}");
}

#[test]
fn a_removed_line_a_stray_semicolon_and_a_lost_comma_are_reviewed() {
    let guarded = "function name(user) {\n  if (!user) return null;\n  return user.name;\n}\n";
    assert_has(
        &shown("a.js", guarded, &guarded.replace("  if (!user) return null;\n", "")),
        " // removed: if (!user) return null;\n return user.name;",
    );
    let block = "if (late)\n  cancel();\n";
    assert_has(&shown("a.js", block, &block.replace("late)", "late);")), "if (late);");
    let list = "_NAMES = [\n    'a',\n    'b',\n]\n";
    assert_has(&shown("a.py", list, &list.replace("'a',", "'a'")), " 'a'\n 'b',");
}

#[test]
fn a_changed_signature_or_constant_field_costs_no_call_and_a_computed_one_does() {
    let before = "class _A:\n    size = 1\n\n    def _f(self, a: int):\n        return a\n";
    assert_eq!(shown("a.py", before, &before.replace("int", "float").replace('1', "2")), "");
    assert_has(&shown("a.py", before, &before.replace('1', "60 + 60")), "size = 60 + 60");
}

#[test]
fn a_file_that_the_model_did_not_see_is_not_called_reviewed() {
    let sandbox = Sandbox::new();
    sandbox.write("good.py", HALF);
    sandbox.write("broken.py", "total = sum(prices\n");
    let is_reviewed = |arguments: &str| {
        sandbox.run(&format!("--format json {arguments}")).json()["reviewed"].clone()
    };
    assert_eq!(is_reviewed("good.py"), true);
    assert_eq!(is_reviewed("good.py broken.py"), false);
    assert_eq!(is_reviewed("--no-model good.py"), false);
}
