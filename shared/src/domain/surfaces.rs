//! A dialog's stored surfaces: their order, and what a command may do to them.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::{Value, json};
use surfaced_catalog::{
    Action, ButtonCall, Catalog, Limits, Surface, Surfaces, apply_edits, check_action,
};

use super::command::{Command, Input};
use super::error::{Error, Result};
use super::passwords::Passwords;

/// The most URLs in one message. A run is given as many, so the agent can show every one.
pub const MAX_URLS: usize = 2000;

pub fn ensure_few_urls(urls: &[String]) -> Result<()> {
    match HashSet::<&String>::from_iter(urls).len() {
        count if count > MAX_URLS => Err(Error::TooLarge(format!(
            "This holds {count} different URLs, and one message may hold {MAX_URLS}."
        ))),
        _ => Ok(()),
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct StoredSurface {
    pub position: i32,
    pub revision: i64,
    pub surface: Surface,
}

/// Where a stored surface stands among its dialog's, and when a run last changed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub id: String,
    pub position: i32,
    pub revision: i64,
}

/// The places of the surfaces that are `live` after a turn. Only those that it `changed` get a new
/// position or `revision`, so only those must be written.
pub fn place_surfaces(
    before: &[Placement],
    live: &Surfaces,
    changed: &[String],
    revision: i64,
) -> Vec<Placement> {
    let before: HashMap<_, _> = before.iter().map(|old| (old.id.as_str(), old)).collect();
    let mut position = 0;
    let place = |id: &str| {
        let old = before.get(id);
        // A turn only ever removes a surface, or adds one at the end.
        position = old.map_or(0, |old| old.position).max(position + 1);
        let kept = old.filter(|old| !changed.contains(&old.id));
        Placement { id: id.into(), position, revision: kept.map_or(revision, |old| old.revision) }
    };
    live.ids().map(place).collect()
}

/// A command that fits the surfaces which its user was shown.
#[derive(Debug, Default)]
pub struct CheckedInput {
    /// The `updateDataModel` messages that store what the user has typed.
    pub edits: Vec<Value>,
    /// The surfaces that those changed. Their revisions stay, so that another device's click is
    /// not stale.
    pub edited: Vec<StoredSurface>,
    /// All that the user has put into inputs.
    pub typed: Value,
    /// By how much the edits make the surfaces grow, if they do.
    pub added_bytes: usize,
    pub click: Option<Click>,
}

/// A click that passed its checks, with its numbers as numbers and its passwords taken out.
#[derive(Debug)]
pub struct Click {
    pub action: Action,
    pub in_words: Option<String>,
    pub call: Option<ButtonCall>,
    pub passwords: Passwords,
}

impl CheckedInput {
    /// Refuses edits for which surfaces of this total size have no room.
    pub fn ensure_room(&self, total_bytes: usize, limits: &Limits) -> Result<()> {
        let (bytes, limit) = (total_bytes.saturating_add(self.added_bytes), limits.total_bytes);
        if limits.allows_total(total_bytes, bytes) {
            return Ok(());
        }
        Err(Error::TooLarge(format!(
            "With these edits the dialog's surfaces would hold {bytes} bytes in all, and the limit \
             is {limit}. Enter less, ask the agent to remove some surfaces, or start a new dialog."
        )))
    }
}

impl Command {
    /// The ids of the surfaces that [`Command::check_against`] needs.
    pub fn surface_ids(&self) -> Vec<&str> {
        let clicked = match &self.input {
            Input::Action { action, .. } => Some(&action.surface_id),
            Input::Message { .. } => None,
        };
        let edited = self.data_model.iter().flat_map(|models| models.keys());
        clicked.into_iter().chain(edited).map(String::as_str).collect()
    }

    pub fn check_against(
        &self,
        catalog: &Catalog,
        mut stored: Vec<StoredSurface>,
        limits: &Limits,
    ) -> Result<CheckedInput> {
        let clicked = match &self.input {
            Input::Action { action, revision } => {
                Some((action, find_current(&stored, &action.surface_id, *revision)?))
            }
            Input::Message { .. } => None,
        };
        let (mut edits, mut is_edited) = (Vec::new(), Vec::new());
        let (mut old_bytes, mut new_bytes) = (0, 0);
        for StoredSurface { surface, .. } in &mut stored {
            let before = edits.len();
            if let Some(model) = self.data_model.as_ref().and_then(|all| all.get(surface.id())) {
                old_bytes += surface.bytes();
                edits.extend(apply_edits(catalog, surface, model, limits)?);
                new_bytes += surface.bytes();
            }
            is_edited.push(edits.len() > before);
        }
        let (mut in_context, mut click) = (Vec::new(), None);
        if let Some((action, index)) = clicked {
            let (surface, mut action) = (&stored[index].surface, action.clone());
            in_context = check_action(catalog, surface, &action)?;
            let passwords = Passwords::from_iter(surface.read_action(&mut action));
            in_context.retain(|typed| !typed.as_str().is_some_and(|text| passwords.has(text)));
            let (in_words, call) = (surface.describe_click(&action), surface.call_of(&action));
            click = Some(Click { in_words, call, action, passwords });
        }
        let edited = stored.into_iter().zip(is_edited).filter_map(|(s, is)| is.then_some(s));
        Ok(CheckedInput {
            typed: json!([edits, in_context]),
            edits,
            click,
            edited: edited.collect(),
            added_bytes: new_bytes.saturating_sub(old_bytes),
        })
    }
}

/// Finds the surface that an action came from, if the user saw it as it is now.
fn find_current(stored: &[StoredSurface], id: &str, seen: Option<i64>) -> Result<usize> {
    let stale = |why| Error::StaleAction(format!("{why} Reload the dialog and try again."));
    let Some(index) = stored.iter().position(|stored| stored.surface.id() == id) else {
        return Err(stale(format!("The surface {id:?} is not live.")));
    };
    let revision = stored[index].revision;
    match seen {
        Some(seen) if seen != revision => {
            Err(stale(format!("The surface {id:?} is at revision {revision}, not {seen}.")))
        }
        _ => Ok(index),
    }
}
