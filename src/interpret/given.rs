//! One input that was found elsewhere, for `check` to try in place of those that it generates.

use super::generate::{Style, generate};
use super::interface::Interface;
use super::memory::Object;
use super::program::Key;
use crate::eval::Scalar;

/// What it does not mention is zero.
#[derive(Clone, Debug, Default)]
pub struct GivenInput {
    pub numbers: Vec<GivenNumber>,
    /// Buffers, each with the one whose memory it is bound to.
    pub aliases: Vec<(Key, Key)>,
}

/// A number in a buffer, or in every invocation's input.
#[derive(Clone, Debug)]
pub struct GivenNumber {
    pub key: Key,
    pub offset: u64,
    pub scalar: Scalar,
    pub bits: u64,
}

impl GivenInput {
    /// What the interface has no place for is left out.
    pub(super) fn objects(&self, interface: &Interface<'_>) -> Vec<Object> {
        let mut objects = generate(interface, &[], Style::Zero, 0);
        let span = |key: &Key| interface.find(key).map_or(0..0, |resource| resource.objects.clone());
        for number in &self.numbers {
            let end = number.offset.saturating_add(number.scalar.bits().div_ceil(8).into());
            for object in objects[span(&number.key)].iter_mut().filter(|object| end <= object.bytes.len() as u64) {
                object.bytes.write(number.offset as usize, number.scalar, Some(number.bits));
            }
        }
        for (key, other) in &self.aliases {
            objects[span(key)].iter_mut().for_each(|object| object.alias = span(other).next());
        }
        objects
    }
}
