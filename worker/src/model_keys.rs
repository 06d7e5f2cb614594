//! The keys of this process's models. A user or a tool may quote one, and it must then reach
//! neither a span nor a kept prompt.

use std::sync::LazyLock;

use parking_lot::RwLock;
use serde_json::Value;

use crate::tools::Secrets;

static KEYS: LazyLock<RwLock<Secrets>> = LazyLock::new(RwLock::default);

pub(crate) fn add(secrets: &Secrets) {
    KEYS.write().add_all(secrets);
}

pub(crate) fn hide(content: Value) -> Value {
    KEYS.read().without(content)
}
