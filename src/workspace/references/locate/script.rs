//! Finds a script's module in the project: by its path, by `tsconfig.json`, or as SvelteKit does.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::php::strings;
use super::{Located, joined, with_ending};
use crate::workspace::references::world::World;

const ENDINGS: [&str; 10] =
    [".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte", ".json"];
/// An import names what the compiler makes of a file.
const COMPILED: [(&str, &[&str]); 4] = [
    (".js", &[".ts", ".tsx", ".d.ts", ".jsx"]),
    (".jsx", &[".tsx"]),
    (".mjs", &[".mts", ".d.mts"]),
    (".cjs", &[".cts", ".d.cts"]),
];
/// No package's name starts like one of these.
const OWN_ALIASES: [&str; 4] = ["@/", "~", "$", "#"];
/// A loader's options, and the types that SvelteKit and React Router make.
const VIRTUAL: [&str; 4] = ["?", "!", "/$types", "/+types/"];
const MAX_CONFIGS: usize = 16;

pub(super) fn module(world: &World, file: &Path, specifier: &str) -> Located {
    if VIRTUAL.iter().any(|mark| specifier.contains(mark)) {
        return Located::Unknown;
    }
    let configs = configs(world, file);
    let package = world.disk.manifest_above(file, "package.json").map(|(folder, _)| folder);
    let (paths, is_doubtful) = if specifier.starts_with('.') {
        let has_more_roots = option(&configs, "rootDirs").is_some();
        // Without a manifest or a change, the files at hand may be a part of their project.
        let is_part = package.is_none() && configs.is_empty() && world.changed.is_empty();
        (vec![joined(file.parent().unwrap_or(file), specifier)], has_more_roots || is_part)
    } else {
        let mut paths = aliased(&configs, specifier);
        if paths.is_empty()
            && let Some((rest, package)) = specifier.strip_prefix("$lib").zip(package)
            && package.join("src/lib").is_dir()
        {
            paths.push(joined(package, &format!("src/lib{rest}")));
        }
        let is_own = !paths.is_empty() && OWN_ALIASES.iter().any(|it| specifier.starts_with(it));
        paths.extend(base_folder(&configs).map(|base| joined(&base, specifier)));
        (paths, !is_own)
    };
    if let Some(found) = paths.iter().find_map(|path| file_at(world, path, specifier)) {
        return Located::File(found);
    }
    match paths.first() {
        Some(path) if !path.join("package.json").exists() => {
            Located::Missing { path: path.clone(), is_doubtful }
        }
        _ => Located::Unknown,
    }
}

fn file_at(world: &World, path: &Path, specifier: &str) -> Option<PathBuf> {
    let mut candidates = Vec::new();
    if !specifier.ends_with(['/', '.']) {
        for (_, sources) in COMPILED.iter().filter(|(made, _)| specifier.ends_with(made)) {
            let stem = path.with_extension("");
            candidates.extend(sources.iter().map(|ending| with_ending(&stem, ending)));
        }
        candidates.push(path.to_owned());
        candidates.extend(ENDINGS.map(|ending| with_ending(path, ending)));
    }
    candidates.extend(ENDINGS.map(|ending| path.join(format!("index{ending}"))));
    candidates.into_iter().find(|file| world.has(file))
}

/// A config's folder and its content.
type Config = (PathBuf, Arc<Value>);

/// The nearest config above a file, and then those that it extends or refers to.
fn configs(world: &World, file: &Path) -> Vec<Config> {
    let above = |name| world.disk.manifest_above(file, name);
    let nearest = ["tsconfig.json", "jsconfig.json"].into_iter().filter_map(above);
    let nearest = nearest.max_by_key(|(folder, _)| folder.as_os_str().len());
    let mut configs = Vec::from_iter(nearest.map(|(folder, value)| (folder.to_owned(), value)));
    for index in 0..MAX_CONFIGS {
        let Some((folder, value)) = configs.get(index).cloned() else { break };
        let references = value["references"].as_array().into_iter().flatten();
        for other in strings(&value["extends"]).chain(references.flat_map(|it| it["path"].as_str()))
        {
            let path = with_ending(&joined(&folder, other.trim_end_matches(".json")), ".json");
            let folder = path.parent().unwrap_or(&folder).to_owned();
            configs.extend(world.disk.manifest(path).map(|value| (folder, value)));
        }
    }
    configs
}

/// A compiler option, with the folder of the config that sets it.
fn option<'a>(configs: &'a [Config], name: &str) -> Option<(&'a Path, &'a Value)> {
    configs.iter().find_map(|(folder, it)| Some((&**folder, it["compilerOptions"].get(name)?)))
}

fn base_folder(configs: &[Config]) -> Option<PathBuf> {
    let (folder, base) = option(configs, "baseUrl")?;
    Some(joined(folder, base.as_str()?))
}

/// Where `paths` sends a specifier.
fn aliased(configs: &[Config], specifier: &str) -> Vec<PathBuf> {
    let Some((folder, paths)) = option(configs, "paths") else { return Vec::new() };
    let base = base_folder(configs).unwrap_or_else(|| folder.to_owned());
    let matches = paths.as_object().into_iter().flatten().filter_map(|(pattern, targets)| {
        let starred = match pattern.split_once('*') {
            Some((start, end)) => specifier.strip_prefix(start)?.strip_suffix(end)?,
            None => (pattern == specifier).then_some("")?,
        };
        Some((starred, targets))
    });
    let Some((starred, targets)) = matches.min_by_key(|(starred, _)| starred.len()) else {
        return Vec::new();
    };
    strings(targets).map(|target| joined(&base, &target.replace('*', starred))).collect()
}
