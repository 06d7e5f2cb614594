//! Searching a user's dialogs.

use super::core::Engine;
use crate::domain::{
    DialogId, ListedDialog, Owner, Page, PageRequest, Result, SearchQuery, searchable,
};
use crate::store::search;

impl Engine {
    pub async fn search_dialogs(
        &self,
        owner: &Owner,
        query: &SearchQuery,
        page: &PageRequest,
    ) -> Result<Page<ListedDialog>> {
        let (mut titled, mut behind) = (Vec::new(), Vec::new());
        for dialog in search::candidates(&mut self.db(), owner).await? {
            titled.extend(dialog.title.filter(|title| query.matches(title)).map(|_| dialog.id));
            behind.extend(dialog.is_behind.then_some(dialog.id));
        }
        self.make_searchable(&behind).await?;
        // In a transaction for its planner settings.
        let mut tx = self.begin().await?;
        let found = search::find(&mut tx.db, owner, query, &titled, page).await?;
        tx.commit().await.map(|()| found)
    }

    /// Each batch is a commit of its own, so a search that is abandoned leaves the next less to do.
    async fn make_searchable(&self, mut ids: &[DialogId]) -> Result<()> {
        while !ids.is_empty() {
            let mut tx = self.begin().await?;
            let messages = search::next_unsearched(&mut tx.db, ids).await?;
            let Some(last) = messages.last() else { return tx.commit().await };
            let texts = Vec::from_iter(messages.iter().map(|next| searchable(&next.content.text)));
            search::add(&mut tx.db, &messages, &texts).await?;
            tx.commit().await?;
            ids = &ids[ids.iter().position(|id| *id == last.dialog_id).unwrap_or(0)..];
        }
        Ok(())
    }
}
