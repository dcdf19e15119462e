//! Secrets are never sent, logged or quoted.

mod forms;
mod quoting;
mod trust;
mod workflow;

use crate::support::{Sandbox, assert_has};

#[test]
fn no_bug_is_reported_on_a_line_with_stars() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", "go(password == 'a' || password == 'b');\nstop();\nleave();\n");
    sandbox.server.correct("go(password == '***' || password == '***');", "go(password);", 0.99);
    assert_eq!((sandbox.findings("a.js").len(), sandbox.server.calls().len()), (0, 1));
}

#[test]
fn what_may_be_a_secret_is_starred_out() {
    // `@@` marks what is secret. The token is built here so that no scanner takes this file for a
    // leak.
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
        ("e.zsh", "export DB_PASSWORD=@@\nmysql --password=@@".into()),
        ("f.kt", format!("val password = \"@@\"\nval header = \"{token}\"")),
    ];
    let sandbox = Sandbox::new();
    for (path, source) in &sources {
        sandbox.write(
            path,
            format!("{}\ncheck(password, reviewed);\n", source.replace("@@", "swordfish")),
        );
    }
    sandbox.run(".");
    let seen = sandbox.server.seen();
    assert!(!seen.contains("swordfish"), "{seen}");
    assert_has(&seen, "\ndefine('DB_PASSWORD', '***');");
    assert_eq!(seen.matches("\ncheck(password, reviewed)").count(), sources.len(), "{seen}");
}

#[test]
fn a_comment_above_a_changed_line_is_starred_before_it_is_cut() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.py",
        "# To reach the machine in the cellar, the password of its admin is Swordfish9x1 as before.\ngo()\n",
    );
    sandbox.run("a.py");
    assert_has(&sandbox.server.seen(), "its admin is ***");
}

#[test]
fn a_file_with_a_private_key_is_never_sent() {
    let content = "Zebra9x1".repeat(8);
    let armoured = |kind: &str, preamble: &str| {
        format!("-----BEGIN {kind}-----\n{preamble}{content}\n-----END {kind}-----")
    };
    let keys = [
        armoured(
            concat!("PGP PRIVATE", " KEY BLOCK"),
            "Version: 2\nComment: made for this test\n\n",
        ),
        armoured(concat!("OPENSSH PRIVATE", " KEY"), ""),
        armoured(concat!("RSA PRIVATE", " KEY"), "Proc-Type: 4,ENCRYPTED\n\n"),
        format!("PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-{}: 1\n{content}", "Lines"),
    ];
    let sandbox = Sandbox::new();
    for key in keys {
        sandbox.write("a.py", format!("go(\"\"\"{key}\"\"\")\nstop()\n"));
        assert_has(&sandbox.run("a.py").stderr, "holds a private key");
    }
    assert_eq!(sandbox.server.calls().len(), 0);
    for harmless in [
        armoured("PGP PUBLIC KEY BLOCK", ""),
        concat!("-----BEGIN PRIVATE", " KEY-----").to_owned(),
    ] {
        assert!(!codeanalyze::internals::holds_private_key(harmless.as_bytes()), "{harmless}");
    }
}

#[test]
fn a_secret_file_is_never_read_and_a_source_with_a_like_name_is() {
    let sandbox = Sandbox::new();
    let secret = "server.key.pem tls.key.p12 a.key.env.js a.key.secret.ts prod.key.tfvars server.key server.key.bak \
        server.key.2024 SERVER.KEY.PEM server.pem~ deploy.ppk id_rsa_work.old .env.key.js";
    for name in secret.split_whitespace() {
        sandbox.write(name, "go();\n");
        assert_has(&sandbox.run(&format!("--no-model {name}")).stderr, "may hold secrets");
    }
    for name in
        ["api.key.ts", "cache.key.test.js", "key.js", "monkey.js", "keystore.js", "environment.ts"]
    {
        sandbox.write(name, "go(;\n");
        assert_eq!(sandbox.findings(&format!("--no-model {name}")), [format!("{name}:1 syntax")]);
    }
}
