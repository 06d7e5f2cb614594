//! Dialogs under names that clients chose. A dialog's own id also serves as its name.

use uuid::Uuid;

use super::{NewDialog, Result, Store, StoreError, Tx, dialogs};
use crate::Owner;

/// The dialog that has this name, made if there is none. With no name, a new dialog.
pub(super) async fn open(
    tx: &mut Tx,
    owner: &Owner,
    name: Option<&str>,
    new: &NewDialog,
) -> Result<Uuid> {
    let id = Uuid::now_v7();
    if let Some(name) = name {
        // A rival waits at the insert for the first to commit, and then reads its row. That row is
        // not locked, because a deletion takes it after the dialog's lock.
        let claim = sqlx::query(
            "INSERT INTO threads (tenant, user_name, agent, name, dialog_id)
             VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
        );
        let claim = claim.bind(&owner.tenant).bind(&owner.user).bind(&new.agent).bind(name);
        if claim.bind(id).execute(&mut **tx).await?.rows_affected() == 0 {
            let found = find(&mut **tx, owner, &new.agent, name).await?;
            return Ok(found.ok_or(StoreError::NotFound)?.dialog_id);
        }
    }
    Ok(dialogs::insert(tx, owner, id, new, true).await?.id)
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct NamedDialog {
    pub dialog_id: Uuid,
    pub catalog_id: String,
}

async fn find(
    db: impl sqlx::PgExecutor<'_>,
    owner: &Owner,
    agent: &str,
    name: &str,
) -> Result<Option<NamedDialog>> {
    Ok(sqlx::query_as(
        "SELECT id AS dialog_id, catalog_id FROM dialogs
         WHERE tenant = $1 AND user_name = $2 AND agent = $3 AND listed AND id = coalesce(
             (SELECT dialog_id FROM threads
              WHERE tenant = $1 AND user_name = $2 AND agent = $3 AND name = $4), $5)",
    )
    .bind(&owner.tenant)
    .bind(&owner.user)
    .bind(agent)
    .bind(name)
    .bind(Uuid::try_parse(name).ok())
    .fetch_optional(db)
    .await?)
}

impl Store {
    pub async fn named_dialog(
        &self,
        owner: &Owner,
        agent: &str,
        name: &str,
    ) -> Result<Option<NamedDialog>> {
        find(&self.pool, owner, agent, name).await
    }

    /// The name of the dialog that a run of this agent is in.
    pub async fn thread_of_run(&self, owner: &Owner, agent: &str, run_id: Uuid) -> Result<String> {
        sqlx::query_scalar(
            "SELECT coalesce(t.name, d.id::text)
             FROM runs r JOIN dialogs d ON d.id = r.dialog_id LEFT JOIN threads t ON t.dialog_id = d.id
             WHERE r.id = $1 AND r.tenant = $2 AND r.user_name = $3 AND d.agent = $4 AND d.listed",
        )
        .bind(run_id)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .bind(agent)
        .fetch_optional(&self.pool)
        .await?
        .ok_or(StoreError::NotFound)
    }
}
