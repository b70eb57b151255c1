//! The operands and the results of operations.

use smallvec::SmallVec;

use super::Scalar;

/// One lane of a result: `None` where the specification leaves it undefined.
pub type Lane = Option<u64>;
pub type Lanes = SmallVec<[Lane; 4]>;

/// The type of a scalar, a vector or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub scalar: Scalar,
    pub rows: u8,
    pub columns: u8,
}

impl Shape {
    /// A scalar is a vector of one lane.
    pub const fn vector(scalar: Scalar, rows: u8) -> Self {
        Self { scalar, rows, columns: 1 }
    }

    pub fn lanes(self) -> usize {
        usize::from(self.rows) * usize::from(self.columns)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    pub shape: Shape,
    pub lanes: &'a [u64],
}
