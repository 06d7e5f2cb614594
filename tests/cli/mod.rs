mod dev;
mod projects;
mod setup;
