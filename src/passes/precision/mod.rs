//! Passes that trade the precision of a shader's 32-bit floats for speed.

pub mod half;
pub mod relax;

use crate::grammar::{GlslOp, Op};
use crate::ir::{Ext, Id, Module, Scalar};

/// Whether `ty` is a 32-bit float, or a vector or a matrix of them.
fn is_single(m: &Module, ty: Id) -> bool {
    let column = if m.op(ty) == Op::TypeMatrix { m.inner_type(ty) } else { ty };
    m.shape(column).is_some_and(|shape| shape.scalar == Scalar::Float(32))
}

/// Whether this only picks and arranges its operands' lanes.
#[rustfmt::skip]
fn moves_lanes(op: Op) -> bool {
    matches!(
        op,
        Op::Phi | Op::Select | Op::CopyObject | Op::CompositeConstruct | Op::CompositeExtract | Op::CompositeInsert
            | Op::VectorShuffle | Op::VectorExtractDynamic | Op::VectorInsertDynamic | Op::Transpose
    )
}

/// Whether `id` is float arithmetic that means the same at every width.
#[rustfmt::skip]
fn computes_at_any_width(m: &Module, id: Id) -> bool {
    use GlslOp as G;
    match m.ext(id) {
        Some(Ext::Glsl(G::Modf | G::ModfStruct | G::Frexp | G::FrexpStruct)) => false,
        Some(Ext::Glsl(op)) => [G::Round..=G::Ldexp, G::Length..=G::Refract, G::NMin..=G::NClamp]
            .iter()
            .any(|run| run.contains(&op)),
        _ => matches!(
            m.op(id),
            Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FMod | Op::FRem | Op::Dot | Op::FmaKHR
                | Op::VectorTimesScalar | Op::MatrixTimesScalar | Op::VectorTimesMatrix | Op::MatrixTimesVector
                | Op::MatrixTimesMatrix | Op::OuterProduct | Op::ConvertSToF | Op::ConvertUToF
        ),
    }
}
