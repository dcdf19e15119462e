//! The model's turn: one call, for the session that has waited longest and whatever else fits
//! beside it.

use std::io;
use std::path::{Path, PathBuf};

use super::burst::{Burst, MAX_CALLS};
use super::examine::{self, Examined, Outcome};
use super::session::Session;
use super::setup::Setup;
use super::store::Store;
use crate::ask::Model;
use crate::llm::client::block_on;
use crate::llm::failure::Failure;
use crate::llm::gate::Permit;
use crate::pipeline::{self, Analysis};
use crate::state::stats::Stats;
use crate::state::{self, State};

/// The user hears of an outage once, and again only after the model has answered in between.
const OUTAGE: &str = "outage";
/// Other bursts join a turn only while they fit in about one call.
const TURN_TOKENS: usize = 3_000;

/// A burst that waits for the model.
pub struct Waiting {
    store: Store,
    id: u64,
    pub root: PathBuf,
    /// When the model last served its session.
    last_turn: f64,
    cost: usize,
}

struct Job {
    store: Store,
    id: u64,
    outcome: Outcome,
    was_asked: bool,
}

pub fn waiting(store: &Store, session: &Session) -> Vec<Waiting> {
    let entry = |burst: &Burst| {
        let (root, cost) = (burst.trail.root.clone(), burst.queued_cost()?);
        Some(Waiting {
            store: store.clone(),
            id: burst.id,
            root,
            last_turn: session.last_turn,
            cost,
        })
    };
    session.bursts.iter().filter_map(entry).collect()
}

/// Sessions take turns, and each has its smallest work done first.
pub fn sort(waiting: &mut [Waiting]) {
    waiting.sort_by(|a, b| a.last_turn.total_cmp(&b.last_turn).then(a.cost.cmp(&b.cost)));
}

/// Waits for the gate, then asks about what has settled in the project by then.
pub fn take_turn(root: &Path, state: &State, sessions: impl Fn() -> Vec<Store>) -> io::Result<()> {
    let mut setup = Setup::open(root, state);
    block_on(async {
        let permit = match &setup.model {
            None => None,
            Some(model) => Some(match model.health.resting() {
                Some(failure) => Err(failure),
                None => model.gate.enter().await,
            }),
        };
        // Without a call to make, there is no reason for any to wait.
        let limit = if matches!(permit, Some(Ok(_))) { TURN_TOKENS } else { usize::MAX };
        let mut jobs = claim(&mut setup, &sessions(), limit);
        let failure = match setup.model.as_ref().zip(permit) {
            Some((model, Ok(permit))) => ask(model, permit, &mut jobs, state).await,
            Some((_, Err(failure))) => {
                for job in &mut jobs {
                    job.was_asked =
                        job.analysis().is_some_and(|analysis| !analysis.parts.is_empty());
                }
                Some(failure)
            }
            None => None,
        };
        // One session's full disk must not keep the others from their answers.
        jobs.into_iter().map(|job| job.finish(failure.as_ref())).fold(Ok(()), Result::and)
    })?
}

/// Takes the project's queued bursts, and analyses them afresh: the wait may have been long.
fn claim(setup: &mut Setup, stores: &[Store], token_limit: usize) -> Vec<Job> {
    let mut queue: Vec<_> =
        stores.iter().filter_map(|store| Some(waiting(store, &store.read()?))).flatten().collect();
    queue.retain(|waiting| waiting.root == setup.project.root);
    sort(&mut queue);
    let (mut jobs, mut tokens) = (Vec::new(), 0);
    for Waiting { store, id, cost, .. } in queue {
        if !jobs.is_empty() && tokens + cost > token_limit {
            continue;
        }
        let claimed = store.update(|session| {
            let Some(burst) = session.burst(id).filter(|burst| burst.queued_cost().is_some())
            else {
                return Ok(None);
            };
            burst.claim(std::process::id());
            let burst = burst.clone();
            setup.serve(session, &burst.trail.owner.agent);
            Ok(Some(burst))
        });
        if let Ok(Some(burst)) = claimed {
            tokens += cost;
            jobs.push(Job {
                outcome: examine::analyze(&store, &burst, setup),
                store,
                id,
                was_asked: false,
            });
        }
    }
    jobs
}

/// Makes one call, for as many of the jobs' parts as it holds. The others stay in their analyses.
async fn ask(model: &Model, permit: Permit, jobs: &mut [Job], state: &State) -> Option<Failure> {
    let parts =
        jobs.iter_mut().filter_map(Job::analysis).flat_map(|analysis| &analysis.parts).collect();
    let mut room = model.batches(parts, |part| part).first().map_or(0, Vec::len);
    let (mut analyses, mut later) = (Vec::new(), Vec::new());
    for job in jobs {
        let Outcome::Examined(examined) = &mut job.outcome else { continue };
        let taken = room.min(examined.analysis.parts.len());
        room -= taken;
        job.was_asked = taken > 0;
        later.push(examined.analysis.parts.split_off(taken));
        analyses.push(&mut examined.analysis);
    }
    let mut failure = None;
    pipeline::consult(model, &mut analyses, Some(permit), |call| {
        failure = call.outcome.err().cloned();
        Stats::add(state, |stats| match call.outcome {
            Ok(usage) => {
                stats.calls += usage.calls;
                stats.model_seconds += usage.seconds;
            }
            Err(_) => stats.failed_calls += 1,
        });
    })
    .await;
    for (analysis, parts) in analyses.into_iter().zip(later) {
        analysis.parts = parts;
    }
    failure
}

impl Job {
    fn analysis(&mut self) -> Option<&mut Analysis> {
        match &mut self.outcome {
            Outcome::Examined(examined) => Some(&mut examined.analysis),
            _ => None,
        }
    }

    fn finish(mut self, failure: Option<&Failure>) -> io::Result<()> {
        let failure = if self.was_asked { failure } else { None };
        let mut is_cut_short = false;
        loop {
            let Some(seen) = self.store.read() else { return Ok(()) };
            let Some(burst) = seen.bursts.iter().find(|burst| burst.id == self.id) else {
                return Ok(());
            };
            if let Outcome::Examined(examined) = &mut self.outcome {
                is_cut_short |= give_up_on_the_rest(
                    examined,
                    burst.calls() + usize::from(self.was_asked),
                    failure,
                );
            }
            let account = |session: &mut Session| {
                if is_cut_short {
                    session.notices.add_once(&format!(
                        "The model reviewed only the start of the change to {}, since one file \
                         gets at most {MAX_CALLS} calls at a time. `codeanalyze --diff` reviews \
                         all of it.",
                        burst.trail.file.display()
                    ));
                }
                if self.was_asked {
                    count_call(session, self.id, failure);
                }
            };
            if examine::conclude(&self.store, &seen, burst, &self.outcome, account)? {
                return Ok(());
            }
        }
    }
}

/// Drops the parts that will not be asked. Returns whether that is for want of calls.
fn give_up_on_the_rest(examined: &mut Examined, calls: usize, failure: Option<&Failure>) -> bool {
    let analysis = &mut examined.analysis;
    analysis.unreviewed = match failure {
        Some(failure) => Some(failure.to_string()),
        None if calls >= MAX_CALLS && !analysis.parts.is_empty() => {
            Some(format!("what is past {MAX_CALLS} calls"))
        }
        None => return false,
    };
    analysis.parts.clear();
    failure.is_none()
}

fn count_call(session: &mut Session, id: u64, failure: Option<&Failure>) {
    session.last_turn = state::now();
    if let Some(burst) = session.burst(id) {
        burst.count_call();
    }
    match failure {
        Some(failure) => {
            let topic = if failure.is_outage() { OUTAGE } else { "bad answer" };
            session
                .notices
                .add(topic, &format!("Edits were not reviewed by the model: {failure}."));
        }
        None => session.notices.close(OUTAGE),
    }
}
