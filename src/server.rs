//! Wires the API and the worker to Postgres, Redis and their listeners.

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::Context;
use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use futures::future::BoxFuture;
use sqlx::postgres::PgConnectOptions;
use surfaced_api::{Access, Api};
use surfaced_shared::bus::Bus;
use surfaced_shared::config::Config;
use surfaced_shared::domain::Identity;
use surfaced_shared::engine::{Engine, ProcessRole, Upkeep};
use surfaced_shared::features;
use surfaced_shared::store::{credentials, schema};
use surfaced_worker::mcp::McpEndpoint;
use surfaced_worker::tools::SignIns;
use surfaced_worker::{Heartbeat, ServedAgents, Worker};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::listener::{Timeouts, serve};
use crate::{Surfaced, catalogs, chat_bundle};

/// An API or a worker that has passed its start-up checks. It runs until its shutdown token fires.
pub type Service = BoxFuture<'static, anyhow::Result<()>>;

/// A configured installation.
pub struct Server {
    project: Surfaced,
    config: Arc<Config>,
    database_url: String,
    pub(crate) engine: Engine,
}

impl Surfaced {
    /// For a program that runs the API or a worker itself. With no `redis_url`, both must be made
    /// from the one [`Server`].
    pub fn server(
        self,
        config: Config,
        database_url: &str,
        redis_url: Option<&str>,
    ) -> anyhow::Result<Server> {
        let config = self.complete(config)?;
        Server::new(self, config, database_url, redis_url)
    }
}

impl Server {
    pub(crate) fn new(
        project: Surfaced,
        config: Config,
        database_url: &str,
        redis_url: Option<&str>,
    ) -> anyhow::Result<Self> {
        let engine = open_engine(&config, database_url, redis_url)?;
        let config = engine.config.clone();
        Ok(Self { project, config, database_url: database_url.into(), engine })
    }

    /// Safe to run twice, or from two processes at once.
    pub async fn migrate(&self) -> anyhow::Result<()> {
        schema::migrate(&self.engine.database).await?;
        Ok(())
    }

    /// Returns a new bearer token. Only its hash is stored.
    pub async fn create_token(&self, who: &Identity) -> anyhow::Result<String> {
        who.check().map_err(anyhow::Error::msg)?;
        Ok(credentials::create_token(&mut self.engine.db(), who).await?)
    }

    pub async fn api(
        &self,
        listener: TcpListener,
        access: Access,
        shutdown: CancellationToken,
    ) -> anyhow::Result<Service> {
        let address = listener.local_addr()?;
        anyhow::ensure!(
            access == Access::Production || address.ip().is_loopback(),
            "development access needs no sign-in, so it listens on loopback only, not on {address}"
        );
        let (router, upkeep) = self.api_routes(access, shutdown.clone()).await?;
        let serving = self.listen(listener, router, shutdown)?;
        Ok(Box::pin(async move {
            let outcome = serving.await;
            upkeep.stop().await;
            outcome
        }))
    }

    /// `shutdown` ends their open streams.
    pub(crate) async fn api_routes(
        &self,
        access: Access,
        shutdown: CancellationToken,
    ) -> anyhow::Result<(Router, Upkeep)> {
        schema::check(&self.engine.database).await?;
        let api = Api {
            catalogs: catalogs::load_configured(&self.config, &self.engine).await?,
            config: self.config.clone(),
            engine: self.engine.clone(),
            access,
            providers: self.project.providers.clone(),
            shutdown,
        };
        let public = self.health(None).merge(chat_bundle::routes(access));
        let router = api.router(public.merge(self.project.routes.clone()))?;
        Ok((router, Upkeep::start(&self.engine, ProcessRole::Api).await?))
    }

    pub(crate) fn listen(
        &self,
        listener: TcpListener,
        router: Router,
        shutdown: CancellationToken,
    ) -> anyhow::Result<Service> {
        tracing::info!("API listening on http://{}", listener.local_addr()?);
        Ok(Box::pin(serve(listener, router, Timeouts::of(&self.config.api), shutdown)))
    }

    pub async fn worker(
        &self,
        listener: TcpListener,
        shutdown: CancellationToken,
    ) -> anyhow::Result<Service> {
        self.worker_for(self.served_agents().await?, listener, shutdown).await
    }

    /// The same installation with another config. It shares this one's connections and bus.
    pub(crate) fn reconfigured(&self, mut project: Surfaced, config: Config) -> Self {
        // They have run in this process.
        project.worker_start_hooks.clear();
        let engine = self.engine.reconfigured(Arc::new(config), features::all());
        let (config, database_url) = (engine.config.clone(), self.database_url.clone());
        Self { project, config, database_url, engine }
    }

    /// The agents, once they have passed their start-up checks.
    pub(crate) async fn served_agents(&self) -> anyhow::Result<ServedAgents> {
        schema::check(&self.engine.database).await?;
        for hook in &self.project.worker_start_hooks {
            hook(self.database_url.clone()).await.context("`on_worker_start` failed")?;
        }
        let agents =
            ServedAgents::new(&self.config, &self.project.extensions, &self.engine).await?;
        catalogs::check_views(&self.config, &agents, Some(&self.engine)).await?;
        agents.check().await?;
        Ok(agents)
    }

    pub(crate) async fn worker_for(
        &self,
        agents: ServedAgents,
        listener: TcpListener,
        shutdown: CancellationToken,
    ) -> anyhow::Result<Service> {
        let sign_ins = SignIns::if_needed(&self.engine)?;
        // First, so that no other process takes the knowledge for a leftover.
        let upkeep = Upkeep::start(&self.engine, ProcessRole::Worker).await?;
        agents.prepare().await?;

        // Tools are served on loopback alone, also when the health checks face the network.
        let address = listener.local_addr()?;
        let (public, private) = if address.ip().is_loopback() {
            (None, listener)
        } else {
            (Some(listener), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?)
        };
        let mcp = McpEndpoint::new(private.local_addr()?);
        // Agents call tools while the worker drains, so the listeners outlive it.
        let drained = CancellationToken::new();
        let timeouts = Timeouts::of(&self.config.api);
        let tools = mcp.router();
        let worker =
            Worker::new(self.config.clone(), self.engine.clone(), agents, mcp, sign_ins, shutdown);
        let health = self.health(Some(worker.heartbeat()));
        let private = serve(private, health.clone().merge(tools), timeouts, drained.clone());
        let public = public.map(|listener| serve(listener, health, timeouts, drained.clone()));

        tracing::info!("worker listening on http://{address}");
        let bus = self.engine.bus.clone();
        Ok(Box::pin(async move {
            let work = async {
                let _stop_listening = drained.drop_guard();
                let outcome = worker.run().await;
                upkeep.stop().await;
                bus.flush().await;
                outcome
            };
            let listeners = futures::future::try_join_all(public.into_iter().chain([private]));
            tokio::try_join!(work, listeners).map(drop)
        }))
    }

    /// Ready means that Postgres answers. Without Redis a process is slower, and still correct.
    fn health(&self, heartbeat: Option<Heartbeat>) -> Router {
        let alive = async move || match heartbeat.is_some_and(|heartbeat| heartbeat.has_stalled()) {
            false => (StatusCode::OK, "alive\n"),
            true => (StatusCode::SERVICE_UNAVAILABLE, "the claim loop has stalled\n"),
        };
        let engine = self.engine.clone();
        let ready = async move || match engine.database.is_away().await {
            false => (StatusCode::OK, "ready\n"),
            true => (StatusCode::SERVICE_UNAVAILABLE, "Postgres is away\n"),
        };
        Router::new().route("/healthz", get(alive)).route("/readyz", get(ready))
    }
}

pub(crate) fn open_engine(
    config: &Config,
    database_url: &str,
    redis_url: Option<&str>,
) -> anyhow::Result<Engine> {
    let database: PgConnectOptions =
        database_url.parse().context("DATABASE_URL is not a Postgres URL")?;
    let bus = match redis_url {
        Some(url) => {
            let namespace = database.get_database().unwrap_or(database.get_username());
            Bus::redis(url, namespace).context("REDIS_URL is not a Redis URL")?
        }
        None => Bus::in_process(),
    };
    Ok(Engine::new(database, bus, Arc::new(config.clone()), features::all())?)
}
