//! Waiting on a condition.

use std::fmt::Debug;
use std::time::{Duration, Instant};

/// Generous, because a passing test never waits this long and a loaded machine is slow.
const DEADLINE: Duration = Duration::from_secs(180);

/// What a check given to [`eventually`] may return: a `bool`, an `Option` or a `Result`.
pub trait Outcome {
    /// What the check yields once it passes.
    type Value;
    /// The value, or what was seen instead.
    fn into_result(self) -> Result<Self::Value, String>;
}

impl Outcome for bool {
    type Value = ();
    fn into_result(self) -> Result<(), String> {
        if self { Ok(()) } else { Err("false".into()) }
    }
}

impl<T> Outcome for Option<T> {
    type Value = T;
    fn into_result(self) -> Result<T, String> {
        self.ok_or_else(|| "nothing".into())
    }
}

impl<T, E: Debug> Outcome for Result<T, E> {
    type Value = T;
    fn into_result(self) -> Result<T, String> {
        self.map_err(|seen| format!("{seen:?}"))
    }
}

/// Repeats `check` until it passes. Past the deadline it panics with `what` and the last outcome.
#[track_caller]
pub fn eventually<O: Outcome>(what: &str, mut check: impl FnMut() -> O) -> O::Value {
    let start = Instant::now();
    let mut pause = Duration::from_millis(10);
    loop {
        match check().into_result() {
            Ok(value) => return value,
            Err(seen) => assert!(start.elapsed() < DEADLINE, "gave up waiting for {what}; last saw {seen}"),
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(200));
    }
}
