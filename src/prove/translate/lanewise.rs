//! One lane of an operation on floats.

use std::f64::consts::PI;

use super::floats::Floats;
use super::rounding::Toward;
use super::values::Number;
use crate::eval::{Code, Scalar};
use crate::grammar::{GlslOp as G, Op};
use crate::prove::smt::{FALSE, Function, Sort, Term};

/// A power with a whole exponent up to this is multiplied out.
const MAX_EXPONENT: u8 = 8;

/// The result's `undefined` says where defined operands give no result. `from` is the type of the first operand.
pub fn formula(f: Floats<'_>, code: Code, from: Scalar, to: Scalar, x: &[Term]) -> Option<Number> {
    match (code, x) {
        (Code::Core(op), &[a]) => unary(f, op, from, to, a),
        (Code::Core(Op::FDiv), &[a, b]) => {
            let undefined = if f.is_real() { f.equal(from, b, f.nearest(from, 0.0)) } else { FALSE };
            Some(Number { term: f.divide(from, a, b), undefined })
        }
        (Code::Core(op), &[a, b]) => binary(f, op, from, a, b).map(Number::defined),
        (Code::Core(Op::FmaKHR), &[a, b, c]) => Some(Number::defined(f.fused(from, a, b, c))),
        (Code::Glsl(op), _) => exact(f, op, from, x).or_else(|| f.is_real().then(|| approximate(f, op, from, x))?),
        _ => None,
    }
}

fn unary(f: Floats<'_>, op: Op, from: Scalar, to: Scalar, a: Term) -> Option<Number> {
    let t = f.terms;
    Some(Number::defined(match op {
        Op::FNegate => f.negate(from, a),
        Op::FConvert => f.convert(from, to, a),
        // The rest have no meaning over the reals. A test for NaN is there for a reason, so it is not taken as false.
        _ if f.is_real() => return None,
        Op::IsNan => f.is_nan(from, a),
        Op::IsInf => f.is_infinite(from, a),
        Op::IsFinite => t.not(t.or(f.is_nan(from, a), f.is_infinite(from, a))),
        Op::SignBitSet => t.has_top_bit(a),
        Op::ConvertSToF | Op::ConvertUToF => f.of_integer(from, to, a, op == Op::ConvertSToF),
        Op::ConvertFToS | Op::ConvertFToU => return Some(f.to_integer(from, to, a, op == Op::ConvertFToS)),
        _ => return None,
    }))
}

fn binary(f: Floats<'_>, op: Op, s: Scalar, a: Term, b: Term) -> Option<Term> {
    let t = f.terms;
    let or_unordered = |holds| t.or(holds, f.unordered(s, a, b));
    Some(match op {
        Op::FAdd => f.add(s, a, b),
        Op::FSub => f.subtract(s, a, b),
        Op::FMul => f.multiply(s, a, b),
        Op::FOrdEqual => f.equal(s, a, b),
        Op::FUnordEqual => or_unordered(f.equal(s, a, b)),
        Op::FOrdNotEqual | Op::LessOrGreater => t.not(or_unordered(f.equal(s, a, b))),
        Op::FUnordNotEqual => t.not(f.equal(s, a, b)),
        Op::FOrdLessThan => f.less(s, a, b),
        Op::FUnordLessThan => or_unordered(f.less(s, a, b)),
        Op::FOrdGreaterThan => f.less(s, b, a),
        Op::FUnordGreaterThan => or_unordered(f.less(s, b, a)),
        Op::FOrdLessThanEqual => t.not(or_unordered(f.less(s, b, a))),
        Op::FUnordLessThanEqual => t.not(f.less(s, b, a)),
        Op::FOrdGreaterThanEqual => t.not(or_unordered(f.less(s, a, b))),
        Op::FUnordGreaterThanEqual => t.not(f.less(s, a, b)),
        Op::Ordered if !f.is_real() => t.not(f.unordered(s, a, b)),
        Op::Unordered if !f.is_real() => f.unordered(s, a, b),
        _ => return None,
    })
}

/// The lesser or the greater, where a NaN gives way.
fn extreme(f: Floats<'_>, s: Scalar, a: Term, b: Term, is_greater: bool) -> Term {
    let t = f.terms;
    let b_wins = if is_greater { f.precedes(s, a, b) } else { f.precedes(s, b, a) };
    let chosen = t.choose(t.or(f.is_nan(s, a), t.unless(b_wins, f.is_nan(s, b))), b, a);
    t.choose(t.and(f.is_nan(s, a), f.is_nan(s, b)), f.literal(s, s.quiet_nan()), chosen)
}

fn clamp(f: Floats<'_>, s: Scalar, a: Term, low: Term, high: Term) -> Term {
    extreme(f, s, extreme(f, s, a, low, true), high, false)
}

/// The functions of GLSL.std.450 whose every bit is fixed.
fn exact(f: Floats<'_>, op: G, s: Scalar, x: &[Term]) -> Option<Number> {
    let (t, number) = (f.terms, |value| f.nearest(s, value));
    let has_nan = t.any(x.iter().filter(|&&x| t.sort(x) == f.sort(s)).map(|&x| f.is_nan(s, x)));
    let (term, undefined) = match (op, x) {
        (G::FAbs, &[a]) => (f.magnitude(s, a), FALSE),
        (G::Floor, &[a]) => (f.whole(s, a, Toward::Down)?, FALSE),
        (G::Ceil, &[a]) => (f.whole(s, a, Toward::Up)?, FALSE),
        (G::Trunc, &[a]) => (f.whole(s, a, Toward::Zero)?, FALSE),
        (G::RoundEven, &[a]) => (f.whole(s, a, Toward::Even)?, FALSE),
        (G::Fract, &[a]) => (f.subtract(s, a, f.whole(s, a, Toward::Down)?), FALSE),
        (G::FSign, &[a]) => {
            let unless_negative = t.choose(f.less(s, number(0.0), a), number(1.0), number(0.0));
            (t.choose(f.less(s, a, number(0.0)), number(-1.0), unless_negative), has_nan)
        }
        (G::Step, &[edge, a]) => (t.choose(f.less(s, a, edge), number(0.0), number(1.0)), FALSE),
        (G::FMin | G::FMax, &[a, b]) => (extreme(f, s, a, b, op == G::FMax), has_nan),
        (G::NMin | G::NMax, &[a, b]) => (extreme(f, s, a, b, op == G::NMax), FALSE),
        (G::FClamp, &[a, low, high]) => (clamp(f, s, a, low, high), t.or(has_nan, f.less(s, high, low))),
        (G::NClamp, &[a, low, high]) => (clamp(f, s, a, low, high), f.less(s, high, low)),
        _ => return None,
    };
    Some(Number { term, undefined })
}

/// The functions whose low bits are the device's choice, over the reals.
fn approximate(f: Floats<'_>, op: G, s: Scalar, x: &[Term]) -> Option<Number> {
    let (t, number) = (f.terms, |value| f.nearest(s, value));
    let (zero, times) = (number(0.0), |a, b| f.multiply(s, a, b));
    let (term, undefined) = match (op, x) {
        (G::Fma, &[a, b, c]) => (f.fused(s, a, b, c), FALSE),
        (G::FMix, &[a, b, weight]) => (f.add(s, times(a, f.subtract(s, number(1.0), weight)), times(b, weight)), FALSE),
        (G::Degrees, &[a]) => (times(a, number(180.0 / PI)), FALSE),
        (G::Radians, &[a]) => (times(a, number(PI / 180.0)), FALSE),
        (G::Sqrt, &[a]) => (f.square_root(a), f.less(s, a, zero)),
        (G::InverseSqrt, &[a]) => (f.divide(s, number(1.0), f.square_root(a)), t.not(f.less(s, zero, a))),
        (G::Exp2, &[a]) => (power(f, s, number(2.0), a), FALSE),
        (G::Pow, &[a, b]) => {
            (power(f, s, a, b), t.or(f.less(s, a, zero), t.unless(f.equal(s, a, zero), f.less(s, zero, b))))
        }
        // All that is known of the cosine is that it is even.
        (G::Cos, &[a]) => (t.call(Function::opaque("cosine".into(), Sort::Real), &[f.magnitude(s, a)]), FALSE),
        (G::SmoothStep, &[low, high, a]) => {
            let along = clamp(f, s, f.divide(s, f.subtract(s, a, low), f.subtract(s, high, low)), zero, number(1.0));
            let slope = f.subtract(s, number(3.0), times(number(2.0), along));
            (times(times(along, along), slope), t.not(f.less(s, low, high)))
        }
        _ => return None,
    };
    Some(Number { term, undefined })
}

fn power(f: Floats<'_>, s: Scalar, base: Term, exponent: Term) -> Term {
    match (1..=MAX_EXPONENT).find(|&whole| exponent == f.nearest(s, whole.into())) {
        Some(whole) => (1..whole).fold(base, |product, _| f.multiply(s, product, base)),
        None if exponent == f.nearest(s, 0.5) => f.square_root(base),
        None => f.terms.call(Function::opaque("power".into(), Sort::Real), &[base, exponent]),
    }
}
