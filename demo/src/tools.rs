//! The tools, the same for Codex and for the rule-based agent.

use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use surfaced::{ReadBack, Tool, ToolCall, ToolError, ToolOutput, ToolSpec};

use crate::listing::{Listing, Offer, PAGE_SIZE};
use crate::stock::{Filters, KINDS, LIGHTS, Reservation, ReserveError, Stock};

pub struct SearchLamps(pub Arc<Stock>);

#[async_trait]
impl Tool for SearchLamps {
    fn spec(&self) -> ToolSpec {
        let filters = json!({
            "ids": { "type": "array", "items": { "type": "string" } },
            "kinds": { "type": "array", "items": { "enum": KINDS } },
            "lights": { "type": "array", "items": { "enum": LIGHTS } },
            "max_price_eur": { "type": "integer", "minimum": 0 },
            "max_height_cm": { "type": "integer", "minimum": 0 },
            "min_price_eur": { "type": "integer", "minimum": 0 },
            "min_height_cm": { "type": "integer", "minimum": 0 },
            "in_stock_only": { "type": "boolean" },
        });
        let page = json!({ "type": "integer", "minimum": 1 });
        let all = json!({ "type": "boolean", "description": "Puts every match on one page." });
        let input =
            object(json!({ "filters": object(filters, &[]), "page": page, "all": all }), &[]);
        let lamp = json!({ "type": "object", "required": ["id", "name", "price_eur", "image"] });
        let listing =
            json!({ "required": ["lamps"], "properties": { "lamps": { "items": lamp } } });
        ToolSpec::read("search_lamps", "Gives a page of the lamps that pass every filter.", input)
            .with_title("Search the lamps")
            .checked_by_schema(listing)
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Arguments {
            filters: Filters,
            page: usize,
            all: bool,
        }
        let Arguments { filters, page, all } = call.parse()?;
        let lamps = self.0.search(&filters).await.map_err(read_failed)?;
        found(Listing::of(lamps, filters, page, if all { usize::MAX } else { PAGE_SIZE }))
    }
}

/// It has no check, so its steps show as unverified.
pub struct GetLamp(pub Arc<Stock>);

#[async_trait]
impl Tool for GetLamp {
    fn spec(&self) -> ToolSpec {
        let input = object(json!({ "id": { "type": "string" } }), &["id"]);
        ToolSpec::read("get_lamp", "Gives one lamp, with its present price and stock.", input)
            .with_title("Look up the lamp “{id}”")
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let id = call.arguments["id"].as_str().unwrap_or_default();
        found(self.0.lamp(id).await.map_err(read_failed)?.map(Offer::from))
    }
}

/// A write: it waits for the customer's approval, and counts only once it can be read back.
pub struct ReserveLamp(pub Arc<Stock>);

#[async_trait]
impl Tool for ReserveLamp {
    fn spec(&self) -> ToolSpec {
        let input = object(
            json!({ "lamp_id": { "type": "string" }, "price_eur": { "type": "integer" } }),
            &["lamp_id", "price_eur"],
        );
        ToolSpec::write("reserve_lamp", "Sets one lamp aside for the customer.", input)
            .with_title("Reserve the lamp “{lamp_id}” for {price_eur:EUR}")
            .checked_by_read_back(ReadBack {
                tool: "get_reservation".into(),
                arguments: Map::from_iter([("code".into(), "$result/code".into())]),
                expect: Map::from_iter([
                    ("/lamp_id".into(), "$arguments/lamp_id".into()),
                    ("/price_eur".into(), "$arguments/price_eur".into()),
                ]),
            })
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            lamp_id: String,
            price_eur: u32,
        }
        #[derive(Serialize)]
        struct Receipt {
            #[serde(flatten)]
            reservation: Reservation,
            lamp: Offer,
        }
        let Arguments { lamp_id, price_eur } = call.parse()?;
        // The step's id is the same on every worker and attempt, so it is the idempotency key.
        let key = call.step_id.to_string();
        let made = self.0.reserve(&call.owner, &key, &lamp_id, price_eur).await;
        let (reservation, lamp) = made.map_err(reserve_failed)?;
        ToolOutput::data(Receipt { reservation, lamp: lamp.into() })
    }
}

pub struct GetReservation(pub Arc<Stock>);

#[async_trait]
impl Tool for GetReservation {
    fn spec(&self) -> ToolSpec {
        let input = object(json!({ "code": { "type": "string" } }), &["code"]);
        ToolSpec::read("get_reservation", "Gives one of this customer's reservations.", input)
    }

    async fn call(&self, call: ToolCall) -> Result<ToolOutput, ToolError> {
        let code = call.arguments["code"].as_str().unwrap_or_default();
        found(self.0.reservation(&call.owner, code).await.map_err(read_failed)?)
    }
}

fn read_failed(error: sqlx::Error) -> ToolError {
    tracing::error!(%error, "the stock could not be read");
    ToolError::Source("The shop's database failed.".into())
}

/// `Refused` promises that nothing changed, which a commit with no answer cannot.
fn reserve_failed(error: ReserveError) -> ToolError {
    if let ReserveError::Database(cause) | ReserveError::Unconfirmed(cause) = &error {
        tracing::error!(error = %cause, "a reservation failed");
    }
    match error {
        ReserveError::Unconfirmed(_) => ToolError::NoAnswer(error.to_string()),
        _ => ToolError::Refused(error.to_string()),
    }
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}

fn found(data: Option<impl Serialize>) -> Result<ToolOutput, ToolError> {
    data.map_or(Ok(ToolOutput::Empty), ToolOutput::data)
}
