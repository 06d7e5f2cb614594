//! Limits in money.

use super::{PRICED, spend, summed, tokens};
use crate::operations::printed;
use crate::support::*;

/// Returns how many seconds it says to wait.
async fn is_refused(user: &User, words: &str) -> u64 {
    let reply = user.post("/v1/generations", json!({ "text": "More" })).await;
    assert_mentions(reply.refused(429, "quota_exceeded"), &[words]);
    reply.headers["retry-after"].to_str().unwrap().parse().unwrap()
}

async fn move_back(app: &TestApp, time: &str) {
    summed(app).await;
    for table in ["usage_days", "tenant_costs"] {
        app.database.execute(&format!("UPDATE {table} SET day = day - interval '{time}'")).await;
    }
}

#[tokio::test]
async fn a_users_limit_is_reached_exactly_and_ends_with_the_day() {
    let app = TestApp::new(&format!("{PRICED}[limits.cost]\nuser_per_day = 0.8")).await;
    let ada = app.user("ada").await;
    // As floats, these add up to less than 0.8.
    spend(&app, &ada, tokens(700, 0)).await;
    spend(&app, &ada, tokens(0, 10)).await;

    let wait = is_refused(&ada, "You have reached your spending limit of 0.80 for today").await;

    assert!(wait <= 86_400);
    spend(&app, &app.user("bob").await, tokens(1, 0)).await;
    move_back(&app, "1 day").await;
    ada.generate("Hi").await;
}

#[tokio::test]
async fn a_tenants_limit_counts_all_its_users_and_ends_with_the_month() {
    let app = TestApp::new(&format!("{PRICED}[limits.cost]\ntenant_per_month = 1")).await;
    let [ada, bob, eve] =
        [app.user("acme/ada").await, app.user("acme/bob").await, app.user("acme/eve").await];
    spend(&app, &ada, tokens(999, 0)).await;
    summed(&app).await;
    let to_the_first = "UPDATE tenant_costs SET day = date_trunc('month', day)";
    app.database.execute(to_the_first).await;
    spend(&app, &bob, tokens(1, 0)).await;

    is_refused(&eve, "Your organisation has reached its spending limit of 1.00 for this month")
        .await;

    spend(&app, &app.user("other/ada").await, tokens(1, 0)).await;
    app.run(&["user", "erase", "--user", "ada", "--tenant", "acme", "--apply"]).await.succeeded();
    is_refused(&eve, "this month").await;
    move_back(&app, "40 days").await;
    eve.generate("Hi").await;
}

#[tokio::test]
async fn a_schedule_waits_for_the_limit_and_its_timeline_says_so() {
    let config = format!("{PRICED}builtins = ['schedules']\n[limits.cost]\nuser_per_day = 0.1");
    let app = TestApp::new(&config).await;
    let dialog = spend(&app, &app.user("ada").await, tokens(100, 0)).await;
    let now = json!({ "text": "Report", "at": chrono::Utc::now() });
    dialog.request("POST", "/schedules").json(&now).send().await.expect(201);
    let held = "waiting_commands WHERE quota_refusal IS NOT NULL";
    eventually("the refusal", async || app.database.count(held).await == 1).await;

    move_back(&app, "1 day").await;
    app.database.execute("UPDATE waiting_commands SET due_at = now()").await;

    let run_id = app.agent.asked().await.run_id.to_string();
    let shown = printed(&app, &["runs", "show", &run_id]).await;
    assert_mentions(&shown["timeline"], &["quota_refusal", "spending limit of 0.10"]);
}

#[test]
fn a_price_that_would_understate_the_cost_is_refused() {
    let (price, limit) = ("price = { input = 1, output = 1 }\n", "[limits.cost]\nuser_per_day = 1");
    for (keys, problem) in [
        (limit.into(), "agents.a.price must be set"),
        (format!("{price}fallback = {{ model = 'n' }}\n{limit}"), "agents.a.fallback.price must"),
        (
            format!(
                "{price}{limit}\n[memory.embeddings]\nmodel = 'e'\nbase_url = 'http://127.0.0.1/v1'"
            ),
            "memory.embeddings.price must be set",
        ),
        ("[limits.cost]\nuser_per_day = '$2'".into(), "a number with no currency"),
        ("price = { input = 1 }".into(), "needs `output`"),
        ("price = { input = -1, output = 1 }".into(), "0 or more"),
        ("price = { input = 0.0000001, output = 1 }".into(), "six decimals"),
    ] {
        let config = format!("[agents.a]\nadapter = 'openai'\nmodel = 'm'\n{keys}");
        let error = config.parse().and_then(|config: surfaced::Config| config.check()).unwrap_err();
        assert_mentions(error, &[problem]);
    }
}
