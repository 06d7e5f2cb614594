//! `api` and `worker`: the commands that serve until they are signalled.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use surfaced_shared::config::Config;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::env::required;
use crate::{Access, Server, Surfaced};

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

fn production(project: Surfaced, config: Config) -> Result<Server> {
    project.server(config, &required("DATABASE_URL")?, Some(&required("REDIS_URL")?))
}

pub(super) async fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

/// Fires on SIGTERM or Ctrl-C. A second signal ends the process at once; no run is lost by that.
pub(super) fn on_signal() -> Result<CancellationToken> {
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
