//! The lanewise instructions of the core specification.

use super::formula::Formula::{self, Bits, Partial, Real, Signed, Test, Unsigned};
use super::formula::Types;
use super::{Accuracy, Lane, Scalar};
use crate::grammar::{FPRoundingMode, Op};

pub fn formula(op: Op, types: Types) -> Option<Formula> {
    Some(match op {
        Op::SNegate => Unsigned(|a, _, _| a.wrapping_neg()),
        Op::IAdd | Op::IAddCarry => Unsigned(|a, b, _| a.wrapping_add(b)),
        Op::ISub | Op::ISubBorrow => Unsigned(|a, b, _| a.wrapping_sub(b)),
        Op::IMul | Op::UMulExtended | Op::SMulExtended => Unsigned(|a, b, _| a.wrapping_mul(b)),
        Op::UDiv => Bits(|_, [a, b, ..]| a.checked_div(b)),
        Op::UMod => Bits(|_, [a, b, ..]| a.checked_rem(b)),
        Op::SDiv => Bits(|t, x| divisible(t, x).map(|(a, b)| (a / b) as u64)),
        Op::SRem => Bits(|t, x| divisible(t, x).map(|(a, b)| (a % b) as u64)),
        Op::SMod => Bits(|t, x| {
            let (a, b) = divisible(t, x)?;
            Some(if a % b != 0 && (a < 0) != (b < 0) { a % b + b } else { a % b } as u64)
        }),

        Op::FNegate => Bits(|t, [a, ..]| Some(a ^ t.first.sign_bit())),
        Op::FAdd => Real(|a, b| a + b),
        Op::FSub => Real(|a, b| a - b),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => Real(|a, b| a * b),
        Op::FDiv => Real(|a, b| a / b),
        Op::FRem => Partial(libm::fmod),
        Op::FMod => Partial(|a, b| {
            let rest = libm::fmod(a, b);
            if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest.copysign(b) }
        }),
        Op::FmaKHR => Bits(fused),

        Op::BitwiseAnd | Op::LogicalAnd => Unsigned(|a, b, _| a & b),
        Op::BitwiseOr | Op::LogicalOr => Unsigned(|a, b, _| a | b),
        Op::BitwiseXor | Op::LogicalNotEqual => Unsigned(|a, b, _| a ^ b),
        Op::Not | Op::LogicalNot => Unsigned(|a, _, _| !a),
        Op::ShiftLeftLogical => Bits(|t, [a, b, ..]| shift(t, b).map(|by| a << by)),
        Op::ShiftRightLogical => Bits(|t, [a, b, ..]| shift(t, b).map(|by| a >> by)),
        Op::ShiftRightArithmetic => Bits(|t, [a, b, ..]| shift(t, b).map(|by| (t.first.signed(a) >> by) as u64)),
        Op::BitFieldInsert => Bits(|t, [base, insert, offset, count]| {
            let mask = field(t, offset, count)?;
            Some(base & !mask | insert.wrapping_shl(offset as u32) & mask)
        }),
        Op::BitFieldUExtract => Bits(extract),
        Op::BitFieldSExtract => Bits(|t, x| {
            let spare = 64u32.wrapping_sub(x[2] as u32);
            Some((extract(t, x)?.wrapping_shl(spare) as i64).wrapping_shr(spare) as u64)
        }),
        Op::BitwiseFunctionINTEL => Bits(|_, [a, b, c, table]| {
            let matching = |row: u64, bit: u64, lane: u64| if row & bit != 0 { lane } else { !lane };
            let rows = (0..8).filter(|row| table >> row & 1 != 0);
            Some(rows.fold(0, |all, row| all | matching(row, 1, a) & matching(row, 2, b) & matching(row, 4, c)))
        }),
        Op::BitReverse => Bits(|t, [a, ..]| Some(a.reverse_bits() >> (64 - t.first.bits()))),
        Op::BitCount => Unsigned(|a, _, _| a.count_ones().into()),

        Op::Select => Unsigned(|condition, a, b| if condition != 0 { a } else { b }),
        Op::IEqual | Op::LogicalEqual => Unsigned(|a, b, _| (a == b).into()),
        Op::INotEqual => Unsigned(|a, b, _| (a != b).into()),
        Op::ULessThan => Unsigned(|a, b, _| (a < b).into()),
        Op::ULessThanEqual => Unsigned(|a, b, _| (a <= b).into()),
        Op::UGreaterThan => Unsigned(|a, b, _| (a > b).into()),
        Op::UGreaterThanEqual => Unsigned(|a, b, _| (a >= b).into()),
        Op::SLessThan => Signed(|a, b, _| (a < b).into()),
        Op::SLessThanEqual => Signed(|a, b, _| (a <= b).into()),
        Op::SGreaterThan => Signed(|a, b, _| (a > b).into()),
        Op::SGreaterThanEqual => Signed(|a, b, _| (a >= b).into()),
        Op::FOrdEqual => Test(|a, b| a == b),
        Op::FOrdNotEqual | Op::LessOrGreater => Test(|a, b| a != b && !unordered(a, b)),
        Op::FOrdLessThan => Test(|a, b| a < b),
        Op::FOrdLessThanEqual => Test(|a, b| a <= b),
        Op::FOrdGreaterThan => Test(|a, b| a > b),
        Op::FOrdGreaterThanEqual => Test(|a, b| a >= b),
        Op::FUnordEqual => Test(|a, b| a == b || unordered(a, b)),
        Op::FUnordNotEqual => Test(|a, b| a != b),
        Op::FUnordLessThan => Test(|a, b| a < b || unordered(a, b)),
        Op::FUnordLessThanEqual => Test(|a, b| a <= b || unordered(a, b)),
        Op::FUnordGreaterThan => Test(|a, b| a > b || unordered(a, b)),
        Op::FUnordGreaterThanEqual => Test(|a, b| a >= b || unordered(a, b)),
        Op::Ordered => Test(|a, b| !unordered(a, b)),
        Op::Unordered => Test(unordered),
        Op::IsNan => Test(|a, _| a.is_nan()),
        Op::IsInf => Test(|a, _| a.is_infinite()),
        Op::IsFinite => Test(|a, _| a.is_finite()),
        Op::IsNormal => Bits(|t, [a, ..]| Some((t.first.real(a).is_normal() && !t.first.is_subnormal(a)).into())),
        Op::SignBitSet => Bits(|t, [a, ..]| Some((a & t.first.sign_bit() != 0).into())),

        Op::UConvert if types.saturated => Bits(|t, [a, ..]| Some(t.result.saturate(a.into(), false))),
        Op::SConvert if types.saturated => Bits(|t, x| Some(t.result.saturate(t.wide(x, true)[0], true))),
        Op::SatConvertSToU => Bits(|t, x| Some(t.result.saturate(t.wide(x, true)[0], false))),
        Op::SatConvertUToS => Bits(|t, [a, ..]| Some(t.result.saturate(a.into(), true))),
        Op::UConvert => Unsigned(|a, _, _| a),
        Op::Bitcast if types.first.bits() == types.result.bits() => Unsigned(|a, _, _| a),
        Op::SConvert => Signed(|a, _, _| a),
        Op::FConvert => Bits(|t, [a, ..]| Some(t.result.round(t.first.real(a), t.rounding()))),
        Op::ConvertUToF => Bits(|t, [a, ..]| Some(t.result.round_integer(a.into(), t.rounding()))),
        Op::ConvertSToF => Bits(|t, [a, ..]| Some(t.result.round_integer(t.first.signed(a).into(), t.rounding()))),
        Op::ConvertFToU => Bits(|t, [a, ..]| to_integer(t, a, false)),
        Op::ConvertFToS => Bits(|t, [a, ..]| to_integer(t, a, true)),
        Op::QuantizeToF16 => Formula::Unary(|a| {
            let half = Scalar::F16.nearest(a);
            if Scalar::F16.is_subnormal(half) { 0f64.copysign(a) } else { Scalar::F16.real(half) }
        }),
        _ => return None,
    })
}

pub fn second_formula(op: Op) -> Option<Formula> {
    Some(match op {
        Op::IAddCarry => Bits(|t, [a, b, ..]| Some((a > t.first.mask() - b).into())),
        Op::ISubBorrow => Unsigned(|a, b, _| (a < b).into()),
        Op::UMulExtended => Bits(|t, x| Some(high_product(t, x, false))),
        Op::SMulExtended => Bits(|t, x| Some(high_product(t, x, true))),
        _ => return None,
    })
}

pub fn accuracy(op: Op) -> Accuracy {
    match op {
        Op::FNegate | Op::Select | Op::Bitcast | Op::Transpose => Accuracy::Exact,
        Op::FRem | Op::FMod | Op::Dot | Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesMatrix => {
            Accuracy::Approximate
        }
        _ => Accuracy::Rounded,
    }
}

pub fn fused(types: Types, lanes: [u64; 4]) -> Lane {
    let [a, b, c] = types.reals(lanes);
    Some(types.result.fused(a, b, c))
}

pub fn high_product(types: Types, lanes: [u64; 4], signed: bool) -> u64 {
    let [a, b, _] = types.wide(lanes, signed);
    (a.wrapping_mul(b) >> types.first.bits()) as u64
}

fn unordered(a: f64, b: f64) -> bool {
    a.is_nan() || b.is_nan()
}

/// The operands of a signed division that neither divides by zero nor overflows.
fn divisible(types: Types, [a, b, ..]: [u64; 4]) -> Option<(i64, i64)> {
    let overflows = a == types.first.sign_bit() && b == types.first.mask();
    (b != 0 && !overflows).then(|| (types.first.signed(a), types.first.signed(b)))
}

fn shift(types: Types, amount: u64) -> Option<u64> {
    (amount < types.first.bits().into()).then_some(amount)
}

/// The mask of a bit field that lies within the type.
fn field(types: Types, offset: u64, count: u64) -> Option<u64> {
    (offset.checked_add(count)? <= types.first.bits().into())
        .then(|| if count == 0 { 0 } else { u64::MAX >> (64 - count) << offset })
}

fn extract(types: Types, [base, offset, count, _]: [u64; 4]) -> Lane {
    Some((base & field(types, offset, count)?).wrapping_shr(offset as u32))
}

fn to_integer(types: Types, lane: u64, signed: bool) -> Lane {
    let real = types.first.real(lane);
    let whole = match types.rounding() {
        Some(FPRoundingMode::RTE) => libm::rint(real),
        Some(FPRoundingMode::RTP) => libm::ceil(real),
        Some(FPRoundingMode::RTN) => libm::floor(real),
        _ => real,
    } as i128;
    let nearest = types.result.saturate(whole, signed);
    let fits = whole == if signed { types.result.signed(nearest).into() } else { i128::from(nearest) };
    (types.saturated || fits && !real.is_nan()).then_some(nearest)
}
