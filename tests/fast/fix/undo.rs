//! Every run of `--fix` can be undone.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use crate::support::{BINARY, Output, Sandbox, assert_has, finish, undocumented};

const TWO_COMMENTS: &str =
    "// Calcule le prix du panier\nprice();\n\n// Ferme la caisse du magasin\nclose();\n";

/// The command that a run says will undo it, without the program's name.
fn way_back(output: &Output) -> &str {
    output.stderr.split_once("`codeanalyze ").unwrap().1.split('`').next().unwrap()
}

#[test]
fn a_run_says_how_to_undo_it_and_that_restores_every_byte() {
    let sandbox = Sandbox::new();
    let original = b"# Calcule le prix d\xE9j\xE0 pay\xE9\r\ndef run():\r\n    go()";
    let file = sandbox.write("a.py", original);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o750)).unwrap();
    sandbox.write("sub/b.js", TWO_COMMENTS);
    let output = sandbox.run("--fix --format json .");
    assert!(fs::read(&file).unwrap() != original && sandbox.read("sub/b.js") != TWO_COMMENTS);
    sandbox.commit("Translate");

    let undone = finish(
        sandbox.command(BINARY).args(way_back(&output).split(' ')).current_dir(&sandbox.top),
        b"",
    );
    assert_eq!((undone.status, &*undone.stdout), (0, "Restored 2 files.\n"));
    assert!(fs::read(&file).unwrap() == original && sandbox.read("sub/b.js") == TWO_COMMENTS);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_has(&sandbox.run(way_back(&output)).stderr, "is kept; see `codeanalyze undo --list`");
}

#[test]
fn undo_takes_this_projects_runs_from_the_latest_back() {
    let sandbox = Sandbox::new();
    for path in ["a.js", "b.js", "../other/c.js"] {
        sandbox.write(path, TWO_COMMENTS);
    }
    sandbox.run("--fix a.js");
    sandbox.run("--fix b.js");
    finish(
        sandbox.command(BINARY).args(["--fix", "c.js"]).current_dir(sandbox.top.join("other")),
        b"",
    );
    // Neither of these is a run to undo.
    sandbox.run("--fix a.js");
    sandbox.run("--fix --dry-run .");
    assert_eq!(sandbox.run("undo --list").stdout.lines().count(), 2);
    let are_original =
        || ["a.js", "b.js", "../other/c.js"].map(|path| sandbox.read(path) == TWO_COMMENTS);
    for (status, expected) in
        [(0, [false, true, false]), (0, [true, true, false]), (1, [true, true, false])]
    {
        assert_eq!((sandbox.run("undo").status, are_original()), (status, expected));
    }
}

#[test]
fn later_edits_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", TWO_COMMENTS);
    sandbox.run("--fix a.js");
    let edit = |text: &str| format!("open();\n{}", text.replace("price()", "price(1)"));
    sandbox.write("a.js", edit(&sandbox.read("a.js")));
    assert_eq!((sandbox.run("undo").status, sandbox.read("a.js")), (0, edit(TWO_COMMENTS)));
}

#[test]
fn a_comment_that_was_edited_since_stays_and_the_original_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", TWO_COMMENTS);
    sandbox.write("gone.js", TWO_COMMENTS);
    sandbox.run("--fix .");
    fs::remove_file(sandbox.project.join("gone.js")).unwrap();
    sandbox
        .write("a.js", sandbox.read("a.js").replacen("This is what the comment says", "Mine", 1));
    for _ in 0..2 {
        let output = sandbox.run("undo");
        assert_eq!(sandbox.read("a.js"), TWO_COMMENTS.replace("Calcule le prix du panier", "Mine"));
        assert_has(&output.stderr, "a.js: what was edited since stays as it is");
        assert_has(&output.stderr, "gone.js: not restored: no such file");
        for line in output.stderr.lines() {
            assert_eq!(
                fs::read_to_string(line.split_once("the original is ").unwrap().1).unwrap(),
                TWO_COMMENTS
            );
        }
        assert!(output.status == 2 && !sandbox.project.join("gone.js").exists());
    }
}

#[test]
fn a_written_line_that_has_become_code_stays() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", undocumented("run"));
    sandbox.run("--fix a.py");
    let in_a_string = format!("TEMPLATE = '''\n{}'''\n", sandbox.read("a.py"));
    let whole_body = sandbox.read("a.py").replace("    return value + 3\n", "");
    for edited in [in_a_string, whole_body] {
        sandbox.write("a.py", &edited);
        assert_eq!((sandbox.run("undo").status, sandbox.read("a.py")), (1, edited));
    }
}

#[test]
fn a_run_that_cannot_save_its_originals_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("../state/undo", "in the way");
    sandbox.write("a.js", TWO_COMMENTS);
    let output = sandbox.run("--fix a.js");
    assert_has(&output.stderr, "a.js: not fixed: the originals cannot be saved in");
    assert_eq!((output.status, &*sandbox.read("a.js")), (2, TWO_COMMENTS));
}

#[test]
fn the_originals_are_private_and_go_after_30_days() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", TWO_COMMENTS);
    sandbox.run("--fix a.js");
    let run = fs::read_dir(sandbox.top.join("state/undo")).unwrap().next().unwrap().unwrap().path();
    for path in fs::read_dir(&run).unwrap().map(|entry| entry.unwrap().path()).chain([run.clone()])
    {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
    for (days, is_kept) in [(29, true), (31, false)] {
        fs::File::open(&run)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(days * 86_400))
            .unwrap();
        fs::remove_file(sandbox.top.join("state/pruned")).unwrap();
        sandbox.run("a.js");
        assert_eq!(run.exists(), is_kept);
    }
}

#[test]
fn a_formatter_hides_nothing_and_its_layout_stays() {
    let original = "def _a():\n    \"\"\"Calcule le prix\n    de la commande.\n    \"\"\"\n    if b:\n        # on ajoute la taxe\n        \
        # au montant de la facture\n        go()  # le client a déjà payé\n";
    let formatters: [fn(&str) -> String; 4] = [
        |text| text.replace('\n', "\r\n"),
        |text| text.replace("    ", "\t"),
        |text| text.replace("    ", "  ").trim_end().to_owned(),
        |text| format!("class K:\n    {}\n", text.trim_end().replace('\n', "\n    ")),
    ];
    for format in formatters {
        let sandbox = Sandbox::new();
        sandbox.write("a.py", original);
        assert_eq!(sandbox.run("--fix --only translate a.py").status, 0);
        sandbox.write("a.py", format(&sandbox.read("a.py")));
        assert_eq!((sandbox.run("undo").status, sandbox.read("a.py")), (0, format(original)));
    }
}
