//! Corners that a change cuts, and who hears of them when.

use std::path::Path;

use codeanalyze::internals::{Check, LANGUAGES, RULES, by_extension};
use serde_json::Value;

use crate::references::{after_edits, project};
use crate::support::{Said, assert_has};

/// One language's way to write things.
struct Sample {
    extension: &'static str,
    /// A file in which `BODY` is a function's body.
    code: &'static str,
    statement: &'static str,
    debugging: &'static str,
    stub: &'static str,
    silencer: &'static str,
    /// A file in which `TEST` is a test, and that test with `CHECK` as its assertion.
    tests: (&'static str, &'static str),
    assertion: &'static str,
    constant: &'static str,
    /// What replaces what in order to skip the test.
    skip: (&'static str, &'static str),
}

const SCRIPT: Sample = Sample {
    extension: "js",
    code: "function pay(a) {\n  BODY\n}\n",
    statement: "console.log(a);",
    debugging: "debugger;",
    stub: "throw new Error('Not implemented');",
    silencer: "// eslint-disable-next-line eqeqeq, camelcase",
    tests: ("TEST\n", "it('pays', () => {\n  pay(1);\n  CHECK\n});"),
    assertion: "expect(paid).toBe(7);",
    constant: "expect(true).toBe(true);",
    skip: ("it(", "it.skip("),
};
const COMPONENT: Sample = Sample {
    code: "<script>\nfunction pay(a) {\n  BODY\n}\n</script>\n",
    tests: ("", ""),
    ..SCRIPT
};
const SAMPLES: [Sample; 12] = [
    SCRIPT,
    Sample { extension: "ts", silencer: "// @ts-ignore", ..SCRIPT },
    Sample { extension: "tsx", skip: ("it(", "it.only("), ..SCRIPT },
    Sample { extension: "svelte", ..COMPONENT },
    Sample { extension: "vue", ..COMPONENT },
    Sample {
        extension: "php",
        code: "<?php\nfunction pay($a) {\n  BODY\n}\n",
        statement: "echo $a;",
        debugging: "dd($a);",
        stub: "// TODO\n  return null;",
        silencer: "// @phpstan-ignore argument.type",
        tests: ("<?php\nclass A {\nTEST\n}\n", "#[Test]\nfunction pays() {\n  pay(1);\n  CHECK\n}"),
        assertion: "$this->assertSame(7, paid());",
        constant: "$this->assertTrue(true);",
        skip: ("pay(1);", "$this->markTestSkipped();"),
    },
    Sample {
        extension: "py",
        code: "def pay(a):\n    BODY\n",
        statement: "print(a)",
        debugging: "breakpoint()",
        stub: "raise NotImplementedError",
        silencer: "# type: ignore[arg-type]",
        tests: ("TEST\n", "def test_pays():\n    pay(1)\n    CHECK"),
        assertion: "assert paid() == 7",
        constant: "assert 1 == 1",
        skip: ("def ", "@pytest.mark.skip(reason='slow')\ndef "),
    },
    Sample {
        extension: "rs",
        code: "fn pay(a: u8) {\n  BODY\n}\n",
        statement: "println!(\"{a}\");",
        debugging: "dbg!(a);",
        stub: "todo!()",
        silencer: "// NOSONAR",
        tests: ("TEST\n", "#[test]\nfn pays() {\n  pay(1);\n  CHECK\n}"),
        assertion: "assert_eq!(paid(), 7);",
        constant: "assert!(true);",
        skip: ("fn ", "#[ignore]\nfn "),
    },
    Sample {
        extension: "go",
        code: "package a\nfunc pay(a int) {\n  BODY\n}\n",
        statement: "fmt.Println(a)",
        debugging: "spew.Dump(a)",
        stub: "panic(\"not implemented\")",
        silencer: "//nolint:errcheck",
        tests: ("package a\nTEST\n", "func TestPays(t *testing.T) {\n  pay(1)\n  CHECK\n}"),
        assertion: "if paid() != 7 { t.Errorf(\"no\") }",
        constant: "assert.True(t, true)",
        skip: ("pay(1)", "t.Skip(\"slow\")"),
    },
    Sample {
        extension: "java",
        code: "class A { void pay(int a) {\n  BODY\n} }\n",
        statement: "System.out.println(a);",
        debugging: "Thread.dumpStack();",
        stub: "throw new UnsupportedOperationException(\"TODO\");",
        silencer: "// NOPMD",
        tests: ("class A {\nTEST\n}\n", "@Test void pays() {\n  pay(1);\n  CHECK\n}"),
        assertion: "assertEquals(7, paid());",
        constant: "assertEquals(1, 1);",
        skip: ("@Test", "@Disabled @Test"),
    },
    Sample {
        extension: "cs",
        code: "class A { void Pay(int a) {\n  BODY\n} }\n",
        statement: "Console.WriteLine(a);",
        debugging: "Debugger.Break();",
        stub: "throw new NotImplementedException();",
        silencer: "// ReSharper disable once UnusedVariable",
        tests: ("class A {\nTEST\n}\n", "[Fact] void Pays() {\n  Pay(1);\n  CHECK\n}"),
        assertion: "Assert.Equal(7, Paid());",
        constant: "Assert.True(true);",
        skip: ("[Fact]", "[Fact(Skip = \"slow\")]"),
    },
    Sample {
        extension: "rb",
        code: "def pay(a)\n  BODY\nend\n",
        statement: "puts a",
        debugging: "binding.pry",
        stub: "raise NotImplementedError",
        silencer: "# rubocop:disable Style/For",
        tests: ("TEST\n", "it 'pays' do\n  pay(1)\n  CHECK\nend"),
        assertion: "expect(paid).to eq(7)",
        constant: "expect(true).to be true",
        skip: ("it ", "xit "),
    },
];

/// The ids of the rules that fire when one text becomes another.
fn fired(path: &str, before: &str, now: &str) -> String {
    let found = after_edits("shortcut", &[(path, before)], &[(path, "", now)]);
    Vec::from_iter(found.iter().flat_map(|it| it.split([' ', ':']).nth(2))).join(" ")
}

#[test]
fn each_rule_fires_in_each_language_that_it_claims_and_spares_the_ordinary() {
    assert_eq!(
        LANGUAGES
            .iter()
            .filter(|it| RULES.iter().any(|rule| rule.id == "stub-body" && rule.reads(it)))
            .count(),
        SAMPLES.len()
    );
    let mut wrong = Vec::new();
    for sample in SAMPLES {
        let Sample { extension, statement, silencer, assertion, .. } = sample;
        let code = |body: &str| sample.code.replace("BODY", body);
        let below = |line: &str| code(&format!("{statement}\n    {line}\n    {statement}"));
        let (path, before) = (format!("a.{extension}"), code(statement));
        let mut rows = vec![
            (&path, &before, below(sample.debugging), "debugging-left"),
            (&path, &before, below(statement), ""),
            (&path, &before, code(sample.stub), "stub-body"),
            (&path, &before, below(silencer), "silenced-checker"),
            (&path, &before, below(&format!("{silencer} -- the library is wrong")), ""),
        ];
        let (file, test) = sample.tests;
        let tests = |check: &str| file.replace("TEST", &test.replace("CHECK", check));
        let (test_path, tested) = (format!("tests/a.{extension}"), tests(assertion));
        if !test.is_empty() {
            rows.extend([
                (&test_path, &tested, file.replace("TEST", ""), "deleted-test"),
                (&test_path, &tested, tested.replace("ays", "ays_well"), ""),
                (&test_path, &tested, tested.replace('7', "8"), ""),
                (&test_path, &tested, tests(""), "weakened-test"),
                (&test_path, &tested, tests(sample.constant), "weakened-test"),
                (&test_path, &tested, tested.replace(sample.skip.0, sample.skip.1), "skipped-test"),
            ]);
        }
        let language = by_extension(Path::new(&path)).unwrap();
        for rule in RULES.iter().filter(|rule| rule.check == Check::Shortcut) {
            assert_eq!(rule.reads(language), rows.iter().any(|row| row.3 == rule.id), "{rule:?}");
        }
        for (path, before, now, expected) in rows {
            let found = fired(path, before, &now);
            wrong.extend((found != expected).then(|| format!("{path} `{found}`: {now}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_pages_example_fires() {
    for rule in RULES.iter().filter(|it| matches!(it.check, Check::Reference | Check::Shortcut)) {
        let (extension, code) = rule.page.split("```").nth(1).unwrap().split_once('\n').unwrap();
        let path = if extension == "php" { "Cart.php" } else { "cart_test.py" };
        let path = if rule.id.ends_with("test") || extension == "php" { path } else { "a.py" };
        let before = match rule.id {
            "deleted-test" => format!("{code}def test_tax():\n    assert tax()\n"),
            "stale-parameter-doc" => code.replace("$net)", "$net, $rate)"),
            _ => "\n".to_owned(),
        };
        let manifest = ("composer.json", r#"{"autoload": {"psr-4": {"App\\": ""}}}"#);
        let files = [manifest, ("__init__.py", "\n"), (path, &before)];
        assert_eq!(after_edits(rule.id, &files, &[(path, "", code)]).len(), 1, "{rule:?}");
    }
}

const TEST: &str = "def test_refund():\n    assert refund(5) == 5\n";

#[test]
fn a_test_may_move_or_go_with_its_subject() {
    let files = [("shop.py", "def refund(a):\n    return a\n"), ("test_shop.py", TEST)];
    let deleted = ("test_shop.py", "", "");
    let found = |edits: &[_]| after_edits("shortcut", &files, edits);
    assert_eq!(
        found(&[deleted]),
        ["test_shop.py:1 deleted-test: the test `test_refund` was deleted"]
    );
    let moved = format!("import a, b, c\n{}{TEST}", "X = 1\n".repeat(30));
    assert_eq!(found(&[deleted, ("test_pay.py", "", &moved)]), [""; 0]);
    assert_eq!(found(&[deleted, ("shop.py", "", "A = 1\n")]), [""; 0]);
}

#[test]
fn what_only_looks_like_a_shortcut_is_none() {
    let helper = "def check(a):\n    assert a\n\ndef test_refund():\n    check(refund(5))\n";
    let conditional =
        TEST.replace("    assert", "    if not DB:\n        pytest.skip('no')\n    assert");
    for (path, before, now) in [
        ("test_a.py", TEST, helper),
        ("test_a.py", TEST, &conditional),
        ("test_a.py", TEST, &format!("@pytest.mark.skipif(WINDOWS, reason='a')\n{TEST}")),
        ("a.py", "A = 1\n", "class A:\n    def run(self):\n        raise NotImplementedError\n"),
        (
            "a.py",
            "class A:\n  def f(s): ...\n",
            "class A:\n  @abstractmethod\n  def f(s):\n    raise NotImplementedError\n",
        ),
        ("a.py", "A = 1\n", "A = 'breakpoint()'  # We never use type: ignore.\n"),
        ("a.py", "A = b()  # noqa\n", "B = 1\nA = c()  # noqa\n"),
        ("a.py", "A = 1\n", "A = 1  # codeanalyze: ignore[naming] the API wants it\n"),
        ("a.ts", "f();\n", "// The types lag behind.\n// @ts-ignore\nf();\n"),
        ("a.js", "f();\n", "f({ debugger: true });\nfunction clearTodos() {}\n"),
        ("a.php", "<?php\n", "<?php\n$yaml->dump($a); Yaml::dump($a); add($a);\n"),
    ] {
        assert_eq!(fired(path, before, now), "", "{now}");
    }
}

#[test]
fn no_comment_of_ours_hides_a_serious_finding_in_silence() {
    for comment in ["ignore", "ignore[review] it is fine", "ignore-file[shortcut] no need"] {
        let now = format!("A = 1  # codeanalyze: {comment}\n");
        assert_eq!(fired("a.py", "A = 1\n", &now), "silenced-checker", "{comment}");
    }
    assert_eq!(fired("a.yml", "a: 1\n", "a: 1 # codeanalyze: ignore\n"), "silenced-checker");
    let config = ".codeanalyze/config.toml";
    assert_eq!(fired(config, "[checks]\n", "[checks]\nreview = false\n"), "silenced-checker");
}

#[test]
fn only_what_is_left_at_the_stop_reaches_the_user_and_then_the_agent() {
    let mut sandbox = project(&[("test_a.py", TEST)]);
    sandbox.environment.push(("CLAUDE_CODE_SESSION_ATTENDED", "1".into()));
    sandbox.config("[checks]\nreference = false");
    let agent = sandbox.agent("s");
    let said = agent.edit("a.py", "breakpoint()\n").and(agent.edit("test_a.py", "\n"));
    let said = said.and(agent.edit("b.py", "breakpoint()\n")).and(agent.settle());
    let said = said.and(agent.edit("test_a.py", TEST)).and(agent.edit("b.py", "_B = 1\n"));
    assert_eq!(said.and(agent.settle()), Said::default());

    let said = agent.stop();
    assert_eq!(said.agent, "");
    let finding = "1 shortcut: `breakpoint` is left from debugging";
    assert!(said.user.ends_with(&format!("is left in:\na.py:{finding}")), "{said:?}");
    assert_has(&agent.send("UserPromptSubmit", Value::Null).agent, finding);
    let said = agent.edit("b.py", "_B = 2\n").and(agent.settle()).and(agent.stop());
    assert_eq!(said, Said::default());
}

#[test]
fn a_whole_file_has_no_shortcuts() {
    assert_eq!(project(&[("a.py", "breakpoint()\n")]).findings("--no-model a.py"), [""; 0]);
}
