//! Running kubectl against a control plane.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{ControlPlane, program};

/// How a run of kubectl ended.
#[derive(Clone, Debug)]
pub struct Ran {
    /// Whether it exited with 0.
    pub success: bool,
    /// Its output.
    pub stdout: String,
    /// Its errors and the server's warnings.
    pub stderr: String,
}

impl Ran {
    /// The output of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.success, "kubectl failed: {}", self.stderr);
        self.stdout
    }
}

impl ControlPlane {
    /// Runs kubectl as `admin`.
    pub fn kubectl(&self, args: &[&str]) -> Ran {
        self.kubectl_with_input(args, "")
    }

    /// Runs kubectl as `admin` with `input` on stdin, for `-f -`.
    pub fn kubectl_with_input(&self, args: &[&str], input: &str) -> Ran {
        self.kubectl_as(&self.kubeconfig(), args, input)
    }

    /// Runs kubectl with a kubeconfig of this control plane.
    pub fn kubectl_as(&self, kubeconfig: &Path, args: &[&str], input: &str) -> Ran {
        let mut command = Command::new(program("kubectl"));
        command
            .arg("--kubeconfig")
            .arg(kubeconfig)
            .arg("--cache-dir")
            .arg(self.folder().join("kubectl-cache"));
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().expect("kubectl starts");
        let mut stdin = child.stdin.take().expect("stdin is piped");
        let output = std::thread::scope(|scope| {
            // kubectl may exit without reading, and its own message then says why.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output().expect("kubectl ends")
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { success: output.status.success(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}
