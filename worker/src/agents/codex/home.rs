//! The files that lock Codex down: its config, and a model catalog with the tools taken out.

use std::path::Path;

use anyhow::Context;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;

use super::Codex;
use super::process::{Process, RunFolder};
use super::rpc::Stderr;
use crate::agents::provider::Provider;
use crate::mcp::Grant;

const LOCKDOWN: &str = include_str!("lockdown.toml");
const CATALOG_BYTES: u64 = 32 << 20;

impl Codex {
    /// Starts `codex app-server` with `instructions` in place of its coding prompt.
    pub(super) async fn start(
        &self,
        provider: &Provider,
        grant: &Grant,
        instructions: &str,
    ) -> anyhow::Result<Process> {
        let read = || model_catalog(&self.program, &self.model);
        let catalog = self.catalog.get_or_try_init(read).await?;
        let folder = RunFolder::create().context("cannot make a folder for Codex")?;
        let settings = toml::to_string(&json!({
            "model": self.model,
            "model_provider": "llm",
            "model_catalog_json": serde_json::to_value(folder.path("catalog.json"))?,
            "model_instructions_file": serde_json::to_value(folder.path("system.md"))?,
            // Results are already cut, and marked so. No token is shorter than a byte.
            "tool_output_token_limit": self.limits.tool_result_bytes.unwrap_or(0).max(65_536).saturating_mul(2),
            "model_providers": { "llm": {
                "name": "llm",
                "base_url": provider.base_url,
                "env_key": "MODEL_KEY",
                "wire_api": "responses",
                // The two kinds of retry multiply, and the second covers the first.
                "request_max_retries": 0,
                "stream_max_retries": self.retries,
                "stream_idle_timeout_ms": self.silence.as_secs() * 1000,
            }},
            "mcp_servers": { "app": {
                "url": grant.url,
                "bearer_token_env_var": "APP_MCP_TOKEN",
                "required": true,
                // Approval and time limits are the executor's business.
                "default_tools_approval_mode": "approve",
                "startup_timeout_sec": 30,
                "tool_timeout_sec": self.limits.run_seconds.duration().as_secs() + 1,
            }},
        }))?;
        std::fs::write(folder.path("codex/config.toml"), format!("{LOCKDOWN}\n{settings}"))?;
        std::fs::write(folder.path("catalog.json"), catalog)?;
        std::fs::write(folder.path("system.md"), instructions)?;

        let mut command = folder.command(&self.program);
        // Without `--strict-config`, a switch that a new version renamed would be ignored.
        command.args(["app-server", "--strict-config"]);
        // Codex insists on a key, and a server that wants none ignores the placeholder.
        command
            .env("MODEL_KEY", provider.key().unwrap_or("none"))
            .env("APP_MCP_TOKEN", &grant.token);
        folder.spawn(&mut command).await.context("cannot start Codex")
    }
}

/// Codex's own catalog, which decides each model's tools. Only this removes `apply_patch`, whose
/// errors tell what a file holds, and has MCP tools listed instead of wrapped in JavaScript.
async fn model_catalog(program: &Path, model: &str) -> anyhow::Result<String> {
    let folder = RunFolder::create().context("cannot make a folder for Codex")?;
    let mut command = folder.command(program);
    command.args(["debug", "models", "--bundled"]);
    let Process { stdout, stderr, guard: _guard, .. } =
        folder.spawn(&mut command).await.context("cannot start Codex")?;
    let stderr = Stderr::collect(stderr);
    let mut output = Vec::new();
    stdout.take(CATALOG_BYTES).read_to_end(&mut output).await?;

    let mut catalog: Value = serde_json::from_slice(&output).unwrap_or_default();
    let Some(models) = catalog.get_mut("models").and_then(Value::as_array_mut) else {
        anyhow::bail!("`codex debug models --bundled` listed no models: {}", stderr.tail().await);
    };
    // The whole catalog is a megabyte that every run would write and parse.
    let describes = |entry: &Value| entry["slug"].as_str().is_some_and(|slug| model.contains(slug));
    if models.iter().any(describes) {
        models.retain(describes);
    }
    for entry in models.iter_mut().filter_map(Value::as_object_mut) {
        entry.extend([
            ("shell_type".into(), json!("disabled")),
            ("apply_patch_tool_type".into(), Value::Null),
            ("tool_mode".into(), json!("direct")),
            ("multi_agent_version".into(), Value::Null),
            ("experimental_supported_tools".into(), json!([])),
            ("supports_search_tool".into(), json!(false)),
        ]);
    }
    Ok(catalog.to_string())
}
