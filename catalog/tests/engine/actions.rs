//! What a client can and cannot claim that a user did.

use serde_json::{Value, json};
use surfaced_catalog::*;

use crate::catalogs::{common, extended};
use crate::support::*;

pub fn button(id: &str, context: Value) -> Value {
    json!({"id": id, "component": "Button", "child": "label", "action": {"event": {"name": "go", "context": context}}})
}

pub fn click(dialog: &Dialog, source: &str, context: Value) -> Result<(), ActionError> {
    let action = json!({"name": "go", "surfaceId": "s", "sourceComponentId": source, "timestamp": "2030-01-01T00:00:00Z", "context": context});
    check_action(&dialog.catalog, dialog.surface(), &serde_json::from_value(action).unwrap())
        .map(drop)
}

fn edit(dialog: &mut Dialog, model: Value) -> Result<Vec<Value>, ActionError> {
    let mut surface = dialog.surface().clone();
    let messages = apply_edits(&dialog.catalog, &mut surface, &model, &dialog.limits);
    assert!(messages.is_ok() || surface == *dialog.surface());
    dialog.surfaces.insert(surface);
    messages
}

fn check(call: &str, args: Value) -> Value {
    json!([{"condition": {"call": call, "args": args}, "message": format!("Fails {call}")}])
}

/// Each lamp has a quantity and a button.
fn shop() -> Dialog {
    let list = json!([
        rows("root", "row", "/lamps"),
        column("row", json!(["count", "buy"])),
        {"id": "count", "component": "Slider", "min": 1, "max": 9, "value": bound("count")},
        button("buy", json!({"id": bound("id"), "price": bound("price"), "count": bound("count"), "shop": "north", "note": bound("/none")})),
        button("orphan", json!({})),
        text("label", "Buy"),
    ]);
    let mut dialog = Dialog::new();
    dialog.show(list, json!({"lamps": [{"id": "a", "price": 40.0, "count": 1}, {"id": "b", "price": 90, "count": 1}]})).unwrap();
    dialog
}

fn form() -> Dialog {
    let options = json!([{"label": "Warm", "value": "warm"}, {"label": "Cool", "value": "cool"}]);
    let mut send = button("send", json!({"form": bound("/form")}));
    send["checks"] = json!([{"condition": bound("/form/agreed"), "message": "Agree first"}]);
    let list = json!([
        column("root", json!(["email", "agreed", "light", "photo", "preview", "send", "cancel"])),
        {"id": "email", "component": "TextField", "label": "", "value": bound("/form/email"), "checks": check("email", json!({"value": bound("/form/email")}))},
        {"id": "agreed", "component": "CheckBox", "label": "", "value": bound("/form/agreed")},
        {"id": "light", "component": "ChoicePicker", "options": options, "value": bound("/form/light")},
        {"id": "photo", "component": "TextField", "label": "", "value": bound("/photo")},
        {"id": "orphan", "component": "Slider", "max": 99, "value": bound("/form/price")},
        image("preview", bound("/photo")),
        send,
        button("cancel", json!({})),
        text("label", "Go"),
    ]);
    let mut dialog = Dialog::new();
    dialog.show(list, json!({"form": {"price": 40, "email": "", "agreed": false}})).unwrap();
    dialog
}

fn with(mut value: Value, key: &str, field: Value) -> Value {
    value[key] = field;
    value
}

#[test]
fn a_click_in_any_row_is_accepted_with_what_the_user_set() {
    click(&shop(), "buy", json!({"id": "a", "price": 40, "count": 1, "shop": "north"})).unwrap();
    click(
        &shop(),
        "buy",
        json!({"id": "b", "price": 90, "count": 9, "shop": "north", "note": null}),
    )
    .unwrap();
}

#[test]
fn a_client_cannot_alter_a_price_an_id_or_a_literal() {
    let (shop, honest) = (shop(), json!({"id": "b", "price": 90, "count": 1, "shop": "north"}));
    for (key, forged) in [
        ("price", json!(1)),
        ("price", json!(40)),
        ("price", json!("90")),
        ("price", Value::Null),
        ("id", json!("c")),
        ("shop", json!("south")),
        ("note", json!("free of charge")),
        ("count", json!(-3)),
        ("count", json!({"price": 0})),
    ] {
        assert_eq!(
            click(&shop, "buy", with(honest.clone(), key, forged)),
            Err(ActionError::Altered(key.into()))
        );
    }
    refused(
        click(&shop, "buy", with(honest, "discount", json!(100))),
        &["\"discount\"", "declares only"],
    );
}

#[test]
fn only_a_component_on_screen_can_send_and_only_its_own_event() {
    let mut shop = shop();
    refused(click(&shop, "orphan", json!({})), &["does not show", "orphan"]);
    refused(click(&shop, "label", json!({})), &["has no event \"go\""]);
    shop.send(&[set("s", "/lamps", json!([]))]).unwrap();
    refused(click(&shop, "buy", json!({})), &["does not show"]);
}

#[test]
fn in_a_bound_object_only_the_editable_parts_may_differ() {
    let (form, filled) = (
        form(),
        json!({"price": 40, "email": "ada@example.com", "agreed": true, "light": ["cool"]}),
    );
    click(&form, "send", json!({"form": filled})).unwrap();
    for (key, forged) in [
        ("price", json!(1)),
        ("admin", json!(true)),
        ("light", json!(["gold"])),
        ("agreed", json!("yes")),
    ] {
        refused(
            click(&form, "send", json!({"form": with(filled.clone(), key, forged)})),
            &["\"form\" is not what"],
        );
    }
    refused(
        click(&form, "send", json!({"form": {"email": "ada@example.com", "agreed": true}})),
        &["is not what"],
    );
}

#[test]
fn checks_run_again_on_the_values_that_an_action_carries() {
    let form = form();
    let send = |email, agreed| {
        click(&form, "send", json!({"form": {"price": 40, "email": email, "agreed": agreed}}))
    };
    refused(send("ada", true), &["\"email\" fails: Fails email"]);
    refused(send("ada@example.com", false), &["Agree first"]);
    click(&form, "cancel", json!({})).unwrap();
}

#[test]
fn a_check_on_an_input_that_the_action_does_not_carry_is_left_to_the_client() {
    let mut dialog = Dialog::new();
    let checked = |id, path| {
        with(button(id, json!({})), "checks", check("required", json!({"value": bound(path)})))
    };
    let list = json!([
        column("root", json!(["name", "typed", "fixed"])),
        {"id": "name", "component": "TextField", "label": "", "value": bound("/name")},
        checked("typed", "/name"),
        checked("fixed", "/stock"),
        text("label", "Go"),
    ]);
    dialog.show(list, json!({"name": "", "stock": []})).unwrap();
    click(&dialog, "typed", json!({})).unwrap();
    refused(click(&dialog, "fixed", json!({})), &["Fails required"]);
}

#[test]
fn a_computed_context_value_must_be_what_the_data_gives() {
    let mut dialog = Dialog::new();
    let context = json!({"sku": format_string("lamp-${/id}"), "pair": [bound("/id"), "x"]});
    dialog.show(json!([button("root", context), text("label", "")]), json!({"id": 7})).unwrap();
    click(&dialog, "root", json!({"sku": "lamp-7", "pair": [7, "x"]})).unwrap();
    refused(click(&dialog, "root", json!({"sku": "lamp-8", "pair": [7, "x"]})), &["\"sku\""]);
    refused(click(&dialog, "root", json!({"sku": "lamp-7", "pair": [8, "x"]})), &["\"pair\""]);
}

#[test]
fn a_context_may_not_hold_a_formatted_value_that_a_client_could_alter_unnoticed() {
    let price =
        json!({"call": "formatCurrency", "args": {"value": bound("/price"), "currency": "EUR"}});
    let show = |value: &Value| {
        let list = json!([button("root", json!({"price": value})), text("label", price.clone())]);
        Dialog::new().show(list, json!({"price": 40, "format": "${/price}"}))
    };
    for value in [
        price.clone(),
        format_string("${formatNumber(value: ${/price})} EUR"),
        json!({"call": "formatString", "args": {"value": bound("/format")}}),
    ] {
        refused(show(&value), &["/action/event/context/price", "bind the raw value"]);
    }
    show(&bound("/price")).unwrap();
}

#[test]
fn of_rows_that_send_the_same_action_one_must_pass_its_checks() {
    let mut row = button("row", json!({"name": bound("name")}));
    row["checks"] = json!([{"condition": bound("stocked"), "message": "Sold out"}]);
    let lamps = [("Arc", false), ("Arc", true), ("Bell", false)]
        .map(|(name, stocked)| json!({"name": name, "stocked": stocked}));
    let mut dialog = Dialog::new();
    let list = json!([rows("root", "row", "/lamps"), row, text("label", "Buy")]);
    dialog.show(list, json!({"lamps": lamps})).unwrap();
    click(&dialog, "row", json!({"name": "Arc"})).unwrap();
    refused(click(&dialog, "row", json!({"name": "Bell"})), &["Sold out"]);
}

#[test]
fn only_what_the_user_can_edit_is_taken_from_a_client() {
    let mut shop = shop();
    let model = json!({"lamps": [{"price": 1, "count": 1}, {"price": 1, "count": 3}, {"count": 5}], "admin": true});
    assert_eq!(edit(&mut shop, model.clone()).unwrap(), [set("s", "/lamps/1/count", json!(3))]);
    let stored = json!({"lamps": [{"id": "a", "price": 40.0, "count": 1}, {"id": "b", "price": 90, "count": 3}]});
    assert_eq!(*shop.surface().data(), stored);
    assert!(edit(&mut shop, model).unwrap().is_empty());
}

#[test]
fn a_half_filled_form_is_stored_and_a_url_that_the_user_typed_keeps_working() {
    let mut form = form();
    let photo = "https://mine.example/me.png";
    assert_eq!(
        edit(&mut form, json!({"form": {"email": "ada@"}, "photo": photo})).unwrap().len(),
        2
    );
    form.send(&[components("s", json!([image("preview", photo)]))]).unwrap();
}

#[test]
fn edits_that_are_unsafe_or_too_large_change_nothing() {
    let mut form = form();
    form.limits.data_bytes = 200;
    refused(
        edit(&mut form, json!({"form": {"agreed": true}, "photo": "javascript:alert(1)"})),
        &["https://"],
    );
    refused(edit(&mut form, json!({"form": {"email": "a".repeat(300)}})), &["exceed 200 bytes"]);
    refused(edit(&mut form, json!({"form": {"email": {"a": 1}}})), &["/form/email", "cannot give"]);
}

#[test]
fn a_custom_input_is_editable_where_its_schema_says_so() {
    let stars = with(common("DynamicNumber"), "x-editable", json!(true));
    let catalog = extended(
        json!({"properties": {"stars": stars, "outOf": common("DynamicNumber"), "onRate": common("Action")}}),
    );
    let mut dialog = Dialog::with_catalog(catalog.unwrap());
    let event = json!({"event": {"name": "go", "context": {"stars": bound("/stars"), "top": bound("/top")}}});
    let rating = json!({"id": "root", "component": "Custom", "stars": bound("/stars"), "outOf": bound("/top"), "onRate": event});
    dialog.show(json!([rating]), json!({"stars": 0, "top": 5})).unwrap();

    assert_eq!(
        edit(&mut dialog, json!({"stars": 4, "top": 9})).unwrap(),
        [set("s", "/stars", json!(4))]
    );
    click(&dialog, "root", json!({"stars": 4, "top": 5})).unwrap();
    refused(click(&dialog, "root", json!({"stars": 4, "top": 9})), &["\"top\""]);
}

#[test]
fn a_client_message_holds_an_action_or_an_error_report() {
    let read = serde_json::from_value::<ClientMessage>;
    let error = json!({"code": "VALIDATION_FAILED", "surfaceId": "s", "message": "No", "path": "/components/0"});
    let Ok(ClientMessage::Error(report)) = read(json!({"version": "v0.9", "error": error})) else {
        panic!()
    };
    assert_eq!(json!(report), error);
    refused(read(json!({"version": "1.0", "error": error})), &["version"]);
    refused(read(json!({"version": "v0.9.1"})), &["exactly one"]);
    refused(read(json!({"version": "v0.9.1", "action": {"name": "go"}})), &["surfaceId"]);
}

fn with_button(context: Value, more: Value, data: Value) -> Dialog {
    let mut dialog = Dialog::new();
    let list = json!([
        column("root", json!(["go", "more"])),
        button("go", context),
        text("label", "Go"),
        more
    ]);
    dialog.show(list, data).unwrap();
    dialog
}

fn field(path: &str) -> Value {
    json!({"id": "more", "component": "TextField", "label": "More", "value": bound(path)})
}

#[test]
fn the_known_parts_of_a_formatted_value_cannot_be_altered() {
    let line =
        json!({"call": "formatString", "args": {"value": "${/price} x ${/count} of ${/ids}"}});
    let dialog =
        with_button(json!({"line": line}), field("/count"), json!({"price": 100, "ids": [1, 2]}));
    let sent = |line| click(&dialog, "go", json!({"line": line})).is_ok();
    assert_eq!(
        ["100 x 2 of [1,2]", "1 x 2 of [1,2]", "100 x 2 of [9]"].map(sent),
        [true, false, false]
    );
}

#[test]
fn a_long_id_cannot_become_its_neighbour() {
    let id = 1_234_567_890_123_456_789_u64;
    let dialog = with_button(json!({"id": bound("/id")}), field("/note"), json!({"id": id}));
    assert_eq!(
        [id, id + 11].map(|id| click(&dialog, "go", json!({"id": id})).is_ok()),
        [true, false]
    );
}

#[test]
fn only_what_comes_straight_from_an_input_counts_as_typed() {
    let glued = json!({"call": "formatString", "args": {"value": "${/a}${/b}"}});
    let context = json!({"glued": glued, "note": bound("/note")});
    let dialog = with_button(context, field("/note"), json!({"a": "https:/", "b": "/x.example"}));
    let action = json!({"name": "go", "surfaceId": "s", "sourceComponentId": "go", "timestamp": "",
                        "context": {"glued": "https://x.example", "note": "Mine"}});
    let typed =
        check_action(&dialog.catalog, dialog.surface(), &serde_json::from_value(action).unwrap());
    assert_eq!(typed.unwrap(), ["Mine"]);
}

#[test]
fn a_picker_of_one_choice_takes_one() {
    refused(edit(&mut form(), json!({"form": {"light": ["warm", "cool"]}})), &["cannot give"]);
}

#[test]
fn typed_markup_that_a_preview_would_draw_is_left_out_and_blocks_nothing() {
    let mut dialog = Dialog::new();
    let preview = json!({"id": "preview", "component": "Text", "text": bound("/note")});
    dialog
        .show(
            json!([column("root", json!(["more", "preview"])), field("/note"), preview]),
            json!({}),
        )
        .unwrap();
    assert_eq!(edit(&mut dialog, json!({"note": "Use <img src=a.png> here"})), Ok(Vec::new()));
}
