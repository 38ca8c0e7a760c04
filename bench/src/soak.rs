//! `lockstep serve` under 64 connections for a minute, with bad requests mixed in.

use std::path::Path;
use std::time::Duration;

use anyhow::ensure;

use crate::http::{Client, load};
use crate::inputs::{Edit, LARGE, TYPICAL, review};
use crate::measure::{megabytes, memory};

const CONNECTIONS: usize = 64;
const PARTS: usize = 6;
const PART: Duration = Duration::from_secs(10);

pub(crate) fn run(folder: &Path) -> anyhow::Result<()> {
    let (server, url) = crate::serve::start(folder)?;
    let [allowed, large, denied] =
        [(TYPICAL, Edit::Image), (LARGE, Edit::Image), (TYPICAL, Edit::SingleNode)]
            .map(|(size, edit)| review(size, edit));
    let unreadable = allowed.replacen(r#""replicas":2"#, r#""replicas":"two""#, 1);
    let malformed = [allowed.chars().take(9000).collect(), "[".repeat(50_000), "{}".to_owned()];
    let oversized = " ".repeat(9 << 20);

    let request = |client: &Client, count: usize| match (count % 20, malformed.get(count % 20)) {
        _ if count % 1000 == 999 => refused(client, &url, &oversized, true),
        (_, Some(malformed)) => refused(client, &url, malformed, false),
        (3, _) => client.review(&url, &unreadable, false),
        (4, _) => client.review(&url, &large, true),
        (5..10, _) => client.review(&url, &denied, false),
        _ => client.review(&url, &allowed, true),
    };
    let (mut requests, mut resident) = (0, Vec::new());
    for _ in 0..PARTS {
        requests += load(CONNECTIONS, PART, request)?.len();
        resident.push(memory(server.id(), "VmRSS")?);
    }

    let (early, late) = resident.split_at(PARTS / 2);
    let [early, late] = [early, late].map(|half| half.iter().copied().max().unwrap_or_default());
    let ours = format!("{} in the first half, {} in the second", megabytes(early), megabytes(late));
    let result = format!("{requests} requests, each answered rightly");
    let work = "`lockstep serve`, 64 connections for a minute, a fifth of requests bad";
    crate::row([work, &ours, "", &result, "at most 10% more memory"], late <= early + early / 10);
    Ok(())
}

/// The server may close the connection on a body that it will not read, while the client still writes.
fn refused(client: &Client, url: &str, body: &str, may_close: bool) -> anyhow::Result<Duration> {
    match client.post(url, body) {
        Ok((status, answer)) => ensure!((400..500).contains(&status), "a bad request got {status} {answer}"),
        Err(_) if may_close => {}
        Err(error) => return Err(error.into()),
    }
    Ok(Duration::ZERO)
}
