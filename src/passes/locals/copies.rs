//! Copy propagation for locals that stay in memory because they are indexed by values.
//!
//! One that is only ever a copy of read-only memory is read from there instead. One that is only ever given a
//! constant takes it as its initializer, and shares it with any other that has the same.

use rustc_hash::FxHashMap;

use super::survey::{Local, Survey};
use crate::analysis::{Aliases, Behaviour, effects, is_access_chain};
use crate::diagnostic::Error;
use crate::grammar::{Op, StorageClass};
use crate::ir::{Flags, Id, Ids, Module};
use crate::passes::Context;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let (mut survey, aliases) = (Survey::default(), Aliases::default());
    cx.each_function(m, |m, cx, func| {
        if !survey.compute(m, func, |_| true) {
            return;
        }
        let mut tables: FxHashMap<(Id, Id), Id> = FxHashMap::default();
        let mut has_moved = false;
        for local in survey
            .locals
            .iter()
            .filter(|local| local.escape.is_none() && local.stores() == 1 && local.whole_stores == 1)
        {
            let (variable, store) = (local.variable, local.last_store);
            let value = m.arg(store, 1);
            if m.is_constant(value) {
                if store != variable {
                    cx.remarks.fired("copies.constant", &[variable, store], "it is only ever given this constant");
                    m.push_operands(variable, &[value.into()]);
                    m.remove(store);
                }
                let first = *tables.entry((m.ty(variable), value)).or_insert(variable);
                if m.same_decorations(first, variable) {
                    m.replace(variable, first);
                }
            } else if let Some(source) = read_only_source(m, &aliases, local, value) {
                cx.remarks.fired("copies.array", &[variable, value], "it is a copy of memory that cannot change");
                m.remove(store);
                m.replace(variable, source);
                has_moved = true;
            }
        }
        if has_moved {
            let chains: Ids = m.instructions(func).filter(|&id| is_access_chain(m.op(id))).collect();
            super::localize::retype_chains(m, &chains);
        }
    });
    Ok(())
}

/// The pointer that `value` was loaded from, if reading through it later, and by any index, gives the same.
fn read_only_source(m: &Module, aliases: &Aliases, local: &Local, value: Id) -> Option<Id> {
    let source = m.arg(value, 0);
    let is_plain_load =
        m.op(value) == Op::Load && m.operand_count(value) == 1 && !effects(m, value).is(Behaviour::UNREPEATABLE);
    if !is_plain_load
        || local.first_store.is_none()
        || !m.is_plain_data(m.ty(value))
        || m.has(source, Flags::NON_UNIFORM)
    {
        return None;
    }
    let access = aliases.access(m, source);
    // A push constant may only be indexed uniformly, and an array of blocks needs a feature to be indexed at all.
    let takes_any_index = matches!(m.storage_class(source), Some(StorageClass::Uniform | StorageClass::StorageBuffer))
        && !access.path.is_empty()
        || m.storage_class(source) == Some(StorageClass::Input) && m.shape(m.member_type(m.ty(value), 0)).is_some();
    (takes_any_index && m.op(access.root) == Op::Variable && access.memory.is_empty()).then_some(source)
}
