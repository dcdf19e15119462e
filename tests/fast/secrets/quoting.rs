//! No finding quotes a secret, in any format.

use std::path::Path;

use codeanalyze::internals::{Fault, Finding, Text, rule_by_id};

use crate::support::{Sandbox, assert_has};

fn from_linter(text: &Text, line: usize, message: &str) -> Finding {
    Finding::new(
        rule_by_id("linter-message").unwrap(),
        text,
        Fault::new(text.line_span(line), "", message.to_owned()),
    )
}

/// Everything that the command line and the hook say and store about a file.
fn all_output(sandbox: &Sandbox, name: &str, source: &str) -> String {
    let agent = sandbox.agent("s");
    let said = agent.edit(name, source).and(agent.settle()).and(agent.stop());
    assert_has(&said.agent, name);
    let mut output = said.agent + &said.user;
    for flags in
        ["--format text", "--color always", "--format json", "--format sarif", "--format github"]
    {
        let run = sandbox.run(&format!("--no-model {flags} {name}"));
        assert_eq!(run.status, 1, "{source}: {run:?}");
        output += &(run.stdout + &run.stderr);
    }
    output + &stored(&sandbox.top.join("state"), source)
}

/// All that is stored, except the copy of the file that the hook compares the next edit with.
fn stored(path: &Path, source: &str) -> String {
    if let Ok(entries) = path.read_dir() {
        return entries.map(|entry| stored(&entry.unwrap().path(), source)).collect();
    }
    let content = String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
    if content == source { String::new() } else { content }
}

#[test]
fn a_secret_in_a_faulty_line_is_not_quoted() {
    let sources = [
        ("a.py", "password = \"zebra fish\n"),
        ("a.py", "password = zebra fish\"\n"),
        ("a.py", "password = 'it's zebra fish'\n"),
        (
            "a.py",
            "go(1 2, 'zebrafish' == some_module.some_rather_long_function_name(user).password)\n",
        ),
        ("a.py", "API_KEYS = [\n    'zebrafish' 1 2,\n]\n"),
        (
            "a.py",
            "def connect(passwords=['zebrafish']):\n    go(passwords)\n    passwords.append(1)\n",
        ),
        ("a.js", "if (password = 'zebrafish') go();\n"),
        ("a.php", "<?php\n$mdp = 'zebrafish' 'x';\n"),
        ("a.py", "api_key = 'zebra8Zq3vLw'\n"),
    ];
    for (name, source) in sources {
        let output = all_output(&Sandbox::new(), name, source);
        assert!(!output.contains("zebra") && !output.contains("fish"), "{source}: {output}");
    }
}

#[test]
fn a_linters_message_keeps_no_secret() {
    let sandbox = Sandbox::new();
    sandbox.script("check.sh", "echo \"a.py:1:1: Unknown word (zebra) in 'zebra fi...'\"; exit 1");
    sandbox.user_config("[[linter]]\nname = 'check'\ncommand = ['./check.sh']\nfiles = ['*.py']\n");
    sandbox.write("a.py", "password = 'zebra fish pie'\n");
    assert_eq!(
        sandbox.run("--no-model a.py").stdout,
        "a.py:1:1: lint: check: Unknown word (***) in '***...'\n"
    );
}

#[test]
fn a_message_loses_each_piece_of_a_secret_and_nothing_else() {
    let text = Text::new("DB_PASSWORD = 'Password!Zebra is here'\nrun(DB_PASSWORD)\n");
    let messages = [
        (1, "`DB_PASSWORD` is missing here", "`DB_PASSWORD` is missing here"),
        (1, "Password in the code", "Password in the code"),
        (1, "Found Password!Zebra is here.", "Found ***."),
        (1, "Unexpected identifier 'Zebra'", "Unexpected identifier '***'"),
        (1, "`= 'Password!Zeb…` is too long", "`= '***…` is too long"),
        (2, "Type '\"Password!Zebra is here\"' is not 'number'", "Type '\"***\"' is not 'number'"),
        (
            2,
            "Type '{ token: \"quagga\" }' is not 'number'",
            "Type '{ token: \"***\" }' is not 'number'",
        ),
        (
            2,
            "Argument 'password' to 'run' has type 'int'",
            "Argument 'password' to 'run' has type 'int'",
        ),
    ];
    for (line, message, expected) in messages {
        assert_eq!(from_linter(&text, line, message).message, expected);
    }
}

#[test]
fn a_message_loses_the_secret_of_another_file() {
    let text = Text::new("port(DB_PASSWORD);\nport(imported);\n");
    let messages = [
        (
            1,
            "Argument of type '\"«tilleulvert»\"' is not assignable to parameter of type 'number'.",
        ),
        (1, "Argument of type '\"«correct horse»\"' is not assignable to 'undefined'."),
        (1, "Argument 1 has incompatible type \"Literal['«tilleulvert»']\"; expected \"int\""),
        (1, "Comparison between '«tilleulvert»' and 1 is always false."),
        (
            2,
            "Argument of type '\"«Tilleul6x9»\"' is not assignable to parameter of type 'Uint8Array'.",
        ),
        (2, "Type '{ a: \"«Til$leul#2024!»\"; }' isn't '\"upwards\" | \"downwards\"'."),
    ];
    let secret = regex::Regex::new("«.*?»").unwrap();
    for (line, marked) in messages {
        let finding = from_linter(&text, line, &marked.replace(['«', '»'], ""));
        assert_eq!(finding.message, secret.replace_all(marked, "***"));
    }
}

#[test]
fn the_underline_stays_under_its_code() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", "password = 'zèbre fish pie'; if (mdp = 'éé!!') go();\n");
    let colours = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap();
    let shown =
        colours.replace_all(&sandbox.run("--no-model --color always a.js").stdout, "").into_owned();
    assert_has(&shown, "1 | password = '*·************'; if (mdp = '··**') go();\n");
    assert_has(&shown, "  |                                  ^^^^^^^^^^^^\n");
}
