//! Servers on loopback, and clients that check each answer.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{anyhow, ensure};
use lockstep_testkit::{Daemon, eventually, http_get};
use serde_json::Value;

/// One kept-alive connection.
pub(crate) struct Client(ureq::Agent);

impl Client {
    pub(crate) fn new() -> Self {
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        Self(config.timeout_global(Some(Duration::from_secs(30))).build().into())
    }

    pub(crate) fn post(&self, url: &str, body: &str) -> Result<(u16, String), ureq::Error> {
        let mut response = self.0.post(url).content_type("application/json").send(body)?;
        Ok((response.status().as_u16(), response.body_mut().read_to_string()?))
    }

    /// Sends a review, and fails unless it gets this verdict.
    pub(crate) fn review(&self, url: &str, review: &str, allowed: bool) -> anyhow::Result<Duration> {
        let start = Instant::now();
        let (status, answer) = self.post(url, review)?;
        let time = start.elapsed();
        let response = serde_json::from_str::<Value>(&answer).unwrap_or_default();
        let field = |pointer| response.pointer(pointer).unwrap_or(&Value::Null);
        // A host that fails denies too, with a code of 500.
        let is_right =
            field("/response/allowed") == allowed && field("/response/status/code").as_u64() < Some(500);
        ensure!(is_right, "{url} answered {status} {answer}; expected allowed: {allowed}");
        Ok(time)
    }
}

/// Starts a server, and waits until `ready` answers.
pub(crate) fn start(command: &Command, log: &Path, ready: &str) -> anyhow::Result<Daemon> {
    let mut daemon = Daemon::spawn(command, log);
    eventually(ready, || {
        daemon.exited().is_some() || http_get(ready).is_some_and(|response| response.code == 200)
    });
    ensure!(daemon.exited().is_none(), "{command:?} ended: {}", daemon.log());
    Ok(daemon)
}

/// Calls `request` on each of some connections, again and again for `time`. It gets the count of its calls.
pub(crate) fn load(
    connections: usize,
    time: Duration,
    request: impl Fn(&Client, usize) -> anyhow::Result<Duration> + Sync,
) -> anyhow::Result<Vec<Duration>> {
    let end = Instant::now() + time;
    let connection = |first: usize| {
        let client = Client::new();
        (first..)
            .take_while(|_| Instant::now() < end)
            .map(|count| request(&client, count))
            .collect::<Result<Vec<_>, _>>()
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..connections).map(|first| scope.spawn(move || connection(first))).collect();
        let times =
            threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a client panicked"))?);
        Ok(times.collect::<anyhow::Result<Vec<_>>>()?.concat())
    })
}
