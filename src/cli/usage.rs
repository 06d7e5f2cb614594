//! `surfaced usage`: everyone's tokens and cost, for the operator.

use anyhow::Result;
use chrono::NaiveDate;
use clap::Args;
use surfaced_shared::engine::Engine;
use surfaced_shared::store::usage::{self, Days, Grouping, UsageGroup, UsageQuery};

use super::output::print;
use super::table::{Format, print_columns};

#[derive(Args)]
pub(super) struct Options {
    /// What to sum by: day, tenant, user, agent and model, in any combination
    #[arg(long, value_name = "KEY,…", value_delimiter = ',', default_value = "agent,model")]
    #[arg(value_parser = grouping)]
    by: Vec<Grouping>,
    /// The first day, in UTC, such as 2027-01-01
    #[arg(long, value_name = "DAY", value_parser = day)]
    since: Option<NaiveDate>,
    /// The last day, which is included
    #[arg(long, value_name = "DAY", value_parser = day)]
    until: Option<NaiveDate>,
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    #[arg(long, value_name = "NAME")]
    tenant: Option<String>,
    #[command(flatten)]
    format: Format,
}

fn grouping(text: &str) -> serde_json::Result<Grouping> {
    serde_json::from_value(text.trim().into())
}

fn day(text: &str) -> Result<NaiveDate, &'static str> {
    text.parse().map_err(|_| "a day is written as 2027-01-31")
}

pub(super) async fn run(engine: &Engine, options: Options) -> Result<()> {
    let Options { by, since, until, user, tenant, format } = options;
    let is_filtered = since.or(until).is_some() || user.is_some() || tenant.is_some();
    let query = UsageQuery { by, days: Days::new(since, until)?, tenant, user };
    let groups = usage::grouped(&mut engine.db(), &query).await?;
    if format.json {
        return print(serde_json::to_string_pretty(&groups)?);
    }
    let Some(first) = groups.first() else {
        return print(if is_filtered {
            "No usage matches."
        } else {
            "No tokens have been counted."
        });
    };
    let header = cells(first).map(|(title, _)| title.to_owned()).collect();
    let rows = groups.iter().map(|group| cells(group).map(|(_, cell)| cell).collect());
    print_columns(std::iter::once(header).chain(rows))
}

/// Each with the title of its column.
fn cells(group: &UsageGroup) -> impl Iterator<Item = (&'static str, String)> {
    let UsageGroup { day, tenant, user, agent, model, totals } = group;
    let or = |name: &Option<String>, none: &str| {
        name.clone().map(|name| if name.is_empty() { none.into() } else { name })
    };
    let nobody = if tenant.as_deref() == Some("") { "(server)" } else { "(erased)" };
    let unpriced = totals.unpriced_tokens.map(|tokens| format!("{tokens} tokens had no price"));
    let unpriced = unpriced.or_else(|| totals.cost.is_none().then(|| "no price".into()));
    let notes = totals.estimated.then(|| "estimate".into()).into_iter().chain(unpriced);
    let cells = [
        ("DAY", day.map(|day| day.to_string())),
        ("TENANT", or(tenant, "(server)")),
        ("USER", or(user, nobody)),
        ("AGENT", or(agent, "(server)")),
        ("MODEL", or(model, "(unknown)")),
        ("INPUT", Some(totals.input_tokens.to_string())),
        ("CACHED", Some(totals.cached_input_tokens.to_string())),
        ("OUTPUT", Some(totals.output_tokens.to_string())),
        ("COST", Some(totals.cost.map_or("-".into(), |cost| cost.to_string()))),
        ("NOTE", Some(Vec::from_iter(notes).join("; "))),
    ];
    cells.into_iter().filter_map(|(title, cell)| Some((title, cell?)))
}
