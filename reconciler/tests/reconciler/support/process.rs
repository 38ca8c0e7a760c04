//! The running binary.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use lockstep_testkit::{ControlPlane, Daemon, Response, eventually, http_get};
use serde_json::Value;

use super::{Scene, annotate};

pub(crate) fn binary() -> Command {
    Command::new(std::env::var_os("CARGO_BIN_EXE_lockstep-reconciler").unwrap())
}

/// One replica. It is killed when dropped, and shows its log if the test has failed.
pub(crate) struct Process {
    pub daemon: Daemon,
    addr: String,
}

/// Points a command at a test's cluster, past any proxy that the environment names.
fn direct<'c>(command: &'c mut Command, kubeconfig: &Path) -> &'c mut Command {
    let proxies = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];
    proxies.into_iter().fold(command, Command::env_remove).env("KUBECONFIG", kubeconfig)
}

/// A number that no other call gives.
pub(crate) fn unique() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Process {
    /// Starts `lockstep-reconciler run`, and waits until it listens.
    pub(crate) fn start(plane: &ControlPlane, kubeconfig: &Path, args: &[&str]) -> Self {
        let mut command = binary();
        direct(command.args(["run", "--addr=127.0.0.1:0"]).args(args), kubeconfig);
        let daemon = Daemon::spawn(&command, &plane.folder().join(format!("reconciler-{}.log", unique())));
        let mut process = Self { daemon, addr: String::new() };
        process.addr = eventually("the reconciler to start", || {
            assert_eq!(process.daemon.exited(), None);
            process.lines().iter().find_map(|line| line["addr"].as_str().map(String::from))
        });
        process
    }

    /// The log. A line that is no JSON fails the test.
    pub(crate) fn lines(&self) -> Vec<Value> {
        let log = self.daemon.log();
        let whole = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole.map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{line}"))).collect()
    }

    pub(crate) fn http(&self, path: &str) -> Response {
        http_get(&format!("http://{}{path}", self.addr)).unwrap()
    }

    /// The sum of the series that start so, such as `lockstep_actions_total{kind="dgd"`.
    pub(crate) fn metric(&self, start: &str) -> i64 {
        let text = self.http("/metrics").text;
        text.lines()
            .filter(|line| line.starts_with(start))
            .map(|line| line.rsplit(' ').next().unwrap().parse::<i64>().unwrap())
            .sum()
    }

    pub(crate) fn passes(&self) -> i64 {
        self.metric("lockstep_reconciles_total")
    }

    /// Waits until it leads and has listed everything, so that it sees later edits as they are made.
    #[track_caller]
    pub(crate) fn ready(self) -> Self {
        eventually("the Lease", || self.metric("lockstep_leader") == 1);
        eventually("readiness", || {
            Some(self.http("/readyz")).filter(|ready| ready.code != 200).map_or(Ok(()), Err)
        });
        self
    }

    /// Shuts it down as Kubernetes does. Every pass that had begun has then ended.
    #[track_caller]
    pub(crate) fn stop(mut self) {
        self.daemon.signal("TERM");
        assert!(eventually("the reconciler to exit", || self.daemon.exited()).success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the reconciler's log:\n{}", self.daemon.log());
        }
    }
}

impl Scene {
    /// Runs the binary on this namespace with `--act` for these kinds, under exactly the shipped roles.
    pub(crate) fn run(&self, act: &[&str]) -> Process {
        self.spawn(&self.account(act), act, &[]).ready()
    }

    /// Starts a replica, and does not wait for it to lead.
    pub(crate) fn spawn(&self, kubeconfig: &Path, act: &[&str], more: &[&str]) -> Process {
        let mut args = vec!["--namespace", &self.namespace, "--lease-namespace=lockstep-system"];
        args.extend(act.iter().flat_map(|kind| ["--act", kind]).chain(more.iter().copied()));
        Process::start(&self.cluster.plane, kubeconfig, &args)
    }

    /// Runs the example operator on this namespace, as `admin`.
    pub(crate) fn run_example(&self) -> Daemon {
        let example = Path::new(binary().get_program()).with_file_name("examples").join("operator");
        assert!(
            example.exists(),
            "the example is not built: run `make test`, or `cargo build --example operator` before a filtered run"
        );
        let (plane, mut command) = (&self.cluster.plane, Command::new(example));
        Daemon::spawn(
            direct(command.arg(&self.namespace), &plane.kubeconfig()),
            &plane.folder().join(format!("example-{}.log", unique())),
        )
    }

    /// Kills a replica, and spares the next one the wait for its Lease.
    pub(crate) fn crash(&self, mut process: Process) {
        process.daemon.kill();
        let leases = self.cluster.collection("Lease", "lockstep-system");
        let deleted = self.cluster.plane.request(
            "DELETE",
            &format!("{leases}/lockstep-reconciler-{}", self.namespace),
            None,
        );
        assert!(matches!(deleted.code, 200 | 404), "{}", deleted.text);
    }

    /// Has the reconciler go over one record's object again, before a test says that nothing was done.
    pub(crate) fn another_pass(&self, process: &Process, record: &str) {
        // The first may have been under way already.
        for _ in 0..2 {
            let before = process.passes();
            self.patch("UpdateRecord", record, &annotate("example.com/poke", unique().to_string()));
            eventually("another pass", || process.passes() > before);
        }
    }
}
