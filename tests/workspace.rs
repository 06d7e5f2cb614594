//! The crates depend on each other only as the architecture allows.

use crate::support::*;

#[tokio::test]
async fn the_api_and_the_worker_know_nothing_of_each_other() {
    let mut cargo = tokio::process::Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let metadata: Value =
        serde_json::from_str(&Finished::run(&mut cargo).await.succeeded()).unwrap();
    let ours_used_by = |name: &str| -> Vec<&str> {
        let package = metadata["packages"].as_array().unwrap().iter().find(|p| p["name"] == name);
        let used = package.unwrap()["dependencies"].as_array().unwrap().iter();
        used.filter_map(|used| used["name"].as_str())
            .filter(|n| n.starts_with("surfaced"))
            .collect()
    };

    assert_eq!(ours_used_by("surfaced-catalog"), [""; 0]);
    assert_eq!(ours_used_by("surfaced-shared"), ["surfaced-catalog"]);
    assert_eq!(ours_used_by("surfaced-api"), ["surfaced-catalog", "surfaced-shared"]);
    assert_eq!(ours_used_by("surfaced-documents"), ["surfaced-shared"]);
    let of_the_worker = ["surfaced-catalog", "surfaced-documents", "surfaced-shared"];
    assert_eq!(ours_used_by("surfaced-worker"), of_the_worker);
    // The demo has only what any outside project can.
    assert_eq!(ours_used_by("surfaced-demo"), ["surfaced"]);
}
