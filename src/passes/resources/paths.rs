//! Making and removing the instructions that lead from a variable to a descriptor.

use crate::analysis::pointer_uses::{self, Role};
use crate::analysis::pointers::{self, Step};
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Flags, Id, IdMap, Ids, Module, Operands};
use crate::passes::Context;
use crate::passes::blame::{errors_at, quoted_name};

/// Replaces an extraction from a loaded value with a load of the member, at the time of that load.
pub fn load_member(m: &mut Module, extract: Id) {
    let member = m.insert_member_load(m.extracted_from(extract), &m.lits(extract).collect::<Vec<_>>());
    m.replace(extract, member);
}

/// Loads through `from` and stores through `to`, before `anchor`.
pub fn copy_pointee(m: &mut Module, anchor: Id, from: Id, to: Id) {
    let value = m.insert_before(anchor, Op::Load, m.pointee(from), &[from.into()]);
    m.insert_before(anchor, Op::Store, Id::NONE, &[to.into(), value.into()]);
}

/// Removes those of `candidates` that nothing uses but others of them. Each must come after those that it uses.
pub fn remove_unused(m: &mut Module, candidates: &[Id]) {
    let mut uses = IdMap::<u32>::default();
    for arg in m.functions().flat_map(|func| m.instructions(func)).flat_map(|id| m.args(id)) {
        *uses.entry(arg) += 1;
    }
    for &id in candidates.iter().rev() {
        if !m.is_dead(id) && *uses.entry(id) == 0 {
            m.args(id).for_each(|arg| *uses.entry(arg) -= 1);
            m.remove(id);
        }
    }
}

/// What a pass makes of variables that hold several descriptors.
pub trait Regrouping {
    /// Whether a pointer into such a variable to a `ty` stops short of what the variable is taken apart into.
    fn is_taken_apart(&self, m: &Module, ty: Id) -> bool;

    /// Whether an index that chooses among the parts may be any value.
    fn takes_any_index(&self) -> bool;

    /// The base and the indices that stand for `path` into `variable`, made before `anchor`.
    fn redirect(&mut self, m: &mut Module, anchor: Id, variable: Id, path: &[Id]) -> Ids;
}

/// A use that keeps a variable from being taken apart.
struct Hindrance {
    variable: Id,
    user: Id,
    reason: &'static str,
}

/// Sends the uses of `variables` where `regrouping` says. One that cannot be taken apart is an error, except to
/// legalization, which takes it off the list and leaves it to a later flag.
pub fn regroup(
    m: &mut Module,
    cx: &Context,
    variables: &mut Vec<Id>,
    regrouping: &mut dyn Regrouping,
) -> Result<(), Error> {
    if variables.is_empty() {
        return Ok(());
    }
    let mut is_regrouped = IdMap::default();
    variables.iter().for_each(|&variable| _ = is_regrouped.insert(variable, true));
    load_only_members(m, &is_regrouped, regrouping);
    let uses = super::uses_of(m, &|root| is_regrouped.contains(root));
    let hindrances: Vec<Hindrance> = uses.iter().filter_map(|found| hindrance(m, found, regrouping)).collect();
    if !cx.is_legalizing() {
        let explained =
            |it: &Hindrance| (it.user, format!("{} cannot be taken apart: {}", quoted_name(m, it.variable), it.reason));
        errors_at(m, super::UNSUPPORTED_USE, hindrances.iter().map(explained).collect())?;
    }
    hindrances.iter().for_each(|hindrance| _ = is_regrouped.insert(hindrance.variable, false));
    variables.retain(|&variable| is_regrouped.get(variable) == Some(true));

    // The chains that start short of a part either reach one, or lead to others that do.
    let is_open = |found: &&pointer_uses::Use| {
        is_regrouped.get(found.root) == Some(true) && !reaches_part(m, found.pointer, regrouping)
    };
    let (reaching, short): (Vec<Id>, Vec<Id>) =
        uses.iter().filter(is_open).map(|found| found.user).partition(|&chain| reaches_part(m, chain, regrouping));
    for chain in reaching {
        let (variable, path) = pointers::path(m, chain);
        match regrouping.redirect(m, chain, variable, &path)[..] {
            [part] => m.replace(chain, part),
            ref operands => m.set_operands(chain, &operands.iter().map(|&id| id.into()).collect::<Operands>()),
        }
    }
    short.into_iter().for_each(|chain| m.remove(chain));
    Ok(())
}

/// The indices of `pointer` that choose among the parts, each with the type that it chooses in, and whether they
/// reach a part.
fn choices(m: &Module, pointer: Id, regrouping: &dyn Regrouping) -> (Vec<(Id, Id)>, bool) {
    let (variable, path) = pointers::path(m, pointer);
    let (mut ty, mut choices) = (m.pointee(variable), Vec::new());
    for index in path {
        if !regrouping.is_taken_apart(m, ty) {
            break;
        }
        choices.push((ty, index));
        ty = m.indexed_type(ty, &[index]);
    }
    (choices, !regrouping.is_taken_apart(m, ty))
}

fn reaches_part(m: &Module, pointer: Id, regrouping: &dyn Regrouping) -> bool {
    choices(m, pointer, regrouping).1
}

fn hindrance(m: &Module, found: &pointer_uses::Use, regrouping: &dyn Regrouping) -> Option<Hindrance> {
    let is_known = |(ty, index)| regrouping.takes_any_index() || m.index_in_range(ty, index).is_some();
    let reason = if reaches_part(m, found.pointer, regrouping) {
        return None;
    } else if !matches!(found.role, Role::Derive(Step::Member | Step::Copy)) || m.has(found.root, Flags::PINNED) {
        "several of its descriptors are used at once here"
    } else if !choices(m, found.user, regrouping).0.into_iter().all(is_known) {
        "this index is not a constant in range; --replace-desc-array-access-using-var-index makes it one"
    } else {
        return None;
    };
    Some(Hindrance { variable: found.root, user: found.user, reason })
}

/// Where several descriptors are loaded and some are picked out, loads just those. Pointers that nothing uses go.
fn load_only_members(m: &mut Module, variables: &IdMap<bool>, regrouping: &dyn Regrouping) {
    let is_regrouped = |m: &Module, pointer| variables.contains(pointers::root(m, pointer));
    let loads_several = |m: &Module, id| {
        m.op(id) == Op::Load && is_regrouped(m, m.pointer(id)) && !reaches_part(m, m.pointer(id), regrouping)
    };
    m.for_each_editable_instruction(|m, id| {
        if m.op(id) == Op::CompositeExtract && loads_several(m, m.extracted_from(id)) {
            load_member(m, id);
        }
    });
    let is_idle = |&id: &Id| {
        loads_several(m, id)
            || (pointers::step(m, id).is_some() && is_regrouped(m, id) && !reaches_part(m, id, regrouping))
    };
    let candidates: Vec<Id> = m.functions().flat_map(|func| m.instructions(func)).filter(is_idle).collect();
    remove_unused(m, &candidates);
}
