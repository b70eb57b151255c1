//! Finds the locals in which every store puts the matching part of one loaded aggregate. Before SPIR-V 1.4, that is how
//! compilers copy from a laid-out type. A part that no store reaches is undefined, so it may be the source's too.

use smallvec::SmallVec;

use super::survey::{Local, Survey};
use crate::analysis::pointers;
use crate::grammar::{Op, Version};
use crate::ir::{Edit, Flags, Func, Id, Module};

/// How many instructions or types one question looks at, and how deep.
const BUDGET: usize = 4096;
const MAX_DEPTH: usize = 8;

type Path = SmallVec<[u32; 4]>;

#[derive(Clone, Default)]
pub struct Mirror {
    pub variable: Id,
    pub load: Id,
    /// From what was loaded to what the local holds.
    pub path: Path,
    pub stores: Vec<Id>,
    is_read: bool,
}

pub fn find(m: &Module, survey: &Survey, func: Func) -> Vec<Mirror> {
    let start = |local: &Local| {
        let is_candidate = local.escape.is_none() && m.operand_count(local.variable) == 1;
        is_candidate.then(|| Mirror { variable: local.variable, ..Mirror::default() })
    };
    let mut mirrors: Vec<Option<Mirror>> = survey.locals.iter().map(start).collect();
    for id in m.instructions(func).filter(|&id| matches!(m.op(id), Op::Load | Op::Store)) {
        if let Some(pointer) = survey.pointers.get(m.pointer(id)) {
            mirrors[pointer.local as usize].take_if(|mirror| mirror.take_in(m, survey, id).is_none());
        }
    }
    mirrors.into_iter().flatten().filter(|mirror| !mirror.load.is_none()).collect()
}

impl Mirror {
    pub fn source_type(&self, m: &Module) -> Id {
        m.type_at(m.ty(self.load), &self.path)
    }

    /// `None` if the local is no mirror, given this access.
    fn take_in(&mut self, m: &Module, survey: &Survey, access: Id) -> Option<()> {
        let (indices, block) = (pointers::path(m, m.pointer(access)).1, m.block_of(access));
        // The stores come together, before every load, so that no part is left over from an earlier trip of a loop.
        let home = self.stores.first().map(|&store| m.block_of(store));
        if m.op(access) == Op::Load {
            self.is_read = true;
            let path: Path = indices.iter().map(|&index| m.constant_index(index).unwrap_or(0)).collect();
            let is_after = survey.cfg.dominates(m.position(home?), m.position(block));
            let may_convert =
                m.header.version >= Version::V1_4 || m.type_at(self.source_type(m), &path) == m.ty(access);
            return (is_after && may_convert).then_some(());
        }
        (!self.is_read && home.is_none_or(|home| home == block)).then_some(())?;
        let own: Path = indices.iter().map(|&index| m.constant_index(index)).collect::<Option<_>>()?;
        let (load, path) = origin(m, m.stored_value(access), 0, &mut { BUDGET })?;
        let path = path.strip_suffix(&own[..])?;
        if self.load.is_none() {
            (self.load, self.path) = (load, path.into());
            have_same_members(m, self.source_type(m), m.pointee(self.variable)).then_some(())?;
        }
        (self.load == load && self.path[..] == *path).then(|| self.stores.push(access))
    }
}

/// The load of which `value` is a part, and the path to that part.
fn origin(m: &Module, value: Id, depth: usize, budget: &mut usize) -> Option<(Id, Path)> {
    *budget = budget.checked_sub(1)?;
    (depth < MAX_DEPTH && !m.has(value, Flags::OPAQUE) && m.allows(value, Edit::Replace)).then_some(())?;
    let mut of = |index| origin(m, m.arg(value, index), depth + 1, budget);
    match m.op(value) {
        Op::Load => Some((value, Path::new())),
        Op::CopyLogical | Op::CompositeExtract => {
            of(0).map(|(load, path)| (load, path.into_iter().chain(m.lits(value)).collect()))
        }
        Op::CompositeConstruct if m.lists_members(value) => {
            let (load, mut path) = of(0)?;
            let count = m.operand_count(value) as u32;
            let has_all = path.pop()? == 0 && m.member_count(m.type_at(m.ty(load), &path)) == Some(count);
            let is_member = |index: u32| {
                of(index as usize).is_some_and(|(own, at)| own == load && at.split_last() == Some((&index, &path[..])))
            };
            (has_all && (1..count).all(is_member)).then_some((load, path))
        }
        _ => None,
    }
}

/// Whether two types differ at most in their layout.
fn have_same_members(m: &Module, first: Id, second: Id) -> bool {
    let mut pending = vec![(first, second)];
    for _ in 0..BUDGET {
        let Some((first, second)) = pending.pop() else { return true };
        let is_alike = m.op(first) == m.op(second)
            && m.member_count(first).is_some_and(|count| m.member_count(second) == Some(count));
        match m.op(first) {
            _ if first == second => {}
            Op::TypeArray if is_alike => pending.push((m.inner_type(first), m.inner_type(second))),
            Op::TypeStruct if is_alike => pending.extend(m.args(first).zip(m.args(second))),
            _ => return false,
        }
    }
    false
}
