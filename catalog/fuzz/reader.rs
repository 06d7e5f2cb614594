//! Any text is read without a panic and alike in any chunking, and what is accepted can be replayed.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};
use surfaced_catalog::{
    Accepted, Catalog, Draft, Limits, Piece, Rejection, Shorthand, Surfaces, UrlPolicy,
};

fuzz_target!(|bytes: &[u8]| {
    let reply = String::from_utf8_lossy(bytes);
    let read = |chunks: Vec<&str>| read(chunks, reply.contains("<ui"), reply.len() % 5 < 2);
    let whole = read(vec![&reply]);
    assert_eq!(read(chunks(&reply).collect()), whole);

    let Ok(turn) = whole else { return };
    let snapshot = turn.surfaces.replay();
    for messages in [turn.a2ui, snapshot.clone()] {
        let again = read(vec![&format!("<a2ui-json>{}</a2ui-json>", Value::from(messages))]);
        assert_eq!(again.map(|turn| turn.surfaces.replay()).as_ref(), Ok(&snapshot));
    }
});

fn read(chunks: Vec<&str>, has_outline: bool, is_rich: bool) -> Result<Accepted, Rejection> {
    // Low enough for a short input to reach.
    let (components, depth, expanded) = if has_outline { (500, 20, 2000) } else { (12, 6, 200) };
    let limits = Limits { surfaces: 3, components, depth, expanded, ..Limits::default() };
    let catalog = if is_rich { Catalog::rich() } else { Catalog::basic() };
    let mut draft = Draft::new(catalog, Surfaces::default(), limits, UrlPolicy::default());
    let result = json!({"rows": [{"id": "a", "n": 1.5, "tags": ["x"]}, {"id": 2, "n": null}]});
    let results = [(1.into(), result.into())].into();
    draft.allow(Shorthand { results, ..Shorthand::default() });
    let mut pieces: Vec<_> = chunks.into_iter().flat_map(|chunk| draft.feed(chunk)).collect();
    let mut turn = draft.finish()?;
    pieces.append(&mut turn.pieces);
    let prose = pieces.iter().map(|piece| if let Piece::Text(text) = piece { text } else { "" });
    assert_eq!(prose.collect::<String>(), turn.text);
    Ok(turn)
}

/// The text's own length picks the chunks' size, so that the seeds are plain replies.
fn chunks(mut text: &str) -> impl Iterator<Item = &str> {
    let size = [1, 2, 3, 7, 40, 300][text.len() % 6];
    std::iter::from_fn(move || {
        let chunk;
        (chunk, text) = text.split_at(text.ceil_char_boundary(size));
        (!chunk.is_empty()).then_some(chunk)
    })
}
