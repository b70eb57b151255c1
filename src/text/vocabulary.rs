//! Names to grammar entries, and the nearest name to a misspelt one.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::grammar::{Enumerant, ExtSet, InstructionSpec, Op, OperandKind};

/// Keyed without the `Op`, which is how `OpSpecConstantOp` spells them.
static OPCODES: LazyLock<FxHashMap<&[u8], &InstructionSpec>> = LazyLock::new(|| {
    let spellings = |spec: &'static InstructionSpec| {
        std::iter::once(&spec.name).chain(spec.aliases).map(move |name| (&name.as_bytes()[2..], spec))
    };
    Op::all().iter().flat_map(spellings).collect()
});

pub fn opcode_without_prefix(name: &[u8]) -> Option<&'static InstructionSpec> {
    OPCODES.get(name).copied()
}

pub fn enumerant(kind: OperandKind, name: &str) -> Option<&'static Enumerant> {
    kind.enumerants().iter().find(|enumerant| enumerant.name == name || enumerant.aliases.contains(&name))
}

pub fn extended_instruction(set: ExtSet, name: &str) -> Option<&'static InstructionSpec> {
    set.instructions().iter().find(|spec| spec.name == name || spec.aliases.contains(&name))
}

/// The candidate that `word` is most likely a misspelling of, if any is near enough.
pub fn closest<'c>(word: &str, candidates: &mut dyn Iterator<Item = &'c str>) -> Option<&'c str> {
    let (lowered, most) = (word.to_ascii_lowercase(), word.len().div_ceil(3).min(4));
    candidates
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= most)
        .map(|candidate| (strsim::osa_distance(&lowered, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= most)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
