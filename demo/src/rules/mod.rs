//! The agent that answers when there is no key for a model. It calls the same tools as Codex, and
//! its replies go through the same checks.

mod pen;
mod views;
mod wish;

use std::cmp::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use surfaced::{Agent, AgentError, Input, Observation, Outcome, Turn};

use self::pen::Pen;
use self::wish::{Which, Wish};
use crate::stock::{Lamp, Reservation, Search};

/// The surface with the results or one lamp. Its data is all that the agent remembers.
const LAMPS: &str = "lamps";

pub struct Rules {
    /// The pause after each card, which stands in for a model's writing speed.
    pub card_pause: Duration,
}

#[async_trait]
impl Agent for Rules {
    async fn answer(&self, turn: Turn) -> Result<(), AgentError> {
        let wish = match &turn.command.input {
            Input::Message { text } => Wish::of_text(text),
            Input::Action { action, .. } => Wish::of_action(&action.name, &action.context),
        };
        let clerk = Clerk { turn: &turn, pen: Pen(&turn), card_pause: self.card_pause };
        match wish {
            Wish::Search(search) => clerk.show_results(search, "").await,
            Wish::BackToResults => clerk.show_results(clerk.last_search(), "").await,
            Wish::Details(which) => clerk.show_details(which).await,
            Wish::MoreCompact(which) => clerk.show_similar(which, Less::Height).await,
            Wish::Cheaper(which) => clerk.show_similar(which, Less::Price).await,
            Wish::Reserve(which) => clerk.reserve(which).await,
            Wish::Filters => {
                clerk.pen.say("Pick what matters to you, and I will look.").await;
                let values = views::filter_values(&clerk.last_search());
                clerk.pen.start("filters", values, views::filters());
                Ok(())
            }
            Wish::Unclear => {
                let hint = "I go by a few English keywords. Try “desk lamps with warm light”, \
                            “floor lamps under €200” or “help me choose”.";
                clerk.pen.say(hint).await;
                Ok(())
            }
        }
    }
}

enum Less {
    Height,
    Price,
}

/// The work on one turn.
struct Clerk<'a> {
    turn: &'a Turn,
    pen: Pen<'a>,
    card_pause: Duration,
}

impl Clerk<'_> {
    async fn show_results(&self, search: Search, comparison: &str) -> Result<(), AgentError> {
        let wanted = |noun| describe(&search, noun);
        let intent = format!("Find {}", wanted("lamps"));
        let found = self.call("search_lamps", &intent, json!(search)).await;
        let Some(lamps) = data_of::<Vec<Lamp>>(&found)? else {
            self.pen.say(&format!("We have no {}{comparison}.", wanted("lamps"))).await;
            return Ok(());
        };
        let count = lamps.len();
        let wanted = wanted(if count == 1 { "lamp" } else { "lamps" });
        self.pen.say(&format!("We have {count} {wanted}{comparison}.")).await;

        // An empty shelf first, so that each card appears as soon as its data is written.
        self.pen.start(LAMPS, json!({ "search": search, "lamps": [] }), views::results());
        for (index, lamp) in lamps.iter().enumerate() {
            self.pen.set(LAMPS, &format!("/lamps/{index}"), views::shown(lamp));
            tokio::time::sleep(self.card_pause).await;
        }
        Ok(())
    }

    async fn show_details(&self, which: Which) -> Result<(), AgentError> {
        let Some(lamp) = self.look_up(which).await? else { return Ok(()) };
        self.pen.say(&format!("Here is a closer look at {}.", lamp.name)).await;
        if self.turn.surfaces.get(LAMPS).is_some() {
            self.pen.set(LAMPS, "/selected", views::shown(&lamp));
            self.pen.draw(LAMPS, views::details(&lamp));
        } else {
            let data = json!({ "selected": views::shown(&lamp) });
            self.pen.start(LAMPS, data, views::details(&lamp));
        }
        Ok(())
    }

    async fn show_similar(&self, which: Which, less: Less) -> Result<(), AgentError> {
        let Some(lamp) = self.look_up(which).await? else { return Ok(()) };
        let mut search =
            Search { kind: Some(lamp.kind), light: Some(lamp.light), ..Search::default() };
        let comparison = match less {
            Less::Height => {
                search.max_height_cm = lamp.height_cm.checked_sub(1);
                "more compact"
            }
            Less::Price => {
                search.max_price_eur = lamp.price_eur.checked_sub(1);
                "cheaper"
            }
        };
        self.show_results(search, &format!(", so {comparison} than {}", lamp.name)).await
    }

    /// Runs twice: up to the question for approval, and again after the customer's answer.
    async fn reserve(&self, which: Which) -> Result<(), AgentError> {
        let Some(lamp) = self.look_up(which).await? else { return Ok(()) };
        let Lamp { id, name, price_eur, .. } = &lamp;
        if lamp.in_stock == 0 {
            self.pen.say(&format!("Sorry, {name} is sold out.")).await;
            return Ok(());
        }
        let plan = ["Check price and stock", &format!("Reserve {name}, if you approve"), "Confirm"];
        self.publish(&plan, 1).await;
        let intent = format!("Reserve one {name} for €{price_eur}");
        let arguments = json!({ "lamp_id": id, "price_eur": price_eur });
        let answer = self.call("reserve_lamp", &intent, arguments).await;

        let prose = match answer.outcome {
            Outcome::Denied => "Understood. Nothing was reserved.".into(),
            Outcome::Refused => {
                format!("Nothing was reserved. {}", answer.json["detail"].as_str().unwrap_or(""))
            }
            _ => return self.confirm(&lamp, &answer, &plan).await,
        };
        self.pen.say(&prose).await;
        Ok(())
    }

    async fn confirm(
        &self,
        lamp: &Lamp,
        answer: &Observation,
        plan: &[&str],
    ) -> Result<(), AgentError> {
        let Ok(Some(Reservation { code, .. })) = data_of(answer) else {
            // Not retryable: the lamp may be reserved all the same.
            return Err(AgentError::permanent("The reservation could not be confirmed."));
        };
        self.pen.say(&format!("{} is set aside for you.", lamp.name)).await;
        let data = json!({ "code": code, "lamp": views::shown(lamp) });
        self.pen.start("receipt", data, views::receipt());
        self.publish(plan, plan.len()).await;
        Ok(())
    }

    /// The named or selected lamp. If there is none, the customer has been told.
    async fn look_up(&self, which: Which) -> Result<Option<Lamp>, AgentError> {
        let Some(id) = which.or_else(|| self.remembered("/selected/id")) else {
            self.pen.say("Which lamp do you mean? Open its details first, or name it.").await;
            return Ok(None);
        };
        let answer = self.call("get_lamp", "Look up price and stock", json!({ "id": id })).await;
        let lamp = data_of(&answer)?;
        if lamp.is_none() {
            self.pen.say("We have no lamp of that name.").await;
        }
        Ok(lamp)
    }

    /// Calls `tool`, unless an earlier attempt at this run did. No answer calls a tool twice.
    async fn call(&self, tool: &str, intent: &str, mut arguments: Value) -> Observation {
        let mut earlier = self.turn.prompt.steps.iter();
        if let Some((_, answer)) = earlier.find(|(record, _)| record.step.tool == tool) {
            return answer.clone();
        }
        arguments["intent"] = intent.into();
        self.turn.tools.call(tool, arguments).await
    }

    async fn publish(&self, plan: &[&str], done: usize) {
        let item = |(index, title): (usize, &&str)| {
            let status = match index.cmp(&done) {
                Ordering::Less => "done",
                Ordering::Equal => "in_progress",
                Ordering::Greater => "pending",
            };
            json!({ "title": title, "status": status })
        };
        let plan: Vec<_> = plan.iter().enumerate().map(item).collect();
        self.turn.tools.call("update_plan", json!({ "plan": plan })).await;
    }

    fn last_search(&self) -> Search {
        self.remembered("/search").unwrap_or_default()
    }

    fn remembered<T: DeserializeOwned>(&self, pointer: &str) -> Option<T> {
        T::deserialize(self.turn.surfaces.get(LAMPS)?.data().pointer(pointer)?).ok()
    }
}

/// A tool's data, or `None` if it has none. A failure is never passed off as "nothing found".
fn data_of<T: DeserializeOwned>(answer: &Observation) -> Result<Option<T>, AgentError> {
    if answer.outcome == Outcome::Empty {
        return Ok(None);
    }
    let data = answer.data().and_then(|data| T::deserialize(data).ok());
    let failure = || AgentError::transient("The stock could not be read.").because(&answer.json);
    data.map(Some).ok_or_else(failure)
}

/// "desk lamps with warm light, up to €100"
fn describe(search: &Search, noun: &str) -> String {
    let parts = [
        search.kind.as_ref().map(|kind| format!("{kind} ")),
        Some(noun.to_owned()),
        search.in_stock_only.then(|| " in stock".to_owned()),
        search.light.as_ref().map(|light| format!(" with {light} light")),
        search.max_height_cm.map(|height| format!(", up to {height} cm tall")),
        search.max_price_eur.map(|price| format!(", up to €{price}")),
    ];
    parts.into_iter().flatten().collect()
}
