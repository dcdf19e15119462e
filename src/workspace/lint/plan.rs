//! Where a linter runs for some files. A preset runs in the nearest folder that has its config.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::tsconfig;
use crate::config::linter::{Linter, ONE_FILE, Preset};
use crate::workspace::project::Project;

/// Keeps a command line below the system's limit.
const FILES_PER_COMMAND: usize = 500;
const SVELTE_CONFIGS: &str = "svelte.config.js svelte.config.mjs svelte.config.ts package.json";

/// One start of a linter's program.
pub struct Invocation {
    pub folder: PathBuf,
    pub files: Vec<PathBuf>,
    /// The `tsconfig.json`, or its like, that it is for.
    pub config: Option<PathBuf>,
}

pub fn invocations(project: &Project, linter: &Linter, paths: &[&Path]) -> Vec<Invocation> {
    let mut invocations: Vec<Invocation> = Vec::new();
    for (folder, files) in by_folder(project, linter, paths.iter().map(|path| path.to_path_buf())) {
        if linter.preset == Some(Preset::Tsc) && folder.join(tsconfig::NAME).is_file() {
            for config in tsconfig::affected(project, &folder) {
                if !invocations.iter().any(|planned| planned.config.as_ref() == Some(&config)) {
                    let folder = config.parent().unwrap_or(&folder).to_owned();
                    invocations.push(Invocation {
                        folder,
                        files: Vec::new(),
                        config: Some(config),
                    });
                }
            }
        } else if linter.is_project_wide() {
            invocations.push(Invocation { folder, files, config: None });
        } else {
            let is_single = linter.command.iter().any(|argument| argument == ONE_FILE);
            for files in files.chunks(if is_single { 1 } else { FILES_PER_COMMAND }) {
                invocations.push(Invocation {
                    folder: folder.clone(),
                    files: files.to_vec(),
                    config: None,
                });
            }
        }
    }
    invocations
}

/// One of the project's files for each folder that a linter would run in.
pub fn samples(project: &Project, linter: &Linter) -> Vec<PathBuf> {
    let files = project.walk().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let covered = files.map(ignore::DirEntry::into_path).filter(|file| {
        linter.covers(project.relative(file))
            && !project.config.exclude.matches(project.relative(file))
    });
    by_folder(project, linter, covered)
        .into_values()
        .filter_map(|files| files.into_iter().max())
        .collect()
}

fn by_folder(
    project: &Project,
    linter: &Linter,
    files: impl Iterator<Item = PathBuf>,
) -> BTreeMap<PathBuf, Vec<PathBuf>> {
    let names = linter.preset.map_or("", config_names);
    let has_config =
        |folder: &&Path| names.split_whitespace().any(|name| folder.join(name).is_file());
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in files {
        let nearest = project.folders_above(&file).find(has_config);
        let folder = nearest.unwrap_or(&project.root).to_owned();
        // svelte-check is for a Svelte app's scripts, and not for those of the server beside it.
        let is_script =
            file.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svelte"));
        if linter.preset != Some(Preset::SvelteCheck) || !is_script || uses_svelte(&folder) {
            groups.entry(folder).or_default().push(file);
        }
    }
    groups
}

fn uses_svelte(folder: &Path) -> bool {
    let manifest = crate::base::files::read_document(&folder.join("package.json")).ok().flatten();
    manifest.is_some_and(|manifest| manifest.contains("\"svelte"))
        || SVELTE_CONFIGS
            .split(' ')
            .any(|name| name.starts_with("svelte") && folder.join(name).is_file())
}

fn config_names(preset: Preset) -> &'static str {
    match preset {
        Preset::Tsc => tsconfig::NAME,
        Preset::SvelteCheck => SVELTE_CONFIGS,
        Preset::Eslint => {
            "eslint.config.js eslint.config.mjs eslint.config.cjs eslint.config.ts \
             eslint.config.mts eslint.config.cts .eslintrc .eslintrc.js .eslintrc.cjs \
             .eslintrc.json .eslintrc.yml .eslintrc.yaml"
        }
        Preset::Php => "",
        Preset::Phpstan => "phpstan.neon phpstan.neon.dist phpstan.dist.neon",
        Preset::Ruff => "ruff.toml .ruff.toml pyproject.toml",
        Preset::Mypy => "mypy.ini .mypy.ini pyproject.toml setup.cfg",
    }
}
