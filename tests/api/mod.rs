mod bad_requests;
mod commands;
mod dialogs;
mod ownership;
mod streams;
