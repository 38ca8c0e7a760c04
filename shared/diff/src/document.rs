//! JSON text with an index of where each value lies.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::IgnoredAny;

use crate::Node;

/// The deepest nesting that a [`Document`] accepts. It bounds every recursion over one.
pub const MAX_DEPTH: usize = 128;

/// A JSON text, checked and indexed once. Values are decoded only when read through a [`Node`].
#[derive(Clone)]
pub struct Document<'text> {
    text: Cow<'text, str>,
    tokens: Vec<Token>,
}

/// One value. Tokens are in text order, so a container's children follow it directly.
#[derive(Clone, Copy, Default)]
pub(crate) struct Token {
    pub start: u32,
    pub end: u32,
    /// The first token that is not inside this one.
    pub after: u32,
    pub parent: u32,
    /// In an object, the offset of the key's opening quote. In a list, the position.
    pub label: u32,
    /// In an object, the offset past the key's closing quote.
    pub label_end: u32,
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

    pub(crate) fn token(&self, at: u32) -> Token {
        self.tokens.get(at as usize).copied().unwrap_or_default()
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

/// A container whose end has not been reached.
struct Open {
    token: u32,
    is_object: bool,
    children: u32,
}

/// serde_json decides what is valid; this pass only records offsets, which serde does not expose.
fn index(text: &str) -> Result<Vec<Token>, DocumentError> {
    u32::try_from(text.len()).map_err(|_| DocumentError::TooLarge)?;
    serde_json::from_str::<IgnoredAny>(text)?;

    let bytes = text.as_bytes();
    let mut tokens: Vec<Token> = Vec::with_capacity(bytes.len() / 16 + 1);
    let mut open: Vec<Open> = Vec::new();
    let mut key = None;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let start = at as u32;
        let count = tokens.len() as u32;
        at = match byte {
            b'"' => string_end(bytes, at + 1),
            b'{' | b'[' => at + 1,
            b'}' | b']' => {
                at += 1;
                if let Some(token) = open.pop().and_then(|closed| tokens.get_mut(closed.token as usize)) {
                    (token.end, token.after) = (at as u32, count);
                }
                continue;
            }
            b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => {
                at += 1;
                continue;
            }
            _ => scalar_end(bytes, at),
        };
        let mut token = Token { start, end: at as u32, after: count + 1, ..Token::default() };
        if let Some(parent) = open.last_mut() {
            (token.label, token.label_end) = match key.take() {
                Some(key) => key,
                None if parent.is_object => {
                    key = Some((token.start, token.end));
                    continue;
                }
                None => (parent.children, 0),
            };
            token.parent = parent.token;
            parent.children += 1;
        }
        tokens.push(token);
        if matches!(byte, b'{' | b'[') {
            if open.len() == MAX_DEPTH {
                return Err(DocumentError::TooDeep);
            }
            open.push(Open { token: count, is_object: byte == b'{', children: 0 });
        }
    }
    Ok(tokens)
}

fn string_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        at += found + 1;
        if bytes.get(at - 1) == Some(&b'"') {
            return at;
        }
        at += 1;
    }
    bytes.len()
}

fn scalar_end(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)) {
        at += 1;
    }
    at
}
