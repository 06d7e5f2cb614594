//! The ledger of tokens and cost. `records` adds to it.

use std::time::Duration;

use chrono::{NaiveDate, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::database::Db;
use super::statement::sql;
use crate::domain::{Error, Money, Owner, RecordId, Result, Spent};

/// Far longer than a worker goes on trying to count a request.
const REMEMBER_REQUESTS_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

/// Whoever changes the sums holds this lock, so that no two of them deadlock over rows.
macro_rules! sums_lock {
    () => {
        "hashtextextended('surfaced usage', 2)"
    };
}

/// Adds the rows of `moved` to the sums.
macro_rules! add_moved {
    () => {
        "INSERT INTO surfaced.usage_days AS u
         SELECT tenant, user_name, day, agent, model, estimated, sum(input_tokens),
             sum(cached_input_tokens), sum(output_tokens), sum(cost), sum(unpriced_tokens)
         FROM moved GROUP BY 1, 2, 3, 4, 5, 6
         ON CONFLICT (tenant, user_name, day, agent, model, estimated) DO UPDATE
         SET input_tokens = u.input_tokens + excluded.input_tokens,
             cached_input_tokens = u.cached_input_tokens + excluded.cached_input_tokens,
             output_tokens = u.output_tokens + excluded.output_tokens,
             cost = coalesce(u.cost + excluded.cost, u.cost, excluded.cost),
             unpriced_tokens = u.unpriced_tokens + excluded.unpriced_tokens"
    };
}

/// The columns of a [`UsageTotals`].
macro_rules! totals {
    () => {
        "estimated, sum(input_tokens)::bigint AS input_tokens,
         sum(cached_input_tokens)::bigint AS cached_input_tokens,
         sum(output_tokens)::bigint AS output_tokens, sum(cost)::text AS cost,
         CASE WHEN sum(cost) IS NOT NULL THEN nullif(sum(unpriced_tokens), 0)::bigint END
             AS unpriced_tokens"
    };
}

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
pub struct UsageTotals {
    /// Whether these are estimates, for requests that were cut off or brought no count.
    pub estimated: bool,
    pub input_tokens: i64,
    /// Those of the input tokens that the provider read from its cache.
    pub cached_input_tokens: i64,
    pub output_tokens: i64,
    /// By the `price` that the model had at the time. Absent if it had none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Money>,
    /// The tokens that `cost` leaves out, if only some had a price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unpriced_tokens: Option<i64>,
}

/// What one user has spent on one day, with one agent and one model.
#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
pub struct DailyUsage {
    /// In UTC.
    pub day: NaiveDate,
    pub agent: String,
    /// Empty for the runs of release 0.1.0, which did not record it.
    pub model: String,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub totals: UsageTotals,
}

/// UTC days, both included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Days {
    since: Option<NaiveDate>,
    until: Option<NaiveDate>,
}

impl Days {
    pub fn new(since: Option<NaiveDate>, until: Option<NaiveDate>) -> Result<Self> {
        match since.zip(until).filter(|(since, until)| since > until) {
            Some((since, until)) => {
                Err(Error::Invalid(format!("The first day, {since}, is after the last, {until}.")))
            }
            None => Ok(Self { since, until }),
        }
    }
}

/// Newest day first.
pub async fn of_owner(db: &mut Db, owner: &Owner, days: Days) -> Result<Vec<DailyUsage>> {
    sql!(
        concat!(
            "SELECT day, agent, model, ",
            totals!(),
            " FROM surfaced.usage WHERE tenant = $1 AND user_name = $2
                 AND day BETWEEN coalesce($3::date, '-infinity') AND coalesce($4::date, 'infinity')
             GROUP BY day, agent, model, estimated ORDER BY day DESC, agent, model, estimated"
        ),
        &owner.tenant,
        &owner.user,
        days.since,
        days.until,
    )
    .all(db)
    .await
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    Day,
    Tenant,
    User,
    Agent,
    Model,
}

/// It has the keys that it was grouped by.
#[derive(Debug, Serialize, sqlx::FromRow)]
pub struct UsageGroup {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub day: Option<NaiveDate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub totals: UsageTotals,
}

#[derive(Debug)]
pub struct UsageQuery {
    pub by: Vec<Grouping>,
    pub days: Days,
    pub tenant: Option<String>,
    pub user: Option<String>,
}

/// For an operator: it knows no owner, so no route may call it.
pub async fn grouped(db: &mut Db, query: &UsageQuery) -> Result<Vec<UsageGroup>> {
    let by = |key| query.by.contains(&key);
    sql!(
        concat!(
            r#"SELECT CASE WHEN $1 THEN day END AS day,
                 CASE WHEN $2 THEN tenant END COLLATE "C" AS tenant,
                 CASE WHEN $3 THEN user_name END COLLATE "C" AS "user",
                 CASE WHEN $4 THEN agent END COLLATE "C" AS agent,
                 CASE WHEN $5 THEN model END COLLATE "C" AS model, "#,
            totals!(),
            " FROM surfaced.usage
             WHERE day BETWEEN coalesce($6::date, '-infinity') AND coalesce($7::date, 'infinity')
                 AND ($8::text IS NULL OR tenant = $8)
                 AND ($9::text IS NULL OR $9 IN (user_name, tenant || '/' || user_name))
             GROUP BY 1, 2, 3, 4, 5, 6 ORDER BY 1, 2, 3, 4, 5, 6"
        ),
        by(Grouping::Day),
        // The same name in two tenants is two people.
        by(Grouping::Tenant) || by(Grouping::User),
        by(Grouping::User),
        by(Grouping::Agent),
        by(Grouping::Model),
        query.days.since,
        query.days.until,
        &query.tenant,
        &query.user,
    )
    .may_take_long()
    .all(db)
    .await
}

/// What counts against the owner's limits on `today`, estimates included.
pub async fn spent(db: &mut Db, owner: &Owner, today: NaiveDate) -> Result<Spent> {
    let (tokens, user_today, user_this_month, tenant_today, tenant_this_month): (i64, _, _, _, _) =
        sql!(
            "SELECT * FROM
                 (SELECT coalesce(sum(input_tokens + output_tokens) FILTER (WHERE day = $3), 0)::bigint,
                      coalesce(sum(cost) FILTER (WHERE day = $3), 0)::text, coalesce(sum(cost), 0)::text
                  FROM surfaced.usage WHERE tenant = $1 AND user_name = $2
                      AND day > $3::date - extract(day FROM $3::date)::int) AS of_user,
                 (SELECT coalesce(sum(cost) FILTER (WHERE day = $3), 0)::text, coalesce(sum(cost), 0)::text
                  FROM (SELECT tenant, day, cost FROM surfaced.tenant_costs
                        UNION ALL SELECT tenant, day, cost FROM surfaced.new_usage) AS costs
                  WHERE tenant = $1 AND day > $3::date - extract(day FROM $3::date)::int) AS of_tenant",
            &owner.tenant,
            &owner.user,
            today,
        )
        .one(db)
        .await?;
    let tokens_today = tokens.unsigned_abs();
    Ok(Spent { tokens_today, user_today, user_this_month, tenant_today, tenant_this_month })
}

/// Moves the new entries into the sums, unless another process is at it. No reader sees a change.
pub async fn sum_new(db: &mut Db) -> Result<()> {
    sql!(concat!(
        "WITH moved AS (DELETE FROM surfaced.new_usage WHERE (SELECT pg_try_advisory_xact_lock(",
        sums_lock!(),
        ")) RETURNING *),
         tenants AS (
             INSERT INTO surfaced.tenant_costs AS t
             SELECT tenant, day, sum(cost) FROM moved WHERE cost IS NOT NULL GROUP BY 1, 2
             ON CONFLICT (tenant, day) DO UPDATE SET cost = t.cost + excluded.cost) ",
        add_moved!()
    ))
    .may_take_long()
    .execute(db)
    .await
}

/// Keeps the owner's sums under the name that all erased users share. `db` must be a transaction.
pub async fn remove_name(db: &mut Db, Owner { tenant, user }: &Owner) -> Result<()> {
    sql!(concat!("SELECT pg_advisory_xact_lock(", sums_lock!(), ")")).execute(db).await?;
    sql!(
        concat!(
            "WITH renamed AS (UPDATE surfaced.new_usage SET user_name = ''
                              WHERE tenant = $1 AND user_name = $2),
             moved AS (DELETE FROM surfaced.usage_days WHERE tenant = $1 AND user_name = $2
                       RETURNING tenant, ''::text AS user_name, day, agent, model, estimated,
                           input_tokens, cached_input_tokens, output_tokens, cost, unpriced_tokens) ",
            add_moved!()
        ),
        tenant,
        user,
    )
    .execute(db)
    .await
}

pub async fn forget_old_requests(db: &mut Db) -> Result<()> {
    let oldest = RecordId::at(Utc::now() - REMEMBER_REQUESTS_FOR);
    sql!("DELETE FROM surfaced.counted_requests WHERE id < $1", oldest)
        .may_take_long()
        .execute(db)
        .await
}
