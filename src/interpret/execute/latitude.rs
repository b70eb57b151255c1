//! Float arithmetic that uses, at random, the latitude that the module gives it.
//!
//! When two modules disagree, the first is run again in this way. An output that then moves or becomes undefined
//! is one whose exact bits the module never promised.

use crate::eval::{Lane, Scalar};
use crate::grammar::FPFastMathMode as Fast;
use crate::interpret::random::Random;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Latitude(u8);

impl Latitude {
    pub const NONE: Self = Self(0);
    /// The last bits may differ.
    pub const ROUNDING: Self = Self(1);
    /// Steps may be reordered, so very large or small numbers may overflow or vanish on the way.
    const REORDERING: Self = Self(2);
    const NO_NAN: Self = Self(4);
    const NO_INFINITY: Self = Self(8);
    pub const ANY_ZERO: Self = Self(16);
    pub const ARITHMETIC: Self = Self::ROUNDING.with(Self::REORDERING);
    pub const ALL: Self = Self(31);

    pub fn from_fast_math(mask: u32) -> Self {
        let grants = [
            (Fast::NotNaN, Self::NO_NAN),
            (Fast::NotInf, Self::NO_INFINITY),
            (Fast::NSZ, Self::ANY_ZERO),
            (Fast::AllowRecip, Self::ARITHMETIC),
            (Fast::AllowContract, Self::ARITHMETIC),
            (Fast::AllowReassoc, Self::ARITHMETIC),
            (Fast::Fast, Self::ALL),
        ];
        grants.into_iter().filter(|(bit, _)| mask & bit.0 != 0).fold(Self::NONE, |all, (_, grant)| all.with(grant))
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn only(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// One of the values that an operand or a result might have had.
    pub(super) fn shake(self, scalar: Scalar, lane: Lane, random: &mut Random) -> Lane {
        if !scalar.is_float() {
            return lane;
        }
        let (mut lane, mut dice) = (lane?, random.bits());
        let mut roll = |sides: u64| (dice % sides, dice /= sides).0;
        let magnitude = scalar.real(lane).abs();
        if !magnitude.is_finite() {
            return (!self.has(if magnitude.is_nan() { Self::NO_NAN } else { Self::NO_INFINITY })).then_some(lane);
        }
        if self.has(Self::REORDERING) {
            // Within this range no product or quotient of two numbers leaves the type's. Half has no room to spare.
            let (least, most) = match scalar {
                Scalar::F16 => (libm::exp2(-14.0), f64::MAX),
                Scalar::F64 => (1e-150, 1e150),
                _ => (1e-18, 1e18),
            };
            if magnitude > most {
                return None;
            }
            if magnitude < least && roll(2) == 0 {
                lane &= scalar.sign_bit();
            }
        }
        let steps = lane & !scalar.sign_bit();
        if steps == 0 && self.has(Self::ANY_ZERO) {
            lane = roll(2) * scalar.sign_bit();
        } else if self.has(Self::ROUNDING) && steps != 0 {
            let moved = (steps + roll(5)).saturating_sub(2);
            lane = lane - steps + Some(moved).filter(|&moved| moved < scalar.infinity())?;
        }
        Some(lane)
    }
}
