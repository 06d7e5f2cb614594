//! Refreshing a live surface. An API asks, a worker fetches, and only a difference is stored.

use serde_json::Value;
use surfaced_catalog::{Refresh, Refreshed, Surface};

use super::core::Engine;
use super::log_edit::LogEdit;
use crate::bus::Signal;
use crate::domain::{
    DialogId, Error, Event, Identity, NO_ROOM_TO_REFRESH, RefreshAnswer, RefreshId, RefreshJob,
    Result,
};
use crate::store::changes::SurfaceUpdate;
use crate::store::{refreshes, surfaces};

impl Engine {
    /// Asks a worker to fetch a surface's sources, with those of the client's inputs that they name.
    pub async fn ask_refresh(
        &self,
        who: &Identity,
        dialog_id: DialogId,
        surface_id: &str,
        data_model: Option<&Value>,
    ) -> Result<RefreshId> {
        let db = &mut self.db();
        let found = refreshes::surface(db, &who.owner, dialog_id, surface_id).await?;
        let found = found.ok_or(Error::NotFound)?;
        self.ensure_agent_is_open(db, who, &found.agent).await?;
        if let Some(run_id) = found.drafted_by() {
            return Err(Error::DialogBusy(run_id));
        }
        if !found.surface.is_live() {
            return Err(Error::Invalid("That surface has no Source to fetch.".into()));
        }
        let inputs = data_model.map(|model| found.surface.source_inputs(model));
        if inputs.is_some() {
            let catalog = self.catalogs().get(db, &found.catalog_hash).await?;
            Refresh::new(&catalog, &self.config.limits.ui, &found.surface, inputs.as_ref(), false)?;
        }
        let asked = refreshes::ask(db, who, (dialog_id, surface_id), &found.agent, inputs.as_ref());
        let id = asked.await?.ok_or(Error::NotFound)?;
        self.bus.publish(vec![Signal::RefreshAsked(found.agent)]);
        Ok(id)
    }

    /// Ends a request with nothing to store. It takes no lock.
    pub async fn answer_refresh(&self, id: &RefreshId, answer: RefreshAnswer) -> Result<()> {
        if refreshes::answer(&mut self.db(), id, answer).await? {
            self.bus.publish(vec![Signal::RefreshAnswered(id.clone(), answer)]);
        }
        Ok(())
    }

    /// Stores what a fetch has changed, unless a later request has taken its place. If a command
    /// has stored typing meanwhile, `redo` applies the same results to the surface as it is now.
    pub async fn store_refresh(
        &self,
        job: &RefreshJob,
        refreshed: Refreshed,
        redo: impl FnOnce(&Surface) -> Option<Refreshed> + Send,
    ) -> Result<()> {
        let RefreshJob { id, caller, surface: read, .. } = job;
        let mut tx = self.lock_log(id.dialog_id).await?;
        let now =
            refreshes::surface(&mut tx.db, &caller.owner, id.dialog_id, &id.surface_id).await?;
        // Its request went with it.
        let Some(now) = now else { return Ok(()) };
        let mut refreshed = match now.drafted_by() {
            Some(run_id) => Err(RefreshAnswer::Drafted(run_id)),
            None if now.revision != read.revision => Err(RefreshAnswer::Outdated),
            None if now.surface == read.surface => Ok(refreshed),
            None => redo(&now.surface).ok_or(RefreshAnswer::Outdated),
        };
        let mut edit = LogEdit::new(id.dialog_id, now.head);
        let mut answer = match &refreshed {
            Ok(_) => RefreshAnswer::Changed(edit.next_seq()),
            Err(answer) => *answer,
        };
        if let Ok(Refreshed { surface, .. }) = &refreshed
            && let growth @ 1.. = surface.bytes().saturating_sub(now.surface.bytes())
        {
            let total = surfaces::total_bytes(&mut tx.db, id.dialog_id).await?;
            if !self.config.limits.ui.allows_total(total, total + growth) {
                // Nobody waits for a timer's answer, so the surface says it too.
                answer = RefreshAnswer::NoRoom;
                refreshed = now.surface.with_failure(NO_ROOM_TO_REFRESH).ok_or(answer);
            }
        }
        // This locks the request's row, so no later one is answered before the commit.
        if !refreshes::answer(&mut tx.db, id, answer).await? {
            return Ok(());
        }
        if let Ok(Refreshed { surface, a2ui }) = refreshed {
            let update =
                SurfaceUpdate::new(surface.id(), now.position, now.revision, Some(&surface));
            edit.dialog(&caller.owner).surfaces.push(update?);
            edit.emit(None, Event::UiRefreshed { a2ui })?;
            tx.save(edit).await?;
        }
        tx.commit().await?;
        self.bus.publish(vec![Signal::RefreshAnswered(id.clone(), answer)]);
        Ok(())
    }
}
