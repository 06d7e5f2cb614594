// Helpers outside `#[test]` functions may unwrap too.
#![allow(clippy::unwrap_used)]

mod actions;
mod agreement;
mod cases;
mod catalogs;
mod functions;
mod lazy;
mod limits;
mod official;
mod outlines;
mod read_only_views;
mod replies;
mod shorthand;
mod sketches;
mod streams;
mod support;
mod surfaces;
mod urls;
