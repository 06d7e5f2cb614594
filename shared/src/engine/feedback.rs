//! Rating a run.

use super::core::Engine;
use super::feature::FeedbackChange;
use crate::domain::{Feedback, Owner, Rating, Result, RunId};
use crate::json::word;
use crate::store::feedback::{self, RatedRun};
use crate::store::runs;
use crate::telemetry::{KeyValue, METRICS, agent_label};

impl Engine {
    /// Stores a rating with its comment, or withdraws it. Repeating a request changes nothing.
    pub async fn set_feedback(
        &self,
        owner: &Owner,
        run_id: RunId,
        given: Option<(Rating, Option<String>)>,
    ) -> Result<()> {
        let dialog_id = runs::span(&mut self.db(), owner, run_id).await?.dialog_id;
        let mut tx = self.lock_log(dialog_id).await?;
        let RatedRun { agent, feedback: old, now } = feedback::read(&mut tx.db, run_id).await?;
        let old = old.map(|old| (old.0.rating, old.0.comment));
        if old == given {
            return tx.commit().await;
        }
        let new = given.map(|(rating, comment)| Feedback { rating, comment, updated_at: now });
        let new = new.as_ref();
        feedback::set(&mut tx.db, run_id, new).await?;
        let change = FeedbackChange { owner, agent: &agent, dialog_id, run_id, feedback: new, now };
        for feature in &self.0.features {
            feature.feedback_changed(&self.config, &mut tx, &change).await?;
        }
        tx.commit().await?;
        // A comment that is added later is no second rating.
        if let Some(new) = new.filter(|new| old.is_none_or(|(rating, _)| rating != new.rating)) {
            let labels = [agent_label(&agent), KeyValue::new("rating", word(&new.rating))];
            METRICS.feedback.add(1, &labels);
        }
        Ok(())
    }
}
