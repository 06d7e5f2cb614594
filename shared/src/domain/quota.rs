//! Whether a user may start one more run.

use std::time::Duration;

use chrono::{DateTime, Datelike, NaiveTime, TimeDelta, Utc};
use serde::Deserialize;

use super::error::{Error, Result};
use super::money::Money;

const MINUTE: TimeDelta = TimeDelta::minutes(1);

#[derive(Clone, Copy, Debug)]
pub struct QuotaLimits {
    pub commands_per_minute: u32,
    pub tokens_per_day: Option<u64>,
    pub cost: CostLimits,
    pub unfinished_runs_per_user: u32,
    pub unfinished_runs_per_tenant: Option<u32>,
}

/// The `[limits.cost]` table. Days and months are UTC's. A run under way is left to finish.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CostLimits {
    pub user_per_day: Option<Money>,
    pub user_per_month: Option<Money>,
    pub tenant_per_day: Option<Money>,
    pub tenant_per_month: Option<Money>,
}

impl CostLimits {
    pub fn is_any_set(&self) -> bool {
        self.user_per_day
            .or(self.user_per_month)
            .or(self.tenant_per_day)
            .or(self.tenant_per_month)
            .is_some()
    }
}

impl QuotaLimits {
    pub fn needs_the_ledger(&self) -> bool {
        self.tokens_per_day.is_some() || self.cost.is_any_set()
    }
}

/// What the ledger says of a user and their tenant.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    pub tokens_today: u64,
    pub user_today: Money,
    pub user_this_month: Money,
    pub tenant_today: Money,
    pub tenant_this_month: Money,
}

/// What a user has spent so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct QuotaUse {
    pub minute: Option<CommandCount>,
    pub spent: Spent,
    pub unfinished_runs: u32,
    pub unfinished_runs_of_tenant: u32,
}

/// A user's commands in the minute that began at `since`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommandCount {
    pub since: DateTime<Utc>,
    pub commands: i64,
}

impl QuotaUse {
    /// Returns the count with one more command in it, or says which quota refuses that command.
    pub fn admit(&self, limits: &QuotaLimits, now: DateTime<Utc>) -> Result<CommandCount> {
        let refuse = |detail: String, until: DateTime<Utc>| {
            let seconds = (until - now).as_seconds_f64().ceil().max(1.0);
            Err(Error::QuotaExceeded { detail, retry_after: Duration::from_secs(seconds as u64) })
        };
        let count = match self.minute.filter(|minute| now < minute.since + MINUTE) {
            Some(minute) => CommandCount { commands: minute.commands + 1, ..minute },
            None => CommandCount { since: now, commands: 1 },
        };

        let (spent, cost) = (self.spent, limits.cost);
        let midnight = now.date_naive().and_time(NaiveTime::MIN).and_utc() + TimeDelta::days(1);
        let days_left = i64::from(now.num_days_in_month()) - i64::from(now.day());
        let (day, month) =
            (("today", midnight), ("this month", midnight + TimeDelta::days(days_left)));
        let (user, tenant) = ("You have reached your", "Your organisation has reached its");
        // The longest wait is said first.
        for (who, (period, end), most, so_far) in [
            (user, month, cost.user_per_month, spent.user_this_month),
            (tenant, month, cost.tenant_per_month, spent.tenant_this_month),
            (user, day, cost.user_per_day, spent.user_today),
            (tenant, day, cost.tenant_per_day, spent.tenant_today),
        ] {
            if let Some(most) = most.filter(|most| so_far >= *most) {
                return refuse(format!("{who} spending limit of {most} for {period} (UTC)."), end);
            }
        }
        if let Some(most) = limits.tokens_per_day.filter(|most| spent.tokens_today >= *most) {
            return refuse(
                format!("You have used your {most} model tokens for today (UTC)."),
                midnight,
            );
        }
        let most = limits.commands_per_minute;
        if count.commands > most.into() {
            return refuse(format!("You may send {most} commands a minute."), count.since + MINUTE);
        }
        let most = limits.unfinished_runs_per_user;
        if self.unfinished_runs >= most {
            let detail =
                format!("You may have {most} unfinished runs. Wait for one, or cancel it.");
            return refuse(detail, now);
        }
        match limits.unfinished_runs_per_tenant {
            Some(most) if self.unfinished_runs_of_tenant >= most => refuse(
                format!("Your tenant may have {most} unfinished runs. Try again shortly."),
                now,
            ),
            _ => Ok(count),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: QuotaLimits = QuotaLimits {
        commands_per_minute: 3,
        tokens_per_day: Some(100),
        cost: CostLimits {
            user_per_day: None,
            user_per_month: None,
            tenant_per_day: None,
            tenant_per_month: None,
        },
        unfinished_runs_per_user: 2,
        unfinished_runs_per_tenant: Some(5),
    };

    #[test]
    fn each_quota_admits_up_to_its_limit_and_then_says_how_long_to_wait() {
        let now: DateTime<Utc> = "2030-01-01T23:58:00Z".parse().unwrap();
        let none = QuotaUse::default();
        let sent = |commands, seconds_ago| QuotaUse {
            minute: Some(CommandCount { since: now - TimeDelta::seconds(seconds_ago), commands }),
            ..none
        };
        // The commands in the minute afterwards, or the seconds to wait.
        let table = [
            (none, Ok(1)),
            (sent(2, 20), Ok(3)),
            (sent(3, 20), Err(40)),
            (sent(3, 60), Ok(1)),
            (QuotaUse { spent: Spent { tokens_today: 99, ..none.spent }, ..none }, Ok(1)),
            (QuotaUse { spent: Spent { tokens_today: 100, ..none.spent }, ..none }, Err(120)),
            (QuotaUse { unfinished_runs: 1, ..none }, Ok(1)),
            (QuotaUse { unfinished_runs: 2, ..none }, Err(1)),
            (QuotaUse { unfinished_runs_of_tenant: 4, ..none }, Ok(1)),
            (QuotaUse { unfinished_runs_of_tenant: 5, ..none }, Err(1)),
        ];
        for (used, expected) in table {
            let verdict = used.admit(&LIMITS, now).map(|count| count.commands).map_err(|error| {
                let Error::QuotaExceeded { retry_after, .. } = error else { panic!("{error}") };
                retry_after.as_secs()
            });
            assert_eq!(verdict, expected, "{used:?}");
        }
    }
}
