//! A type for each kind of id, so that one cannot be passed for another.

use chrono::{DateTime, Utc};
use uuid::{NoContext, Timestamp, Uuid};

/// Declares an id. It is a UUID in JSON, in a path and in Postgres.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash,
            serde::Serialize, serde::Deserialize, utoipa::ToSchema,
            derive_more::Deref, derive_more::Display, derive_more::From, derive_more::FromStr,
            derive_more::Into,
        )]
        #[serde(transparent)]
        #[schema(value_type = String, format = Uuid)]
        pub struct $name(pub uuid::Uuid);

        impl $name {
            /// A new id, which sorts after the ones that this process has made before.
            pub fn generate() -> Self {
                Self(uuid::Uuid::now_v7())
            }
        }
    };
}
pub(crate) use id;

id!(DialogId);
id!(RunId);
id!(StepId);
id!(MessageId);
id!(TokenId);
id!(OutboxId);
id!(
    /// A credential that a user has signed in with. The id is no secret.
    SignInId
);
id!(
    /// One HTTP request. Its log lines, its reply and the run that it starts carry it.
    RequestId
);
id!(
    /// One API or worker, from its start to its end.
    ProcessId
);
id!(
    /// A message in a space. Such a message can start a run, which remembers its chain's first.
    PeerMessageId
);
id!(
    /// Names a log of events. It is the id of the dialog or space that the log belongs to.
    LogId
);

id!(RecordId);

impl RecordId {
    /// A new id for something that began then.
    pub fn at(time: DateTime<Utc>) -> Self {
        let (seconds, nanos) = (time.timestamp().unsigned_abs(), time.timestamp_subsec_nanos());
        Self(Uuid::new_v7(Timestamp::from_unix(NoContext, seconds, nanos)))
    }
}

/// When one of our ids was made, to the millisecond.
pub fn time_of(id: Uuid) -> DateTime<Utc> {
    DateTime::from_timestamp_millis((id.as_u64_pair().0 >> 16) as i64).unwrap_or_default()
}

impl From<DialogId> for LogId {
    fn from(id: DialogId) -> Self {
        Self(id.0)
    }
}

impl DialogId {
    /// An id for the dialog of a delegated run. It has the same random half as this one, and so the
    /// same lock, which lets one transaction change a run and all that wait for it.
    pub fn generate_child(self) -> Self {
        Self(Uuid::from_u64_pair(Uuid::now_v7().as_u64_pair().0, self.0.as_u64_pair().1))
    }
}
