//! A project as the hook uses it. With broken settings the parser still runs, but nothing is sent.

use std::path::Path;

use super::session::Session;
use super::summary;
use crate::ask::Model;
use crate::config::Config;
use crate::state::State;
use crate::workspace::project::Project;

pub struct Setup {
    pub project: Project,
    pub model: Option<Model>,
    problem: Option<String>,
}

impl Setup {
    pub fn open(root: &Path, state: &State) -> Self {
        let (project, model) = match Project::open(root) {
            Ok(project) => {
                let model = project.model(state);
                (project, model)
            }
            Err(error) => (Project::with_config(root, Config::default()), Err(error)),
        };
        match model {
            Ok(mut model) => {
                model.max_shown = summary::MAX_FINDINGS;
                Self { project, model: Some(model), problem: None }
            }
            Err(error) => {
                let problem = format!("The model is not asked until this is fixed: {error:#}.");
                Self { project, model: None, problem: Some(problem) }
            }
        }
    }

    /// The model writes no words for minor findings that an agent will not hear.
    pub fn serve(&mut self, session: &Session, agent: &str) {
        if let Some(model) = &mut self.model {
            model.max_shown = if session.is_over_budget(agent) { 0 } else { summary::MAX_FINDINGS };
        }
    }

    pub fn report_problem(&self, session: &mut Session) {
        if let Some(problem) = &self.problem {
            session.notices.add_once(problem);
        }
    }
}
