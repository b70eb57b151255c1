//! The lanewise instructions of OpenCL.std. Outside its domain a function here gives NaN, as in C.

use std::f64::consts::PI;

use super::formula::Formula::{self, Bits, Real, Signed, Unary, Unsigned};
use super::formula::Types;
use super::glsl::{self, maximum, minimum};
use super::{Accuracy, Lane, core};
use crate::grammar::{GlslOp as G, OpenClOp as C};

pub fn formula(op: C) -> Option<Formula> {
    let same_in_glsl = match op {
        C::fabs => G::FAbs,
        C::fmin => G::NMin,
        C::fmax => G::NMax,
        C::fmin_common => G::FMin,
        C::fmax_common => G::FMax,
        C::fclamp => G::NClamp,
        C::degrees => G::Degrees,
        C::radians => G::Radians,
        C::step => G::Step,
        C::smoothstep => G::SmoothStep,
        C::fma | C::mad => G::Fma,
        C::modf => G::Modf,
        C::s_abs => G::SAbs,
        C::s_min => G::SMin,
        C::s_max => G::SMax,
        C::u_min => G::UMin,
        C::u_max => G::UMax,
        C::s_clamp => G::SClamp,
        C::u_clamp => G::UClamp,
        _ => return float_formula(op).or_else(|| integer_formula(op)),
    };
    glsl::formula(same_in_glsl)
}

fn float_formula(op: C) -> Option<Formula> {
    Some(match op {
        C::acos => Unary(libm::acos),
        C::acosh => Unary(|x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        C::acospi => Unary(|x| libm::acos(x) / PI),
        C::asin => Unary(libm::asin),
        C::asinh => Unary(libm::asinh),
        C::asinpi => Unary(|x| libm::asin(x) / PI),
        C::atan => Unary(libm::atan),
        C::atan2 => Real(libm::atan2),
        C::atanh => Unary(libm::atanh),
        C::atanpi => Unary(|x| libm::atan(x) / PI),
        C::atan2pi => Real(|y, x| libm::atan2(y, x) / PI),
        C::cbrt => Unary(libm::cbrt),
        C::ceil => Unary(libm::ceil),
        C::copysign => Bits(|t, [a, b, ..]| Some(a & !t.first.sign_bit() | b & t.first.sign_bit())),
        C::cos | C::half_cos | C::native_cos => Unary(libm::cos),
        C::cosh => Unary(libm::cosh),
        C::cospi => Unary(cos_pi),
        C::erf => Unary(libm::erf),
        C::erfc => Unary(libm::erfc),
        C::exp | C::half_exp | C::native_exp => Unary(libm::exp),
        C::exp2 | C::half_exp2 | C::native_exp2 => Unary(libm::exp2),
        C::exp10 | C::half_exp10 | C::native_exp10 => Unary(libm::exp10),
        C::expm1 => Unary(libm::expm1),
        C::fdim => Real(|x, y| if x <= y { 0.0 } else { x - y }),
        C::floor => Unary(libm::floor),
        C::fmod => Real(libm::fmod),
        C::fract => Bits(|t, [a, ..]| {
            let x = t.first.real(a);
            let part = if x == 0.0 || x.is_infinite() { 0f64.copysign(x) } else { x - libm::floor(x) };
            let lane = t.result.nearest(part);
            Some(if lane == t.result.nearest(1.0) { lane - 1 } else { lane })
        }),
        C::frexp => Unary(|x| libm::frexp(x).0),
        C::hypot => Real(libm::hypot),
        // What zero and NaN give is the device's choice.
        C::ilogb => Bits(|t, [a, ..]| Some(t.first.real(a)).filter(|x| x.abs() > 0.0).map(|x| libm::ilogb(x) as u64)),
        C::ldexp => Bits(glsl::load_exponent),
        C::lgamma | C::lgamma_r => Unary(libm::lgamma),
        C::log | C::half_log | C::native_log => Unary(libm::log),
        C::log2 | C::half_log2 | C::native_log2 => Unary(libm::log2),
        C::log10 | C::half_log10 | C::native_log10 => Unary(libm::log10),
        C::log1p => Unary(libm::log1p),
        C::logb => Unary(|x| if x.is_finite() && x != 0.0 { libm::ilogb(x).into() } else { libm::log2(x.abs()) }),
        C::maxmag => Real(|x, y| by_magnitude(x, y).map_or(maximum(x, y), |(_, larger)| larger)),
        C::minmag => Real(|x, y| by_magnitude(x, y).map_or(minimum(x, y), |(smaller, _)| smaller)),
        C::nan => Bits(|t, _| Some(t.result.quiet_nan())),
        C::nextafter => Bits(next_after),
        C::pow => Real(libm::pow),
        C::pown => Bits(|t, [x, n, ..]| Some(t.result.nearest(libm::pow(t.first.real(x), t.last.signed(n) as f64)))),
        C::powr | C::half_powr | C::native_powr => {
            Real(|x, y| if x < 0.0 || (y * libm::log(x)).is_nan() { f64::NAN } else { libm::pow(x.abs(), y) })
        }
        C::remainder | C::remquo => Real(libm::remainder),
        C::rint => Unary(libm::rint),
        C::rootn => Bits(|t, [x, n, ..]| Some(t.result.nearest(root(t.first.real(x), t.last.signed(n))))),
        C::round => Unary(libm::round),
        C::rsqrt | C::half_rsqrt | C::native_rsqrt => Unary(|x| 1.0 / libm::sqrt(x)),
        C::sin | C::half_sin | C::native_sin | C::sincos => Unary(libm::sin),
        C::sinh => Unary(libm::sinh),
        C::sinpi => Unary(sin_pi),
        C::sqrt | C::half_sqrt | C::native_sqrt => Unary(libm::sqrt),
        C::tan | C::half_tan | C::native_tan => Unary(libm::tan),
        C::tanh => Unary(libm::tanh),
        C::tanpi => Unary(|x| sin_pi(x) / cos_pi(x)),
        C::tgamma => Unary(libm::tgamma),
        C::trunc => Unary(libm::trunc),
        C::half_divide | C::native_divide => Real(|x, y| x / y),
        C::half_recip | C::native_recip => Unary(|x| 1.0 / x),
        C::mix => Bits(|t, lanes| {
            let ([x, y, a], s) = (t.reals(lanes), t.result);
            Some(s.nearest(x + s.fit(s.fit(y - x) * a)))
        }),
        C::sign => Unary(|x| match x {
            _ if x.is_nan() => 0.0,
            0.0 => x,
            _ => x.signum(),
        }),
        _ => return None,
    })
}

fn integer_formula(op: C) -> Option<Formula> {
    Some(match op {
        C::u_abs => Unsigned(|a, _, _| a),
        C::s_abs_diff => Signed(|a, b, _| a.abs_diff(b) as i64),
        C::u_abs_diff => Unsigned(|a, b, _| a.abs_diff(b)),
        C::s_add_sat => Bits(|t, x| saturating(t, x, true, |[a, b, _]| a + b)),
        C::u_add_sat => Bits(|t, x| saturating(t, x, false, |[a, b, _]| a + b)),
        C::s_sub_sat => Bits(|t, x| saturating(t, x, true, |[a, b, _]| a - b)),
        C::u_sub_sat => Bits(|t, x| saturating(t, x, false, |[a, b, _]| a - b)),
        C::s_mad_sat => Bits(|t, x| saturating(t, x, true, |[a, b, c]| a * b + c)),
        C::u_mad_sat => Bits(|t, x| saturating(t, x, false, |[a, b, c]| a.saturating_mul(b).saturating_add(c))),
        C::s_hadd => Signed(|a, b, _| (a & b) + ((a ^ b) >> 1)),
        C::u_hadd => Unsigned(|a, b, _| (a & b) + ((a ^ b) >> 1)),
        C::s_rhadd => Signed(|a, b, _| (a | b) - ((a ^ b) >> 1)),
        C::u_rhadd => Unsigned(|a, b, _| (a | b) - ((a ^ b) >> 1)),
        C::clz => Bits(|t, [a, ..]| Some((a.leading_zeros() + t.first.bits() - 64).into())),
        C::ctz => Bits(|t, [a, ..]| Some(a.trailing_zeros().min(t.first.bits()).into())),
        C::popcount => Unsigned(|a, _, _| a.count_ones().into()),
        C::s_mul_hi | C::s_mad_hi => Bits(|t, x| Some(core::high_product(t, x, true).wrapping_add(x[2]))),
        C::u_mul_hi | C::u_mad_hi => Bits(|t, x| Some(core::high_product(t, x, false).wrapping_add(x[2]))),
        C::rotate => Bits(|t, [a, b, ..]| {
            let by = b as u32 % t.first.bits();
            Some(a << by | a.wrapping_shr(t.first.bits() - by))
        }),
        C::u_upsample | C::s_upsample => Bits(|t, [high, low, ..]| Some(high.wrapping_shl(t.first.bits()) | low)),
        C::s_mul24 | C::s_mad24 => Bits(|t, x| product_of_24_bits(t.wide(x, true), -(1 << 23))),
        C::u_mul24 | C::u_mad24 => Bits(|t, x| product_of_24_bits(t.wide(x, false), 0)),
        C::bitselect => Unsigned(|a, b, c| a & !c | b & c),
        C::select => Bits(|t, [a, b, c, _]| Some(if t.is_vector && t.last.signed(c) >= 0 || c == 0 { a } else { b })),
        _ => return None,
    })
}

pub fn second_formula(op: C) -> Option<Formula> {
    Some(match op {
        C::sincos => Unary(libm::cos),
        C::fract => Unary(libm::floor),
        C::modf => Unary(libm::trunc),
        C::frexp => Bits(|t, [a, ..]| Some(libm::frexp(t.first.real(a)).1 as u64)),
        C::lgamma_r => Bits(|t, [a, ..]| {
            let x = t.first.real(a);
            (x > 0.0 || x < 0.0 && x != libm::floor(x)).then(|| libm::lgamma_r(x).1 as u64)
        }),
        C::remquo => Bits(|t, lanes| {
            let [x, y, _] = t.reals(lanes);
            Some((libm::remquo(x, y).1 % 128) as u64)
        }),
        _ => return None,
    })
}

#[rustfmt::skip]
pub fn accuracy(op: C) -> Accuracy {
    match op {
        C::ceil | C::copysign | C::fabs | C::floor | C::fmax | C::fmin | C::frexp | C::logb | C::maxmag | C::minmag
        | C::modf | C::nextafter | C::rint | C::round | C::trunc | C::fclamp | C::fmax_common | C::fmin_common
        | C::step | C::sign | C::shuffle | C::shuffle2 | C::bitselect | C::select => Accuracy::Exact,
        C::fdim | C::fma | C::fmod | C::fract | C::ldexp | C::remainder | C::remquo => Accuracy::Rounded,
        _ => Accuracy::Approximate,
    }
}

fn sin_pi(x: f64) -> f64 {
    let turn = libm::remainder(x, 2.0);
    let folded = if turn.abs() > 0.5 { 1f64.copysign(turn) - turn } else { turn };
    if folded == 0.0 { 0f64.copysign(x) } else { libm::sin(PI * folded) }
}

fn cos_pi(x: f64) -> f64 {
    libm::sin(PI * (0.5 - libm::remainder(x, 2.0).abs()))
}

fn root(x: f64, n: i64) -> f64 {
    let magnitude = libm::pow(x.abs(), 1.0 / n as f64);
    match n % 2 {
        0 if n == 0 || x < 0.0 => f64::NAN,
        0 => magnitude,
        _ => magnitude.copysign(x),
    }
}

/// The smaller and the larger in magnitude, if they are ordered and differ.
fn by_magnitude(x: f64, y: f64) -> Option<(f64, f64)> {
    (x.abs() < y.abs()).then_some((x, y)).or((y.abs() < x.abs()).then_some((y, x)))
}

fn next_after(types: Types, lanes: [u64; 4]) -> Lane {
    let [x, toward, _] = types.reals(lanes);
    Some(match () {
        _ if x.is_nan() || toward.is_nan() => types.result.quiet_nan(),
        _ if x == toward => lanes[1],
        _ if x == 0.0 => lanes[1] & types.first.sign_bit() | 1,
        _ if (x < toward) == (x > 0.0) => lanes[0] + 1,
        _ => lanes[0] - 1,
    })
}

fn saturating(types: Types, lanes: [u64; 4], signed: bool, exact: fn([i128; 3]) -> i128) -> Lane {
    Some(types.result.saturate(exact(types.wide(lanes, signed)), signed))
}

fn product_of_24_bits([a, b, c]: [i128; 3], least: i128) -> Lane {
    let range = least..least + (1 << 24);
    (range.contains(&a) && range.contains(&b)).then(|| (a * b + c) as u64)
}
