//! Decorations on the results of operations.

use crate::grammar::{
    Decoration as D, ExecutionMode, ExtSet, FPFastMathMode, FPRoundingMode, OpenClOp, StorageClass as S,
};
use crate::validate::ops::scopes;
use crate::validate::prelude::*;

rules! {
    UNIFORM = "decoration.uniform", "Uniform and UniformId are for values.";
    WRAP = "decoration.no-wrap", "NoSignedWrap and NoUnsignedWrap are for integer operations that can overflow.";
    ROUNDING = "decoration.rounding",
        "FPRoundingMode is for conversions; in shaders, for those that are stored as 16-bit floats.";
    ROUNDING_MODE = "decoration.rounding-mode" ["FPRoundingMode-04675"],
        "Vulkan rounds to nearest even or towards zero.";
    FAST_MATH_DEFAULT = "decoration.fast-math-default",
        "Under FPFastMathDefault, there is no NoContraction and no Fast.";
}

pub fn check(cx: &Context, target: Instruction, applied: &Applied) -> Check {
    let (id, decoration, here) =
        (applied.target, applied.decoration, related(cx.at(applied.index()), "the decoration"));
    match decoration {
        D::Uniform | D::UniformId => {
            let ty = cx.result_type(target);
            let template = "{} is for values, but {def} is not one";
            require!(cx, target, !ty.is_none() && !ty.is_void(), UNIFORM, template, decoration, id, here);
            if decoration == D::UniformId
                && let Some(scope) = cx.def(applied.value())
            {
                scopes::execution(cx, target, scope.result_id())?;
            }
        }
        D::NoSignedWrap | D::NoUnsignedWrap => {
            let overflows = matches!(target.op(), Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical | Op::SNegate);
            let template = "{} cannot be applied to {op}";
            require!(cx, target, overflows || target.op().is_ext_inst(), WRAP, template, decoration, here);
        }
        D::FPRoundingMode => rounding(cx, target, applied)?,
        D::NoContraction | D::FPFastMathMode
            if decoration == D::NoContraction || applied.value() & FPFastMathMode::Fast.0 != 0 =>
        {
            let has_default =
                |cx: &Context, entry: &EntryPoint| cx.has_mode(entry.function, ExecutionMode::FPFastMathDefault);
            let is_global = cx.function_of(target).is_none();
            let users = is_global.then(|| cx.users(id)).into_iter().flatten();
            if let Some((inst, entry)) =
                users.chain([target]).find_map(|it| Some((it, cx.entry_reaching(it, has_default)?)))
            {
                let what = if decoration == D::NoContraction { "NoContraction" } else { "the Fast mode" };
                let template = "{id} has {}, but the entry point {id} reaches it and has FPFastMathDefault";
                fail!(cx, inst, FAST_MATH_DEFAULT, template, id, what, entry.function, here)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn rounding(cx: &Context, target: Instruction, applied: &Applied) -> Check {
    let (op, here) = (target.op(), related(cx.at(applied.index()), "the decoration"));
    if !cx.has(Capability::Shader) {
        let is_root = target.ext_set() == Some(ExtSet::OpenCl) && OpenClOp(target.ext_number()) == OpenClOp::sqrt;
        let fits = match op {
            Op::FConvert | Op::ConvertFToU | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertUToF => true,
            _ => (op == Op::FDiv || is_root) && cx.has(Capability::RoundedDivideSqrtINTEL),
        };
        let template =
            "FPRoundingMode is for float conversions, and with RoundedDivideSqrtINTEL for OpFDiv and sqrt; not {op}";
        require!(cx, target, fits, ROUNDING, template, here);
        return Ok(());
    }
    let template = "in a shader, FPRoundingMode is only for OpFConvert, not {op}";
    require!(cx, target, op == Op::FConvert, ROUNDING, template, here);
    let is_basic = matches!(FPRoundingMode(applied.value()), FPRoundingMode::RTE | FPRoundingMode::RTZ);
    let template = "in Vulkan the rounding mode must be RTE or RTZ";
    require!(cx, target, is_basic || !cx.is_vulkan(), ROUNDING_MODE, template, here);
    let is_allowed = |user: &Instruction| match user.op() {
        Op::Store => {
            let (pointer, pointee) = (cx.arg_type(*user, 0), cx.arg_type(*user, 1));
            let is_external = matches!(
                pointer.storage,
                S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform | S::PushConstant | S::Input | S::Output
            );
            is_external && pointee.is_scalar_or_vector_of(Op::TypeFloat) && pointee.width == 16
        }
        op => {
            op == Op::FConvert || cx.function_of(*user).is_none() || user.ext_set().is_some_and(ExtSet::is_non_semantic)
        }
    };
    match cx.users(applied.target).find(|user| !is_allowed(user)) {
        Some(user) => {
            let template =
                "{id} has a rounding mode, so it can only be stored, as 16-bit floats, to a buffer or an output";
            fail!(cx, target, ROUNDING, template, applied.target, here, related(user, "used otherwise here"))
        }
        None => Ok(()),
    }
}
