//! Whether each linter can check the project: it is run for one file of each folder that it would
//! run in.

use super::Tell;
use super::Verdict::{self, Fault, Fine, Note};
use crate::base::text::count;
use crate::config::linter::Linter;
use crate::state::State;
use crate::workspace::lint::{self, trust};
use crate::workspace::project::Project;

/// In a large monorepo, the first few folders have to stand for all.
const MAX_SAMPLES: usize = 8;

pub(super) fn examine(project: &Project, state: &State, tell: Tell) {
    let is_trusted = trust::is_trusted(project, state);
    if !is_trusted && trust::repository_linters(project).next().is_some() {
        tell("linters", Fault(trust::Untrusted.to_string()));
    }
    for linter in &project.config.linters {
        if is_trusted {
            tell("linters", verdict(project, linter, state));
        } else if linter.is_users_own {
            let name = &linter.name;
            tell(
                "linters",
                Note(format!(
                    "{name} is not tried before `codeanalyze trust`: it may run the repository's \
                     code"
                )),
            );
        }
    }
}

fn verdict(project: &Project, linter: &Linter, state: &State) -> Verdict {
    let name = &linter.name;
    let samples = lint::samples(project, linter);
    let samples: Vec<_> = samples.iter().take(MAX_SAMPLES).map(|file| &**file).collect();
    if samples.is_empty() {
        return Note(format!("{name} has no file to check here"));
    }
    match lint::run(lint::Checker { project, linter, state }, &samples) {
        Err(error) => Fault(format!("{name} does not run: {error:#}")),
        Ok(run) => match run.stops.first() {
            Some(stop) => Fault(format!("{name} does not check the project: {}", stop.reason)),
            None => Fine(format!("{name} runs, in {}", count(samples.len(), "folder"))),
        },
    }
}
