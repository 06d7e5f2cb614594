// Helpers outside `#[test]` functions may unwrap too.
#![allow(clippy::unwrap_used)]

mod actions;
mod catalogs;
mod functions;
mod limits;
mod official;
mod replies;
mod support;
mod surfaces;
mod urls;
