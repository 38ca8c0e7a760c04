//! What stops a plan, with the place to mend.

use std::fmt;

use lockstep_manifest::Position;

use crate::escape::inert;

/// A longer list hides its first entries from the reader.
const SHOWN: usize = 20;

/// One reason why the inputs cannot be judged.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Problem {
    pub file: String,
    pub position: Option<Position>,
    pub cause: String,
}

/// Every such reason, so that one run shows all there is to mend.
#[derive(Debug)]
pub(super) struct Problems(pub Vec<Problem>);

impl Problem {
    pub(super) fn in_file(file: &str, cause: impl ToString) -> Self {
        Self { file: file.to_owned(), position: None, cause: cause.to_string() }
    }

    pub(super) fn at(file: &str, position: Position, cause: impl ToString) -> Self {
        Self { position: Some(position), ..Self::in_file(file, cause) }
    }
}

impl Problems {
    /// Fails unless the list is empty.
    pub(super) fn check(mut problems: Vec<Problem>) -> Result<(), Self> {
        problems.sort();
        problems.dedup();
        if problems.is_empty() { Ok(()) } else { Err(Self(problems)) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.position.map(|at| format!(":{}:{}", at.line, at.column)).unwrap_or_default();
        out.write_str(&inert(&format!("{}{place}: {}", self.file, self.cause)))
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (count, problem) in self.0.iter().take(SHOWN).enumerate() {
            write!(out, "{}{problem}", if count == 0 { "" } else { "\nerror: " })?;
        }
        match self.0.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(out, "\nerror: and {more} more"),
        }
    }
}

impl std::error::Error for Problem {}
impl std::error::Error for Problems {}
