//! The capabilities, versions and extensions that the grammar asks of each opcode and enumerant.

use crate::grammar::{Availability, BuiltIn, Category, GroupOperation, OperandKind as Kind};
use crate::validate::message::alternatives;
use crate::validate::message::enumerant_name;
use crate::validate::prelude::*;

rules! {
    CAPABILITY = "capability.missing", "An opcode or enumerant is used only with a capability that enables it.";
    EXTENSION = "extension.missing", "An opcode or enumerant outside this version's core comes with its extension.";
    TOO_NEW = "version.too-old", "An opcode or enumerant is used only in a SPIR-V version that has it.";
    REMOVED = "version.removed", "An opcode or enumerant is not used after the version that removed it.";
    RESERVED = "version.reserved", "Reserved opcodes are not used.";
}

/// The capabilities that let a shader keep 16-bit numbers in some storage class.
pub const STORAGE_16: [Capability; 4] = [
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
];

pub fn check(cx: &Context) {
    // A value that lacks a capability is still the value that its users expect.
    let refuse = |inst: Instruction| {
        if inst.result_id() == 0 {
            cx.mark_faulty(inst);
        }
    };
    // A module repeats a few opcodes and enumerants, so those that passed lately are remembered.
    let mut passed = [u64::MAX; 256];
    let mut check_once = |index: usize, kind: Kind, value: u32| {
        let key = (kind as u64) << 32 | u64::from(value);
        let slot = &mut passed[(value as usize).wrapping_add(kind as usize * 37) % 256];
        if *slot != key {
            match operand(cx, cx.at(index), kind, value) {
                Ok(()) => *slot = key,
                Err(Stop) => refuse(cx.at(index)),
            }
        }
    };
    for &(index, kind, value) in cx.enumerants() {
        check_once(index as usize, kind, value);
    }
}

#[inline(never)]
fn operand(cx: &Context, inst: Instruction, kind: Kind, value: u32) -> Check {
    match (kind, kind.spec().category) {
        (Kind::Opcode, _) => inst.op().spec().map_or(Ok(()), |spec| opcode(cx, inst, spec.name, &spec.availability)),
        (_, Category::ValueEnum) => enumerant(cx, inst, kind, value),
        (_, Category::BitEnum) => {
            let mut bits = (0..u32::BITS - value.leading_zeros()).map(|bit| 1 << bit).filter(|bit| value & bit != 0);
            bits.try_for_each(|bit| enumerant(cx, inst, kind, bit))
        }
        _ => Ok(()),
    }
}

fn opcode(cx: &Context, inst: Instruction, name: &str, needs: &Availability) -> Check {
    let op = inst.op();
    if (Op::ImageSparseSampleProjImplicitLod..=Op::ImageSparseSampleProjDrefExplicitLod).contains(&op) {
        return fail!(cx, inst, RESERVED, "{op} is reserved, and may not be used");
    }
    let is_amd_group = (Op::GroupIAddNonUniformAMD..=Op::GroupSMaxNonUniformAMD).contains(&op);
    if !(is_amd_group && cx.has_extension("SPV_AMD_shader_ballot")) {
        capabilities(cx, inst, name, needs.capabilities)?;
    }
    // A capability answers for its own version and extension, unless it is as old as Shader.
    let has_own_version = needs.capabilities.is_empty() || op == Op::TerminateInvocation;
    if has_own_version || needs.last_version.is_some() { version(cx, inst, name, needs) } else { Ok(()) }
}

fn enumerant(cx: &Context, inst: Instruction, kind: Kind, value: u32) -> Check {
    let Some(enumerant) = kind.enumerant(value) else { return Ok(()) };
    let (name, needs) = (enumerant.name, &enumerant.availability);
    let is_exempt = match kind {
        // Compilers declare all of gl_PerVertex, whether or not the shader uses these.
        Kind::BuiltIn => matches!(BuiltIn(value), BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance),
        Kind::GroupOperation => {
            GroupOperation(value) <= GroupOperation::ExclusiveScan && cx.has_extension("SPV_AMD_shader_ballot")
        }
        Kind::Decoration if Decoration(value) == Decoration::FPRoundingMode && cx.is_vulkan() => {
            return capabilities(cx, inst, name, &STORAGE_16);
        }
        _ => false,
    };
    let is_current = needs.is_core_in(cx.version) && needs.last_version.is_none();
    if is_exempt || (is_current && (needs.capabilities.is_empty() || cx.has_any(needs.capabilities))) {
        return Ok(());
    }
    if kind != Kind::Capability {
        capabilities(cx, inst, name, needs.capabilities)?;
    }
    version(cx, inst, name, needs)
}

fn capabilities(cx: &Context, inst: Instruction, name: &str, any: &[Capability]) -> Check {
    if any.is_empty() || cx.has_any(any) {
        return Ok(());
    }
    if !cx.is_first(CAPABILITY, any[0].0) {
        return Err(Stop);
    }
    let names = alternatives(&mut any.iter().map(|capability| enumerant_name(Kind::Capability, capability.0)));
    fail!(cx, inst, CAPABILITY, "{} needs the {} capability, which is not declared", name, &names)
}

fn version(cx: &Context, inst: Instruction, name: &str, needs: &Availability) -> Check {
    if let Some(last) = needs.last_version.filter(|&last| last < cx.version) {
        return fail!(
            cx,
            inst,
            REMOVED,
            "{} was removed after SPIR-V {}, but the module is {}",
            name,
            last,
            cx.version
        );
    }
    if needs.version.is_some_and(|first| first <= cx.version) || needs.extensions.iter().any(|it| cx.has_extension(it))
    {
        return Ok(());
    }
    // Names are static, so the address of one stands for it.
    if needs.extensions.first().is_some_and(|name| !cx.is_first(EXTENSION, name.as_ptr().addr() as u32)) {
        return Err(Stop);
    }
    let extensions = alternatives(&mut needs.extensions.iter().copied());
    match (needs.version, needs.extensions) {
        (None, []) => Ok(()),
        (Some(first), []) => {
            fail!(cx, inst, TOO_NEW, "{} needs SPIR-V {} or later, but the module is {}", name, first, cx.version)
        }
        (None, _) => fail!(cx, inst, EXTENSION, "{} needs the extension {}, which is not declared", name, &extensions),
        (Some(first), _) => {
            let template = "{} needs SPIR-V {} or the extension {}, but the module is {} without it";
            fail!(cx, inst, EXTENSION, template, name, first, &extensions, cx.version)
        }
    }
}
