//! Products of vectors and matrices, and geometry. Each step is rounded to the type, as if written out by hand.

use smallvec::SmallVec;

use super::{Code, Lanes, Operand, Scalar, Shape};
use crate::grammar::{GlslOp as G, Op, OpenClOp as C};

type Reals = SmallVec<[f64; 16]>;

pub fn evaluate(code: Code, result: Shape, operands: &[Operand<'_>]) -> Option<Lanes> {
    let s = result.scalar;
    let reals = |index: usize| -> Reals {
        let widen = |operand: &Operand<'_>| operand.lanes.iter().map(|&lane| operand.shape.scalar.real(lane)).collect();
        operands.get(index).map(widen).unwrap_or_default()
    };
    let (a, b, rows) = (reals(0), reals(1), usize::from(operands.first()?.shape.rows));
    let one = |value: f64| Reals::from_elem(value, 1);
    let undefined = || Some(Lanes::from_elem(None, result.lanes()));
    let values = match (code, operands.len()) {
        (Code::Core(Op::Dot), 2) => one(dot(s, &a, &b)),
        (Code::Core(Op::VectorTimesMatrix), 2) => b.chunks(a.len()).map(|column| dot(s, &a, column)).collect(),
        (Code::Core(Op::MatrixTimesVector | Op::MatrixTimesMatrix), 2) => product(s, &a, rows, &b),
        (Code::Core(Op::OuterProduct), 2) => product(s, &a, a.len(), &b),
        (Code::Glsl(G::Length) | Code::OpenCl(C::fast_length), 1) => one(length(s, &a)),
        (Code::OpenCl(C::length), 1) => one(careful_length(&a)),
        (Code::Glsl(G::Distance) | Code::OpenCl(C::fast_distance), 2) => one(length(s, &less(s, &a, &b, 1.0))),
        (Code::OpenCl(C::distance), 2) => one(careful_length(&less(s, &a, &b, 1.0))),
        (Code::Glsl(G::Normalize), 1) => match s.fit(length(s, &a)) {
            0.0 => return undefined(),
            length => a.iter().map(|x| x / length).collect(),
        },
        (Code::OpenCl(C::normalize | C::fast_normalize), 1) => careful_normalize(a),
        (Code::Glsl(G::Cross) | Code::OpenCl(C::cross), 2) if a.len() >= 3 && b.len() >= 3 => {
            let minor = |i: usize, j: usize| s.fit(a[i] * b[j]) - s.fit(b[i] * a[j]);
            [minor(1, 2), minor(2, 0), minor(0, 1), 0.0].into_iter().take(a.len()).collect()
        }
        (Code::Glsl(G::FaceForward), 3) => {
            let flip = if dot(s, &reals(2), &b) < 0.0 { 0 } else { s.sign_bit() };
            return Some(operands[0].lanes.iter().map(|lane| Some(lane ^ flip)).collect());
        }
        (Code::Glsl(G::Reflect), 2) => less(s, &a, &b, s.fit(2.0 * dot(s, &b, &a))),
        (Code::Glsl(G::Refract), 3) => refract(s, &a, &b, s.fit(reals(2)[0])),
        (Code::Glsl(G::Determinant), 1) if is_square(&a, rows) => one(determinant(s, &a, rows)),
        (Code::Glsl(G::MatrixInverse), 1) if is_square(&a, rows) => match determinant(s, &a, rows) {
            0.0 => return undefined(),
            whole => (0..a.len()).map(|at| cofactor(s, &a, rows, at % rows, at / rows) / whole).collect(),
        },
        _ => return None,
    };
    s.is_float().then(|| values.into_iter().map(|value| Some(s.nearest(value))).collect())
}

fn sum(s: Scalar, terms: impl Iterator<Item = f64>) -> f64 {
    terms.fold(-0.0, |sum, term| s.fit(sum + s.fit(term)))
}

fn dot(s: Scalar, a: &[f64], b: &[f64]) -> f64 {
    sum(s, a.iter().zip(b).map(|(a, b)| a * b))
}

fn product(s: Scalar, left: &[f64], rows: usize, right: &[f64]) -> Reals {
    let mut result = Reals::new();
    for column in right.chunks(left.len() / rows) {
        result.extend((0..rows).map(|row| sum(s, left[row..].iter().step_by(rows).zip(column).map(|(a, b)| a * b))));
    }
    result
}

/// `a - b * factor`.
fn less(s: Scalar, a: &[f64], b: &[f64], factor: f64) -> Reals {
    a.iter().zip(b).map(|(a, b)| s.fit(a - s.fit(b * factor))).collect()
}

fn length(s: Scalar, a: &[f64]) -> f64 {
    if let [x] = a { x.abs() } else { libm::sqrt(dot(s, a, a)) }
}

/// OpenCL's length may not overflow or underflow on the way.
fn careful_length(a: &[f64]) -> f64 {
    a.iter().fold(0.0, |length, &x| libm::hypot(length, x))
}

fn careful_normalize(mut a: Reals) -> Reals {
    if a.iter().any(|x| x.is_infinite()) {
        a.iter_mut().for_each(|x| *x = if x.is_infinite() { x.signum() } else { 0.0 * *x });
    }
    match careful_length(&a) {
        0.0 => a,
        length => a.iter().map(|x| x / length).collect(),
    }
}

fn refract(s: Scalar, incident: &[f64], normal: &[f64], eta: f64) -> Reals {
    let cosine = dot(s, normal, incident);
    let k = s.fit(1.0 - s.fit(s.fit(eta * eta) * s.fit(1.0 - s.fit(cosine * cosine))));
    if k < 0.0 {
        return Reals::from_elem(0.0, incident.len());
    }
    let scaled: Reals = incident.iter().map(|x| s.fit(eta * x)).collect();
    less(s, &scaled, normal, s.fit(s.fit(eta * cosine) + s.fit(libm::sqrt(k))))
}

/// No matrix has more than four columns, which bounds the recursion below.
fn is_square(matrix: &[f64], rows: usize) -> bool {
    (2..=4).contains(&rows) && matrix.len() == rows * rows
}

fn determinant(s: Scalar, matrix: &[f64], size: usize) -> f64 {
    if size == 1 { matrix[0] } else { sum(s, (0..size).map(|row| matrix[row] * cofactor(s, matrix, size, 0, row))) }
}

fn cofactor(s: Scalar, matrix: &[f64], size: usize, column: usize, row: usize) -> f64 {
    let kept = (0..matrix.len()).filter(|at| at / size != column && at % size != row);
    let minor = determinant(s, &kept.map(|at| matrix[at]).collect::<Reals>(), size - 1);
    if (column + row).is_multiple_of(2) { minor } else { -minor }
}
