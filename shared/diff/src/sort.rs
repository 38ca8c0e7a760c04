//! One sort for every item type.

use std::cmp::Ordering;

/// A stable sort whose code is shared by all callers.
///
/// The standard library's is compiled anew for each item type and comparison, at about 4 KB of wasm each.
pub fn sort_by<T>(items: &mut Vec<T>, compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() < 2 {
        return;
    }
    let order = order(items.len(), &|a, b| {
        items.get(a).zip(items.get(b)).map_or(Ordering::Equal, |(a, b)| compare(a, b))
    });
    let mut unsorted: Vec<Option<T>> = items.drain(..).map(Some).collect();
    items.extend(order.into_iter().filter_map(|position| unsorted.get_mut(position)?.take()));
}

#[inline(never)]
fn order(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    // Merges ever longer runs. Even one copy of the library's sort would be 9 KB.
    let mut positions: Vec<usize> = (0..length).collect();
    let mut run = 1;
    while run < length {
        let mut merged = Vec::with_capacity(length);
        for both in positions.chunks(2 * run) {
            let (mut left, mut right) = both.split_at(run.min(both.len()));
            while let (Some(a), Some(b)) = (left.first(), right.first()) {
                let first = if compare(*a, *b).is_le() { &mut left } else { &mut right };
                merged.extend(first.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        (positions, run) = (merged, 2 * run);
    }
    positions
}
