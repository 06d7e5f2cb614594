mod files;
pub mod memory;
mod python;
mod schedules;
mod webhooks;
