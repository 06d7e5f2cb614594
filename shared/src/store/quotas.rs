use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{Result, Store, StoreError, Tx};
use crate::Owner;

const SOON: Duration = Duration::from_secs(1);

/// How many runs are unfinished overall, as last counted. An exact figure would make every
/// commit queue on one row.
#[derive(Default)]
pub(super) struct Backlog(Mutex<Option<(Instant, i64)>>);

impl Backlog {
    /// The count with the caller's own run in it.
    async fn with_one_more(&self, tx: &mut Tx) -> Result<i64> {
        let counted = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, count)) = counted().as_mut().filter(|(at, _)| at.elapsed() < SOON) {
            return Ok(*count);
        }
        let sql = "SELECT count(*) FROM runs WHERE finished_at IS NULL";
        let count = sqlx::query_scalar(sql).fetch_one(&mut **tx).await?;
        *counted() = Some((Instant::now(), count));
        Ok(count)
    }
}

impl Store {
    /// Judges a run that `tx` has already inserted. It comes last, so that the user's row is
    /// locked for as short a time as can be.
    pub(super) async fn admit(&self, tx: &mut Tx, owner: &Owner) -> Result<()> {
        let refuse = |detail, retry_after| Err(StoreError::QuotaExceeded { detail, retry_after });
        let limits = &self.limits;

        if self.backlog.with_one_more(tx).await? > limits.unfinished_runs.into() {
            return refuse(
                "The server has too many unfinished runs. Try again shortly.".into(),
                SOON,
            );
        }

        let (commands, seconds_left): (i64, i32) = sqlx::query_as(
            "INSERT INTO command_rates AS rate VALUES ($1, $2, now(), 1)
             ON CONFLICT (tenant, user_name) DO UPDATE SET
                 commands = CASE WHEN rate.since > now() - interval '1 minute' THEN rate.commands + 1 ELSE 1 END,
                 since = CASE WHEN rate.since > now() - interval '1 minute' THEN rate.since ELSE now() END
             RETURNING commands, ceil(extract(epoch FROM since + interval '1 minute' - now()))::int",
        )
        .bind(&owner.tenant)
        .bind(&owner.user)
        .fetch_one(&mut **tx)
        .await?;
        if commands > limits.commands_per_minute.into() {
            let detail = format!("You may send {} commands a minute.", limits.commands_per_minute);
            return refuse(detail, Duration::from_secs(seconds_left.unsigned_abs().into()));
        }

        let unfinished: i64 = sqlx::query_scalar(
            "SELECT count(*) FROM runs WHERE tenant = $1 AND user_name = $2 AND finished_at IS NULL",
        )
        .bind(&owner.tenant)
        .bind(&owner.user)
        .fetch_one(&mut **tx)
        .await?;
        if unfinished > limits.unfinished_runs_per_user.into() {
            let most = limits.unfinished_runs_per_user;
            return refuse(
                format!("You may have {most} unfinished runs. Wait for one, or cancel it."),
                SOON,
            );
        }
        Ok(())
    }
}
