//! A `Source` fills its surface from a read tool, and keeps it fresh with no run.

mod limits;
mod protocols;

use surfaced::catalog::{BASIC_CATALOG_ID, RICH_CATALOG_ID};
use surfaced::{Allow, ToolError, ToolOutput, ToolSpec};

use crate::support::*;

const SCREEN: &str = "<ui s>
Select Status|id=status|value=open
 All|open|paid
Input Note
Source found|list|status={status}
Metric Sum|{found/items/cents:sum}
Text Nothing here|unless={found/items}
Table {found/items}
 Col Customer|{customer}
 Button Remind|event=remind|id={id}
</ui>";

fn list_spec() -> ToolSpec {
    let status = json!({ "type": "array", "items": { "enum": ["open", "paid"] } });
    let properties = json!({
        "status": status, "text": { "type": "string" }, "offset": { "type": "integer" },
        "late": { "type": "boolean" }, "closed": { "type": "boolean", "default": true },
        "sort": { "enum": ["customer"] }, "order": { "enum": ["asc", "desc"] },
    });
    ToolSpec::read("list", "Lists.", json!({ "type": "object", "properties": properties }))
}

fn rows(customers: &[&str]) -> Value {
    let row =
        |name: &&str| json!({ "id": name, "customer": name, "cents": 100, "iban": "DE-SECRET" });
    json!({ "items": Vec::from_iter(customers.iter().map(row)), "total": 9 })
}

struct Live {
    app: TestApp,
    list: ManualTool,
    pay: ManualTool,
    dialog: Dialog,
}

async fn project(more: &str, list: &ManualTool, pay: &ManualTool) -> Project {
    let project = Project::with_manual_agent(&format!("tools = ['list', 'pay']\n{more}")).await;
    project.tool(list.clone()).tool(pay.clone())
}

impl Live {
    async fn empty(more: &str) -> Self {
        let (list, pay) = (ManualTool::new(list_spec()), ManualTool::write("pay"));
        let app = project(more, &list, &pay).await.start().await;
        let rich = json!({ "supported_catalog_ids": [RICH_CATALOG_ID] });
        let dialog = app.user("ada").await.dialog_with(rich).await;
        Self { app, list, pay, dialog }
    }

    async fn showing(screen: &str) -> Self {
        let live = Self::empty("").await;
        live.draw(screen, rows(&["Ava", "Ben"])).await;
        live
    }

    async fn draw(&self, screen: &str, result: Value) {
        tokio::join!(self.app.agent.reply_in(&self.dialog, screen), self.list.answer(result));
    }

    /// Refreshes, and gives the tool's arguments and the server's answer.
    async fn refresh(&self, data_model: Value, result: Value) -> (Value, Value) {
        let (reply, call) = tokio::join!(ask(&self.dialog, data_model), self.list.answer(result));
        (call.arguments, reply.expect(200))
    }

    /// Refreshes while the tool fails, and gives the server's answer.
    async fn fail(&self, data_model: Value, error: ToolError) -> Value {
        let fail = async { self.list.called().await.1.send(Err(error)).unwrap() };
        tokio::join!(ask(&self.dialog, data_model), fail).0.expect(200)
    }

    async fn data(&self) -> Value {
        data_of(&self.dialog).await
    }

    /// A client that has fed every event to its renderer has what is stored.
    async fn assert_stream_agrees(&self) {
        let (snapshot, mut events) = (self.dialog.snapshot().await, self.dialog.watch().await);
        while events.next().await.unwrap()["seq"] != snapshot["cursor"] {}
        // The official renderer has only the basic catalog, and a refresh changes only data.
        let mut messages = events.seen.a2ui();
        messages.retain(|message| message.get("updateComponents").is_none());
        messages[0]["createSurface"]["catalogId"] = BASIC_CATALOG_ID.into();
        let fed = a2ui::rendered(messages).await;
        assert_eq!(fed["s"]["data"], self.data().await);
        assert!(!json!(events.seen.0).to_string().contains("DE-SECRET"));
    }
}

async fn ask(dialog: &Dialog, data_model: Value) -> Reply {
    let body = json!({ "data_model": data_model });
    dialog.request("POST", "/surfaces/s/refresh").json(&body).send().await
}

async fn data_of(dialog: &Dialog) -> Value {
    dialog.snapshot().await["a2ui"][1]["updateDataModel"]["value"].take()
}

async fn component(dialog: &Dialog, event: &str) -> Value {
    let mut all = dialog.snapshot().await["a2ui"][2]["updateComponents"]["components"].take();
    let mut all = all.as_array_mut().unwrap().iter_mut();
    all.find(|component| component["action"]["event"]["name"] == event).unwrap().take()
}

async fn click(dialog: &Dialog, event: &str, context: Value, revision: &Value) -> Reply {
    let action = json!({
        "name": event, "surfaceId": "s", "sourceComponentId": component(dialog, event).await["id"],
        "timestamp": "2026-01-01T00:00:00Z", "context": context,
    });
    dialog.command(json!({ "type": "action", "action": action, "revision": revision })).send().await
}

#[tokio::test]
async fn the_data_arrives_while_the_agent_writes_and_only_named_fields_leave() {
    let live = Live::empty("").await;
    let (mut events, run) = (live.dialog.watch().await, live.dialog.say("Show").await);
    let agent = live.app.agent.asked().await;
    assert_mentions(&agent.prompt.system, &["Source NAME|tool"]);

    agent.write(SCREEN.trim_end_matches("</ui>"));
    assert_eq!(live.list.answer(rows(&["Ava"])).await.arguments, json!({ "status": ["open"] }));
    while !events.until("ui.delta").await.to_string().contains("Ava") {}
    agent.answer("</ui>");

    assert_eq!(run.completed().await["steps"], json!([]));
    let kept = json!({ "items": [{ "id": "Ava", "customer": "Ava", "cents": 100 }] });
    assert_eq!(live.data().await["found"], kept);
    assert!(live.list.is_idle().await && !live.app.database.dump().await.contains("DE-SECRET"));
    live.assert_stream_agrees().await;
    live.dialog.say("And?").await;
    assert!(!format!("{:?}", live.app.agent.asked().await.prompt).contains("Ava"));
}

#[tokio::test]
async fn a_wrong_source_is_a_bad_line_that_the_agent_mends() {
    let live = Live::empty("").await;
    for (bad, fetches, cause) in [
        ("Source f|lisst", false, "Did you mean `list`?"),
        ("Source f|pay", false, "may only read"),
        ("Source f|list|state=open", false, "no argument `state`"),
        ("Source f|list|offset=many", false, "do not fit list"),
        ("Input Pin|password\nSource f|list|text={pin}", false, "is a password"),
        ("Source f|list|every=0", false, "every= takes seconds"),
        ("Source f|list\nText {f/totl}", true, "did you mean \"total\"?"),
        ("Source f|list\nEach {f/items}\n Input Why", true, "can hold no input"),
        ("Source f|list|offset={offset}", true, "follow a Table"),
        (
            "Source f|list|offset={offset}\nText {f/items/cents:sum}\nTable {f/items}",
            true,
            "one page",
        ),
    ] {
        let run = live.dialog.say("Hi").await;
        live.app.agent.asked().await.answer(&format!("<ui s>\n{bad}\n</ui>"));
        if fetches {
            live.list.answer(rows(&["Ava"])).await;
        }
        let agent = live.app.agent.asked().await;
        let errors = &agent.prompt.repair.as_ref().unwrap().errors;
        assert_mentions(errors, &[cause, "<ui s edit>"]);
        assert!(!errors.contains("Ava"));
        agent.answer("<ui s>\nText Sorry\n</ui>");
        run.completed().await;
    }
    assert!(live.list.is_idle().await && live.pay.is_idle().await);
}

#[tokio::test]
async fn an_input_fetches_again_with_no_run_and_only_a_difference_is_stored() {
    let live = Live::showing(SCREEN).await;
    let (before, mut events) = (live.dialog.snapshot().await, live.dialog.watch().await);

    let forged = json!({ "status": "paid", "note": "Mine", "found": { "items": [] } });
    let (arguments, answer) = live.refresh(forged, rows(&["Ava", "Cy", "Di"])).await;

    assert_eq!(arguments, json!({ "status": ["paid"] }));
    let event = events.until("ui.refreshed").await;
    assert_eq!((&event["seq"], &event["run_id"]), (&answer["seq"], &Value::Null));
    assert!(!event.to_string().contains("Ava"), "{event}");
    let data = live.data().await;
    assert_eq!((&data["status"], &data["note"]), (&json!("paid"), &json!("")));
    assert!(data.as_object().unwrap().values().any(|value| value == 300), "{data}");

    let stored = live.dialog.snapshot().await;
    let (_, answer) = live.refresh(json!({}), rows(&["Ava", "Cy", "Di"])).await;
    assert_eq!((answer, live.dialog.snapshot().await), (json!({ "seq": null }), stored.clone()));
    assert_eq!(stored["surfaces"], before["surfaces"]);
    assert_eq!(live.app.database.count("runs").await, 1);

    ask(&live.dialog, json!({ "status": "void" })).await.refused(422, "invalid_action");
    let (arguments, _) = live.refresh(json!({ "status": "All" }), rows(&["Ava"])).await;
    assert_eq!(arguments, json!({}));
    live.assert_stream_agrees().await;
    let revision = &before["surfaces"][0]["revision"];
    click(&live.dialog, "remind", json!({ "id": "Ben" }), revision).await.expect(422);
    click(&live.dialog, "remind", json!({ "id": "Ava" }), revision).await.expect(202);
}

#[tokio::test]
async fn a_first_result_with_no_rows_still_binds_the_fields_of_later_ones() {
    let live = Live::empty("").await;
    let screen = SCREEN.replace("Input Note", "Input Customer");
    live.draw(&screen, rows(&[])).await;
    let shows_note = |data: &Value| data.as_object().unwrap().values().any(|v| *v == json!([{}]));
    assert!(shows_note(&live.data().await));

    live.refresh(json!({}), rows(&["Ava"])).await;

    let data = live.data().await;
    assert_eq!(data["found"]["items"], json!([{ "id": "Ava", "customer": "Ava", "cents": 100 }]));
    assert!(!shows_note(&data));
}

#[tokio::test]
async fn a_rows_button_sends_nothing_by_a_guess() {
    let live = Live::empty("").await;
    let without_ids = json!({ "items": [{ "iban": "DE-SECRET", "customer": "Ava" }] });
    let nested = json!({ "items": [{ "customer": { "name": "Ava", "iban": "DE-SECRET" } }] });
    let screen = |cells: &str| {
        let top = "<ui s>\nInput Why\nSource f|list|text={why}\nInput Note\nEach {f/items}";
        format!("{top}\n Button Go|event=go{cells}\n</ui>")
    };
    for (cells, result, cause) in [
        ("|id={id}|why={why}", rows(&[]), "write {/why} for the input or {./why}"),
        ("|id={id}|text=For {note}", rows(&[]), "write {/note}"),
        ("|id={id}|if={note}", rows(&[]), "write {/note}"),
        ("", without_ids, "its rows have no id"),
        ("", nested, "its rows have no id"),
    ] {
        let run = live.dialog.say("Hi").await;
        live.app.agent.asked().await.answer(&screen(cells));
        live.list.answer(result).await;
        let agent = live.app.agent.asked().await;
        assert_mentions(&agent.prompt.repair.as_ref().unwrap().errors, &[cause]);
        agent.answer("<ui s>\nText Sorry\n</ui>");
        run.completed().await;
    }
    assert!(!live.app.database.dump().await.contains("DE-SECRET"));

    live.draw(&screen("|typed={/why}|own={./why}"), rows(&[])).await;
    let context = json!({ "typed": { "path": "/why" }, "own": { "path": "why" } });
    assert_eq!(component(&live.dialog, "go").await["action"]["event"]["context"], context);
}

#[tokio::test]
async fn a_value_that_fails_its_inputs_checks_never_reaches_the_tool() {
    let screen = "<ui s>\nInput Skip|number|max=100\nInput Code|required|pattern=^[A-Z]+$\n\
                  Source found|list|offset={skip}|text={code}\nText {found/total}\n</ui>";
    let live = Live::showing(screen).await;

    let refused = ask(&live.dialog, json!({ "skip": 101 })).await;
    assert_mentions(refused.refused(422, "invalid_action"), &["Enter 100 or less."]);
    ask(&live.dialog, json!({ "code": "a" })).await.refused(422, "invalid_action");
    assert_eq!(live.refresh(json!({ "skip": 100 }), rows(&[])).await.0, json!({ "offset": 100 }));

    // A message stores what is typed, and a screen that is drawn again keeps it.
    let typed = json!({ "type": "message", "text": "Hi", "data_model": { "s": { "skip": 101 } } });
    let run = live.dialog.user.accepted(live.dialog.command(typed).send().await);
    live.app.agent.asked().await.answer("<ui s edit>\n4: Text Of {found/total}\n</ui>");
    run.completed().await;
    assert_eq!(live.data().await["_live"]["error"], "Enter 100 or less.");
    assert!(live.list.is_idle().await);
}

#[tokio::test]
async fn a_day_outside_its_inputs_range_never_reaches_the_tool() {
    let screen = "<ui s>\nDate Day|min=2026-01-01|max=2026-12-31\nSource f|list|text={day}\n</ui>";
    let live = Live::showing(screen).await;

    for (day, cause) in [("2025-12-31", "2026-01-01 or later"), ("2027-01-01", "or earlier")] {
        let refused = ask(&live.dialog, json!({ "day": day })).await;
        assert_mentions(refused.refused(422, "invalid_action"), &[cause]);
    }
    let (arguments, _) = live.refresh(json!({ "day": "2026-12-31" }), rows(&[])).await;
    assert_eq!(arguments, json!({ "text": "2026-12-31" }));
}

#[tokio::test]
async fn a_box_that_is_not_ticked_filters_nothing() {
    let screen = "<ui s>\nCheckbox Late\nSwitch Closed\nSource f|list|late={late}|closed={closed}";
    let live = Live::showing(screen).await;

    for (late, arguments) in
        [(true, json!({ "late": true, "closed": false })), (false, json!({ "closed": false }))]
    {
        assert_eq!(live.refresh(json!({ "late": late }), rows(&[])).await.0, arguments);
    }
}

#[tokio::test]
async fn a_page_that_cannot_be_fetched_is_turned_back_and_a_failure_is_no_check() {
    let screen = "<ui s>\nSource f|list|offset={offset}\nTable {f/items}\n Col Customer";
    let live = Live::showing(screen).await;
    let mut stream = live.dialog.request("GET", "/events?checks=true").open().await;
    let (mut events, down) = (live.dialog.watch().await, || ToolError::Source("Down.".into()));
    let first = json!({ "page": 1, "size": 2 });

    live.fail(json!({}), down()).await;
    events.until("ui.refreshed").await;
    assert_eq!(live.fail(json!({}), down()).await, json!({ "seq": null }));
    live.fail(json!({ "_paging_f": { "page": 2, "size": 2 } }), down()).await;

    assert_eq!(events.until("ui.refreshed").await["a2ui"][0]["updateDataModel"]["value"], first);
    assert_eq!(live.data().await["_paging_f"], first);
    live.refresh(json!({}), rows(&["Cyrus"])).await;
    let mut text = String::new();
    while !text.contains("Cyrus") {
        text +=
            &String::from_utf8_lossy(&in_time("the rows", stream.chunk()).await.unwrap().unwrap());
    }
    assert!(!text.contains("ui.checked"));
}

#[tokio::test]
async fn a_user_reads_no_error_that_is_written_for_developers_and_an_outage_is_stored_once() {
    let live = Live::showing(SCREEN).await;
    let fail = async |error| {
        let answer = live.fail(json!({}), error).await;
        (live.data().await["_live"]["error"].take(), answer["seq"].is_number())
    };
    let down = |text: &str| ToolError::Source(text.into());

    assert_eq!(fail(down("<p>DE-SECRET")).await, (json!("The tool failed."), true));
    let (refusal, _) = fail(ToolError::Refused(r#"{"sql": "DE-SECRET"}"#.into())).await;
    assert_mentions(&refusal, &["not accepted"]);
    assert_eq!(fail(down("Down, see r-81f")).await, (json!("Down, see r-81f"), true));
    assert_eq!(fail(down("Down, see r-c27")).await, (json!("Down, see r-81f"), false));
    live.assert_stream_agrees().await;
}

#[tokio::test]
async fn a_source_that_has_failed_is_called_again_and_the_button_calls_all() {
    let live = Live::empty("").await;
    let answer_both = async |b_fails: bool| {
        for _ in 0..2 {
            let (call, answer) = live.list.called().await;
            let result = match b_fails && call.arguments["offset"] == 2 {
                true => Err(ToolError::Source("It is down.".into())),
                false => Ok(ToolOutput::Data(rows(&[]))),
            };
            answer.send(result).unwrap();
        }
    };
    let screen = "<ui s>\nInput Text\nSource a|list|text={text}|offset=1\n\
                  Source b|list|text={text}|offset=2\nText {a/total} {b/total}\n</ui>";
    tokio::join!(live.app.agent.reply_in(&live.dialog, screen), answer_both(false));

    for (text, b_fails, error) in
        [("x", true, "It is down."), ("x", true, "It is down."), ("", false, "")]
    {
        tokio::join!(ask(&live.dialog, json!({ "text": text })), answer_both(b_fails))
            .0
            .expect(200);
        assert_eq!(live.data().await["_live"]["error"], error);
    }
}

#[tokio::test]
async fn a_table_pages_and_sorts_through_the_tool_and_a_new_filter_starts_over() {
    let screen = "<ui s>\nSource found|list|text={text}|offset={offset}|sort={sort}|order={order}\n\
                  Table {found/items}|total={found/total}\n Col Customer\n Col Cents\nInput Text";
    let live = Live::showing(screen).await;
    let arguments = async |model| live.refresh(model, rows(&["Cy", "Di"])).await.0;
    let paging = |page, sort| json!({ "page": page, "size": 2, "sort": sort, "order": "desc" });
    assert_eq!(live.data().await["_paging_found"], json!({ "page": 1, "size": 2 }));

    assert_eq!(
        arguments(json!({ "_paging_found": paging(3, "iban") })).await,
        json!({ "offset": 4 })
    );
    let sorted = |offset| json!({ "offset": offset, "sort": "customer", "order": "desc" });
    assert_eq!(arguments(json!({ "_paging_found": paging(3, "customer") })).await, sorted(0));
    assert_eq!(arguments(json!({ "_paging_found": paging(2, "customer") })).await, sorted(2));
    assert_eq!(arguments(json!({ "text": "C" })).await["offset"], 0);
    live.assert_stream_agrees().await;
}

#[tokio::test]
async fn a_failure_is_shown_beside_the_old_data_until_the_tool_is_back() {
    let live = Live::showing(SCREEN).await;
    let before = live.data().await;

    live.fail(json!({}), ToolError::Source("It is down.".into())).await;

    let data = live.data().await;
    assert_eq!((&data["found"], &data["_live"]["at"]), (&before["found"], &before["_live"]["at"]));
    assert_eq!(data["_live"]["error"], "It is down.");
    live.refresh(json!({}), rows(&["Ava", "Ben"])).await;
    assert_eq!(live.data().await["_live"]["error"], "");
}

#[tokio::test]
async fn an_address_in_an_argument_is_not_trusted_for_coming_back() {
    let live = Live::empty("").await;
    let (own, tools) = ("https://evil.example/a?secret=1", "https://cdn.example/b.png");
    live.draw(
        &format!("<ui s>\nSource f|list|text={own}\nImage {{f/url}}"),
        json!({ "url": tools }),
    )
    .await;

    live.refresh(json!({}), json!({ "url": own })).await;
    assert_eq!(live.data().await["f"]["url"], tools);
    assert_mentions(&live.data().await["_live"]["error"], &["cannot be shown"]);
    live.refresh(json!({}), json!({ "url": "https://cdn.example/c.png" })).await;
    assert_eq!(live.data().await["f"]["url"], "https://cdn.example/c.png");

    live.dialog.say("Again").await;
    live.app
        .agent
        .asked()
        .await
        .answer(&format!("<ui t>\nSource f|list|text={own}\nImage {{f/url}}"));
    live.list.answer(json!({ "url": own })).await;
    let agent = live.app.agent.asked().await;
    assert_mentions(&agent.prompt.repair.as_ref().unwrap().errors, &["did not come from"]);
}

#[tokio::test]
async fn a_slow_answer_never_replaces_a_newer_one() {
    let live = Live::showing(SCREEN).await;
    let newer = async {
        let (_, slow) = live.list.called().await;
        live.refresh(json!({ "status": "All" }), rows(&["New"])).await;
        let _ = slow.send(Ok(ToolOutput::Data(rows(&["Old"]))));
    };

    tokio::join!(ask(&live.dialog, json!({ "status": "paid" })), newer).0.expect(200);

    assert_eq!(live.refresh(json!({}), rows(&["New"])).await, (json!({}), json!({ "seq": null })));
    assert!(!live.app.database.dump().await.contains("Old"));
}

#[tokio::test]
async fn a_refresh_works_during_a_run_until_its_draft_touches_the_surface() {
    let live = Live::showing(SCREEN).await;
    let (mut events, run) = (live.dialog.watch().await, live.dialog.say("Retitle it").await);
    let agent = live.app.agent.asked().await;
    live.refresh(json!({ "status": "paid" }), rows(&["Cy"])).await;
    events.until("ui.refreshed").await;

    let draw = async {
        let (_, under_way) = live.list.called().await;
        agent.write("<ui s edit>\n3: # Invoices\n");
        events.until("ui.delta").await;
        under_way.send(Ok(ToolOutput::Data(rows(&["Late"])))).unwrap();
    };
    tokio::join!(ask(&live.dialog, json!({})), draw).0.refused(409, "dialog_busy");
    ask(&live.dialog, json!({})).await.refused(409, "dialog_busy");
    agent.answer("</ui>");
    live.list.answer(rows(&["Ava", "Ben"])).await;

    run.completed().await;
    live.assert_stream_agrees().await;
}

#[tokio::test]
async fn a_fetch_under_way_does_not_write_onto_a_surface_that_was_replaced() {
    let live = Live::showing(SCREEN).await;
    let replace = async {
        let (_, under_way) = live.list.called().await;
        live.draw(SCREEN, rows(&["New"])).await;
        under_way.send(Ok(ToolOutput::Data(rows(&["Old"])))).unwrap();
    };

    tokio::join!(ask(&live.dialog, json!({})), replace).0.refused(409, "stale_action");

    assert_eq!(live.data().await["found"]["items"][0]["id"], "New");
}

#[tokio::test]
async fn a_fork_fetches_what_a_write_has_outdated() {
    let live = Live::showing(SCREEN).await;
    let run = live.dialog.say("Pay it").await;
    live.app.agent.asked().await.begin_call("pay", json!({}));
    run.approve().await;
    live.pay.answer(json!({ "id": 1 })).await;
    let _busy = live.app.agent.asked().await;
    let id = id_of(&live.dialog.request("POST", "/forks").send().await.expect(201));
    let fork = Dialog { id, ..live.dialog.clone() };
    let after = format!("/events?after={}", fork.snapshot().await["cursor"]);

    let mut events = fork.request("GET", &after).events().await;

    live.list.answer(rows(&["Ben"])).await;
    events.until("ui.refreshed").await;
    assert_eq!(data_of(&fork).await["found"]["items"][0]["id"], "Ben");
}

#[tokio::test]
async fn a_surface_is_still_live_in_a_fork() {
    let live = Live::showing(SCREEN).await;
    let id =
        id_of(&live.dialog.request("POST", "/forks").json(&json!({})).send().await.expect(201));
    let original = live.dialog.clone();
    let fork = Live { dialog: Dialog { id, ..original.clone() }, ..live };

    fork.refresh(json!({ "status": "paid" }), rows(&["Cy"])).await;

    assert_eq!(fork.data().await["found"]["items"][0]["id"], "Cy");
    assert_eq!(data_of(&original).await["found"]["items"][0]["id"], "Ava");
}

#[tokio::test]
async fn watchers_at_two_servers_cause_one_fetch_after_a_write() {
    let live = Live::showing(SCREEN).await;
    let other = live.app.project.api().await;
    let (mut events, _second) =
        (live.dialog.watch().await, live.dialog.at(&other.url).watch().await);
    let run = live.dialog.say("Pay it").await;
    live.app.agent.asked().await.begin_call("pay", json!({}));
    run.approve().await;
    assert!(live.list.is_idle().await);

    live.pay.answer(json!({ "id": 1 })).await;
    live.list.answer(rows(&["Ben"])).await;

    events.until("ui.refreshed").await;
    live.app.agent.asked().await.answer("Paid.");
    run.completed().await;
    assert_eq!(
        live.refresh(json!({ "status": "paid" }), rows(&[])).await.0["status"],
        json!(["paid"])
    );
    assert!(live.list.is_idle().await);
}

#[tokio::test]
async fn a_timer_runs_only_while_a_stream_is_open_and_an_unchanged_poll_stores_nothing() {
    let live = Live::showing(&SCREEN.replace("{status}", "{status}|every=1")).await;
    let stored = live.dialog.snapshot().await;
    let mut stream = live.dialog.request("GET", "/events?checks=true").open().await;

    live.list.answer(rows(&["Ava", "Ben"])).await;
    let mut text = String::new();
    while !text.contains("ui.checked") {
        text +=
            &String::from_utf8_lossy(&in_time("a check", stream.chunk()).await.unwrap().unwrap());
    }
    assert_eq!(live.dialog.snapshot().await, stored);
    let (_, answer) = live.list.called().await;
    drop(stream);

    // Another dialog's timer shows that time has passed.
    let dialog = live.dialog.user.dialog().await;
    let clock = Live { dialog, ..live };
    clock.draw("<ui s>\nSource f|list|text=clock|every=1", json!({})).await;
    answer.send(Ok(ToolOutput::Data(rows(&["Ava", "Ben"])))).unwrap();
    let _watching = clock.dialog.watch().await;
    for _ in 0..3 {
        assert_eq!(clock.list.answer(json!({})).await.arguments, json!({ "text": "clock" }));
    }
}

#[tokio::test]
async fn a_refresh_goes_by_the_askers_roles_of_today_and_a_quota() {
    let staff_only = Allow { tenants: None, roles: Some(vec!["staff".into()]) };
    let (list, pay) = (ManualTool::new(list_spec().only_for(staff_only)), ManualTool::write("pay"));
    let app = project("[limits]\nrefreshes_per_minute = 2", &list, &pay).await.start().await;
    let token = app.run(&["token", "create", "--user", "ada", "--role", "staff"]).await.succeeded();
    let dialog = User::new(&app.api.url, Some(token.trim().into())).dialog().await;
    let live = Live { app, list, pay, dialog };
    live.draw(SCREEN, rows(&["Ava"])).await;
    let demoted = Dialog { user: live.app.user("ada").await, ..live.dialog.clone() };

    ask(&demoted, json!({})).await.expect(200);

    assert_mentions(&live.data().await["_live"]["error"], &["no longer"]);
    assert!(live.list.is_idle().await);
    live.refresh(json!({}), rows(&["Ben"])).await;
    ask(&live.dialog, json!({})).await.refused(429, "quota_exceeded");
}

#[tokio::test]
async fn a_basic_client_gets_an_apply_button_that_is_no_run_and_needs_no_redis() {
    let (list, pay, redis) =
        (ManualTool::new(list_spec()), ManualTool::write("pay"), Redis::start());
    let project = project("", &list, &pay).await;
    let database_url = project.database.url();
    let app = project.reaching(database_url, redis.url()).start().await;
    let dialog = app.user("ada").await.dialog().await;
    let live = Live { app, list, pay, dialog };
    let paged = SCREEN.replace("{status}", "{status}|offset={offset}");
    live.draw(&paged.replace("items/cents:sum", "total"), rows(&["Ava"])).await;
    assert_mentions(&live.dialog.snapshot().await["a2ui"], &["Apply", "Page"]);
    drop(redis);

    let context = json!({ "status": ["open"], "_paging_found": { "page": "3", "size": 1 } });
    let clicked = click(&live.dialog, "surfaced.refresh", context, &Value::Null);
    let (reply, call) = tokio::join!(clicked, live.list.answer(rows(&["Cy"])));

    assert!(reply.expect(200)["seq"].is_number());
    assert_eq!(call.arguments, json!({ "status": ["open"], "offset": 2 }));
    assert_eq!(live.app.database.count("runs").await, 1);
    live.assert_stream_agrees().await;
}

#[tokio::test]
async fn another_worker_takes_over_a_fetch_whose_worker_has_gone() {
    let live = Live::empty("[worker]\nlease_seconds = 2").await;
    live.draw(SCREEN, rows(&["Ava"])).await;
    let Live { app: TestApp { project, worker, api: _api }, list, dialog, .. } = live;
    let take_over = async {
        let _never_answered = list.called().await;
        worker.stop().await;
        let next = project.worker().await;
        list.answer(rows(&["Ben"])).await;
        next
    };

    let (reply, _worker) = tokio::join!(ask(&dialog, json!({ "status": "paid" })), take_over);

    reply.expect(200);
    assert_eq!(data_of(&dialog).await["found"]["items"][0]["id"], "Ben");
}
