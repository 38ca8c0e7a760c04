//! The place of a value in a document.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// A key of an object.
    Key(String),
    /// A position in a list, from 0.
    Index(usize),
}

/// The place of a value, written `spec.components[1].name`.
///
/// A key with anything but letters, digits, `_` and `-` is written as a JSON string in brackets:
/// `metadata.annotations["nvidia.com/enable-grove"]`. The root is the empty text.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(Vec<Step>);

/// Text that is no [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected} at character {column} of the path")]
pub struct PathError {
    expected: &'static str,
    column: usize,
}

impl Path {
    /// The steps from the root.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// This path, one key further.
    #[must_use]
    pub fn key(mut self, key: impl Into<String>) -> Self {
        self.0.push(Step::Key(key.into()));
        self
    }

    /// This path, one list position further.
    #[must_use]
    pub fn index(mut self, index: usize) -> Self {
        self.0.push(Step::Index(index));
        self
    }
}

impl FromIterator<Step> for Path {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

fn is_bare(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(out, "[{index}]")?,
                Step::Key(key) if key.is_empty() || !key.chars().all(is_bare) => {
                    write!(out, "[{}]", serde_json::to_string(key).map_err(|_| fmt::Error)?)?;
                }
                Step::Key(key) if position == 0 => out.write_str(key)?,
                Step::Key(key) => write!(out, ".{key}")?,
            }
        }
        Ok(())
    }
}

impl FromStr for Path {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        let mut steps = Vec::new();
        let mut rest = text;
        while !rest.is_empty() {
            let next = match (rest.strip_prefix('['), rest.strip_prefix('.')) {
                (Some(inside), _) => bracketed(inside).ok_or("[number] or [\"key\"]"),
                _ if steps.is_empty() => bare(rest).ok_or("a key"),
                (_, Some(after)) => bare(after).ok_or("a key after the dot"),
                _ => Err("a dot or a bracket (write other keys as [\"key\"])"),
            };
            let (step, after) = next.map_err(|expected| PathError {
                expected,
                column: text.chars().count() - rest.chars().count() + 1,
            })?;
            steps.push(step);
            rest = after;
        }
        Ok(Self(steps))
    }
}

fn bare(text: &str) -> Option<(Step, &str)> {
    let (key, rest) = text.split_at(text.find(|c| !is_bare(c)).unwrap_or(text.len()));
    (!key.is_empty()).then(|| (Step::Key(key.to_owned()), rest))
}

fn bracketed(text: &str) -> Option<(Step, &str)> {
    if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        let key = strings.next()?.ok()?;
        return Some((Step::Key(key), text.get(strings.byte_offset()..)?.strip_prefix(']')?));
    }
    let (digits, rest) = text.split_once(']')?;
    let index = digits.parse().ok().filter(|_| !digits.starts_with('+'))?;
    Some((Step::Index(index), rest))
}

impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Path {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
