//! `codeanalyze prompts init` and `codeanalyze prompts show`

use anyhow::{Context, Result, ensure};

use super::analyze::Selection;
use super::console::{self, Format};
use crate::ask::prompts::BUILT_IN;
use crate::base::files;
use crate::config::RULES_FILE;
use crate::scan::Scan;
use crate::scan::report;
use crate::state::State;
use crate::workspace::project::{Project, root};

/// The parts of a request that are printed apart, as text.
const TEXT_FIELDS: [&str; 3] = ["system", "prompt", "messages"];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Copy the built-in prompts to .codeanalyze/prompts, keeping those that are there
    Init,
    /// Print the exact requests for some code, without sending them
    Show {
        #[command(flatten)]
        selection: Selection,
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
    },
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Init => init(),
        Command::Show { selection, format } => show(&selection, format),
    }
}

fn init() -> Result<()> {
    let here = std::env::current_dir()?;
    let folder =
        Project::with_config(&root::find(&here, &here), Default::default()).prompt_folder();
    for (name, text) in BUILT_IN.into_iter().chain([(RULES_FILE, "")]) {
        let path = folder.join(name);
        let is_new = path.symlink_metadata().is_err();
        if is_new {
            files::replace(&path, text.as_bytes())
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        console::print(&format!(
            "{} {}",
            if is_new { "Wrote" } else { "Kept " },
            path.strip_prefix(&here).unwrap_or(&path).display()
        ))?;
    }
    Ok(())
}

fn show(selection: &Selection, format: Format) -> Result<()> {
    ensure!(!selection.flags.no_model, "with --no-model there is no request");
    let scan = Scan::plan(selection.targets()?, &selection.flags, &State::locate()?, || {})?;
    for line in report::text::gaps(&scan.skipped) {
        console::note(&line);
    }
    let mut bodies = Vec::new();
    for group in &scan.groups {
        let Some(model) = &group.model else { continue };
        let all_parts = group.files.iter().flat_map(|file| &file.analysis.parts).collect();
        let batches = model.batches(all_parts, |part| part);
        for prompt in batches.iter().flat_map(|parts| model.prompts(parts)) {
            let (route, mut body) = model.client.call(&model.name, &prompt, &Default::default());
            if format == Format::Text {
                if let Some(fields) = body.as_object_mut() {
                    fields.retain(|key, _| !TEXT_FIELDS.contains(&key.as_str()));
                }
                let address = &model.client.server.url;
                console::print(&format!(
                    "POST {address}/{route}\n{body}\n\n--- system\n{}\n\n--- prompt\n{}\n ",
                    prompt.system, prompt.text
                ))?;
            }
            bodies.push(body);
        }
    }
    ensure!(!scan.skipped.iter().any(report::Skipped::is_failure), "not every file could be read");
    match format {
        Format::Json => console::print_json(&bodies)?,
        Format::Text if bodies.is_empty() => console::note("nothing here needs the model"),
        Format::Text => {}
    }
    Ok(())
}
