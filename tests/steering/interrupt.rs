use super::*;

#[tokio::test]
async fn an_interrupt_stops_the_run_and_starts_its_own_in_one_commit() {
    let app = TestApp::new("").await;
    let (dialog, first, mut agent) = busy(&app).await;
    let mut tab = dialog.watch().await;
    agent.write(&format!("Half {}", a2ui::note("n", "Draft")));
    tab.until("ui.delta").await;
    send(&dialog, "queue", "Waiting").await;
    let keyed = || message(&dialog, "interrupt", "Instead").header("idempotency-key", "k").send();

    let instead = dialog.user.accepted(keyed().await);

    agent.stopped().await;
    assert_eq!(keyed().await.expect(202)["id"], instead.id, "a repeat stops nothing");
    app.agent.asked().await.answer("Done");
    instead.completed().await;
    assert_eq!(first.read().await["partial_text"], "Half");
    tab.until("run.completed").await;
    let kinds = tab.seen.kinds().join(" ");
    assert_mentions(kinds, &["ui.discarded run.cancelled command.withdrawn run.queued"]);
    let commits = "(SELECT DISTINCT xmin::text FROM events WHERE seq > 1
        AND kind IN ('run.cancelled', 'command.withdrawn', 'run.queued')) commits";
    assert_eq!(app.database.count(commits).await, 1);
    assert_eq!(a2ui::rendered(tab.seen.a2ui()).await, json!({}));
    assert_eq!(listed(&dialog, "withdrawn").await, json!(["Waiting"]));
}

#[tokio::test]
async fn an_interrupt_that_is_refused_stops_nothing() {
    let app = TestApp::new("[limits]\ncommands_per_minute = 2").await;
    let (dialog, first, agent) = busy(&app).await;
    send(&dialog, "queue", "Waiting").await;

    message(&dialog, "interrupt", "Instead").send().await.refused(429, "quota_exceeded");

    assert_eq!(listed(&dialog, "pending").await, json!(["Waiting"]));
    agent.answer("One");
    first.completed().await;
}
