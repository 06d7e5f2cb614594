//! Agents and tools that only some tenants and roles may use.

use surfaced::{Allow, Tool, ToolOutput};

use crate::support::*;

pub async fn with_role(app: &TestApp, tenant: &str, role: &str) -> User {
    let create = ["token", "create", "--user", "ada", "--tenant", tenant, "--role", role];
    User::new(&app.api.url, Some(app.run(&create).await.succeeded().trim().into()))
}

fn for_staff(tool: ManualTool) -> ManualTool {
    ManualTool::new(
        tool.spec().only_for(Allow { tenants: None, roles: Some(vec!["staff".into()]) }),
    )
}

#[tokio::test]
async fn an_agent_does_not_exist_for_those_whom_its_rule_leaves_out() {
    let config = "default_agent = 'open'\n[agents.open]\nadapter = 'manual'\n\
                  [agents.payroll]\nadapter = 'manual'\n\
                  allow = { tenants = ['acme'], roles = ['staff', 'admin'] }";
    let app = Project::new(config).await.start().await;
    let staff = with_role(&app, "acme", "staff").await;
    let dialog = staff.dialog_with(json!({ "agent": "payroll" })).await;
    assert_mentions(staff.get("/v1/agents").await.text, &["payroll"]);

    let demoted = with_role(&app, "acme", "guest").await;
    for user in [&demoted, &with_role(&app, "other", "staff").await] {
        assert!(!user.get("/v1/agents").await.expect(200).to_string().contains("payroll"));
        user.get("/v1/agents/payroll/catalogs").await.refused(404, "not_found");
        user.post("/v1/dialogs", json!({ "agent": "payroll" })).await.expect(422);
        user.post("/v1/generations", json!({ "agent": "payroll", "text": "Hi" })).await.expect(422);
    }

    let after_demotion = Dialog { user: demoted, ..dialog.clone() };
    after_demotion.message("Hi").send().await.refused(403, "forbidden");
    app.agent.reply_in(&dialog, "Hello.").await;
}

#[tokio::test]
async fn a_tool_is_neither_offered_nor_run_for_those_whom_its_rule_leaves_out() {
    let salaries = for_staff(ManualTool::read("salaries"));
    let tenant = FnTool::read("tenant", |call| Ok(ToolOutput::Data(json!(call.owner.tenant))));
    let project = Project::with_manual_agent("tools = ['salaries', 'tenant']").await;
    let app = project.tool(salaries.clone()).tool(tenant).start().await;

    with_role(&app, "acme", "guest").await.generate("Hi").await;
    let turn = app.agent.asked().await;
    assert!(turn.tools.offers().iter().all(|offer| offer.name != "salaries"));
    assert!(turn.call("salaries", json!({})).await.is_error);
    assert!(salaries.is_idle().await);
    assert_eq!(turn.call("tenant", json!({ "tenant": "other" })).await.json["data"], "acme");

    with_role(&app, "acme", "staff").await.generate("Hi").await;
    let turn = app.agent.asked().await;
    let (told, _) = tokio::join!(turn.call("salaries", json!({})), salaries.answer(json!([1])));
    assert_eq!(told.json["data"], json!([1]));
}

#[tokio::test]
async fn a_write_does_not_run_if_its_role_was_lost_before_the_approval() {
    let refund = for_staff(ManualTool::write("refund"));
    let app =
        Project::with_manual_agent("tools = ['refund']").await.tool(refund.clone()).start().await;
    let run = with_role(&app, "acme", "staff").await.generate("Refund it").await;
    app.agent.asked().await.begin_call("refund", json!({}));

    Run { user: with_role(&app, "acme", "guest").await, ..run.clone() }.approve().await;

    app.agent.asked().await.answer("I may not.");
    assert_eq!(run.completed().await["steps"][0]["status"], "failed");
    assert!(refund.is_idle().await);
}
