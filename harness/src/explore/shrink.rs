//! Cuts a failing day down until no step can go.

use std::collections::HashSet;

use wls_mock::Stage;

use super::generate::scene_of;
use crate::scenario::draft::{Draft, Line};

/// Up to this many steps, removing one at a time takes the fewest tries.
const FEW_STEPS: usize = 16;

/// Plainer ways to say nearly the same, as pattern and replacement.
const PLAINER: [(&str, &str); 5] = [
    (r"^network: \{ to: ([\w-]+),.*", "network: $1"),
    (r"^network: (dead|captive-portal|flapping|weak-mobile)$", "network: offline"),
    (r"^((save|read): .*), wait: false", "$1"),
    (r"^force-reload$", "reload"),
    (r"^kill$", "quit"),
];

struct Shrinker<F> {
    best: Draft,
    tried: HashSet<Draft>,
    still_fails: F,
}

/// `culprit` is the line at which the day failed, if one is known.
pub async fn shrink(
    day: &Draft,
    culprit: Option<usize>,
    still_fails: impl AsyncFnMut(&Draft) -> bool,
) -> Draft {
    let mut shrinker = Shrinker { best: bare(day, day.lines.iter()), tried: HashSet::new(), still_fails };
    for guess in culprit.map(|line| guesses(day, line)).unwrap_or_default() {
        if shrinker.adopt(guess).await {
            break;
        }
    }
    loop {
        let before = shrinker.best.clone();
        shrinker.remove_steps().await;
        shrinker.simplify().await;
        if shrinker.best == before {
            return before;
        }
    }
}

fn bare<'a>(day: &Draft, lines: impl Iterator<Item = &'a Line>) -> Draft {
    Draft { lines: lines.map(|line| Line { at: None, ..line.clone() }).collect(), ..day.clone() }
}

/// Most failures need only the scene in which they show, and few need what comes after it.
fn guesses(day: &Draft, culprit: usize) -> Vec<Draft> {
    let scene = scene_of(day, culprit);
    let alone = |end| {
        let mut alone = bare(day, day.lines[..scene.start.min(1)].iter().chain(&day.lines[scene.start..end]));
        alone.time = day.lines[scene.start].at.or(day.time);
        if alone.lines.iter().any(|line| line.text.starts_with("send") || line.text.starts_with("print")) {
            alone.stage = Some(Stage::Counted);
        }
        alone
    };
    vec![alone(culprit + 1), alone(scene.end), bare(day, day.lines[..scene.end].iter())]
}

impl<F: AsyncFnMut(&Draft) -> bool> Shrinker<F> {
    async fn adopt(&mut self, candidate: Draft) -> bool {
        let fails = candidate != self.best
            && self.tried.insert(candidate.clone())
            && (self.still_fails)(&candidate).await;
        if fails {
            self.best = candidate;
        }
        fails
    }

    async fn remove(&mut self, lines: std::ops::Range<usize>) -> bool {
        let mut candidate = self.best.clone();
        candidate.lines.drain(lines);
        self.adopt(candidate).await
    }

    /// Halves first, then ever smaller pieces, from the end.
    async fn remove_steps(&mut self) {
        let mut size = self.best.lines.len();
        while size > 1 {
            let left = self.best.lines.len();
            size = if left <= FEW_STEPS { 1 } else { size.min(left).div_ceil(2) };
            let mut end = self.best.lines.len();
            while end > 0 {
                // The first login stays as long as larger pieces go.
                let start = end.saturating_sub(size).max(usize::from(end > 1));
                self.remove(start..end).await;
                end = start;
            }
        }
        // Some steps can only go together, such as `kill`, `start` and the login.
        for size in [3, 2] {
            for start in (1..self.best.lines.len()).rev() {
                let opens = |line: &Line| {
                    crate::pattern!("^(kill|quit|close-tab|open-tab|notebook|logout)").is_match(&line.text)
                };
                if self.best.lines.get(start..start + size).is_some_and(|lines| opens(&lines[0])) {
                    self.remove(start..start + size).await;
                }
            }
        }
    }

    async fn simplify(&mut self) {
        let plain_start = Draft { lines: self.best.lines.clone(), ..Draft::default() };
        if !self.adopt(plain_start).await {
            self.adopt(Draft { previous_release: false, ..self.best.clone() }).await;
        }
        for (pattern, plainer) in PLAINER {
            let pattern = regex::Regex::new(pattern).expect("a valid pattern");
            for index in 0..self.best.lines.len() {
                let mut candidate = self.best.clone();
                let text = &mut candidate.lines[index].text;
                *text = pattern.replace(text, plainer).into_owned();
                self.adopt(candidate).await;
            }
        }
    }
}
