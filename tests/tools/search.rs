//! An agent with many tools searches for them.

use surfaced::{Tool, ToolOutput, ToolSpec};

use crate::adapters::double::*;
use crate::support::*;

/// Sixty reads, `list_invoices`, a write, and one that only staff may call.
fn with_many_tools(mut project: Project) -> Project {
    let object = json!({ "type": "object", "properties": { "n": { "type": "integer" } } });
    let read = |name: &str, words: &str| ToolSpec::read(name, words, object.clone());
    let staff = serde_json::from_value(json!({ "roles": ["staff"] })).unwrap();
    let specs =
        (0..60).map(|n| read(&format!("report_{n}"), "Lists the rows of a report.")).chain([
            read("list_invoices", "Lists what customers owe."),
            read("invoice_secrets", "Lists each invoice's margin.").only_for(staff),
            ToolSpec::write("refund", "Pays an invoice back.", object.clone())
                .checked_by_schema(json!({})),
        ]);
    let mut names = Vec::new();
    for spec in specs {
        let tool = FnTool(spec, |call: surfaced::ToolCall| ToolOutput::data(call.arguments));
        names.push(tool.spec().name);
        project = project.tool(tool);
    }
    let config = std::fs::read_to_string(project.folder.join("surfaced.toml")).unwrap();
    project.file("surfaced.toml", format!("{config}\ntools = {names:?}"))
}

#[tokio::test]
async fn a_model_finds_a_tool_and_its_call_is_checked_and_approved_like_any_other() {
    let model = Model::start(Wire::ChatCompletions).await;
    let agent =
        format!("[agents.a]\nadapter = 'openai'\nmodel = 'm'\nbase_url = '{}'", model.base_url);
    let app = with_many_tools(Project::new(&agent).await).start().await;
    let through = |name: &str, arguments| json!({ "name": name, "arguments": arguments });
    model.play([
        call("find_tools", json!({ "query": "list my invoice" })),
        call("call_tool", through("list_invoices", json!("{\"n\": \"2\"}")))
            .call("call_tool", through("list_invoices", json!({ "n": "two" })))
            .call("call_tool", through("invoice_secrets", json!({}))),
        call("call_tool", through("refund", json!({ "n": 7, "intent": "As asked" }))),
        say("Done."),
    ]);

    let run = app.user("ada").await.generate("Refund").await;
    let approval = run.approval().await;
    run.approve().await;
    let steps = run.completed().await["steps"].take();

    let first = model.request(0).await;
    assert!(first.mentions("list_invoices") && !first.mentions("what customers owe"));
    let results = model.results_in(2).await;
    let best = &results[0]["data"]["tools"][0];
    assert_eq!(best["name"], "list_invoices");
    assert_eq!(best["input_schema"]["properties"]["n"]["type"], "integer");
    assert!(!model.request(1).await.mentions("invoice_secrets"));
    assert_eq!(results[1]["data"], json!({ "n": 2 }));
    assert_mentions(&results[2], &["do not fit the schema"]);
    assert_mentions(&results[3], &["There is no tool `invoice_secrets`"]);
    assert_eq!(
        (&approval["title"], &approval["intent"]),
        (&json!("Refund (N: 7)"), &json!("As asked"))
    );
    assert_eq!((&steps[4]["tool"], &steps[4]["status"]), (&json!("refund"), &json!("verified")));
}

#[tokio::test]
async fn a_program_is_offered_every_tool_unless_it_asks_to_search() {
    for (setting, searches) in [("", false), ("tool_search = true", true)] {
        let app = with_many_tools(Project::with_manual_agent(setting).await).start().await;
        app.user("ada").await.generate("Hello").await;

        let tools = app.agent.asked().await.tools.clone();

        let offers = |name: &str| tools.offers().iter().any(|offer| offer.name == name);
        assert_eq!((offers("find_tools"), offers("refund")), (searches, !searches));
        assert!(tools.is_write("refund", &json!({})));
        assert_eq!(tools.is_write("call_tool", &json!({ "name": "refund" })), searches);
    }
}
