//! A place in a document, and the way from it to others.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use crate::scan::Token;
use crate::{Document, Path, Step};

/// What a [`Node`] holds. Kubernetes drops a null field, so null is [`Kind::Absent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Missing, or null.
    Absent,
    /// True or false.
    Bool,
    /// A number.
    Number,
    /// A string.
    String,
    /// A list.
    List,
    /// An object.
    Object,
}

/// A place in a [`Document`], which may hold nothing.
///
/// Walking never fails and always knows its [`path`](Self::path). The typed reads, such as
/// [`int`](Self::int), fail when the value, or one on the way to it, has another type.
#[derive(Clone)]
pub struct Node<'a> {
    document: &'a Document<'a>,
    /// The value or, where there is none, the last one on the way.
    at: u32,
    /// The token that paths start from.
    root: u32,
    missing: Option<Arc<Missing>>,
}

/// The last of the steps beyond a [`Node`]'s `at` that found nothing.
struct Missing {
    step: Step,
    before: Option<Arc<Missing>>,
}

// A path comes from users, so a long chain must not be dropped by recursion.
impl Drop for Missing {
    fn drop(&mut self) {
        while let Some(mut before) = self.before.take().and_then(Arc::into_inner) {
            self.before = before.before.take();
        }
    }
}

impl<'a> Node<'a> {
    pub(crate) fn new(document: &'a Document<'a>, at: u32, root: u32) -> Self {
        Self { document, at, root, missing: None }
    }

    /// This value as the start of paths, for an object inside an envelope or a list.
    #[must_use]
    pub fn as_root(&self) -> Self {
        Self { root: self.at, ..self.clone() }
    }

    /// The value under one key. Of a repeated key the last counts, as in the API server.
    #[must_use]
    pub fn get(&self, key: &str) -> Self {
        let mut found = None;
        for (at, token) in self.child_tokens(Kind::Object) {
            let is_it = if token.has_escape {
                self.key_of(&token) == key
            } else {
                self.document.has_plain_key(&token, key)
            };
            if is_it {
                found = Some(at);
            }
        }
        found.map_or_else(|| self.beyond(Step::Key(key.to_owned())), |at| self.moved(at))
    }

    /// The value under several keys, separated by dots: `at("spec.restart.id")`.
    #[must_use]
    pub fn at(&self, keys: &str) -> Self {
        // Keys are short, so this is quicker than `str::split`.
        let (mut node, mut start) = (self.clone(), 0);
        for key in keys.as_bytes().split(|byte| *byte == b'.') {
            node = node.get(keys.get(start..start + key.len()).unwrap_or_default());
            start += key.len() + 1;
        }
        node
    }

    /// The item at one position of a list.
    #[must_use]
    pub fn item(&self, index: usize) -> Self {
        let found = self.child_tokens(Kind::List).nth(index);
        found.map_or_else(|| self.beyond(Step::Index(index)), |(at, _)| self.moved(at))
    }

    /// The value at a path from here.
    #[must_use]
    pub fn follow(&self, path: &Path) -> Self {
        path.steps().iter().fold(self.clone(), |node, step| match step {
            Step::Key(key) => node.get(key),
            Step::Index(index) => node.item(*index),
        })
    }

    /// Where this is.
    pub fn path(&self) -> Path {
        let mut steps: Vec<Step> = self.missing().cloned().collect();
        let mut at = self.at;
        while at > self.root {
            let token = self.document.token(at);
            steps.push(match token.label_end {
                0 => Step::Index(token.label as usize),
                _ => Step::Key(self.key_of(&token).into_owned()),
            });
            at = token.parent;
        }
        steps.into_iter().rev().collect()
    }

    /// The value's JSON text as it stands in the document, and `null` where there is none.
    pub fn json(&self) -> &'a str {
        let token = self.document.token(self.at);
        if self.missing.is_none() { self.document.slice(token.start, token.end) } else { "null" }
    }

    /// The value's type.
    pub fn kind(&self) -> Kind {
        match self.document.token(self.at).first {
            _ if self.missing.is_some() => Kind::Absent,
            b'n' => Kind::Absent,
            b't' | b'f' => Kind::Bool,
            b'"' => Kind::String,
            b'[' => Kind::List,
            b'{' => Kind::Object,
            _ => Kind::Number,
        }
    }

    /// Whether there is a value other than null.
    pub fn exists(&self) -> bool {
        self.kind() != Kind::Absent
    }

    /// The string here. Any other value gives `None`; [`string`](Self::string) reports it instead.
    pub fn as_str(&self) -> Option<Cow<'a, str>> {
        (self.kind() == Kind::String).then(|| unquote(self.json()))
    }

    pub(crate) fn has_children(&self) -> bool {
        self.child_tokens(self.kind()).next().is_some()
    }

    /// The items of a list, and nothing for any other value.
    pub(crate) fn child_items(&self) -> Vec<Self> {
        self.child_tokens(Kind::List).map(|(at, _)| self.moved(at)).collect()
    }

    /// The entries of an object in text order, each key once, and nothing for any other value.
    pub(crate) fn child_entries(&self) -> Vec<(Cow<'a, str>, Self)> {
        let entries =
            self.child_tokens(Kind::Object).map(|(at, token)| (self.key_of(&token), self.moved(at)));
        let mut entries: Vec<_> = entries.collect();
        // The API server sorts keys, which shows cheaply that none repeats.
        if !entries.is_sorted_by(|(first, _), (second, _)| first < second) {
            let mut seen = HashSet::with_capacity(entries.len());
            entries.reverse();
            entries.retain(|(key, _)| seen.insert(key.clone()));
            entries.reverse();
        }
        entries
    }

    /// The value on the way here that could not be entered, and what it should have been.
    pub(crate) fn obstacle(&self) -> Option<(Self, Kind)> {
        let needed = match self.missing().last()? {
            Step::Key(_) => Kind::Object,
            Step::Index(_) => Kind::List,
        };
        let last = self.moved(self.at);
        (last.exists() && last.kind() != needed).then_some((last, needed))
    }

    /// Tells apart the roots that are alive at one time, without borrowing them.
    pub(crate) fn origin(&self) -> (usize, u32) {
        (std::ptr::from_ref(self.document).addr(), self.root)
    }

    /// The place one step on, where the caller knows that nothing is.
    pub(crate) fn beyond(&self, step: Step) -> Self {
        Self {
            missing: Some(Arc::new(Missing { step, before: self.missing.clone() })),
            ..self.moved(self.at)
        }
    }

    /// From the last step to the first.
    fn missing(&self) -> impl Iterator<Item = &Step> {
        std::iter::successors(self.missing.as_deref(), |missing| missing.before.as_deref())
            .map(|missing| &missing.step)
    }

    fn moved(&self, at: u32) -> Self {
        Self::new(self.document, at, self.root)
    }

    fn key_of(&self, token: &Token) -> Cow<'a, str> {
        match token.has_escape {
            true => unquote(self.document.slice(token.label, token.label_end)),
            false => Cow::Borrowed(self.document.slice(token.label + 1, token.label_end - 1)),
        }
    }

    fn child_tokens(&self, container: Kind) -> impl Iterator<Item = (u32, Token)> + use<'a> {
        let document = self.document;
        let end = if self.kind() == container { document.token(self.at).after } else { 0 };
        let mut next = self.at + 1;
        std::iter::from_fn(move || {
            let at = Some(next).filter(|at| *at < end)?;
            let token = document.token(at);
            next = token.after;
            Some((at, token))
        })
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Node({}: {:?})", self.path(), self.kind())
    }
}

/// Decodes a JSON string. One with half a surrogate pair has no Rust form, and stays as written.
fn unquote(quoted: &str) -> Cow<'_, str> {
    let inside = quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default();
    if inside.as_bytes().contains(&b'\\') {
        serde_json::from_str(quoted).map_or(Cow::Borrowed(inside), Cow::Owned)
    } else {
        Cow::Borrowed(inside)
    }
}
