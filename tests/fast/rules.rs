//! Each folder of `tests/rules` has files that must fire, files that must stay quiet, and in
//! `expected.txt` what is said of them. `UPDATE=1` writes that anew.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use codeanalyze::internals::{
    self, Change, Check, Config, Finding, LANGUAGES, RULES, Rule, Source, Text, by_extension,
    finding_line, rule_by_id,
};

use crate::support::{Sandbox, assert_has};

fn parser_rules() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().copied().filter(|rule| reads_one_text(rule))
}

/// The rules for changes and projects have their cases in `references` and `shortcuts`.
fn reads_one_text(rule: &Rule) -> bool {
    rule.source() == Source::Parser && !matches!(rule.check, Check::Reference | Check::Shortcut)
}

fn folder_of(rule: &Rule) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules").join(rule.id)
}

/// The names of a rule's fixtures that start with a word.
fn fixtures(rule: &Rule, word: &str) -> Vec<String> {
    let entries =
        fs::read_dir(folder_of(rule)).unwrap_or_else(|_| panic!("{rule:?} has no fixtures"));
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| name.starts_with(word));
    names.sort();
    names
}

/// What a rule finds in a file, which must parse unless that is the point.
fn found(rule: &Rule, name: &str, text: &[u8]) -> Vec<Finding> {
    let language = by_extension(Path::new(name)).unwrap();
    let change = Change { path: name.into(), language, before: None, now: Text::new(text) };
    let policy = Config::default().policy(Path::new(name));
    let mut findings = internals::analyze(change, &policy, &|_| None, None).unwrap().findings;
    let parses = findings.iter().all(|it| it.rule.check != Check::Syntax);
    assert!(parses || rule.check == Check::Syntax, "{rule:?} {name}: {findings:?}");
    findings.retain(|finding| finding.rule == rule);
    findings
}

#[test]
fn each_fixture_gets_what_is_expected() {
    for rule in parser_rules() {
        let folder = folder_of(rule);
        let found_in = |name: &str| found(rule, name, &fs::read(folder.join(name)).unwrap());
        for name in fixtures(rule, "quiet") {
            assert_eq!(found_in(&name), [], "{rule:?} {name}");
        }
        let mut said = String::new();
        for name in fixtures(rule, "fires") {
            let findings = found_in(&name);
            assert!(!findings.is_empty(), "{rule:?} is silent on {name}");
            said.extend(findings.iter().map(|finding| finding_line(&name, finding) + "\n"));
        }
        let expected = folder.join("expected.txt");
        if std::env::var_os("UPDATE").is_some() {
            fs::write(&expected, &said).unwrap();
        }
        assert_eq!(said, fs::read_to_string(expected).unwrap_or_default(), "{rule:?}");
    }
}

#[test]
fn a_rule_reads_the_languages_that_it_has_fixtures_for() {
    let language = |name: &String| by_extension(Path::new(name)).unwrap().name;
    for rule in parser_rules() {
        let read = LANGUAGES.iter().filter(|it| rule.reads(it));
        let claimed: BTreeSet<_> =
            read.map(|it| it.name).chain(rule.languages.split_whitespace()).collect();
        for word in ["fires", "quiet"] {
            let covered: BTreeSet<_> = fixtures(rule, word).iter().map(language).collect();
            assert_eq!(covered, claimed, "{rule:?} {word}");
        }
    }
}

#[test]
fn each_page_has_its_parts_and_an_example_that_fires() {
    for rule in RULES {
        assert!(rule.page.starts_with(&format!("# {}\n\n", rule.id)), "{rule:?}");
        assert_has(rule.page, "**Why.**");
        assert_has(rule.page, "**Spares**");
        let (extension, code) = rule.page.split("```").nth(1).unwrap().split_once('\n').unwrap();
        let findings = found(rule, &format!("example.{extension}"), code.as_bytes());
        assert_eq!(findings.len(), usize::from(reads_one_text(rule)), "{rule:?}");
    }
}

const TWO_BUGS: &str = "def _f(db, id, seen=[]):\n    seen.append(id)\n    db.execute(f\"SELECT a FROM t WHERE b = {id}\")\n";

fn rules_fired(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let report = sandbox.run(&format!("--no-model --format json {arguments}")).json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn an_id_works_wherever_a_checks_name_does() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", TWO_BUGS);
    assert_eq!(rules_fired(&sandbox, "a.py"), ["mutable-default", "sql-injection"]);
    assert_eq!(rules_fired(&sandbox, "--only sql-injection,naming a.py"), ["sql-injection"]);
    for config in [
        "[checks]\nmutable-default = false",
        "[checks]\nreview = false\nsql-injection = true",
        "[[override]]\npaths = ['*.py']\nchecks = { mutable-default = false }",
        "[checks]\nreview = false\n[[override]]\npaths = ['*.py']\nchecks = { sql-injection = true }",
    ] {
        sandbox.config(config);
        assert_eq!(rules_fired(&sandbox, "a.py"), ["sql-injection"], "{config}");
    }
    sandbox.config("[checks]\nmutable-default = false");
    assert_eq!(rules_fired(&sandbox, "--only review a.py"), ["sql-injection"]);
    assert_eq!(rules_fired(&sandbox, "--only mutable-default a.py"), ["mutable-default"]);
    sandbox.config("[checks]\nmutable-defaults = false");
    assert_has(&sandbox.run("--no-model a.py").stderr, "`mutable-defaults` is no check or rule");
}

#[test]
fn the_models_rules_can_be_switched_off_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", TWO_BUGS);
    sandbox.config("[checks]\nsuspected-bug = false\nmisleading-name = false");
    assert_eq!((sandbox.findings("a.py").len(), sandbox.server.calls().len()), (2, 0));
}

#[test]
fn a_mistaken_ignore_comment_is_reported_and_silences_nothing() {
    let sandbox = Sandbox::new();
    let fired = |directive: &str| {
        sandbox.write("a.py", format!("# codeanalyze: {directive}\n{TWO_BUGS}"));
        rules_fired(&sandbox, "a.py").join(" ")
    };
    for directive in [
        "ignore[reveiw]",
        "ignore[]",
        "ignore[review",
        "ignore(naming)",
        "ignore naming, docstring",
        "ignore: naming",
        "ignore=naming",
        "ignore-next-line[naming]",
        "ignore-files",
        "ignore_file[naming]",
        "disable",
    ] {
        assert_eq!(
            fired(directive),
            "bad-ignore-comment mutable-default sql-injection",
            "{directive}"
        );
    }
    assert_eq!(fired("ignore[mutable-default, namng]"), "bad-ignore-comment sql-injection");
    for directive in ["ignore", "ignore, since the list is shared", "ignore [review,] by design"] {
        assert_eq!(fired(directive), "sql-injection", "{directive}");
    }
    assert_eq!(fired("ignore-file[sql-injection]"), "mutable-default");
}

#[test]
fn the_agent_hears_of_its_mistaken_ignore_comment() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    let said = agent.edit("a.py", "x = 1  # codeanalyze: ignore[namng]\n").and(agent.settle());
    assert_has(&said.agent, "1 lint: `namng` is no check or rule");
}

#[test]
fn explain_and_sarif_give_the_page() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", TWO_BUGS);
    let page = rule_by_id("sql-injection").unwrap().page;
    assert_has(&sandbox.run("explain sql-injection").stdout, page);
    assert_eq!(sandbox.run("explain").stdout.lines().count(), RULES.len());
    assert_has(&sandbox.run("explain naming").stdout, "name-case");
    assert_eq!(sandbox.run("explain nonesuch").status, 2);
    let sarif = sandbox.run("--no-model --format sarif a.py").json();
    let run = &sarif["runs"][0];
    assert_eq!(run["results"][1]["ruleId"], "sql-injection");
    let described = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(
        described
            .iter()
            .any(|rule| rule["id"] == "sql-injection" && rule["help"]["markdown"] == page)
    );
}
