//! A stream that gives up on a slow head soon, and on an idle client late.
//!
//! hyper has one timeout for both. A short one would close idle connections under the API server,
//! which does not send a POST twice.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Sleep};

/// Go's clients close an idle connection after 90 s, so they go first.
const IDLE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy)]
enum Phase {
    /// No byte of the next request has come.
    Idle(Instant),
    Head(Instant),
    /// The routes have their own deadlines.
    Handling,
}

/// Where a connection is in its current request.
#[derive(Clone)]
pub(super) struct Pace(Arc<Mutex<Phase>>);

/// The connection is idle again when this is dropped.
pub(super) struct Handling(Pace);

impl Pace {
    pub(super) fn handling(&self) -> Handling {
        *self.phase() = Phase::Handling;
        Handling(self.clone())
    }

    fn phase(&self) -> MutexGuard<'_, Phase> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Handling {
    fn drop(&mut self) {
        *self.0.phase() = Phase::Idle(Instant::now() + IDLE);
    }
}

pub(super) struct Paced<S> {
    stream: S,
    pace: Pace,
    head_timeout: Duration,
    alarm: Pin<Box<Sleep>>,
    head_is_late: bool,
}

impl<S> Paced<S> {
    pub(super) fn new(stream: S, head_timeout: Duration) -> Self {
        // A client connects in order to send something.
        let deadline = Instant::now() + head_timeout;
        let pace = Pace(Arc::new(Mutex::new(Phase::Head(deadline))));
        Self {
            stream,
            pace,
            head_timeout,
            alarm: Box::pin(tokio::time::sleep_until(deadline)),
            head_is_late: false,
        }
    }

    pub(super) fn pace(&self) -> Pace {
        self.pace.clone()
    }

    pub(super) fn head_is_late(&self) -> bool {
        self.head_is_late
    }

    pub(super) fn into_inner(self) -> S {
        self.stream
    }

    /// Turns waiting past the phase's deadline into an error.
    fn in_time<T>(&mut self, polled: Poll<io::Result<T>>, context: &mut Context<'_>) -> Poll<io::Result<T>> {
        let phase = *self.pace.phase();
        let (Poll::Pending, Phase::Idle(deadline) | Phase::Head(deadline)) = (&polled, phase) else {
            return polled;
        };
        if self.alarm.deadline() != deadline {
            self.alarm.as_mut().reset(deadline);
        }
        ready!(self.alarm.as_mut().poll(context));
        self.head_is_late = matches!(phase, Phase::Head(_));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Paced<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let polled = Pin::new(&mut self.stream).poll_read(context, buffer);
        if buffer.filled().len() > before {
            let mut phase = self.pace.phase();
            if matches!(*phase, Phase::Idle(_)) {
                *phase = Phase::Head(Instant::now() + self.head_timeout);
            }
        }
        self.in_time(polled, context)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Paced<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let polled = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.in_time(polled, context)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let polled = Pin::new(&mut self.stream).poll_flush(context);
        self.in_time(polled, context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let polled = Pin::new(&mut self.stream).poll_shutdown(context);
        self.in_time(polled, context)
    }
}
