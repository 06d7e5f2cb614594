//! What a user did in a dialog up to one of its runs, for an operator. No route may call this.

use sqlx::types::Json;

use super::database::Db;
use super::statement::sql;
use super::steps;
use crate::domain::{Content, Request, Result, Role, RunId, StepRecord};

pub struct Transcript {
    /// Those that the run had.
    pub roles: Vec<String>,
    /// Each run with what the user said or clicked in it, oldest first.
    pub turns: Vec<(RunId, Vec<Content>)>,
}

pub async fn up_to(db: &mut Db, run_id: RunId) -> Result<Transcript> {
    let (roles, Json(request)): (Vec<String>, Json<Request>) =
        sql!("SELECT roles, request FROM surfaced.runs WHERE id = $1", run_id).one(db).await?;
    let messages: Vec<(RunId, Json<Content>)> = sql!(
        "SELECT m.run_id, m.content FROM surfaced.runs r
             JOIN surfaced.messages m ON m.dialog_id = r.dialog_id
         WHERE r.id = $1 AND (m.seq < r.first_seq OR m.run_id = r.id) ORDER BY m.seq",
        run_id
    )
    .all(db)
    .await?;
    let mut turns: Vec<(RunId, Vec<Content>)> = Vec::new();
    for (id, Json(content)) in messages.into_iter().filter(|(_, said)| said.role == Role::User) {
        match turns.last_mut() {
            Some((last, asked)) if *last == id => asked.push(content),
            _ => turns.push((id, vec![content])),
        }
    }
    // A run that was replaced has left the history.
    if turns.last().is_none_or(|(last, _)| *last != run_id) {
        turns.push((run_id, vec![Content::of_command(&request.command)]));
    }
    Ok(Transcript { roles, turns })
}

/// A run's steps in order, each followed by those of the run that it delegated to.
pub async fn steps_below(db: &mut Db, run_id: RunId) -> Result<Vec<StepRecord>> {
    let mut all = Vec::new();
    for record in steps::records(db, run_id).await? {
        let child = record.step.child_run_id;
        all.push(record);
        if let Some(child) = child {
            all.extend(Box::pin(steps_below(db, child)).await?);
        }
    }
    Ok(all)
}
