mod chat;
mod config;
mod dev;
mod projects;
mod setup;
mod tasks;
