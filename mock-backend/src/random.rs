//! Randomness that depends only on a seed and on what it is for, on every platform and in every release.

use rand::{Rng, SeedableRng, rngs::ChaCha8Rng};

pub(crate) struct Dice(ChaCha8Rng);

/// Mixes `purpose` into `seed` with FNV-1a; the standard hasher may change between Rust releases.
pub(crate) fn derive(seed: u64, purpose: &[&str]) -> u64 {
    let bytes = purpose.iter().flat_map(|part| part.bytes().chain([0]));
    let bytes = seed.to_le_bytes().into_iter().chain(bytes);
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

impl Dice {
    pub fn new(seed: u64, purpose: &[&str]) -> Self {
        Self(ChaCha8Rng::seed_from_u64(derive(seed, purpose)))
    }

    /// From 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.0.next_u64() % limit
    }

    pub fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len() as u64) as usize]
    }
}
