//! The instructions that some outputs depend on: through operands, memory, calls and branches.

use smallvec::SmallVec;

use super::pointer_uses::{self, Role, Use};
use super::pointers;
use super::{Aliases, Constructs, Memory, effects, element_type};
use crate::grammar::{Op, StorageClass};
use crate::ir::{Func, Id, IdMap, Module, Section};

/// Stands for all the memory that may have several names.
const SHARED: Id = Id::NONE;

/// It errs towards having too many members.
#[derive(Default)]
pub struct Feeders {
    /// False for a later instruction that is known not to be one.
    members: IdMap<bool>,
    /// The module's [limit](Module::id_limit) when they were found, or zero if there is no such output.
    id_limit: usize,
    /// The module's [edits](Module::edits) then.
    edits: Option<u64>,
    /// What an instruction, a block or a function depends on besides its operands.
    causes: Lists,
    /// What writes each variable, what each parameter points to, and [`SHARED`].
    writers: Lists,
    pending: Vec<Id>,
    constructs: Constructs,
}

/// An output variable, or one member of an output block.
type Output = (Id, Option<u32>);

impl Feeders {
    /// Finds the feeders of the outputs that have a decoration of which `is_wanted` holds.
    pub fn refresh(&mut self, m: &Module, is_wanted: fn(&Module, Id) -> bool) {
        if self.edits.replace(m.edits()) == Some(m.edits()) {
            return;
        }
        let outputs = outputs(m, is_wanted);
        self.members.clear();
        self.id_limit = if outputs.is_empty() { 0 } else { m.id_limit() };
        if outputs.is_empty() {
            return;
        }
        self.pending.reserve(64);
        self.causes.clear();
        self.writers.clear();
        for func in m.functions().filter(|&func| !m.function(func).blocks.is_empty()) {
            self.link_blocks(m, func);
            m.instructions(func).for_each(|id| self.link_instruction(m, id, &outputs));
        }
        while let Some(id) = self.pending.pop() {
            if self.members.insert(id, true) {
                self.add_causes(m, id);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.id_limit == 0
    }

    #[inline]
    pub fn contains(&self, id: Id) -> bool {
        self.members.get(id) == Some(true)
    }

    /// As [`Feeders::contains`], but also true of what has been made since they were found.
    #[inline]
    pub fn may_contain(&self, id: Id) -> bool {
        !self.is_empty() && self.members.get(id).unwrap_or(id.index() >= self.id_limit)
    }

    /// Tells of a new instruction that does a part of the work of `whole`.
    pub fn add_part(&mut self, whole: Id, part: Id) {
        if !self.is_empty() {
            self.members.insert(part, self.may_contain(whole));
        }
    }

    /// A block runs when its construct, for which the merge instruction stands, comes to it. That is decided by the
    /// header, by the jumps out of the construct, and by the exits from the function that can come before it.
    fn link_blocks(&mut self, m: &Module, func: Func) {
        let function = m.function(func);
        if function.frozen || !m.is_structured() {
            return m.instructions(func).for_each(|id| self.causes.add(function.def, id));
        }
        self.constructs.compute(m, func);
        let mut last_return = Id::NONE;
        for &block in &function.blocks {
            self.causes.add(block, last_return);
            let (around, terminator) = (self.constructs.of(m, block).header, m.terminator(block));
            self.causes.add(block, m.merge_instruction(if m.is_loop_header(block) { block } else { around }));
            if let Some(merge) = m.merge_instruction(block).some() {
                self.causes.add(merge, terminator);
                self.causes.add(merge, m.merge_instruction(around));
            }
            if m.op(terminator) == Op::Return && self.constructs.of(m, block).in_loop.is_none() {
                last_return = terminator;
            } else if m.successors(block).next().is_none() {
                self.causes.add(function.def, terminator);
            }
            for target in m.successors(block).map(|target| self.constructs.of(m, target)) {
                for header in [target.merge_of, target.continue_of].into_iter().filter_map(Id::some) {
                    self.causes.add(m.merge_instruction(header), terminator);
                }
            }
        }
    }

    fn link_instruction(&mut self, m: &Module, id: Id, outputs: &[Output]) {
        let effects = effects(m, id);
        if m.op(id) == Op::FunctionCall {
            self.causes.add(m.arg(id, 0), id);
        } else if !effects.writes.is_empty() {
            self.writers.add(SHARED, id);
            // Emitting a vertex decides which of an output's values count.
            self.pending.extend((effects.writes == Memory::OUTPUT).then_some(id));
        }
        pointer_uses::for_each_use_by(m, id, |found| {
            if matches!(found.role, Role::Load | Role::Derive(_)) {
                return;
            }
            self.writers.add(place(m, found.root), id);
            if outputs.iter().any(|&output| may_touch(m, found, output)) {
                self.pending.push(id);
            }
        });
    }

    fn add_causes(&mut self, m: &Module, id: Id) {
        m.args(id).for_each(|arg| self.reach(m, arg));
        self.reach(m, m.block_of(id));
        self.causes.take(id, &mut self.pending);
        if m.op(id) == Op::Phi {
            self.pending.extend(m.incoming(id).map(|(_, from)| m.terminator(from)));
        }
        // A callee's stores through its parameters may be what its caller reads.
        let params = m.as_function(id).map_or(&[][..], |func| &m.function(func).params);
        params.iter().for_each(|&param| self.writers.take(param, &mut self.pending));
        let is_in_block = || m.op(id) != Op::FunctionCall && m.op(m.block_of(id)) == Op::Label;
        if self.writers.has_any(SHARED) && is_in_block() && !effects(m, id).reads.is_empty() {
            self.writers.take(SHARED, &mut self.pending);
        }
        pointer_uses::for_each_pointer(m, id, |found| {
            let place = place(m, found.root);
            if !self.writers.has_any(place) && !self.writers.has_any(SHARED) {
                return;
            }
            let found = found.with_role(m);
            let is_read = !matches!(found.role, Role::Store | Role::Derive(_));
            let may_change = || !Aliases::default().access(m, found.pointer).memory.is_empty();
            if is_read && self.writers.has_any(place) && may_change() {
                self.writers.take(place, &mut self.pending);
            }
            if found.role == Role::Escape || (found.role == Role::Argument && place == SHARED) {
                self.writers.take(SHARED, &mut self.pending);
            }
        });
    }

    #[inline]
    fn reach(&mut self, m: &Module, id: Id) {
        if (!m.is_global(id) || m.op(id) == Op::Function) && !self.members.contains(id) {
            self.pending.push(id);
        }
    }
}

fn outputs(m: &Module, is_wanted: fn(&Module, Id) -> bool) -> SmallVec<[Output; 2]> {
    let is_output = |&id: &Id| m.op(id) == Op::Variable && m.storage_class(id) == Some(StorageClass::Output);
    let mut outputs = SmallVec::new();
    for variable in m.section(Section::Globals).filter(is_output) {
        for target in [variable, element_type(m, variable).0] {
            for found in m.annotations(target).filter(|&found| is_wanted(m, found)) {
                outputs.push((variable, (m.op(found) == Op::MemberDecorate).then(|| m.annotated_index(found))));
            }
        }
    }
    outputs
}

fn may_touch(m: &Module, found: Use, (variable, member): Output) -> bool {
    let chosen = || m.constant_index(*pointers::path(m, found.pointer).1.get(element_type(m, variable).1)?);
    found.root == variable && (member.is_none() || chosen().is_none_or(|chosen| Some(chosen) == member))
}

/// The key of what a pointer with this root points to.
fn place(m: &Module, root: Id) -> Id {
    let is_own =
        matches!(m.storage_class(root), Some(StorageClass::Function | StorageClass::Private | StorageClass::Output));
    if is_own && matches!(m.op(root), Op::Variable | Op::FunctionParameter) { root } else { SHARED }
}

/// A list of ids for each id.
#[derive(Default)]
struct Lists {
    /// Links count from 1.
    first: IdMap<u32>,
    links: Vec<(Id, u32)>,
}

impl Lists {
    fn clear(&mut self) {
        self.first.clear();
        self.links.clear();
    }

    fn add(&mut self, key: Id, item: Id) {
        if !item.is_none() {
            let next = std::mem::replace(self.first.entry(key), self.links.len() as u32 + 1);
            self.links.push((item, next));
        }
    }

    #[inline]
    fn has_any(&self, key: Id) -> bool {
        self.first.get(key).is_some_and(|link| link != 0)
    }

    /// Empties a list, so that each link is followed once.
    #[inline]
    fn take(&mut self, key: Id, into: &mut Vec<Id>) {
        let mut link = if self.has_any(key) { std::mem::take(self.first.entry(key)) } else { 0 };
        while let Some(&(item, next)) = link.checked_sub(1).map(|index| &self.links[index as usize]) {
            into.push(item);
            link = next;
        }
    }
}
