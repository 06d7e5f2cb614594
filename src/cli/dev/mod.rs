//! `surfaced dev`: the API, a worker and the console in one process, which follows the project's files.

mod sources;

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use axum::extract::Request;
use axum::routing::get;
use axum::{Json, Router};
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use serde::Serialize;
use surfaced_shared::config::{Config, SecretKey, read_text};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::serve::{bind, on_signal};
use crate::env::variable;
use crate::{Access, PrivatePostgres, Server, Surfaced, console};
use sources::Sources;

/// What a page asks for, to learn of a reload.
#[derive(Clone, Default, Serialize)]
struct Status {
    /// How many times the project has been loaded again.
    reloads: u32,
    /// Why the files as they are now cannot be used.
    mistake: Option<String>,
}

/// What outlasts a reload.
struct Dev {
    project: Surfaced,
    folder: PathBuf,
    /// Those of the last good version. Connections stay open across a reload.
    routes: watch::Sender<Router>,
    status: watch::Sender<Status>,
    shutdown: CancellationToken,
    services: JoinSet<Result<()>>,
}

pub(super) async fn run(
    project: Surfaced,
    config: Config,
    listen: SocketAddr,
    data_dir: Option<PathBuf>,
) -> Result<()> {
    ensure!(
        listen.ip().is_loopback(),
        "`dev` needs no sign-in, so it listens on loopback only. For {listen}, run `api` and `worker`"
    );
    let file = config.file.clone();
    let mut dev = Dev {
        project,
        folder: data_dir.unwrap_or_else(|| config.path(Path::new(".surfaced"))),
        routes: watch::Sender::default(),
        status: watch::Sender::default(),
        shutdown: on_signal()?,
        services: JoinSet::new(),
    };
    let (project, config) = dev.prepare(config)?;
    let (mut sources, listener) = (Sources::of(&config), bind(listen).await?);
    let (database_url, _postgres) = database(dev.folder.clone()).await?;
    let server = Server::new(project, config, &database_url, variable("REDIS_URL").as_deref())?;
    server.migrate().await?;

    let mut running = dev.start(&server).await?;
    let routes = dev.routes.subscribe();
    let to_latest = Router::new().fallback(async move |request: Request| {
        let latest = routes.borrow().clone();
        TowerToHyperService::new(latest).call(request).await
    });
    dev.services.spawn(server.listen(listener, to_latest, dev.shutdown.clone())?);
    loop {
        tokio::select! {
            ended = dev.services.join_next() => match ended {
                Some(outcome) => outcome??,
                None => return Ok(()),
            },
            () = sources.changed(), if !dev.shutdown.is_cancelled() => {
                match dev.reload(&server, &file, &mut sources).await {
                    Ok(newer) => {
                        // The older worker finishes its runs, and streams resume on the newer API.
                        drop(std::mem::replace(&mut running, newer));
                        tracing::info!("reloaded {}", file.display());
                        dev.status.send_modify(|status| {
                            *status = Status { reloads: status.reloads + 1, mistake: None };
                        });
                    }
                    Err(error) => {
                        tracing::error!("the last good version keeps running: {error:#}");
                        dev.status.send_modify(|status| status.mistake = Some(format!("{error:#}")));
                    }
                }
            }
        }
    }
}

impl Dev {
    async fn reload(
        &mut self,
        first: &Server,
        file: &Path,
        sources: &mut Sources,
    ) -> Result<DropGuard> {
        let (project, config) = self.prepare(Config::load(file)?)?;
        // Before the start, which may fail for a file that is still to be written.
        *sources = Sources::of(&config);
        self.start(&first.reconfigured(project, config)).await
    }

    fn prepare(&self, config: Config) -> Result<(Surfaced, Config)> {
        let mut config = self.project.complete(config)?;
        let has_key = config.secret_key.is_some() || variable(SecretKey::VARIABLE).is_some();
        if config.needs_user_credentials() && !has_key {
            config.secret_key = Some(kept_key(&self.folder)?);
        }
        let status = self.status.subscribe();
        let report = get(async move || Json(status.borrow().clone()));
        let project = console::add_to(self.project.clone(), &mut config);
        Ok((project.routes(Router::new().route("/console/status", report)), config))
    }

    /// Serves until the guard is dropped. After an error, nothing of this version runs.
    async fn start(&mut self, server: &Server) -> Result<DropGuard> {
        let stop = self.shutdown.child_token();
        let guard = stop.clone().drop_guard();
        let tools = bind((Ipv4Addr::LOCALHOST, 0).into()).await?;
        let worker = server.worker(tools, stop.clone()).await?;
        let (routes, upkeep) = server.api_routes(Access::Development, stop.clone()).await?;
        drop(self.routes.send_replace(routes.with_state(())));
        self.services.spawn(worker);
        self.services.spawn(async move {
            stop.cancelled().await;
            upkeep.stop().await;
            Ok(())
        });
        Ok(guard)
    }
}

async fn database(folder: PathBuf) -> Result<(String, Option<PrivatePostgres>)> {
    if let Some(url) = variable("DATABASE_URL") {
        return Ok((url, None));
    }
    let postgres =
        tokio::task::spawn_blocking(move || PrivatePostgres::start(&folder, &[])).await??;
    let url = postgres.url("postgres");
    tracing::info!(
        "a private Postgres is running; other commands reach it with DATABASE_URL='{url}'"
    );
    Ok((url, Some(postgres)))
}

/// Made once, so that users stay signed in across restarts.
fn kept_key(folder: &Path) -> Result<SecretKey> {
    let file = folder.join("secret-key");
    if !file.exists() {
        let write = || {
            std::fs::create_dir_all(folder)?;
            // Only its owner can read a temporary file.
            let mut new = tempfile::NamedTempFile::new_in(folder)?;
            new.write_all(SecretKey::generate().to_hex().as_bytes())?;
            anyhow::Ok(new.persist_noclobber(&file)?)
        };
        write().with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(SecretKey::from_hex(&file.display().to_string(), &read_text(&file)?)?)
}
