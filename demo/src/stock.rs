//! The shop's own data. The lamps are described in a file; stock and reservations are in Postgres.
//! `DROP SCHEMA lamp_shop CASCADE` and a restart fill the shelves again.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use surfaced::Owner;

const CODE_PREFIX: &str = "GW-";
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
    pub in_stock: i32,
    pub image: String,
    pub material: String,
    pub description: String,
}

/// An empty list allows any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filters {
    pub ids: Vec<String>,
    pub kinds: Vec<String>,
    pub lights: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_price_eur: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_height_cm: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_price_eur: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_height_cm: Option<u32>,
    pub in_stock_only: bool,
}

impl Filters {
    fn pass(&self, lamp: &Lamp) -> bool {
        (self.ids.is_empty() || self.ids.contains(&lamp.id))
            && (self.kinds.is_empty() || self.kinds.contains(&lamp.kind))
            && (self.lights.is_empty() || self.lights.contains(&lamp.light))
            && self.max_price_eur.is_none_or(|most| lamp.price_eur <= most)
            && self.max_height_cm.is_none_or(|most| lamp.height_cm <= most)
            && self.min_price_eur.is_none_or(|least| lamp.price_eur >= least)
            && self.min_height_cm.is_none_or(|least| lamp.height_cm >= least)
            && (lamp.in_stock > 0 || !self.in_stock_only)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reservation {
    pub code: String,
    pub lamp_id: String,
    pub price_eur: i64,
}

/// A reservation's number, lamp and price.
type ReservationRow = (i64, String, i64);

impl From<ReservationRow> for Reservation {
    fn from((number, lamp_id, price_eur): ReservationRow) -> Self {
        Self { code: format!("{CODE_PREFIX}{number}"), lamp_id, price_eur }
    }
}

/// The customer reads these texts, so they leave out what Postgres said.
#[derive(Debug, thiserror::Error)]
pub enum ReserveError {
    #[error("We have no lamp with that id.")]
    UnknownLamp,
    #[error("{name} costs €{price_eur}.")]
    WrongPrice { name: String, price_eur: u32 },
    #[error("{0} is sold out.")]
    SoldOut(String),
    /// It failed before the commit, so nothing changed.
    #[error("The shop's database failed.")]
    Database(#[from] sqlx::Error),
    /// The commit was sent, and may have taken effect.
    #[error("The shop's database did not confirm the reservation.")]
    Unconfirmed(#[source] sqlx::Error),
}

pub struct Stock {
    /// Each with the stock that a new shop starts with.
    lamps: Vec<Lamp>,
    /// Set by `connect`. Tools are built before `dev` has started its Postgres.
    pool: OnceLock<PgPool>,
}

impl Stock {
    pub fn made_up() -> Self {
        let lamps = serde_json::from_str(include_str!("../made-up-lamps.json"))
            .expect("the lamps file is well formed");
        Self { lamps, pool: OnceLock::new() }
    }

    /// Creates the tables if they are missing, and stocks the lamps that are new to them.
    pub async fn connect(&self, database_url: &str) -> sqlx::Result<()> {
        // PgBouncer refuses a connection that asks for this setting.
        let address = database_url.parse::<PgConnectOptions>()?.extra_float_digits(None);
        let options = PgPoolOptions::new().max_connections(4);
        let pool = options.acquire_timeout(Duration::from_secs(10)).connect_with(address).await?;
        // Statements that are sent together run in one transaction.
        sqlx::raw_sql(include_str!("schema.sql")).execute(&pool).await?;
        let (ids, counts): (Vec<&str>, Vec<i32>) =
            self.lamps.iter().map(|lamp| (lamp.id.as_str(), lamp.in_stock)).unzip();
        let sql = "INSERT INTO lamp_shop.stock SELECT * FROM unnest($1::text[], $2::integer[])
                   ON CONFLICT DO NOTHING";
        sqlx::query(sql).bind(ids).bind(counts).execute(&pool).await?;
        self.pool.get_or_init(|| pool);
        Ok(())
    }

    fn pool(&self) -> sqlx::Result<&PgPool> {
        self.pool.get().ok_or(sqlx::Error::PoolClosed)
    }

    pub async fn search(&self, filters: &Filters) -> sqlx::Result<Vec<Lamp>> {
        let sql = "SELECT lamp_id, in_stock FROM lamp_shop.stock";
        let counts: HashMap<String, i32> =
            sqlx::query_as(sql).fetch_all(self.pool()?).await?.into_iter().collect();
        let counted = |lamp: &Lamp| Some(Lamp { in_stock: *counts.get(&lamp.id)?, ..lamp.clone() });
        Ok(self.lamps.iter().filter_map(counted).filter(|lamp| filters.pass(lamp)).collect())
    }

    pub async fn lamp(&self, id: &str) -> sqlx::Result<Option<Lamp>> {
        Ok(self.search(&Filters::default()).await?.into_iter().find(|lamp| lamp.id == id))
    }

    /// Sets one lamp aside, and gives the lamp with the stock that is left. The same `key` again
    /// gives the same reservation, and takes no second lamp.
    pub async fn reserve(
        &self,
        owner: &Owner,
        key: &str,
        lamp_id: &str,
        price_eur: u32,
    ) -> Result<(Reservation, Lamp), ReserveError> {
        let lamp = self.lamps.iter().find(|lamp| lamp.id == lamp_id);
        let lamp = lamp.ok_or(ReserveError::UnknownLamp)?.clone();
        // The customer approved this price, so no other will do.
        if lamp.price_eur != price_eur {
            return Err(ReserveError::WrongPrice { name: lamp.name, price_eur: lamp.price_eur });
        }

        let mut tx = self.pool()?.begin().await?;
        // The key goes in first. A repeat that overlaps this call waits here for its commit.
        let inserted = sqlx::query(
            "INSERT INTO lamp_shop.reservations (idempotency_key, tenant, user_name, lamp_id, price_eur)
             VALUES ($1, $2, $3, $4, $5) ON CONFLICT (idempotency_key) DO NOTHING",
        )
        .bind(key)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .bind(lamp_id)
        .bind(i64::from(price_eur))
        .execute(&mut *tx)
        .await?;
        let taken = i32::from(inserted.rows_affected() == 1);
        let left: Option<i32> = sqlx::query_scalar(
            "UPDATE lamp_shop.stock SET in_stock = in_stock - $2
             WHERE lamp_id = $1 AND in_stock >= $2 RETURNING in_stock",
        )
        .bind(lamp_id)
        .bind(taken)
        .fetch_optional(&mut *tx)
        .await?;
        let Some(in_stock) = left else { return Err(ReserveError::SoldOut(lamp.name)) };
        let sql = "SELECT number, lamp_id, price_eur FROM lamp_shop.reservations
                   WHERE idempotency_key = $1";
        let row: ReservationRow = sqlx::query_as(sql).bind(key).fetch_one(&mut *tx).await?;
        tx.commit().await.map_err(ReserveError::Unconfirmed)?;
        Ok((row.into(), Lamp { in_stock, ..lamp }))
    }

    pub async fn reservation(
        &self,
        owner: &Owner,
        code: &str,
    ) -> sqlx::Result<Option<Reservation>> {
        let number = code.strip_prefix(CODE_PREFIX).and_then(|digits| digits.parse::<i64>().ok());
        let row: Option<ReservationRow> = sqlx::query_as(
            "SELECT number, lamp_id, price_eur FROM lamp_shop.reservations
             WHERE number = $1 AND tenant = $2 AND user_name = $3",
        )
        .bind(number)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .fetch_optional(self.pool()?)
        .await?;
        Ok(row.map(Reservation::from))
    }
}

#[cfg(test)]
mod tests {
    use std::fs::Permissions;
    use std::os::unix::fs::PermissionsExt;

    use surfaced::PrivatePostgres;
    use tempfile::TempDir;

    use super::*;

    /// Two workers' views of one database.
    struct Shop {
        here: Stock,
        there: Stock,
        _postgres: PrivatePostgres,
        _folder: TempDir,
    }

    async fn open() -> Shop {
        // Under root, Postgres runs as another user, who must be able to enter.
        let permissions = Permissions::from_mode(0o711);
        let folder = tempfile::Builder::new().permissions(permissions).tempdir().unwrap();
        let postgres = PrivatePostgres::start(folder.path(), &["fsync=off"]).unwrap();
        let (here, there, url) = (Stock::made_up(), Stock::made_up(), postgres.url("postgres"));
        tokio::try_join!(here.connect(&url), there.connect(&url)).unwrap();
        Shop { here, there, _postgres: postgres, _folder: folder }
    }

    fn ada() -> Owner {
        Owner::new("shop", "ada")
    }

    #[tokio::test]
    async fn a_repeated_call_reserves_one_lamp_and_only_its_owner_can_read_it() {
        let (Shop { here, there, .. }, ada) = (&open().await, ada());
        let ((first, _), (again, lamp)) = tokio::try_join!(
            here.reserve(&ada, "key", "ledger", 129),
            there.reserve(&ada, "key", "ledger", 129)
        )
        .unwrap();
        assert_eq!((&again, lamp.in_stock), (&first, 1));
        assert_eq!(here.lamp("ledger").await.unwrap().unwrap().in_stock, 1);
        assert_eq!(here.reservation(&Owner::new("shop", "bob"), &first.code).await.unwrap(), None);
        assert_eq!(here.reservation(&ada, "GW-\0").await.unwrap(), None);
        assert_eq!(there.reservation(&ada, &first.code).await.unwrap(), Some(first));
    }

    #[tokio::test]
    async fn the_last_lamp_goes_to_one_call_whose_repeat_still_finds_it() {
        let (Shop { here, there, .. }, ada) = (&open().await, ada());
        let price = here.lamp("morel").await.unwrap().unwrap().price_eur;
        let (key, made, refusal) = match tokio::join!(
            here.reserve(&ada, "a", "morel", price),
            there.reserve(&ada, "b", "morel", price)
        ) {
            (Ok((made, _)), Err(refusal)) => ("a", made, refusal),
            (Err(refusal), Ok((made, _))) => ("b", made, refusal),
            both => panic!("{both:?}"),
        };
        assert_eq!(refusal.to_string(), "Morel is sold out.");
        assert_eq!(here.reserve(&ada, key, "morel", price).await.unwrap().0, made);
    }

    #[tokio::test]
    async fn an_agent_cannot_name_its_own_price() {
        let refusal = Stock::made_up().reserve(&ada(), "key", "ledger", 1).await;
        assert_eq!(refusal.unwrap_err().to_string(), "Ledger costs €129.");
    }
}
