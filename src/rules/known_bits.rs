//! Which bits of an integer may be set.

use super::ext;
use crate::grammar::Op;
use crate::ir::{Flags, Id, Module, Scalar};

/// How many operations back the search looks.
const DEPTH: u32 = 4;

/// The bits that may be set in some lane of `id`. This is also a bound on its unsigned value.
pub fn possible_bits(m: &Module, id: Id) -> u64 {
    search(m, id, DEPTH)
}

/// All the bits up to the highest that `value` has.
fn spread(value: u64) -> u64 {
    u64::MAX.checked_shr(value.leading_zeros()).unwrap_or(0)
}

fn search(m: &Module, id: Id, depth: u32) -> u64 {
    let Some(Scalar::Int(width)) = m.shape(m.ty(id)).map(|shape| shape.scalar) else { return u64::MAX };
    let all = Scalar::Int(width).mask();
    if m.is_constant(id) {
        return m.constant_lanes(id).map_or(all, |lanes| lanes.iter().fold(0, |bits, lane| bits | lane));
    }
    if depth == 0 || m.has(id, Flags::ALTERED | Flags::OPAQUE) {
        return all;
    }
    let of = |index| search(m, m.arg(id, index), depth - 1);
    let amount = |index| m.constant_splat(m.arg(id, index)).filter(|&amount| amount < width.into());
    let source = || m.shape(m.ty(m.source(id))).map(|shape| shape.scalar);
    let above = |zeros: u32| u64::MAX.checked_shl(zeros).unwrap_or(0);
    let bits = match ext::operation_of(m, id) {
        Op::BitwiseAnd => of(0) & of(1),
        Op::BitwiseOr | Op::BitwiseXor => of(0) | of(1),
        Op::Select => of(1) | of(2),
        Op::ShiftLeftLogical => amount(1).map_or(all, |amount| of(0) << amount),
        Op::ShiftRightLogical => amount(1).map_or(all, |amount| of(0) >> amount),
        Op::IAdd => {
            let (x, y) = (of(0), of(1));
            spread(x.saturating_add(y)) & above((x | y).trailing_zeros())
        }
        Op::IMul => {
            let (x, y) = (of(0), of(1));
            spread(x.saturating_mul(y)) & above(x.trailing_zeros() + y.trailing_zeros())
        }
        Op::UDiv => m.constant_splat(m.right(id)).and_then(|divisor| of(0).checked_div(divisor)).map_or(all, spread),
        Op::UMod => m.constant_splat(m.right(id)).map_or(all, |divisor| spread(divisor.wrapping_sub(1))),
        Op::UConvert | Op::CompositeExtract => of(0),
        Op::Bitcast if source() == Some(Scalar::Int(width)) => of(0),
        Op::SConvert => {
            Some(of(0)).filter(|&bits| source().is_some_and(|from| bits <= from.mask() >> 1)).unwrap_or(all)
        }
        Op::BitCount => 127,
        Op::BitFieldUExtract => amount(2).map_or(all, |count| !above(count as u32)),
        ext::UMin => spread(of(2).min(of(3))),
        ext::UMax => of(2) | of(3),
        _ => all,
    };
    bits & all
}
