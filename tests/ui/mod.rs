mod actions;
mod catalogs;
mod urls;
