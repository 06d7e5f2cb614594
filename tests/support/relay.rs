//! A loopback proxy in front of Postgres or Redis, whose line a test can cut.

use std::net::SocketAddr;
use std::path::Path;

use tokio::net::{TcpListener, UnixStream};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

pub struct Relay {
    pub address: SocketAddr,
    is_up: watch::Sender<bool>,
    _task: AbortOnDropHandle<()>,
}

impl Relay {
    pub async fn to(socket: &Path) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, socket) = (listener.local_addr().unwrap(), socket.to_owned());
        let (is_up, state) = watch::channel(true);
        let task = tokio::spawn(async move {
            while let Ok((mut client, _)) = listener.accept().await {
                let (mut state, socket) = (state.clone(), socket.clone());
                tokio::spawn(async move {
                    let copy = async {
                        client.set_nodelay(true)?;
                        let mut server = UnixStream::connect(socket).await?;
                        tokio::io::copy_bidirectional(&mut client, &mut server).await
                    };
                    tokio::select! {
                        biased;
                        _ = state.wait_for(|is_up| !is_up) => {}
                        _ = copy => {}
                    }
                });
            }
        });
        Self { address, is_up, _task: AbortOnDropHandle::new(task) }
    }

    /// Closes the open connections, and each new one.
    pub fn cut(&self) {
        self.is_up.send_replace(false);
    }

    pub fn restore(&self) {
        self.is_up.send_replace(true);
    }
}
