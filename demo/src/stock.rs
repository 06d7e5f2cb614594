//! The shop's own data. A real shop would keep it in a database; this one forgets on restart.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use surfaced::Owner;
use tokio::sync::Mutex;

pub const KINDS: [&str; 4] = ["desk", "table", "floor", "pendant"];
pub const LIGHTS: [&str; 3] = ["warm", "neutral", "cool"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lamp {
    pub id: String,
    pub name: String,
    pub kind: String,
    pub light: String,
    pub height_cm: u32,
    pub price_eur: u32,
    pub in_stock: u32,
    pub image: String,
    pub material: String,
    pub description: String,
}

/// An empty list allows any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filters {
    pub kinds: Vec<String>,
    pub lights: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_price_eur: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_height_cm: Option<u32>,
    pub in_stock_only: bool,
}

impl Filters {
    fn pass(&self, lamp: &Lamp) -> bool {
        (self.kinds.is_empty() || self.kinds.contains(&lamp.kind))
            && (self.lights.is_empty() || self.lights.contains(&lamp.light))
            && self.max_price_eur.is_none_or(|most| lamp.price_eur <= most)
            && self.max_height_cm.is_none_or(|most| lamp.height_cm <= most)
            && (lamp.in_stock > 0 || !self.in_stock_only)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reservation {
    pub code: String,
    pub lamp_id: String,
    pub price_eur: u32,
}

pub struct Stock(Mutex<Shelves>);

struct Shelves {
    lamps: Vec<Lamp>,
    /// By the key of the call that made each.
    reservations: HashMap<String, (Owner, Reservation)>,
}

impl Stock {
    pub fn made_up() -> Self {
        let lamps = serde_json::from_str(include_str!("../made-up-lamps.json"))
            .expect("the lamps file is well formed");
        Self(Mutex::new(Shelves { lamps, reservations: HashMap::new() }))
    }

    pub async fn search(&self, filters: &Filters) -> Vec<Lamp> {
        self.0.lock().await.lamps.iter().filter(|lamp| filters.pass(lamp)).cloned().collect()
    }

    pub async fn lamp(&self, id: &str) -> Option<Lamp> {
        self.0.lock().await.lamps.iter().find(|lamp| lamp.id == id).cloned()
    }

    /// Sets one lamp aside, or says why not. The same `key` again gives the same reservation.
    pub async fn reserve(
        &self,
        owner: Owner,
        key: String,
        lamp_id: &str,
        price_eur: u32,
    ) -> Result<Reservation, String> {
        let Shelves { lamps, reservations } = &mut *self.0.lock().await;
        if let Some((_, earlier)) = reservations.get(&key) {
            return Ok(earlier.clone());
        }
        let lamp = lamps.iter_mut().find(|lamp| lamp.id == lamp_id);
        let lamp = lamp.ok_or("We have no lamp with that id.")?;
        // The customer approved this price, so no other will do.
        if lamp.price_eur != price_eur {
            return Err(format!("{} costs €{}.", lamp.name, lamp.price_eur));
        }
        lamp.in_stock =
            lamp.in_stock.checked_sub(1).ok_or_else(|| format!("{} is sold out.", lamp.name))?;
        let code = format!("GW-{}", 1001 + reservations.len());
        let reservation = Reservation { code, lamp_id: lamp.id.clone(), price_eur };
        reservations.insert(key, (owner, reservation.clone()));
        Ok(reservation)
    }

    pub async fn reservation(&self, owner: &Owner, code: &str) -> Option<Reservation> {
        let shelves = self.0.lock().await;
        let mut all = shelves.reservations.values();
        all.find(|(holder, held)| holder == owner && held.code == code)
            .map(|(_, held)| held.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ada() -> Owner {
        Owner::new("shop", "ada")
    }

    #[tokio::test]
    async fn a_repeated_call_reserves_one_lamp_and_only_its_owner_can_read_it() {
        let stock = Stock::made_up();
        let first = stock.reserve(ada(), "key".into(), "ledger", 129).await.unwrap();
        assert_eq!(stock.reserve(ada(), "key".into(), "ledger", 129).await.unwrap(), first);
        assert_eq!(stock.lamp("ledger").await.unwrap().in_stock, 1);
        assert_eq!(stock.reservation(&Owner::new("shop", "bob"), &first.code).await, None);
        assert_eq!(stock.reservation(&ada(), &first.code).await, Some(first));
    }

    #[tokio::test]
    async fn an_agent_cannot_name_its_own_price() {
        let refusal = Stock::made_up().reserve(ada(), "key".into(), "ledger", 1).await;
        assert_eq!(refusal.unwrap_err(), "Ledger costs €129.");
    }
}
