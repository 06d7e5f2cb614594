use std::sync::Arc;

use super::*;

const ORDER: &str = "\u{feff}Order number|total|note?|tone[success danger]: One order.\r\n\
    Card Order {number}\r\n Metric Total|{total:EUR}|{tone}\r\n {note}\r\n Children\r\n Badge Noted|if={note}";

fn with_order(dialog: Dialog) -> Dialog {
    let definitions = [Arc::new(Definition::parse("Order", ORDER).unwrap())].into();
    Dialog { shorthand: Shorthand { definitions, ..dialog.shorthand }, ..dialog }
}

#[test]
fn a_projects_component_stands_for_its_outline() {
    let dialog = with_order(Dialog::new().after_step(json!([{"id": "a|b", "sum": 3}])));
    assert_shown(
        &dialog,
        &[
            ("Order 7|12.5|success", "Order 7 / Total / €12.50"),
            (
                "Order 7\\|8|1|Select one\n Button Pay",
                "Order 7|8 / Total / €1.00 / Select one / Pay / Noted",
            ),
            ("Each {$2}\n Order {id}|{sum}", "Order a|b / Total / €3.00"),
        ],
    );
    let mut grid = with_order(rich());
    grid.write("Grid\n Order 1|2");
    assert_eq!(grid.all("Grid")[0]["children"], json!([grid.all("Card")[0]["id"]]));
    let rejection = refused(dialog.clone().reply(&outline("Hi\nOrder {nope}|1")), &["line 2"]);
    assert_eq!(rejection.problems.len(), 1);
    let prompt = dialog.catalog.outline_prompt(&dialog.shorthand.definitions);
    assert!(
        prompt.ends_with("Order number|total|note?|[success danger], with children: One order.\n")
    );
}

#[test]
fn a_bad_definition_says_why_and_cannot_expand_without_end() {
    refused(Definition::parse("Order", "Card Hi\n Text a"), &["first line"]);
    let typo = Definition::parse("A", "A x\nText {x}\nMetrc {x}|1").unwrap();
    refused(typo.check(&Catalog::basic(), &[]), &["line 3", "Metric"]);
    let check = |body: &str| {
        Definition::parse("A", &format!("A title\n{body}")).unwrap().check(&Catalog::basic(), &[])
    };
    refused(check("Card A\n Text {titel}"), &["line 3", "did you mean \"title\"?"]);
    refused(check("Facts\n A|{title}\n B|{heading:EUR}"), &["line 4", "\"heading\""]);
    check("Input Q|pattern=\\p{L}\nText {q} {5:EUR}\nEach {title}\n {any}\nCode\n {x}").unwrap();

    let mut dialog = Dialog::new();
    dialog.shorthand.definitions =
        [Definition::parse("A", "A x\nA {x}{x}\nA {x}\nA {x}").unwrap().into()].into();
    refused(dialog.read([outline("A x").as_str()]).1, &["20000 lines"]);
}

#[test]
fn a_view_may_be_an_outline_and_a_line() {
    let text = "lamps items|title?\n# {title}|if={title}\nEach {items}\n Order {id}|{price}";
    let view = Arc::new(View::from_definition(Definition::parse("lamps", text).unwrap()));
    let mut dialog = with_order(Dialog::new().after_step(json!([{"id": 1, "price": 2}])));
    view.check(&dialog.catalog, &dialog.shorthand.definitions, &dialog.limits).unwrap();
    refused(view.check(&dialog.catalog, &[], &dialog.limits), &["Order"]);
    dialog.shorthand.views = [view].into();
    let show = |data| Shorthand::show("lamps", "s", data);

    dialog.reply(&show(json!({"items": Shorthand::reference(2, ""), "title": "Found"}))).unwrap();
    assert_eq!(dialog.words(), "Found / Order 1 / Total / €2.00");
    let again = dialog.reply(&show(json!({"items": [{"id": 1, "price": 5}], "title": "Found"})));
    assert_eq!(again.unwrap().a2ui, [set("s", "/_view/items/0/price", json!(5))]);
    refused(dialog.reply(&show(json!({}))), &["needs \"items\""]);

    dialog.write("Top\nlamps {$2}");
    assert_eq!(dialog.words(), "Top / Order 1 / Total / €2.00");
}

#[test]
fn a_catalogs_own_components_get_their_words_from_their_schemas() {
    let of = |name: &str| json!({"$ref": format!("common_types.json#/$defs/{name}")});
    let catalog = Catalog::from_document(json!({
        "catalogId": "example.com:shop", "extends": "rich",
        "components": {
            "Badge": {
                "description": "Stars.",
                "properties": {
                    "size": {"enum": ["small", "large"]}, "stars": of("DynamicNumber"), "label": of("DynamicString"),
                    "bold": {"type": "boolean"}, "action": of("Action"), "children": of("ChildList"),
                },
                "required": ["label", "stars"],
            },
            "Map": {"properties": {"pins": {"type": "array", "items": {"properties": {"name": {"type": "string"}, "at": {"type": "number"}}}}}},
        },
    }));
    let mut dialog = Dialog::with_catalog(catalog.unwrap());
    let prompt = dialog.catalog.outline_prompt(&[]);
    assert!(
        prompt.contains("Badge label|stars|[small large]|[bold]|event=, with children: Stars."),
        "{prompt}"
    );
    assert!(prompt.contains("Map, with rows (name|at)"), "{prompt}");

    dialog.write("Badge large|4|large|bold|event=rate|n=1\n Map\n  Oslo|59.9");

    let (mut badge, map) = (dialog.all("Badge").remove(0), dialog.all("Map").remove(0));
    badge["id"].take();
    assert_eq!(
        badge,
        json!({
            "id": null, "component": "Badge", "label": "large", "stars": 4, "size": "large", "bold": true,
            "action": {"event": {"name": "rate", "context": {"n": 1}}}, "children": [map["id"]],
        })
    );
    assert_eq!(map["pins"], json!([{"name": "Oslo", "at": 59.9}]));
    refused(dialog.reply(&outline("Badge A|many")), &["line 1", "must be a number"]);
}

#[test]
fn json_for_the_basic_catalog_is_drawn_on_the_rich_one() {
    let accepted =
        rich().send(&[create("s"), components("s", json!([text("root", "Hi")]))]).unwrap();
    assert_eq!(accepted.a2ui[0]["createSurface"]["catalogId"], RICH_CATALOG_ID);
}
