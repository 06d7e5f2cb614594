//! `dev`, `api` and `worker`: the commands that run until they are signalled.

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use surfaced_shared::config::{Config, SecretKey, read_text};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::env::{required, variable};
use crate::{Access, PrivatePostgres, Server, Surfaced, console};

pub(super) async fn api(project: Surfaced, config: Config, listen: SocketAddr) -> Result<()> {
    // Each open stream is a file, and the usual soft limit is 1,024.
    let (_, most) = getrlimit(Resource::RLIMIT_NOFILE)?;
    let _ = setrlimit(Resource::RLIMIT_NOFILE, most, most);
    let server = production(project, config)?;
    server.api(bind(listen).await?, Access::Production, on_signal()?).await?.await
}

pub(super) async fn worker(project: Surfaced, config: Config, listen: SocketAddr) -> Result<()> {
    let server = production(project, config)?;
    server.worker(bind(listen).await?, on_signal()?).await?.await
}

pub(super) async fn dev(
    project: Surfaced,
    config: Config,
    listen: SocketAddr,
    data_dir: Option<PathBuf>,
) -> Result<()> {
    ensure!(
        listen.ip().is_loopback(),
        "`dev` needs no sign-in, so it listens on loopback only. For {listen}, run `api` and `worker`"
    );
    let mut config = project.complete(config)?;
    let folder = data_dir.unwrap_or_else(|| config.path(Path::new(".surfaced")));
    let has_key = config.secret_key.is_some() || variable(SecretKey::VARIABLE).is_some();
    if config.needs_user_credentials() && !has_key {
        config.secret_key = Some(kept_key(&folder)?);
    }
    let (listener, shutdown) = (bind(listen).await?, on_signal()?);

    let (database_url, _postgres) = match variable("DATABASE_URL") {
        Some(url) => (url, None),
        None => {
            let postgres =
                tokio::task::spawn_blocking(move || PrivatePostgres::start(&folder, &[])).await??;
            let url = postgres.url("postgres");
            tracing::info!(
                "a private Postgres is running; other commands reach it with DATABASE_URL='{url}'"
            );
            (url, Some(postgres))
        }
    };
    let project = console::add_to(project, &config);
    let server = Server::new(project, config, &database_url, variable("REDIS_URL").as_deref())?;
    server.migrate().await?;
    let worker =
        server.worker(bind((Ipv4Addr::LOCALHOST, 0).into()).await?, shutdown.clone()).await?;
    let api = server.api(listener, Access::Development, shutdown).await?;
    let (api, worker) = tokio::try_join!(tokio::spawn(api), tokio::spawn(worker))?;
    api.and(worker)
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

fn production(project: Surfaced, config: Config) -> Result<Server> {
    project.server(config, &required("DATABASE_URL")?, Some(&required("REDIS_URL")?))
}

async fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

/// Fires on SIGTERM or Ctrl-C. A second signal ends the process at once; no run is lost by that.
fn on_signal() -> Result<CancellationToken> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let shutdown = CancellationToken::new();
    let fire = shutdown.clone();
    tokio::spawn(async move {
        for _ in 0..2 {
            tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
            fire.cancel();
        }
        std::process::exit(130);
    });
    Ok(shutdown)
}
