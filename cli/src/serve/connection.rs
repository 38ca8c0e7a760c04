//! One connection, from its handshake to its last byte.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use hyper::StatusCode;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

use super::paced::Paced;
use super::refusal::Refusal;
use super::{Server, routes};

/// Also the most that a request's head may have.
const BUFFER_BYTES: usize = 128 << 10;
const LINGER: Duration = Duration::from_secs(1);

pub(super) async fn serve(
    stream: TcpStream,
    tls: Option<TlsAcceptor>,
    server: Arc<Server>,
    stopping: watch::Receiver<bool>,
) {
    // Without it answers come later, and no less right.
    let _ = stream.set_nodelay(true);
    let Some(tls) = tls else { return exchange(stream, server, stopping).await };
    // A failed handshake has had its alert, and port probes would fill the log.
    if let Ok(Ok(stream)) = timeout(server.read_timeout, tls.accept(stream)).await {
        exchange(stream, server, stopping).await;
    }
}

async fn exchange(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    server: Arc<Server>,
    mut stopping: watch::Receiver<bool>,
) {
    let mut paced = Paced::new(stream, server.read_timeout);
    let pace = paced.pace();
    let service = service_fn(|request| {
        let (server, handling) = (Arc::clone(&server), pace.handling());
        Box::pin(async move {
            let response = routes::respond(server, request).await;
            drop(handling);
            Ok::<_, Infallible>(response)
        })
    });
    let ended = {
        let mut builder = http1::Builder::new();
        builder.max_buf_size(BUFFER_BYTES).half_close(true);
        let mut connection = builder.serve_connection(TokioIo::new(&mut paced), service);
        // The stream stays open for the last words below.
        let finished = tokio::select! {
            ended = std::future::poll_fn(|context| connection.poll_without_shutdown(context)) => Some(ended),
            _ = stopping.wait_for(|stopping| *stopping) => None,
        };
        match finished {
            Some(ended) => ended,
            None => {
                std::pin::Pin::new(&mut connection).graceful_shutdown();
                connection.await
            }
        }
    };

    let is_late = paced.head_is_late();
    if is_late {
        server.metrics.count_refusal(StatusCode::REQUEST_TIMEOUT);
    } else if ended.is_err_and(|error| error.is_parse()) {
        server.metrics.count_refusal(StatusCode::BAD_REQUEST);
    }
    let refusal = is_late.then(|| Refusal::slow("head", server.read_timeout));
    // The client may be gone already.
    let _ = timeout(LINGER, close(paced.into_inner(), refusal)).await;
}

async fn close(mut stream: impl AsyncRead + AsyncWrite + Unpin, refusal: Option<Refusal>) -> io::Result<()> {
    if let Some(refusal) = refusal {
        // hyper answers only a request whose head is whole.
        let (status, body) = (refusal.status, refusal.body());
        let head = format!("HTTP/1.1 {status}\r\ncontent-type: application/json\r\nconnection: close");
        stream
            .write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes())
            .await?;
    }
    stream.shutdown().await?;
    // Closing with bytes unread resets the connection, and a client that is still sending would miss its refusal.
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await.map(drop)
}
