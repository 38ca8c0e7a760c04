//! Finds each new object's old self.
//!
//! A repository often holds one name several times, once for each cluster. Those are told apart by
//! where their files lie. A wrong guess would report a change that nobody made, so a doubt is an error.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::path::Path;

use super::identity::{Identity, same_data, title};
use super::input::Object;
use super::problem::{Problem, Problems};

/// The most pairs of one name that are scored against each other.
const MAX_SCORED: usize = 1 << 20;

/// One object before and after. At least one side is there.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub old: Option<&'a Object>,
    pub new: Option<&'a Object>,
    pub namespace: Option<&'a str>,
}

/// Objects that may be each other's old and new selves, and have no partner yet.
#[derive(Default)]
struct Candidates<'a> {
    old: Vec<&'a Object>,
    new: Vec<&'a Object>,
}

pub(super) struct Pairing<'a> {
    /// The namespace of objects that name none.
    default: Option<&'a str>,
    /// Whether the old side is one cluster, in which a name exists once.
    is_live: bool,
    pairs: Vec<Pair<'a>>,
    problems: Vec<Problem>,
}

impl<'a> Pairing<'a> {
    pub(super) fn new(default: Option<&'a str>, is_live: bool) -> Self {
        Self { default, is_live, pairs: Vec::new(), problems: Vec::new() }
    }

    pub(super) fn run(mut self, old: &'a [Object], new: &'a [Object]) -> Result<Vec<Pair<'a>>, Problems> {
        // A dump names every namespace that there is.
        let old_default = self.default.filter(|_| !self.is_live);
        let mut by_identity: BTreeMap<_, Candidates<'a>> = BTreeMap::new();
        old.iter().for_each(|object| {
            by_identity.entry(Identity::of(object, old_default)).or_default().old.push(object)
        });
        new.iter().for_each(|object| {
            by_identity.entry(Identity::of(object, self.default)).or_default().new.push(object)
        });

        let mut by_name: BTreeMap<_, Candidates<'a>> = BTreeMap::new();
        for (identity, mut twins) in by_identity {
            self.settle(&mut twins);
            if !twins.old.is_empty() || !twins.new.is_empty() {
                let left = by_name.entry(Identity { namespace: None, ..identity }).or_default();
                left.old.append(&mut twins.old);
                left.new.append(&mut twins.new);
            }
        }
        for mut left in by_name.into_values() {
            self.across_namespaces(&mut left, old_default);
            left.old.into_iter().for_each(|old| self.push(Some(old), None));
            left.new.into_iter().for_each(|new| self.push(None, Some(new)));
        }
        Problems::check(self.problems).map(|()| self.pairs)
    }

    fn push(&mut self, old: Option<&'a Object>, new: Option<&'a Object>) {
        let written =
            [new, old].into_iter().flatten().find(|object| object.namespace.is_some()).or(new).or(old);
        let namespace = written.and_then(|object| Identity::of(object, self.default).namespace);
        self.pairs.push(Pair { old, new, namespace });
    }

    /// Pairs objects of one identity, from the surest sign to the weakest.
    fn settle(&mut self, twins: &mut Candidates<'a>) {
        if twins.old.len() + twins.new.len() > 1 && (twins.old.len(), twins.new.len()) != (1, 1) {
            self.drop_repeats(twins);
            let stored =
                twins.old.first().copied().filter(|_| self.is_live && twins.new.len() > twins.old.len());
            if let Some(stored) = stored {
                twins.old = vec![stored];
                return self.refuse(twins, "plan the manifests of one cluster at a time");
            }
            self.by_key(twins, |object| object.file.key.as_path());
            self.by_key(twins, folder);
            self.by_score(twins, |old, new| {
                let parts = folder(old).iter().filter(|part| folder(new).iter().any(|other| other == *part));
                parts.count() * 2 + usize::from(old.file.key.file_name() == new.file.key.file_name())
            });
            self.by_equal_data(twins);
        }
        self.by_key(twins, |_| ());
        self.refuse(
            twins,
            "move the files in one change and edit them in another, or plan each folder by itself",
        );
    }

    /// Charts do print an object twice. That is harmless only if both are alike, or nothing changed.
    fn drop_repeats(&mut self, twins: &mut Candidates<'a>) {
        let texts = |side: &[&'a Object]| {
            side.iter().map(|object| (object.file.key.as_path(), object.manifest.json())).collect::<Vec<_>>()
        };
        let is_unchanged = texts(&twins.old) == texts(&twins.new);
        for (side, is_new) in [(&mut twins.old, false), (&mut twins.new, true)] {
            // The last one is what an apply leaves behind.
            side.reverse();
            side.dedup_by(|earlier, later| {
                let is_repeat = earlier.file.key == later.file.key;
                if is_repeat && is_new && !is_unchanged && !later.is_generated && !same_data(earlier, later) {
                    let cause =
                        format!("{} is defined twice, here and at {}", describe(later), earlier.place());
                    self.problems.push(later.problem(&Default::default(), cause));
                }
                is_repeat && !(later.is_generated && !same_data(earlier, later))
            });
            side.reverse();
        }
    }

    /// Pairs those that are alone with their key on both sides.
    fn by_key<K: Eq + Hash>(&mut self, twins: &mut Candidates<'a>, key: impl Fn(&'a Object) -> K) {
        let mut sharing: HashMap<K, (Vec<usize>, Vec<usize>)> = HashMap::new();
        twins.old.iter().enumerate().for_each(|(at, old)| sharing.entry(key(old)).or_default().0.push(at));
        twins.new.iter().enumerate().for_each(|(at, new)| sharing.entry(key(new)).or_default().1.push(at));
        let alone = sharing.into_values().filter_map(|(old, new)| match (&old[..], &new[..]) {
            ([old], [new]) => Some((*old, *new)),
            _ => None,
        });
        self.take(twins, alone.collect());
    }

    /// Pairs those that are each other's one best match.
    fn by_score(&mut self, twins: &mut Candidates<'a>, score: impl Fn(&Object, &Object) -> usize) {
        if twins.old.len() * twins.new.len() > MAX_SCORED {
            return;
        }
        let mutual = twins.old.iter().enumerate().filter_map(|(at, old)| {
            let partner = sole_best(&twins.new, |new| score(old, new))?;
            let new = twins.new.get(partner)?;
            (sole_best(&twins.old, |old| score(old, new)) == Some(at)).then_some((at, partner))
        });
        let mutual = mutual.collect();
        self.take(twins, mutual);
    }

    fn by_equal_data(&mut self, twins: &mut Candidates<'a>) {
        let by_text_alone = twins.old.len() * twins.new.len() > MAX_SCORED.isqrt();
        let mut free: HashMap<&str, Vec<usize>> = HashMap::new();
        let key = |object: &'a Object| if by_text_alone { object.manifest.json() } else { "" };
        twins.old.iter().enumerate().for_each(|(at, old)| free.entry(key(old)).or_default().push(at));
        let equal = twins.new.iter().enumerate().filter_map(|(at, new)| {
            let free = free.get_mut(key(new))?;
            let found =
                free.iter().position(|old| twins.old.get(*old).is_some_and(|old| same_data(old, new)))?;
            Some((free.swap_remove(found), at))
        });
        let equal = equal.collect();
        self.take(twins, equal);
    }

    /// An object that names no namespace goes where it is applied, which may be where its namesake is.
    fn across_namespaces(&mut self, left: &mut Candidates<'a>, old_default: Option<&'a str>) {
        for (lacking_is_old, default) in [(true, old_default), (false, self.default)] {
            let (side, other) =
                if lacking_is_old { (&mut left.old, &mut left.new) } else { (&mut left.new, &mut left.old) };
            let lacking: Vec<_> =
                side.extract_if(.., |object| object.namespace.is_none() && default.is_none()).collect();
            if lacking.is_empty() {
                continue;
            }
            let other = std::mem::take(other);
            let (old, new) = if lacking_is_old { (lacking, other) } else { (other, lacking) };
            let mut twins = Candidates { old, new };
            if !self.is_live {
                self.by_key(&mut twins, |object| object.file.key.as_path());
            }
            self.by_key(&mut twins, |_| ());
            self.refuse(&mut twins, "name the namespace with --namespace, and plan one cluster at a time");
            left.old.append(&mut twins.old);
            left.new.append(&mut twins.new);
        }
    }

    fn take(&mut self, twins: &mut Candidates<'a>, partners: Vec<(usize, usize)>) {
        let slots = |side: &mut Vec<&'a Object>| side.drain(..).map(Some).collect::<Vec<_>>();
        let (mut old, mut new) = (slots(&mut twins.old), slots(&mut twins.new));
        for (before, after) in partners {
            self.push(old.get_mut(before).and_then(Option::take), new.get_mut(after).and_then(Option::take));
        }
        twins.old.extend(old.into_iter().flatten());
        twins.new.extend(new.into_iter().flatten());
    }

    /// Reports what is left on both sides. Objects with generated names replace nothing, so need no partner.
    fn refuse(&mut self, twins: &mut Candidates<'a>, advice: &str) {
        let Some(first) = twins.new.first().filter(|first| !twins.old.is_empty() && !first.is_generated)
        else {
            return;
        };
        let places = |side: &[&Object]| super::words::list(side.iter().map(|object| object.place()));
        let (before, after) = (places(&twins.old), places(&twins.new));
        let cause = format!(
            "cannot tell which {} is which: before at {before}, now at {after}; {advice}",
            describe(first)
        );
        self.problems.push(first.problem(&Default::default(), cause));
        *twins = Candidates::default();
    }
}

fn folder(object: &Object) -> &Path {
    object.file.key.parent().unwrap_or(Path::new(""))
}

fn describe(object: &Object) -> String {
    title(&object.kind, object.namespace.as_deref(), &object.name)
}

/// The position of the one object with the highest score, if that is above zero.
fn sole_best(objects: &[&Object], score: impl Fn(&Object) -> usize) -> Option<usize> {
    let mut best = (0, None);
    for (at, object) in objects.iter().enumerate() {
        match score(object) {
            score if score > best.0 => best = (score, Some(at)),
            score if score == best.0 => best.1 = None,
            _ => {}
        }
    }
    best.1
}
