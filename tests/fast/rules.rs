//! Each folder of `tests/rules` has files that must fire and files that must stay quiet, and in
//! `expected.txt` what is said of them. `UPDATE=1` writes that anew.

use std::fs;
use std::path::{Path, PathBuf};

use codeanalyze::config::Config;
use codeanalyze::finding::Check;
use codeanalyze::pipeline::{self, Change};
use codeanalyze::report::text::line;
use codeanalyze::syntax::languages;
use codeanalyze::text::Text;

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

#[test]
fn each_fixture_gets_what_is_expected() {
    for folder in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules")) {
        let check = match folder.file_name().unwrap().to_str().unwrap() {
            "syntax-error" => Check::Syntax,
            "name-case" => Check::Naming,
            "foreign-comment" => Check::Translate,
            "missing-docstring" => Check::Docstring,
            _ => Check::Review,
        };
        let mut said = String::new();
        for file in entries(&folder).into_iter().filter(|file| !file.ends_with("expected.txt")) {
            let (name, text) = (file.file_name().unwrap().to_str().unwrap(), fs::read(&file).unwrap());
            let language = languages::by_extension(&file).unwrap();
            let change = Change { path: name.into(), language, before: None, now: Text::new(text) };
            let policy = Config::default().policy(Path::new(name));
            let mut findings = pipeline::analyze(change, &policy, &|_| None, None).unwrap().findings;
            findings.retain(|finding| finding.check == check || finding.check == Check::Syntax);
            assert_eq!(findings.is_empty(), name.starts_with("quiet"), "{}: {findings:?}", file.display());
            said.extend(findings.iter().map(|finding| line(name, finding) + "\n"));
        }
        if std::env::var_os("UPDATE").is_some() {
            fs::write(folder.join("expected.txt"), &said).unwrap();
        }
        assert_eq!(said, fs::read_to_string(folder.join("expected.txt")).unwrap(), "{}", folder.display());
    }
}
