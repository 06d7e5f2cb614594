mod actions;
mod catalogs;
mod direct_actions;
mod urls;
mod views;
