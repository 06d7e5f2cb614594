//! The agent that answers when there is no key for a model. It has the same tools and views as
//! Codex, and writes outlines that go through the same checks.

mod bounds;
mod screen;
mod wish;

use std::cmp::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use surfaced::{Agent, AgentError, Input, Observation, Outcome, Turn};

use self::screen::Shown;
use self::wish::{Which, Wish};
use crate::stock::{Filters, Lamp, Reservation};

/// The surface with the results or one lamp. Its data is all that the agent remembers.
const LAMPS: &str = "lamps";
const COMPARISON: &str = include_str!("comparison.txt");
const WORD_PAUSE: Duration = Duration::from_millis(20);

pub struct Rules {
    /// The pause after a list of lamps, which stands in for a model's slowness.
    pub pause: Duration,
}

#[async_trait]
impl Agent for Rules {
    async fn answer(&self, turn: Turn) -> Result<(), AgentError> {
        let wish = match &turn.command.input {
            Input::Message { text } => Wish::of_text(text),
            Input::Action { action, .. } => Wish::of_action(&action.name, &action.context),
        };
        let clerk = Clerk { turn: &turn, pause: self.pause };
        match wish {
            Wish::Search(filters) => clerk.show_results(filters, "").await,
            Wish::Compare(filters) => clerk.compare(filters).await,
            Wish::Details(which) => clerk.show_details(which).await,
            Wish::MoreCompact(which) => clerk.show_similar(which, Less::Height).await,
            Wish::Cheaper(which) => clerk.show_similar(which, Less::Price).await,
            Wish::Reserve(which) => clerk.reserve(which).await,
            Wish::Filters => {
                clerk.show_form().await;
                Ok(())
            }
            Wish::Unclear => {
                let hint = "I go by a few English keywords. Try “desk lamps with warm light”, \
                            “compare Heron and Wren” or “help me choose”.";
                clerk.say(hint).await;
                Ok(())
            }
        }
    }
}

enum Less {
    Height,
    Price,
}

/// What the agent reads of a search's result.
#[derive(Deserialize)]
struct Listing {
    total: usize,
}

/// The work on one turn.
struct Clerk<'a> {
    turn: &'a Turn,
    pause: Duration,
}

impl Clerk<'_> {
    async fn show_results(&self, filters: Filters, comparison: &str) -> Result<(), AgentError> {
        let wanted = |noun| describe(&filters, noun);
        let intent = format!("Find {}", wanted("lamps"));
        let found = self.call("search_lamps", &intent, json!({ "filters": filters })).await;
        let Some(Listing { total }) = data_of(&found)? else {
            self.say(&format!("We have no {}{comparison}.", wanted("lamps"))).await;
            return Ok(());
        };
        let wanted = wanted(if total == 1 { "lamp" } else { "lamps" });
        self.say(&format!("We have {total} {wanted}{comparison}.")).await;
        self.draw(LAMPS, &format!("lamp_list {}", reference(&found, "")));
        tokio::time::sleep(self.pause).await;
        self.say("“Details” gives a closer look.").await;
        Ok(())
    }

    async fn show_details(&self, which: Which) -> Result<(), AgentError> {
        let Some((lamp, selected)) = self.look_up(which).await? else { return Ok(()) };
        self.say(&format!("Here is a closer look at {}.", lamp.name)).await;
        self.draw_details(&selected);
        Ok(())
    }

    /// If the customer has come from a search, the details lead back to it.
    fn draw_details(&self, lamp: &str) {
        let search = ["filters", "page"].into_iter().filter_map(|field| self.shown(field));
        let search: String = search.map(|shown| format!("|{}", shown.reference)).collect();
        self.draw(LAMPS, &format!("lamp_details {lamp}{search}"));
    }

    /// No view has this screen. It is composed, as a model would compose it.
    async fn compare(&self, filters: Option<Filters>) -> Result<(), AgentError> {
        let filters = filters.unwrap_or_else(|| self.last_filters());
        let wanted = describe(&filters, "lamps");
        let arguments = json!({ "filters": filters, "all": true });
        let found = self.call("search_lamps", &format!("Find all {wanted}"), arguments).await;
        if data_of::<Listing>(&found)?.is_none() {
            self.say(&format!("We have no {wanted}.")).await;
            return Ok(());
        }
        self.say(&format!("Here are our {wanted}. A column's heading sorts the table.")).await;
        self.draw("comparison", &COMPARISON.replace("STEP", &found.json["step"].to_string()));
        Ok(())
    }

    async fn show_similar(&self, which: Which, less: Less) -> Result<(), AgentError> {
        let Some((lamp, _)) = self.look_up(which).await? else { return Ok(()) };
        let mut filters =
            Filters { kinds: vec![lamp.kind], lights: vec![lamp.light], ..Filters::default() };
        let comparison = match less {
            Less::Height => {
                filters.max_height_cm = lamp.height_cm.checked_sub(1);
                "more compact"
            }
            Less::Price => {
                filters.max_price_eur = lamp.price_eur.checked_sub(1);
                "cheaper"
            }
        };
        self.show_results(filters, &format!(", so {comparison} than {}", lamp.name)).await
    }

    async fn show_form(&self) {
        const TOP_PRICE: u32 = 300;
        const TOP_HEIGHT: u32 = 200;
        self.say("Pick what matters to you, and I will look.").await;
        let last = self.last_filters();
        let price = last.max_price_eur.unwrap_or(TOP_PRICE).min(TOP_PRICE);
        let height = last.max_height_cm.unwrap_or(TOP_HEIGHT);
        let (kinds, lights, stocked) =
            (last.kinds.join(","), last.lights.join(","), last.in_stock_only);
        self.draw("filters", &format!("filter_form {price}|{height}|{kinds}|{lights}|{stocked}"));
    }

    /// Runs twice: up to the question for approval, and again after the customer's answer.
    async fn reserve(&self, which: Which) -> Result<(), AgentError> {
        let Some((lamp, offer)) = self.look_up(which).await? else { return Ok(()) };
        let Lamp { id, name, price_eur, .. } = &lamp;
        if lamp.in_stock == 0 {
            self.say(&format!("Sorry, {name} is sold out.")).await;
            self.show_stock(id, &offer).await;
            return Ok(());
        }
        let plan = ["Check price and stock", &format!("Reserve {name}, if you approve"), "Confirm"];
        self.publish(&plan, 1).await;
        let intent = format!("Reserve one {name} for €{price_eur}");
        let arguments = json!({ "lamp_id": id, "price_eur": price_eur });
        let answer = self.call("reserve_lamp", &intent, arguments).await;

        match answer.outcome {
            Outcome::Denied => self.say("Understood. Nothing was reserved.").await,
            Outcome::Refused => {
                let reason = answer.json["detail"].as_str().unwrap_or("");
                self.say(&format!("Nothing was reserved. {reason}")).await;
                self.look_up_again(id).await;
            }
            _ => return self.confirm(name, &answer, &plan).await,
        }
        Ok(())
    }

    async fn confirm(
        &self,
        name: &str,
        answer: &Observation,
        plan: &[&str],
    ) -> Result<(), AgentError> {
        let Ok(Some(Reservation { code, lamp_id, .. })) = data_of(answer) else {
            // Not retryable: the lamp may be reserved all the same.
            return Err(AgentError::permanent("The reservation could not be confirmed."));
        };
        self.say(&format!("{name} is set aside for you.")).await;
        // A surface for each receipt, so that the next one does not replace it.
        self.draw(&format!("receipt-{code}"), &format!("receipt {}", reference(answer, "")));
        self.show_stock(&lamp_id, &reference(answer, "/lamp")).await;
        self.publish(plan, plan.len()).await;
        Ok(())
    }

    /// The lamp may have sold out while the customer was deciding, and its card should say so.
    async fn look_up_again(&self, id: &str) {
        if !self.is_selected(id) {
            return self.search_again(id).await;
        }
        let arguments = json!({ "id": id, "intent": "Look up the stock again" });
        let answer = self.turn.tools.call("get_lamp", arguments).await;
        if answer.data().is_some() {
            self.draw_details(&reference(&answer, ""));
        }
    }

    /// Shows the lamp's new stock, if the customer is looking at its details or its card.
    async fn show_stock(&self, id: &str, lamp: &str) {
        if self.is_selected(id) { self.draw_details(lamp) } else { self.search_again(id).await }
    }

    /// Draws the results afresh, if this lamp is among them.
    async fn search_again(&self, id: &str) {
        let listed: Vec<Lamp> = self.remembered("lamps").unwrap_or_default();
        if !listed.iter().any(|lamp| lamp.id == id) {
            return;
        }
        let page: usize = self.remembered("page").unwrap_or(1);
        let arguments = json!({ "filters": self.last_filters(), "page": page });
        let found = self.call("search_lamps", "Look up the stock again", arguments).await;
        if found.data().is_some() {
            self.draw(LAMPS, &format!("lamp_list {}", reference(&found, "")));
        } else if found.outcome == Outcome::Empty {
            self.turn.reply.write(&format!("\n<ui {LAMPS} delete>\n</ui>\n"));
        }
    }

    fn is_selected(&self, id: &str) -> bool {
        self.shown("id").is_some_and(|selected| selected.value == id)
    }

    /// The named or selected lamp, and a reference to it. If there is none, the customer is told.
    async fn look_up(&self, which: Which) -> Result<Option<(Lamp, String)>, AgentError> {
        let Some(id) = which.or_else(|| self.remembered("id")) else {
            self.say("Which lamp do you mean? Open its details first, or name it.").await;
            return Ok(None);
        };
        let answer = self.call("get_lamp", "Look up price and stock", json!({ "id": id })).await;
        let lamp: Option<Lamp> = data_of(&answer)?;
        if lamp.is_none() {
            self.say("We have no lamp of that name.").await;
        }
        Ok(lamp.map(|lamp| (lamp, reference(&answer, ""))))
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

    /// Writes as a model would, a little at a time.
    async fn say(&self, prose: &str) {
        for word in prose.split_inclusive(' ') {
            self.turn.reply.write(word);
            tokio::time::sleep(WORD_PAUSE).await;
        }
    }

    fn draw(&self, surface: &str, outline: &str) {
        self.turn.reply.write(&format!("\n<ui {surface}>\n{}\n</ui>\n", outline.trim_end()));
    }

    fn last_filters(&self) -> Filters {
        self.remembered("filters").unwrap_or_default()
    }

    fn shown(&self, field: &str) -> Option<Shown> {
        screen::find(self.turn.surfaces.get(LAMPS)?, field)
    }

    fn remembered<T: DeserializeOwned>(&self, field: &str) -> Option<T> {
        T::deserialize(self.shown(field)?.value).ok()
    }
}

/// Stands for a part of a tool's data in an outline, as in `{$2/lamp}`. The server copies it in.
fn reference(answer: &Observation, pointer: &str) -> String {
    format!("{{${}{pointer}}}", answer.json["step"])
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
fn describe(filters: &Filters, noun: &str) -> String {
    let either = |words: &[String]| (!words.is_empty()).then(|| words.join(" or "));
    let parts = [
        either(&filters.kinds).map(|kind| format!("{kind} ")),
        Some(noun.to_owned()),
        either(&filters.ids).map(|name| format!(" named {name}")),
        filters.in_stock_only.then(|| " in stock".to_owned()),
        either(&filters.lights).map(|light| format!(" with {light} light")),
        filters.min_height_cm.map(|height| format!(", at least {height} cm tall")),
        filters.max_height_cm.map(|height| format!(", up to {height} cm tall")),
        filters.min_price_eur.map(|price| format!(", from €{price}")),
        filters.max_price_eur.map(|price| format!(", up to €{price}")),
    ];
    parts.into_iter().flatten().collect()
}
