//! Earlier turns keep their tool calls, and their results can be read, shown and passed on.

use surfaced::{Agent, AgentError, Reader, ToolOutput, Turn, async_trait};

use crate::support::*;

/// The manual agent, which is shown what a model would be.
struct AsModel(ManualAgent);

#[async_trait]
impl Agent for AsModel {
    async fn answer(&self, turn: Turn) -> Result<(), AgentError> {
        if turn.prompt.is_aside {
            turn.reply.write("They spoke of invoices.");
            return Ok(());
        }
        self.0.answer(turn).await
    }

    fn reader(&self) -> Reader {
        Reader::Model
    }
}

fn invoices() -> Value {
    let row = |id| json!({ "id": format!("inv-{id}"), "customer": "Nordwerk", "cents": id * 100 });
    json!({ "rows": Value::from_iter((0..300).map(row)) })
}

/// Its first turn has listed the invoices.
async fn after_listing(more: &str) -> (TestApp, ManualAgent, Dialog, Value) {
    let (agent, config) = (ManualAgent::default(), "[agents.assistant]\nadapter = 'as-model'");
    let project = Project::new(&format!("{config}\ntools = ['list', 'echo']\n{more}")).await;
    let app = (project.rust(|surfaced| surfaced.adapter("as-model", AsModel(agent.clone()))))
        .file(
            "views/any.json",
            json!({ "description": "Any.", "data_schema": {}, "components": [a2ui::text("root", "Hi")] }).to_string(),
        )
        .tool(FnTool::read("list", |_| ToolOutput::data(invoices())))
        .tool(FnTool::read("echo", |call| ToolOutput::data(call.arguments)))
        .start()
        .await;
    let dialog = app.user("ada").await.dialog().await;
    let run = dialog.say("List the invoices").await;
    let turn = agent.asked().await;
    let told = turn.call("list", json!({})).await.json;
    turn.answer(&format!("There are many.{}", refresh_button()));
    run.completed().await;
    (app, agent, dialog, told)
}

fn refresh_button() -> String {
    let action = json!({ "event": { "name": "refresh" } });
    let button = json!({ "id": "root", "component": "Button", "child": "label", "action": action });
    a2ui::surface("panel", json!([button, a2ui::text("label", "Refresh")]), json!({}))
}

#[tokio::test]
async fn a_table_is_shown_as_its_size_and_first_rows_and_can_be_read_on() {
    let (_app, agent, dialog, told) = after_listing("").await;
    assert_mentions(&told, &["/rows has 300 items", "inv-9"]);
    assert!(told.to_string().len() < 1000, "{told}");

    dialog.say("And the last two?").await;

    let turn = agent.asked().await;
    assert_mentions(&turn.prompt.history[0].text, &["step \"1.1\": list {}", "inv-9", "300 items"]);
    let page =
        turn.call("read_result", json!({ "step": "1.1", "pointer": "/rows", "from": 100 })).await;
    assert_eq!(page.json["data"]["items"], json!(invoices()["rows"].as_array().unwrap()[100..]));
    let own = turn.call("read_result", json!({ "step": 1, "pointer": "/items", "count": 1 })).await;
    assert_eq!(own.json["data"]["items"][0]["id"], "inv-100");
    let missing = turn.call("read_result", json!({ "step": "1.2" })).await;
    assert_mentions(missing.json, &["refused", "Step 1.2 has no result"]);
}

#[tokio::test]
async fn an_earlier_result_is_named_as_data_and_as_an_argument_in_its_own_dialog_only() {
    let (app, agent, dialog, _) = after_listing("").await;
    let rows = json!({ "$step": "1.1", "pointer": "/rows" });
    let run = dialog.say("Show them").await;
    let turn = agent.asked().await;

    let reply =
        a2ui::surface("table", json!([a2ui::text("root", "Rows")]), json!({ "rows": rows }));
    reply.chars().for_each(|c| turn.write(&c.to_string()));
    turn.call("echo", json!({ "all": rows })).await;
    let last = turn.call("echo", json!({ "last": { "$step": 1, "pointer": "/all/299/id" } })).await;
    turn.answer("");

    assert_eq!(last.json["data"], json!({ "last": "inv-299" }));
    assert_eq!(run.completed().await["steps"][0]["arguments"]["all"], invoices()["rows"]);
    assert_eq!(a2ui::rendered(run.events().await.a2ui()).await["table"]["data"], invoices());
    let other = app.user("ada").await.dialog().await;
    agent.reply_in(&other, "Hello").await;
    other.say("Show them").await;
    let refused = agent.asked().await.call("echo", json!({ "all": rows })).await;
    assert_mentions(refused.json, &["refused", "turn 1 has no step 1"]);
}

#[tokio::test]
async fn the_agent_searches_messages_and_results_of_the_whole_dialog() {
    let (_app, agent, dialog, _) = after_listing("[limits]\nhistory_bytes = 1").await;
    agent.reply_in(&dialog, "Der Schlüssel liegt im Hof. \u{0}").await;
    dialog.say("Where?").await;
    let turn = agent.asked().await;

    for (query, found) in [("nordwerk", 1), ("SCHLüSSEL % _", 2)] {
        let told = turn.call("search_history", json!({ "query": query })).await.json;
        assert_eq!(
            (&told["data"][0]["turn"], &told["data"][1]),
            (&json!(found), &Value::Null),
            "{told}"
        );
    }
    let row = turn.call("search_history", json!({ "query": "25000" })).await.json;
    assert_mentions(&row["data"][0], &["\"step\":\"1.1\"", "25000"]);
    let whole = turn.call("search_history", json!({ "turn": 1 })).await.json;
    assert_mentions(whole, &["List the invoices", "There are many."]);
    assert_eq!(
        turn.call("search_history", json!({ "query": "zebra" })).await.json["outcome"],
        "empty"
    );
}

#[tokio::test]
async fn forty_clicks_on_refresh_push_nothing_out() {
    let direct = "views_dir = 'views'\ncontext_tokens = 8000\n\
                  actions.refresh = { tool = 'list', view = 'any', surface = 'result' }";
    let (_app, agent, dialog, _) = after_listing(direct).await;
    let action = json!({
        "name": "refresh", "surfaceId": "panel", "sourceComponentId": "root",
        "timestamp": "2027-01-01T00:00:00Z", "context": {},
    });
    for _ in 0..40 {
        let click = dialog.command(json!({ "type": "action", "action": action })).send().await;
        dialog.user.accepted(click).completed().await;
    }

    dialog.say("What did I ask for?").await;

    let history = agent.asked().await.prompt.history.clone();
    assert_mentions(&history[0].text, &["List the invoices", "inv-9"]);
    assert_mentions(&history[2].text, &["{\"refresh\":39}", "step \"41.1\""]);
    assert!(history.len() == 3 && history[2].text.len() < 400, "{history:?}");
}

#[tokio::test]
async fn a_writes_result_is_known_in_later_turns() {
    let order = ManualTool::write("order");
    let app =
        Project::with_manual_agent("tools = ['order']").await.tool(order.clone()).start().await;
    let dialog = app.user("ada").await.dialog().await;
    let run = dialog.say("Order that one").await;
    let first = app.agent.asked().await;
    first.begin_call("order", json!({ "lamp": "lamp-81" }));
    run.approve().await;
    order.answer(json!({ "id": "order-52" })).await;
    app.agent.asked().await.answer("Ordered.");
    run.completed().await;

    dialog.say("Cancel that order").await;

    assert_mentions(&app.agent.asked().await.prompt.history[0].text, &["lamp-81", "order-52"]);
}
