mod bad_requests;
mod commands;
mod dialects;
mod dialogs;
mod ownership;
mod streams;
