//! Searches a dialog's whole history, also the turns that the prompt no longer holds.

use std::sync::Arc;

use async_trait::async_trait;
use indexmap::IndexSet;
use regex::RegexBuilder;
use serde::Deserialize;
use serde_json::{Value, json};
use surfaced_shared::domain::{PastTurn, Result};
use surfaced_shared::engine::Engine;
use surfaced_shared::store::history::{self, Hit};

use super::read_result::page;
use super::turns::{Entry, TurnReader, whole_turn};
use super::window::Window;
use crate::tools::{Tool, ToolCall, ToolError, ToolOutput, ToolSpec};
use crate::turn_index::{Asker, TurnIndex};

pub(crate) const SEARCH_HISTORY: &str = "search_history";
const MOST_WORDS: usize = 24;
const MOST_TURNS: u8 = 5;
const EXCERPT_BYTES: usize = 1200;

pub(super) struct SearchHistory {
    pub engine: Engine,
    pub window: Arc<Window>,
    pub agent: String,
    pub index: Option<Arc<dyn TurnIndex>>,
}

#[derive(Deserialize)]
struct Arguments {
    query: Option<String>,
    turn: Option<u32>,
    #[serde(default)]
    from: usize,
}

#[async_trait]
impl Tool for SearchHistory {
    fn spec(&self) -> ToolSpec {
        let schema = json!({
            "type": "object",
            "properties": {
                "query": { "type": "string" },
                "turn": { "type": "integer", "minimum": 1 },
                "from": { "type": "integer", "minimum": 0 },
            },
        });
        let description = "Finds the words of a query in turns of this dialog that you no longer \
                           see, or reads one turn.";
        ToolSpec::read(SEARCH_HISTORY, description, schema).with_title("Search this conversation")
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let (engine, window, budget) = (&self.engine, &*self.window, self.window.budget());
        let reader = TurnReader { engine, window, budget, dialog_id: call.dialog_id.into() };
        let room = budget.result_room().bytes / 10 * 9;
        let found = match call.parse()? {
            Arguments { turn: Some(turn), from, .. } => {
                let entry = reader.read(&[turn]).await?.pop();
                let entry = entry.ok_or(ToolError::Refused(format!("There is no turn {turn}.")))?;
                Some(page(&json!(entry.line()).to_string(), from, usize::MAX, room))
            }
            Arguments { query: Some(query), .. } => {
                if let Some(index) = &self.index {
                    index.add_turns(reader.dialog_id).await;
                }
                let by_meaning =
                    self.index.as_deref().map(|index| (index, Asker::of_call(&call, &self.agent)));
                search(reader, by_meaning, None, &query, room).await?
            }
            _ => return Err(ToolError::Refused("Give a query or a turn.".into())),
        };
        Ok(found.map_or(ToolOutput::Empty, ToolOutput::Data))
    }
}

/// If turns can be found by meaning: where, and for which run.
type ByMeaning<'a> = Option<(&'a dyn TurnIndex, Asker<'a>)>;

/// Searches the turns up to `hidden_through` on the agent's behalf.
pub(crate) async fn recall(
    reader: TurnReader<'_>,
    by_meaning: ByMeaning<'_>,
    hidden_through: u32,
    message: &str,
) -> Result<Option<Value>> {
    search(reader, by_meaning, Some(hidden_through + 1), message, reader.budget.bytes(20)).await
}

/// Excerpts of the best turns, in about `bytes`.
async fn search(
    reader: TurnReader<'_>,
    by_meaning: ByMeaning<'_>,
    before: Option<u32>,
    query: &str,
    bytes: usize,
) -> Result<Option<Value>> {
    let words = words(query);
    let most = (bytes / 600).clamp(1, MOST_TURNS.into()) as u8;
    let hits =
        history::search(&mut reader.engine.db(), reader.dialog_id, before, &words, most).await?;
    let nearest = match by_meaning {
        Some((index, asker)) => index.nearest(asker, before, query).await?,
        None => Vec::new(),
    };
    // The two searches take turns, so that neither can crowd out the other's best.
    let places = (0..most.into()).flat_map(|place: usize| {
        [nearest.get(place).copied(), hits.get(place).map(|hit| hit.turn)]
    });
    let best = IndexSet::<u32>::from_iter(places.flatten());
    let turns = reader.load(&Vec::from_iter(best.into_iter().take(most.into()))).await?;
    let each = (bytes / turns.len().max(1)).min(EXCERPT_BYTES) / 3;
    let found = Vec::from_iter(turns.into_iter().map(|turn| {
        let hit = hits.iter().find(|hit| hit.turn == turn.number);
        let Entry { turn, user, agent, .. } = whole_turn(PastTurn { steps: Vec::new(), ..turn }, 0);
        let agent = agent.map(|text| excerpt(&text, &words, each));
        let mut found =
            json!({ "turn": turn, "user": excerpt(&user, &words, each), "agent": agent });
        if let Some(Hit { step: Some(step), around: Some(around), .. }) = hit {
            found["step"] = format!("{turn}.{step}").into();
            found["in_that_step"] = format!("…{around}…").into();
        }
        found
    }));
    Ok((!found.is_empty()).then(|| found.into()))
}

/// The longest first. Chinese and Japanese have no spaces, so there each two characters are a word.
fn words(query: &str) -> Vec<String> {
    let mut words = IndexSet::new();
    for word in
        query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(200)
    {
        let characters = Vec::from_iter(word.chars().take(64));
        if characters.len() > 2 && characters.iter().any(|c| *c >= '\u{2e80}') {
            words.extend(characters.windows(2).map(String::from_iter));
        } else {
            words.insert(String::from_iter(characters));
        }
    }
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    words.into_iter().take(MOST_WORDS).collect()
}

/// The text around the word that is rarest in it.
fn excerpt(text: &str, words: &[String], bytes: usize) -> String {
    if text.len() <= bytes {
        return text.into();
    }
    let places = words.iter().filter_map(|word| {
        let word = RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build().ok()?;
        Some((word.find_iter(text).count(), word.find(text)?.start()))
    });
    let place = places.min_by_key(|(count, _)| *count).map_or(0, |(_, place)| place);
    let start = text.floor_char_boundary(place.saturating_sub(bytes / 3).min(text.len() - bytes));
    let end = text.floor_char_boundary(start + bytes);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), &text[start..end], mark(end < text.len()))
}

#[test]
fn an_excerpt_shows_the_rare_word_wherever_it_stands() {
    let text = format!("{}Pets are not allowed.", "The tenant keeps the lamps clean. ".repeat(99));
    assert!(excerpt(&text, &words("the PETS"), 40).ends_with("clean. Pets are not allowed."));
    assert_eq!(words("a 予約番号?"), ["予約", "約番", "番号", "a"]);
}
