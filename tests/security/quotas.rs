//! Quotas, over two API replicas. Unless a test starts a worker, runs stay unfinished.

use futures::future::join_all;
use surfaced::Usage;

use crate::support::*;
use crate::teams::room::Room;

async fn replicas(limits: &str) -> (Project, [Running; 2]) {
    let project = Project::with_manual_agent(&format!("[limits]\n{limits}")).await;
    let replicas = [project.api().await, project.api().await];
    (project, replicas)
}

fn command(user: &User, key: &str) -> Request {
    let request = user.request("POST", "/v1/generations").header("idempotency-key", key);
    request.json(&json!({ "text": "Hi" }))
}

/// Returns `Retry-After`.
#[track_caller]
fn over_quota(reply: &Reply, cause: &str) -> u32 {
    assert_mentions(reply.refused(429, "quota_exceeded"), &[cause]);
    reply.headers["retry-after"].to_str().unwrap().parse().unwrap()
}

/// Sends 100 commands at once, and repeats each that was admitted. Returns their runs.
async fn race(users: &[User], replicas: &[Running; 2], cause: &str) -> Vec<Run> {
    let racers = (0..100).map(|n| (n.to_string(), users[n % users.len()].at(&replicas[n % 2].url)));
    let racing = racers.map(async |(key, user)| (command(&user, &key).send().await, key, user));
    let mut admitted = Vec::new();
    for (reply, key, user) in join_all(racing).await {
        if reply.status == 202 {
            let run = user.accepted(reply);
            assert_eq!(user.accepted(command(&user, &key).send().await).id, run.id);
            admitted.push(run);
        } else {
            assert!((1..=60).contains(&over_quota(&reply, cause)));
        }
    }
    admitted
}

#[tokio::test]
async fn a_hundred_racing_commands_admit_exactly_a_users_quota() {
    let (project, replicas) = replicas("unfinished_runs_per_user = 7").await;
    let ada = project.user_at(&replicas[0].url, "ada").await;

    let admitted = race(std::slice::from_ref(&ada), &replicas, "You may have 7").await;

    assert_eq!(admitted.len(), 7);
    for table in ["runs", "dialogs", "idempotency_keys", "apalis.jobs"] {
        assert_eq!(project.database.count(table).await, 7, "{table}");
    }
    project.user_at(&replicas[0].url, "bob").await.generate("Hi").await;
    admitted[0].cancel().await;
    ada.generate("Hi").await;
}

#[tokio::test]
async fn a_hundred_racing_commands_admit_exactly_a_tenants_quota() {
    let (project, replicas) = replicas("unfinished_runs_per_tenant = 5").await;
    let mut users = Vec::new();
    for number in 0..11 {
        users.push(project.user_at(&replicas[0].url, &format!("acme/{number}")).await);
    }

    assert_eq!(race(&users, &replicas, "tenant may have 5").await.len(), 5);

    project.user_at(&replicas[0].url, "other/0").await.generate("Hi").await;
}

#[tokio::test]
async fn commands_per_minute_are_counted_across_replicas() {
    let (project, replicas) = replicas("commands_per_minute = 3").await;
    let ada = project.user_at(&replicas[0].url, "ada").await;

    assert_eq!(race(std::slice::from_ref(&ada), &replicas, "a minute").await.len(), 3);

    project.database.execute("UPDATE quotas SET since = since - interval '1 minute'").await;
    ada.generate("Hi").await;
}

#[tokio::test]
async fn a_full_server_refuses_everyone_until_a_run_ends() {
    let (project, [first, second]) = replicas("unfinished_runs = 2").await;
    let (ada, bob) =
        (project.user_at(&first.url, "ada").await, project.user_at(&second.url, "bob").await);
    let runs = [ada.generate("Hi").await, ada.generate("Hi").await];

    for user in [&ada, &bob] {
        over_quota(&command(user, "third").send().await, "server has too many");
    }

    runs[0].cancel().await;
    eventually("room", async || command(&bob, "third").send().await.status == 202).await;
}

#[tokio::test]
async fn a_days_tokens_stay_spent_when_the_dialog_is_deleted() {
    let app = TestApp::new("[limits]\ntokens_per_day = 100").await;
    let ada = app.user("ada").await;
    let dialog = ada.dialog().await;
    for _ in 0..2 {
        let run = dialog.say("Hi").await;
        let turn = app.agent.asked().await;
        turn.reply.count(Usage { input_tokens: 40, output_tokens: 10, ..Usage::default() });
        turn.answer("Hello.");
        run.completed().await;
    }

    dialog.request("DELETE", "").send().await.expect(204);

    assert!(over_quota(&command(&ada, "third").send().await, "100 model tokens") <= 86_400);
    app.user("bob").await.generate("Hi").await;
    eventually("the sums", async || app.database.count("new_usage").await == 0).await;
    app.database.execute("UPDATE usage_days SET day = day - 1").await;
    ada.generate("Hi").await;
}

#[tokio::test]
async fn a_user_with_too_many_streams_gets_no_more_but_may_repeat_a_command() {
    let (project, [api, _]) = replicas("streams_per_user = 1").await;
    let ada = project.user_at(&api.url, "ada").await;
    let streamed = |key| command(&ada, key).header("accept", "text/event-stream");
    let stream = streamed("first").events().await;

    over_quota(&streamed("second").send().await, "1 streams");
    let run = ada.accepted(streamed("first").send().await);
    over_quota(&run.request("GET", "/events").send().await, "1 streams");
    assert_eq!(project.database.count("runs").await, 1);

    drop(stream);
    eventually("a free seat", async || run.request("GET", "/events").open().await.status() == 200)
        .await;
}

#[tokio::test]
async fn new_dialogs_are_limited_but_never_a_repeat() {
    let (project, [api, _]) = replicas("dialogs_per_minute = 1").await;
    let ada = project.user_at(&api.url, "ada").await;
    let create = |key| ada.request("POST", "/v1/dialogs").header("idempotency-key", key).send();

    let first = create("a").await.expect(201);

    over_quota(&create("b").await, "1 dialogs a minute");
    assert_eq!(create("a").await.expect(201)["id"], first["id"]);
}

fn links(count: usize) -> String {
    (0..count).map(|n| format!("https://lamps.example/{n} ")).collect()
}

async fn api_process(limits: &str) -> (Project, Process) {
    let agent = "[agents.a]\nadapter = 'scripted'\nreply_file = 'r'\n\
                 builtins = ['schedules', 'spaces']";
    let project = Project::new(&format!("{agent}\n[limits]\n{limits}")).await.file("r", "Done");
    let api = project.api_process().await;
    (project, api)
}

#[tokio::test]
async fn a_refusal_takes_no_lock_and_writes_nothing() {
    for (limit, cause) in [
        ("commands_per_minute = 1", "a minute"),
        ("unfinished_runs_per_user = 1", "You may have 1"),
        ("unfinished_runs_per_tenant = 1", "tenant may have 1"),
        ("unfinished_runs = 1", "server has too many"),
        ("tokens_per_day = 1", "model tokens"),
    ] {
        let (project, api) = api_process(limit).await;
        let ada = project.user_at(&api.url, "ada").await;
        let (busy, idle) = (ada.dialog().await, ada.dialog().await);
        let first = || busy.message("Hi").header("idempotency-key", "first").send();
        let run = ada.accepted(first().await);
        let spend = "INSERT INTO usage_days
            VALUES ('default', 'ada', (now() AT TIME ZONE 'UTC')::date, 'a', 'm', false, 1, 0, 0, NULL, 1)";
        project.database.execute(spend).await;

        // While this is held, whatever writes to these tables, or locks a row of theirs, waits.
        let mut holder = project.database.connect().await;
        let hold =
            "BEGIN; LOCK idempotency_keys, dialogs, runs, dialog_urls, quotas IN EXCLUSIVE MODE";
        sqlx::raw_sql(hold).execute(&mut holder).await.unwrap();
        let large = idle.message(&links(8000)).header("idempotency-key", "second");
        over_quota(&large.send().await, cause);
        over_quota(&command(&ada, "third").send().await, cause);
        busy.message("Hi").send().await.refused(409, "dialog_busy");
        sqlx::raw_sql("ROLLBACK").execute(&mut holder).await.unwrap();

        assert_eq!(ada.accepted(first().await).id, run.id);
    }
}

#[tokio::test]
async fn nor_does_a_refused_click_a_message_of_links_or_a_post_to_a_space() {
    let (project, api) = api_process("[spaces]\nmessages_per_minute = 1").await;
    let ada = project.user_at(&api.url, "ada").await;
    let (dialog, room) = (ada.dialog().await, Room::of(ada).await);
    room.post(json!({ "content": "First" })).await.expect(201);
    let mut holder = project.database.connect().await;
    let hold = "BEGIN; LOCK idempotency_keys, dialogs, surfaces, logs IN EXCLUSIVE MODE;
                SELECT pg_advisory_xact_lock(log_lock(id)) FROM logs";
    sqlx::raw_sql(hold).execute(&mut holder).await.unwrap();

    let many = dialog.message(&links(2001)).header("idempotency-key", "links");
    many.send().await.refused(413, "too_large");
    let click = json!({ "type": "action", "action": {
        "name": "go", "surfaceId": "none", "sourceComponentId": "go",
        "timestamp": "2026-01-01T00:00:00Z", "context": {} } });
    dialog.command(click).send().await.refused(409, "stale_action");
    over_quota(&room.post(json!({ "content": "Second" })).await, "a minute");
}

#[tokio::test]
async fn a_message_with_too_many_urls_is_refused_wherever_it_is_sent() {
    let (project, api) = api_process("").await;
    let ada = project.user_at(&api.url, "ada").await;
    let (dialog, room) = (ada.dialog().await, Room::of(ada).await);
    let text = format!("See {}", links(2001));
    let schedule = json!({ "text": text, "at": "2999-01-01T00:00:00Z" });

    for reply in [
        dialog.message(&text).send().await,
        dialog.request("POST", "/schedules").json(&schedule).send().await,
        room.post(json!({ "content": text })).await,
    ] {
        assert_mentions(reply.refused(413, "too_large"), &["2001 different URLs", "2000"]);
    }

    dialog.say(&links(2000).repeat(2)).await;
    assert_eq!(project.database.count("dialog_urls").await, 2000);
}
