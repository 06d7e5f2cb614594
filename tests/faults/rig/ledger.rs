//! Judges the usage ledger by what the model says it served.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use sqlx::PgConnection;

use super::outside::{INPUT_TOKENS, OUTPUT_TOKENS, words};
use crate::support::*;

/// Input and output tokens, by whether they are estimates.
type Sums = BTreeMap<bool, (i64, i64)>;

#[derive(Clone, Default)]
pub struct Ledger {
    /// The id of each response that the model sent to its end, and whether its worker still lives.
    served: BTreeMap<String, bool>,
    /// The ids of the responses that completed runs have shown.
    shown: BTreeSet<String>,
    /// From the runs' timelines.
    requests: Vec<Value>,
    sums: Sums,
}

impl Ledger {
    pub async fn read(postgres: &mut PgConnection, served: BTreeMap<String, bool>) -> Self {
        let mut texts = async |sql: &'static str| -> Vec<String> {
            sqlx::query_scalar(sql).fetch_all(&mut *postgres).await.unwrap()
        };
        let answers = texts("SELECT result->>'text' FROM runs WHERE status = 'completed'").await;
        let shown = answers.iter().flat_map(|text| words(text)).map(|(id, _)| id.into()).collect();
        let requests =
            texts("SELECT record::text FROM run_records WHERE kind = 'model_request'").await;
        let requests = requests.iter().map(|it| serde_json::from_str(it).unwrap()).collect();
        let sums = "SELECT estimated, sum(input_tokens)::bigint, sum(output_tokens)::bigint
                    FROM usage GROUP BY estimated";
        let sums: Vec<(bool, i64, i64)> = sqlx::query_as(sums).fetch_all(postgres).await.unwrap();
        let sums = sums.into_iter().map(|(key, input, output)| (key, (input, output))).collect();
        Self { served, shown, requests, sums }
    }

    /// Returns a line for the report.
    pub fn check(&self) -> Result<String> {
        let (mut sums, mut counted, mut unheard) = (Sums::new(), BTreeMap::new(), 0);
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
                ensure!(self.served.contains_key(id), "{id} is counted, and was never served");
                ensure!((input, output) == (INPUT_TOKENS, OUTPUT_TOKENS), "{id} is miscounted");
            }
            match id {
                Some(id) => {
                    ensure!(counted.insert(id, estimated).is_none(), "{id} is counted twice")
                }
                None => unheard += 1,
            }
        }
        ensure!(sums == self.sums, "the ledger has {:?}, and the requests {sums:?}", self.sums);

        for id in &self.shown {
            ensure!(counted.contains_key(id.as_str()), "{id} was shown, and is not counted");
        }
        // A worker that is cut off before it has read a word has an estimate, and no id for it.
        // One that has died has taken its last counts with it.
        let missing = self.served.iter().filter(|(id, _)| !counted.contains_key(id.as_str()));
        let (of_living, of_dead): (Vec<_>, Vec<_>) = missing.partition(|(_, lives)| **lives);
        ensure!(of_living.len() <= unheard, "served, and not counted: {of_living:?}");

        let exact = counted.values().filter(|estimated| !**estimated).count();
        let (estimates, lost) = (counted.len() - exact + unheard, of_dead.len());
        Ok(format!(
            "{exact} requests counted exactly, {estimates} estimated, {lost} lost with a worker"
        ))
    }
}

#[test]
fn the_ledgers_checker_finds_each_kind_of_breach() {
    let request = |id: &str| {
        let usage = json!({ "input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS });
        json!({ "response_id": id, "ended_as": "answered", "estimated": false, "usage": usage })
    };
    let judge = |edit: &dyn Fn(&mut Ledger)| {
        let mut ledger = Ledger {
            served: [("v1".into(), true), ("v2".into(), false)].into(),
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
        (judge(&|it| it.served.extend([("v3".into(), true)])), "served, and not counted"),
        (judge(&|it| it.shown.extend(["v2".into()])), "was shown"),
    ] {
        assert_mentions(verdict, &[expected]);
    }
}
