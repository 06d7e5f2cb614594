use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Allow, BASIC, Builtin, ConfigError, RICH, Seconds};
use crate::domain::{Price, PricedModel};

/// An `[agents.NAME]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AgentConfig {
    /// A built-in adapter, or one registered on the builder.
    pub adapter: String,
    /// For the agent's A2A card, and for agents that can delegate to it.
    pub description: Option<String>,
    pub instructions_file: Option<PathBuf>,
    /// `NAME.*` stands for all tools of `[rest_apis.NAME]`.
    #[serde(default)]
    pub tools: Vec<String>,
    /// Whether it searches for its tools, and is not shown them all. By default, a model does if
    /// they are many.
    pub tool_search: Option<bool>,
    #[serde(default)]
    pub builtins: BTreeSet<Builtin>,
    /// Markdown that is searched for each message, for all users.
    pub knowledge_dir: Option<PathBuf>,
    /// The agents that it may give a task to.
    #[serde(default)]
    pub delegates: Vec<String>,
    /// Whether only other agents can reach it.
    #[serde(default)]
    pub delegate_only: bool,
    /// Told when one of its runs ends, or needs approval.
    #[serde(default)]
    pub webhooks: Vec<String>,
    /// The first is used unless the client asks for another. If this is not set, a client that
    /// lists the rich catalog gets it, and any other gets the basic one.
    #[serde(default, deserialize_with = "at_least_one")]
    pub catalogs: Vec<String>,
    /// How the agent is taught to write screens. Replies in either notation are always read.
    pub notation: Option<Notation>,
    #[serde(default)]
    pub allow: Allow,
    /// Whether the agent may publish a plan. By default it may if it has tools.
    pub plan: Option<bool>,
    /// Whether the agent may update the task state. By default it may if it has tools.
    pub task_state: Option<bool>,
    /// A folder of named layouts, one `.ui` or `.json` file each.
    pub views_dir: Option<PathBuf>,
    /// A folder of components that are outlines, one `.ui` file each. By default, `components`.
    pub components_dir: Option<PathBuf>,
    /// Clicks that need no model, by their event's name.
    #[serde(default)]
    pub actions: BTreeMap<String, DirectAction>,

    pub model: Option<String>,
    /// For a million tokens. Without it, the ledger has tokens and no cost.
    pub price: Option<Price>,
    /// A model's, with its `/v1`; or the address of an `ag-ui` or `a2a` agent.
    pub base_url: Option<String>,
    /// The name of the variable that holds the key.
    pub api_key_env: Option<String>,
    /// How often a request that failed for a passing reason is sent again.
    #[serde(default = "three")]
    pub retries: u32,
    /// How long a model may send nothing. Some send nothing while they think.
    #[serde(default = "two_minutes")]
    pub silence_seconds: Seconds,
    /// The model's window. Without it, a refusal teaches the server.
    pub context_tokens: Option<NonZeroU32>,
    /// Whether it is asked to summarise the turns that no longer fit.
    #[serde(default = "yes")]
    pub summaries: bool,

    /// Models only.
    pub tool_calling: Option<ToolCalling>,
    /// Models only: the longest response. By default, the model's own limit.
    pub max_output_tokens: Option<NonZeroU32>,
    /// Models only.
    pub temperature: Option<f64>,
    /// Models only: how hard it thinks, in its provider's word.
    pub effort: Option<String>,
    /// Models only: more headers, each with the variable that holds its value.
    #[serde(default)]
    pub headers_env: BTreeMap<String, String>,
    /// Models only: fields that are merged into each request's body.
    #[serde(default)]
    pub extra_body: Map<String, Value>,
    /// Models only: which of OpenAI's APIs to use. By default, the one that suits the server.
    pub api: Option<OpenAiApi>,
    /// `vertex` only: a service account's key. By default, the machine's own credentials.
    pub credentials_file: Option<PathBuf>,
    /// Models only: the model that takes over an answer when the first one fails.
    pub fallback: Option<ModelConfig>,

    /// `codex` only: the native program or npm's launcher.
    pub command: Option<PathBuf>,

    /// `scripted` only: the answer to every command.
    pub reply_file: Option<PathBuf>,
    /// `scripted` only: how long to wait first.
    #[serde(default)]
    pub delay_ms: u64,
}

/// An `[agents.NAME.actions.EVENT]` table. In `arguments` and `data`, a string such as
/// `$context/id` or `$result/lamps` stands for that part of the click or of the tool's result.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DirectAction {
    pub tool: String,
    /// By default, the click's context.
    pub arguments: Option<Value>,
    pub view: String,
    /// By default, the tool's result.
    pub data: Option<Value>,
    /// Where the view is shown. By default, in place of the surface that was clicked.
    pub surface: Option<String>,
    /// Prose to go with the view.
    #[serde(default)]
    pub text: String,
    /// Prose for an empty result.
    pub empty: Option<String>,
}

/// One model. As an agent's `fallback` with the same adapter and no `base_url`, it is served
/// where the first one is.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelConfig {
    pub adapter: Option<String>,
    pub model: String,
    pub price: Option<Price>,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    pub tool_calling: Option<ToolCalling>,
    pub max_output_tokens: Option<NonZeroU32>,
    pub temperature: Option<f64>,
    pub effort: Option<String>,
    #[serde(default)]
    pub headers_env: BTreeMap<String, String>,
    #[serde(default)]
    pub extra_body: Map<String, Value>,
    pub api: Option<OpenAiApi>,
    pub credentials_file: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OpenAiApi {
    ChatCompletions,
    Responses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolCalling {
    /// Through the provider's API. The default.
    Native,
    /// As JSON in the model's text, for a model that has no tool calling.
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notation {
    Outline,
    Json,
}

impl AgentConfig {
    /// An agent that runs elsewhere may have its own way to write A2UI, so it is taught JSON.
    pub fn notation(&self) -> Notation {
        self.notation.unwrap_or(if self.is_outside() { Notation::Json } else { Notation::Outline })
    }

    /// The catalogs that it draws with. A client that lists none gets the first.
    pub fn catalog_names(&self) -> impl Iterator<Item = &str> {
        let usual: &[&str] = if self.catalogs.is_empty() { &[BASIC, RICH] } else { &[] };
        self.catalogs.iter().map(String::as_str).chain(usual.iter().copied())
    }

    /// Whether it runs elsewhere, and so cannot call our tools.
    pub fn is_outside(&self) -> bool {
        matches!(self.adapter.as_str(), "ag-ui" | "a2a")
    }

    pub fn takes_files(&self) -> bool {
        self.builtins.contains(&Builtin::Files) || self.builtins.contains(&Builtin::Python)
    }

    /// The model of the agent called `name`, whose adapter needs one.
    pub fn model(&self, name: &str) -> Result<&str, ConfigError> {
        self.model.as_deref().filter(|model| !model.is_empty()).ok_or_else(|| {
            ConfigError(format!("agents.{name} uses {}, so it needs a model", self.adapter))
        })
    }

    /// What the tokens that its adapter reports are counted under.
    pub fn priced_model(&self) -> PricedModel {
        let name = self.model.as_ref().unwrap_or(&self.adapter).clone();
        PricedModel { name, price: self.price }
    }

    pub fn first_model(&self, name: &str) -> Result<ModelConfig, ConfigError> {
        Ok(ModelConfig {
            adapter: Some(self.adapter.clone()),
            model: self.model(name)?.into(),
            price: self.price,
            base_url: self.base_url.clone(),
            api_key_env: self.api_key_env.clone(),
            tool_calling: self.tool_calling,
            max_output_tokens: self.max_output_tokens,
            temperature: self.temperature,
            effort: self.effort.clone(),
            headers_env: self.headers_env.clone(),
            extra_body: self.extra_body.clone(),
            api: self.api,
            credentials_file: self.credentials_file.clone(),
        })
    }

    pub fn fallback_model(&self) -> Option<ModelConfig> {
        let mut fallback = self.fallback.clone()?;
        let adapter = fallback.adapter.get_or_insert_with(|| self.adapter.clone());
        // The first model's credentials go only where they went already.
        if *adapter == self.adapter && fallback.base_url.is_none() {
            fallback.base_url.clone_from(&self.base_url);
            fallback.api_key_env = fallback.api_key_env.or_else(|| self.api_key_env.clone());
            fallback.credentials_file =
                fallback.credentials_file.or_else(|| self.credentials_file.clone());
            fallback.headers_env =
                self.headers_env.clone().into_iter().chain(fallback.headers_env).collect();
            fallback.api = fallback.api.or(self.api);
        }
        Some(fallback)
    }

    /// A key that is set, and that only the model adapters read.
    pub fn model_only_key(&self) -> Option<&'static str> {
        let keys = [
            ("tool_calling", self.tool_calling.is_some()),
            ("max_output_tokens", self.max_output_tokens.is_some()),
            ("temperature", self.temperature.is_some()),
            ("effort", self.effort.is_some()),
            ("headers_env", !self.headers_env.is_empty()),
            ("extra_body", !self.extra_body.is_empty()),
            ("api", self.api.is_some()),
            ("credentials_file", self.credentials_file.is_some()),
            ("fallback", self.fallback.is_some()),
        ];
        keys.into_iter().find(|(_, is_set)| *is_set).map(|(key, _)| key)
    }
}

fn yes() -> bool {
    true
}

fn three() -> u32 {
    3
}

fn two_minutes() -> Seconds {
    Seconds::of(120)
}

fn at_least_one<'de, D: serde::Deserializer<'de>>(catalogs: D) -> Result<Vec<String>, D::Error> {
    let names = Some(Vec::deserialize(catalogs)?).filter(|names| !names.is_empty());
    names.ok_or_else(|| serde::de::Error::custom("it needs at least one catalog"))
}
