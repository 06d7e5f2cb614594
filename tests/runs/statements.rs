//! Our SQL, against the migrated schema.

use sqlx::{AssertSqlSafe, Executor, SqlSafeStr};
use surfaced_shared::domain::life::{RunEffect, RunInput, Timeouts, advance};
use surfaced_shared::domain::{NumberedEvent, RunId};
use surfaced_shared::store::{self, CheckedSql, run_states};

use crate::support::*;

#[tokio::test]
async fn postgres_accepts_every_statement_with_no_search_path() {
    let mut connection = Database::migrated().await.connect().await;
    connection.execute("SET search_path = ''").await.unwrap();
    let mut check = async |sql: &str| {
        let outcome = connection.prepare(AssertSqlSafe(sql).into_sql_str()).await;
        outcome.err().map(|error| error.to_string())
    };
    assert!(check("SELECT FROM runs").await.is_some(), "a name with no schema passes");

    let mut faults = Vec::new();
    for CheckedSql { text, file, line } in CheckedSql::all() {
        faults.extend(check(text).await.map(|error| format!("{file}:{line}: {error}")));
    }

    assert!(CheckedSql::all().count() > 100);
    assert_eq!(faults, [""; 0]);
}

/// The function `claim` is the one place where SQL moves a run by itself.
#[tokio::test]
async fn a_claim_in_postgres_does_what_the_life_of_a_run_says() {
    let project = Project::with_manual_agent("").await;
    let api = project.api().await;
    let run = project.user_at(&api.url, "ada").await.generate("Hi").await;
    let database = store::Database::new(project.database.url().parse().unwrap(), 1).unwrap();
    let id: RunId = run.id.parse().unwrap();
    let load = async || run_states::load(&mut database.db(), id).await.unwrap().unwrap().state;
    let (queued, mut events) = (load().await, run.watch().await);

    let _worker = project.worker().await;
    let _agent = project.agent.asked().await;

    let (claimed, never) = (load().await, std::time::Duration::ZERO);
    let timeouts = Timeouts { queued: never, approval: never };
    let expected =
        advance(&queued, RunInput::Claim, timeouts, claimed.started_at.unwrap()).unwrap();
    assert_eq!(claimed, expected.run);
    let [RunEffect::Emit(event)] = &expected.effects[..] else { panic!("{expected:?}") };
    let published = events.until("run.started").await;
    let stored = "SELECT data::text FROM events WHERE kind = 'run.started'";
    let mut connection = project.database.connect().await;
    let stored: String = sqlx::query_scalar(stored).fetch_one(&mut connection).await.unwrap();
    let event = NumberedEvent { seq: 2, run_id: Some(id), event: event.clone() };
    assert_eq!((stored, published), (serde_json::to_string(&event).unwrap(), json!(event)));
}
