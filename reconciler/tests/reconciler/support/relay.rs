//! A relay between the binary and the API server, which lets a test step in at an exact write.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use lockstep_testkit::{Daemon, eventually, program};
use serde_json::json;

use super::Scene;
use super::process::unique;

/// What becomes of a write.
#[derive(PartialEq)]
pub(crate) enum Fate {
    Passes,
    /// It is made, but its answer never arrives.
    Unanswered,
    /// It never reaches the server.
    Held,
}

pub(crate) struct Relay {
    pub kubeconfig: PathBuf,
    /// How many unanswered writes the server has made.
    unanswered: Arc<AtomicUsize>,
    /// `kubectl proxy` adds TLS and the account's token, so that the relay sees plain HTTP.
    _proxy: Daemon,
}

impl Scene {
    /// A relay for the account of `act`. `decide` gets each write's method and path before the server does,
    /// but for those of Leases and Events.
    pub(crate) fn relay(&self, act: &[&str], decide: impl FnMut(&str) -> Fate + Send + 'static) -> Relay {
        let file = self.cluster.plane.folder().join(format!("relay-{}", unique()));
        let mut command = Command::new(program("kubectl"));
        command.args(["proxy", "--address=127.0.0.1", "--port=0", "--kubeconfig"]).arg(self.account(act));
        let proxy = Daemon::spawn(&command, &file.with_extension("log"));
        let upstream = eventually("kubectl proxy", || {
            Some(proxy.log().split_once("serve on ")?.1.split_once('\n')?.0.to_owned())
        });

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let config = json!({
            "current-context": "relay", "contexts": [{"name": "relay", "context": {"cluster": "relay"}}],
            "clusters": [{"name": "relay", "cluster": {"server": format!("http://{}", listener.local_addr().unwrap())}}],
        });
        std::fs::write(&file, config.to_string()).unwrap();
        let (decide, unanswered) = (Arc::new(Mutex::new(decide)), Arc::new(AtomicUsize::new(0)));
        let counter = unanswered.clone();
        thread::spawn(move || {
            for client in listener.incoming() {
                let (Ok(client), Ok(server)) = (client, TcpStream::connect(&upstream)) else { return };
                connect(client, server, decide.clone(), counter.clone());
            }
        });
        Relay { kubeconfig: file, unanswered, _proxy: proxy }
    }

    /// Runs the binary until `done`, killing it after every single write, before it has the answer.
    /// Returns the number of kills.
    pub(crate) fn crash_after_every_write(&self, act: &[&str], mut done: impl FnMut() -> bool) -> usize {
        let spent = Arc::new(AtomicBool::new(false));
        let has_written = spent.clone();
        let relay = self.relay(act, move |_| {
            if has_written.swap(true, Ordering::SeqCst) { Fate::Held } else { Fate::Unanswered }
        });
        for kills in 0..500 {
            spent.store(false, Ordering::SeqCst);
            let process = self.spawn(&relay.kubeconfig, act, &[]);
            let finished = eventually("a write, or the end", || match done() {
                true => Some(true),
                false => (relay.unanswered.load(Ordering::SeqCst) > kills).then_some(false),
            });
            self.crash(process);
            if finished {
                return kills + 1;
            }
        }
        panic!("the reconciler writes and writes, and gets no further");
    }
}

fn connect(
    client: TcpStream,
    server: TcpStream,
    decide: Arc<Mutex<impl FnMut(&str) -> Fate + Send + 'static>>,
    unanswered: Arc<AtomicUsize>,
) {
    let mute = Arc::new(AtomicBool::new(false));
    let (muted, mut counted, mut held) = (mute.clone(), false, false);
    pump(&server, &client, move |_| {
        let is_muted = muted.load(Ordering::SeqCst);
        // An answer may come in several parts, and counts once.
        if is_muted && !std::mem::replace(&mut counted, true) {
            unanswered.fetch_add(1, Ordering::SeqCst);
        }
        !is_muted
    });
    pump(&client, &server, move |bytes| {
        // The client waits for each answer, so a request starts a read.
        let text = String::from_utf8_lossy(bytes);
        let line = text.split(" HTTP/1.1").next().unwrap();
        let writes = ["POST /", "PUT /", "PATCH /", "DELETE /"].iter().any(|method| line.starts_with(method));
        if writes && !line.contains("/coordination.k8s.io/") && !line.contains("/events.k8s.io/") {
            let fate = decide.lock().unwrap()(line);
            mute.store(fate != Fate::Passes, Ordering::SeqCst);
            held = fate == Fate::Held;
        }
        !held
    });
}

/// Copies the reads that `passes` lets through, until either side closes.
fn pump(from: &TcpStream, to: &TcpStream, mut passes: impl FnMut(&[u8]) -> bool + Send + 'static) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            if passes(&buffer[..length]) && to.write_all(&buffer[..length]).is_err() {
                break;
            }
        }
        to.shutdown(Shutdown::Both).ok();
    });
}
