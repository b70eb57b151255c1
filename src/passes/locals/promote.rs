//! Turns local variables into SSA values, with phis on the iterated dominance frontier of their stores.
//!
//! An access to a member becomes an extraction or an insertion. A variable stays if its address escapes, if an
//! array in it is indexed by a value, or if it would need a phi of a type that cannot have one.

use smallvec::SmallVec;

use super::survey::{Local, Survey};
use crate::analysis::operands::may_be_taken_apart;
use crate::analysis::resources::is_resource;
use crate::analysis::{Cfg, Scopes, pointers};
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Func, Id, Ids, Module, Operand, Operands, Remarks};
use crate::passes::{Context, flow::phis};

const RULE: &str = "promote.local";

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    cx.each_function_with(m, |promoter: &mut Promoter, m, cx, func| {
        promoter.survey.is_legalizing = cx.is_legalizing();
        // Promoting a pointer can free the variable that it pointed to.
        for _ in 0..3 {
            if !promoter.promote(m, &mut cx.remarks, func, |_| true) {
                break;
            }
        }
    });
    Ok(())
}

#[derive(Default)]
pub struct Promoter {
    survey: Survey,
    promoted: Vec<bool>,
    frontiers: Vec<SmallVec<[u32; 2]>>,
    /// For each block, its new phis with their locals.
    phis: Vec<SmallVec<[(Id, u32); 2]>>,
    /// For each block, one more than the last local that was given a phi there.
    placed: Vec<u32>,
    /// What each local holds; none if it is undefined.
    values: Vec<Id>,
    scopes: Scopes<(u32, Id)>,
}

impl Promoter {
    /// Looks at the variables for which `wanted` holds. Returns whether another round may find more.
    pub fn promote(&mut self, m: &mut Module, remarks: &mut Remarks, func: Func, wanted: impl Fn(Id) -> bool) -> bool {
        if !self.survey.compute(m, func, wanted) {
            return false;
        }
        self.promoted.clear();
        self.promoted.extend(
            self.survey
                .locals
                .iter()
                .map(|local| can_promote(m, remarks, local, self.survey.must_remove(m, local.variable))),
        );
        if !self.promoted.contains(&true) {
            return false;
        }
        self.place_phis(m, func);
        self.rename(m, remarks, func);
        let mut held_pointer = false;
        for (local, _) in self.survey.locals.iter().zip(&self.promoted).filter(|&(_, &promoted)| promoted) {
            remarks.fired(RULE, &[local.variable], "it is only loaded and stored, so its values are used directly");
            held_pointer |= m.is_pointer_type(m.pointee(local.variable));
            m.remove(local.variable);
        }
        phis::remove_trivial(m, func, Some(&self.survey.cfg));
        m.localize_sampled_images(func);
        held_pointer && self.promoted.contains(&false)
    }

    fn place_phis(&mut self, m: &mut Module, func: Func) {
        let (cfg, count) = (&self.survey.cfg, self.survey.cfg.block_count());
        self.phis.clear();
        self.phis.resize(count, SmallVec::new());
        self.frontiers.clear();
        self.placed.clear();
        self.placed.resize(count, 0);
        let mut pending: SmallVec<[u32; 16]> = SmallVec::new();
        for (index, local) in self.survey.locals.iter().enumerate().filter(|&(index, _)| self.promoted[index]) {
            if !needs_phis(local) {
                continue;
            }
            if self.frontiers.is_empty() {
                find_frontiers(cfg, &mut self.frontiers);
            }
            pending.extend_from_slice(&local.written_in);
            while let Some(from) = pending.pop() {
                for &join in &self.frontiers[from as usize] {
                    let at = join as usize;
                    let is_dead_there = local.first_store.is_some_and(|first| first == at || !cfg.dominates(first, at));
                    if is_dead_there || std::mem::replace(&mut self.placed[at], index as u32 + 1) == index as u32 + 1 {
                        continue;
                    }
                    pending.push(join);
                    let blocks = &m.function(func).blocks;
                    let operands: Operands =
                        cfg.predecessors(at).flat_map(|from| [Id::NONE.into(), blocks[from].into()]).collect();
                    let phi = m.add_phi(blocks[at], m.pointee(local.variable), &operands);
                    // What comes from a block that cannot run stays the phi itself.
                    m.map_args(phi, |arg| arg.some().unwrap_or(phi));
                    m.copy_value_decorations(local.variable, phi);
                    self.phis[at].push((phi, index as u32));
                }
            }
        }
    }

    fn rename(&mut self, m: &mut Module, remarks: &mut Remarks, func: Func) {
        self.values.clear();
        self.values.resize(self.survey.locals.len(), Id::NONE);
        self.scopes.clear();
        for rank in 0..self.survey.cfg.runnable_count() {
            let position = self.survey.cfg.at_rank(rank);
            let block = m.function(func).blocks[position];
            self.scopes.enter(&self.survey.cfg, position, |(local, old)| self.values[local as usize] = old);
            let start = if m.has_debug_info_set() { m.first_after_phis(block) } else { Id::NONE };
            for index in 0..self.phis[position].len() {
                let (phi, local) = self.phis[position][index];
                self.assign(m, start, local, phi);
            }
            let mut cursor = m.cursor(block);
            while let Some(id) = cursor.next(m) {
                self.rename_instruction(m, remarks, id, start);
            }
            for successor in
                m.successors(block).map(|successor| m.position(successor)).collect::<SmallVec<[usize; 4]>>()
            {
                for index in 0..self.phis[successor].len() {
                    let (phi, local) = self.phis[successor][index];
                    let value = self.value(m, local);
                    m.set_operand(phi, self.survey.cfg.predecessor_index(successor, position) * 2, value);
                }
            }
        }
    }

    #[inline]
    fn rename_instruction(&mut self, m: &mut Module, remarks: &mut Remarks, id: Id, block_start: Id) {
        let op = m.op(id);
        let subject = if matches!(op, Op::Load | Op::Store) { m.pointer(id) } else { id };
        let Some(pointer) = self.survey.pointers.get(subject).filter(|pointer| self.promoted[pointer.local as usize])
        else {
            return;
        };
        match op {
            Op::Load => {
                let whole = self.value(m, pointer.local);
                if pointer.depth == 0 {
                    remarks.fired(RULE, &[id, whole], "the value that the local holds here is used directly");
                    m.replace(id, whole);
                } else {
                    let (op, operands) = Path::new(m, pointers::path(m, subject).1).extraction(m, id, whole);
                    m.rewrite(id, op, &operands);
                }
            }
            Op::Store => {
                let mut value = m.stored_value(id);
                if pointer.depth > 0 {
                    let whole = self.value(m, pointer.local);
                    value = Path::new(m, pointers::path(m, subject).1).insert(m, id, whole, value);
                    m.copy_value_decorations(self.survey.locals[pointer.local as usize].variable, value);
                }
                self.assign(m, id, pointer.local, value);
                remarks.fired(RULE, &[id, value], "the loads of the local now use this value directly");
                m.note_successor(id, value);
                m.remove(id);
            }
            Op::Variable if m.operand_count(id) > 1 => self.assign(m, block_start, pointer.local, m.initializer(id)),
            Op::Variable => {}
            _ => {
                remarks.fired(RULE, &[id], "it pointed into a local that has become values");
                m.remove(id);
            }
        }
    }

    #[inline]
    fn value(&self, m: &mut Module, local: u32) -> Id {
        let variable = self.survey.locals[local as usize].variable;
        self.values[local as usize].some().unwrap_or_else(|| m.undef(m.pointee(variable)))
    }

    #[inline]
    fn assign(&mut self, m: &mut Module, anchor: Id, local: u32, value: Id) {
        self.scopes.record((local, std::mem::replace(&mut self.values[local as usize], value)));
        for &declare in &self.survey.locals[local as usize].declares {
            m.note_value(anchor, declare, value);
        }
    }
}

fn needs_phis(local: &Local) -> bool {
    local.is_live_in && (local.first_store.is_none() || local.written_in.len() > 1)
}

fn can_promote(m: &Module, remarks: &mut Remarks, local: &Local, must_go: bool) -> bool {
    /// An insertion into a longer array is a copy of it, as far as a driver can tell.
    const MAX_INSERTED_MEMBERS: u32 = 64;
    let ty = m.pointee(local.variable);
    let (culprit, reason) = if let Some(user) = local.escape.some() {
        (user, "its address is used for more than plain loads and stores")
    } else if let Some(chain) = local.outer_dynamic.some().or(local.inner_dynamic.some()) {
        (chain, "it is indexed by a value that is not a constant in range")
    } else if must_go && is_resource(m, ty) {
        return true;
    } else if must_go {
        (local.variable, "it holds resources, and is yet to be split")
    } else if (needs_phis(local) || local.partial_stores > 0) && !m.is_plain_data(ty) {
        (local.variable, "it would need a phi of a type that cannot have one")
    } else if local.partial_loads > 0 && !may_be_taken_apart(m, ty) {
        (local.variable, "a pointer cannot be extracted from a value")
    } else if local.partial_stores > 0 && m.member_count(ty).is_none_or(|count| count > MAX_INSERTED_MEMBERS) {
        (local.variable, "it is too large to be rebuilt at each store")
    } else {
        return true;
    };
    remarks.missed(RULE, &[local.variable, culprit], reason);
    false
}

fn find_frontiers(cfg: &Cfg, frontiers: &mut Vec<SmallVec<[u32; 2]>>) {
    frontiers.resize(cfg.block_count(), SmallVec::new());
    for join in (0..cfg.block_count()).filter(|&block| cfg.predecessors(block).len() > 1) {
        for from in cfg.predecessors(join).filter(|&from| cfg.can_run(from)) {
            let mut at = Some(from);
            while let Some(block) =
                at.filter(|&block| at != cfg.dominator(join) && frontiers[block].last() != Some(&(join as u32)))
            {
                frontiers[block].push(join as u32);
                at = cfg.dominator(block);
            }
        }
    }
}

/// Constant indices, and then perhaps a vector's lane chosen by a value.
struct Path {
    members: Operands,
    lane: Id,
}

impl Path {
    fn new(m: &Module, indices: Ids) -> Self {
        let members: Operands = indices.iter().map_while(|&index| m.constant_index(index)).map(Operand::Lit).collect();
        Self { lane: indices.get(members.len()).copied().unwrap_or_default(), members }
    }

    fn with_members(&self, leading: &[Id]) -> Operands {
        leading.iter().map(|&id| id.into()).chain(self.members.iter().copied()).collect()
    }

    /// The vector that `lane` indexes.
    fn vector(&self, m: &mut Module, anchor: Id, whole: Id) -> Id {
        if self.members.is_empty() {
            return whole;
        }
        let index = |member: &Operand| if let Operand::Lit(index) = *member { index } else { 0 };
        let ty = self.members.iter().fold(m.ty(whole), |ty, member| m.member_type(ty, index(member)));
        m.insert_before(anchor, Op::CompositeExtract, ty, &self.with_members(&[whole]))
    }

    fn extraction(&self, m: &mut Module, anchor: Id, whole: Id) -> (Op, Operands) {
        match self.lane.some() {
            None => (Op::CompositeExtract, self.with_members(&[whole])),
            Some(lane) => {
                (Op::VectorExtractDynamic, Operands::from_slice(&[self.vector(m, anchor, whole).into(), lane.into()]))
            }
        }
    }

    fn insert(&self, m: &mut Module, anchor: Id, whole: Id, mut part: Id) -> Id {
        if let Some(lane) = self.lane.some() {
            let vector = self.vector(m, anchor, whole);
            part = m.insert_before(
                anchor,
                Op::VectorInsertDynamic,
                m.ty(vector),
                &[vector.into(), part.into(), lane.into()],
            );
        }
        if self.members.is_empty() {
            part
        } else {
            m.insert_before(anchor, Op::CompositeInsert, m.ty(whole), &self.with_members(&[part, whole]))
        }
    }
}
