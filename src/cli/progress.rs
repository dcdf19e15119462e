//! Waiting for the model at a terminal: progress, the offer to download it, and Ctrl-C.

use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use tokio_util::sync::CancellationToken;

use super::console;
use crate::ask::Model;
use crate::llm::client::block_on;

const TICK: Duration = Duration::from_millis(100);

/// A bar on standard error, which is hidden where that is no terminal.
pub fn bar(length: usize, template: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(length as u64)
        .with_style(style)
        .with_finish(indicatif::ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(TICK);
    }
    bar
}

/// Runs work until it ends or the user presses Ctrl-C, in which case the answer is `None`.
pub fn interruptible<T>(work: impl Future<Output = T>) -> Result<Option<T>> {
    let interrupted = CancellationToken::new();
    let signal = interrupted.clone();
    Ok(block_on(async {
        tokio::spawn(async move { tokio::signal::ctrl_c().await.map(|()| signal.cancel()) });
        interrupted.run_until_cancelled(work).await
    })?)
}

/// On a terminal, offers to download a model that Ollama does not have.
pub fn offer_download(model: &Model) -> Result<()> {
    use std::io::IsTerminal;
    let is_missing = || {
        block_on(async {
            model.client.vetted_name().await.is_ok()
                && model.client.has_model().await.is_ok_and(|has| !has)
        })
    };
    let can_ask = std::io::stdin().is_terminal()
        && std::io::stderr().is_terminal()
        && model.client.server.api.is_ollama();
    if can_ask
        && is_missing()?
        && console::confirm(&format!("Ollama has no model {}. Download it now?", model.name))
    {
        let bar = bar(0, "Downloading {wide_bar} {bytes}/{total_bytes}, {eta} left");
        let pulled = block_on(model.client.pull(|done, due| {
            bar.set_length(due);
            bar.set_position(done);
        }))?;
        bar.finish_and_clear();
        pulled.unwrap_or_else(|failure| console::note(&failure.to_string()));
    }
    Ok(())
}
