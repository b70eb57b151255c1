//! The memory operands of an access.

use crate::grammar::{MemoryAccess as M, OperandKind, StorageClass as S};
use crate::validate::ops::scopes;
use crate::validate::prelude::*;

rules! {
    DIRECTION = "memory.operand-direction", "Only writes are made available, and only reads made visible.";
    NON_PRIVATE = "memory.non-private",
        "Availability and visibility need NonPrivatePointer, which needs shared storage.";
    TWO_MASKS = "memory.two-operands", "A copy has two sets of memory operands only from SPIR-V 1.4.";
    ALIGNMENT = "memory.alignment", "An alignment is a power of two.";
    UNALIGNED = "memory.needs-aligned" ["PhysicalStorageBuffer64-04708"],
        "An access through a physical buffer pointer says how it is aligned.";
    UNDERALIGNED = "memory.underaligned" ["PhysicalStorageBuffer64-06314"],
        "An access through a physical buffer pointer is aligned to its widest scalar.";
}

/// The pointer types that an instruction goes through, and the type of what it moves.
#[derive(Clone, Copy)]
pub struct Access<'c> {
    pub reads: Option<&'c Type<'c>>,
    pub writes: Option<&'c Type<'c>>,
    pub data: &'c Type<'c>,
}

impl Access<'_> {
    fn classes(&self) -> impl Iterator<Item = StorageClass> {
        self.reads.iter().chain(&self.writes).map(|pointer| pointer.storage)
    }
}

/// The mask, if there is one, is at `position` in the instruction's `args`.
#[inline(always)]
pub fn check(cx: &Context, inst: Instruction, position: usize, access: Access) -> Check {
    let is_physical = |pointer: &Type| pointer.storage == S::PhysicalStorageBuffer;
    let is_physical = access.reads.is_some_and(is_physical) || access.writes.is_some_and(is_physical);
    let is_plain = match M(inst.arg(position)) {
        M::Aligned => inst.arg(position + 1).is_power_of_two(),
        mask => mask.0 == 0,
    };
    if is_plain && !is_physical { Ok(()) } else { mask(cx, inst, position, access, is_physical) }
}

pub fn check_copy(cx: &Context, inst: Instruction, first: usize, access: Access) -> Check {
    let is_mask = |&position: &usize| inst.arg_kinds()[position] == OperandKind::MemoryAccess;
    let Some(second) = (first + 1..inst.args().len()).find(is_mask) else { return check(cx, inst, first, access) };
    let template = "separate memory operands for target and source need SPIR-V 1.4, but the module is {}";
    require!(cx, inst, cx.version >= Version::V1_4, TWO_MASKS, template, cx.version);
    check(cx, inst, first, Access { reads: None, ..access })?;
    check(cx, inst, second, Access { writes: None, ..access })
}

fn mask(cx: &Context, inst: Instruction, position: usize, access: Access, is_physical: bool) -> Check {
    let has = |flag: M| inst.arg(position) & flag.0 != 0;
    let mut parameters = inst.args().iter().copied().skip(position + 1);
    if let Some(alignment) = has(M::Aligned).then(|| parameters.next()).flatten() {
        require!(cx, inst, alignment.is_power_of_two(), ALIGNMENT, "the alignment {} is not a power of two", alignment);
        let (widest, template) = (access.data.widest / 8, "the alignment is {}, but {type} holds a scalar of {} bytes");
        require!(cx, inst, !is_physical || alignment >= widest, UNDERALIGNED, template, alignment, access.data, widest);
    } else if matches!(inst.op(), Op::Load | Op::Store | Op::CopyMemory | Op::CopyMemorySized) {
        let template = "{op} through a PhysicalStorageBuffer pointer needs an Aligned operand";
        require!(cx, inst, !is_physical, UNALIGNED, template);
    }
    let directions =
        [(M::MakePointerAvailable, access.writes, "writes"), (M::MakePointerVisible, access.reads, "reads")];
    for (flag, pointer, direction) in directions.into_iter().filter(|&(flag, ..)| has(flag)) {
        require!(cx, inst, pointer.is_some(), DIRECTION, "{} is only for an access that {}", flag, direction);
        require!(cx, inst, has(M::NonPrivatePointer), NON_PRIVATE, "{} needs NonPrivatePointer too", flag);
        scopes::memory(cx, inst, parameters.next().unwrap_or(0))?;
    }
    match access.classes().find(|&class| has(M::NonPrivatePointer) && !is_shared(class)) {
        Some(class) => {
            fail!(cx, inst, NON_PRIVATE, "NonPrivatePointer is for storage that invocations share, not {}", class)
        }
        None => Ok(()),
    }
}

#[rustfmt::skip]
fn is_shared(class: StorageClass) -> bool {
    matches!(
        class,
        S::Uniform | S::Workgroup | S::CrossWorkgroup | S::Generic | S::Image | S::StorageBuffer
            | S::PhysicalStorageBuffer
    )
}
