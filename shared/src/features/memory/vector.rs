//! An embedding in its two stored forms. Postgres makes a shortlist by the sketch, which is small
//! enough to scan, and the worker then ranks that list by the vector.

use std::sync::LazyLock;

use sha2::{Digest, Sha256};

const SKETCH_BITS: usize = 1024;
const MOST_DIMENSIONS: usize = 16_384;
const ROTATIONS: usize = 3;

/// Fixed random signs. Stored sketches depend on them, so they must never change.
static SIGNS: LazyLock<Vec<bool>> = LazyLock::new(|| {
    let bytes = (0..u32::MAX).flat_map(|block| Sha256::digest(block.to_be_bytes()));
    bytes.map(|byte| byte & 1 == 1).take(ROTATIONS * MOST_DIMENSIONS).collect()
});

/// A direction, in one signed byte for each dimension.
#[derive(Clone, Debug)]
pub struct Vector(Vec<u8>);

impl Vector {
    /// `None` if the numbers give no direction, or are too many.
    pub fn new(numbers: &[f32]) -> Option<Self> {
        let largest = numbers.iter().fold(0.0, |largest: f32, number| largest.max(number.abs()));
        let is_usable = largest > 0.0
            && numbers.len() <= MOST_DIMENSIONS
            && numbers.iter().all(|number| number.is_finite());
        let byte = |number: &f32| ((number / largest * 127.0).round() as i8).cast_unsigned();
        is_usable.then(|| Self(numbers.iter().map(byte).collect()))
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The cosine with a stored vector, if that has as many dimensions.
    pub(super) fn similarity(&self, stored: &[u8]) -> Option<f64> {
        let (mut product, mut own, mut other) = (0, 0, 0);
        for (a, b) in self.0.iter().zip(stored) {
            let (a, b) = (i32::from(a.cast_signed()), i32::from(b.cast_signed()));
            (product, own, other) = (product + a * b, own + a * a, other + b * b);
        }
        let lengths = (f64::from(own) * f64::from(other)).sqrt();
        (self.0.len() == stored.len()).then(|| f64::from(product) / lengths)
    }

    /// The signs of the vector after a fixed random rotation. The share of bits in which two
    /// sketches differ estimates their vectors' angle, whatever the model's dimensions (SimHash).
    pub(super) fn sketch(&self) -> Vec<u8> {
        let mut numbers = Vec::from_iter(self.0.iter().map(|byte| f32::from(byte.cast_signed())));
        numbers.resize(numbers.len().next_power_of_two().max(SKETCH_BITS), 0.0);
        for signs in SIGNS.chunks(MOST_DIMENSIONS) {
            for (number, _) in numbers.iter_mut().zip(signs).filter(|(_, flips)| **flips) {
                *number = -*number;
            }
            hadamard(&mut numbers);
        }
        let byte = |eight: &[f32]| eight.iter().fold(0, |byte, n| byte << 1 | u8::from(*n > 0.0));
        numbers[..SKETCH_BITS].chunks(8).map(byte).collect()
    }
}

/// The Walsh-Hadamard transform, a rotation that mixes every dimension into every other.
fn hadamard(numbers: &mut [f32]) {
    for level in 0..numbers.len().ilog2() {
        for block in numbers.chunks_mut(2 << level) {
            let (left, right) = block.split_at_mut(1 << level);
            left.iter_mut().zip(right).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn sketches_differ_as_their_vectors_do_in_any_number_of_dimensions() {
        let mut random = StdRng::seed_from_u64(1);
        for dimensions in [64, 384, 1536, 3072] {
            for noise in [0.2, 1.0, 5.0] {
                let mut draw = || random.random_range(-1.0..1.0_f32);
                let a = Vec::from_iter((0..dimensions).map(|_| draw()));
                let b = Vec::from_iter(a.iter().map(|number| number + noise * draw()));
                let (a, b) = (Vector::new(&a).unwrap(), Vector::new(&b).unwrap());

                let pairs = a.sketch().into_iter().zip(b.sketch());
                let differing: u32 = pairs.map(|(a, b)| (a ^ b).count_ones()).sum();
                let angle = a.similarity(b.bytes()).unwrap().acos() / std::f64::consts::PI;
                assert!((f64::from(differing) / 1024.0 - angle).abs() < 0.05, "{dimensions}");
            }
        }
    }

    #[test]
    fn what_has_no_direction_is_no_vector_and_other_dimensions_are_not_compared() {
        for numbers in [&[][..], &[0.0, 0.0], &[1.0, f32::NAN], &[f32::INFINITY]] {
            assert!(Vector::new(numbers).is_none());
        }
        assert_eq!(Vector::new(&[1.0, 0.0]).unwrap().similarity(&[127]), None);
    }
}
