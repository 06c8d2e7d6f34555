//! Chance that is the same on every machine.

use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

/// Uses only the generator's raw words, as the library's ranges may change between releases.
pub struct Dice(ChaCha8Rng);

impl Dice {
    /// Each day has a stream of its own, so that it does not depend on the days before it.
    pub fn new(seed: u64, day: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(day);
        Self(generator)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Between one and `most` of the choices.
    pub fn some_of<T: Clone>(&mut self, choices: &[T], most: usize) -> Vec<T> {
        (0..=self.below(most)).map(|_| self.pick(choices)).collect()
    }
}
