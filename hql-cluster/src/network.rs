//! Listening and connecting, always over mutual TLS. A peer that stops answering pings counts as gone.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use hql_exec::{Error, Result};
use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Endpoint, Server};

use crate::Key;

const PING_INTERVAL: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(25);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A merge reads many streams of one connection in turn, and those that wait must not fill its window.
const STREAM_WINDOW: u32 = 4 << 20;
const CONNECTION_WINDOW: u32 = i32::MAX as u32;

/// A stage graph is walked recursively. Untouched stack costs no memory.
const STACK: usize = 32 << 20;

/// Takes the lines that say what a scheduler or a worker does.
pub(crate) type Log = Arc<dyn Fn(&str) + Send + Sync>;

/// Where a scheduler or a worker listens, and whom it lets in.
#[derive(Clone, Debug)]
pub struct Listen {
    /// Port 0 takes any that is free.
    pub address: SocketAddr,
    /// What every peer must hold.
    pub key: Key,
}

impl Listen {
    /// Any free port of this machine's loopback address.
    pub fn loopback(key: Key) -> Self {
        Self { address: (Ipv4Addr::LOCALHOST, 0).into(), key }
    }

    /// Serves `routes` until `threads` stop, and gives the address that it got.
    pub(crate) fn serve(&self, routes: Routes, threads: &Threads) -> Result<SocketAddr> {
        let failed = |reason| Error::execution(format!("Cannot listen on {}: {reason}", self.address));
        let _inside = threads.enter();
        let incoming = TcpIncoming::bind(self.address).map_err(|error| failed(describe(&error)))?;
        let address = incoming.local_addr().map_err(|error| failed(describe(&error)))?;
        let mut server = Server::builder()
            .tls_config(self.key.for_server().timeout(CONNECT_TIMEOUT))
            .map_err(|error| failed(describe(&error)))?
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .http2_keepalive_interval(Some(PING_INTERVAL))
            .http2_keepalive_timeout(Some(PING_TIMEOUT));
        threads.spawn(server.add_routes(routes).serve_with_incoming(incoming.with_nodelay(Some(true))));
        Ok(address)
    }
}

/// The way to the process at `HOST:PORT`.
pub(crate) fn endpoint(address: &str, key: &Key) -> Result<Endpoint> {
    let endpoint = bare_endpoint(address)?.tls_config(key.for_client());
    Ok(endpoint
        .map_err(|error| Error::execution(format!("Cannot use the cluster's key: {}", describe(&error))))?
        .connect_timeout(CONNECT_TIMEOUT)
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .http2_keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(PING_TIMEOUT))
}

pub(crate) fn bare_endpoint(address: &str) -> Result<Endpoint> {
    let is_whole = |endpoint: &Endpoint| endpoint.uri().port().is_some() && !address.contains(['/', '@']);
    Endpoint::from_shared(format!("https://{address}")).ok().filter(is_whole).ok_or_else(|| {
        Error::execution(format!("'{address}' is not the address of a cluster"))
            .with_help("write HOST:PORT, as hql cluster scheduler prints it")
    })
}

/// An error's root cause, which is where the network's errors keep their meaning.
pub(crate) fn describe(mut error: &(dyn std::error::Error + 'static)) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    error
        .downcast_ref::<tonic::Status>()
        .map_or_else(|| error.to_string(), |status| status.message().to_owned())
}

/// Threads for the network alone, so that no task keeps a ping from being answered. Dropping them stops all on them.
#[derive(Debug)]
pub(crate) struct Threads {
    runtime: Option<Runtime>,
    handle: tokio::runtime::Handle,
}

impl Threads {
    pub fn new() -> Result<Self> {
        let count = std::thread::available_parallelism().map_or(1, usize::from).div_ceil(4);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(count)
            .thread_name("hql-network")
            .thread_stack_size(STACK)
            .enable_all()
            .build()
            .map_err(|error| Error::execution(format!("cannot start threads: {error}")))?;
        Ok(Self { handle: runtime.handle().clone(), runtime: Some(runtime) })
    }
}

impl std::ops::Deref for Threads {
    type Target = tokio::runtime::Handle;

    fn deref(&self) -> &Self::Target {
        &self.handle
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_timeout(Duration::from_secs(2));
        }
    }
}

/// Returns when the process gets Ctrl-C or `SIGTERM`.
pub fn wait_for_signal() -> Result<()> {
    let wait = async {
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        tokio::select! {
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
        }
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build();
    runtime
        .and_then(|runtime| runtime.block_on(wait))
        .map_err(|error: std::io::Error| Error::execution(format!("Cannot wait for a signal: {error}")))
}
