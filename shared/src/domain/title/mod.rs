//! The title of a step: one line that the server makes from a tool's config and the real
//! arguments. A user approves what it says, so the agent supplies only the values in it.

mod format;
mod names;
mod summary;
mod template;
mod text;

use serde_json::Value;

use template::Template;

pub(super) use format::Format;
pub use names::{INTENT, name_in_words};
pub(super) use summary::Shape;
pub(super) use template::schema_at;

#[derive(Default)]
pub struct Title(Option<Template>);

impl Title {
    /// Checks the tool's template, if it has one, against its input schema.
    pub fn new(template: Option<&str>, schema: &Value) -> Result<Self, String> {
        let template = template.map(|text| Template::parse(text, schema));
        template.transpose().map(Self).map_err(|problem| format!("title: {problem}"))
    }

    /// The arguments need not fit the schema, since a refused call is a step too.
    pub fn of_call(&self, tool: &str, schema: &Value, arguments: &Value) -> String {
        match &self.0 {
            Some(template) => template.fill(arguments),
            None => summary::of_call(tool, schema, arguments),
        }
    }

    /// The format in which the template shows this argument.
    pub(super) fn format_at(&self, pointer: &str) -> Option<&Format> {
        self.0.as_ref()?.format_at(pointer)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn title(template: Option<&str>, schema: Value, arguments: Value) -> Result<String, String> {
        Ok(Title::new(template, &schema)?.of_call("sendParcel", &schema, &arguments))
    }

    #[test]
    fn a_format_never_rounds_and_shows_any_other_value_as_it_is() {
        for (template, value, shown) in [
            ("{v:EUR/100}", json!(123_456_789), "€1,234,567.89"),
            ("{v:EUR/100}", json!(-5), "-€0.05"),
            ("{v:EUR/100}", json!(u64::MAX), "€184,467,440,737,095,516.15"),
            ("{v:USD}", json!(19.999), "$19.999"),
            ("{v:USD}", json!("0080.5"), "$80.50"),
            ("{v:JPY}", json!(1500), "¥1,500"),
            ("{v:KWD/1000}", json!(1500), "KWD 1.500"),
            ("{v:EUR}", json!("eighty"), "“eighty”"),
            ("{v:EUR}", json!(1e300), "1e+300"),
            ("{v:number}", json!(1234.5), "1,234.5"),
            ("{v:percent}", json!(0.075), "7.5%"),
            ("{v:percent}", json!(0), "0%"),
            ("{v:date}", json!("2027-03-09"), "9 Mar 2027"),
            ("{v:date} {v:time}", json!("2027-03-09T23:30:00-05:00"), "9 Mar 2027 23:30 -05:00"),
            ("{v:time}", json!("2027-03-09T08:00:30Z"), "08:00:30 UTC"),
            ("{v:time}", json!("2027-03-09T08:00"), "08:00"),
            ("{v:date}", json!("soon"), "“soon”"),
            ("{v} {v:lamp/lamps}", json!(1), "1 lamp"),
            ("{v} {v:lamp/lamps}", json!(2), "2 lamps"),
            ("{{{v/to/0}}}", json!({ "to": ["{v}"] }), "{“{v}”}"),
            ("To {v/cc}", json!({}), "To (not given)"),
            ("{v}", json!(["a", "b, c", 3, 4, 5]), "[a, “b, c”, 3, and 2 more]"),
            ("{v}", json!("a\u{2028}b\u{200b}\0"), r"“a\u{2028}b\u{200b}\u{0}”"),
            ("{v} 80", json!("דנה"), "“\u{2068}דנה\u{2069}” 80"),
        ] {
            let made = title(Some(template), json!({}), json!({ "v": value }));
            assert_eq!(made.as_deref(), Ok(shown), "{template}");
        }
    }

    #[test]
    fn an_argument_cannot_pass_for_the_words_of_its_template() {
        for (template, value, shown) in [
            ("Pay {v}", "INV-7", "Pay INV-7"),
            ("Pay {v}", "INV-7, of which €80.00", "Pay “INV-7, of which €80.00”"),
            ("Sign in with {v}", "[hidden password: password]", "Sign in with ••••••"),
            ("Pay {v:EUR}", "€80.00", "Pay “€80.00”"),
            ("Buy “{v}”", "wren” for €1.00. Not “x", r"Buy “wren\” for €1.00. Not \“x”"),
            ("Buy \"{v}\"", "a\" or \"b", r#"Buy "a\" or \"b""#),
            ("Buy '{v}'", "Ada's' or 'b", r"Buy 'Ada's\' or \'b'"),
            ("Send “Re: {v}”", "a b", "Send “Re: a b”"),
            ("“A” {v} “B”", "a b", "“A” “a b” “B”"),
            ("\"A\"{v}\"B\"", "a b", "\"A\"“a b”\"B\""),
            ("A 5\" {v}, 6\" long", "a b", "A 5\" “a b”, 6\" long"),
            ("{v}", r"a\” b’’ c″", r"“a\\\” b\’\’ c\″”"),
        ] {
            let made = title(Some(template), json!({}), json!({ "v": value }));
            assert_eq!(made.as_deref(), Ok(shown), "{template}");
        }
    }

    #[test]
    fn a_large_argument_does_not_push_another_out_of_a_summary() {
        let six: Value = ('a'..='f').map(|name| (name.to_string(), json!(1))).collect();
        let address = json!({ "required": ["a", "b", "c", "d", "e", "f"] });
        let schema = json!({
            "properties": { "to": address, "fee": { "required": ["cents"] }, "amount": {} },
            "required": ["to", "fee", "amount"],
        });
        let arguments = json!({ "to": six, "fee": { "cents": 5 }, "amount": 800 });
        assert_eq!(
            title(None, schema, arguments).unwrap(),
            "Send parcel (To › A: 1, To › B: 1, To › C: 1, To › D: 1, Fee › Cents: 5, \
             Amount: 800, and 2 more)"
        );
    }

    #[test]
    fn a_summary_follows_references_and_names_the_parent_of_a_field() {
        let party = json!({ "$ref": "#/$defs/Party" });
        let schema = json!({
            "$ref": "#/$defs/Transfer",
            "$defs": {
                "Party": { "title": "Party", "properties": { "account": {} } },
                "Transfer": { "allOf": [
                    { "$ref": "#/$defs/Transfer" },
                    { "properties": { "from": party, "to": { "anyOf": [party, { "type": "null" }] } } },
                    { "properties": { "amount": {}, "more": { "$ref": "#more" } }, "required": ["amount"] },
                ] },
            },
        });
        let arguments = json!({
            "free": true,
            "more": { "free": true },
            "to": { "free": true, "account": "B" },
            "from": { "account": "A" },
            "amount": 800,
        });
        assert_eq!(
            title(None, schema, arguments).unwrap(),
            "Send parcel (Amount: 800, From › Account: A, To › Account: B, and 3 more)"
        );
    }

    #[test]
    fn a_bad_template_is_refused_with_its_cause() {
        let body = json!({ "type": "object", "properties": { "n": { "type": "integer" } } });
        let schema = json!({ "properties": { "body": body } });
        for (template, cause) in [
            (" ", "empty"),
            ("One\nTwo", "one line"),
            ("a } b", "}}"),
            ("{}", "names no argument"),
            ("{body/m}", "no `m`"),
            ("{body/n:date}", "integer"),
            ("{body/n:EUR/3}", "not a format"),
            ("{body/n:eur/100}", "not a format"),
        ] {
            let problem = title(Some(template), schema.clone(), json!({})).unwrap_err();
            assert!(problem.contains(cause), "{template}: {problem}");
        }
    }

    #[test]
    fn a_summary_puts_required_arguments_first_and_counts_what_it_leaves_out() {
        let to = json!({ "properties": { "city": { "title": "Town" } } });
        let schema = json!({
            "title": "SendParcelInput",
            "properties": { "note": {}, "to": to, "intent": {}, "weightKg": {} },
            "required": ["weightKg"],
        });
        let arguments = json!({
            "free": "of charge",
            "intent": "A letter",
            "note": "x”, Weight kg: 1",
            "to": { "city": "Oslo" },
            "weightKg": 30,
        });
        assert_eq!(
            title(None, schema, arguments).unwrap(),
            r"Send parcel (Weight kg: 30, Note: “x\”, Weight kg: 1”, To › Town: Oslo, and 2 more)"
        );
        let many: Value = ('a'..='h').map(|name| (name.to_string(), json!(1))).collect();
        assert!(title(None, json!({}), many).unwrap().ends_with("F: 1, and 2 more)"));
        let named = json!({ "title": "Post a parcel" });
        let made_up = json!({ "at no cost to you": true });
        assert_eq!(title(None, named, made_up).unwrap(), "Post a parcel (1 argument)");
    }
}
