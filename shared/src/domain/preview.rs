//! What a model is shown of a large JSON value: its shape, its size and its first rows.

use std::borrow::Cow;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use surfaced_catalog::RawJson;

use super::context::Picture;

/// A value of this size is shown whole, if there is room.
const SMALL_BYTES: usize = 8 * 1024;
/// In a larger value, a longer list is a table: a model names it, and need not read it.
const LONG_LIST: usize = 50;
const FIRST_ROWS: usize = 10;
/// The least room in which a row, or a field, is worth showing in part.
const ROW_BYTES: usize = 1024;
const FIELD_BYTES: usize = 48;
/// Each level is scanned once more, so this bounds the work.
const DEEPEST: usize = 12;
const STORED_BYTES: usize = 32 * 1024;

/// A file in a JSON string. As text it would tell a model nothing, at a great price.
static DATA_URL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#""data:([a-z]+/[a-zA-Z0-9.+-]+);base64,([A-Za-z0-9+/=]+)""#).ok()
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// The value without what is cut. All that is left has its old JSON Pointer.
    pub data: RawJson,
    pub cuts: Vec<Cut>,
}

/// A list, object or string of which only the start is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cut {
    pub pointer: String,
    pub unit: Unit,
    pub shown: usize,
    pub total: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Items,
    Fields,
    Characters,
}

impl Preview {
    /// About `room` bytes at most, with only the first rows of each long list.
    pub fn of(value: &RawJson, room: usize) -> Self {
        Self::cut(value, room, SMALL_BYTES)
    }

    /// Like [`Self::of`], but whatever fits stays whole.
    pub fn if_too_large(value: &RawJson, room: usize) -> Self {
        Self::cut(value, room, room)
    }

    /// What is kept beside a result for later turns to read, unless they can read the result.
    pub fn to_store(result: &RawJson) -> Option<Self> {
        (result.text().len() > SMALL_BYTES).then(|| Self::of(result, STORED_BYTES))
    }

    pub fn whole(data: RawJson) -> Self {
        Self { data, cuts: Vec::new() }
    }

    /// The same in less room. Its cuts still give the sizes of the original.
    #[must_use]
    pub fn within(&self, room: usize) -> Self {
        let mut smaller = Self::of(&self.data, room);
        for earlier in &self.cuts {
            match smaller.cuts.iter_mut().find(|cut| cut.pointer == earlier.pointer) {
                Some(cut) => cut.total = earlier.total,
                None if smaller.data.pointer(&earlier.pointer).is_some() => {
                    smaller.cuts.push(earlier.clone());
                }
                None => {}
            }
        }
        smaller
    }

    /// Says what is left out, if anything is.
    pub fn describe_cuts(&self) -> Option<String> {
        const NAMED: usize = 4;
        let mut cuts = Vec::from_iter(&self.cuts);
        cuts.sort_by_key(|cut| cut.pointer.matches('/').count());
        let mut named = Vec::from_iter(cuts.iter().take(NAMED).map(|cut| {
            let place = if cut.pointer.is_empty() { "it" } else { &cut.pointer };
            let (place, unit) = (crate::json::abridge(place, 200), crate::json::word(&cut.unit));
            format!("{place} has {} {unit}, of which you see the first {}", cut.total, cut.shown)
        }));
        named.extend((cuts.len() > NAMED).then(|| format!("{} more are cut", cuts.len() - NAMED)));
        (!named.is_empty()).then(|| named.join("; "))
    }

    /// The pictures that a value holds as data URLs, in formats that models read.
    pub fn pictures_in(value: &RawJson) -> impl Iterator<Item = Picture> {
        let files = DATA_URL.iter().flat_map(|url| url.captures_iter(value.text()));
        files
            .filter(|file| {
                matches!(&file[1], "image/png" | "image/jpeg" | "image/gif" | "image/webp")
            })
            .map(|file| Picture { media_type: file[1].into(), base64: file[2].into() })
    }

    fn cut(value: &RawJson, room: usize, whole_up_to: usize) -> Self {
        let name = |file: &Captures<'_>| {
            format!("\"(a file of {} bytes, {})\"", file[2].len() / 4 * 3, &file[1])
        };
        let text = match &*DATA_URL {
            Some(url) => url.replace_all(value.text(), name),
            None => value.text().into(),
        };
        if matches!(text, Cow::Borrowed(_)) && text.len() <= room.min(whole_up_to) {
            return Self::whole(value.clone());
        }
        let mut cutter = Cutter { whole_up_to, cuts: Vec::new() };
        let data = serde_json::from_str(&cutter.shrink(&text, room, "", 0));
        Self { data: data.unwrap_or_else(|_| serde_json::Value::Null.into()), cuts: cutter.cuts }
    }
}

/// Works on text, since a large value as a tree can take 80 times the room.
struct Cutter {
    whole_up_to: usize,
    cuts: Vec<Cut>,
}

impl Cutter {
    fn shrink(&mut self, text: &str, room: usize, at: &str, depth: usize) -> String {
        if text.len() <= room.min(self.whole_up_to) {
            return text.into();
        }
        match text.as_bytes().first() {
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(text).unwrap_or_default();
                let most = if items.len() > LONG_LIST { FIRST_ROWS } else { LONG_LIST };
                let parts = items.iter().take(most).enumerate();
                let parts =
                    parts.map(|(index, item)| (index.to_string(), String::new(), item.get()));
                let shown = self.share(parts, ROW_BYTES, room, at, depth);
                self.note(at, Unit::Items, shown.len(), items.len());
                format!("[{}]", shown.join(","))
            }
            Some(b'{') => {
                let fields: IndexMap<String, &RawValue> =
                    serde_json::from_str(text).unwrap_or_default();
                let parts = fields.iter().map(|(key, value)| {
                    let label = format!("{}:", serde_json::Value::from(key.as_str()));
                    (key.replace('~', "~0").replace('/', "~1"), label, value.get())
                });
                let shown = self.share(parts, FIELD_BYTES, room, at, depth);
                self.note(at, Unit::Fields, shown.len(), fields.len());
                format!("{{{}}}", shown.join(","))
            }
            Some(b'"') if text.len() > room => {
                let whole: String = serde_json::from_str(text).unwrap_or_default();
                let mut left = room;
                let fits = |c: &char| {
                    let bytes = if c.is_control() { 6 } else { c.len_utf8() };
                    let bytes = bytes + usize::from(matches!(c, '"' | '\\'));
                    left.checked_sub(bytes).map(|rest| left = rest).is_some()
                };
                let mut start: String = whole.chars().take_while(fits).collect();
                self.note(at, Unit::Characters, start.chars().count(), whole.chars().count());
                start.extend((start.len() < whole.len()).then_some('…'));
                serde_json::Value::from(start).to_string()
            }
            _ => text.into(),
        }
    }

    /// Shows the first parts, each with its segment of a pointer, its label and its text. Small ones
    /// stay whole, and large ones get equal shares of the rest.
    fn share<'t>(
        &mut self,
        parts: impl Iterator<Item = (String, String, &'t str)>,
        least: usize,
        room: usize,
        at: &str,
        depth: usize,
    ) -> Vec<String> {
        let (mut taken, mut needed, mut left) = (Vec::new(), 0, room);
        for (segment, label, text) in parts {
            needed += label.len() + text.len().min(least) + 1;
            let is_welcome = needed <= room || (taken.is_empty() && label.len() <= room);
            if !is_welcome || depth == DEEPEST {
                break;
            }
            left = left.saturating_sub(label.len() + 1);
            taken.push((segment, label, text));
        }
        let mut smallest_first = Vec::from_iter(taken.iter_mut());
        smallest_first.sort_by_key(|(.., text)| text.len());
        let count = smallest_first.len();
        for (done, (segment, label, text)) in smallest_first.into_iter().enumerate() {
            let share = left / (count - done);
            let shown = self.shrink(text, share, &format!("{at}/{segment}"), depth + 1);
            left = left.saturating_sub(shown.len());
            label.push_str(&shown);
        }
        taken.into_iter().map(|(_, shown, _)| shown).collect()
    }

    fn note(&mut self, pointer: &str, unit: Unit, shown: usize, total: usize) {
        if shown < total {
            self.cuts.push(Cut { pointer: pointer.into(), unit, shown, total });
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn invoices(count: usize) -> Value {
        (0..count)
            .map(|id| json!({ "id": id, "customer": "Nordwerk", "note": "x".repeat(80) }))
            .collect()
    }

    #[test]
    fn a_table_is_shown_as_its_size_and_first_rows_and_what_lies_beside_it_stays() {
        let result = RawJson::from(json!({ "rows": invoices(300), "total": 300 }));

        let preview = Preview::of(&result, 64 * 1024);

        assert_eq!(preview.data.parse(), json!({ "rows": invoices(10), "total": 300 }));
        let said = preview.describe_cuts().unwrap();
        assert_eq!(said, "/rows has 300 items, of which you see the first 10");
        let smaller = preview.within(300);
        assert_eq!(smaller.data.parse(), json!({ "rows": invoices(2), "total": 300 }));
        assert!(
            smaller.describe_cuts().unwrap().contains("300 items, of which you see the first 2")
        );
    }

    #[test]
    fn a_small_result_and_a_long_text_that_fits_stay_whole() {
        for value in [invoices(60), json!({ "text": "é".repeat(20_000) })] {
            let result = RawJson::from(value);
            assert_eq!(Preview::of(&result, 64 * 1024), Preview::whole(result));
        }
    }

    #[test]
    fn any_shape_keeps_to_its_room_and_says_what_is_cut() {
        let wide: Value = (0..5000).map(|key| (format!("k/{key}"), json!("\u{0}\"é"))).collect();
        let deep = (0..60).fold(json!("y".repeat(9000)), |inner, _| json!([inner]));
        let long_key = json!({ "k".repeat(9000): 1 });
        for value in
            [wide, deep, long_key, json!("\n".repeat(9000)), json!([invoices(300), invoices(300)])]
        {
            for room in [100, 1000, 5000] {
                let preview = Preview::of(&RawJson::from(&value), room);
                assert!(
                    preview.data.text().len() <= room + room / 4 + 30,
                    "{}",
                    preview.data.text()
                );
                assert!(!preview.cuts.is_empty());
                assert!(preview.cuts.iter().all(|cut| value.pointer(&cut.pointer).is_some()));
            }
        }
    }

    #[test]
    fn a_picture_is_named_and_not_spelled_out() {
        let result = RawJson::from(json!({ "url": "data:image/png;base64,AAAABBBB" }));
        assert_eq!(
            Preview::of(&result, 1000).data.parse(),
            json!({ "url": "(a file of 6 bytes, image/png)" })
        );
        assert_eq!(&*Preview::pictures_in(&result).next().unwrap().base64, "AAAABBBB");
    }
}
