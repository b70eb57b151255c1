//! Products of vectors and matrices, and geometry. The device chooses the order of their steps, so they have formulas
//! only over the reals.

use super::floats::Floats;
use super::values::Number;
use crate::eval::{Code, Scalar};
use crate::grammar::{GlslOp as G, Op};
use crate::prove::smt::{Function, Term};

/// Arithmetic in which a result is undefined if an operand is.
#[derive(Clone, Copy)]
pub struct Algebra<'t> {
    pub floats: Floats<'t>,
    pub scalar: Scalar,
}

impl Algebra<'_> {
    /// `rows` is that of the first operand.
    pub fn formula(self, code: Code, rows: usize, operands: &[&[Number]]) -> Option<Vec<Number>> {
        Some(match (code, operands) {
            (Code::Core(Op::Dot), &[a, b]) => vec![self.dot(a, b)],
            (Code::Core(Op::VectorTimesMatrix), &[a, b]) => b.chunks(rows).map(|column| self.dot(a, column)).collect(),
            (Code::Core(Op::MatrixTimesVector | Op::MatrixTimesMatrix), &[a, b]) => {
                let (by_rows, inner) = (transposed(a, rows), a.len() / rows);
                b.chunks(inner).flat_map(|column| by_rows.chunks(inner).map(|row| self.dot(row, column))).collect()
            }
            (Code::Core(Op::OuterProduct), &[a, b]) => b.iter().flat_map(|&factor| self.scaled(a, factor)).collect(),
            _ if self.floats.is_real() => return self.geometry(code, operands),
            _ => return None,
        })
    }

    fn geometry(self, code: Code, operands: &[&[Number]]) -> Option<Vec<Number>> {
        let Self { floats: f, scalar: s } = self;
        let (t, zero) = (f.terms, f.nearest(s, 0.0));
        Some(match (code, operands) {
            (Code::Glsl(G::Length), &[a]) => vec![self.length(a)],
            (Code::Glsl(G::Distance), &[a, b]) => vec![self.length(&self.difference(a, b))],
            (Code::Glsl(G::Normalize), &[a]) => {
                let length = self.length(a);
                let undefined = t.or(length.undefined, t.equal(length.term, zero));
                self.scaled(a, Number { term: f.divide(s, f.nearest(s, 1.0), length.term), undefined })
            }
            (Code::Glsl(G::Cross), &[a, b]) => {
                let products = |i: usize, j: usize| [0, 1, 2].map(|at| self.times(a[(at + i) % 3], b[(at + j) % 3]));
                self.difference(&products(1, 2), &products(2, 1))
            }
            (Code::Glsl(G::Reflect), &[incident, normal]) => {
                let twice = self.times(Number::defined(f.nearest(s, 2.0)), self.dot(normal, incident));
                self.difference(incident, &self.scaled(normal, twice))
            }
            (Code::Glsl(G::FaceForward), &[normal, incident, reference]) => {
                let dot = self.dot(reference, incident);
                let facing = |lane: Term| t.choose(f.less(s, dot.term, zero), lane, f.negate(s, lane));
                normal.iter().map(|&lane| self.of(facing(lane.term), &[lane, dot])).collect()
            }
            _ => return None,
        })
    }

    fn of(self, term: Term, operands: &[Number]) -> Number {
        Number { term, undefined: self.floats.terms.any(operands.iter().map(|operand| operand.undefined)) }
    }

    fn times(self, a: Number, b: Number) -> Number {
        self.of(self.floats.multiply(self.scalar, a.term, b.term), &[a, b])
    }

    fn scaled(self, vector: &[Number], factor: Number) -> Vec<Number> {
        vector.iter().map(|&lane| self.times(lane, factor)).collect()
    }

    fn difference(self, a: &[Number], b: &[Number]) -> Vec<Number> {
        a.iter().zip(b).map(|(&a, &b)| self.of(self.floats.subtract(self.scalar, a.term, b.term), &[a, b])).collect()
    }

    fn dot(self, a: &[Number], b: &[Number]) -> Number {
        let Self { floats: f, scalar: s } = self;
        let sum = if f.is_real() {
            let products: Vec<Term> = a.iter().zip(b).map(|(a, b)| f.multiply(s, a.term, b.term)).collect();
            products[1..].iter().fold(products[0], |sum, &product| f.add(s, sum, product))
        } else {
            let factors: Vec<Term> = a.iter().chain(b).map(|lane| lane.term).collect();
            f.terms.call(Function::opaque(format!("dot {s:?} {}", a.len()), f.sort(s)), &factors)
        };
        self.of(sum, &[a, b].concat())
    }

    fn length(self, a: &[Number]) -> Number {
        self.of(self.floats.square_root(self.dot(a, a).term), a)
    }
}

/// A matrix is its columns, one after another.
pub fn transposed<T: Clone>(matrix: &[T], rows: usize) -> Vec<T> {
    (0..rows).flat_map(|row| matrix[row..].iter().step_by(rows)).cloned().collect()
}
