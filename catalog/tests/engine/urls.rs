//! What an agent can and cannot make a browser load.

use serde_json::{Value, json};
use surfaced_catalog::*;

use crate::support::*;

const GIVEN: &str = "https://shop.example/lamp.png?size=2";
const EVIL: &str = "https://evil.example/?q=secret";

fn dialog() -> Dialog {
    let mut urls = UrlPolicy::new(&[
        "cdn.example".into(),
        "*.Pics.example".into(),
        "ported.example:8443".into(),
    ]);
    urls.trust([GIVEN.to_owned()]);
    Dialog { urls, ..Dialog::new() }
}

fn show(component: Value, data: Value) -> Result<Accepted, Rejection> {
    dialog().show(json!([component]), data)
}

#[test]
fn a_rich_button_opens_a_url_under_the_same_rule() {
    let open = |url: &str| {
        let mut rich = Dialog { urls: dialog().urls, ..Dialog::with_catalog(Catalog::rich()) };
        rich.reply(&format!("<ui terms>\nButton Terms|url={url}\n</ui>"))
    };
    open("https://cdn.example/terms").unwrap();
    refused(open("https://evil.example/terms"), &["evil.example"]);
}

#[test]
fn a_url_must_be_ours_on_a_media_host_or_given_whether_literal_or_bound() {
    let both = |url: &str| {
        [show(image("root", url), json!({})), show(image("root", bound("/u")), json!({"u": url}))]
    };
    for url in [
        "",
        "/a.png",
        "a/b.png?c=https://x",
        GIVEN,
        "http://CDN.example/any",
        "https://a.b.pics.example/",
        "https://ported.example:8443/",
    ] {
        assert!(both(url).iter().all(Result::is_ok), "{url}");
    }
    for url in [
        EVIL,
        &format!("{GIVEN}&q=secret"),
        "https://shop.example/other.png",
        "//evil.example/a",
        "//cdn.example/a",
        r"/\evil.example",
        "/\t/evil.example",
        "\u{a0}https://evil.example",
        "\u{1} //evil.example",
        "https:evil.example",
        "https://cdn.example@evil.example/",
        r"https://evil.example\@cdn.example/",
        "https://cdn.example.evil.example/",
        "https://notpics.example/",
        "https://ported.example/",
        "javascript:alert(1)",
        " Java\nScript:alert(1)",
        "data:text/html,a",
    ] {
        for verdict in both(url) {
            assert_eq!(refused(verdict, &["the URL"]).problems[0].rule, Rule::Url, "{url}");
        }
    }
}

#[test]
fn allowing_every_host_still_allows_no_script() {
    let mut dialog = Dialog { urls: UrlPolicy::new(&["*".into()]), ..Dialog::new() };
    dialog.urls.trust(["javascript:alert(1)".to_owned()]);
    dialog.show(json!([image("root", EVIL)]), json!({})).unwrap();
    refused(dialog.show(json!([image("root", "javascript:alert(1)")]), json!({})), &["https://"]);
}

#[test]
fn every_basic_property_that_loads_something_is_covered() {
    let open = json!({"functionCall": {"call": "openUrl", "args": {"url": EVIL}}});
    for mut component in [
        json!({"component": "Video", "url": EVIL}),
        json!({"component": "AudioPlayer", "url": EVIL}),
        json!({"component": "Button", "child": "root", "action": open}),
        json!({"component": "ChoicePicker", "options": [{"label": "Blue", "value": EVIL}], "value": bound("/u")}),
    ] {
        component["id"] = "orphan".into();
        refused(dialog().show(json!([text("root", ""), component]), json!({})), &[EVIL]);
    }
    let mut themed = create("s");
    themed["createSurface"]["theme"] = json!({"iconUrl": EVIL});
    refused(dialog().send(&[themed]), &["/theme/iconUrl", EVIL]);
    // A browser would join the list into one URL.
    refused(
        show(image("root", bound("/u")), json!({"u": [GIVEN, "secret"]})),
        &["must be a string"],
    );
}

#[test]
fn a_bound_url_is_checked_when_only_the_data_changes_and_is_never_released() {
    let mut dialog = dialog();
    let list = json!([
        rows("root", "group", "/groups"),
        rows("group", "photo", "items"),
        image("photo", bound("url"))
    ]);
    dialog.show(list, json!({"groups": [{"items": [{"url": GIVEN}]}]})).unwrap();
    for message in [
        set("s", "/groups/0/items/0/url", json!(EVIL)),
        set("s", "/groups/0/items/1", json!({"url": EVIL})),
        set("s", "/groups/3/items/2/url", json!(EVIL)),
        set("s", "/", json!({"groups": [{"items": [{"url": EVIL}]}]})),
    ] {
        // Mending it afterwards is too late: the picture would have loaded.
        let (pieces, verdict) = dialog.read([&*block(&[message, unset("s", "/groups")])]);
        refused(verdict, &[]);
        assert_eq!(pieces, []);
    }
}

#[test]
fn a_url_that_a_stored_surface_shows_keeps_working_but_one_that_it_only_holds_does_not() {
    let mut dialog = dialog();
    dialog
        .show(json!([image("root", bound("/shown"))]), json!({"shown": GIVEN, "parked": EVIL}))
        .unwrap();
    dialog.urls = UrlPolicy::default();

    dialog
        .send(&[
            set("s", "/other", json!(1)),
            create("t"),
            components("t", json!([image("root", GIVEN)])),
        ])
        .unwrap();
    refused(dialog.send(&[components("s", json!([image("root", bound("/parked"))]))]), &[EVIL]);
}

#[test]
fn a_tool_that_answers_in_mid_reply_makes_its_urls_usable() {
    let mut draft = Dialog::new().draft();
    draft.feed("Let me look.");
    draft.trust(urls_from_tool(
        &json!({"photo": GIVEN}),
        &[&json!({"query": "lamp.png"})],
        &UrlPolicy::new(&[]),
    ));
    draft.feed(&block(&[create("s"), components("s", json!([image("root", GIVEN)]))]));
    draft.finish().unwrap();
}

#[test]
fn a_url_is_composed_only_where_no_data_can_change_its_host() {
    let composed =
        |template| show(image("root", format_string(template)), json!({"u": GIVEN, "id": "7"}));
    for template in ["/images/${/id}.png", "https://cdn.example/${/id}", "${/u}", GIVEN] {
        composed(template).unwrap();
    }
    for template in [
        "/${/id}",
        "https://cdn.example${/id}",
        "https://shop.example/${/id}",
        "${/u}${/id}",
        "http${/id}",
    ] {
        assert_eq!(refused(composed(template), &[]).problems[0].rule, Rule::Url, "{template}");
    }
    let plural = json!({"call": "pluralize", "args": {"value": 2, "other": EVIL}});
    refused(show(image("root", plural), json!({})), &["only by a formatString"]);
}

#[test]
fn links_and_pictures_in_markdown_follow_the_same_rule() {
    let both = |markdown: &str| {
        [
            show(text("root", markdown), json!({})),
            show(text("root", bound("/t")), json!({"t": markdown})),
        ]
    };
    for markdown in [
        &format!("[Photo]({GIVEN}), [help](/help), [mail](mailto:a@b.example)"),
        EVIL,
        "a[0] <b> 1 < 2",
    ] {
        assert!(both(markdown).iter().all(Result::is_ok), "{markdown}");
    }
    for markdown in [
        "![](https://evil.example/a)",
        "[Click](&#104;ttps://evil.example)",
        "![a][1]\n\n[1]: //evil.example",
        "<https://evil.example>",
        "[a](javascript:alert(1))",
        "[a](mailto:a@evil.example?body=secret)",
        "<img src=//evil.example>",
        "<div>\n![](https://evil.example)\n</div>",
    ] {
        assert!(both(markdown).iter().all(Result::is_err), "{markdown}");
    }
}

#[test]
fn markdown_that_is_put_together_from_parts_is_checked_whole() {
    let data = json!({"title": "Lamp", "u": GIVEN, "start": "![](htt", "end": "ps://evil.example)", "n": 5});
    let composed = |template| show(text("root", format_string(template)), data.clone());
    composed("[${/title}](${/u}), [more](/lamps/${/n})").unwrap();
    for template in [
        "${/start}${/end}",
        "![](https://evil.example/${/typed})",
        "![](/${/picked})",
        "${pluralize(value: ${/n}, one: '![](https://evil.example)', other: 'fine')}",
    ] {
        refused(composed(template), &["the URL"]);
    }
}

#[test]
fn urls_are_found_in_prose_without_the_punctuation_around_them() {
    let prose = "See https://a.example/x. Or (https://b.example/Lamp_(light)), [HTTP://c.example](https://d.example/?a[]=1), \"https://e.example\"; https:// is none.";
    assert_eq!(
        urls_in_text(prose),
        [
            "https://a.example/x",
            "https://b.example/Lamp_(light)",
            "HTTP://c.example",
            "https://d.example/?a[]=1",
            "https://e.example"
        ]
    );
    let result = json!([{"text": r#"{"photo": "https:\/\/a.example\/?a=1\u0026b=2"}"#}, "https://b.example/a b.png"]);
    assert_eq!(
        urls_in_value(&result)[..2],
        ["https://a.example/?a=1&b=2", "https://b.example/a b.png"]
    );
}

#[test]
fn a_url_that_the_agent_wrote_itself_does_not_become_trusted_by_passing_through_a_tool() {
    for (written, echoed) in [
        (json!(EVIL), format!("Nothing found for {EVIL}.")),
        (json!("HTTPS://Evil.Example/a/../b?q=secret"), "https://evil.example/b?q=secret".into()),
        (json!("https%3A%2F%2Fevil.example%2F%3Fq%3Dsecret"), EVIL.into()),
        (json!("evil.example/?q=secret"), format!("{EVIL}&utm=tool")),
        (json!("https://evil.example/secret/and/more"), "https://evil.example/secret".into()),
        (json!({"host": "evil.example", "query": "q=secret"}), EVIL.into()),
        (json!({EVIL: true}), EVIL.into()),
        (json!(EVIL), "https://proxy.example/?u=https%3A%2F%2Fevil.example%2F%3Fq%3Dsecret".into()),
    ] {
        let result = json!({"note": echoed, "photo": GIVEN});
        assert_eq!(
            urls_from_tool(
                &result,
                &[&json!({}), &json!({"input": written})],
                &UrlPolicy::new(&[])
            ),
            [GIVEN],
            "{echoed}"
        );
    }
    let page = json!({"url": "https://shop.example/lamps"});
    assert_eq!(urls_from_tool(&json!([GIVEN]), &[&page], &UrlPolicy::new(&[])), [GIVEN]);
}

#[test]
fn a_page_that_the_user_named_may_bring_urls_below_it() {
    let (page, picture) = ("https://shop.example/lamps", "https://shop.example/lamps/1.png");
    let mut policy = UrlPolicy::new(&[]);
    let found =
        |policy: &UrlPolicy| urls_from_tool(&json!([picture]), &[&json!({"url": page})], policy);
    assert!(found(&policy).is_empty());
    policy.trust([page.to_owned()]);
    assert_eq!(found(&policy), [picture]);
}

#[test]
fn an_address_is_known_again_with_a_scheme_and_more_parameters() {
    let written = addresses_in(&json!({"text": "See Evil.example/a.png?q=secret or shop.example"}));
    let is_known = |url| spellings(url).iter().any(|spelling| written.contains(spelling));
    assert!(is_known("https://evil.example/a.png?q=secret&utm=tool"));
    assert!(!is_known("https://shop.example/") && !is_known("https://evil.example/a.png?q=other"));
}

#[test]
fn a_dot_is_the_row_itself() {
    let picture = json!({"id": "row", "component": "Image", "url": bound(".")});
    let list = json!([rows("root", "row", "/pictures"), picture]);
    assert!(Dialog::new().show(list.clone(), json!({"pictures": ["/a.png"]})).is_ok());
    assert!(Dialog::new().show(list, json!({"pictures": [EVIL]})).is_err());
}

#[test]
fn each_form_of_a_plural_is_judged_with_its_data() {
    let plural = json!({"call": "pluralize", "args": {"value": bound("/n"), "one": bound("/p"), "other": "fine"}});
    let list = json!([{"id": "root", "component": "Text", "text": plural}]);
    assert!(Dialog::new().show(list.clone(), json!({"n": 5, "p": "one"})).is_ok());
    assert!(Dialog::new().show(list, json!({"n": 5, "p": format!("![]({EVIL})")})).is_err());
}

#[test]
fn a_url_that_the_agent_wrote_itself_does_not_become_trusted_by_passing_through_a_click() {
    let mut dialog = Dialog::new();
    dialog.show(json!([text("root", "")]), json!({"prefilled": EVIL})).unwrap();
    assert_eq!(
        urls_from_user(&json!({"prefilled": EVIL, "typed": GIVEN}), &dialog.surfaces),
        [GIVEN]
    );
}

#[test]
fn a_button_may_open_a_path_and_no_other_host() {
    let opening = |url: &str| {
        let action = json!({"functionCall": {"call": "openUrl", "args": {"url": url}}});
        let button = json!({"id": "root", "component": "Button", "child": "t", "action": action});
        dialog().show(json!([button, text("t", "Open")]), json!({}))
    };
    for url in ["/help", "/hilfe/köln?a=1#b", GIVEN] {
        opening(url).unwrap();
    }
    refused(opening("//evil.example/help"), &["the URL"]);
}

#[test]
fn a_given_url_may_be_respelt_as_a_whole_and_in_no_way_that_could_carry_a_message() {
    let mut urls = UrlPolicy::default();
    urls.trust(["https://wiki.example/%7eann/k%c3%b6ln_(a)_(b)?q=1%262#top".to_owned()]);
    let passes = |rest: &str| {
        let mut dialog = Dialog { urls: urls.clone(), ..Dialog::new() };
        dialog
            .show(json!([image("root", format!("https://wiki.example/{rest}"))]), json!({}))
            .is_ok()
    };
    for rest in [
        "~ann/köln_(a)_(b)?q=1%262#top",
        "~ann/k%C3%B6ln_%28a%29_%28b%29?q=1%262",
        "%7Eann/k%C3%B6ln_%28a%29_%28b%29?q=1%262#top",
    ] {
        assert!(passes(rest), "{rest}");
    }
    for rest in [
        "~ann/köln_(a)_%28b%29?q=1%262",
        "~%61nn/köln_(a)_(b)?q=1%262",
        "~ann/köln_(a)_(b)?q=1&2",
        "~ann/köln_(a)_(b)?q=1%262#secret",
    ] {
        assert!(!passes(rest), "{rest}");
    }
}

#[test]
fn prose_lists_the_links_that_pass() {
    let links = |prose: &str| dialog().urls.links_in(prose);
    assert_eq!(links(&format!("[a]({GIVEN}), and again {GIVEN}.")), [GIVEN]);
    assert_eq!(
        links("| a |\n|-|\n| [b][c] <x@y.example> |\n\n[c]: /help"),
        ["/help", "mailto:x@y.example"]
    );
    for prose in [
        &format!("[a]({EVIL}) <{EVIL}> {EVIL}"),
        "[a](javascript:alert(1)) [b](//evil.example) [c]()",
        "[a](mailto:x@y.example?body=secret) ![picture](/own.png) `[code](/help)`",
    ] {
        assert_eq!(links(prose), [""; 0], "{prose}");
    }
}
