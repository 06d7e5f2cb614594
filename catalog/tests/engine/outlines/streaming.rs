use super::*;

/// What the official renderer shows after each line of an outline, and after its end.
fn after_each_line(dialog: &Dialog, lines: &str) -> Vec<String> {
    let (mut draft, mut messages) = (dialog.draft(), dialog.surfaces.replay());
    messages.extend(ui(&draft.feed("<ui s>\n")));
    let lists = lines.lines().chain(["</ui>"]).map(|line| {
        messages.extend(ui(&draft.feed(&format!("{line}\n"))));
        messages.clone()
    });
    official_words(&Vec::from_iter(lists))
}

#[test]
fn each_line_is_drawn_as_it_ends() {
    let lines = "Card A\n Select B\n  c|d\n Table\n  E\n  f\n - g\n - h\nTabs\n Tab I\n  Button J";
    let shown = after_each_line(&Dialog::new(), lines);
    let last = Vec::from_iter(shown.iter().map(|words| words.chars().last().unwrap()));
    assert_eq!(String::from_iter(last), "AAddEfghhIJJ");

    let mut draft = Dialog::new().draft();
    assert_eq!(ui(&draft.feed("<ui s>\nText Half a li")).len(), 1);
    assert!(json!(ui(&draft.feed("ne\n"))).to_string().contains("Half a line"));
}

#[test]
fn a_screen_that_is_written_again_does_not_collapse_on_the_way() {
    let mut dialog = Dialog::new();
    dialog.write("# Old\nTable\n H\n a\n b\n c\nButton Go\nEnd");

    let shown = after_each_line(&dialog, "# New\nTable\n H\n a\n x\nButton Go");

    let (first, second) = ("New / H / a / b / c / Go / End", "New / H / a / x / c / Go / End");
    assert_eq!(shown, [first, first, first, first, second, second, "New / H / a / x / Go"]);
}

#[test]
fn a_line_may_refer_to_one_below_it() {
    let shown = after_each_line(&Dialog::new(), "Top\nHello {name}\nInput Name|value=Ada");
    assert_eq!(shown, ["Top", "Top", "Top / Name", "Top / Hello Ada / Name"]);
}
