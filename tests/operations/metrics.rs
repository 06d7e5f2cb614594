//! The dashboard and the alerts in `deploy/`, against what real processes export.

use std::time::Duration;

use regex::Regex;
use tokio::process::Command;

use super::{deployed, yaml_values};
use crate::faults::rig::{Behaviour, Outside};
use crate::support::*;

/// An API and a worker that export metrics. No worker serves the agent `orphan`.
struct Installation {
    user: User,
    scrape_urls: Vec<String>,
    _parts: (Outside, [Process; 2]),
}

impl Installation {
    async fn start() -> Self {
        let outside = Outside::start().await;
        let more = "[agents.orphan]\nadapter = 'scripted'\n[worker]\nagents = ['clerk']";
        let project =
            Project::new(&format!("default_agent = 'clerk'\n{}{more}", outside.config())).await;
        let project = project.env("OTEL_EXPORTER_PROMETHEUS_PORT", "0");
        let processes = [project.api_process().await, project.worker_process().await];
        let address = Regex::new(r"http://127\.0\.0\.1:\d+/metrics").unwrap();
        let url_of = |process: &Process| address.find(&process.log()).unwrap().as_str().into();
        Self {
            user: project.user_at(&processes[0].url, "ada").await,
            scrape_urls: processes.iter().map(url_of).collect(),
            _parts: (outside, processes),
        }
    }

    async fn work(&self) {
        let run = self.user.generate(&Behaviour::Read.message("lamps")).await;
        run.completed().await;
        run.request("PUT", "/feedback").json(&json!({ "rating": "up" })).send().await.expect(200);
    }

    async fn scrape(&self) -> String {
        let mut text = String::new();
        for url in &self.scrape_urls {
            text += &Request::new("GET", url).send().await.text;
        }
        text
    }
}

fn panel_queries() -> Vec<String> {
    let dashboard: Value =
        serde_json::from_str(&deployed("observability/grafana/surfaced.json")).unwrap();
    let panels = dashboard["panels"].as_array().unwrap().iter();
    let targets = panels.flat_map(|panel| panel["targets"].as_array().unwrap());
    targets
        .map(|target| target["expr"].as_str().unwrap().replace("$__rate_interval", "1m"))
        .collect()
}

#[tokio::test]
async fn every_metric_that_the_dashboard_and_the_alerts_query_is_in_a_scrape() {
    let installation = Installation::start().await;
    let alerts = yaml_values("observability/alerts.yaml", "expr");
    let queries = [panel_queries(), alerts].concat().join("\n");
    let metric = Regex::new(r"\(((?:surfaced|http_server|gen_ai_client)_\w+)").unwrap();
    let mut wanted: Vec<String> =
        metric.captures_iter(&queries).map(|found| found[1].into()).collect();
    assert!(wanted.len() >= queries.lines().count());

    installation.work().await;

    wanted.extend(
        [
            r#"surfaced_runs_total{agent="clerk",outcome="completed"} 1"#,
            r#"surfaced_tokens_total{agent="clerk",type="input"} 18"#,
            r#"surfaced_queue_workers{agent="clerk"} 1"#,
            r#"surfaced_queue_workers{agent="orphan"} 0"#,
            r#"surfaced_cost_total{agent="clerk",model="double"} 0.000034"#,
            r#"surfaced_feedback_total{agent="clerk",rating="down"} 0"#,
            r#"surfaced_feedback_total{agent="clerk",rating="up"} 1"#,
            "surfaced_streams_open 0",
            "surfaced_redis_up 1",
        ]
        .map(String::from),
    );
    eventually("every metric", async || {
        let scrape = installation.scrape().await;
        let has = |sample: &str| {
            let rests = scrape.lines().filter_map(|line| line.strip_prefix(sample));
            rests.into_iter().any(|rest| rest.is_empty() || rest.starts_with([' ', '{']))
        };
        wanted.retain(|sample| !has(sample));
        eprintln!("not yet scraped: {wanted:?}");
        wanted.is_empty()
    })
    .await;
    assert_eq!(installation.user.get("/metrics").await.status, 404);
}

#[tokio::test]
#[ignore = "needs Prometheus, which `make check-deploy` installs"]
async fn prometheus_fills_every_panel_and_alerts_on_the_agent_with_no_worker() {
    let (installation, folder) = (Installation::start().await, scratch_folder());
    // The deployed config, with these processes in place of the compose services.
    let config = deployed("observability/prometheus.yaml").replace("15s", "1s");
    let hosts = installation.scrape_urls.iter().map(|url| url.split('/').nth(2).unwrap());
    let (kept, _) = config.split_once("dns_sd_configs").unwrap();
    let config = format!("{kept}static_configs: [{{ targets: {} }}]", json!(Vec::from_iter(hosts)));
    std::fs::write(folder.join("prometheus.yml"), config).unwrap();
    let rules = deployed("observability/alerts.yaml").replace("for: 1m", "for: 1s");
    std::fs::write(folder.join("alerts.yaml"), rules).unwrap();
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut prometheus = Command::new("prometheus");
    prometheus
        .arg(format!("--web.listen-address={address}"))
        .current_dir(folder)
        .kill_on_drop(true);
    let _prometheus = Process::start(&mut prometheus, "Server is ready").await;
    let query = async |query: &str| {
        let url = url::Url::parse_with_params(
            &format!("http://{address}/api/v1/query"),
            [("query", query)],
        );
        let mut answer = Request::new("GET", url.unwrap().as_str()).send().await.expect(200);
        serde_json::from_value::<Vec<Value>>(answer["data"]["result"].take()).unwrap()
    };

    installation.work().await;
    for panel in panel_queries() {
        eventually(&panel, async || !query(&panel).await.is_empty()).await;
    }
    for alert in yaml_values("observability/alerts.yaml", "expr") {
        query(&alert).await;
    }

    let only_the_orphan = json!([["SurfacedNoWorker", "orphan"]]);
    eventually("one alert to fire", async || {
        tokio::time::sleep(Duration::from_millis(200)).await;
        let firing = query("ALERTS{alertstate='firing'}").await;
        let named =
            firing.iter().map(|alert| [&alert["metric"]["alertname"], &alert["metric"]["agent"]]);
        json!(Vec::from_iter(named)) == only_the_orphan
    })
    .await;
}
