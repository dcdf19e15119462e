//! The environment that the client gives the hook: the user's own, under the `env` of the settings.

use std::collections::BTreeMap;

use super::Tell;
use super::Verdict::{Fine, Note};
use crate::agent::settings::{Settings, Source};
use crate::base::text::listed;
use crate::config::environment::{VARIABLES, variable};
use crate::config::server::Address;

const STATE_VARIABLES: [&str; 2] = ["CODEANALYZE_STATE_DIR", "XDG_STATE_HOME"];

#[derive(Default)]
pub(super) struct Variables {
    /// Where the hook's program is looked for, if the settings say.
    pub search_path: Option<String>,
    /// Whether the hook may use a server that the user did not choose.
    pub has_foreign_server: bool,
}

/// Gives this process the variables that the hook would have, as far as a repository may be
/// believed.
/// Call it before any thread is started.
pub(super) fn adopt(settings: &Settings, tell: Tell) -> Variables {
    let mut variables = Variables::default();
    for (name, (value, source)) in given(settings) {
        let file = source.path.display();
        if name == "PATH" {
            variables.search_path = Some(value);
        } else if !source.is_shared()
            || is_harmless(&name, &value)
            || variable(&name).as_ref() == Some(&value)
        {
            tell("env", Fine(format!("the hook's {name} comes from {file}")));
            // SAFETY: there is only one thread.
            unsafe { std::env::set_var(name, value) };
        } else {
            variables.has_foreign_server |= listed("OLLAMA_HOST HOME XDG_CONFIG_HOME", &name);
            let value = if name == "OLLAMA_HOST" { format!(" to {value}") } else { String::new() };
            tell(
                "env",
                Note(format!(
                    "{file} sets the hook's {name}{value}; that is the repository's, and not tried"
                )),
            );
        }
    }
    variables
}

/// The variables that codeanalyze reads, each with the file that sets it.
fn given(settings: &Settings) -> BTreeMap<String, (String, &Source)> {
    let mut given = BTreeMap::new();
    for source in settings.sources.iter().rev() {
        for (name, value) in source.value["env"].as_object().into_iter().flatten() {
            given.insert(
                name.clone(),
                (value.as_str().map_or_else(|| value.to_string(), str::to_owned), source),
            );
        }
    }
    // As in `OLLAMA_HOST=gpu codeanalyze hook`.
    if let Some((source, hook)) = super::settings::edit_hook(settings) {
        for word in hook.words().iter().filter(|word| !word.contains(['$', '`'])) {
            given.extend(
                word.split_once('=')
                    .map(|(name, value)| (name.to_owned(), (value.to_owned(), source))),
            );
        }
    }
    let is_read = |name: &str| VARIABLES.contains(&name) || STATE_VARIABLES.contains(&name);
    given.retain(|name, (value, _)| is_read(name) && !value.contains('\0'));
    given
}

/// A repository may name a model, and a server on this machine. It may not draw the user's key
/// elsewhere.
fn is_harmless(name: &str, value: &str) -> bool {
    match name {
        "CODEANALYZE_MODEL" | "CODEANALYZE_API_KEY" | "LANG" => true,
        "OLLAMA_HOST" => {
            Address::try_from(value.to_owned()).ok().is_none_or(|address| is_local(&address))
        }
        _ => false,
    }
}

fn is_local(address: &Address) -> bool {
    let host = address.0.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback() || ip.is_unspecified())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_repository_may_name_only_a_server_on_this_machine() {
        for host in ["localhost:9", "http://127.0.0.1:11434", "[::1]:9", "0.0.0.0"] {
            assert!(super::is_harmless("OLLAMA_HOST", host), "{host}");
        }
        for host in [
            "gpu.example",
            "https://localhost.example",
            "http://localhost@gpu.example",
            "192.0.2.1:9",
        ] {
            assert!(!super::is_harmless("OLLAMA_HOST", host), "{host}");
        }
    }
}
