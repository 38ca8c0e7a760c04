//! A scratch folder in which to run the real binary from a shell.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_lockstep");

/// A folder to run in.
pub(crate) struct Desk(pub tempfile::TempDir);

#[derive(Debug)]
pub(crate) struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Desk {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| desk.write(name, text));
        desk
    }

    pub(crate) fn pair(old: &str, new: &str) -> Self {
        Self::with(&[("old.yaml", old), ("new.yaml", new)])
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// A shell with `lockstep` on its PATH, and none of the machine's git settings.
    pub(crate) fn command(&self, script: &str) -> Command {
        let path =
            format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("bash");
        command.args(["-o", "pipefail", "-ec", script]).current_dir(self.0.path()).env("PATH", path);
        command.envs([
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_CONFIG_SYSTEM", "/dev/null"),
            ("TERM", "xterm"),
        ]);
        command.envs([("GIT_AUTHOR_NAME", "test"), ("GIT_AUTHOR_EMAIL", "test@example.com")]);
        command.envs([("GIT_COMMITTER_NAME", "test"), ("GIT_COMMITTER_EMAIL", "test@example.com")]);
        for name in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
            command.env_remove(name);
        }
        command
    }

    pub(crate) fn run(&self, script: &str) -> Run {
        Run::of(&mut self.command(script))
    }

    #[track_caller]
    pub(crate) fn shell(&self, script: &str) -> String {
        self.run(script).exits(0).out
    }

    pub(crate) fn plan(&self, arguments: &str) -> Run {
        self.run(&format!("lockstep plan {arguments}"))
    }

    #[track_caller]
    pub(crate) fn report(&self, arguments: &str) -> Value {
        self.plan(&format!("{arguments} --format json")).json()
    }
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout: {}\nstderr: {}", self.out, self.err);
        self
    }

    /// The report, whose verdict must be the exit status.
    #[track_caller]
    pub(crate) fn json(self) -> Value {
        let report: Value = serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"));
        self.exits(i32::from(report["allowed"] != true));
        report
    }

    /// Checks that nothing was evaluated, and that the message has all of these.
    #[track_caller]
    pub(crate) fn refuses(self, parts: &[&str]) -> String {
        let run = self.exits(2);
        assert_eq!(run.out, "");
        parts.iter().for_each(|part| assert!(run.err.contains(part), "no {part:?} in: {}", run.err));
        run.err
    }
}
