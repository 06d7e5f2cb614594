//! What an agent is shown of a dialog, however long that grows.

mod earlier_results;
mod long_dialogs;
mod prompts;
mod small_model;
mod summaries;
