// Helpers outside `#[test]` functions may unwrap too.
#![allow(clippy::unwrap_used)]

mod catalogs;
mod official;
mod support;
