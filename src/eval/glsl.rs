//! The lanewise instructions of GLSL.std.450, and AMD's three-operand minimum and maximum.

use std::f64::consts::PI;

use super::formula::Formula::{self, Bits, Partial, Signed, Unary, Unsigned};
use super::formula::Types;
use super::{Accuracy, Lane, core};
use crate::grammar::{AmdTrinaryMinMaxOp as Amd, GlslOp as G};

const UNDEFINED: f64 = f64::NAN;

pub fn formula(op: G) -> Option<Formula> {
    Some(match op {
        // Which way Round takes a half is the device's choice; most take it to even.
        G::Round | G::RoundEven => Unary(libm::rint),
        G::Trunc => Unary(libm::trunc),
        G::Floor => Unary(libm::floor),
        G::Ceil => Unary(libm::ceil),
        G::Fract => Unary(|x| x - libm::floor(x)),
        G::FAbs => Bits(|t, [a, ..]| Some(a & !t.first.sign_bit())),
        G::SAbs => Signed(|a, _, _| a.wrapping_abs()),
        G::FSign => Partial(|x, _| if x == 0.0 { 0.0 } else { x.signum() }),
        G::SSign => Signed(|a, _, _| a.signum()),
        G::Radians => Bits(|t, x| scale(t, x, PI / 180.0)),
        G::Degrees => Bits(|t, x| scale(t, x, 180.0 / PI)),
        G::Sin => Unary(libm::sin),
        G::Cos => Unary(libm::cos),
        G::Tan => Unary(libm::tan),
        G::Asin => Partial(|x, _| libm::asin(x)),
        G::Acos => Partial(|x, _| libm::acos(x)),
        G::Atan => Unary(libm::atan),
        G::Sinh => Unary(libm::sinh),
        G::Cosh => Unary(libm::cosh),
        G::Tanh => Unary(libm::tanh),
        G::Asinh => Unary(libm::asinh),
        G::Acosh => Partial(|x, _| if x < 1.0 { UNDEFINED } else { libm::acosh(x) }),
        G::Atanh => Partial(|x, _| if x.abs() >= 1.0 { UNDEFINED } else { libm::atanh(x) }),
        G::Atan2 => Partial(|y, x| if x == 0.0 && y == 0.0 { UNDEFINED } else { libm::atan2(y, x) }),
        G::Pow => Partial(|x, y| if x < 0.0 || x == 0.0 && y <= 0.0 { UNDEFINED } else { libm::pow(x, y) }),
        G::Exp => Unary(libm::exp),
        G::Exp2 => Unary(libm::exp2),
        G::Log => Partial(|x, _| if x <= 0.0 { UNDEFINED } else { libm::log(x) }),
        G::Log2 => Partial(|x, _| if x <= 0.0 { UNDEFINED } else { libm::log2(x) }),
        G::Sqrt => Partial(|x, _| libm::sqrt(x)),
        G::InverseSqrt => Partial(|x, _| if x <= 0.0 { UNDEFINED } else { 1.0 / libm::sqrt(x) }),
        G::Modf | G::ModfStruct => Unary(|x| libm::modf(x).0),
        G::Frexp | G::FrexpStruct => Partial(|x, _| if x.is_finite() { libm::frexp(x).0 } else { UNDEFINED }),
        G::Ldexp => Bits(|t, x| {
            let limit = (t.first.infinity() >> t.first.fraction_bits()).div_ceil(2) as i64;
            load_exponent(t, x).filter(|&lane| t.last.signed(x[1]) <= limit && t.first.real(lane).is_finite())
        }),
        G::FMin => Partial(|x, y| if x.is_nan() || y.is_nan() { UNDEFINED } else { minimum(x, y) }),
        G::FMax => Partial(|x, y| if x.is_nan() || y.is_nan() { UNDEFINED } else { maximum(x, y) }),
        G::NMin => Formula::Real(minimum),
        G::NMax => Formula::Real(maximum),
        G::FClamp => Bits(|t, x| clamp(t, x).filter(|_| !t.reals(x).iter().any(|x| x.is_nan()))),
        G::NClamp => Bits(clamp),
        G::UMin => Unsigned(|a, b, _| a.min(b)),
        G::UMax => Unsigned(|a, b, _| a.max(b)),
        G::SMin => Signed(|a, b, _| a.min(b)),
        G::SMax => Signed(|a, b, _| a.max(b)),
        G::UClamp => Bits(|t, x| clamp_integer(t.wide(x, false))),
        G::SClamp => Bits(|t, x| clamp_integer(t.wide(x, true))),
        G::FMix => Bits(|t, lanes| {
            let ([x, y, a], s) = (t.reals(lanes), t.result);
            Some(s.nearest(s.fit(x * s.fit(1.0 - a)) + s.fit(y * a)))
        }),
        G::Step => Formula::Real(|edge, x| if x < edge { 0.0 } else { 1.0 }),
        G::SmoothStep => Bits(|t, lanes| {
            let ([low, high, x], s) = (t.reals(lanes), t.result);
            let along = s.fit(s.fit(x - low) / s.fit(high - low)).clamp(0.0, 1.0);
            (low < high && !along.is_nan()).then(|| s.nearest(s.fit(along * along) * s.fit(3.0 - 2.0 * along)))
        }),
        G::Fma => Bits(core::fused),
        G::FindILsb => Unsigned(|a, _, _| if a == 0 { u64::MAX } else { a.trailing_zeros().into() }),
        G::FindUMsb => Unsigned(|a, _, _| a.checked_ilog2().map_or(u64::MAX, u64::from)),
        G::FindSMsb => Signed(|a, _, _| a.max(!a).checked_ilog2().map_or(-1, i64::from)),
        _ => return None,
    })
}

pub fn second_formula(op: G) -> Option<Formula> {
    Some(match op {
        G::Modf | G::ModfStruct => Unary(libm::trunc),
        G::Frexp | G::FrexpStruct => {
            Bits(|t, [a, ..]| Some(t.first.real(a)).filter(|x| x.is_finite()).map(|x| libm::frexp(x).1 as u64))
        }
        _ => return None,
    })
}

pub fn trinary_formula(op: Amd) -> Option<Formula> {
    fn of_numbers(types: Types, lanes: [u64; 4], rank: usize) -> Lane {
        let [a, b, c] = types.reals(lanes);
        let (low, high) = (minimum(a, b), maximum(a, b));
        let ranked = [minimum(low, c), maximum(low, minimum(high, c)), maximum(high, c)][rank];
        (!(a.is_nan() || b.is_nan() || c.is_nan())).then(|| types.result.nearest(ranked))
    }
    Some(match op {
        Amd::FMin3AMD => Bits(|t, x| of_numbers(t, x, 0)),
        Amd::FMid3AMD => Bits(|t, x| of_numbers(t, x, 1)),
        Amd::FMax3AMD => Bits(|t, x| of_numbers(t, x, 2)),
        Amd::UMin3AMD => Unsigned(|a, b, c| a.min(b).min(c)),
        Amd::UMid3AMD => Unsigned(|a, b, c| c.clamp(a.min(b), a.max(b))),
        Amd::UMax3AMD => Unsigned(|a, b, c| a.max(b).max(c)),
        Amd::SMin3AMD => Signed(|a, b, c| a.min(b).min(c)),
        Amd::SMid3AMD => Signed(|a, b, c| c.clamp(a.min(b), a.max(b))),
        Amd::SMax3AMD => Signed(|a, b, c| a.max(b).max(c)),
        _ => return None,
    })
}

#[rustfmt::skip]
pub fn accuracy(op: G) -> Accuracy {
    match op {
        G::RoundEven | G::Trunc | G::Floor | G::Ceil | G::FAbs | G::FSign | G::Modf | G::ModfStruct | G::Frexp
        | G::FrexpStruct | G::FMin | G::FMax | G::NMin | G::NMax | G::FClamp | G::NClamp | G::Step
        | G::PackDouble2x32 | G::UnpackHalf2x16 => Accuracy::Exact,
        G::Fract | G::Ldexp => Accuracy::Rounded,
        _ => Accuracy::Approximate,
    }
}

/// The lesser number: a NaN gives way, and -0 is below +0.
pub fn minimum(x: f64, y: f64) -> f64 {
    if x.is_nan() || y < x || y == x && y.is_sign_negative() { y } else { x }
}

pub fn maximum(x: f64, y: f64) -> f64 {
    -minimum(-x, -y)
}

pub fn load_exponent(types: Types, [x, exponent, ..]: [u64; 4]) -> Lane {
    let exponent = types.last.signed(exponent).clamp(-4096, 4096) as i32;
    Some(types.result.nearest(libm::ldexp(types.first.real(x), exponent)))
}

fn scale(types: Types, [x, ..]: [u64; 4], factor: f64) -> Lane {
    Some(types.result.nearest(types.first.real(x) * types.first.fit(factor)))
}

fn clamp(types: Types, lanes: [u64; 4]) -> Lane {
    let [x, low, high] = types.reals(lanes);
    if low > high { None } else { Some(types.result.nearest(minimum(maximum(x, low), high))) }
}

fn clamp_integer([x, low, high]: [i128; 3]) -> Lane {
    (low <= high).then(|| x.clamp(low, high) as u64)
}
