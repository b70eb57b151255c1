//! The memory operands of loads, stores and copies, and the image operands of texel accesses.

use std::ops::Range;

use crate::grammar::{ImageOperands, MemoryAccess, Op, OperandKind, Version};
use crate::ir::{Id, Module, Operand, Operands};

/// How freely an access may be removed, merged or moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strictness {
    Plain,
    /// It takes part in the order between invocations, so it stands for no other access, and none for it.
    Ordered,
    /// It must happen just as it is written.
    Volatile,
}

const HINTS: u32 = MemoryAccess::Aligned.0 | MemoryAccess::Nontemporal.0;

/// Whether a mask of memory operands leaves its access [plain](Strictness::Plain).
#[inline]
pub fn has_only_hints(mask: u32) -> bool {
    mask & !HINTS == 0
}

/// A mask, and the operands that its bits add.
#[derive(Clone)]
pub struct MemoryOperands {
    mask: u32,
    place: Range<usize>,
}

impl MemoryOperands {
    /// Those of the access through operand `pointer` of a load, a store or a copy.
    pub fn of(m: &Module, id: Id, pointer: usize) -> Self {
        let start = match m.op(id) {
            Op::Load => 1,
            Op::CopyMemorySized => 3,
            _ => 2,
        };
        let first = Self::at(m, id, start);
        // A copy's second set is for its source. One set alone is for both sides.
        if pointer == 1 && first.place.end < m.operand_count(id) { Self::at(m, id, first.place.end) } else { first }
    }

    fn at(m: &Module, id: Id, start: usize) -> Self {
        const WITH_OPERAND: u32 = MemoryAccess::Aligned.0
            | MemoryAccess::MakePointerAvailable.0
            | MemoryAccess::MakePointerVisible.0
            | MemoryAccess::AliasScopeINTELMask.0
            | MemoryAccess::NoAliasINTELMask.0;
        let mask = m.lit(id, start);
        let end = start + 1 + (mask & WITH_OPERAND).count_ones() as usize;
        Self { mask, place: start..end.min(m.operand_count(id)) }
    }

    pub fn has(&self, bit: MemoryAccess) -> bool {
        self.mask & bit.0 != 0
    }

    /// Sets a bit of the mask for the access through operand `pointer` of a load, a store or a copy.
    pub fn add(m: &mut Module, id: Id, pointer: usize, bit: MemoryAccess, scope: Option<Id>) {
        // Before 1.4 a copy has one set. From then on, one that is for the source needs its own.
        if matches!(m.op(id), Op::CopyMemory | Op::CopyMemorySized) && m.header.version >= Version::V1_4 {
            let [target, source] = [0, 1].map(|side| Self::of(m, id, side));
            if target.place == source.place {
                let shared: Operands = target.operands(m, id).collect();
                m.push_operands(id, if shared.is_empty() { &[Operand::Lit(0); 2] } else { &shared });
            }
        }
        add_to_mask(m, id, Self::of(m, id, pointer).place.start, OperandKind::MemoryAccess, bit.0, scope);
    }

    /// The mask and its operands, as a load or a store would have them.
    pub fn operands<'m>(&self, m: &'m Module, id: Id) -> impl Iterator<Item = Operand> + use<'m> {
        m.operands(id).skip(self.place.start).take(self.place.len())
    }

    pub fn strictness(&self) -> Strictness {
        const ORDERED: u32 = MemoryAccess::NonPrivatePointer.0
            | MemoryAccess::MakePointerAvailable.0
            | MemoryAccess::MakePointerVisible.0;
        strictness(self.mask, HINTS, ORDERED)
    }
}

/// By the image operands of an instruction that reads texels.
#[rustfmt::skip]
pub fn texel_strictness(m: &Module, id: Id) -> Strictness {
    use ImageOperands as I;
    const PLAIN: u32 = I::Bias.0 | I::Lod.0 | I::Grad.0 | I::ConstOffset.0 | I::Offset.0 | I::ConstOffsets.0
        | I::Offsets.0 | I::Sample.0 | I::MinLod.0 | I::SignExtend.0 | I::ZeroExtend.0 | I::Nontemporal.0;
    const ORDERED: u32 = I::NonPrivateTexel.0 | I::MakeTexelAvailable.0 | I::MakeTexelVisible.0;
    // The mask is the only literal of such an instruction.
    strictness(m.lits(id).next().unwrap_or(0), PLAIN, ORDERED)
}

/// Sets a bit of the image operands of an instruction that reads or writes one texel.
pub fn add_texel_operand(m: &mut Module, id: Id, bit: ImageOperands, scope: Option<Id>) {
    add_to_mask(m, id, if m.op(id) == Op::ImageWrite { 3 } else { 2 }, OperandKind::ImageOperands, bit.0, scope);
}

/// The mask at `start` may be absent. The bit's operand goes after those of the lower bits.
fn add_to_mask(m: &mut Module, id: Id, start: usize, kind: OperandKind, bit: u32, operand: Option<Id>) {
    let mask = m.lit(id, start);
    if mask & bit != 0 {
        return;
    }
    let mut operands: Operands = m.operands(id).collect();
    let lower = kind.enumerants().iter().filter(|lower| lower.value & mask & (bit - 1) != 0);
    let place = start + 1 + lower.map(|lower| lower.parameters.len()).sum::<usize>();
    operands.resize(operands.len().max(place), Operand::Lit(0));
    operands[start] = Operand::Lit(mask | bit);
    operands.insert_many(place, operand.map(Operand::Id));
    m.set_operands(id, &operands);
}

/// A bit that is in neither set counts as Volatile.
fn strictness(mask: u32, plain: u32, ordered: u32) -> Strictness {
    if mask & !(plain | ordered) != 0 {
        Strictness::Volatile
    } else if mask & ordered != 0 {
        Strictness::Ordered
    } else {
        Strictness::Plain
    }
}
