//! Live surfaces: this process asks for their refreshes, and a worker makes them.

mod quota;
mod watchers;

pub(crate) use quota::RefreshQuota;
pub(crate) use watchers::Watchers;
