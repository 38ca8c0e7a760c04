//! JSON text with an index of where each value lies.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::IgnoredAny;

use crate::Node;
use crate::scan::{Fault, Token, scan};

/// The deepest nesting that a [`Document`] accepts. It bounds every recursion over one.
pub const MAX_DEPTH: usize = 128;

/// A JSON text, checked and indexed once. Values are decoded only when read through a [`Node`].
#[derive(Clone)]
pub struct Document<'text> {
    text: Cow<'text, str>,
    tokens: Vec<Token>,
}

/// Text that is no usable JSON. The message never quotes the text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DocumentError {
    /// The text is not JSON.
    #[error("invalid JSON: {0}")]
    Syntax(#[from] serde_json::Error),
    /// Values nest deeper than [`MAX_DEPTH`].
    #[error("values nest more than {MAX_DEPTH} levels deep")]
    TooDeep,
    /// The text has 4 GiB or more.
    #[error("the document has 4 GiB or more")]
    TooLarge,
}

impl<'text> Document<'text> {
    /// Checks and indexes borrowed or owned JSON text.
    pub fn parse(text: impl Into<Cow<'text, str>>) -> Result<Self, DocumentError> {
        let text = text.into();
        let tokens = index(&text)?;
        Ok(Self { text, tokens })
    }

    /// The document of any value that serialises as JSON, such as a typed Kubernetes object.
    pub fn from_serialize(value: &impl Serialize) -> Result<Self, DocumentError> {
        Self::parse(serde_json::to_string(value)?)
    }

    /// The top value.
    pub fn root(&self) -> Node<'_> {
        Node::new(self, 0, 0)
    }

    #[inline(always)]
    pub(crate) fn token(&self, at: u32) -> Token {
        self.tokens.get(at as usize).copied().unwrap_or_default()
    }

    /// Whether the token's key is this one. Most differ in length, which takes no look at the text.
    #[inline(always)]
    pub(crate) fn has_plain_key(&self, token: &Token, key: &str) -> bool {
        let (start, end) = (token.label as usize + 1, token.label_end as usize - 1);
        end - start == key.len() && self.text.as_bytes().get(start..end) == Some(key.as_bytes())
    }

    pub(crate) fn slice(&self, start: u32, end: u32) -> &str {
        self.text.get(start as usize..end as usize).unwrap_or_default()
    }
}

// Documents hold secrets, so a debug print gives the size alone.
impl std::fmt::Debug for Document<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Document({} bytes)", self.text.len())
    }
}

fn index(text: &str) -> Result<Vec<Token>, DocumentError> {
    u32::try_from(text.len()).map_err(|_| DocumentError::TooLarge)?;
    scan(text.as_bytes()).map_err(|fault| match fault {
        Fault::TooDeep => DocumentError::TooDeep,
        Fault::Syntax => {
            let cause = serde_json::from_str::<IgnoredAny>(text).err();
            cause.unwrap_or_else(|| serde::de::Error::custom("unexpected text")).into()
        }
    })
}
