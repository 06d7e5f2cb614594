//! Exporting and erasing all that is stored about one user.

use super::core::Engine;
use crate::domain::{Owner, Result};
use crate::store::personal_data::{
    COUNTERS, CREDENTIALS, DIALOGS, LEDGER, PersonalTable, begin_snapshot,
};
use crate::store::{dialogs, usage};

impl Engine {
    /// The tables that an export reads.
    pub fn personal_tables(&self) -> Vec<PersonalTable> {
        let of_features = self.0.features.iter().flat_map(|feature| feature.personal_tables());
        CREDENTIALS
            .iter()
            .chain(DIALOGS)
            .chain(of_features)
            .chain(COUNTERS)
            .chain(LEDGER)
            .copied()
            .collect()
    }

    /// Hands `write` one JSON object a row, `{"table", "row"}`, all as of one moment.
    pub async fn export_user(
        &self,
        owner: &Owner,
        mut write: impl FnMut(&str) -> Result<()> + Send,
    ) -> Result<()> {
        let mut snapshot = begin_snapshot(&self.database).await?;
        for table in self.personal_tables() {
            table.export(&mut snapshot, owner, &mut write).await?;
        }
        // A pooler must close its connection to Postgres if a client exits inside a transaction.
        snapshot.commit().await
    }

    /// How many of the user's rows each table has.
    pub async fn count_user(&self, owner: &Owner) -> Result<Vec<(&'static str, i64)>> {
        let mut counts = Vec::new();
        for table in self.personal_tables() {
            counts.push((table.name, table.count(&mut self.db(), owner).await?));
        }
        Ok(counts)
    }

    /// Signs the user out, stops their runs and deletes all their data. Safe to run again.
    pub async fn erase_user(&self, owner: &Owner) -> Result<()> {
        // Credentials go first, so that they make nothing new meanwhile.
        for table in CREDENTIALS {
            table.delete(&mut self.db(), owner).await?;
        }
        for feature in &self.0.features {
            feature.erase(self, owner).await?;
        }
        for id in dialogs::ids_of(&mut self.db(), owner).await? {
            let mut tx = self.lock_log(id).await?;
            tx.delete_dialog(id).await?;
            tx.commit().await?;
        }
        for table in COUNTERS {
            table.delete(&mut self.db(), owner).await?;
        }
        // Last: a request that is counted from now on finds no quotas, and so goes without the name.
        let mut tx = self.begin().await?;
        usage::remove_name(&mut tx.db, owner).await?;
        tx.commit().await
    }
}
