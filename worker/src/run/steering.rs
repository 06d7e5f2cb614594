//! Hands an agent the messages that steer its run. Each is stored as part of the turn before the
//! agent gets it, so a later attempt finds it in its prompt, and no longer in the line.

use std::future::pending;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use surfaced_catalog::urls_in_text;
use surfaced_shared::domain::life::Change;
use surfaced_shared::domain::{RunContext, RunId, SteeringMessage};
use surfaced_shared::engine::Engine;
use surfaced_shared::store;

use super::recorder::{Recorder, failure_for};
use super::reply::CheckedReply;
use crate::agents::Steering;

pub(super) struct RunSteering {
    engine: Engine,
    run_id: RunId,
    recorder: Recorder,
    reply: Arc<CheckedReply>,
    heard: Mutex<Vec<SteeringMessage>>,
    /// Whether more may be stored than is in `heard`, as after a call that was dropped half way.
    is_behind: tokio::sync::Mutex<bool>,
}

impl RunSteering {
    pub fn new(
        engine: &Engine,
        context: &RunContext,
        recorder: &Recorder,
        reply: &Arc<CheckedReply>,
    ) -> Self {
        Self {
            engine: engine.clone(),
            run_id: context.lease.run_id,
            recorder: recorder.clone(),
            reply: reply.clone(),
            heard: Mutex::new(context.steering.clone()),
            is_behind: Default::default(),
        }
    }

    /// All that the run has heard, in this attempt and in earlier ones.
    pub fn heard(&self) -> Vec<SteeringMessage> {
        self.heard.lock().clone()
    }
}

#[async_trait]
impl Steering for RunSteering {
    /// Never returns if the attempt is over.
    async fn hear(&self) -> Vec<SteeringMessage> {
        let mut is_behind = self.is_behind.lock().await;
        if !*is_behind && !self.recorder.has_steering() {
            return Vec::new();
        }
        *is_behind = true;
        if self.recorder.commit(Change::HearSteering).await.is_err() {
            return pending().await;
        }
        let read = || async { store::pending::heard_by(&mut self.engine.db(), self.run_id).await };
        let all = match self.recorder.retry.run(read).await {
            Ok(all) => all,
            Err(error) => {
                failure_for(&error).into_iter().for_each(|failure| self.recorder.send(failure));
                return pending().await;
            }
        };
        let mut heard = self.heard.lock();
        let news = Vec::from_iter(all.into_iter().skip(heard.len()));
        self.reply.trust(news.iter().flat_map(|message| urls_in_text(&message.text)).collect());
        heard.extend(news.clone());
        *is_behind = false;
        news
    }
}
