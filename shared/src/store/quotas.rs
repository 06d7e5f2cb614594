//! Quotas that hold across replicas. They are judged last in a transaction, so that their locks
//! are held for as short a time as can be.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use uuid::Uuid;

use super::{Result, Store, StoreError, Tx};
use crate::{Owner, Usage};

const SOON: Duration = Duration::from_secs(1);

/// How many runs are unfinished overall, as last counted. An exact figure would make every
/// commit queue on one row.
#[derive(Default)]
pub(super) struct Backlog(Mutex<Option<Count>>);

#[derive(Clone, Copy)]
struct Count {
    at: Instant,
    unfinished: i64,
    /// By this process. They may have finished already.
    admitted_since: i64,
}

impl Backlog {
    async fn has_room(&self, tx: &mut Tx, most: i64) -> Result<bool> {
        match self.count().filter(|count| count.at.elapsed() < SOON) {
            Some(count) if count.unfinished >= most => return Ok(false),
            Some(count) if count.unfinished + count.admitted_since < most => return Ok(true),
            _ => {}
        }
        // The caller's own run is not admitted yet.
        let sql = "SELECT count(*) - 1 FROM runs WHERE finished_at IS NULL AND ancestors = '{}'";
        let unfinished = sqlx::query_scalar(sql).fetch_one(&mut **tx).await?;
        *self.count() = Some(Count { at: Instant::now(), unfinished, admitted_since: 0 });
        Ok(unfinished < most)
    }

    fn add_one(&self) {
        if let Some(count) = self.count().as_mut() {
            count.admitted_since += 1;
        }
    }

    fn count(&self) -> MutexGuard<'_, Option<Count>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What a user has spent, the command at hand included.
#[derive(sqlx::FromRow)]
struct Spent {
    commands: i64,
    minute_left: i32,
    tokens: i64,
    day_left: i32,
}

impl Store {
    /// Judges a run that `tx` has already inserted.
    pub(super) async fn admit(&self, tx: &mut Tx, owner: &Owner) -> Result<()> {
        let refuse = |detail, retry_after| Err(StoreError::QuotaExceeded { detail, retry_after });
        let seconds = |seconds: i32| Duration::from_secs(seconds.max(1).unsigned_abs().into());
        let limits = &self.config.limits;
        let per_tenant = limits.unfinished_runs_per_tenant;

        if !self.backlog.has_room(tx, limits.unfinished_runs.into()).await? {
            let detail = "The server has too many unfinished runs. Try again shortly.";
            return refuse(detail.into(), SOON);
        }

        let spent = spend_command(tx, owner, per_tenant.is_some()).await?;
        if let Some(most) = limits.tokens_per_day
            && spent.tokens.unsigned_abs() >= most
        {
            let detail = format!("You have used your {most} model tokens for today (UTC).");
            return refuse(detail, seconds(spent.day_left));
        }
        if spent.commands > limits.commands_per_minute.into() {
            let detail = format!("You may send {} commands a minute.", limits.commands_per_minute);
            return refuse(detail, seconds(spent.minute_left));
        }

        // A statement of its own, so that it sees what the last holder of the locks committed.
        let (of_user, of_tenant): (i64, Option<i64>) = sqlx::query_as(
            "SELECT count(*), CASE WHEN $3 THEN
                 (SELECT count(*) FROM runs
                  WHERE tenant = $1 AND finished_at IS NULL AND ancestors = '{}') END
             FROM runs
             WHERE tenant = $1 AND user_name = $2 AND finished_at IS NULL AND ancestors = '{}'",
        )
        .bind(&owner.tenant)
        .bind(&owner.user)
        .bind(per_tenant.is_some())
        .fetch_one(&mut **tx)
        .await?;
        if of_user > limits.unfinished_runs_per_user.into() {
            let most = limits.unfinished_runs_per_user;
            let detail =
                format!("You may have {most} unfinished runs. Wait for one, or cancel it.");
            return refuse(detail, SOON);
        }
        if let Some((count, most)) = of_tenant.zip(per_tenant)
            && count > most.into()
        {
            let detail = format!("Your tenant may have {most} unfinished runs. Try again shortly.");
            return refuse(detail, SOON);
        }
        self.backlog.add_one();
        Ok(())
    }

    pub(super) async fn admit_dialog(&self, tx: &mut Tx, owner: &Owner) -> Result<()> {
        let most = self.config.limits.dialogs_per_minute;
        let recent: i64 = sqlx::query_scalar(
            "SELECT count(*) FROM dialogs WHERE tenant = $1 AND user_name = $2 AND listed
             AND active_at > now() - interval '1 minute'",
        )
        .bind(&owner.tenant)
        .bind(&owner.user)
        .fetch_one(&mut **tx)
        .await?;
        if recent >= most.into() {
            return Err(StoreError::full(format!("You may start {most} dialogs a minute.")));
        }
        Ok(())
    }

    /// Counts model tokens against the run's owner, where deleting the dialog cannot undo it.
    pub(super) async fn spend_tokens(&self, tx: &mut Tx, run_id: Uuid, usage: Usage) -> Result<()> {
        let tokens = i64::from(usage.input_tokens) + i64::from(usage.output_tokens);
        if tokens == 0 || self.config.limits.tokens_per_day.is_none() {
            return Ok(());
        }
        sqlx::query(
            "UPDATE quotas q SET day = date_trunc('day', now(), 'UTC'),
                 tokens = $2 + CASE WHEN day = date_trunc('day', now(), 'UTC') THEN tokens ELSE 0 END
             FROM runs r WHERE r.id = $1 AND (q.tenant, q.user_name) = (r.tenant, r.user_name)",
        )
        .bind(run_id)
        .bind(tokens)
        .execute(&mut **tx)
        .await?;
        Ok(())
    }
}

/// Locks the user's row, and then the tenant if asked to.
async fn spend_command(tx: &mut Tx, owner: &Owner, lock_tenant: bool) -> Result<Spent> {
    Ok(sqlx::query_as(
        "INSERT INTO quotas AS q (tenant, user_name, since, commands) VALUES ($1, $2, now(), 1)
         ON CONFLICT (tenant, user_name) DO UPDATE SET
             commands = CASE WHEN q.since > now() - interval '1 minute' THEN q.commands + 1 ELSE 1 END,
             since = CASE WHEN q.since > now() - interval '1 minute' THEN q.since ELSE now() END
         RETURNING commands,
             ceil(extract(epoch FROM since + interval '1 minute' - clock_timestamp()))::int AS minute_left,
             CASE WHEN day = date_trunc('day', now(), 'UTC') THEN tokens ELSE 0 END AS tokens,
             ceil(86400 - extract(epoch FROM now()) % 86400)::int AS day_left,
             CASE WHEN $3 THEN pg_advisory_xact_lock(hashtextextended($1, 0)) END",
    )
    .bind(&owner.tenant)
    .bind(&owner.user)
    .bind(lock_tenant)
    .fetch_one(&mut **tx)
    .await?)
}
