//! Accepting connections until a signal, then letting their requests finish.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio_rustls::TlsAcceptor;

use super::{Server, connection, log};

/// More wait in the kernel's queue.
const MAX_CONNECTIONS: u32 = 4096;
/// Within a pod's default grace period of 30 s.
const DRAIN: Duration = Duration::from_secs(20);

pub(super) async fn until_stopped(
    address: SocketAddr,
    tls: Option<TlsAcceptor>,
    server: Arc<Server>,
) -> anyhow::Result<()> {
    let mut signalled = std::pin::pin!(signal().context("cannot handle signals")?);
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    let scheme = if tls.is_some() { "https" } else { "http" };
    log::note(&format!("listening on {scheme}://{}", listener.local_addr()?));

    let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
    let (stop, stopping) = watch::channel(false);
    loop {
        let (stream, slot) = tokio::select! {
            () = &mut signalled => break,
            accepted = accept(&listener, &slots) => accepted?,
        };
        let served = connection::serve(stream, tls.clone(), Arc::clone(&server), stopping.clone());
        tokio::spawn(async move {
            served.await;
            drop(slot);
        });
    }

    drop(listener);
    stop.send_replace(true);
    log::note("stopping once the open requests are answered");
    if tokio::time::timeout(DRAIN, slots.acquire_many(MAX_CONNECTIONS)).await.is_err() {
        log::note(&format!("closing the connections that are still open after {} s", DRAIN.as_secs()));
    }
    Ok(())
}

async fn accept(
    listener: &TcpListener,
    slots: &Arc<Semaphore>,
) -> anyhow::Result<(TcpStream, OwnedSemaphorePermit)> {
    let slot = Arc::clone(slots).acquire_owned().await?;
    loop {
        match listener.accept().await {
            Ok((stream, _)) => return Ok((stream, slot)),
            // Running out of descriptors passes as connections end.
            Err(cause) => {
                log::note(&format!("cannot accept a connection: {cause}"));
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
        }
    }
}

/// The handlers are in place when this returns, so a signal that follows readiness is never fatal.
#[cfg(unix)]
fn signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
