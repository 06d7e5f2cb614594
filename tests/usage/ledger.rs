//! The ledger of tokens and cost.

use surfaced::Usage;

use super::{PRICED, columns, spend, summed, tokens};
use crate::adapters::double::*;
use crate::adapters::shop::Shop;
use crate::adapters::stage::{Stage, on_each};
use crate::operations::printed;
use crate::support::*;

async fn own(user: &User, query: &str) -> Value {
    user.get(&format!("/v1/usage{query}")).await.expect(200)["items"].take()
}

#[tokio::test]
async fn the_sums_outlive_dialogs_and_pruning_and_each_user_reads_only_their_own() {
    let app = TestApp::new(&format!("{PRICED}[retention]\ndialogs_days = 1")).await;
    let (ada, other_ada) = (app.user("acme/ada").await, app.user("other/ada").await);
    let deleted = spend(&app, &ada, Usage { cached_input_tokens: 50, ..tokens(100, 10) }).await;
    summed(&app).await;
    spend(&app, &ada, tokens(100, 10)).await;
    spend(&app, &other_ada, tokens(7, 0)).await;

    deleted.request("DELETE", "").send().await.expect(204);
    let age = "UPDATE runs SET finished_at = now() - interval '2 days';
               UPDATE dialogs SET active_at = now() - interval '2 days'";
    app.database.execute(age).await;
    assert_mentions(app.run(&["prune", "--apply"]).await.succeeded(), &["dialogs: 2"]);

    let today = chrono::Utc::now().date_naive();
    let expected = json!([{
        "day": today, "agent": "assistant", "model": "m", "estimated": false, "input_tokens": 200,
        "cached_input_tokens": 50, "output_tokens": 20, "cost": 0.355,
    }]);
    assert_eq!(own(&ada, "").await, expected);
    summed(&app).await;
    assert_eq!(own(&ada, &format!("?since={today}&until={today}")).await, expected);
    assert_eq!(own(&ada, "?until=2020-01-01").await, json!([]));
    ada.get("/v1/usage?since=monday").await.refused(422, "invalid_request");

    ada.get("/v1/usage?since=2027-02-01&until=2027-01-01").await.refused(422, "invalid_request");
    let reversed = app.run(&["usage", "--since", "2027-02-01", "--until", "2027-01-01"]).await;
    assert_mentions(reversed.stderr, &["is after the last"]);
    assert_mentions(app.run(&["usage", "--since", "yesterday"]).await.stderr, &["2027-01-31"]);
    assert_mentions(app.run(&["usage", "--user", "eve"]).await.succeeded(), &["No usage matches"]);
    let one = printed(&app, &["usage", "--user", "other/ada"]).await;
    assert_eq!(columns(&one, &["cost"]), json!([[0.007]]));

    let by_user = printed(&app, &["usage", "--by", "user"]).await;
    assert_eq!(
        columns(&by_user, &["tenant", "user", "model", "cost"]),
        json!([["acme", "ada", null, 0.355], ["other", "ada", null, 0.007]])
    );
    assert_mentions(app.run(&["usage"]).await.succeeded(), &["MODEL", "assistant  m", "0.362"]);
    assert_mentions(app.run(&["usage", "--by", "week"]).await.stderr, &["week", "`model`"]);
}

#[tokio::test]
async fn a_sum_says_how_many_of_its_tokens_had_no_price() {
    let app = TestApp::new("model = 'm'").await;
    spend(&app, &app.user("ada").await, tokens(30, 3)).await;
    let fields = ["cost", "unpriced_tokens"];
    assert_eq!(columns(&printed(&app, &["usage"]).await, &fields), json!([[null, null]]));
    assert_mentions(app.run(&["usage"]).await.succeeded(), &["no price"]);
    summed(&app).await;

    app.write("surfaced.toml", format!("[agents.assistant]\nadapter = 'manual'\n{PRICED}"));
    let app = app.restart().await;
    spend(&app, &app.user("ada").await, tokens(100, 0)).await;
    summed(&app).await;

    assert_eq!(columns(&printed(&app, &["usage"]).await, &fields), json!([[0.1, 33]]));
}

#[tokio::test]
async fn a_fallback_is_a_model_of_its_own_and_an_estimate_is_summed_apart() {
    let (first, second) = tokio::join!(Model::start(Wire::Anthropic), Model::start(Wire::Gemini));
    let config = format!(
        "[agents.a]\n{}retries = 0\nprice = {{ input = 0, output = 1e6 }}\n\
         [agents.a.fallback]\n{}price = {{ input = 0, output = 2e6 }}",
        first.settings(),
        second.settings()
    );
    let shop = Shop::open().await;
    let stage = Stage::start(Stage::project(&config, &shop).await, shop).await;
    let dialog = stage.dialog("a").await;
    first.play([say("Whole."), say(&"lit ".repeat(99)).ending(Ending::Cut)]);
    second.play([say("Whole.")]);

    dialog.say("One").await.completed().await;
    dialog.say("Two").await.completed().await;

    let items = own(&dialog.user, "").await;
    let [exact, estimate, fallback] = &items.as_array().unwrap()[..] else { panic!("{items}") };
    assert_eq!(
        columns(&json!([exact, fallback]), &["estimated", "input_tokens", "output_tokens", "cost"]),
        json!([
            [false, INPUT_TOKENS, OUTPUT_TOKENS, 7.0],
            [false, INPUT_TOKENS, OUTPUT_TOKENS, 14.0]
        ])
    );
    assert_mentions(&exact["model"], &["claude"]);
    assert_mentions(&fallback["model"], &["gemini"]);
    assert_eq!((&estimate["estimated"], &estimate["model"]), (&json!(true), &exact["model"]));
}

#[tokio::test]
async fn erasing_keeps_the_sums_without_the_name_also_of_a_request_that_was_under_way() {
    let app = TestApp::new(PRICED).await;
    let ada = app.user("acme/ada-lovelace").await;
    spend(&app, &ada, tokens(100, 0)).await;
    spend(&app, &app.user("acme/bob-babbage").await, tokens(20, 0)).await;
    summed(&app).await;
    ada.generate("More").await;
    let mut turn = app.agent.asked().await;
    turn.reply.count(tokens(3, 0));
    let export = ["user", "export", "--user", "ada-lovelace", "--tenant", "acme"];
    assert_mentions(app.run(&export).await.succeeded(), &["usage_days"]);

    for user in ["ada-lovelace", "bob-babbage"] {
        app.run(&["user", "erase", "--user", user, "--tenant", "acme", "--apply"])
            .await
            .succeeded();
    }
    turn.stopped().await;

    let by_user = async || {
        columns(&printed(&app, &["usage", "--by", "user"]).await, &["tenant", "user", "cost"])
    };
    eventually("the last count", async || by_user().await == json!([["acme", "", 0.123]])).await;
    assert!(!app.database.dump().await.contains("ada-lovelace"));
}

#[tokio::test]
async fn a_count_for_a_deleted_dialog_whose_commit_is_in_doubt_is_made_once() {
    let mut project = Project::with_manual_agent(PRICED).await;
    let api = project.api().await;
    let line = project.relay_postgres().await;
    let worker = project.worker().await;
    let dialog = project.user_at(&api.url, "ada").await.dialog().await;
    dialog.say("Hi").await;
    let mut turn = project.agent.asked().await;
    turn.reply.count(tokens(100, 0));

    line.lose_commits(u32::MAX, 1);
    dialog.request("DELETE", "").send().await.expect(204);
    turn.stopped().await;
    eventually("a count", async || project.database.count("usage").await > 0).await;
    line.lose_commits(0, 1);
    worker.stop().await;

    let counted = columns(&own(&dialog.user, "").await, &["input_tokens"]);
    assert_eq!(counted, json!([[100]]));
}

#[tokio::test]
async fn a_stopped_answer_pays_for_its_cached_prompt_at_the_cached_price() {
    let price = "price = { input = 1e6, cached_input = 1e5, output = 0 }";
    on_each(&[Wire::Anthropic], price, "", async |scene| {
        let run = scene.play([say("Here are some lamps. ").hang()]).await;
        run.watch().await.until("text.delta").await;

        run.cancel().await;

        eventually("a count", async || own(&scene.dialog.user, "").await != json!([])).await;
        let counted = columns(&own(&scene.dialog.user, "").await, &["estimated", "cost"]);
        assert_eq!(counted, json!([[true, 46.0]]), "40 fresh tokens and 60 cached");
    })
    .await;
}

#[tokio::test]
async fn an_eval_says_what_it_has_cost() {
    let (model, shop) = (Model::start(Wire::Anthropic).await, Shop::open().await);
    let config = format!("[agents.a]\n{}price = {{ input = 0, output = 1e6 }}", model.settings());
    let case = "[[cases]]\nname = 'greets'\nsay = ['Hi', 'Again']\nshows = ['Hello']";
    let project = Stage::project(&config, &shop).await.file("cases.toml", case);
    model.play(vec![say("Hello."); 2]);

    assert_mentions(project.run(&["eval", "cases.toml"]).await.succeeded(), &["Cost: 14.00"]);
}
