use anyhow::{Result, ensure};
use chrono::{DateTime, SecondsFormat, Utc};
use clap::Args;
use surfaced_shared::config::Retention;
use surfaced_shared::store::{Cutoffs, Store};

use super::print;

#[derive(Args)]
pub(super) struct Options {
    /// Delete. This cannot be undone
    #[arg(long)]
    apply: bool,
    /// Measure ages from this past moment, such as that of a preview [default: now]
    #[arg(long, value_name = "TIME")]
    as_of: Option<DateTime<Utc>>,
}

pub(super) async fn run(store: &Store, policy: &Retention, options: Options) -> Result<()> {
    if policy.keeps_everything() {
        return print("Nothing to prune: [retention] sets no age, so everything is kept.");
    }
    let now = store.now().await?;
    let as_of = options.as_of.unwrap_or(now);
    ensure!(as_of <= now, "--as-of lies in the future, which would delete data before its age");
    let cutoffs = Cutoffs { policy, as_of };
    if options.apply {
        return print(format!("Deleted {}", store.prune(cutoffs).await?));
    }
    print(format!("Would delete {}", store.prunable(cutoffs).await?))?;
    let as_of = as_of.to_rfc3339_opts(SecondsFormat::Micros, true);
    print(format!("To delete just that, add: --apply --as-of {as_of}"))
}
