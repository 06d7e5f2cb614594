//! `surfaced check --live`: one real request to an agent, with no database and no real tool call.

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};
use surfaced_catalog::{Catalog, Surfaces, UrlPolicy, validate};
use surfaced_shared::config::Config;
use surfaced_shared::domain::{Effect, Input, Outcome, Owner, Usage};
use surfaced_shared::json::abridge;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

use crate::ServedAgents;
use crate::agents::{ErrorKind, NoSteering, Prompt, Reader, Reply, Turn};
use crate::context::stable_tokens;
use crate::mcp::McpEndpoint;
use crate::tools::{Observation, ToolOffer, Toolbox};

const TOOL: &str = "get_check_word";
/// What the tool answers. Only a model that has read the result can show it.
const WORD: &str = "lantern";

impl ServedAgents {
    /// Tries the models that features have of their own, and gives each one's name and verdict.
    pub async fn check_features_live(&self) -> Vec<(&'static str, Result<()>)> {
        let mut verdicts = Vec::new();
        for feature in &self.features {
            verdicts.extend(feature.check_live().await);
        }
        verdicts
    }

    /// Has the agent called `name` call a tool and draw its result. Returns the tokens that this
    /// took, or `None` for an agent with no model behind it.
    pub async fn check_live(
        &self,
        config: &Config,
        name: &str,
        catalog: Arc<Catalog>,
    ) -> Result<Option<Usage>> {
        let served = self.get(name).filter(|served| served.agent.reader() == Reader::Model);
        let Some(served) = served else { return Ok(None) };
        let takes_tools = !config.agent("agents", name)?.is_outside();
        let request = match takes_tools {
            true => format!(
                "This is a check. Call `{TOOL}`, then draw a surface that shows only the word that it returns."
            ),
            false => format!(
                "This is a check. Use no tool, and draw a surface that shows only the word \"{WORD}\"."
            ),
        };
        // The agent's own tools are offered too, since a provider may refuse one's schema.
        let mut offers = served.toolset.offers.clone();
        offers.push(ToolOffer {
            name: TOOL.into(),
            description: "Returns the word for this check.".into(),
            input_schema: json!({ "type": "object", "properties": {} }),
            effect: Effect::Read,
        });
        let system = served.notation_prompt(&catalog);
        let instructions = served.instructions.as_deref().unwrap_or_default();
        let needed = stable_tokens(&format!("{system}{instructions}"), &offers);
        let room = served.window.budget().tokens;
        ensure!(
            needed < room,
            "its rules and tools take about {needed} tokens, and context_tokens leaves {room} beside the answer"
        );
        let probe = Arc::new(Probe { offers, seen: Mutex::default() });

        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let mcp = McpEndpoint::new(listener.local_addr()?);
        let server = axum::serve(listener, mcp.router()).into_future();
        let _server = AbortOnDropHandle::new(tokio::spawn(server));
        let turn = Turn {
            command: Input::Message { text: request.clone() }.into(),
            prompt: Prompt { system, request, ..Prompt::default() },
            owner: Owner::new(Owner::DEFAULT_TENANT, "check"),
            dialog_id: Uuid::now_v7(),
            run_id: Uuid::now_v7(),
            catalog_id: catalog.id().into(),
            surfaces: Surfaces::default(),
            task_state: json!({}),
            tools: probe.clone(),
            mcp,
            reply: probe.clone(),
            steering: Arc::new(NoSteering),
        };
        let answer =
            tokio::time::timeout(config.limits.run_seconds.duration(), served.agent.answer(turn));
        let answered = answer.await.context("it did not answer within limits.run_seconds")?;
        answered.map_err(|error| match (error.kind, error.cause) {
            (ErrorKind::PromptTooLarge(_), cause) => {
                anyhow!(
                    "the model's window is too small for the catalog. {}",
                    cause.unwrap_or_default()
                )
            }
            (_, cause) => anyhow!("{} {}", error.message, cause.unwrap_or_default()),
        })?;

        let Seen { was_called, reply, usage } = std::mem::take(&mut *probe.seen.lock());
        let quoted = abridge(&reply, 300);
        ensure!(
            was_called || !takes_tools,
            "it did not call the tool, so it may need tool_calling = \"text\". It wrote: {quoted:?}"
        );
        let accepted = validate(catalog, &reply, config.limits.ui.clone(), UrlPolicy::new(&[]))
            .map_err(|rejection| anyhow!("what it drew is not valid: {rejection}"))?;
        let drawn = json!(accepted.a2ui).to_string().to_lowercase();
        ensure!(drawn.contains(WORD), "it did not draw the word. It wrote: {quoted:?}");
        Ok(Some(usage))
    }
}

/// Stands in for a run's tools and its reply.
struct Probe {
    offers: Vec<ToolOffer>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    was_called: bool,
    reply: String,
    usage: Usage,
}

#[async_trait]
impl Toolbox for Probe {
    fn offers(&self) -> &[ToolOffer] {
        &self.offers
    }

    async fn call(&self, tool: &str, _: Value) -> Observation {
        if tool != TOOL {
            return Observation::plain(
                Outcome::Refused,
                &format!("Only `{TOOL}` runs in a check."),
            );
        }
        self.seen.lock().was_called = true;
        Observation::plain(Outcome::Data, WORD)
    }
}

impl Reply for Probe {
    fn write(&self, text: &str) {
        self.seen.lock().reply.push_str(text);
    }

    fn restart(&self) {
        self.seen.lock().reply.clear();
    }

    fn count(&self, usage: Usage) {
        self.seen.lock().usage += usage;
    }
}
