//! What is known of the elements of a matrix, and so what a product with it costs once zeros and ones have folded.

use crate::analysis::cost::Cost;
use crate::grammar::Op;
use crate::ir::{Edit, Flags, Id, Module};
use crate::rules::{Origin, real_value, step};

const SIDE: u32 = 4;
/// How many instructions one element is followed through.
const MAX_STEPS: usize = 32;
/// How many products are looked through.
const MAX_DEPTH: u32 = 3;

/// An element of a matrix, of a vector as its only column, or of a scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub of: Id,
    pub column: u32,
    pub row: u32,
}

impl Element {
    /// Where it comes from, through the instructions that only move it.
    pub fn source(self, m: &Module) -> Self {
        std::iter::successors(Some(self), |element| element.step(m)).take(MAX_STEPS).last().unwrap_or(self)
    }

    fn step(self, m: &Module) -> Option<Self> {
        let Self { of: id, column, row } = self;
        let (first, at) = (m.arg(id, 0), |of, column, row| Some(Self { of, column, row }));
        let (is_matrix, indices) = (m.op(m.ty(id)) == Op::TypeMatrix, m.operand_count(id).saturating_sub(1));
        if m.has(id, Flags::OPAQUE) || !m.allows(id, Edit::Replace) {
            return None;
        }
        match m.op(id) {
            Op::CopyObject => at(first, column, row),
            Op::Transpose => at(first, row, column),
            Op::CompositeConstruct | Op::ConstantComposite if is_matrix => at(m.arg(id, column as usize), 0, row),
            Op::ConstantComposite if m.shape(m.ty(id)).is_some() => at(m.arg(id, row as usize), 0, 0),
            Op::CompositeInsert if is_matrix => match (m.insert_index(id) == column, indices) {
                (true, 2) => at(first, 0, row),
                (true, _) if m.lit(id, 3) == row => at(first, 0, 0),
                _ => at(m.inserted_into(id), column, row),
            },
            Op::CompositeExtract => match (m.op(m.ty(first)), indices) {
                (Op::TypeMatrix, 1) => at(first, m.extract_index(id), row),
                (Op::TypeMatrix, _) => at(first, m.extract_index(id), m.lit(id, 2)),
                (Op::TypeVector, _) => at(first, 0, m.extract_index(id)),
                _ => None,
            },
            _ if m.op(m.ty(id)) == Op::TypeVector => match step(m, id, row)? {
                Origin::Scalar(scalar) => at(scalar, 0, 0),
                Origin::Lane(vector, lane) => at(vector, 0, lane),
                Origin::Undefined => None,
            },
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Zero,
    /// Of either sign.
    One,
    Unknown,
}

/// The rows and the columns of a matrix, or of a vector as one column.
pub fn size_of(m: &Module, id: Id) -> (u32, u32) {
    let ty = m.ty(id);
    if m.op(ty) == Op::TypeMatrix {
        (m.element_count(m.inner_type(ty)), m.element_count(ty))
    } else {
        (m.element_count(ty), 1)
    }
}

/// Past its size, all is zero.
#[derive(Clone, Copy)]
pub struct Pattern {
    /// By row, then by column.
    entries: [[Entry; SIDE as usize]; SIDE as usize],
}

impl Pattern {
    fn new(mut entry: impl FnMut(u32, u32) -> Entry) -> Self {
        Self { entries: std::array::from_fn(|row| std::array::from_fn(|column| entry(row as u32, column as u32))) }
    }

    fn at(&self, row: u32, column: u32) -> Entry {
        self.entries[row as usize][column as usize]
    }

    /// The vector that picks this column out of a matrix.
    pub fn axis(index: u32) -> Self {
        Self::new(|row, column| if (row, column) == (index, 0) { Entry::One } else { Entry::Zero })
    }

    pub fn of(m: &Module, id: Id) -> Self {
        Self::to_depth(m, id, MAX_DEPTH)
    }

    fn to_depth(m: &Module, id: Id, depth: u32) -> Self {
        if m.op(id) == Op::MatrixTimesMatrix && depth > 0 {
            let [left, right] = [0, 1].map(|index| Self::to_depth(m, m.arg(id, index), depth - 1));
            return left.times(&right).0;
        }
        let (rows, columns) = size_of(m, id);
        Self::new(|row, column| {
            if row >= rows || column >= columns {
                return Entry::Zero;
            }
            let source = Element { of: id, column, row }.source(m).of;
            match real_value(m, source).map(f64::abs) {
                Some(1.0) => Entry::One,
                Some(0.0) => Entry::Zero,
                _ => Entry::Unknown,
            }
        })
    }

    pub fn transposed_if(self, is_transposed: bool) -> Self {
        if is_transposed { Self::new(|row, column| self.at(column, row)) } else { self }
    }

    /// Its leading part.
    pub fn cut(self, rows: u32, columns: u32) -> Self {
        Self::new(|row, column| if row < rows && column < columns { self.at(row, column) } else { Entry::Zero })
    }

    pub fn times(&self, other: &Self) -> (Self, Cost) {
        let mut total = 0;
        let product = Self::new(|row, column| {
            let pairs = (0..SIDE).map(|inner| [self.at(row, inner), other.at(inner, column)]);
            let terms = pairs.filter(|pair| !pair.contains(&Entry::Zero));
            let count = terms.clone().count() as Cost;
            // Each term is one fused operation, but a term that needs no product can start the sum for nothing.
            total += count - Cost::from(terms.clone().any(|pair| pair.contains(&Entry::One)));
            match count {
                0 => Entry::Zero,
                1 if terms.flatten().all(|entry| entry == Entry::One) => Entry::One,
                _ => Entry::Unknown,
            }
        });
        (product, total)
    }
}
