//! The other objects that a rule may read: those that will stand beside an object after the change.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use lockstep_rules::Lookup;

use super::identity::Identity;
use super::input::{Object, group};
use super::pairing::Pair;

type Shelf<'a> = (&'a str, &'a str, Option<&'a str>);

pub(super) struct Neighbours<'a> {
    /// By group, kind and namespace.
    shelves: HashMap<Shelf<'a>, Vec<Pair<'a>>>,
    /// Folders that are each a cluster of their own, since they hold objects of one name.
    clusters: HashSet<PathBuf>,
}

impl<'a> Neighbours<'a> {
    /// With `keeps_old`, an object that only the old side has is still there afterwards.
    pub(super) fn new(pairs: &[Pair<'a>], keeps_old: bool) -> Self {
        let mut neighbours = Self { shelves: HashMap::new(), clusters: HashSet::new() };
        let mut seen = HashMap::new();
        for pair in pairs {
            let Some(object) = pair.new.or(pair.old.filter(|_| keeps_old)) else { continue };
            neighbours.shelves.entry((object.group(), &object.kind, pair.namespace)).or_default().push(*pair);
            let twin = seen.insert(Identity::of(object, pair.namespace), object);
            neighbours.clusters.extend(twin.and_then(|twin| fork(twin, object)).into_iter().flatten());
        }
        neighbours
    }

    /// What the lookups find for `subject`, without the subject itself.
    pub(super) fn find(
        &self,
        lookups: &[Lookup],
        subject: &Object,
        namespace: Option<&str>,
    ) -> Vec<Pair<'a>> {
        let mut found = Vec::new();
        let mut taken = HashSet::from([std::ptr::from_ref(subject)]);
        for lookup in lookups {
            let shelf = self.shelves.get(&(group(&lookup.api_version), lookup.kind.as_str(), namespace));
            for pair in shelf.into_iter().flatten() {
                let Some(object) = pair.new.or(pair.old) else { continue };
                let is_named = lookup.name.as_ref().is_none_or(|name| *name == object.name);
                if is_named && !self.are_apart(subject, object) && taken.insert(std::ptr::from_ref(object)) {
                    found.push(*pair);
                }
            }
        }
        found
    }

    fn are_apart(&self, one: &Object, other: &Object) -> bool {
        !self.clusters.is_empty()
            && fork(one, other).is_some_and(|ways| ways.iter().all(|way| self.clusters.contains(way)))
    }
}

/// The two paths, each cut after the first part in which they differ.
fn fork(one: &Object, other: &Object) -> Option<[PathBuf; 2]> {
    let keys: [&Path; 2] = [&one.file.key, &other.file.key];
    let shared = one.file.key.iter().zip(&other.file.key).position(|(a, b)| a != b)?;
    Some(keys.map(|key| key.iter().take(shared + 1).collect()))
}
