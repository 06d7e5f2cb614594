//! What counts against quotas, besides what `admission` reads.

use super::database::Db;
use super::statement::sql;
use crate::domain::Result;

/// Delegated runs are not counted.
pub async fn unfinished_runs(db: &mut Db) -> Result<i64> {
    sql!("SELECT count(*) FROM surfaced.runs WHERE finished_at IS NULL AND ancestors = '{}'")
        .value(db)
        .await
}

pub async fn unfinished_runs_of_tenant(db: &mut Db, tenant: &str) -> Result<u32> {
    sql!(
        "SELECT count(*)::int FROM surfaced.runs
         WHERE tenant = $1 AND finished_at IS NULL AND ancestors = '{}'",
        tenant
    )
    .value(db)
    .await
    .map(i32::unsigned_abs)
}
