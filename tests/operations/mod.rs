//! What an operator sees and does.

mod backups;
mod connections;
mod fleet;
mod leftovers;
mod memory_budget;
mod metrics;
mod pooler;
mod runs;
mod shared_database;
mod traces;

use crate::support::*;

/// What an operator's command prints with `--json`.
pub async fn printed(project: &Project, arguments: &[&str]) -> Value {
    let text = project.run(&[arguments, &["--json"]].concat()).await.succeeded();
    serde_json::from_str(&text).unwrap()
}

fn deployed(file: &str) -> String {
    std::fs::read_to_string(format!("{}/deploy/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// What follows `key: ` on each line of a YAML file that has it.
fn yaml_values(file: &str, key: &str) -> Vec<String> {
    let (text, key) = (deployed(file), format!("{key}: "));
    let values = text.lines().filter_map(|line| line.trim().strip_prefix(&key));
    values.map(Into::into).collect()
}
