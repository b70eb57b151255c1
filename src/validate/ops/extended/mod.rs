//! Extended instruction sets: their imports, and which file checks each.

pub mod clspv;
pub mod debug_info;
pub mod debug_lines;
pub mod glsl;
pub mod opencl;

use super::graphs;
use crate::grammar::{ExtSet, Quantifier};
use crate::validate::prelude::*;

rules! {
    VERSION = "extended.version", "An import names a known version of its set, and one that has the instructions used.";
}

pub fn check(cx: &Context, inst: Instruction) -> Check {
    match inst.ext_set() {
        Some(set) if inst.op() == Op::ExtInstImport => check_import(cx, inst, set),
        Some(ExtSet::Glsl) => glsl::check(cx, inst),
        Some(ExtSet::OpenCl) => opencl::check(cx, inst),
        Some(ExtSet::OpenClDebugInfo | ExtSet::ShaderDebugInfo) => debug_info::check(cx, inst),
        Some(ExtSet::ClspvReflection) => clspv::check(cx, inst),
        Some(ExtSet::GraphDebugInfo) => graphs::check_debug_info(cx, inst),
        _ => Ok(()),
    }
}

/// The number that ends an import's name.
fn version(import: Instruction) -> Option<u32> {
    import.string(0).strip_prefix(import.ext_set()?.import_name())?.parse().ok()
}

fn check_import(cx: &Context, inst: Instruction, set: ExtSet) -> Check {
    let known = match set {
        ExtSet::ArmExperimentalMl | ExtSet::GraphDebugInfo => 1..=1,
        ExtSet::ClspvReflection if cx.version < Version::V1_6 => 1..=7,
        // Later versions only add to it.
        ExtSet::ShaderDebugInfo => 100..=u32::MAX,
        _ => return Ok(()),
    };
    let template = "the import \"{}\" must end in a version of its set, such as {}";
    let is_texel = version(inst).is_some_and(|it| known.contains(&it));
    require!(cx, inst, is_texel, VERSION, template, &inst.string(0), *known.start());
    Ok(())
}

fn require_version(cx: &Context, inst: Instruction, least: u32) -> Check {
    let imported = cx.def(inst.ext_import()).and_then(version).unwrap_or(least);
    let template = "this {op} needs version {} of its set, but {def} imports version {}";
    require!(cx, inst, imported >= least, VERSION, template, least, inst.ext_import(), imported);
    Ok(())
}

/// The operands after the instruction's number. If a later version of its set has added some, only the required ones.
fn known_operands<'m>(inst: Instruction<'m>) -> &'m [u32] {
    let all = &inst.args()[2..];
    let specs = inst.ext_set().and_then(|set| set.instruction(inst.ext_number())).map_or(&[][..], |spec| spec.operands);
    if all.len() <= specs.len() || specs.last().is_some_and(|last| last.quantifier == Quantifier::Many) {
        return all;
    }
    &all[..specs.iter().take_while(|spec| spec.quantifier == Quantifier::One).count()]
}

/// The extended instruction that defines `id`, if it is of the same set as `inst`.
pub fn sibling<'m>(cx: &Context<'m>, inst: Instruction, id: u32) -> Option<Instruction<'m>> {
    cx.def(id).filter(|def| def.op().is_ext_inst() && def.ext_set() == inst.ext_set())
}

/// The value of an `OpConstant` that is a 32-bit unsigned integer, which is how non-semantic sets spell a literal.
#[inline]
pub fn literal(cx: &Context, id: u32) -> Option<u32> {
    let constant = cx.def_if(id, Op::Constant)?;
    let ty = cx.result_type(constant);
    (ty.is_int_of(32) && !ty.signed).then(|| constant.arg(0))
}
