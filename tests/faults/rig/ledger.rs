//! Judges the usage ledger by what the model says it served.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use sqlx::PgConnection;

use super::outside::{INPUT_TOKENS, OUTPUT_TOKENS, Served, words};
use super::quick_or_full;
use crate::support::*;

/// Input and output tokens, by whether they are estimates.
type Sums = BTreeMap<bool, (i64, i64)>;

#[derive(Clone, Default)]
pub struct Ledger {
    /// Oldest first.
    served: Vec<Served>,
    /// By worker. One that is asked to stop has time to count.
    killed_at: BTreeMap<usize, Instant>,
    /// The ids of the responses that completed runs have shown.
    shown: BTreeSet<String>,
    /// From the runs' timelines, each with its run's request as `asked`.
    requests: Vec<Value>,
    sums: Sums,
}

impl Ledger {
    pub async fn read(
        postgres: &mut PgConnection,
        served: Vec<Served>,
        killed_at: BTreeMap<usize, Instant>,
    ) -> Self {
        let mut texts = async |sql: &'static str| -> Vec<String> {
            sqlx::query_scalar(sql).fetch_all(&mut *postgres).await.unwrap()
        };
        let answers = texts("SELECT result->>'text' FROM runs WHERE status = 'completed'").await;
        let shown = answers.iter().flat_map(|text| words(text)).map(|(id, _)| id.into()).collect();
        let requests = "SELECT (record::jsonb || jsonb_build_object('asked', request::text))::text
             FROM run_records JOIN runs ON runs.id = run_id WHERE kind = 'model_request'";
        let requests = texts(requests).await;
        let requests = requests.iter().map(|it| serde_json::from_str(it).unwrap()).collect();
        let sums = "SELECT estimated, sum(input_tokens)::bigint, sum(output_tokens)::bigint
                    FROM usage GROUP BY estimated";
        let sums: Vec<(bool, i64, i64)> = sqlx::query_as(sums).fetch_all(postgres).await.unwrap();
        let sums = sums.into_iter().map(|(key, input, output)| (key, (input, output))).collect();
        Self { served, killed_at, shown, requests, sums }
    }

    /// Returns a line for the report.
    pub fn check(&self) -> Result<String> {
        let (mut sums, mut counted, mut unheard) = (Sums::new(), BTreeMap::new(), Vec::new());
        for request in self.requests.iter().filter(|it| it["usage"]["input_tokens"] != 0) {
            let tokens = |key: &str| request["usage"][key].as_i64().unwrap();
            let (input, output) = (tokens("input_tokens"), tokens("output_tokens"));
            let estimated = request["estimated"] == true;
            let sum = sums.entry(estimated).or_default();
            *sum = (sum.0 + input, sum.1 + output);

            let id = request["response_id"].as_str();
            if estimated {
                ensure!(
                    request["ended_as"] != "answered" || !self.shown.contains(id.unwrap()),
                    "a whole answer is only estimated: {request}"
                );
            } else {
                let id = id.context("an exact count has no response")?;
                ensure!(
                    self.served.iter().any(|it| it.id == id),
                    "{id} is counted, and was never served"
                );
                ensure!((input, output) == (INPUT_TOKENS, OUTPUT_TOKENS), "{id} is miscounted");
            }
            match id {
                Some(id) => {
                    ensure!(counted.insert(id, estimated).is_none(), "{id} is counted twice")
                }
                None => unheard.push(request["asked"].as_str().unwrap()),
            }
        }
        ensure!(sums == self.sums, "the ledger has {:?}, and the requests {sums:?}", self.sums);

        for id in &self.shown {
            ensure!(counted.contains_key(id.as_str()), "{id} was shown, and is not counted");
        }
        // A worker that is cut off before it has read a word has an estimate, and no id for it.
        let exact = counted.values().filter(|estimated| !**estimated).count();
        let (estimates, mut lost) = (counted.len() - exact + unheard.len(), 0);
        for missing in self.served.iter().filter(|it| !counted.contains_key(it.id.as_str())) {
            let is_its_run = |asked: &&str| {
                asked.split(['"', '\\']).any(|text| text.ends_with(&missing.message))
            };
            if self.was_lost_in_a_kill(missing) {
                lost += 1;
            } else {
                let estimate = unheard.iter().position(is_its_run);
                unheard.swap_remove(
                    estimate.with_context(|| format!("served, and not counted: {missing:?}"))?,
                );
            }
        }
        Ok(format!(
            "{exact} requests counted exactly, {estimates} estimated, {lost} lost with a worker"
        ))
    }

    /// A count goes with its run's next commit, which comes before that run's next request.
    fn was_lost_in_a_kill(&self, response: &Served) -> bool {
        // Just before the kill, another fault may have held that commit up.
        let moment = Duration::from_secs(quick_or_full(3, 8));
        let is_alike =
            |it: &&Served| it.worker == response.worker && it.message == response.message;
        self.served.iter().rfind(is_alike).is_some_and(|last| last.id == response.id)
            && self.killed_at.get(&response.worker).is_some_and(|at| *at < response.at + moment)
    }
}

#[test]
fn the_ledgers_checker_finds_each_kind_of_breach() {
    let request = |id: &str| {
        let usage = json!({ "input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS });
        json!({ "response_id": id, "ended_as": "answered", "estimated": false, "usage": usage })
    };
    let now = Instant::now();
    let served = |id: &str, worker, message: &str| Served {
        id: id.into(),
        worker,
        message: message.into(),
        at: now,
    };
    let unheard = |it: &mut Ledger, message: &str| {
        let (usage, asked) =
            (json!({ "input_tokens": 5, "output_tokens": 0 }), json!({ "text": message }));
        it.served.push(served("v3", 0, "Chat c-1"));
        it.requests.push(json!({ "estimated": true, "usage": usage, "asked": asked.to_string() }));
        it.sums.insert(true, (5, 0));
    };
    let judge = |edit: &dyn Fn(&mut Ledger)| {
        let mut ledger = Ledger {
            served: vec![served("v1", 0, "Chat a"), served("v2", 1, "Chat b")],
            killed_at: [(1, now)].into(),
            shown: ["v1".into()].into(),
            requests: vec![request("v1")],
            sums: [(false, (INPUT_TOKENS, OUTPUT_TOKENS))].into(),
        };
        edit(&mut ledger);
        ledger.check().unwrap_or_else(|breach| breach.to_string())
    };

    for (verdict, expected) in [
        (judge(&|_| {}), "1 requests counted exactly, 0 estimated, 1 lost"),
        (judge(&|it| it.requests.push(request("v1"))), "twice"),
        (judge(&|it| it.requests.push(request("v3"))), "never served"),
        (judge(&|it| it.requests[0]["usage"]["output_tokens"] = 1.into()), "miscounted"),
        (judge(&|it| it.requests[0]["estimated"] = true.into()), "only estimated"),
        (judge(&|it| it.sums.get_mut(&false).unwrap().0 *= 2), "the ledger has"),
        (judge(&|it| it.served.push(served("v3", 0, "Chat c"))), "served, and not counted"),
        (judge(&|it| it.served.push(served("v3", 1, "Chat b"))), "served, and not counted"),
        (judge(&|it| it.killed_at.extend([(1, now + Duration::from_secs(9))])), "and not counted"),
        (judge(&|it| unheard(it, "Chat c-1")), "1 estimated, 1 lost"),
        (judge(&|it| unheard(it, "Chat c-10")), "served, and not counted"),
        (judge(&|it| it.shown.extend(["v2".into()])), "was shown"),
    ] {
        assert_mentions(verdict, &[expected]);
    }
}
