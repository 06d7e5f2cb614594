//! A long dialog's own messages, by meaning. One that is rewound or deleted takes its vector along.

use super::search::{Meaning, all_by_indexes};
use crate::domain::{DialogId, Result};
use crate::engine::Storage;
use crate::store::sql;

/// Has the dialog's messages so far embedded, in the background.
pub async fn queue(storage: &Storage, dialog_id: DialogId) -> Result<()> {
    sql!(
        "INSERT INTO surfaced.embeddings (id, scope, dialog_id, message_seq)
         SELECT gen_random_uuid(), surfaced.dialog_scope($1), dialog_id, seq FROM surfaced.messages
         WHERE dialog_id = $1 AND seq > coalesce(
             (SELECT max(message_seq) FROM surfaced.embeddings WHERE dialog_id = $1), -1)
         ON CONFLICT DO NOTHING",
        dialog_id,
    )
    .execute(&mut storage.db())
    .await
}

/// The turns that are related to the query, the nearest first. They come after the latest fresh
/// context, and before `before` or else the present turn.
pub async fn nearest(
    storage: &Storage,
    dialog_id: DialogId,
    before: Option<u32>,
    meaning: &Meaning,
) -> Result<Vec<u32>> {
    let statement = sql!(
        "SELECT turn, vector
         FROM surfaced.nearest(surfaced.dialog_scope($1), $2, $3, 256) AS near (id),
             LATERAL (SELECT * FROM surfaced.embeddings WHERE id = near.id OFFSET 0) e,
             LATERAL (SELECT turn FROM surfaced.messages
                      WHERE dialog_id = $1 AND seq = e.message_seq OFFSET 0) m
         WHERE e.dialog_id = $1 AND e.generation = surfaced.generation_of($2)
           AND turn > (SELECT surfaced.hidden_turns($1))
           AND turn < coalesce($4::bigint, (SELECT turns FROM surfaced.dialogs WHERE id = $1))",
        dialog_id,
        &meaning.model,
        meaning.vector.sketch(),
        before.map(i64::from),
    );
    let messages: Vec<(i32, Vec<u8>)> = all_by_indexes(storage, statement).await?;
    let mut scored = Vec::from_iter(messages.iter().filter_map(|(turn, vector)| {
        let (turn, closeness) = (turn.unsigned_abs(), meaning.closeness(vector)?);
        (closeness > 0.0).then_some((closeness, turn))
    }));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    Ok(scored.into_iter().map(|(_, turn)| turn).collect())
}
