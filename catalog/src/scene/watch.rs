//! Judges a bound URL, Markdown text or format string with the data that it shows.

use serde_json::Value;

use super::Context;
use crate::parts::{Parts, Reading, Watch};
use crate::problem::{Problem, Rule, shorten, show};
use crate::urls::{Link, markdown_links};
use crate::{data, expression};

/// Gives the fault, if any, and adds the pointers that it read to `reads`.
pub(super) fn judge(
    watch: &Watch,
    scope: &str,
    reads: &mut Vec<String>,
    cx: &mut Context,
) -> Result<Option<Problem>, Problem> {
    let (model, first_read) = (cx.data, reads.len());
    let mut read = |path: &str| {
        let pointer = data::resolve(scope, path);
        let value = data::get(model, &pointer);
        reads.push(pointer);
        value
    };
    let too_long = || Problem::new(Rule::Limit, "a computed text is far too long");

    let (bytes, rule, verdict) = match watch.read_as {
        Reading::Url | Reading::Urls => {
            let value = watch.value["path"].as_str().and_then(read).unwrap_or(&Value::Null);
            let mut verdict = Ok(());
            if watch.read_as == Reading::Url && (value.is_array() || value.is_object()) {
                verdict = Err(format!("a URL must be a string, not {}", show(value)));
            }
            data::each_string(value, &mut |url| {
                if verdict.is_ok() {
                    verdict = (cx.judge)(&Link::Url(url.to_owned()));
                }
            });
            (data::size(value), Rule::Url, verdict)
        }
        Reading::Markdown => {
            let texts = expression::texts(&watch.value, &mut read).ok_or_else(too_long)?;
            let mut links = texts.iter().flat_map(|text| markdown_links(text));
            let verdict = links.try_for_each(|link| (cx.judge)(&link));
            (texts.iter().map(String::len).sum(), Rule::Url, verdict)
        }
        Reading::Template => {
            let text = expression::text(&watch.value, &mut read).ok_or_else(too_long)?;
            (text.len(), Rule::Function, Parts::check_template(cx.catalog, &text))
        }
    };
    cx.budget.spend((bytes + data::size(&watch.value)) / 64 + reads.len() - first_read)?;

    Ok(verdict.err().map(|cause| {
        let source = reads.get(first_read).map_or("", String::as_str);
        let (at, source) = (shorten(&watch.at), shorten(source));
        Problem::new(
            rule,
            format!("its {} shows the data at {source:?}, where {cause}", at.escape_debug()),
        )
    }))
}
