//! Whether a new instruction or type may be introduced: by the module's version and environment, and by the tools
//! that read the output. If one of them takes the input, it must take the output and compute the same.

use std::cell::OnceCell;

use super::effects;
use crate::grammar::{ExecutionModel, GlslOp, Op, StorageClass, Version};
use crate::ir::{Ext, Flags, Id, IdMap, Module, Scalar, VectorShape};

/// A module with more entry points and exports than this is taken to suit the poorest language.
const MAX_ROOTS: usize = 16;

/// An instruction that a rewrite wants to make.
#[derive(Clone, Copy)]
pub struct Form<'a> {
    pub op: Op,
    /// For an extended instruction, its GLSL name, whichever set spells it.
    pub function: Option<GlslOp>,
    pub ty: Id,
    /// The values among its operands.
    pub args: &'a [Id],
    /// It does the work of a RelaxedPrecision instruction.
    pub is_relaxed: bool,
}

/// The shading languages that SPIRV-Cross writes, from the poorest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Language {
    WebGl1,
    WebGl2,
    Full,
}

#[derive(Default)]
pub struct Portability {
    /// The poorest language that might take the input. No pass raises it, so it may be worked out at any time.
    language: OnceCell<Language>,
}

impl Portability {
    /// Why the module may not be given this instruction.
    pub fn obstacle(&self, m: &Module, form: Form) -> Option<&'static str> {
        specification_obstacle(m, form).or_else(|| {
            if m.is_kernel() {
                return translator_obstacle(m, form);
            }
            naga_obstacle(m, form)
                .or_else(|| driver_obstacle(m, form))
                .or_else(|| self.lacking(m, language_of(m, form)))
        })
    }

    /// Whether values of this type may be made where there were none.
    pub fn allows_values_of(&self, m: &Module, ty: Id) -> bool {
        // GLSL ES 1.00 cannot copy an array.
        m.every_part(ty, |part| m.op(part) != Op::TypeArray) || !self.may_suit_webgl1(m)
    }

    pub fn may_suit_webgl1(&self, m: &Module) -> bool {
        self.lacking(m, Language::WebGl2).is_some()
    }

    /// Why the module may not be given a matrix of this size.
    pub fn matrix_obstacle(&self, m: &Module, rows: u32, columns: u32) -> Option<&'static str> {
        self.lacking(m, if rows == columns { Language::WebGl1 } else { Language::WebGl2 })
    }

    /// Whether a branch may become a select of this type. naga and HLSL have none of structs, arrays or matrices.
    pub fn allows_select(m: &Module, ty: Id) -> bool {
        m.shape(ty).is_some_and(|shape| m.can_compute_with(shape.scalar))
            || (m.is_pointer_type(ty) && !m.has_logical_pointers())
    }

    /// Whether a vector may be put together from shorter ones. The LLVM translator takes only scalars.
    pub fn allows_vector_constituents(m: &Module) -> bool {
        !m.is_kernel()
    }

    /// Whether naga might be asked to translate the module.
    pub fn suits_naga(m: &Module) -> bool {
        use ExecutionModel as Stage;
        stages(m).any(|stage| matches!(stage, Stage::Vertex | Stage::Fragment | Stage::GLCompute))
    }

    fn lacking(&self, m: &Module, needed: Language) -> Option<&'static str> {
        match needed {
            Language::WebGl1 => None,
            _ if needed <= *self.language.get_or_init(|| language_of_module(m)) => None,
            Language::WebGl2 => Some("WebGL 1 has no such operation or type, and might take this module"),
            Language::Full => Some("WebGL 2 has no such operation, and might take this module"),
        }
    }
}

fn stages(m: &Module) -> impl Iterator<Item = ExecutionModel> + '_ {
    m.entry_points().map(|entry| m.stage(entry))
}

fn operand_shape(m: &Module, form: Form, index: usize) -> Option<VectorShape> {
    m.shape(m.ty(*form.args.get(index)?))
}

fn specification_obstacle(m: &Module, form: Form) -> Option<&'static str> {
    use GlslOp as F;
    let Some(function) = form.function else {
        let has_one_condition = form.op == Op::Select
            && m.op(form.ty) == Op::TypeVector
            && form.args.first().is_some_and(|&condition| m.op(m.ty(condition)) == Op::TypeBool);
        return (has_one_condition && m.header.version < Version::V1_4)
            .then_some("before SPIR-V 1.4, a select of vectors needs a condition for each lane");
    };
    let Some(shape) = operand_shape(m, form, 0).filter(|shape| shape.scalar != Scalar::BFloat) else {
        return Some("the extended instruction does not take this type");
    };
    match function {
        F::Radians | F::Degrees | F::Sin | F::Cos | F::Pow | F::Exp | F::Exp2 | F::Log | F::Log2 if !m.is_kernel() => {
            (shape.scalar.width() > 32).then_some("GLSL.std.450's instruction takes 16 or 32 bits only")
        }
        F::Length | F::Distance | F::Normalize => {
            (shape.lanes > 4).then_some("the instruction takes at most four lanes")
        }
        _ => None,
    }
}

fn translator_obstacle(m: &Module, form: Form) -> Option<&'static str> {
    let is_vector = |ty| m.op(ty) == Op::TypeVector;
    (form.op == Op::CompositeConstruct && is_vector(form.ty) && form.args.iter().any(|&arg| is_vector(m.ty(arg))))
        .then_some("the LLVM translator builds a vector from scalars only")
}

fn driver_obstacle(m: &Module, form: Form) -> Option<&'static str> {
    let is_reduced = |&arg: &Id| {
        m.has(arg, Flags::RELAXED_PRECISION) || m.shape(m.ty(arg)).is_some_and(|shape| shape.scalar.width() < 32)
    };
    (form.function == Some(GlslOp::Fma) && (form.is_relaxed || form.args.iter().any(is_reduced)))
        .then_some("mobile drivers are slow at Fma of half or RelaxedPrecision values")
}

fn naga_obstacle(m: &Module, form: Form) -> Option<&'static str> {
    let lanes = m.shape(form.ty).map_or(0, |shape| shape.lanes);
    let is_missing = match form.function {
        Some(GlslOp::FaceForward | GlslOp::Reflect | GlslOp::Normalize) => lanes == 1,
        _ => matches!(form.op, Op::LogicalAnd | Op::LogicalOr) && lanes > 1,
    };
    if is_missing && Portability::suits_naga(m) {
        return Some("naga does not take the operation with this number of lanes");
    }
    (!types_tell_signedness(m, form))
        .then_some("naga takes signedness from the types, which would not match the opcode")
}

/// Whether reading signedness from the types gives what the opcode means. naga itself casts the operands of sums,
/// products, bitwise operations and comparisons.
fn types_tell_signedness(m: &Module, form: Form) -> bool {
    use GlslOp as F;
    let result = m.is_signed(form.ty);
    let mut operands = form.args.iter().map(|&arg| m.is_signed(m.ty(arg)));
    let first = operands.clone().next().flatten();
    let is = |found: Option<bool>, signed: bool| found.is_none_or(|found| found == signed);
    let mut all_are = |signed| is(result, signed) && operands.all(|operand| is(operand, signed));
    match (form.op, form.function) {
        (_, Some(F::SMin | F::SMax | F::SClamp | F::SAbs)) => all_are(true),
        (_, Some(F::UMin | F::UMax | F::UClamp)) => all_are(false),
        (Op::SDiv | Op::SRem | Op::SMod | Op::SNegate | Op::SConvert | Op::ConvertSToF | Op::ConvertFToS, _) => {
            all_are(true)
        }
        (Op::UDiv | Op::UMod | Op::UConvert | Op::ConvertUToF, _) => all_are(false),
        (Op::ShiftRightArithmetic | Op::BitFieldSExtract, _) => is(result, true) && is(first, true),
        (Op::ShiftRightLogical | Op::BitFieldUExtract, _) => is(result, false) && is(first, false),
        (Op::ShiftLeftLogical, _) => result == first,
        _ => true,
    }
}

#[rustfmt::skip]
fn language_of(m: &Module, form: Form) -> Language {
    use GlslOp as F;
    let is_oblong = m.op(form.ty) == Op::TypeMatrix && m.element_count(form.ty) != m.element_count(m.inner_type(form.ty));
    match (form.op, form.function) {
        (Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract | Op::BitReverse | Op::BitCount, _)
        | (_, Some(F::FindILsb | F::FindSMsb | F::FindUMsb)) => Language::Full,
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::BitwiseAnd | Op::BitwiseOr
        | Op::BitwiseXor | Op::Not | Op::UMod | Op::UDiv | Op::ConvertFToU | Op::ConvertUToF, _)
        | (_, Some(F::SMin | F::SMax | F::SClamp | F::SAbs | F::UMin | F::UMax | F::UClamp)) => Language::WebGl2,
        _ if is_oblong => Language::WebGl2,
        _ => Language::WebGl1,
    }
}

/// Only what is needed counts, since SPIRV-Cross leaves out the rest.
fn language_of_module(m: &Module) -> Language {
    let is_web_stage = |stage| matches!(stage, ExecutionModel::Vertex | ExecutionModel::Fragment);
    // A library may be linked into any stage.
    if m.is_kernel() || (stages(m).next().is_some() && !stages(m).any(is_web_stage)) {
        return Language::Full;
    }
    let is_exported = |&def: &Id| m.linkage(def).is_some();
    let exports = m.functions().map(|func| m.function(func).def).filter(is_exported);
    let entries = m.entry_points().filter(|&entry| is_web_stage(m.stage(entry)));
    let roots = entries.map(|entry| m.entry_function(entry)).chain(exports);
    // Each is translated by itself, so the poorest counts.
    let languages = roots
        .enumerate()
        .map(|(count, root)| if count < MAX_ROOTS { language_of_code(m, root) } else { Language::WebGl1 });
    languages.min().unwrap_or(Language::WebGl1)
}

fn language_of_code(m: &Module, function: Id) -> Language {
    let (mut language, mut seen, mut pending) = (Language::WebGl1, IdMap::<()>::default(), vec![function]);
    while let Some(id) = pending.pop().filter(|_| language < Language::Full) {
        if !seen.insert(id, ()) {
            continue;
        }
        if let Some(func) = m.as_function(id) {
            pending.extend(m.instructions(func).filter(|&id| !effects(m, id).is_removable()));
        } else if !m.is_global(id) {
            language = language.max(language_needed_by(m, id));
            pending.extend(m.args(id));
        }
    }
    language
}

fn language_needed_by(m: &Module, id: Id) -> Language {
    let function = if let Some(Ext::Glsl(function)) = m.ext(id) { Some(function) } else { None };
    match m.op(id) {
        Op::ImageWrite | Op::ImageTexelPointer => Language::Full,
        Op::Load | Op::Store if m.storage_class(m.pointer(id)) == Some(StorageClass::StorageBuffer) => Language::Full,
        Op::ImageFetch | Op::ImageQuerySizeLod => Language::WebGl2,
        op => language_of(m, Form { op, function, ty: m.ty(id), args: &[], is_relaxed: false }),
    }
}
