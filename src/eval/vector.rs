//! Operations that move, pack or reduce the bits of several lanes.

use super::glsl::{maximum, minimum};
use super::{Code, Lanes, Operand, Scalar, Shape};
use crate::grammar::{GlslOp as G, Op, OpenClOp as C};

pub fn evaluate(code: Code, result: Shape, operands: &[Operand<'_>]) -> Option<Lanes> {
    let one = |lane: u64| Lanes::from_elem(Some(lane), 1);
    Some(match (code, operands) {
        (Code::Core(Op::Any), [a]) => one(a.lanes.contains(&1).into()),
        (Code::Core(Op::All), [a]) => one((!a.lanes.contains(&0)).into()),
        (Code::Core(Op::Bitcast) | Code::Glsl(G::PackDouble2x32 | G::UnpackDouble2x32), [a]) => {
            regroup(a.lanes, a.shape.scalar, result.scalar)
        }
        (Code::Core(Op::Transpose), [a]) => {
            let rows = usize::from(a.shape.rows);
            (0..rows).flat_map(|row| a.lanes[row..].iter().step_by(rows)).map(|&lane| Some(lane)).collect()
        }
        (Code::Core(op), [a, b, sum @ ..]) => integer_dot(op, result.scalar, a, b, sum.first())?,
        (Code::OpenCl(C::shuffle | C::shuffle2), [sources @ .., mask]) => {
            let choices: Lanes = sources.iter().flat_map(|source| source.lanes).map(|&lane| Some(lane)).collect();
            let last = choices.len().checked_sub(1)?;
            mask.lanes.iter().map(|&index| choices[index as usize & last]).collect()
        }
        (Code::Glsl(op), [a]) => packing(op, result.scalar, a)?,
        _ => return None,
    })
}

/// The same bits in lanes of another width; the first lane holds the lowest.
fn regroup(lanes: &[u64], from: Scalar, to: Scalar) -> Lanes {
    if from.bits() >= to.bits() {
        let pieces =
            |lane: u64| (0..from.bits()).step_by(to.bits() as usize).map(move |at| Some(lane >> at & to.mask()));
        lanes.iter().flat_map(|&lane| pieces(lane)).collect()
    } else {
        let join = |pieces: &[u64]| Some(pieces.iter().rev().fold(0, |whole, piece| whole << from.bits() | piece));
        lanes.chunks((to.bits() / from.bits()) as usize).map(join).collect()
    }
}

fn packing(op: G, result: Scalar, operand: &Operand<'_>) -> Option<Lanes> {
    let (field, least) = match op {
        G::PackSnorm4x8 | G::UnpackSnorm4x8 => (Scalar::I8, -1.0),
        G::PackUnorm4x8 | G::UnpackUnorm4x8 => (Scalar::I8, 0.0),
        G::PackSnorm2x16 | G::UnpackSnorm2x16 => (Scalar::I16, -1.0),
        G::PackUnorm2x16 | G::UnpackUnorm2x16 => (Scalar::I16, 0.0),
        G::PackHalf2x16 | G::UnpackHalf2x16 => (Scalar::F16, 0.0),
        _ => return None,
    };
    let scale = (if least < 0.0 { field.sign_bit() - 1 } else { field.mask() }) as f64;
    if result.is_float() {
        let value = |lane: u64| match field {
            Scalar::F16 => field.real(lane),
            _ if least < 0.0 => maximum(field.signed(lane) as f64 / scale, least),
            _ => lane as f64 / scale,
        };
        let fields = regroup(operand.lanes, Scalar::I32, field);
        return Some(fields.into_iter().map(|lane| Some(result.nearest(value(lane?)))).collect());
    }
    let packed = operand.lanes.iter().rev().try_fold(0, |packed: u64, &lane| {
        let value = Scalar::F32.real(lane);
        let bits = match field {
            Scalar::F16 => field.nearest(value),
            _ if value.is_nan() => return None,
            _ => libm::rint(Scalar::F32.fit(minimum(maximum(value, least), 1.0) * scale)) as i64 as u64,
        };
        Some(packed << field.bits() | bits & field.mask())
    });
    Some(Lanes::from_elem(packed, 1))
}

fn integer_dot(op: Op, result: Scalar, a: &Operand<'_>, b: &Operand<'_>, sum: Option<&Operand<'_>>) -> Option<Lanes> {
    let (a_signed, b_signed) = match op {
        Op::SDot | Op::SDotAccSat => (true, true),
        Op::UDot | Op::UDotAccSat => (false, false),
        Op::SUDot | Op::SUDotAccSat => (true, false),
        _ => return None,
    };
    let value = |scalar: Scalar, lane: u64, signed| if signed { scalar.signed(lane).into() } else { i128::from(lane) };
    let factors = |operand: &Operand<'_>, signed| {
        let scalar = if operand.lanes.len() == 1 { Scalar::I8 } else { operand.shape.scalar };
        let lanes = regroup(operand.lanes, operand.shape.scalar, scalar);
        lanes.into_iter().flatten().map(move |lane| value(scalar, lane, signed))
    };
    let (mut dot, mut overflowed) = (0i128, false);
    let fits = |number: i128| value(result, number as u64 & result.mask(), a_signed) == number;
    for (a, b) in factors(a, a_signed).zip(factors(b, b_signed)) {
        dot = dot.wrapping_add(a.wrapping_mul(b));
        overflowed |= !fits(a.saturating_mul(b)) || !fits(dot);
    }
    let lane = match sum {
        None => Some(dot as u64 & result.mask()),
        // Only the last addition saturates; an overflow before it is undefined.
        Some(sum) => (!overflowed).then(|| result.saturate(dot + value(result, sum.lanes[0], a_signed), a_signed)),
    };
    Some(Lanes::from_elem(lane, 1))
}
