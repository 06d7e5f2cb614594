mod actions;
mod catalogs;
mod direct_actions;
mod large_dialogs;
mod outlines;
mod prose;
mod urls;
mod views;
