//! Puts first the days that are likely to show a known fault. Which day shows it does not depend on the
//! order, so this only spares playing the others.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use wls_harness::explore::scene_of;
use wls_harness::scenario::Scenario;
use wls_harness::scenario::draft::Draft;

type Traits = BTreeSet<String>;

/// The numbers of the days, by how much of one of the scenarios their best scene has. Rare traits weigh most.
pub fn order(numbers: RangeInclusive<u64>, day: impl Fn(u64) -> Draft, scenarios: &[Scenario]) -> Vec<u64> {
    let mut order: Vec<_> = numbers.collect();
    if scenarios.is_empty() {
        return order;
    }
    let scenes: BTreeMap<_, _> = order.iter().map(|number| (*number, scenes(&day(*number)))).collect();
    let mut counts = BTreeMap::<&str, f64>::new();
    scenes.values().flatten().flatten().for_each(|it| *counts.entry(it).or_default() += 1.0);
    let total = scenes.values().flatten().count() as f64;
    let wanted: Vec<_> = scenarios.iter().map(|it| traits(it.steps.iter().map(|line| &*line.text))).collect();
    let score = |scene: &Traits| {
        let shared =
            |wanted: &Traits| scene.intersection(wanted).map(|it| (total / counts[&**it]).ln()).sum::<f64>();
        wanted.iter().map(shared).fold(0.0, f64::max)
    };
    order.sort_by_cached_key(|day| {
        std::cmp::Reverse(scenes[day].iter().map(|it| (100.0 * score(it)) as u64).max())
    });
    order
}

fn scenes(day: &Draft) -> Vec<Traits> {
    let starts = (0..day.lines.len()).filter(|line| day.lines[*line].at.is_some());
    starts.map(|line| traits(day.lines[scene_of(day, line)].iter().map(|line| &*line.text))).collect()
}

/// Each word with its kind of step, and each two kinds of step in their order.
fn traits<'a>(steps: impl Iterator<Item = &'a str>) -> Traits {
    let (mut traits, mut earlier) = (Traits::new(), BTreeSet::new());
    for step in steps.filter(|step| !step.starts_with("expect") && !step.starts_with("snapshot")) {
        let mut words = step.split([' ', ':', ',', '{', '}', '"']).filter(|word| !word.is_empty());
        let kind = words.next().unwrap_or_default();
        traits.extend(words.chain([""]).map(|word| format!("{kind} {word}")));
        traits.extend(earlier.iter().map(|before| format!("{before}, then {kind}")));
        earlier.extend((kind != "login" || !earlier.is_empty()).then_some(kind));
    }
    traits
}
