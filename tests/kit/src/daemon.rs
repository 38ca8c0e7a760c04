//! Child processes that cannot outlive the test process.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

/// Leaves a watcher on stdin, then becomes the program. The pipe closes however the test process
/// ends, even when no destructor runs, and the watcher then kills the group made for this child.
const WATCHED: &str = r#"exec 3<&0; (read -r _ <&3; kill -KILL -$$) & exec "$@" 3<&- </dev/null"#;

/// A server started by a test. It is killed when dropped, or when the test process ends.
#[derive(Debug)]
pub struct Daemon {
    child: Child,
    log: PathBuf,
}

impl Daemon {
    /// Starts the program, arguments, environment and folder of `command`, appending its output to `log`.
    pub fn spawn(command: &Command, log: &Path) -> Self {
        let output = File::options().create(true).append(true).open(log).expect("the log opens");
        let mut shell = Command::new("sh");
        shell.args(["-c", WATCHED, "sh"]).arg(command.get_program()).args(command.get_args());
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => shell.env(name, value),
                None => shell.env_remove(name),
            };
        }
        if let Some(folder) = command.get_current_dir() {
            shell.current_dir(folder);
        }
        shell.stdin(Stdio::piped()).stdout(output.try_clone().expect("the log is shared")).stderr(output);
        Self { child: shell.process_group(0).spawn().expect("sh starts"), log: log.to_owned() }
    }

    /// The program's process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// How the program ended, if it has.
    pub fn exited(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().expect("the child can be waited for")
    }

    /// Sends a signal, such as `TERM`, `STOP` or `CONT`.
    pub fn signal(&mut self, name: &str) {
        assert!(self.exited().is_none(), "the program has already ended:\n{}", self.log());
        let sent =
            Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &self.id().to_string()]).status();
        assert!(sent.expect("sh starts").success(), "could not send {name}");
    }

    /// Kills the program and waits until it is gone.
    pub fn kill(&mut self) {
        // Both fail only for a child that is already gone.
        self.child.kill().ok();
        self.child.wait().ok();
    }

    /// All that the program has written.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Removes a folder when dropped, or when the test process ends.
pub(crate) struct Janitor(Child);

impl Janitor {
    pub(crate) fn of(folder: &Path) -> Self {
        // The servers are being killed at the same moment, and may write once more.
        let script = r#"read -r _; rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; }"#;
        let mut shell = Command::new("sh");
        shell.args([OsStr::new("-c"), OsStr::new(script), folder.as_os_str()]).process_group(0);
        Self(
            shell
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .expect("sh starts"),
        )
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        // Waiting closes stdin first.
        self.0.wait().ok();
    }
}

/// A loopback port that was free a moment ago.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr()).expect("a free port").port()
}
