//! What an agent is shown.

use surfaced::Role;

use crate::support::*;

#[tokio::test]
async fn history_stays_within_its_budget_and_the_stable_part_never_changes() {
    let app = TestApp::new("[limits]\nhistory_bytes = 2000").await;
    let dialog = app.user("ada").await.dialog().await;
    let mut prompts = Vec::new();

    for turn in 10..30 {
        let run = dialog.say(&format!("Question {turn} {}", "q".repeat(200))).await;
        let agent = app.agent.asked().await;
        prompts.push(agent.prompt.clone());
        agent.answer(&format!("Answer {turn} {}", "a".repeat(200)));
        run.completed().await;
    }

    let size = |turn: usize| prompts[turn].history.iter().map(|p| p.text.len()).sum::<usize>();
    assert!((1000..=2000).contains(&size(19)));
    assert_eq!(size(19), size(9));
    let history = &prompts[19].history;
    assert_eq!(history[0].role, Role::User);
    assert!(history.last().unwrap().text.starts_with("Answer 28"));
    assert!(prompts.iter().all(|prompt| prompt.system == prompts[0].system));
}

#[tokio::test]
async fn task_state_is_set_by_the_api_or_by_a_run_that_completes() {
    let app = TestApp::new("task_state = true").await;
    let dialog = app.user("ada").await.dialog().await;
    let set = || dialog.request("PUT", "/state").json(&json!({ "budget": 50 })).send();
    set().await.expect(200);

    for (completes, budget) in [(false, 50), (true, 80)] {
        let run = dialog.say("Raise it").await;
        let agent = app.agent.asked().await;
        assert_mentions(&agent.prompt.request, &[r#"{"budget":50}"#]);
        agent.call("update_task_state", json!({ "state": { "budget": 80 } })).await;
        set().await.refused(409, "dialog_busy");
        if !completes {
            run.cancel().await;
        }
        agent.answer("Done");
        run.ended().await;

        assert_eq!(dialog.get("/state").await, json!({ "budget": budget }));
    }
}

#[tokio::test]
async fn each_agent_has_its_own_instructions_and_tools() {
    let config = "default_agent = 'sales'
        [agents.sales]\nadapter = 'manual'\ninstructions_file = 'sales.md'\ntools = ['look']
        [agents.support]\nadapter = 'manual'\ninstructions_file = 'support.md'";
    let project = Project::new(config).await.tool(ManualTool::read("look"));
    let app =
        project.file("sales.md", "Sell lamps.").file("support.md", "Mend lamps.").start().await;
    let ada = app.user("ada").await;

    for (body, instructions, has_tools) in
        [(json!({}), "Sell lamps.", true), (json!({ "agent": "support" }), "Mend lamps.", false)]
    {
        ada.dialog_with(body).await.say("Hi").await;
        let agent = app.agent.asked().await;
        assert!(agent.prompt.system.ends_with(instructions));
        assert_eq!(agent.tools.offers().iter().any(|tool| tool.name == "look"), has_tools);
    }
}

#[tokio::test]
async fn one_long_message_does_not_push_out_the_rest() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    let paste: String = (0..3000)
        .map(|_| uuid::Uuid::now_v7().to_string() + &rand::random::<u64>().to_string())
        .collect();
    for text in ["My name is Ada", &paste] {
        let run = dialog.say(text).await;
        app.agent.asked().await.answer("Noted");
        run.completed().await;
    }

    dialog.say("Who am I?").await;

    assert_eq!(app.agent.asked().await.prompt.history[0].text, "My name is Ada");
}

#[tokio::test]
async fn nothing_is_cut_while_there_is_room() {
    let app = TestApp::new("").await;
    let dialog = app.user("ada").await.dialog().await;
    let contract = "The tenant keeps the lamps clean. ".repeat(2000) + "Pets are not allowed.";
    let run = dialog.say(&contract).await;
    app.agent.asked().await.answer("I have read it.");
    run.completed().await;
    for _ in 0..45 {
        app.agent.reply_in(&dialog, "Yes.").await;
    }

    dialog.say("What does the last clause say?").await;

    let history = app.agent.asked().await.prompt.history.clone();
    assert_eq!((history.len(), &history[0].text), (92, &contract));
}

#[tokio::test]
async fn turns_that_are_left_out_are_named_and_searched_for_the_users_words() {
    let app = TestApp::new("[limits]\nhistory_bytes = 300").await;
    let dialog = app.user("ada").await.dialog().await;
    let run = dialog.say("My locker is number 4711").await;
    app.agent.asked().await.answer("Noted.");
    run.completed().await;
    for _ in 0..6 {
        app.agent.reply_in(&dialog, &"Lamps glow. ".repeat(6)).await;
    }

    dialog.say("Which is my LOCKER?").await;

    let prompt = app.agent.asked().await.prompt.clone();
    assert!(!format!("{:?}", prompt.history).contains("4711"));
    assert_mentions(&prompt.request, &["Turns 1 to ", "left out", "number 4711"]);
}
