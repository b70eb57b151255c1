//! What code costs on a GPU, in scalar operations. Every decision that trades work for work asks here.
//!
//! The figures hold roughly for every vendor: a lane of arithmetic is one operation, a product fuses with the sum that
//! takes it, negation, clamping to [0, 1] and moving lanes are free, and a transcendental runs at a quarter of the rate.

mod estimate;
mod frequency;

pub use estimate::estimate;
pub use frequency::{Frequencies, trips_of};

use super::effects;
use super::opcodes::{is_access_chain, is_arithmetic, is_integer_division};
use crate::grammar::{GlslOp, Op, OpenClOp, StorageClass};
use crate::ir::{Ext, Id, Module};

pub type Cost = u32;

pub const OPERATION: Cost = 1;
pub const TRANSCENDENTAL: Cost = 4;
/// A sample, an atomic, or up to four scalars read from or written to memory.
pub const ACCESS: Cost = 8;
pub const BRANCH: Cost = 4;
/// Keeping this many scalars alive costs as much as one operation.
pub const LIVE_SCALARS_PER_OPERATION: u32 = 4;

/// How many types [`scalars`] looks at.
const TYPE_BUDGET: usize = 256;
/// More than any register file holds, and few enough that sums of costs do not overflow.
const MAX_SCALARS: u32 = 1 << 20;

/// How many numbers a value of this type holds. Pointers and handles count for none.
#[inline]
pub fn scalars(m: &Module, ty: Id) -> u32 {
    match m.shape(ty) {
        Some(shape) => shape.lanes,
        None if matches!(m.op(ty), Op::TypeMatrix | Op::TypeArray | Op::TypeStruct) => scalars_of_aggregate(m, ty),
        None => 0,
    }
}

#[inline(never)]
fn scalars_of_aggregate(m: &Module, ty: Id) -> u32 {
    if let Some(column) = m.shape(m.inner_type(ty)).filter(|_| m.op(ty) == Op::TypeMatrix) {
        return m.element_count(ty).saturating_mul(column.lanes).min(MAX_SCALARS);
    }
    let (mut total, mut pending) = (0u32, smallvec::SmallVec::<[(Id, u32); 8]>::from_slice(&[(ty, 1)]));
    for _ in 0..TYPE_BUDGET {
        let Some((ty, copies)) = pending.pop() else { break };
        match m.op(ty) {
            Op::TypeStruct => pending.extend(m.args(ty).take(TYPE_BUDGET).map(|member| (member, copies))),
            Op::TypeMatrix | Op::TypeArray => {
                pending.push((m.inner_type(ty), copies.saturating_mul(m.member_count(ty).unwrap_or(1))));
            }
            _ => total = total.saturating_add(copies.saturating_mul(m.shape(ty).map_or(0, |shape| shape.lanes))),
        }
    }
    total.min(MAX_SCALARS)
}

/// Whether a sum that takes `id` makes one operation with it.
#[inline]
pub fn is_fusable(m: &Module, id: Id) -> bool {
    matches!(m.op(id), Op::FMul | Op::VectorTimesScalar)
}

/// The cost of one run of an instruction. That of a call leaves out the callee.
#[rustfmt::skip]
pub fn of(m: &Module, id: Id) -> Cost {
    let (op, lanes) = (m.op(id), || scalars(m, m.ty(id)));
    let operand = |index| scalars(m, m.ty(m.arg(id, index)));
    match op {
        Op::CompositeExtract | Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle | Op::CopyObject
        | Op::CopyLogical | Op::Bitcast | Op::Transpose | Op::FNegate | Op::Phi | Op::Undef | Op::Variable
        | Op::SampledImage | Op::Image | Op::FunctionCall | Op::Branch | Op::Return | Op::ReturnValue => 0,
        Op::BranchConditional | Op::Switch => BRANCH,
        Op::Load => of_access(m, m.pointer(id), lanes()),
        Op::Store => of_access(m, m.pointer(id), operand(1)),
        Op::FDiv => lanes() + of_reciprocal(m, m.right(id)),
        Op::FMod | Op::FRem => 3 * lanes() + of_reciprocal(m, m.right(id)),
        Op::Dot | Op::MatrixTimesVector | Op::Any | Op::All | Op::VectorExtractDynamic => operand(0),
        Op::VectorTimesMatrix => operand(1),
        Op::MatrixTimesMatrix => operand(0).saturating_mul(m.element_count(m.ty(id))).min(MAX_SCALARS),
        Op::ExtInst if is_saturation(m, id) => 0,
        Op::ExtInst => of_extended(m.ext(id), operand(2)),
        _ if is_arithmetic(op) => lanes().max(OPERATION),
        _ if is_access_chain(op) => m.args(id).skip(1).filter(|&index| !m.is_global(index)).count() as Cost,
        // By a constant, it is a wide multiplication and a shift.
        _ if is_integer_division(op) => lanes() * if m.is_global(m.right(id)) { TRANSCENDENTAL + OPERATION } else { 5 * TRANSCENDENTAL },
        _ if matches!(m.op(m.ty(m.image(id))), Op::TypeImage | Op::TypeSampledImage) => ACCESS,
        _ if effects(m, id).writes_memory() => ACCESS,
        _ => lanes().max(OPERATION),
    }
}

/// The cost of moving this many scalars through a pointer.
pub fn of_access(m: &Module, pointer: Id, scalars: u32) -> Cost {
    match m.storage_class(pointer) {
        Some(StorageClass::Function | StorageClass::Private) => 0,
        Some(StorageClass::Input | StorageClass::Output) => scalars,
        Some(StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::PushConstant) => scalars.div_ceil(4),
        _ => ACCESS * scalars.div_ceil(4),
    }
}

fn is_saturation(m: &Module, id: Id) -> bool {
    m.ext(id) == Some(Ext::Glsl(GlslOp::FClamp))
        && [3, 4].map(|bound| m.constant_splat(m.arg(id, bound))) == [Some(0), Some(1f32.to_bits().into())]
}

fn of_reciprocal(m: &Module, divisor: Id) -> Cost {
    let is_splat = m.op(divisor) == Op::CompositeConstruct && m.args(divisor).all(|part| part == m.first_part(divisor));
    let lanes = scalars(m, m.ty(if is_splat { m.first_part(divisor) } else { divisor }));
    if m.is_global(divisor) { 0 } else { lanes * TRANSCENDENTAL }
}

/// `n` is the number of scalars in the first operand.
#[rustfmt::skip]
fn of_extended(function: Option<Ext>, n: u32) -> Cost {
    use {GlslOp as G, OpenClOp as C};
    const SLOW: Cost = TRANSCENDENTAL;
    match function {
        Some(Ext::Glsl(function)) => match function {
            G::FAbs => 0,
            G::Sqrt | G::InverseSqrt | G::Exp2 | G::Log2 => n * SLOW,
            G::Exp | G::Log | G::Sin | G::Cos => n * (SLOW + 1),
            G::Pow => n * (2 * SLOW + 1),
            G::Tan | G::Sinh | G::Cosh | G::Tanh | G::Asin | G::Acos | G::Atan | G::Atan2 | G::Asinh | G::Acosh
            | G::Atanh => n * 4 * SLOW,
            G::FMix | G::Cross | G::Reflect | G::FaceForward => 2 * n,
            G::SmoothStep => n * (SLOW + 5),
            G::Length => n + SLOW,
            G::Normalize | G::Distance => 2 * n + SLOW,
            G::Refract => 3 * n + 2 * SLOW,
            G::Determinant => 2 * n,
            G::MatrixInverse => n.saturating_mul(n / 2).min(MAX_SCALARS) + SLOW,
            _ => n,
        },
        Some(Ext::OpenCl(
            C::fabs | C::fmin | C::fmax | C::fma | C::mad | C::s_min | C::s_max | C::u_min | C::u_max | C::floor
            | C::fclamp | C::copysign,
        )) => n,
        // OpenCL's functions are exact to a few places, which takes a polynomial.
        Some(Ext::OpenCl(_)) => n.max(1) * 4 * SLOW,
        _ => n,
    }
}
