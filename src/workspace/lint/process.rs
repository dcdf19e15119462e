//! Starts a linter's program once, and reads what it says about which files.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::output::{self, Diagnostic};
use super::plan::Invocation;
use super::shadow::Tree;
use super::{Stop, stops};
use crate::base::text::{digest, plain, shorten};
use crate::base::{files, platform, process};
use crate::config::linter::{ALL_FILES, Linter, ONE_FILE, Preset};
use crate::secrets;
use crate::state::{self, State};
use crate::workspace::project::{Project, root};

/// Where package managers put a project's own tools.
const LOCAL_PROGRAMS: [&str; 4] = ["node_modules/.bin", "vendor/bin", ".venv/bin", "venv/bin"];
/// How a shell reports that its command was aborted, killed, crashed or ended.
const KILLED: [i32; 4] = [134, 137, 139, 143];

pub struct Runner<'a> {
    pub tree: &'a Tree,
    pub project: &'a Project,
    pub linter: &'a Linter,
    pub state: &'a State,
    pub is_trusted: bool,
    pub limit: Duration,
    /// All the files that the linter is run for.
    pub paths: &'a [&'a Path],
}

/// Its paths are those of the real work tree, wherever it ran.
pub struct Said {
    pub diagnostics: Vec<Diagnostic>,
    pub stop: Option<Stop>,
    /// The project's files that it has read, if it tells.
    pub listed: Option<Vec<PathBuf>>,
}

impl Runner<'_> {
    pub fn invoke(&self, invocation: &Invocation) -> Result<Said> {
        let name = &self.linter.command[0];
        let output =
            process::run(&mut self.command(invocation)?, b"", self.limit).map_err(|error| {
                let hint = if error.kind() == ErrorKind::NotFound {
                    self.where_it_is_sought(invocation)
                } else {
                    "".into()
                };
                anyhow!("`{name}`: {}{hint}", files::cause(&error))
            })?;
        // What it printed until then would pass for the whole result.
        let was_killed = output.status.code().is_none_or(|code| KILLED.contains(&code));
        ensure!(!was_killed, "`{name}` was cut short ({})", output.status);

        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|text| self.tree.with_real_paths(text));
        let mut diagnostics = output::parse(&stdout);
        diagnostics.extend(output::parse(&stderr));
        diagnostics.retain_mut(|diagnostic| {
            let file = self.locate(&diagnostic.path, &invocation.folder);
            file.map(|file| diagnostic.path = file).is_some()
        });
        let all = format!("{stderr}\n{stdout}");
        let is_tsc = invocation.config.is_some();
        let is_listed = |line: &&str| is_tsc && line.starts_with('/') && !line.contains(": error ");
        let (listed, rest): (Vec<_>, Vec<_>) = all.lines().partition(is_listed);
        let stop = stops::find(&all, &diagnostics, self.project);
        if stop.is_none() && diagnostics.is_empty() && !output.status.success() {
            let words = plain(
                &rest.iter().map(|line| secrets::mask_message(line)).collect::<Vec<_>>().join(" "),
            );
            bail!("it failed and named no file: {}", shorten(&words, 200));
        }
        let own = listed.iter().filter(|path| !path.contains("/node_modules/")).map(PathBuf::from);
        Ok(Said { diagnostics, stop, listed: (!listed.is_empty()).then(|| own.collect()) })
    }

    fn command(&self, invocation: &Invocation) -> Result<Command> {
        let mut command = Command::new(self.program(&invocation.folder));
        for argument in &self.linter.command[1..] {
            if argument == ALL_FILES || argument == ONE_FILE {
                // Absolute paths, which no program takes for options.
                command.args(invocation.files.iter().map(|file| self.tree.place_of(file)));
            } else {
                command.arg(self.tree.place_of(Path::new(argument)));
            }
        }
        command.args(self.preset_arguments(invocation)?);
        command.current_dir(self.tree.place_of(&invocation.folder));
        command.envs(self.tree.variables());
        command.env("NO_COLOR", "1").env_remove("CODEANALYZE_API_KEY");
        Ok(command)
    }

    fn program(&self, folder: &Path) -> PathBuf {
        let name = &self.linter.command[0];
        if name.contains('/') {
            return self.tree.place_of(&self.project.root.join(name));
        }
        if !self.is_trusted {
            return name.into();
        }
        // Package managers hoist a workspace's tools, up to the top of the checkout.
        let top = root::checkout(&self.project.root).unwrap_or(&self.project.root);
        let mut folders: Vec<_> =
            folder.ancestors().take_while(|above| above.starts_with(top)).collect();
        if self.linter.preset.is_none()
            && let Some(first) = self.paths.first()
        {
            folders.extend(self.project.folders_above(first));
        }
        let mut places = folders
            .into_iter()
            .flat_map(|above| LOCAL_PROGRAMS.map(|bin| above.join(bin).join(name)));
        places.find(|path| path.is_file()).unwrap_or_else(|| name.into())
    }

    fn where_it_is_sought(&self, invocation: &Invocation) -> String {
        match self.is_trusted {
            _ if self.linter.command[0].contains('/') => String::new(),
            true => format!("; install it in {} or on the PATH", invocation.folder.display()),
            false => "; put it on the PATH, or run `codeanalyze trust` to use the project's own"
                .to_owned(),
        }
    }

    /// Caches go into the state folder: they make the next run quick, and are not the user's to
    /// clean up.
    fn preset_arguments(&self, invocation: &Invocation) -> Result<Vec<OsString>> {
        let cache = |subject: &Path| {
            let folder = self.state.within(state::BASELINES);
            platform::create_private_dir(folder.root())?;
            let name = digest(format!(
                "{} {} {}",
                self.linter.name,
                subject.display(),
                self.tree.is_real()
            ));
            std::io::Result::Ok(folder.path(&name).into_os_string())
        };
        let mut arguments: Vec<OsString> = Vec::new();
        if let Some(config) = &invocation.config {
            arguments.extend([
                "--project".into(),
                self.tree.place_of(config).into(),
                "--listFiles".into(),
            ]);
            arguments.extend(["--incremental".into(), "--tsBuildInfoFile".into(), cache(config)?]);
        } else if self.linter.preset == Some(Preset::Mypy) {
            arguments.extend(["--cache-dir".into(), cache(&invocation.folder)?]);
            if !names_mypys_targets(&invocation.folder) {
                arguments.push(".".into());
            }
        }
        Ok(arguments)
    }

    /// A script may print paths from a folder that it has changed into.
    fn locate(&self, printed: &Path, folder: &Path) -> Option<PathBuf> {
        let near_files =
            self.paths.iter().take(1).flat_map(|path| self.project.folders_above(path));
        let mut folders = std::iter::once(folder).chain(near_files);
        folders.find_map(|folder| self.tree.real_file(&folder.join(printed)))
    }
}

/// Whether mypy's config says what to check.
fn names_mypys_targets(folder: &Path) -> bool {
    ["mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"].iter().any(|name| {
        let text = files::read_document(&folder.join(name)).ok().flatten().unwrap_or_default();
        let section = text
            .lines()
            .map(str::trim)
            .skip_while(|line| !matches!(*line, "[mypy]" | "[tool.mypy]"));
        let mut keys = section
            .skip(1)
            .take_while(|line| !line.starts_with('['))
            .filter_map(|it| it.split_once('='));
        keys.any(|(key, _)| matches!(key.trim(), "files" | "packages" | "modules"))
    })
}
