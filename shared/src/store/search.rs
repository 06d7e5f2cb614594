//! A user's dialogs by the words in them.

use sqlx::FromRow;
use sqlx::types::Json;

use super::database::Db;
use super::dialogs;
use super::statement::sql;
use crate::domain::{
    Content, DialogId, DialogSummary, FoundMessage, ListedDialog, MessageId, Owner, Page,
    PageRequest, Result, RunId, SearchQuery,
};

#[derive(FromRow)]
pub struct Candidate {
    pub id: DialogId,
    pub title: Option<String>,
    /// Whether it has messages that are not searchable yet.
    pub is_behind: bool,
}

/// All of the owner's listed dialogs.
pub async fn candidates(db: &mut Db, owner: &Owner) -> Result<Vec<Candidate>> {
    sql!(
        "SELECT id, title, (SELECT max(seq) FROM surfaced.messages WHERE dialog_id = d.id)
             IS DISTINCT FROM (SELECT max(seq) FROM surfaced.searchable_messages WHERE dialog_id = d.id)
             AS is_behind
         FROM surfaced.dialogs d WHERE tenant = $1 AND user_name = $2 AND listed",
        &owner.tenant,
        &owner.user,
    )
    .all(db)
    .await
}

#[derive(FromRow)]
pub struct UnsearchedMessage {
    pub dialog_id: DialogId,
    pub seq: i64,
    pub content: Json<Content>,
}

/// The next megabyte or so of messages that are not searchable yet, in the order of the dialogs.
pub async fn next_unsearched(db: &mut Db, ids: &[DialogId]) -> Result<Vec<UnsearchedMessage>> {
    sql!(
        "SELECT dialog_id, seq, content FROM (
             SELECT *, sum(octet_length(content::text)) OVER (ROWS UNBOUNDED PRECEDING)
                 - octet_length(content::text) AS bytes_before
             FROM (SELECT m.* FROM unnest($1::uuid[]) AS d (id), LATERAL (
                       SELECT dialog_id, seq, content FROM surfaced.messages
                       WHERE dialog_id = d.id AND seq > (
                           SELECT coalesce(max(seq), 0) FROM surfaced.searchable_messages
                           WHERE dialog_id = d.id)
                       ORDER BY seq LIMIT 500) m
                   LIMIT 500) next) sized
         WHERE bytes_before < 1048576",
        ids
    )
    .all(db)
    .await
}

/// `texts` has the searchable form of each message. One that was deleted meanwhile is left out.
pub async fn add(db: &mut Db, messages: &[UnsearchedMessage], texts: &[String]) -> Result<()> {
    sql!(
        "INSERT INTO surfaced.searchable_messages (dialog_id, seq, text)
         SELECT new.* FROM unnest($1::uuid[], $2::bigint[], $3::text[]) AS new (dialog_id, seq, text),
             LATERAL (SELECT FROM surfaced.messages
                      WHERE dialog_id = new.dialog_id AND seq = new.seq FOR KEY SHARE) m
         ON CONFLICT DO NOTHING",
        Vec::from_iter(messages.iter().map(|message| message.dialog_id)),
        Vec::from_iter(messages.iter().map(|message| message.seq)),
        texts,
    )
    .execute(db)
    .await
}

#[derive(FromRow)]
struct Row {
    #[sqlx(flatten)]
    summary: DialogSummary,
    message_id: Option<MessageId>,
    run_id: Option<RunId>,
    content: Option<Json<Content>>,
}

/// The dialogs that are among `titled`, or have a message with all the words. The most recently
/// active come first, and the search ends once the page is full.
pub async fn find(
    db: &mut Db,
    owner: &Owner,
    query: &SearchQuery,
    titled: &[DialogId],
    request: &PageRequest,
) -> Result<Page<ListedDialog>> {
    let (before, before_id) = dialogs::page_start(request)?;
    let pattern = |word: &String| {
        format!("%{}%", word.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_"))
    };
    let statement = sql!(
        "SELECT d.*, m.id AS message_id, m.run_id, m.content
         FROM (SELECT id, title, agent, catalog_id, created_at, active_at FROM surfaced.dialogs
               WHERE tenant = $1 AND user_name = $2 AND listed
                 AND (active_at, id) < (coalesce($3::timestamptz, 'infinity'), $4)
               ORDER BY active_at DESC, id DESC OFFSET 0) d
             LEFT JOIN LATERAL (SELECT id, run_id, content FROM surfaced.messages
                                WHERE dialog_id = d.id AND seq = (
                                    SELECT seq FROM surfaced.searchable_messages
                                    WHERE dialog_id = d.id AND text LIKE ALL($6::text[])
                                    ORDER BY seq DESC LIMIT 1) OFFSET 0) m ON true
         WHERE m.id IS NOT NULL OR d.id = ANY($7)
         ORDER BY d.active_at DESC, d.id DESC LIMIT $5",
        &owner.tenant,
        &owner.user,
        before,
        before_id,
        request.rows(),
        Vec::from_iter(query.words().iter().map(pattern)),
        titled,
    );
    // Row by row, so that only the excerpts of long messages are held.
    let mut listed = Vec::new();
    statement
        .for_each(db, &mut |row| {
            let Row { summary, message_id, run_id, content } = Row::from_row(&row)?;
            let found =
                message_id.zip(run_id).zip(content).map(|((message_id, run_id), content)| {
                    let excerpt = query.excerpt(&content.text);
                    FoundMessage { message_id, run_id, role: content.role, excerpt }
                });
            listed.push(ListedDialog { summary, found });
            Ok(())
        })
        .await?;
    request.page(listed, |dialog| dialogs::page_key(&dialog.summary))
}
