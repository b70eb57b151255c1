//! The intrinsics of scalars and vectors of floats.

use super::{Call, WRONG_SIGNATURE};
use crate::analysis::Permissions;
use crate::grammar::{Decoration, ExecutionMode, ExtSet, FPFastMathMode, GlslOp, Op, OpenClOp};
use crate::ir::{Flags, FpMode, Id, Operand, Operands, Scalar};
use crate::rules::float_constant;

type Lowered = Result<Id, &'static str>;

pub fn canonicalize(call: &mut Call) -> Lowered {
    let ty = call.uniform_type::<1>()?;
    Ok(call.computing(ty, &call.args.clone(), |call, ty, args| call.quiet(ty, args[0])))
}

pub fn minimum(call: &mut Call) -> Lowered {
    extreme(call, GlslOp::NMin, OpenClOp::fmin)
}

pub fn maximum(call: &mut Call) -> Lowered {
    extreme(call, GlslOp::NMax, OpenClOp::fmax)
}

fn extreme(call: &mut Call, glsl: GlslOp, opencl: OpenClOp) -> Lowered {
    let ty = call.uniform_type::<2>()?;
    let (m, floats) = (&*call.m, &call.cx.floats);
    let promised = m.decoration_value(call.id, Decoration::FPFastMathMode).unwrap_or(0);
    let is_promised = |flag: FPFastMathMode| promised & (flag.0 | FPFastMathMode::Fast.0) != 0;
    // A shader's general freedom with NaN is no promise: handling it is the point of this intrinsic.
    let is_granted = (m.is_kernel() || floats.mode() == FpMode::Fast)
        && floats.permissions(m, call.id).contains(Permissions::NOT_NAN);
    let may_be_nan = !is_promised(FPFastMathMode::NotNaN) && !is_granted;
    let orders_zeros = floats.mode() == FpMode::Strict && !is_promised(FPFastMathMode::NSZ);
    Ok(call.computing(ty, &call.args.clone(), |call, ty, args| {
        let [x, y] = [args[0], args[1]].map(|arg| if may_be_nan { call.quiet(ty, arg) } else { arg });
        let result = call.extended(ty, glsl, opencl, &[x, y]);
        if orders_zeros { call.order_zeros(ty, [x, y], result, glsl == GlslOp::NMin) } else { result }
    }))
}

pub fn sincos(call: &mut Call) -> Lowered {
    let is_double = call
        .args
        .first()
        .and_then(|&x| call.m.shape(call.m.ty(x)))
        .is_some_and(|shape| shape.scalar == Scalar::Float(64));
    if is_double && !call.m.is_kernel() {
        return Err(
            "GLSL.std.450's Sin and Cos take 16 or 32 bits; a double needs OpenCL.std, which only a kernel has",
        );
    }
    pair(call, [(GlslOp::Sin, OpenClOp::sin), (GlslOp::Cos, OpenClOp::cos)])
}

pub fn sincospi(call: &mut Call) -> Lowered {
    if !call.m.is_kernel() {
        return Err("it needs sinpi and cospi of OpenCL.std, which only a kernel has; GLSL.std.450 has neither");
    }
    pair(call, [(GlslOp::Sin, OpenClOp::sinpi), (GlslOp::Cos, OpenClOp::cospi)])
}

fn pair(call: &mut Call, functions: [(GlslOp, OpenClOp); 2]) -> Lowered {
    let [x] = call.args[..] else { return Err(WRONG_SIGNATURE) };
    let (result, ty) = (call.m.ty(call.id), call.m.ty(x));
    if call.m.op(result) != Op::TypeStruct || !call.m.args(result).eq([ty, ty]) || !call.is_float(ty) {
        return Err(WRONG_SIGNATURE);
    }
    let halves = functions
        .map(|(glsl, opencl)| call.computing(ty, &[x], |call, ty, args| call.extended(ty, glsl, opencl, args)));
    Ok(call.emit(Op::CompositeConstruct, result, &halves))
}

pub fn faceforward(call: &mut Call) -> Lowered {
    if call.m.is_kernel() {
        return Err("it needs FaceForward of GLSL.std.450, which only a shader has");
    }
    let ty = call.uniform_type::<3>()?;
    Ok(call.computing(ty, &call.args.clone(), |call, ty, args| {
        call.instruction(ty, ExtSet::Glsl, GlslOp::FaceForward.0, args)
    }))
}

impl Call<'_, '_> {
    fn is_float(&self, ty: Id) -> bool {
        self.m.shape(ty).is_some_and(|shape| shape.scalar.is_float())
    }

    /// The float type that the result and all `N` operands have.
    fn uniform_type<const N: usize>(&self) -> Lowered {
        let ty = self.m.ty(self.id);
        let fits = self.is_float(ty) && self.args.len() == N && self.args.iter().all(|&arg| self.m.ty(arg) == ty);
        if fits { Ok(ty) } else { Err(WRONG_SIGNATURE) }
    }

    fn extended(&mut self, ty: Id, glsl: GlslOp, opencl: OpenClOp, args: &[Id]) -> Id {
        let (set, number) = if self.m.is_kernel() { (ExtSet::OpenCl, opencl.0) } else { (ExtSet::Glsl, glsl.0) };
        self.instruction(ty, set, number, args)
    }

    fn instruction(&mut self, ty: Id, set: ExtSet, number: u32, args: &[Id]) -> Id {
        let head = [self.m.import(set).into(), Operand::Lit(number)];
        let operands: Operands = head.into_iter().chain(args.iter().copied().map(Operand::Id)).collect();
        self.emit_operands(Op::ExtInst, ty, &operands)
    }

    /// An operation that neither we nor a driver may rewrite.
    fn exact(&mut self, op: Op, ty: Id, args: &[Id]) -> Id {
        let id = self.emit(op, ty, args);
        self.m.mark(id, Flags::EXACT);
        // FPFastMathDefault grants permissions to what is undecorated, and forbids NoContraction.
        if self.m.execution_modes().any(|mode| self.m.execution_mode(mode) == ExecutionMode::FPFastMathDefault) {
            self.m.decorate(id, Decoration::FPFastMathMode, &[0]);
        } else if !self.m.is_kernel() {
            self.m.decorate(id, Decoration::NoContraction, &[]);
        }
        id
    }

    /// A product with 1.0 quiets a signaling NaN.
    fn quiet(&mut self, ty: Id, x: Id) -> Id {
        let one = float_constant(self.m, ty, 1.0);
        self.exact(Op::FMul, ty, &[x, one])
    }

    /// Puts -0.0 below +0.0. The sum of two zeros is the greater, so no integer type is needed to read their signs.
    fn order_zeros(&mut self, ty: Id, [x, y]: [Id; 2], otherwise: Id, is_minimum: bool) -> Id {
        let (boolean, lanes) = (self.m.bool_type(), self.m.shape(ty).map_or(1, |shape| shape.lanes));
        let (condition, zero) = (self.m.vector_type(boolean, lanes), float_constant(self.m, ty, 0.0));
        let tests = [x, y].map(|operand| self.emit(Op::FOrdEqual, condition, &[operand, zero]));
        let are_zeros = self.emit(Op::LogicalAnd, condition, &tests);
        let settled = if is_minimum {
            let flipped = self.emit(Op::FNegate, ty, &[x]);
            let greater = self.exact(Op::FSub, ty, &[flipped, y]);
            self.emit(Op::FNegate, ty, &[greater])
        } else {
            self.exact(Op::FAdd, ty, &[x, y])
        };
        self.emit(Op::Select, ty, &[are_zeros, settled, otherwise])
    }
}
