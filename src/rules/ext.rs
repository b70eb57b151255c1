//! Extended instructions as opcodes, so that a rule treats them like any other operation, and is written once for
//! GLSL.std.450 and OpenCL.std. They go by their GLSL names.

#![allow(non_upper_case_globals)]

use crate::grammar::{ExtSet, GlslOp, Op, OpenClOp};
use crate::ir::{Ext, Id, Module, Operand, Operands};

/// Past every real opcode.
pub(super) const FIRST: u16 = 0xFF00;
pub(super) const COUNT: u16 = 96;

macro_rules! functions {
    ($($name:ident $(= $opencl:ident)?),*) => {
        $(pub const $name: Op = Op(FIRST + GlslOp::$name.0 as u16);)*

        /// Those that OpenCL.std has too, defined wherever the GLSL one is. The first that fits is used.
        const IN_OPENCL: &[(Op, OpenClOp)] = &[$($(($name, OpenClOp::$opencl),)?)*];
    };
}

functions! {
    FAbs = fabs, SAbs = s_abs, Floor = floor, Ceil = ceil, Trunc = trunc, RoundEven = rint, Fract,
    NMin = fmin, NMax = fmax, FMin = fmin, FMax = fmax, NClamp = fclamp, FClamp = fclamp,
    SMin = s_min, SMax = s_max, SClamp = s_clamp, UMin = u_min, UMax = u_max, UClamp = u_clamp,
    Radians = radians, Degrees = degrees, Sin = sin, Cos = cos, Pow = pow, Sqrt = sqrt, InverseSqrt = rsqrt,
    Exp = exp, Exp2 = exp2, Log = log, Log2 = log2, Fma = fma, FMix, Step = step, SmoothStep,
    Length = length, Distance = distance, Normalize = normalize, Cross, FaceForward, Reflect
}

/// [`IN_OPENCL`] the other way round, by the number of the function.
static FROM_OPENCL: [Option<Op>; 256] = {
    let (mut operations, mut row) = ([None; 256], IN_OPENCL.len());
    while row > 0 {
        row -= 1;
        operations[IN_OPENCL[row].1.0 as usize] = Some(IN_OPENCL[row].0);
    }
    operations
};

pub(super) fn glsl(op: Op) -> Option<GlslOp> {
    op.0.checked_sub(FIRST).map(|number| GlslOp(number.into()))
}

/// The opcode of `id`, or the one that stands for its extended instruction.
#[inline]
pub fn operation_of(m: &Module, id: Id) -> Op {
    let op = m.op(id);
    if op == Op::ExtInst { extended_operation(m, id) } else { op }
}

#[inline(never)]
fn extended_operation(m: &Module, id: Id) -> Op {
    match m.ext(id) {
        Some(Ext::Glsl(GlslOp(number))) if number < COUNT.into() => Op(FIRST + number as u16),
        Some(Ext::OpenCl(function)) => FROM_OPENCL.get(function.0 as usize).copied().flatten().unwrap_or(Op::ExtInst),
        _ => Op::ExtInst,
    }
}

/// The set and the number that spell `op` in this module.
fn spelling(m: &Module, op: Op) -> Option<(ExtSet, u32)> {
    if m.is_kernel() {
        IN_OPENCL.iter().find(|row| row.0 == op).map(|row| (ExtSet::OpenCl, row.1.0))
    } else {
        Some((ExtSet::Glsl, glsl(op)?.0))
    }
}

pub(super) fn is_available(m: &Module, op: Op) -> bool {
    spelling(m, op).is_some()
}

/// The real opcode and operands for `op` applied to `args`. The import is added if the module lacks it.
pub fn call_operands(m: &mut Module, op: Op, args: &[Id]) -> (Op, Operands) {
    let args = args.iter().map(|&arg| Operand::Id(arg));
    match glsl(op).and_then(|_| spelling(m, op)) {
        Some((set, number)) => {
            (Op::ExtInst, [m.import(set).into(), Operand::Lit(number)].into_iter().chain(args).collect())
        }
        None => (op, args.collect()),
    }
}

pub(super) fn name(op: Op) -> String {
    glsl(op).map_or_else(|| op.to_string(), |function| function.to_string())
}
