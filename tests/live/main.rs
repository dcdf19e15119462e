//! Tests against real models, the real client, real linters and real code. `scripts/live-tests`
//! runs them.

#[path = "../support/mod.rs"]
mod support;

mod client;
mod corpus;
mod models;
mod pre_commit;
mod tools;

/// A path in the folder that `scripts/live-tests` fills.
fn lab(path: &str) -> std::path::PathBuf {
    let path =
        std::path::Path::new(&std::env::var_os("CODEANALYZE_LAB").expect("run scripts/live-tests"))
            .join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}
