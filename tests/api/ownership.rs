//! An id is an address, never a permission. The routes come from the OpenAPI document, so a new
//! one is covered as soon as it exists.

use crate::support::*;

/// The method, path and description of each operation but the Agent Cards, which are public.
fn operations() -> Vec<(String, String, Value)> {
    let document = json!(surfaced::openapi());
    let paths = document["paths"].as_object().unwrap().iter();
    let of_path = |(path, item): (&String, &Value)| -> Vec<_> {
        let methods = item.as_object().unwrap().iter();
        methods
            .map(|(method, about)| (method.to_uppercase(), path.clone(), about.clone()))
            .collect()
    };
    paths.filter(|(path, _)| !path.ends_with("/agent-card.json")).flat_map(of_path).collect()
}

/// One body that each operation would take from the owner.
fn body_for(operation: &Value) -> Option<Value> {
    let schema = operation.pointer("/requestBody/content/application~1json/schema/$ref")?;
    Some(match schema.as_str().unwrap().rsplit('/').next().unwrap() {
        "Command" => json!({ "type": "message", "text": "Hi" }),
        "RenameDialog" => json!({ "title": "Mine" }),
        "NewSchedule" => json!({ "text": "Hi", "at": "2999-01-01T00:00:00Z" }),
        "NewNode" => json!({ "kind": "outside", "name": "bot" }),
        "Post" => json!({ "content": "Hi" }),
        "GiveFeedback" => json!({ "rating": "up" }),
        "Decide" => json!({ "decision": "approve" }),
        "ErrorReport" => json!({ "error": { "code": "X", "surfaceId": "s", "message": "m" } }),
        _ => json!({}),
    })
}

#[tokio::test]
async fn every_route_refuses_strangers() {
    let order = ManualTool::write("order");
    let agent = "tools = ['order']\nbuiltins = ['memory', 'files', 'schedules', 'spaces']";
    let app = Project::with_manual_agent(agent).await.tool(order.clone()).start().await;
    let ada = app.user("acme/ada").await;
    let dialog = ada.dialog().await;
    let run = dialog.say("Order it").await;
    let agent = app.agent.asked().await;
    let memory = agent.call("remember", json!({ "text": "Mine" })).await.json["data"].take();
    agent.begin_call("order", json!({}));
    let approval = run.approval().await;
    dialog.upload("a.txt", "Mine").await.expect(200);
    let make = async |path: String, body| id_of(&ada.post(&path, body).await.expect(201));
    let later = json!({ "text": "Hi", "at": "2999-01-01T00:00:00Z" });
    let schedule = make(format!("/v1/dialogs/{}/schedules", dialog.id), later).await;
    let space = make("/v1/spaces".into(), json!({ "name": "Mine" })).await;
    let node =
        make(format!("/v1/spaces/{space}/nodes"), json!({ "kind": "outside", "name": "n" })).await;
    ada.post(&format!("/v1/spaces/{space}/messages"), json!({ "content": 1 })).await.expect(201);
    let before = dialog.snapshot().await;

    let others = [app.user("acme/bob").await, app.user("other/ada").await];
    let unknown = [None, Some("srf_wrong".into())].map(|token| User::new(&app.api.url, token));
    let mut owned_routes = 0;
    for (method, template, operation) in operations() {
        let path = template
            .replace("/dialogs/{id}", &format!("/dialogs/{}", dialog.id))
            .replace("/runs/{id}", &format!("/runs/{}", run.id))
            .replace("{approval_id}", approval["id"].as_str().unwrap())
            .replace("/memories/{id}", &format!("/memories/{}", id_of(&memory)))
            .replace("/spaces/{id}", &format!("/spaces/{space}"))
            .replace("{schedule_id}", &schedule)
            .replace("{node_id}", &node)
            .replace("{surface_id}", "s")
            .replace("{account}", "tools.order")
            .replace("{seq}", "1")
            .replace("{file}", "a.txt")
            .replace("{name}", "assistant");
        assert!(!path.contains('{'), "this test has no value for {template}");
        let send = |user: &User| match body_for(&operation) {
            Some(body) => user.request(&method, &path).json(&body).send(),
            None => user.request(&method, &path).send(),
        };
        for user in &unknown {
            send(user).await.refused(401, "unauthenticated");
        }
        if template.contains("{id}") {
            owned_routes += 1;
            for user in &others {
                send(user).await.refused(404, "not_found");
            }
        }
    }

    assert!(owned_routes >= 30);
    for user in &others {
        assert_eq!(user.get("/v1/dialogs").await.expect(200)["items"], json!([]));
    }
    assert_eq!(dialog.snapshot().await, before);
    assert!(order.is_idle().await);
}

#[tokio::test]
async fn an_approval_cannot_be_decided_through_a_run_of_ones_own() {
    let project = Project::with_manual_agent("tools = ['order']").await;
    let app = project.tool(ManualTool::write("order")).start().await;
    let adas = app.user("ada").await.generate("Order it").await;
    app.agent.asked().await.begin_call("order", json!({}));
    let approval = adas.approval().await;

    let bobs = app.user("bob").await.generate("Hi").await;

    bobs.decide(&approval, json!({ "decision": "approve" })).await.refused(404, "not_found");
    assert_eq!(adas.read().await["status"], "waiting_approval");
}

#[tokio::test]
async fn the_document_describes_errors_sign_in_and_events() {
    let app = TestApp::new("").await;
    let nobody = User::new(&app.api.url, None);

    let document = nobody.get("/openapi.json").await.expect(200);

    assert_eq!(document["components"]["securitySchemes"]["bearer"]["scheme"], "bearer");
    assert_mentions(&document["components"]["schemas"], &["draft.discarded", "dialog_busy"]);
    for (_, path, operation) in operations() {
        let refusal = &operation["responses"]["401"]["content"]["application/problem+json"];
        assert_eq!(refusal["schema"]["$ref"], "#/components/schemas/Problem", "{path}");
    }
    for reference in document.to_string().split(r#""$ref":"#).skip(1) {
        let pointer = reference.split('"').nth(1).unwrap().trim_start_matches('#');
        assert!(document.pointer(pointer).is_some(), "{pointer} is not in the document");
    }
    assert_mentions(nobody.get("/docs/").await.text, &["swagger-ui"]);
}
