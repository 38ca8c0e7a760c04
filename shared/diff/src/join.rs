//! Pairing the items of two collections by key.

use std::collections::HashMap;

/// Pairs `old` and `new` by key, in linear time. Items that share a key pair in their order.
///
/// The result has the new items in their order, then the old ones that are gone.
pub fn join<T>(old: Vec<T>, new: Vec<T>, key: impl Fn(&T) -> &str) -> Vec<(Option<T>, Option<T>)> {
    let partners =
        partners(&old.iter().map(&key).collect::<Vec<_>>(), &new.iter().map(&key).collect::<Vec<_>>());
    let mut old: Vec<Option<T>> = old.into_iter().map(Some).collect();
    let mut take = |position: usize| old.get_mut(position)?.take();
    let mut pairs: Vec<_> = new
        .into_iter()
        .zip(partners)
        .map(|(item, partner)| (partner.and_then(&mut take), Some(item)))
        .collect();
    pairs.extend(old.into_iter().flatten().map(|gone| (Some(gone), None)));
    pairs
}

/// For each new key, the position of the old one that it pairs with.
pub(crate) fn partners(old: &[&str], new: &[&str]) -> Vec<Option<usize>> {
    if old == new {
        return (0..new.len()).map(Some).collect();
    }
    let mut waiting: HashMap<&str, Vec<usize>> = HashMap::with_capacity(old.len());
    for (position, key) in old.iter().enumerate().rev() {
        waiting.entry(key).or_default().push(position);
    }
    new.iter().map(|key| waiting.get_mut(key)?.pop()).collect()
}
