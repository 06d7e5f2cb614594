//! Replies as models really write them, and what is released while they are being written.

use serde_json::{Value, json};
use surfaced_catalog::*;

use crate::support::*;

fn greeting(words: &str) -> [Value; 2] {
    [create("s"), components("s", json!([text("root", words)]))]
}

fn check_file(text: &str) -> Result<Accepted, Rejection> {
    validate(Catalog::basic(), text, Limits::default(), UrlPolicy::default())
}

#[test]
fn every_way_of_wrapping_the_messages_gives_the_same_turn() {
    let words = r#"Sizes: [S, M, ] {,} </a2ui-json> ``` \" é 💡"#;
    let messages = greeting(words);
    let [first, second] = &messages;
    let (list, lines) = (json!(messages), format!("{first}\n{second}"));
    for wrapped in [
        format!("<a2ui-json>{list}</a2ui-json>"),
        format!("<a2ui-json>\n{list:#}\n</a2ui-json>").replace('\n', "\r\n"),
        format!("<a2ui-json>{first}</a2ui-json>\n<a2ui-json>[{second}]</a2ui-json>"),
        format!("<a2ui-json>\n{lines}\n</a2ui-json>"),
        format!("<a2ui-json>\n```json\n{list}\n```\n</a2ui-json>"),
        format!("```xml\n<a2ui-json>{list}</a2ui-json>\n```"),
        format!("```json\n{list:#}\n```"),
        format!("```\n{lines}\n```"),
        format!("{list:#}"),
        lines.clone(),
        format!("<a2ui-json>[{first}, {second},\n]</a2ui-json>"),
        format!("<a2ui-json>{}</a2ui-json>", list.to_string().replace("\"}]}}", "\",} , ] ,},}")),
        format!("<a2ui-json>{}</a2ui-json>", list.to_string().replace("v0.9.1", "v0.9")),
    ] {
        let reply = format!("\u{feff} Before.\n{wrapped}\nAfter.\n\n");
        let accepted = Dialog::new().reply(&reply).unwrap_or_else(|e| panic!("{reply}\n{e}"));
        assert_eq!(
            (&*accepted.text, &*accepted.a2ui),
            ("Before.\n\nAfter.", &messages[..]),
            "{reply}"
        );
    }
}

#[test]
fn the_order_of_keys_does_not_matter() {
    let late = json!({"updateComponents": {"components": [text("root", "Hi")], "surfaceId": "s"}, "version": "v0.9"});
    assert_eq!(Dialog::new().send(&[create("s"), late]).unwrap().a2ui, greeting("Hi"));
}

#[test]
fn prose_stays_prose_to_the_byte() {
    for prose in [
        "",
        "Only words.\n\n  Indented, 1 < 2, <b>bold</b>, [a link](/x), {braces} and a last [",
        r#"Your config is {"version": "1.2", "name": "lamp"} or [{"id": 1}]."#,
        "```json\n{\"version\": \"v0.9\", \"stable\": false}\n```\nand\n```rust\nlet a = [1];\n```",
        r#"I write `<a2ui-json>` around `{"deleteSurface": {}}`."#,
        "Ends with two ``",
    ] {
        let accepted = Dialog::new().reply(prose).unwrap();
        assert_eq!((&*accepted.text, accepted.a2ui.len()), (prose, 0));
    }
}

#[test]
fn a_code_listing_just_before_a_block_keeps_its_closing_fence() {
    let listing = "```sh\nls\n```";
    let reply = format!("{listing}\n{}", block(&greeting("Hi")));
    assert_eq!(Dialog::new().reply(&reply).unwrap().text, listing);
}

#[test]
fn a_reply_that_is_cut_off_anywhere_in_a_block_is_invalid_json() {
    let list = json!(greeting("Hi"));
    for (whole, told_from) in [
        (format!("<a2ui-json>{list}</a2ui-json>"), "<a2ui"),
        (format!("```json\n{list}\n```"), "```json\n[{\"version\":\"v0.9"),
        (list.to_string(), "[{\"version\":\"v0.9"),
    ] {
        for end in told_from.len()..whole.len() {
            let rejection = refused(Dialog::new().reply(&whole[..end]), &[]);
            assert_eq!(rejection.kind, RejectionKind::InvalidJson, "{}", &whole[..end]);
        }
    }
}

#[test]
fn broken_json_is_quoted_where_it_breaks() {
    let valid = block(&greeting("Hi"));
    for (reply, expected) in [
        (
            valid.replace(r#""Text","#, r#""Text" "#),
            r#"(expected `,` or `}`) at the end of: {"id":"root","component":"Text" ""#,
        ),
        (valid.replace("}]}}]", "}]}]"), "broken JSON"),
        (valid.replace("}]}}]", "}]"), "2 brackets open"),
        (valid.replace("]</", "</"), "a list has no ]"),
        (valid.replace("[{\"id", "[,{\"id"), "broken JSON"),
        (valid.replace("}]}}", r#"}],"surfaceId":"t"}}"#), "the same key twice"),
        (valid.replace("}]}}", r#"}],"components":[{"id":"x"}]}}"#), "the same key twice"),
        ("<a2ui-json> </a2ui-json>".to_owned(), "a block is empty"),
        ("<a2ui-json>// a lamp\n[]</a2ui-json>".to_owned(), "holds \"/\""),
    ] {
        let rejection = refused(Dialog::new().reply(&reply), &[expected]);
        assert_eq!(rejection.kind, RejectionKind::InvalidJson);
        assert!(rejection.repair_prompt().contains("its JSON is broken"));
    }
}

#[test]
fn messages_of_another_protocol_version_are_refused_not_shown_as_prose() {
    refused(
        Dialog::new().reply(r#"[{"beginRendering": {"surfaceId": "s"}}]"#),
        &["exactly one of"],
    );
    refused(
        Dialog::new().reply(&create("s").to_string().replace("v0.9.1", "1.0")),
        &["\"v0.9.1\""],
    );
}

#[test]
fn each_component_is_released_with_its_closing_brace() {
    let list = json!([column("root", json!(["a", "b"])), text("a", "One"), text("b", "Two")]);
    let reply = block(&[create("s"), components("s", list.clone())]);
    let mut draft = Dialog::new().draft();
    let mut released = Vec::new();
    for (at, chunk) in reply.split_inclusive(|_| true).enumerate() {
        for message in ui(&draft.feed(chunk)).iter().skip_while(|message| **message == create("s"))
        {
            let component = &message["updateComponents"]["components"][0];
            assert!(reply[..=at].ends_with(&component.to_string()));
            released.push(component.clone());
        }
    }
    assert_eq!(json!(released), list);
    assert_eq!(draft.finish().unwrap().pieces, []);
}

#[test]
fn components_that_one_chunk_completes_travel_together() {
    let list = [column("root", json!(["a", "b"])), text("a", "One"), text("b", "Two")];
    let reply = block(&[create("s"), components("s", json!(list))]);
    let (early, late) = reply.split_at(reply.find("Two").unwrap());
    let (pieces, _) = Dialog::new().read([early, late]);
    assert_eq!(
        ui(&pieces),
        [create("s"), components("s", json!(list[..2])), components("s", json!(list[2..]))]
    );
}

#[test]
fn a_parent_and_child_that_swap_places_are_held_back_until_the_cycle_is_gone() {
    let mut dialog = Dialog::new();
    let before =
        json!([column("root", json!(["a"])), column("a", json!(["b"])), column("b", json!([]))]);
    dialog.show(before, json!({})).unwrap();
    let swap = components(
        "s",
        json!([column("b", json!(["a"])), column("a", json!([])), column("root", json!(["b"]))]),
    );
    let reply = block(std::slice::from_ref(&swap));
    let (pieces, verdict) = dialog.read(reply.split_inclusive(|_| true));
    assert_eq!((ui(&pieces), verdict.is_ok()), (vec![swap], true));
}

#[test]
fn after_a_fault_nothing_more_is_released_and_all_faults_come_in_one_round() {
    let list = json!([
        column("root", json!(["title", "buy", "photo", "icon", "gone"])),
        {"id": "title", "component": "Text", "text": "Lamps", "variant": "title"},
        {"id": "buy", "component": "Button", "text": "Buy", "action": {"event": {"name": "buy"}}},
        image("photo", bound("/photo")),
        {"id": "icon", "component": "Icon", "name": "lamp"},
    ]);
    let reply = block(&[
        create("s"),
        components("s", list),
        set("s", "/photo", json!("https://made.up/a.png")),
    ]);
    let (pieces, verdict) = Dialog::new().read(reply.split_inclusive(|_| true));
    assert_eq!(ui(&pieces).len(), 2);

    let rejection = refused(
        verdict,
        &[
            r#"surface "s", component "title", at /components/1/variant: "title" is not one of ["h1","h2","#,
            r#"component "buy", at /components/2: unknown property "text"; allowed: child, action,"#,
            r#""child" is missing; expected the id of a component"#,
            r#"component "icon", at /components/4/name: found "lamp"; expected "accountCircle"|"add"|"#,
            r#"component "photo": its /url shows the data at "/photo", where the URL "https://made.up/a.png""#,
            r#"component "root": its child "gone" is never defined"#,
        ],
    );
    assert_eq!(
        (rejection.kind, rejection.to_string().lines().count()),
        (RejectionKind::InvalidA2ui, 6)
    );
    let prompt = rejection.repair_prompt();
    assert!(prompt.contains("discarded whole") && prompt.contains("Send the whole reply again"));
    assert!(rejection.problems.iter().all(|problem| prompt.contains(&problem.to_string())));
}

#[test]
fn a_file_may_be_a_reply_a_list_lines_or_an_official_example() {
    let messages = greeting("Hi");
    for file in [
        format!("Hello. {}", block(&messages)),
        format!("\u{feff}{:#}", json!(messages)),
        format!("{}\r\n{}\r\n", messages[0], messages[1]),
        json!({"name": "Greeting", "messages": messages}).to_string(),
    ] {
        assert_eq!(check_file(&file).unwrap().a2ui, messages, "{file}");
    }
    assert_eq!(check_file("[1] is a footnote.").unwrap().text, "[1] is a footnote.");
}

#[test]
fn a_file_that_is_meant_as_json_never_passes_as_prose() {
    for file in [
        "",
        "[",
        "{'version': 'v0.9'}",
        r#"{"messages": [{"#,
        r#"{"name": "x"}"#,
        "[{}]",
        "[1]",
        "null",
    ] {
        refused(check_file(file), &[]);
    }
}
