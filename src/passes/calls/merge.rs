//! Sends the calls of a function to an earlier one with the same body.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::diagnostic::Error;
use crate::grammar::{Decoration, LinkageType, Op};
use crate::ir::{Flags, Func, Id, IdMap, Module, Operand};
use crate::passes::Context;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if m.functions().nth(2).is_none() {
        return Ok(());
    }
    let graph = cx.call_graph(m);
    let (mut seen, mut numbers) = (FxHashMap::<u64, Func>::default(), IdMap::default());
    // Twins have the same outline, which is far quicker to find than their form.
    let outline = |m: &Module, func| (m.arg(m.function(func).def, 1), m.function(func).blocks.len());
    let mut outlines = FxHashMap::<_, usize>::default();
    for func in m.functions().filter(|&func| !graph.call_sites(func).is_empty()) {
        *outlines.entry(outline(m, func)).or_default() += 1;
    }
    // Callees first, so that their callers can turn out the same too.
    for &func in graph.bottom_up() {
        let function = m.function(func);
        let is_settled = m.linkage(function.def).is_none_or(|linkage| linkage == LinkageType::Export);
        if graph.call_sites(func).is_empty()
            || outlines[&outline(m, func)] == 1
            || function.blocks.is_empty()
            || function.has_opaque
            || !m.instructions(func).chain([function.def]).all(|id| !m.has(id, Flags::UNKNOWN_DECORATION))
            || function.frozen
            || !is_settled
        {
            continue;
        }
        let form = canonical_form(m, func, &mut numbers);
        let twin = *seen.entry(FxBuildHasher.hash_one(&form)).or_insert(func);
        if twin != func && !graph.has_fixed_signature(func) && canonical_form(m, twin, &mut numbers) == form {
            let (def, twin_def) = (function.def, m.function(twin).def);
            cx.remarks.fired("merge.function", &[def, twin_def], "another function has the same body");
            graph.call_sites(func).iter().for_each(|&(_, call)| m.set_operand(call, 0, twin_def));
            m.note_successor(def, twin_def);
            m.remove_function(func);
        }
    }
    Ok(())
}

/// The function's instructions and decorations as numbers, with its own ids counted from its start.
fn canonical_form(m: &Module, func: Func, numbers: &mut IdMap<u64>) -> Vec<u64> {
    let function = m.function(func);
    let body = function
        .blocks
        .iter()
        .flat_map(|&block| [block].into_iter().chain(m.merge_instruction(block).some()).chain(m.body(block)));
    let all = [function.def].into_iter().chain(function.params.iter().copied()).chain(body);
    numbers.clear();
    all.clone().enumerate().for_each(|(number, id)| _ = numbers.insert(id, number as u64));
    let number = |operand| match operand {
        Operand::Lit(word) => u64::from(word),
        Operand::Id(id) | Operand::MaybeId(id) => {
            numbers.get(id).map_or(1 << 32 | id.index() as u64, |own| 2 << 32 | own)
        }
    };
    let mut form = Vec::new();
    for id in all {
        let is_linkage = |&decoration: &Id| {
            m.op(id) == Op::Function && m.decoration_kind(decoration) == Some(Decoration::LinkageAttributes)
        };
        for part in [id].into_iter().chain(m.decorations(id).filter(|decoration| !is_linkage(decoration))) {
            form.extend([
                3 << 32 | u64::from(m.has(part, Flags::EXACT)) << 16 | u64::from(m.op(part).0),
                m.ty(part).index() as u64,
            ]);
            form.extend(m.operands(part).map(number));
        }
    }
    form
}
