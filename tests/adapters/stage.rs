//! Real `api` and `worker` processes between a user, a model's double and a shop.

use std::ops::Deref;

use futures::future::join_all;

use super::double::{MODEL_KEY, Model, Say, Wire};
use super::shop::Shop;
use crate::support::*;

pub struct Stage {
    pub project: Project,
    pub shop: Shop,
    pub worker: Process,
    ada: User,
    _api: Process,
}

impl Stage {
    /// Agents get the shop's `search` and `order` with [`TOOLS`].
    pub async fn project(agents: &str, shop: &Shop) -> Project {
        let tools = shop.table("search", "read") + &shop.table("order", "write");
        let project = Project::new(&format!("{agents}\n{tools}")).await;
        // The pinned Codex comes before any that the developer has installed.
        let pinned = npm_program("codex").with_file_name("");
        let path = format!("{}:{}", pinned.display(), std::env::var("PATH").unwrap());
        project.env("TEST_MODEL_KEY", MODEL_KEY).env("PATH", path)
    }

    pub async fn start(project: Project, shop: Shop) -> Self {
        let (api, worker) = tokio::join!(project.api_process(), project.worker_process());
        Self { ada: project.user_at(&api.url, "ada").await, project, shop, worker, _api: api }
    }

    pub async fn dialog(&self, agent: &str) -> Dialog {
        self.ada.dialog_with(json!({ "agent": agent })).await
    }
}

pub const TOOLS: &str = "tools = ['search', 'order']\n";

/// One agent of a [`Stage`], and a dialog with it.
pub struct Scene<'s> {
    pub wire: Wire,
    pub model: &'s Model,
    pub dialog: Dialog,
    stage: &'s Stage,
}

impl Scene<'_> {
    /// Starts a run in which the model gives these responses.
    pub async fn play(&self, script: impl IntoIterator<Item = Say>) -> Run {
        self.model.play(script);
        self.dialog.say("Show me lamps").await
    }
}

impl Deref for Scene<'_> {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        self.stage
    }
}

/// Runs `test` on all of `wires` at once. `keys` go to each agent, and `tables` follow them.
pub async fn on_each(wires: &[Wire], keys: &str, tables: &str, test: impl AsyncFn(Scene)) {
    let models = join_all(wires.iter().map(|wire| Model::start(*wire))).await;
    let mut agents = format!("default_agent = '{:?}'\n", wires[0]);
    for (wire, model) in wires.iter().zip(&models) {
        agents += &format!("[agents.{wire:?}]\n{}{TOOLS}{keys}\n", model.settings());
    }
    let shop = Shop::open().await;
    let stage = Stage::start(Stage::project(&(agents + tables), &shop).await, shop).await;
    join_all(wires.iter().zip(&models).map(async |(&wire, model)| {
        let dialog = stage.dialog(&format!("{wire:?}")).await;
        test(Scene { wire, model, dialog, stage: &stage }).await;
        eprintln!("{wire:?} has passed");
    }))
    .await;
}

/// The field `key` of each item.
pub fn each(items: &Value, key: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
