use super::*;

const FORM: &str = "Form\n Input Full name|required|min=2\n Input Guests|number|min=1|max=9\n \
    Input Mail|email\n Select Room|value=single\n  Single|Double\n Checks Extras\n  Cot|Desk\n \
    Checkbox Terms|required\n Button Book|primary|hotel=7\n Button Cancel";

fn checked(dialog: &Dialog, mut action: Action, changes: Value) -> Result<Value, ActionError> {
    action.context.extend(changes.as_object().unwrap().clone());
    check_action(&dialog.catalog, dialog.surface(), &action)?;
    dialog.surface().read_action(&mut action);
    Ok(action.context.into())
}

#[test]
fn a_forms_primary_button_carries_typed_fields_and_is_held_to_their_checks() {
    for mut dialog in [Dialog::new(), rich()] {
        dialog.write(FORM);
        let good = json!({"full_name": "Ada", "guests": "2", "room": "Double", "terms": true});
        let send = |changes: Value| {
            let mut all = good.clone();
            all.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
            checked(&dialog, dialog.click("Book"), all)
        };

        assert_eq!(
            send(json!({})).unwrap(),
            json!({
                "full_name": "Ada", "guests": 2, "mail": "", "room": "Double", "extras": [], "terms": true, "hotel": 7,
            })
        );
        refused(send(json!({"full_name": ""})), &["This is required."]);
        refused(send(json!({"full_name": "A"})), &["at least 2 characters"]);
        refused(send(json!({"guests": "10"})), &["9 or less"]);
        refused(send(json!({"mail": "ada"})), &["email address"]);
        refused(send(json!({"terms": false})), &["This is required."]);
        refused(send(json!({"room": "Suite"})), &["room"]);
        refused(send(json!({"extras": ["Pool"]})), &["extras"]);
        refused(send(json!({"hotel": 8})), &["hotel"]);
        assert_eq!(checked(&dialog, dialog.click("Cancel"), json!({})).unwrap(), json!({}));
    }
}

#[test]
fn without_a_form_only_a_primary_button_with_no_named_event_carries_its_cards_fields() {
    let mut dialog = Dialog::new();
    dialog.write(
        "Input Other\nCard\n Radio Kind|value=desk\n  Desk lamp|Small|value=desk\n  Floor lamp\n \
         Checks Extras|min=2|max=2\n  a|b|c\n Button Add|primary\n Button Save\n Button Buy|primary|event=buy",
    );
    let sent = ["Add", "Save", "Buy"].map(|label| json!(dialog.click(label).context));
    assert_eq!(sent, [json!({"kind": "desk", "extras": []}), json!({}), json!({})]);
    let pick = |extras| checked(&dialog, dialog.click("Add"), json!({"extras": extras}));
    pick(json!(["a", "c"])).unwrap();
    refused(pick(json!(["a"])), &["Choose at least 2."]);
    refused(pick(json!(["a", "b", "c"])), &["Choose at most 2."]);
}

#[test]
fn an_input_in_a_row_changes_a_field_only_if_it_names_that_field() {
    let mut dialog = Dialog::new().after_step(json!([{"price": 5, "count": 1}]));
    dialog.write(
        "Each {$2}\n Input Price|number\n Input Count|number|min=1|value={count}\n \
         Button Buy|price={price}|count={count}",
    );
    assert_eq!(dialog.words(), "Price / Count / Buy");
    let sent = checked(&dialog, dialog.click("Buy"), json!({"count": "2"}));
    assert_eq!(sent.unwrap(), json!({"price": 5, "count": 2}));
    refused(checked(&dialog, dialog.click("Buy"), json!({"price": "1"})), &["price"]);
}

#[test]
fn a_password_stays_one_however_it_is_spelt_and_is_cleared_when_its_input_changes() {
    for kind in ["password", "Password", "type=password"] {
        let mut dialog = Dialog::new();
        dialog.write(&format!("Form\n Input P|{kind}\n Button Erase|danger\n Button No|quiet"));
        assert_eq!(dialog.all("TextField")[0]["variant"], "obscured");
        assert_eq!(json!(dialog.click("Erase").context), json!({"p": ""}));
        assert!(dialog.edit("2:  Input P").a2ui.contains(&unset("s", "/_password_p")));
    }
}

#[test]
fn a_pattern_keeps_its_bars_and_braces() {
    let mut dialog = Dialog::new();
    dialog
        .write("Form\n Input Code|pattern=^(ab|cd)[0-9]{2}$|error=Like ab12|required\n Button Go");
    checked(&dialog, dialog.click("Go"), json!({"code": "cd12"})).unwrap();
    refused(checked(&dialog, dialog.click("Go"), json!({"code": "cd1"})), &["Like ab12"]);
}

#[test]
fn a_password_is_neither_stored_nor_shown() {
    for mut dialog in [Dialog::new(), rich()] {
        dialog.write("Form\n Input User\n Input Secret|password|min=4\n Button Sign in");
        let edits = dialog.fill(json!({"user": "ada", "_password_secret": "hunter2"})).unwrap();
        let mut click = dialog.click("Sign in");
        click.context["secret"] = "hunter2".into();
        check_action(&dialog.catalog, dialog.surface(), &click).unwrap();

        let passwords = dialog.surface().read_action(&mut click);

        assert_eq!(passwords[click.context["secret"].as_str().unwrap()], "hunter2");
        let told = dialog.surface().describe_click(&click);
        let kept = json!([edits, dialog.surface(), click, told]).to_string();
        assert!(kept.contains("ada") && !kept.contains("hunter2"), "{kept}");
    }
}

#[test]
fn a_click_is_told_in_words_and_only_a_named_event_reaches_a_tool() {
    let mut dialog = Dialog::new();
    dialog.shorthand.direct_events = vec!["refund".into()];
    dialog.write(
        "Card Pro\n Button Try free\n Button Refund\n Button Undo|event=refund|n=007\nButton 保存",
    );

    let told = dialog.surface().describe_click(&dialog.click("Try free")).unwrap();
    assert_eq!(told, r#"The user pressed "Try free" in "Pro" (line 2 of "s", event "try_free")."#);
    let names = ["Refund", "Undo", "保存"].map(|label| dialog.click(label).name);
    assert_eq!(names, ["refund_clicked", "refund", "保存"]);
    assert_eq!(dialog.click("Undo").context["n"], "007");
}

#[test]
fn sums_and_conditions_follow_what_the_user_has_entered() {
    let mut dialog = Dialog::new();
    dialog.write(
        "Data tasks\n id|done\n a|false\n b|true\nEach {tasks}\n Checkbox {id}|value={done}\n\
         {tasks/done:count} done\nSwitch Gift\nText Wrapped|if={gift}",
    );
    assert_eq!(dialog.words(), "a / b / 1 done / Gift");
    let mut messages = dialog.surface().replay();

    messages.extend(dialog.fill(json!({"tasks": [{"done": true}], "gift": true})).unwrap());

    let after = "a / b / 2 done / Gift / Wrapped";
    assert_eq!(official_words(&[messages]), [after]);
    dialog.edit("9-");
    assert_eq!(dialog.words(), "a / b / 2 done / Gift");
}
