//! Writing to the standard streams.

use std::io::{self, ErrorKind, Write};

use anyhow::Context;

/// Writes to standard output. A reader that has left, as `head` does, is no error.
pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes an error and its causes to standard error.
pub(crate) fn error(error: &anyhow::Error) {
    let lines: Vec<String> = format!("{error:#}").lines().map(inert).collect();
    // With standard error closed, the exit status is all that is left to say it.
    let _ = writeln!(io::stderr(), "error: {}", lines.join("\n"));
}

/// One line of a user's text, with nothing in it that a terminal would act on.
pub(crate) fn inert(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}
