//! The TypeScript projects that an edit can break. `tsc` checks one config, and none of those that
//! it refers to.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::files;
use crate::workspace::project::Project;

pub const NAME: &str = "tsconfig.json";
const MANIFEST: &str = "package.json";
const DEPENDENCY_LISTS: [&str; 3] = ["dependencies", "devDependencies", "peerDependencies"];
/// How far below the root the packages of a workspace are looked for.
const MAX_PACKAGE_DEPTH: usize = 4;

/// The configs to check after a change below a folder that has one.
pub fn affected(project: &Project, folder: &Path) -> Vec<PathBuf> {
    let own = folder.join(NAME);
    let package = project.folders_above(&own).find(|above| above.join(MANIFEST).is_file());
    let mut configs = Vec::new();
    add_with_references(&own, &mut configs);
    for above in project.folders_above(folder) {
        let config = above.join(NAME);
        let Some(value) = files::read_jsonc(&config) else { continue };
        // Above the package, a config without references is only a base for others to extend.
        if package.is_none_or(|package| above.starts_with(package))
            || value["references"].is_array()
        {
            add_with_references(&config, &mut configs);
        }
    }
    for dependent in package.map(|package| dependents(project, package)).unwrap_or_default() {
        add_with_references(&dependent.join(NAME), &mut configs);
    }
    configs.retain(|config| !only_refers(config));
    if configs.is_empty() { vec![own] } else { configs }
}

fn add_with_references(config: &Path, configs: &mut Vec<PathBuf>) {
    let config = config.canonicalize().unwrap_or_else(|_| config.to_owned());
    if configs.contains(&config) {
        return;
    }
    configs.push(config.clone());
    let value = files::read_jsonc(&config).unwrap_or_default();
    for path in value["references"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|entry| entry["path"].as_str())
    {
        let target = config.with_file_name("").join(path);
        add_with_references(&if target.is_dir() { target.join(NAME) } else { target }, configs);
    }
}

/// As Vite writes its `tsconfig.json`.
fn only_refers(config: &Path) -> bool {
    let Some(value) = files::read_jsonc(config) else { return false };
    let lists = [&value["files"], &value["include"]].map(Value::as_array);
    value["references"].is_array()
        && lists.iter().any(Option::is_some)
        && lists.into_iter().flatten().all(Vec::is_empty)
}

/// The workspace's packages that depend on one, also through others, and that have a config.
fn dependents(project: &Project, package: &Path) -> Vec<PathBuf> {
    if package == project.root {
        return Vec::new();
    }
    let manifests = project
        .walk()
        .filter(|entry| entry.depth() <= MAX_PACKAGE_DEPTH && entry.file_name() == MANIFEST);
    let mut others: Vec<_> = manifests
        .filter_map(|entry| {
            Some((entry.path().parent()?.to_owned(), files::read_jsonc(entry.path())?))
        })
        .collect();
    let (mut found, mut pending) =
        (Vec::new(), Vec::from_iter(files::read_jsonc(&package.join(MANIFEST))));
    while let Some(manifest) = pending.pop() {
        let Some(name) = manifest["name"].as_str() else { continue };
        let needs_it =
            |other: &Value| DEPENDENCY_LISTS.iter().any(|list| !other[list][name].is_null());
        for (folder, other) in others.extract_if(.., |(_, other)| needs_it(other)) {
            found.extend(folder.join(NAME).is_file().then_some(folder));
            pending.push(other);
        }
    }
    found
}
