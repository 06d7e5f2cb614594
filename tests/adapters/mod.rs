//! The built-in adapters and external tools, each against the real thing or its wire format.

mod billing_example;
mod clouds;
mod codex;
mod crashes;
mod cut_off;
pub mod double;
mod eval;
mod eval_cases;
mod failures;
mod http_tools;
mod live_check;
mod mcp_discovery;
mod mcp_servers;
mod model_only;
mod notes_example;
mod overflow;
mod pictures;
mod provider_state;
mod requests;
pub mod shop;
pub mod stage;
mod streams;
mod summaries;
mod tool_loop;
