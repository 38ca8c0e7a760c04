//! Reading bodies within a limit for each, and a limit for all together.

use std::sync::Arc;

use http_body_util::BodyExt;
use hyper::StatusCode;
use hyper::body::{Body as _, Incoming};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::refusal::Refusal;

/// The API server takes objects of up to 3 MiB, and the review of an UPDATE has two.
const MAX_BYTES: usize = 8 << 20;
const MAX_BYTES_OF_ALL: usize = 256 << 20;

pub(super) struct Bodies(Arc<Semaphore>);

pub(super) struct Body {
    pub bytes: Vec<u8>,
    share: OwnedSemaphorePermit,
}

impl Bodies {
    pub(super) fn new() -> Self {
        Self(Arc::new(Semaphore::new(MAX_BYTES_OF_ALL)))
    }

    pub(super) async fn read(&self, mut incoming: Incoming) -> Result<Body, Refusal> {
        let announced = within_limit(incoming.size_hint().lower())?;
        // Bytes count as they arrive, so a client that announces much and sends nothing crowds out nobody.
        let mut body = Body { bytes: Vec::with_capacity(announced), share: self.share(0)? };
        while let Some(frame) = incoming.frame().await {
            let frame = frame
                .map_err(|_| Refusal::malformed("the body is cut short, or its chunks are malformed"))?;
            let Some(bytes) = frame.data_ref() else { continue };
            within_limit((body.bytes.len() + bytes.len()) as u64)?;
            body.share.merge(self.share(bytes.len() as u32)?);
            body.bytes.extend_from_slice(bytes);
        }
        Ok(body)
    }

    fn share(&self, bytes: u32) -> Result<OwnedSemaphorePermit, Refusal> {
        Arc::clone(&self.0).try_acquire_many_owned(bytes).map_err(|_| Refusal::busy())
    }
}

fn within_limit(bytes: u64) -> Result<usize, Refusal> {
    usize::try_from(bytes).ok().filter(|bytes| *bytes <= MAX_BYTES).ok_or_else(|| {
        let message = format!("the body is larger than the limit of {} MiB", MAX_BYTES >> 20);
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    })
}
