//! Finds what was going on during a stretch of moments.

use std::{collections::HashMap, hash::Hash};

use super::{Moment, group};

/// For each key, items that lasted from one moment to another.
pub struct SpansBy<K>(HashMap<K, Vec<Span>>);

struct Span {
    from: Moment,
    until: Moment,
    item: usize,
    /// The nearest earlier span that ends later. A search leaps over all between.
    outlasted_by: Option<usize>,
}

impl<K: Eq + Hash + Copy> SpansBy<K> {
    /// From key, first moment, last moment and item, in any order.
    pub fn new(spans: impl Iterator<Item = (K, (Moment, Moment, usize))>) -> Self {
        let index = |(key, mut unsorted): (K, Vec<(Moment, Moment, usize)>)| {
            unsorted.sort_unstable();
            let mut spans: Vec<Span> = Vec::new();
            for (from, until, item) in unsorted {
                let outlasted_by = last_reaching(&spans, spans.len(), until.saturating_add(1));
                spans.push(Span { from, until, item, outlasted_by });
            }
            (key, spans)
        };
        Self(group(spans).into_iter().map(index).collect())
    }

    /// The items that touch `from..=until`, latest first.
    pub fn during(&self, key: K, from: Moment, until: Moment) -> impl Iterator<Item = usize> {
        let spans = self.0.get(&key).map_or(&[][..], Vec::as_slice);
        let latest = last_reaching(spans, spans.partition_point(|span| span.from <= until), from);
        std::iter::successors(latest, move |found| last_reaching(spans, *found, from))
            .map(|found| spans[found].item)
    }
}

/// Of the first `count` spans, the last that lasts until this moment.
fn last_reaching(spans: &[Span], count: usize, moment: Moment) -> Option<usize> {
    let mut candidates = std::iter::successors(count.checked_sub(1), |span| spans[*span].outlasted_by);
    candidates.find(|span| spans[*span].until >= moment)
}
