//! How the domain's types are written to Postgres, and read from it.

use serde::Serialize;
use serde_json::value::RawValue;
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::postgres::types::Oid;
use sqlx::postgres::{PgArgumentBuffer, PgHasArrayType, PgRow, PgTypeInfo};
use sqlx::{Encode, FromRow, Postgres, Row, Type};

use crate::domain::{
    Decision, DialogId, Identity, KeptEvents, LogHead, LogId, MessageId, OutboxId, Owner,
    PeerMessageId, ProcessId, RequestId, Result, Role, RunId, RunStatus, SignInId, StepId, TokenId,
};
use crate::domain::{Money, RecordId};
use crate::telemetry::Origin;

/// A value of the type `json`. sqlx's own `Json` travels as `jsonb`, which refuses NUL.
#[derive(Clone, Debug)]
pub struct JsonText(pub Box<RawValue>);

pub(crate) fn json(value: &impl Serialize) -> Result<JsonText> {
    Ok(JsonText(serde_json::value::to_raw_value(value)?))
}

impl Type<Postgres> for JsonText {
    fn type_info() -> PgTypeInfo {
        PgTypeInfo::with_oid(Oid(114))
    }
}

impl PgHasArrayType for JsonText {
    fn array_type_info() -> PgTypeInfo {
        PgTypeInfo::with_oid(Oid(199))
    }
}

impl Encode<'_, Postgres> for JsonText {
    fn encode_by_ref(&self, buffer: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
        Encode::<Postgres>::encode_by_ref(&self.0.get(), buffer)
    }
}

/// Stores a type as another, given the conversions both ways.
macro_rules! stored_as {
    ($ours:ty, $stored:ty, $write:expr, $read:expr) => {
        impl sqlx::Type<sqlx::Postgres> for $ours {
            fn type_info() -> sqlx::postgres::PgTypeInfo {
                <$stored as sqlx::Type<sqlx::Postgres>>::type_info()
            }
        }

        impl sqlx::postgres::PgHasArrayType for $ours {
            fn array_type_info() -> sqlx::postgres::PgTypeInfo {
                <$stored>::array_type_info()
            }
        }

        impl sqlx::Encode<'_, sqlx::Postgres> for $ours {
            fn encode_by_ref(
                &self,
                buffer: &mut sqlx::postgres::PgArgumentBuffer,
            ) -> Result<sqlx::encode::IsNull, sqlx::error::BoxDynError> {
                <$stored as sqlx::Encode<sqlx::Postgres>>::encode($write(self), buffer)
            }
        }

        impl sqlx::Decode<'_, sqlx::Postgres> for $ours {
            fn decode(
                value: sqlx::postgres::PgValueRef<'_>,
            ) -> Result<Self, sqlx::error::BoxDynError> {
                Ok($read(<$stored as sqlx::Decode<sqlx::Postgres>>::decode(value)?)?)
            }
        }
    };
}
pub(crate) use stored_as;

macro_rules! stored_as_uuid {
    ($($id:ty),+) => {$(
        $crate::store::stored_as!($id, uuid::Uuid, |id: &$id| id.0, <$id>::try_from);
    )+};
}
pub(crate) use stored_as_uuid;

/// Stores an enum by the names that it has in JSON.
macro_rules! stored_as_text {
    ($($choice:ty),+) => {$(
        $crate::store::stored_as!($choice, String, $crate::json::word, |name: String| {
            serde_plain::from_str::<$choice>(&name)
        });
    )+};
}
pub(crate) use stored_as_text;

stored_as_uuid!(DialogId, LogId, MessageId, RunId, StepId);
stored_as_uuid!(OutboxId, PeerMessageId, ProcessId, RequestId, SignInId, TokenId);
stored_as_uuid!(RecordId);
// A statement casts it from and to `numeric`.
stored_as!(Money, String, Money::to_string, |digits: String| digits.parse::<Money>());
stored_as_text!(Decision, Role, RunStatus);

impl FromRow<'_, PgRow> for Owner {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(Self { tenant: row.try_get("tenant")?, user: row.try_get("user_name")? })
    }
}

impl FromRow<'_, PgRow> for Identity {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let (roles, name) = (row.try_get("roles")?, row.try_get("name")?);
        Ok(Self { owner: Owner::from_row(row)?, roles, name, sign_in: None })
    }
}

impl FromRow<'_, PgRow> for LogHead {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let (version, writes) = (row.try_get("version")?, row.try_get("writes")?);
        Ok(Self { last_seq: row.try_get("last_seq")?, version, writes })
    }
}

impl FromRow<'_, PgRow> for KeptEvents {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(Self { pruned_seq: row.try_get("pruned_seq")?, last_seq: row.try_get("last_seq")? })
    }
}

impl FromRow<'_, PgRow> for Origin {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(Self {
            request_id: row.try_get("request_id")?,
            traceparent: row.try_get("traceparent")?,
        })
    }
}
