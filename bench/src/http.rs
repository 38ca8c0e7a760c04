//! Servers on loopback, and clients that check each answer.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{anyhow, ensure};
use lockstep_testkit::{Daemon, eventually, http_get};
use serde_json::Value;

/// One kept-alive connection.
///
/// It shares the cores with the server that it measures, and a general client spends half as much on a
/// request as `lockstep serve` does.
#[derive(Default)]
pub(crate) struct Client(Cell<Option<BufReader<TcpStream>>>);

impl Client {
    /// A client must keep to one server, whose answers must have a length.
    pub(crate) fn post(&self, url: &str, body: &str) -> io::Result<(u16, String)> {
        let (address, path) = url.trim_start_matches("http://").split_once('/').unwrap_or_default();
        let mut stream = self.0.take().map_or_else(|| connect(address), Ok)?;
        let head = format!("POST /{path} HTTP/1.1\r\nhost: {address}\r\ncontent-type: application/json\r\n");
        stream
            .get_mut()
            .write_all(format!("{head}content-length: {}\r\n\r\n{body}", body.len()).as_bytes())?;

        let mut head = String::new();
        while stream.read_line(&mut head)? > 2 {}
        head.make_ascii_lowercase();
        let number = |after: &str| head.split_once(after)?.1.split_whitespace().next()?.parse().ok();
        let (status, length) = number("http/1.1")
            .zip(number("content-length:"))
            .ok_or_else(|| io::Error::other(format!("no answer with a length: {head:?}")))?;
        let mut answer = String::new();
        stream.by_ref().take(length).read_to_string(&mut answer)?;
        self.0.set(Some(stream).filter(|_| !head.contains("connection: close")));
        Ok((status as u16, answer))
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

fn connect(address: &str) -> io::Result<BufReader<TcpStream>> {
    let stream = TcpStream::connect(address)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(Duration::from_secs(30)))?;
    Ok(BufReader::new(stream))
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
        let client = Client::default();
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
