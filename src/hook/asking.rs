//! The model's turn: the settled files of one project share a call.

use std::io;
use std::path::Path;

use super::burst::{Burst, Stage};
use super::examine::{self, Dropped, Examined, Setup};
use super::store::Store;
use crate::model::client::block_on;
use crate::model::failure::Failure;
use crate::pipeline;
use crate::state::State;
use crate::stats::Stats;

/// The user hears of an outage once, and again only after the model has answered in between.
const OUTAGE: &str = "outage";
/// Files join a turn until they fill about one call, so that none waits long for the others.
const TURN_TOKENS: usize = 2_000;

struct Job {
    store: Store,
    id: u64,
    outcome: Result<Examined, Dropped>,
}

/// Waits for the gate, then asks about whatever has settled in the project by then.
pub fn take_turn(root: &Path, state: &State, sessions: impl Fn() -> Vec<Store>) -> io::Result<()> {
    let setup = Setup::open(root, state);
    let Some(model) = &setup.model else { return finish(claim(&setup, sessions(), usize::MAX), None) };
    block_on(async {
        let permit = match model.health.resting() {
            Some(failure) => Err(failure),
            None => model.gate.enter().await,
        };
        let mut jobs = claim(&setup, sessions(), if permit.is_ok() { TURN_TOKENS } else { usize::MAX });
        let mut failure = permit.as_ref().err().cloned();
        if let Ok(permit) = permit {
            let mut analyses: Vec<_> = jobs
                .iter_mut()
                .filter_map(|job| job.outcome.as_mut().ok())
                .map(|examined| &mut examined.analysis)
                .collect();
            pipeline::consult(model, &mut analyses, Some(permit), |call| {
                failure = call.outcome.err().cloned().or(failure.take());
                Stats::add(state, |stats| match call.outcome {
                    Ok(usage) => {
                        (stats.calls, stats.model_seconds) =
                            (stats.calls + usage.calls, stats.model_seconds + usage.seconds)
                    }
                    Err(_) => stats.failed_calls += 1,
                });
            })
            .await;
        }
        finish(jobs, failure)
    })?
}

/// Takes the project's queued bursts, oldest first, and analyses them afresh: the wait may have been long.
fn claim(setup: &Setup, stores: Vec<Store>, token_limit: usize) -> Vec<Job> {
    let queued = |store: Store| {
        let bursts = store.read().map(|session| session.bursts).unwrap_or_default().into_iter();
        bursts
            .filter(|burst| burst.stage == Stage::Queued && burst.root == setup.project.root)
            .map(move |burst| (store.clone(), burst))
    };
    let mut waiting: Vec<(Store, Burst)> = stores.into_iter().flat_map(queued).collect();
    waiting.sort_by(|(_, a), (_, b)| a.first_edit.total_cmp(&b.first_edit));
    let mut jobs = Vec::new();
    let mut tokens = 0;
    for (store, burst) in waiting {
        let asking = Stage::Asking { process: std::process::id() };
        if store
            .update(|session| Ok(session.unchanged(&burst).map(|burst| burst.stage = asking)))
            .is_ok_and(|claimed| claimed.is_some())
        {
            let outcome = examine::analyze(&store, &burst, setup);
            tokens += outcome.iter().flat_map(|examined| &examined.analysis.parts).map(|part| part.cost).sum::<usize>();
            jobs.push(Job { store, id: burst.id, outcome });
        }
        if tokens >= token_limit {
            break;
        }
    }
    jobs
}

fn finish(jobs: Vec<Job>, failure: Option<Failure>) -> io::Result<()> {
    let finish_one = |mut job: Job| {
        let analysis = job.outcome.as_mut().ok().map(|examined| &mut examined.analysis);
        let failure = failure
            .as_ref()
            .filter(|_| analysis.as_ref().is_some_and(|it| it.unreviewed.is_some() || !it.parts.is_empty()));
        if let Some((analysis, failure)) = analysis.zip(failure) {
            analysis.unreviewed = Some(failure.to_string());
        }
        job.store.update(|session| {
            match failure {
                Some(failure) => {
                    let topic = if failure.is_outage() { OUTAGE } else { "bad answer" };
                    session.notify(topic, format!("Edits were not reviewed by the model: {failure}."));
                }
                None => session.close_topic(OUTAGE),
            }
            examine::finish(session, &job.store.state, job.id, &job.outcome);
            Ok(())
        })
    };
    // One session's full disk must not keep the others from their answers.
    jobs.into_iter().map(finish_one).fold(Ok(()), Result::and)
}
