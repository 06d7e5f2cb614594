//! Starting a dialog from the first turns of another.

use super::core::Engine;
use super::feature::Fork;
use crate::domain::{DialogId, IdempotencyKey, Owner, Result, RunId};
use crate::store::forks::{self, ForkPoint};
use crate::store::{rewinds, urls};

impl Engine {
    /// Copies the turns before that run, or else all that have ended. Returns the new dialog's id.
    pub async fn fork_dialog(
        &self,
        owner: &Owner,
        from: DialogId,
        before: Option<RunId>,
        key: Option<&IdempotencyKey>,
    ) -> Result<DialogId> {
        let (to, (mut tx, _)) = (DialogId::generate(), self.lock_dialog(owner, from).await?);
        if let Some(earlier) = tx.lock_owner_and_use_key(owner, key, to).await? {
            return Ok(earlier);
        }
        self.ensure_may_start_dialog(&mut tx.db, owner).await?;
        let (point, typed_urls) = match before {
            Some(run_id) => {
                let turn = rewinds::find_turn(&mut tx.db, from, run_id).await?.reversible()?;
                let point = ForkPoint { from, to, turn: turn.number, first_seq: turn.first_seq };
                (point, turn.typed_urls())
            }
            None => (forks::at_the_end(&mut tx.db, from, to).await?, Vec::new()),
        };
        forks::copy(&mut tx.db, point).await?;
        urls::distrust_from(&mut tx.db, to, point.first_seq, &typed_urls).await?;

        // What the turns that are left out have paid or sent must not be done twice from here.
        let left_out = rewinds::runs_from(&mut tx.db, from, point.first_seq).await?;
        let writes = self.lasting_writes(&mut tx.db, &left_out).await?;
        rewinds::keep_writes(&mut tx.db, to, point.turn, &writes).await?;
        for feature in &self.0.features {
            feature.fork(&self.config, &mut tx, &Fork { owner, from, to }).await?;
        }
        tx.commit().await.map(|()| to)
    }
}
