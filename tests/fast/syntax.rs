//! The verdict on syntax. The cases in `syntax/` each start with `@@@ PATH`. What is said of the
//! broken ones is in `expected.txt`, which `UPDATE=1` writes anew.

use std::path::Path;

use codeanalyze::internals::{
    self, Change, Check, Config, Finding, Text, by_extension, finding_line,
};

use crate::support::{Sandbox, assert_has};

const VALID: &str = include_str!("syntax/valid.txt");
const BROKEN: &str = include_str!("syntax/broken.txt");

fn cases(all: &str) -> impl Iterator<Item = (&str, &str)> {
    all.split("@@@ ").skip(1).map(|case| case.split_once('\n').unwrap())
}

fn errors(name: &str, text: impl Into<Vec<u8>>) -> Vec<Finding> {
    let language = by_extension(Path::new(name)).unwrap();
    let change = Change { path: name.into(), language, before: None, now: Text::new(text) };
    let policy = Config::default().policy(Path::new(name));
    let mut findings = internals::analyze(change, &policy, &|_| None, None).unwrap().findings;
    findings.retain(|finding| finding.rule.check == Check::Syntax);
    findings
}

fn said(name: &str, text: impl Into<Vec<u8>>) -> String {
    errors(name, text).iter().map(|finding| finding_line(name, finding) + "\n").collect()
}

#[test]
fn valid_code_and_templates_are_not_accused() {
    assert_eq!(cases(VALID).map(|(name, text)| said(name, text)).collect::<String>(), "");
}

#[test]
fn each_fault_is_one_finding_where_it_can_be_mended() {
    let missed: Vec<_> =
        cases(BROKEN).filter(|&(name, text)| errors(name, text).len() != 1).collect();
    let all: String = cases(BROKEN).map(|(name, text)| said(name, text)).collect();
    let expected = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fast/syntax/expected.txt");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&expected, &all).unwrap();
    }
    assert_eq!(missed, []);
    assert_eq!(all, std::fs::read_to_string(expected).unwrap());
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    for (name, text) in cases(VALID).chain(cases(BROKEN)) {
        assert_eq!(said(name, format!("\u{FEFF}{text}")), said(name, text));
        assert_eq!(said(name, text.replace('\n', "\r\n")), said(name, text));
    }
}

#[test]
fn latin_1_changes_nothing() {
    let accents = "é".repeat(40);
    for (name, code) in [
        ("a.py", "def f(é, è):\n    return 'ACCENTS'\n"),
        ("a.rb", "def f(é, è) = 'ACCENTS'\n\n"),
        ("a.php", "<?php\nfunction f($é, $è) { return 'ACCENTS'; }\n"),
        ("a.ts", "const é = /[à-ÿ]/;\nconst è = 'ACCENTS';\n"),
    ] {
        let valid = code.replace("ACCENTS", &accents);
        let latin = |text: &str| text.chars().map(|c| u8::try_from(c).unwrap()).collect::<Vec<_>>();
        assert_eq!(said(name, latin(&valid)), "");
        let broken = format!("{valid}f(1 2);\n{}", "f(1);\n".repeat(20));
        assert_has(&said(name, latin(&broken)), &format!("{name}:3:"));
        assert_eq!(said(name, latin(&broken)), said(name, broken));
    }
}

const WITHIN_THE_LIMIT: usize = 4_900;
const ASSIGNMENTS: [(&str, &str); 4] =
    [("py", "a ="), ("rb", "a ="), ("ts", "a ="), ("php", "<?php $a =")];

#[test]
fn deep_nesting_overflows_no_stack() {
    for (extension, start) in ASSIGNMENTS {
        for (opener, closer) in [("(", ")"), ("[", "]"), ("- ", ""), ("1 + ", "")] {
            // PHP's grammar has two levels for each of an array's.
            let depth = WITHIN_THE_LIMIT / if (extension, opener) == ("php", "[") { 2 } else { 1 };
            let text = format!("{start} {}1{};", opener.repeat(depth), closer.repeat(depth));
            assert_eq!(said(&format!("a.{extension}"), text), "", "{opener}");
        }
    }
}

#[test]
fn nor_do_open_brackets_in_a_scan_or_the_hook() {
    let sandbox = Sandbox::new();
    let mut broken = Vec::new();
    for (extension, start) in ASSIGNMENTS {
        for depth in [WITHIN_THE_LIMIT, 100_000] {
            let name = format!("open{depth}.{extension}");
            sandbox.write(&name, format!("{start} {}", "(\n".repeat(depth)));
            broken.push(name);
        }
    }
    sandbox.write("prefixes.ts", format!("a = {}b;", "new\n".repeat(150_000)));
    let report = sandbox.run("--no-model --only syntax --format json .").json();
    assert_eq!(report["skipped"].as_array().unwrap().len(), 0, "{}", report["skipped"]);
    let findings = report["findings"].as_array().unwrap().iter();
    let paths: Vec<_> = findings.map(|finding| finding["path"].as_str().unwrap()).collect();
    broken.sort();
    assert_eq!(paths, broken);

    let agent = sandbox.agent("s");
    let text = format!("a = {}", "(\n".repeat(WITHIN_THE_LIMIT));
    assert_has(&agent.edit("hook.ts", &text).and(agent.settle()).agent, "is never closed");
}

#[test]
fn a_message_quotes_no_secret() {
    const SECRET: &str = "Zebra9x1Quartz7";
    let sandbox = Sandbox::new();
    sandbox.write("a.php", format!("<?php\n$password = 'a' '{SECRET}';\n"));
    sandbox.write("a.py", format!("match a:\n    case {{'{SECRET}': 1, '{SECRET}': 2}}: pass\n"));
    sandbox.write("a.ts", format!("const password = '{SECRET}' 1;\n"));
    sandbox.write("a.rb", format!("password = /{SECRET}\\xFF/u\n"));
    let report = sandbox.run("--no-model --only syntax --format json .");
    assert_eq!(report.json()["findings"].as_array().unwrap().len(), 4);
    assert!(!report.stdout.contains(SECRET), "{}", report.stdout);
}

#[test]
fn a_file_that_only_the_grammar_stumbles_over_is_checked_and_reviewed() {
    let sandbox = Sandbox::new();
    let text = "def _add(row, rows=[]):\n    rows.append(row)\n    return (len(rows) +\n  1)\n";
    sandbox.write("a.py", text);
    let report = sandbox.run("--format json a.py").json();
    assert_eq!(report["findings"][0]["rule"], "mutable-default");
    assert_eq!((&report["reviewed"], sandbox.server.calls().len()), (&true.into(), 1));
}

#[test]
fn a_broken_file_is_not_called_reviewed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", "def _add(row):\nreturn row\n");
    let run = sandbox.run("--format json a.py");
    assert_eq!((run.status, sandbox.server.calls().len()), (1, 0));
    assert_eq!(run.json()["reviewed"], false);
}

#[test]
fn markers_in_a_string_are_data_even_where_the_grammar_stumbles() {
    let sandbox = Sandbox::new();
    let markers = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n";
    sandbox.write("a.py", format!("A = '''\n{markers}'''\nif A:\n    print(A.\n  strip())\n"));
    sandbox.write("a.rb", format!("A = <<TEXT\n{markers}TEXT\nputs A\n  || 1\n"));
    sandbox.write("a.php", format!("<?php\n$a = <<<'TEXT'\n{markers}TEXT;\n(void) trim($a);\n"));
    sandbox.write("a.vue", format!("<script>\nconst a = `\n{markers}`;\n</script>\n"));
    sandbox.write("b.py", format!("A = '''\n'''\n{markers}"));
    sandbox.write("b.vue", format!("<style>\n{markers}</style>\n"));
    let found = sandbox.findings("--no-model --only syntax,conflict-marker .");
    assert_eq!(found, ["b.py:3 review", "b.vue:2 review"]);
}

#[test]
fn an_old_error_does_not_hide_the_one_that_an_edit_brings() {
    for (name, old, filler, new) in [
        ("a.py", "a = = 1\n", "b()\n", "if a\n    b()\nc()\n"),
        ("a.rb", "a = = 1\n", "b()\n", "b(1 2)\n"),
        ("a.php", "<?php $a = ;\n", "b();\n", "b(1 2);\n"),
        ("a.ts", "a = ;\n", "b();\n", "c = 1 +;\n"),
    ] {
        let sandbox = Sandbox::new();
        let before = format!("{old}{}", filler.repeat(30));
        sandbox.write(name, &before);
        sandbox.commit("Start");
        sandbox.write(name, before + new);
        assert_eq!(sandbox.findings("--no-model --diff"), [format!("{name}:32 syntax")]);
    }
}

#[test]
fn the_agent_hears_of_the_error_that_its_first_one_hid() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    let text = |first: &str| format!("a = {first};\n{}let if = 1;\n", "b();\n".repeat(30));
    assert_has(&agent.edit("a.js", &text("")).and(agent.settle()).agent, "\n1 syntax");
    assert_has(&agent.edit("a.js", &text("1")).and(agent.settle()).agent, "\n32 syntax");
}
