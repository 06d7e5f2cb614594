mod files;
mod memory;
mod python;
mod schedules;
mod webhooks;
