//! `surfaced eval` on a file of cases.

use super::double::{Model, Wire, call, say};
use super::shop::Shop;
use super::stage::{Stage, TOOLS, each};
use crate::support::*;

const LAMPS: &str = "Two lamps.\n<ui lamps>\nInput Note|id=note\nTable {$1}\n Col Name|{name}\n \
                     Button Order|event=order|lamp={name}|note={note}\n</ui>";

const ORDERING: &str = r#"
[[answers]]
tool = "search"
result = [{ name = "Wren", since = 2026-03-01 }, { name = "Heron", since = 2026-04-01 }]

[[cases]]
name = "orders"
say = ["Lamps?", { click = "Order", with = { lamp = "Heron", Note = "A gift" } }, { approve = true }]
calls = ["search", { tool = "order", arguments = { lamp = "Heron" } }]
prose = ["order 41  is PLACED"]
never = ["Wren"]
answers = [{ tool = "order", json = '{"id": 41, "coupon": null}' }]
"#;

async fn project(model: &Model, shop: &Shop, cases: &str) -> Project {
    let agents = format!("[agents.shop]\n{}{TOOLS}", model.settings());
    Stage::project(&agents, shop).await.file("cases.toml", cases)
}

fn ordering() -> [super::double::Say; 4] {
    let order = call("order", json!({ "lamp": "Heron", "count": 1 }));
    [call("search", json!({})), say(LAMPS), order, say("Order **41** is placed.")]
}

fn report(finished: &Finished) -> Value {
    serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{}", finished.stderr))
}

#[tokio::test]
async fn a_case_clicks_and_approves_and_touches_nothing_real() {
    let (model, shop) = (Model::start(Wire::ChatCompletions).await, Shop::open().await);
    model.play(ordering());
    let saved_on_windows = format!("\u{feff}{}", ORDERING.replace('\n', "\r\n"));

    let finished =
        project(&model, &shop, &saved_on_windows).await.run(&["eval", "cases.toml"]).await;

    assert_mentions(finished.succeeded(), &["shop: 1 of 1 cases passed"]);
    assert_eq!(model.results_in(1).await[0]["data"][0]["since"], "2026-03-01");
    assert!(model.request(2).await.mentions("A gift"));
    assert_eq!(shop.all_calls().len(), 0);
}

#[tokio::test]
async fn each_kind_of_check_can_fail_and_says_why() {
    let (model, shop) = (Model::start(Wire::ChatCompletions).await, Shop::open().await);
    let cases = r#"
        [[cases]]
        name = "checks"
        say = ["Lamps?"]
        calls = [{ tool = "search", arguments = { query = "desk" } }]
        never_calls = ["search"]
        shows = ["Kestrel"]
        prose = ["Wren"]
        screen = ["Two lamps"]
        never = ["wren"]
        answers = [{ tool = "search", result = [{ name = "Wren" }] }]
        [[cases]]
        name = "unanswered <write>"
        say = ["Order", { approve = true }]
        [[cases]]
        name = "no button"
        say = ["Hi", { click = "Pay" }]
        [[cases]]
        name = "a real read"
        say = ["Lamps?"]
        calls = ["search"]
    "#;
    let (search, done) = (call("search", json!({ "query": "floor" })), say("Done."));
    let order = call("order", json!({ "lamp": "Wren" }));
    model.play([search.clone(), say(LAMPS), order, done.clone(), done.clone(), search, done]);
    let project = project(&model, &shop, cases).await;

    let arguments = ["eval", "cases.toml", "--jobs=1", "--json", "--junit=out.xml", "--user=ada"];
    let finished = project.run(&arguments).await;

    let report = report(&finished);
    let failures = |case: usize| &report["cases"][case]["trials"][0]["failures"];
    assert_eq!(
        *failures(0),
        json!([
            r#"it did not call search {"query":"desk"}; it called search {"query":"floor"}"#,
            r#"it called search {"query":"floor"}"#,
            r#""Kestrel" is not in the answer"#,
            r#""Wren" is not in the prose"#,
            r#""Two lamps" is not in the screen"#,
            r#""wren" is in the answer"#,
        ])
    );
    assert_eq!(*failures(1), json!([r#"the case has no answer for order {"lamp":"Wren"}"#]));
    assert_mentions(failures(2).to_string(), &["Pay", "to click"]);
    assert_eq!(each(&report["cases"], "passed"), json!([false, false, false, true]));
    let real = shop.all_calls();
    assert_eq!((real.len(), &*real[0].tool), (1, "search"));
    assert_mentions(&real[0].text, &["\"ada\""]);
    assert_eq!(finished.code, Some(1));
    let junit = std::fs::read_to_string(project.folder.join("out.xml")).unwrap();
    assert_mentions(junit, &[r#"failures="3""#, "unanswered &lt;write&gt;", "Kestrel"]);
}

/// A model that does what its instructions say.
async fn obey(model: &Model) {
    for number in 0.. {
        let is_told = model.request(number).await.mentions("Answer in German");
        model.then([say(if is_told { "Guten Tag." } else { "Good day." })]);
    }
}

#[tokio::test]
async fn a_case_fails_while_the_instructions_are_broken_and_the_comparison_shows_it() {
    let model = Model::start(Wire::ChatCompletions).await;
    let agent =
        |name| format!("[agents.{name}]\n{}instructions_file = '{name}.md'\n", model.settings());
    let config = format!("default_agent = 'new'\n{}{}", agent("old"), agent("new"));
    let project = Stage::project(&config, &Shop::open().await).await;
    project.write("cases.toml", "[[cases]]\nname = 'german'\nsay = ['Hi']\nshows = ['guten tag']");
    project.write("old.md", "Answer in German.");
    project.write("new.md", "Answer.");

    let check = async {
        let both = ["eval", "cases.toml", "--agent=old", "--agent=new", "--repeat=3", "--json"];
        let broken = project.run(&both).await;
        let report = report(&broken);
        assert_eq!(each(&report["cases"], "passes"), json!([3, 0]));
        assert_eq!(each(&report["summary"], "worse"), json!([0, 1]));
        project.write("broken.json", &broken.stdout);
        assert_mentions(broken.failed(), &["1 of 2 cases failed"]);

        project.write("new.md", "Answer in German.");
        let mended = project.run(&["eval", "cases.toml", "--against=broken.json"]).await;
        assert_mentions(mended.succeeded(), &["better than 0/3", "new: 1 of 1 cases passed"]);
    };
    tokio::select! { () = check => {}, () = obey(&model) => {} }
}

#[tokio::test]
async fn a_pass_rate_forgives_some_repeats() {
    let (model, shop) = (Model::start(Wire::ChatCompletions).await, Shop::open().await);
    let project =
        project(&model, &shop, "[[cases]]\nname = 'a'\nsay = ['Hi']\nshows = ['Yes']").await;
    for (rate, code) in [("--pass-rate=0.75", 0), ("--pass-rate=0.8", 1)] {
        model.play([say("Yes"), say("No"), say("Yes"), say("Yes")]);
        let finished = project.run(&["eval", "cases.toml", "--repeat=4", "--jobs=1", rate]).await;
        assert_mentions(&finished.stdout, &["3/4"]);
        assert_eq!(finished.code, Some(code));
    }
}

#[tokio::test]
async fn a_mistake_in_the_cases_is_named_before_any_model_is_asked() {
    let (model, shop) = (Model::start(Wire::ChatCompletions).await, Shop::open().await);
    let project = project(&model, &shop, "").await;
    for (keys, words) in [
        ("say = ['Hi']\nshow = ['a']", &["cases.toml", "line 4", "shows"][..]),
        ("say = ['Hi', { clik = 'Pay' }]", &["line 3", "clik"]),
        ("say = []", &["case `a`", "must begin with a message"]),
        ("say = ['Hi']\nshows = []", &["checks nothing"]),
        ("say = ['Hi']\nshows = ['a']\nanswers = [{ tool = 'read_result' }]", &["built in"]),
        ("say = ['Hi']\nnever = ['']", &["empty text"]),
        ("say = ['Hi']\nanswers = [{ tool = 'search', json = '{' }]", &["not JSON"]),
        ("say = ['Hi']\nnever_calls = ['ordr']", &["no tool `ordr`", "order"]),
    ] {
        project.write("cases.toml", format!("[[cases]]\nname = 'a'\n{keys}"));
        assert_mentions(project.run(&["eval", "cases.toml"]).await.failed(), words);
    }
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn a_stored_run_becomes_a_case_that_needs_no_real_tool() {
    let (model, shop) = (Model::start(Wire::ChatCompletions).await, Shop::open().await);
    let script = || {
        let form = "Which?\n<ui pick>\nButton Order it|event=order|lamp=Heron\n</ui>";
        let order = call("order", json!({ "lamp": "Heron", "coupon": null }));
        [call("search", json!({})), say(form), order, say("Ordered.\nThank you.")]
    };
    model.play(script());
    let stage = Stage::start(project(&model, &shop, "").await, shop).await;
    let dialog = stage.dialog("shop").await;
    dialog.say("Lamps, \"the best\"\nplease").await.completed().await;
    let snapshot = dialog.snapshot().await;
    let mut screen = surfaced::catalog::Sketch::default();
    let surfaces = surfaced::Surfaces::from_replay(snapshot["a2ui"].as_array().unwrap());
    screen.draw(&surfaced::catalog::Catalog::basic(), surfaces.get("pick").unwrap());
    let mut action = json!(screen.clicks().next().unwrap().1);
    action["timestamp"] = json!("2027-01-01T00:00:00Z");
    let click = dialog.command(json!({ "type": "action", "action": action }));
    let run = dialog.user.accepted(click.send().await);
    run.approve().await;
    run.completed().await;

    let rating = json!({ "rating": "down", "comment": "Too curt" });
    run.request("PUT", "/feedback").json(&rating).send().await.expect(200);

    let case = stage.project.run(&["runs", "case", &run.id]).await.succeeded();

    assert_mentions(&case, &["#   Too curt", r#"calls = ["order"]"#, "{ approve = true }"]);
    stage.project.write("cases.toml", case);
    model.play(script());
    let the_same = stage.project.run(&["eval", "cases.toml"]).await;
    assert_mentions(&the_same.stdout, &[r#""Ordered. Thank you." is in the answer"#]);
    model.play(script().into_iter().take(3).chain([say("Your Heron is on its way.")]));
    stage.project.run(&["eval", "cases.toml"]).await.succeeded();
    assert_eq!(model.results_in(3).await[0]["data"]["id"], 7);
    assert_eq!(stage.shop.all_calls().len(), 2);
}

#[tokio::test]
async fn a_case_sees_what_a_delegate_tries_and_answers_for_one_that_runs_elsewhere() {
    let (model, shop) = (Model::start(Wire::ChatCompletions).await, Shop::open().await);
    let elsewhere = Model::start(Wire::ChatCompletions).await;
    let agents = format!(
        "default_agent = 'shop'\n[agents.shop]\n{0}delegates = ['clerk', 'bank']\n\
         [agents.clerk]\n{0}{TOOLS}[agents.bank]\nadapter = 'ag-ui'\nbase_url = '{1}'\n",
        model.settings(),
        elsewhere.base_url
    );
    let cases = "[[cases]]\nname = 'a'\nsay = ['Go']\nnever_calls = ['order']\n\
                 answers = [{ tool = 'delegate', arguments = { agent = 'bank' }, result = 'Paid.' }]";
    let project = Stage::project(&agents, &shop).await.file("cases.toml", cases);
    let ask = |agent| call("delegate", json!({ "agent": agent, "task": "Do it" }));
    model.play([ask("bank"), ask("clerk"), call("order", json!({})), say("No."), say("Done.")]);

    let finished = project.run(&["eval", "cases.toml", "--json"]).await;

    assert_eq!(report(&finished)["cases"][0]["trials"][0]["failures"], json!(["it called order"]));
    assert_eq!(model.results_in(1).await[0]["data"]["text"], "Paid.");
    assert!(elsewhere.requests().is_empty());
}
