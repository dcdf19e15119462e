//! Secrets are never sent, logged or quoted.

use serde_json::json;

use crate::support::{Sandbox, assert_has};

#[test]
fn no_bug_is_reported_on_a_line_with_stars() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", "go(password == 'a' || password == 'b');\nstop();\n");
    let claim = json!({"bug": true, "quote": "password == '***' || password == '***'", "reason": "It tests the same thing twice."});
    sandbox.server.answer("review", claim, 0.99);
    assert_eq!((sandbox.findings("a.js").len(), sandbox.server.calls().len()), (0, 1));
}

#[test]
fn what_may_be_a_secret_is_starred_out() {
    // `@@` marks what is secret. The token is built here so that no scanner takes this file for a leak.
    let token = format!("ghp_{}", "swordfish7Qx".repeat(3));
    let sources = [
        (
            "a.php",
            "<?php\n$db = new PDO(\n$dsn,\n'root',\n'@@'\n);\ndefine('DB_PASSWORD', '@@');\n$db_pass = '@@';".into(),
        ),
        (
            "b.py",
            "url = 'postgres://me:@@@db/shop'\nsmtp.login('me', '@@')\nh = {'Authorization': 'Bearer 4@@9z'}".into(),
        ),
        ("c.ts", format!("// Le jeton pour les essais est {token}\nclient.setPassword('@@');")),
        ("D.cs", "var text = \"Server=db;Password=@@;\";".into()),
        (
            "g.py",
            "password = (\n    '@@'\n    '@@'\n)\npymysql.connect('db', 'me', '@@')\nsecret = '''\n@@\n'''".into(),
        ),
        ("h.go", "package a\nvar user, password = \"me\", []byte(\"@@\")".into()),
        ("e.sh", "export DB_PASSWORD=@@\nmysql --password=@@".into()),
        ("f.kt", format!("val password = \"@@\"\nval header = \"{token}\"")),
    ];
    let sandbox = Sandbox::new();
    for (path, source) in &sources {
        sandbox.write(path, format!("{}\ncheck(password, reviewed);\n", source.replace("@@", "swordfish")));
    }
    sandbox.run(".");
    let seen = sandbox.server.seen();
    assert!(!seen.contains("swordfish"), "{seen}");
    assert_has(&seen, "+define('DB_PASSWORD', '***');");
    assert_eq!(seen.matches("check(password, reviewed)").count(), sources.len(), "{seen}");
}
