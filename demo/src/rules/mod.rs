//! The agent that answers when there is no key for a model. It has the same tools and views as
//! Codex, and its replies go through the same checks.

mod bounds;
mod wish;

use std::cmp::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use surfaced::catalog::Shorthand;
use surfaced::{Agent, AgentError, Input, Observation, Outcome, Turn};

use self::wish::{Which, Wish};
use crate::stock::{Filters, Lamp, Reservation};

/// The surface with the results or one lamp. Its data is all that the agent remembers.
const LAMPS: &str = "lamps";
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
                            “floor lamps under €200” or “help me choose”.";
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

/// The work on one turn.
struct Clerk<'a> {
    turn: &'a Turn,
    pause: Duration,
}

impl Clerk<'_> {
    async fn show_results(&self, filters: Filters, comparison: &str) -> Result<(), AgentError> {
        #[derive(Deserialize)]
        struct Listing {
            total: usize,
        }
        let wanted = |noun| describe(&filters, noun);
        let intent = format!("Find {}", wanted("lamps"));
        let found = self.call("search_lamps", &intent, json!({ "filters": filters })).await;
        let Some(Listing { total }) = data_of(&found)? else {
            self.say(&format!("We have no {}{comparison}.", wanted("lamps"))).await;
            return Ok(());
        };
        let wanted = wanted(if total == 1 { "lamp" } else { "lamps" });
        self.say(&format!("We have {total} {wanted}{comparison}.")).await;
        self.show("lamp_list", LAMPS, reference(&found));
        tokio::time::sleep(self.pause).await;
        self.say(" “Details” gives a closer look.").await;
        Ok(())
    }

    async fn show_details(&self, which: Which) -> Result<(), AgentError> {
        let Some((lamp, selected)) = self.look_up(which).await? else { return Ok(()) };
        self.say(&format!("Here is a closer look at {}.", lamp.name)).await;
        let page = self.remembered("/page").unwrap_or(1);
        let data = json!({ "selected": selected, "filters": self.last_filters(), "page": page });
        self.show("lamp_details", LAMPS, data);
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
        // The form has no inputs for these, and must not filter by what it does not show.
        let mut filters =
            Filters { min_price_eur: None, min_height_cm: None, ..self.last_filters() };
        filters.max_price_eur = Some(filters.max_price_eur.unwrap_or(TOP_PRICE).min(TOP_PRICE));
        filters.max_height_cm.get_or_insert(TOP_HEIGHT);
        self.show("filter_form", "filters", json!({ "filters": filters }));
    }

    /// Runs twice: up to the question for approval, and again after the customer's answer.
    async fn reserve(&self, which: Which) -> Result<(), AgentError> {
        let Some((lamp, offer)) = self.look_up(which).await? else { return Ok(()) };
        let Lamp { id, name, price_eur, .. } = &lamp;
        if lamp.in_stock == 0 {
            self.say(&format!("Sorry, {name} is sold out.")).await;
            self.update_card(id, offer);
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
        self.show("receipt", &format!("receipt-{code}"), reference(answer));
        self.update_card(&lamp_id, json!({ "$step": answer.json["step"], "pointer": "/lamp" }));
        self.publish(plan, plan.len()).await;
        Ok(())
    }

    /// The lamp may have sold out while the customer was deciding, and its card should say so.
    async fn look_up_again(&self, id: &str) {
        if self.card_path(id).is_none() {
            return;
        }
        let arguments = json!({ "id": id, "intent": "Look up the stock again" });
        let answer = self.turn.tools.call("get_lamp", arguments).await;
        if answer.data().is_some() {
            self.update_card(id, reference(&answer));
        }
    }

    /// Gives the lamp's card new data, if the customer is looking at one.
    fn update_card(&self, id: &str, offer: Value) {
        let Some(path) = self.card_path(id) else { return };
        let update = json!({ "surfaceId": LAMPS, "path": path, "value": offer });
        let message = json!({ "version": "v0.9.1", "updateDataModel": update });
        self.turn.reply.write(&format!("<a2ui-json>{message}</a2ui-json>"));
    }

    /// Where the lamp is in the data of the details or of the results.
    fn card_path(&self, id: &str) -> Option<String> {
        if self.remembered::<String>("/selected/id").is_some_and(|selected| selected == id) {
            return Some("/selected".into());
        }
        let listed: Vec<Lamp> = self.remembered("/lamps")?;
        Some(format!("/lamps/{}", listed.iter().position(|lamp| lamp.id == id)?))
    }

    /// The named or selected lamp, and a reference to it. If there is none, the customer is told.
    async fn look_up(&self, which: Which) -> Result<Option<(Lamp, Value)>, AgentError> {
        let Some(id) = which.or_else(|| self.remembered("/selected/id")) else {
            self.say("Which lamp do you mean? Open its details first, or name it.").await;
            return Ok(None);
        };
        let answer = self.call("get_lamp", "Look up price and stock", json!({ "id": id })).await;
        let lamp: Option<Lamp> = data_of(&answer)?;
        if lamp.is_none() {
            self.say("We have no lamp of that name.").await;
        }
        Ok(lamp.map(|lamp| (lamp, reference(&answer))))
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

    fn show(&self, view: &str, surface: &str, data: Value) {
        self.turn.reply.write(&Shorthand::show(view, surface, data));
    }

    fn last_filters(&self) -> Filters {
        self.remembered("/filters").unwrap_or_default()
    }

    fn remembered<T: DeserializeOwned>(&self, pointer: &str) -> Option<T> {
        T::deserialize(self.turn.surfaces.get(LAMPS)?.data().pointer(pointer)?).ok()
    }
}

/// Stands for a tool's data in a reply. The server copies it in.
fn reference(answer: &Observation) -> Value {
    json!({ "$step": answer.json["step"] })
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
        filters.in_stock_only.then(|| " in stock".to_owned()),
        either(&filters.lights).map(|light| format!(" with {light} light")),
        filters.min_height_cm.map(|height| format!(", at least {height} cm tall")),
        filters.max_height_cm.map(|height| format!(", up to {height} cm tall")),
        filters.min_price_eur.map(|price| format!(", from €{price}")),
        filters.max_price_eur.map(|price| format!(", up to €{price}")),
    ];
    parts.into_iter().flatten().collect()
}
