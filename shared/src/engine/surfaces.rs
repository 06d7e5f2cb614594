//! What an attempt reads of the surfaces that its context did not load.
//!
//! Only a refresh changes a dialog's surfaces while it has an unfinished run, and only their data.
//! So these reads find the surfaces of the context, or else the attempt has lost the run.

use surfaced_catalog::{Limits, Surface, Surfaces};

use super::core::Engine;
use crate::domain::{Error, Lease, Result};
use crate::store::surfaces;

impl Engine {
    pub async fn load_surfaces(&self, lease: Lease, ids: &[String]) -> Result<Vec<Surface>> {
        let ids = Vec::from_iter(ids.iter().map(String::as_str));
        let stored = surfaces::named(&mut self.db(), lease.dialog_id, &ids).await?;
        if stored.len() != ids.len() {
            return Err(Error::LeaseLost);
        }
        Ok(stored.into_iter().map(|stored| stored.surface).collect())
    }

    /// The surfaces as the agent is shown them, in about `bytes`. It reads only what is shown.
    pub async fn describe_surfaces(
        &self,
        lease: Lease,
        live: &Surfaces,
        bytes: usize,
    ) -> Result<String> {
        let limits = &Limits { context_bytes: bytes, ..self.config.limits.ui.clone() };
        let mut wanted = Vec::new();
        let description = live.describe_with(limits, |id, excerpt| {
            wanted.push((id.to_owned(), excerpt));
            String::new()
        });
        if wanted.is_empty() {
            return Ok(description);
        }
        let mut texts =
            surfaces::excerpts(&mut self.db(), lease.dialog_id, &wanted).await?.into_iter();
        if texts.len() != wanted.len() {
            return Err(Error::LeaseLost);
        }
        Ok(live.describe_with(limits, |_, _| texts.next().unwrap_or_default()))
    }
}
