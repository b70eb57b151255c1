//! The terms in which each instruction set says what one lane computes.

use super::{Lane, Scalar};
use crate::grammar::FPRoundingMode;

/// One lane's computation, in the most convenient terms. Operands that an operation lacks are zero.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    /// On zero-extended integers and booleans; the result wraps.
    Unsigned(fn(u64, u64, u64) -> u64),
    /// On sign-extended integers; the result wraps.
    Signed(fn(i64, i64, i64) -> i64),
    /// In double precision, then rounded. For the basic operations that equals rounding once.
    Real(fn(f64, f64) -> f64),
    Unary(fn(f64) -> f64),
    /// As `Real`, but a NaN stands for an undefined result.
    Partial(fn(f64, f64) -> f64),
    Test(fn(f64, f64) -> bool),
    Bits(fn(Types, [u64; 4]) -> Lane),
}

#[derive(Clone, Copy)]
pub(super) struct Types {
    pub result: Scalar,
    pub first: Scalar,
    pub last: Scalar,
    pub is_vector: bool,
    pub saturated: bool,
    pub rounding: Option<u8>,
}

impl Types {
    pub fn rounding(self) -> Option<FPRoundingMode> {
        self.rounding.map(|mode| FPRoundingMode(mode.into()))
    }

    /// The values of float operands.
    pub fn reals(self, lanes: [u64; 4]) -> [f64; 3] {
        [self.first.real(lanes[0]), self.first.real(lanes[1]), self.first.real(lanes[2])]
    }

    /// The values of integer operands, with room for any sum or product of two.
    pub fn wide(self, lanes: [u64; 4], signed: bool) -> [i128; 3] {
        [lanes[0], lanes[1], lanes[2]].map(|lane| if signed { self.first.signed(lane).into() } else { lane.into() })
    }
}
