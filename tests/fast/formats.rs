//! Data, shell, SQL and templates, through both doors.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use codeanalyze::internals::{self, Change, Config, Text, by_extension};
use serde_json::json;

use crate::support::server::Reply;
use crate::support::{Sandbox, assert_has};

const FRENCH: &str = "On applique la remise avant la taxe";
const ENGLISH: &str = "The discount comes before the tax";
const SECRET: &str = "k9Xw2LqT7vRb4ZpM";

/// Each finding as `line rule`.
fn found(path: &str, text: impl Into<Vec<u8>>) -> Vec<String> {
    let language = by_extension(Path::new(path)).unwrap();
    let change = Change { path: path.into(), language, before: None, now: Text::new(text) };
    let policy = Config::default().policy(Path::new(path));
    let analysis = internals::analyze(change, &policy, &|_| None, None);
    let findings = analysis.unwrap_or_else(|error| panic!("{path}: {error}")).findings;
    findings.iter().map(|finding| format!("{} {}", finding.line, finding.rule.id)).collect()
}

#[track_caller]
fn assert_quiet(cases: &[(&str, &str)]) {
    for (path, text) in cases {
        assert_eq!(found(path, *text), [""; 0], "{path}: {text}");
    }
}

#[track_caller]
fn assert_broken(cases: &[(&str, &str, usize)]) {
    for (path, text, line) in cases {
        assert_eq!(found(path, *text), [format!("{line} syntax-error")], "{path}: {text}");
    }
}

fn translating(words: &'static str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.server.behave(move |call| {
        Reply::Answer(call.answer(&[("translation", json!(words)), ("text", json!(words))]), 0.99)
    });
    sandbox
}

#[test]
fn json_is_as_strict_as_its_tool() {
    let commented = "{\n  // Why.\n  \"a\": [1,],\n}\n";
    for path in [
        "tsconfig.app.json",
        "jsconfig.json",
        ".vscode/tasks.json",
        ".devcontainer/devcontainer.json",
        ".eslintrc",
        "deno.json",
        "appsettings.Development.json",
        "a.jsonc",
    ] {
        assert_quiet(&[(path, commented)]);
        assert_broken(&[(path, "{\n  \"a\": 1\n  \"b\": 2\n}\n", 2)]);
    }
    for path in ["package.json", ".vscode/package.json", ".claude/settings.json", "data/a.json"] {
        assert_broken(&[(path, commented, 2)]);
    }
    assert_quiet(&[
        ("a.json5", "{a: 'b', c: 0x1F,}"),
        ("scores.json", "{\"loss\": NaN}"),
        ("events.json", "{\"a\": 1}\n{\"a\": 2}\n"),
        ("empty.json", ""),
        (".prettierrc", "semi: false\n"),
    ]);
    assert_broken(&[("package.json", "", 1), ("a.json", "{\"a\": \"b\nc\"}", 1)]);
}

#[test]
fn what_is_wrong_on_purpose_is_quiet() {
    assert_quiet(&[
        ("chart/a.yaml", "{{- if .Values.on }}\na: 1\n{{- end }}\n"),
        ("a.yml", "a:\n  {% for b in c %}\n  - {{ b }}\n  {% endfor %}\n"),
        ("database.yml", "a: 1\n<% if b %>\nc: <%= d ? 1 : 2 %>\n<% end %>\n"),
        ("pyproject.toml", "name = \"{{ cookiecutter.name | replace(\" \", \"-\") }}\"\n"),
        ("a.json", "{\"port\": @PORT@}"),
        ("a.json", "{\"port\": ${PORT}}"),
        ("a.yaml", "version: @project.version@\n"),
        ("a.sh", "{% if on %}\nif a; then\n{% else %}\nif b; then\n{% endif %}\n  c\nfi\n"),
        ("tests/invalid_comma.json", "[1,]"),
        ("fixtures/a.toml", "a ="),
        (".cirrus.yml", "task: 1\ntask: 2\n"),
    ]);
    assert_broken(&[
        ("ci.yml", "a: ${{ b }}\n c: 1\n", 2),
        ("play.yml", "a: \"{{ b }}\"\nc: |\n  {% if d %}\ne: f: g\n", 4),
        ("en.json", "{\n\"a\": \"Hi {{name}}\"\n\"b\": 1}", 2),
        ("a.json", "{$ref\": 1}", 1),
        ("tests/users.json", "[1,]", 1),
    ]);
}

#[test]
fn each_kind_of_break_is_found_on_its_line() {
    assert_broken(&[
        ("a.yml", "a: 1\nb: 2\n\"a\": 3\n", 3),
        ("a.yml", "a: 1\n---\nb: *c\n", 3),
        ("a.yml", "\ta: 1\n", 1),
        ("a.sh", "a\nfi\n", 2),
        ("a.sh", "if a\n  b\nfi\n", 1),
        ("a.sh", "a() {\n  # Nothing.\n}\n", 1),
        ("a.sh", "a\necho \"b\necho \"c\"\n", 2),
        ("a.sh", "a\nb=$(c |)\n", 2),
        ("a.sh", "case $a in\n  b) c\n  d) e ;;\nesac\n", 3),
        ("a.sh", "if a; then\n  cat <<END\n  END\nfi\n", 2),
        ("a.sh", "a\nif [[ -f b ]; then c; fi\n", 2),
        ("a.blade.php", "<p>\n  @icon('a')\n  @endif\n", 3),
        ("a.blade.php", "a\n@section('b')\n", 2),
        ("a.blade.php", "@php\na();\n@php\nb();\n@endphp\n", 1),
        ("a.blade.php", "a\n{{-- b }}\n", 2),
        ("a.blade.php", "a\n@if (b(c)\n@endif\n", 2),
        ("a.blade.php", "<?xml version=\"1.0\"?>\n<?php $a = ; ?>\n", 2),
        ("a.twig", "a\n{{ b }\n{{ c }}\n", 2),
        ("a.twig", "a\n{# b\n", 2),
        ("a.twig", "a\n{% else %}\n", 2),
        ("a.svelte", "{#if a}\n  b\n{/if}\n{/if}\n", 4),
    ]);
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let sources = [
        ("a.jsonc", "// FRENCH\n{\"é\": 1}\n", "}\n"),
        ("a.yaml", "# FRENCH\né: 1\n", "]\n"),
        ("a.toml", "# FRENCH\na = \"é\"\n", "]\n"),
        ("a.sh", "# FRENCH\nif a \\\n  é; then\n  cat <<END\nEND\nfi\n", "fi\n"),
        ("a.twig", "{# FRENCH #}\né\n", "{% endif %}\n"),
        ("a.blade.php", "{{-- FRENCH --}}\né\n", "@endif\n"),
    ];
    for (path, source, stray) in sources {
        let good = source.replace("FRENCH", FRENCH);
        let broken = format!("{} syntax-error", good.lines().count() + 1);
        for (text, expected) in [(good.clone(), "1 foreign-comment"), (good + stray, &*broken)] {
            let latin = text.chars().map(|c| c as u8).collect();
            let others = [format!("\u{FEFF}{text}"), text.replace('\n', "\r\n"), text];
            for bytes in others.map(String::into_bytes).into_iter().chain([latin]) {
                let mut findings = found(path, &*bytes);
                findings.retain(|it| it == expected);
                assert_eq!(findings.len(), 1, "{path}: {}", bytes.escape_ascii());
            }
        }
    }
}

#[test]
fn an_ignore_comment_works_in_each_format() {
    for (path, text) in [
        ("a.yaml", "password: SECRET # IGNORE\n"),
        ("a.toml", "# IGNORE\npassword = \"SECRET\"\n"),
        ("a.sh", "# IGNORE\nPASSWORD=SECRET\n"),
        ("a.jsonc", "{\"password\": \"SECRET\"} // IGNORE\n"),
        ("a.json", "{\n  \"//\": \"IGNORE\",\n  \"password\": \"SECRET\"\n}\n"),
        ("a.twig", "{#- IGNORE -#}\n{% set password = 'SECRET' %}\n"),
        ("a.blade.php", "{{-- IGNORE --}}\n<x-a password=\"SECRET\" />\n"),
        ("a.svelte", "<!-- IGNORE -->\n<Login password=\"SECRET\" />\n"),
        ("a.yaml", "a: b: c # IGNORE\n"),
        ("a.sh", "# IGNORE\nfi\n"),
    ] {
        let text = text.replace("SECRET", SECRET);
        assert_eq!(found(path, &*text).len(), 1, "{path}");
        assert_quiet(&[(path, &text.replace("IGNORE", "codeanalyze: ignore[review, syntax]"))]);
    }
}

#[test]
fn a_services_token_is_found_wherever_it_stands() {
    // It is built here so that no scanner takes this file for a leak.
    let token = format!("ghp_{}", SECRET.repeat(3));
    for (path, text) in [
        ("a.sh", "git clone https://@@@host.invalid/a.git\n"),
        ("a.sh", "login \"${LOGIN:-@@}\"\n"),
        ("a.json", "{\"headers\": [\"Bearer @@\"]}\n"),
        ("docs/example.yml", "run: login @@\n"),
    ] {
        assert_eq!(found(path, text.replace("@@", &token)), ["1 hardcoded-secret"], "{text}");
    }
}

#[test]
fn blade_keeps_the_checks_of_the_php_in_it() {
    let text = format!("<p>a</p>\n<?php\n// {FRENCH}\nif ($paid = true) {{ go(); }}\n?>\n");
    assert_eq!(found("a.blade.php", text), ["3 foreign-comment", "4 assignment-in-condition"]);
    assert_quiet(&[
        ("a.blade.php", "<?php if ($a): ?> b @endif\n"),
        ("a.blade.php", "@foreach ($a as $b) <?php continue; ?> @endforeach\n"),
    ]);
}

#[test]
fn a_folder_a_name_and_a_diff_all_reach_them() {
    let sandbox = Sandbox::new();
    sandbox.write("old.yml", "a: b: c\n");
    sandbox.commit("Start");
    sandbox.write("a.json", "[1,]");
    sandbox.write("deploy", "#!/usr/bin/env bash\nfi\n");
    for (path, text) in [
        ("prompt.sh", "#!/bin/zsh\nfor a (b c) echo $a\n"),
        ("package-lock.json", "[1,]"),
        ("built.yml", "# This file is generated by make.\na: b: c\n"),
        ("secrets.yml", "a: b: c\n"),
        ("wide.json", "[\u{0}1\u{0}]\u{0}\n\u{0}"),
        ("large.json", &"1,\n".repeat(1 << 19)),
    ] {
        sandbox.write(path, text);
    }
    let new = ["a.json:1 syntax", "deploy:2 syntax"];
    assert_eq!(sandbox.findings("--no-model ."), [new[0], new[1], "old.yml:1 syntax"]);
    assert_eq!(sandbox.run("--no-model .").status, 1);
    assert_eq!(sandbox.findings("--no-model --diff"), new);
    assert_eq!(sandbox.findings("--no-model a.json deploy package-lock.json secrets.yml"), new);
}

#[test]
fn the_agent_hears_of_a_file_that_it_broke_until_it_is_mended() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("s");
    let said = agent.edit("package.json", "{\"a\": 1,}\n").and(agent.settle());
    assert_has(&said.agent, "1 syntax: trailing commas are not allowed");
    let said = agent.edit("package.json", "{\"a\": 1}\n").and(agent.settle()).and(agent.stop());
    assert_eq!((&*said.agent, &*said.user), ("", ""));
    assert_eq!((sandbox.server.calls().len(), sandbox.server.loads()), (0, 0));
}

#[test]
fn of_data_only_foreign_comments_are_sent() {
    let sandbox = translating(ENGLISH);
    let text = format!(
        "# {FRENCH}\nhost: inner_host # Inner remark\npassword: {SECRET}\n\n\
         # Le mot de passe de la base est password={SECRET}\nport: 1\n"
    );
    let agent = sandbox.agent("s");
    let said = agent.edit("a.yaml", &text).and(agent.settle());
    assert_has(&said.agent, "`password` is given a secret");
    sandbox.write("b.toml", "inner_total = 1\n");
    sandbox.write("c.json", "{\"inner_total\": 1}\n");
    let output = sandbox.run(".");
    let seen = sandbox.server.seen();
    assert_has(&seen, FRENCH);
    assert!(!seen.to_lowercase().contains("inner"), "{seen}");
    assert!(![seen, said.agent, output.stdout].concat().contains(SECRET));
}

#[test]
fn scripts_and_templates_are_reviewed() {
    let sandbox = Sandbox::new();
    let files =
        [("a.sh", "rm -r $folder"), ("a.sql", "DELETE FROM t"), ("a.blade.php", "{{ $a }}")];
    for (path, line) in files {
        sandbox.write(path, format!("{line}\n"));
        sandbox.run(path);
        assert_has(&sandbox.server.seen(), line);
    }
    sandbox.write("b.sh", "export DB_PASSWORD=swordfish\nconnect\n");
    sandbox.run("b.sh");
    assert_has(&sandbox.server.seen(), "export DB_PASSWORD=***");
}

#[test]
fn a_linter_gets_the_data_that_it_names_and_no_other() {
    let sandbox = Sandbox::new();
    sandbox.script("../check.sh", "! grep -Hn BAD \"$@\"");
    sandbox.config(
        "[[linter]]\nname = 'check'\ncommand = ['../check.sh', '{files}']\n\
         files = ['*.json', 'src/']\n",
    );
    sandbox.run("trust");
    for path in ["a.json", "package-lock.json", "src/b.yml", "src/c.twig"] {
        sandbox.write(path, "\"BAD\"\n");
    }
    assert_eq!(sandbox.findings("--no-model ."), ["a.json:1 lint", "package-lock.json:1 lint"]);
}

#[test]
fn fix_translates_comments_and_nothing_else() {
    let sandbox = translating(ENGLISH);
    let files = [
        ("a.jsonc", "{\"a\": \"FRENCH\"} // WORDS\n"),
        ("a.yaml", "# WORDS\na: |\n  # FRENCH\n"),
        ("a.toml", "a = 1 # WORDS\n"),
        ("a.sh", "#!/bin/sh\n# WORDS\necho '# FRENCH'\n"),
        ("a.twig", "{#- WORDS -#}\n<p>FRENCH</p>\n"),
        ("a.blade.php", "{{-- WORDS --}}\n<p>FRENCH</p>\n"),
    ];
    let filled = |text: &str, words| text.replace("FRENCH", FRENCH).replace("WORDS", words);
    for (path, text) in files {
        sandbox.write(path, filled(text, FRENCH));
    }
    assert_eq!(sandbox.run("--fix .").status, 0);
    for (path, text) in files {
        assert_eq!(sandbox.read(path), filled(text, ENGLISH));
    }
    assert_eq!(sandbox.run("undo").status, 0);
    for (path, text) in files {
        assert_eq!(sandbox.read(path), filled(text, FRENCH));
    }
}

#[test]
fn fix_says_why_it_leaves_a_file() {
    for (path, text, words, reason) in [
        ("a.sql", "-- FRENCH\nSELECT 1;\n", ENGLISH, "checksum"),
        ("a.yaml", "{{- if .on }}\n# FRENCH\na: 1\n{{- end }}\n", ENGLISH, "not certain"),
        ("a.sh", "# FRENCH\nhead -n 1 \"$0\"\n", ENGLISH, "may read or print it"),
        (
            "a.twig",
            "{# FRENCH #}\n",
            "The discount #} comes before the tax",
            "how the code is read",
        ),
    ] {
        let (sandbox, text) = (translating(words), text.replace("FRENCH", FRENCH));
        sandbox.write(path, &text);
        assert_has(&sandbox.run(&format!("--fix {path}")).stderr, reason);
        assert_eq!(sandbox.read(path), text);
    }
}

#[test]
fn deep_and_repetitive_input_takes_linear_time_and_little_stack() {
    const REPEATS: usize = 30_000;
    const LIMIT: Duration = Duration::from_secs(10);
    for (path, pieces) in [
        ("a.json", &["[", "{\"a\":", "/* */"][..]),
        ("a.yaml", &["[", "- ", "? ", "#\n", "a:=", "{{"]),
        ("a.toml", &["a=[", "a.", "a={"]),
        (
            "a.sh",
            &[
                "$(",
                "${",
                "\"$(",
                "if ",
                "a() {\n",
                "( ",
                "a=(",
                "$((",
                "function a ",
                "a[",
                "<<a ",
            ],
        ),
        ("a.sql", &["'\\", "# ", "/*"]),
        ("a.twig", &["{{(", "{% if a %}", "<!--", "{% verbatim %}"]),
        ("a.blade.php", &["@if(", "@a(", "{{", "{!!", "<!--", "@if(a)"]),
    ] {
        for piece in pieces {
            let start = Instant::now();
            found(path, piece.repeat(REPEATS));
            assert!(start.elapsed() < LIMIT, "{path}: {piece}");
        }
    }
}

#[test]
fn no_reader_panics_on_a_cut_file() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules/syntax-error");
    for ending in [".jsonc", ".yaml", ".toml", ".sh", ".twig", ".blade.php", "-block.svelte"] {
        let name = format!("quiet{ending}");
        let bytes = fs::read(folder.join(&name)).unwrap();
        let halves = (0..bytes.len()).flat_map(|at| [&bytes[..at], &bytes[at..]]);
        let broken = halves.filter(|half| !found(&name, *half).is_empty()).count();
        assert!(broken > 0, "{name}");
    }
}
