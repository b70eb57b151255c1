//! Copy propagation for locals that stay in memory because they are indexed by values.
//!
//! One that is only ever a copy of read-only memory is read from there instead. One that is only ever given a
//! constant takes it as its initializer, and shares it with any other that has the same.

use rustc_hash::FxHashMap;

use super::survey::{Local, Survey};
use crate::analysis::resources::descriptor_behind;
use crate::analysis::{Aliases, motion, pointers};
use crate::diagnostic::Error;
use crate::grammar::{Op, StorageClass};
use crate::ir::{Flags, Id, IdMap, Module, Operands};
use crate::passes::Context;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let (mut survey, mut sources) = (Survey::default(), IdMap::default());
    cx.each_function(m, |m, cx, func| {
        if !survey.compute(m, func, |_| true) {
            return;
        }
        let is_written_once = |local: &&Local| local.escape.is_none() && local.stores() == 1 && local.whole_stores == 1;
        let (mut tables, mut has_copies) = (FxHashMap::default(), false);
        sources.clear();
        for local in survey.locals.iter().filter(is_written_once) {
            let (variable, store) = (local.variable, local.last_store);
            let value = m.arg(store, 1);
            if m.is_constant(value) {
                share_table(m, cx, &mut tables, variable, store);
            } else if let Some(source) = read_only_source(m, cx, local, value)
                && cx.remarks.fire("copies.array", &[variable, value], "it is a copy of memory that cannot change")
            {
                m.remove(store);
                sources.insert(variable, source);
                has_copies = true;
            }
        }
        if has_copies {
            m.for_each_instruction(func, |m, id| read_from_source(m, &sources, id));
        }
    });
    Ok(())
}

/// `tables` holds the variable that each type and constant has been given to.
fn share_table(m: &mut Module, cx: &mut Context, tables: &mut FxHashMap<(Id, Id), Id>, variable: Id, store: Id) {
    const RULE: &str = "copies.constant";
    let value = m.arg(store, 1);
    if store != variable {
        if !cx.remarks.fire(RULE, &[store, variable], "the variable is only ever given this constant") {
            return;
        }
        m.push_operands(variable, &[value.into()]);
        m.remove(store);
    }
    let first = *tables.entry((m.ty(variable), value)).or_insert(variable);
    if first != variable
        && m.same_decorations(first, variable)
        && cx.remarks.fire(RULE, &[variable, first], "another variable holds the same constant")
    {
        m.replace(variable, first);
    }
}

/// The pointer that `value` was loaded from, if reading through it later, and by any index, gives the same.
fn read_only_source(m: &Module, cx: &Context, local: &Local, value: Id) -> Option<Id> {
    let load = if m.op(value) == Op::CopyLogical && motion::may_speculate(m, value) { m.arg(value, 0) } else { value };
    let source = m.arg(load, 0);
    let is_plain_load = m.op(load) == Op::Load && m.operand_count(load) == 1 && motion::may_move(m, cx.calls(m), load);
    if cx.is_legalizing() && descriptor_behind(m, value).is_some() {
        return local.first_store.map(|_| source);
    }
    if !is_plain_load
        || local.first_store.is_none()
        || !m.is_plain_data(m.ty(value))
        || m.has(source, Flags::NON_UNIFORM)
    {
        return None;
    }
    let access = Aliases::default().access(m, source);
    let takes_any_index = match m.storage_class(source)? {
        StorageClass::Uniform | StorageClass::StorageBuffer => access.is_within_one_descriptor(m),
        StorageClass::Input => m.shape(m.member_type(m.ty(value), 0)).is_some(),
        // A push constant may only be indexed uniformly.
        _ => false,
    };
    (takes_any_index && m.op(access.root) == Op::Variable && access.memory.is_empty()).then_some(source)
}

/// Each load gets a pointer of its own, since those into the copy may have been made before the source was.
fn read_from_source(m: &mut Module, sources: &IdMap<Id>, load: Id) {
    if m.op(load) != Op::Load {
        return;
    }
    let (variable, path) = pointers::path(m, m.arg(load, 0));
    let Some((source, class)) = sources.get(variable).and_then(|source| Some((source, m.storage_class(source)?)))
    else {
        return;
    };
    let ty = path.iter().fold(m.pointee(source), |ty, &index| m.member_type(ty, m.constant_index(index).unwrap_or(0)));
    let pointer = if path.is_empty() {
        source
    } else {
        let operands: Operands = [source].into_iter().chain(path).map(Into::into).collect();
        let pointer_type = m.pointer_type(class, ty);
        m.insert_before(load, Op::AccessChain, pointer_type, &operands)
    };
    if class == StorageClass::UniformConstant {
        m.hand_over_decorations(m.arg(load, 0), pointer);
    }
    if ty == m.ty(load) || class == StorageClass::UniformConstant {
        m.set_operands(load, &[pointer.into()]);
    } else {
        let laid_out = m.insert_before(load, Op::Load, ty, &[pointer.into()]);
        m.rewrite(load, Op::CopyLogical, &[laid_out.into()]);
    }
}
