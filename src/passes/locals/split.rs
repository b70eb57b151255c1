//! Scalar replacement: a local struct or array becomes one variable for each member that is used.
//!
//! One that is only ever written whole is left for promotion, which then needs one phi and not many.

use rustc_hash::FxHashMap;

use super::survey::{Local, Survey};
use crate::analysis::operands::may_be_taken_apart;
use crate::analysis::resources::holds_only_resources;
use crate::analysis::{Behaviour, MemoryOperands, effects, is_access_chain, pointers};
use crate::diagnostic::Error;
use crate::grammar::{Decoration, Op, StorageClass};
use crate::ir::{Func, Id, Module, Operand, Operands, StructPart};
use crate::passes::Context;

/// How many levels of nesting one run takes apart.
const MAX_ROUNDS: usize = 8;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    cx.each_function_with(m, |splitter: &mut Splitter, m, cx, func| {
        if m.has_memory_copies() {
            expand_copies(m, func);
        }
        for _ in 0..MAX_ROUNDS {
            if !splitter.split(m, cx, func) {
                break;
            }
        }
    });
    Ok(())
}

/// A copy to or from a local becomes a load and a store, which the other passes understand. A lifetime marker only
/// saves space, so it goes from all but arrays, which may stay in memory.
fn expand_copies(m: &mut Module, func: Func) {
    m.for_each_instruction(func, |m, id| {
        let (target, source) = (m.arg(id, 0), m.arg(id, 1));
        let is_local = |pointer| m.storage_class(pointer) == Some(StorageClass::Function);
        if matches!(m.op(id), Op::LifetimeStart | Op::LifetimeStop) {
            if m.op(m.pointee(pointers::root(m, target))) != Op::TypeArray {
                m.remove(id);
            }
        } else if m.op(id) == Op::CopyMemory
            && (is_local(target) || is_local(source))
            && m.pointee(target) == m.pointee(source)
            && m.is_plain_data(m.pointee(source))
            && !effects(m, id).is(Behaviour::UNREPEATABLE)
        {
            let with_hints = |ids: &[Id], side| -> Operands {
                ids.iter().map(|&id| id.into()).chain(MemoryOperands::of(m, id, side).operands(m, id)).collect()
            };
            let (load, mut store) = (with_hints(&[source], 1), with_hints(&[target, Id::NONE], 0));
            store[1] = m.insert_before(id, Op::Load, m.pointee(source), &load).into();
            m.rewrite(id, Op::Store, &store);
        }
    });
}

#[derive(Default)]
struct Splitter {
    survey: Survey,
    chosen: Vec<bool>,
    members: FxHashMap<(u32, u32), Id>,
}

fn has_known_members(m: &Module, ty: Id) -> bool {
    m.is_aggregate(ty) && m.member_count(ty).is_some()
}

fn is_worth_splitting(m: &Module, local: &Local, must_go: bool) -> bool {
    /// Up to this many members, a whole access may be spread over them regardless.
    const FEW_MEMBERS: u64 = 16;
    const MAX_OPERANDS: u64 = 60_000;
    let ty = m.pointee(local.variable);
    let (count, whole) =
        (u64::from(m.member_count(ty).unwrap_or(0)), u64::from(local.whole_loads + local.whole_stores));
    let partial = u64::from(local.partial_loads + local.partial_stores);
    let has_reason =
        local.partial_stores > 0 || !local.inner_dynamic.is_none() || (partial > 0 && !m.is_plain_data(ty));
    let is_cheap = whole == 0 || count <= FEW_MEMBERS || (whole * count <= 2 * partial && count <= MAX_OPERANDS);
    let is_allowed =
        local.escape.is_none() && local.outer_dynamic.is_none() && (whole == 0 || must_go || may_be_taken_apart(m, ty));
    // With real addresses, an index may run past an inner array into its neighbour.
    let stays_inside = local.inner_dynamic.is_none() || m.has_logical_pointers() || m.op(ty) == Op::TypeStruct;
    is_allowed && stays_inside && ((has_reason && is_cheap) || (must_go && count <= MAX_OPERANDS))
}

impl Splitter {
    /// Returns whether a new variable may be worth splitting in turn.
    fn split(&mut self, m: &mut Module, cx: &mut Context, func: Func) -> bool {
        self.survey.is_legalizing = cx.is_legalizing();
        if !self.survey.compute(m, func, |variable| has_known_members(m, m.pointee(variable))) {
            return false;
        }
        self.chosen.clear();
        self.chosen.extend(self.survey.locals.iter().map(|local| {
            let initializer = m.initializer(local.variable);
            let must_go = self.survey.must_remove(m, local.variable);
            let has_members = (m.is_constant(initializer) && m.is_plain_data(m.ty(initializer)))
                || (must_go && m.op(initializer) == Op::ConstantNull);
            is_worth_splitting(m, local, must_go) && (initializer.is_none() || has_members)
        }));
        if !self.chosen.contains(&true) {
            return false;
        }
        self.members.clear();
        m.for_each_instruction(func, |m, id| self.rewrite(m, func, id));
        for (local, _) in self.survey.locals.iter().zip(&self.chosen).filter(|&(_, &chosen)| chosen) {
            cx.remarks.fired(
                "split.aggregate",
                &[local.variable],
                "its members are only picked by constants, so each gets a variable",
            );
            m.remove(local.variable);
        }
        self.members.values().any(|&member| has_known_members(m, m.pointee(member)))
    }

    fn rewrite(&mut self, m: &mut Module, func: Func, id: Id) {
        let op = m.op(id);
        let Some(pointer) = self.survey.pointers.get(m.arg(id, 0)) else { return };
        if pointer.depth > 0 || !self.chosen[pointer.local as usize] {
            return;
        }
        let ty = m.pointee(m.arg(id, 0));
        let indices = 0..m.member_count(ty).unwrap_or(0);
        if op == Op::Load {
            let mut parts = Operands::new();
            for index in indices {
                let member = self.member(m, func, pointer.local, index);
                parts.push(m.insert_before(id, Op::Load, m.member_type(ty, index), &[member.into()]).into());
            }
            m.rewrite(id, Op::CompositeConstruct, &parts);
        } else if op == Op::Store {
            for index in indices {
                let member = self.member(m, func, pointer.local, index);
                let part = m.insert_before(
                    id,
                    Op::CompositeExtract,
                    m.member_type(ty, index),
                    &[m.stored_value(id).into(), Operand::Lit(index)],
                );
                let store = m.insert_before(id, Op::Store, Id::NONE, &[member.into(), part.into()]);
                m.note_successor(id, store);
            }
            m.remove(id);
        } else if is_access_chain(op) && m.operand_count(id) > 1 {
            let member = self.member(m, func, pointer.local, m.constant_index(m.first_index(id)).unwrap_or(0));
            let rest: Operands = [member.into()].into_iter().chain(m.operands(id).skip(2)).collect();
            if rest.len() == 1 && m.ty(member) == m.ty(id) { m.replace(id, member) } else { m.set_operands(id, &rest) }
        } else {
            m.replace(id, m.arg(id, 0));
        }
    }

    fn member(&mut self, m: &mut Module, func: Func, local: u32, index: u32) -> Id {
        *self.members.entry((local, index)).or_insert_with(|| {
            let Local { variable, ref declares, .. } = self.survey.locals[local as usize];
            let (ty, member_type) = (m.pointee(variable), m.member_type(m.pointee(variable), index));
            let member = m.add_variable(func, member_type);
            let initializer = m.initializer(variable);
            let is_zero = m.op(initializer) == Op::ConstantNull && !holds_only_resources(m, member_type);
            let value = m.constant_member(initializer, index).or_else(|| is_zero.then(|| m.null(member_type)));
            if let Some(value) = value.filter(|&value| !m.is_undef(value)) {
                m.push_operands(member, &[value.into()]);
            }
            m.note_successor(variable, member);
            m.copy_value_decorations(variable, member);
            if let Some(alignment) = m.decoration_value(variable, Decoration::Alignment) {
                m.decorate(member, Decoration::Alignment, &[alignment]);
            }
            if m.is_part_decorated(ty, StructPart::Member(index), Decoration::RelaxedPrecision) {
                m.decorate(member, Decoration::RelaxedPrecision, &[]);
            }
            declares.iter().for_each(|&declare| m.note_member(declare, member, index));
            member
        })
    }
}
