//! Copy propagation for locals that stay in memory because they are indexed by values.
//!
//! One that is only ever a copy of read-only memory is read from there instead. One that is only ever given a
//! constant takes it as its initializer, and shares it with any other that has the same.

use rustc_hash::FxHashMap;

use super::mirrors::{self, Mirror};
use super::survey::{Local, Survey};
use crate::analysis::resources::descriptor_behind;
use crate::analysis::{Aliases, descriptor_depth, motion, pointers};
use crate::diagnostic::Error;
use crate::grammar::{Op, StorageClass};
use crate::ir::{Flags, Id, IdMap, Module};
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
        for mirror in mirrors::find(m, &survey, func) {
            let about = [mirror.variable, mirror.load];
            if may_read_later(m, cx, &mirror)
                && cx.remarks.fire("copies.array", &about, "it is a copy of memory that cannot change")
            {
                mirror.stores.iter().for_each(|&store| m.remove(store));
                sources.insert(mirror.variable, source_of(m, &mirror));
                has_copies = true;
            }
        }
        for local in survey.locals.iter().filter(is_written_once) {
            if !sources.contains(local.variable) && m.is_constant(m.stored_value(local.last_store)) {
                share_table(m, cx, &mut tables, local.variable, local.last_store);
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
    let value = m.stored_value(store);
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

/// Whether reading from the source later, and by any index, gives the same.
fn may_read_later(m: &Module, cx: &Context, mirror: &Mirror) -> bool {
    let (load, pointer) = (mirror.load, m.pointer(mirror.load));
    if cx.is_legalizing() && descriptor_behind(m, load).is_some() {
        return true;
    }
    let access = Aliases::default().access(m, pointer);
    let takes_any_index = match m.storage_class(pointer) {
        Some(StorageClass::Uniform | StorageClass::StorageBuffer) => {
            access.base == access.root && access.path.len() + mirror.path.len() > descriptor_depth(m, access.root)
        }
        Some(StorageClass::Input) => mirror.path.is_empty() && m.shape(m.member_type(m.ty(load), 0)).is_some(),
        // A push constant may only be indexed uniformly.
        _ => false,
    };
    takes_any_index
        && m.op(access.root) == Op::Variable
        && !m.has(pointer, Flags::NON_UNIFORM)
        && motion::may_access_by_members(m, load)
        && motion::may_delay(m, cx.calls(m), load)
}

fn source_of(m: &mut Module, mirror: &Mirror) -> Id {
    m.insert_member_chain(mirror.load, m.pointer(mirror.load), &mirror.path)
}

/// Each load gets a pointer of its own, since those into the copy may have been made before the source was.
fn read_from_source(m: &mut Module, sources: &IdMap<Id>, load: Id) {
    if m.op(load) != Op::Load {
        return;
    }
    let (variable, path) = pointers::path(m, m.pointer(load));
    let Some((source, class)) = sources.get(variable).and_then(|source| Some((source, m.storage_class(source)?)))
    else {
        return;
    };
    let pointer = m.insert_chain(load, source, &path);
    let ty = m.pointee(pointer);
    if class == StorageClass::UniformConstant {
        m.hand_over_decorations(m.pointer(load), pointer);
    }
    if ty == m.ty(load) || class == StorageClass::UniformConstant {
        m.set_operands(load, &[pointer.into()]);
    } else {
        let laid_out = m.insert_before(load, Op::Load, ty, &[pointer.into()]);
        m.rewrite(load, Op::CopyLogical, &[laid_out.into()]);
    }
}
