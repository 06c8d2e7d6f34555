//! Finds what was going on during a stretch of moments.

use super::Moment;

#[derive(Default)]
pub struct Spans(Vec<Span>);

struct Span {
    from: Moment,
    until: Moment,
    /// The latest `until` of this and all earlier spans, which tells a search when to stop.
    reach: Moment,
    item: usize,
}

impl Spans {
    /// From first moment, last moment and item, in any order.
    pub fn new(mut spans: Vec<(Moment, Moment, usize)>) -> Self {
        spans.sort_unstable();
        let mut reach = 0;
        let span = |(from, until, item)| {
            reach = reach.max(until);
            Span { from, until, reach, item }
        };
        Self(spans.into_iter().map(span).collect())
    }

    /// The items that touch `from..=until`, latest first.
    pub fn during(&self, from: Moment, until: Moment) -> impl Iterator<Item = usize> {
        let begun = &self.0[..self.0.partition_point(|span| span.from <= until)];
        let near = begun.iter().rev().take_while(move |span| span.reach >= from);
        near.filter(move |span| span.until >= from).map(|span| span.item)
    }
}

/// One [`Spans`] for each key.
pub struct SpansBy<K>(std::collections::HashMap<K, Spans>);

impl<K: Eq + std::hash::Hash + Copy> SpansBy<K> {
    pub fn new(spans: impl Iterator<Item = (K, (Moment, Moment, usize))>) -> Self {
        Self(super::group(spans).into_iter().map(|(key, spans)| (key, Spans::new(spans))).collect())
    }

    pub fn during(&self, key: K, from: Moment, until: Moment) -> impl Iterator<Item = usize> {
        self.0.get(&key).into_iter().flat_map(move |spans| spans.during(from, until))
    }
}
