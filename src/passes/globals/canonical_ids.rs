//! Numbers each id by a hash of what it stands for, so that like code in different modules has the same bytes, and a
//! set of modules compresses better. The numbers do not depend on those of the input.

use rustc_hash::FxHashMap;

use crate::binary::MAX_ID_BOUND;
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Flags, Id, Module, Operand, Section};
use crate::passes::Context;

/// Modules of up to half as many ids share this range, and so their numbers.
const LEAST_RANGE: usize = 1 << 14;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let definitions = definitions(m);
    let range = (2 * definitions.len()).next_power_of_two().max(LEAST_RANGE);
    if m.has_opaque() || range > MAX_ID_BOUND as usize / 2 {
        cx.remarks.missed("canonicalize-ids", &[], "an instruction has words that may be ids, or there are too many");
        return Ok(());
    }
    let (mut hashes, mut numbers) = (vec![0; m.id_limit()], vec![0; m.id_limit()]);
    let (mut is_taken, mut repeats) = (vec![false; range], FxHashMap::<u32, u32>::default());
    for id in definitions {
        let hash = hash_of(m, &hashes, id);
        hashes[id.index()] = hash;
        // Equal definitions go their own ways, so that no run of taken numbers grows long.
        let repeat = repeats.entry(hash).or_default();
        *repeat += 1;
        let mut slot = mix(hash, *repeat) as usize % range;
        while std::mem::replace(&mut is_taken[slot], true) {
            slot = (slot + 1) % range;
        }
        numbers[id.index()] = slot as u32 + 1;
    }
    (m.compact_ids, m.chosen_ids) = (false, Some(numbers));
    Ok(())
}

/// Those that most modules share come first, and so have the first choice.
fn definitions(m: &Module) -> Vec<Id> {
    let sections = [Section::Imports, Section::Globals, Section::Sources];
    let mut all: Vec<Id> = sections.into_iter().flat_map(|section| m.section(section)).collect();
    for function in m.functions().map(|func| m.function(func)) {
        all.extend([function.def].iter().chain(&function.params));
        all.extend(function.blocks.iter().flat_map(|&block| [block].into_iter().chain(m.body_with_notes(block))));
    }
    all.extend(m.late_globals());
    all.retain(|&id| m.has(id, Flags::HAS_RESULT));
    all
}

/// A local operand counts only by its opcode, so that one change to a function does not renumber all that follows.
fn hash_of(m: &Module, hashes: &[u32], id: Id) -> u32 {
    let word = |operand| match operand {
        Operand::Lit(word) => word,
        Operand::Id(arg) | Operand::MaybeId(arg) if m.is_global(arg) => hashes[arg.index()],
        Operand::Id(arg) | Operand::MaybeId(arg) => m.op(arg).0.into(),
    };
    let start = mix(m.op(id).0.into(), hashes[m.ty(id).index()]);
    match m.annotations(id).find(|&annotation| m.op(annotation) == Op::Name) {
        Some(name) => m.lits(name).fold(start, mix),
        None => m.operands(id).map(word).fold(start, mix),
    }
}

/// The same on every machine, which a library's hasher does not promise.
fn mix(hash: u32, word: u32) -> u32 {
    let product = (hash.rotate_left(5) ^ word).wrapping_mul(0x9E37_79B1);
    product ^ product >> 15
}
