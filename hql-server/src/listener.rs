//! Accepts connections, up to a limit, and gives the browser's to axum with TLS already set up.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::serve::Listener;
use rustls::ServerConfig;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;
use tokio::time::{Instant, Sleep, sleep, timeout};
use tokio_rustls::TlsAcceptor;

use crate::{Error, Result};

/// How long a client may take to set up TLS and say who it is.
pub(crate) const GREETING_TIME: Duration = Duration::from_secs(20);

/// How long a browser's connection may carry nothing, either way.
const LONGEST_SILENCE: Duration = Duration::from_mins(10);

/// A port that closes at once the connections past its limit.
pub(crate) struct Port {
    socket: TcpListener,
    pub address: SocketAddr,
    pub tls: Option<Arc<ServerConfig>>,
    room: Arc<Semaphore>,
}

impl Port {
    pub async fn bind(
        address: SocketAddr,
        tls: Option<Arc<ServerConfig>>,
        connections: usize,
    ) -> Result<Self> {
        let failed = |source: io::Error| Error::Listen { address, source: source.into() };
        let socket = TcpListener::bind(address).await.map_err(failed)?;
        Ok(Self {
            address: socket.local_addr().map_err(failed)?,
            socket,
            tls,
            room: crate::semaphore(connections),
        })
    }

    pub async fn accept(&mut self) -> (TcpStream, SocketAddr, OwnedSemaphorePermit) {
        loop {
            // Unlike tokio's own, this waits and tries again after an error.
            let (stream, peer) = Listener::accept(&mut self.socket).await;
            if let (Ok(permit), Ok(())) = (self.room.clone().try_acquire_owned(), stream.set_nodelay(true)) {
                return (stream, peer, permit);
            }
        }
    }
}

/// The browser's port. One slow handshake holds up no other.
pub(crate) struct WebListener {
    port: Port,
    handshakes: JoinSet<io::Result<(WebStream, SocketAddr)>>,
}

impl WebListener {
    pub fn new(port: Port) -> Self {
        Self { port, handshakes: JoinSet::new() }
    }
}

impl Listener for WebListener {
    type Io = WebStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (WebStream, SocketAddr) {
        loop {
            tokio::select! {
                (stream, peer, permit) = self.port.accept() => {
                    let Some(tls) = &self.port.tls else { return (WebStream::new(stream, permit), peer) };
                    let handshake = timeout(GREETING_TIME, TlsAcceptor::from(tls.clone()).accept(stream));
                    self.handshakes.spawn(async move { Ok((WebStream::new(handshake.await??, permit), peer)) });
                }
                Some(outcome) = self.handshakes.join_next() => {
                    if let Ok(Ok(accepted)) = outcome {
                        return accepted;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        Ok(self.port.address)
    }
}

trait Duplex: AsyncRead + AsyncWrite + Send {}

impl<T: AsyncRead + AsyncWrite + Send> Duplex for T {}

/// A connection, plain or encrypted, that fails once it has been silent for too long.
pub(crate) struct WebStream {
    stream: Pin<Box<dyn Duplex>>,
    silence: Pin<Box<Sleep>>,
    _permit: OwnedSemaphorePermit,
}

impl WebStream {
    fn new(stream: impl Duplex + 'static, _permit: OwnedSemaphorePermit) -> Self {
        Self { stream: Box::pin(stream), silence: Box::pin(sleep(LONGEST_SILENCE)), _permit }
    }

    fn timed<T>(&mut self, context: &mut Context, poll: Poll<io::Result<T>>) -> Poll<io::Result<T>> {
        if poll.is_pending() {
            return self.silence.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()));
        }
        self.silence.as_mut().reset(Instant::now() + LONGEST_SILENCE);
        poll
    }
}

impl AsyncRead for WebStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let poll = self.stream.as_mut().poll_read(context, buffer);
        self.timed(context, poll)
    }
}

impl AsyncWrite for WebStream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let poll = self.stream.as_mut().poll_write(context, bytes);
        self.timed(context, poll)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.stream.as_mut().poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.stream.as_mut().poll_shutdown(context)
    }
}
