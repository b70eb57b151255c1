//! Removes a store that is overwritten, or whose memory ends, before anything can read it. It looks ahead to the end
//! of the block, and on through the blocks that must follow.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Context;
use crate::analysis::{Access, Aliases, Behaviour, CallGraph, Memory, Overlap};
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Func, Id, Module, Remarks};

/// How many later accesses are kept in mind.
const MAX_PENDING: usize = 12;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let mut aliases = Aliases::default();
    let entries: FxHashSet<Id> = m.entry_points().map(|entry| m.entry_function(entry)).collect();
    cx.each_function(m, |m, cx, func| {
        let (calls, remarks) = cx.calls_and_remarks(m);
        if !m.may_hold(func, Op::Store) {
            return;
        }
        aliases.compute(m, func);
        let def = m.function(func).def;
        let is_entry = entries.contains(&def) && m.linkage(def).is_none();
        remove_dead_stores(m, remarks, calls, &aliases, func, is_entry);
    });
    Ok(())
}

/// What is known at a point about the rest of every path from it.
#[derive(Clone, Default)]
struct Ahead {
    /// Written before it is read.
    overwritten: Vec<Access>,
    /// The function returns, and only these private locals are read before that.
    read_before_return: Option<SmallVec<[Id; 4]>>,
    /// The invocation ends before it reads any Private variable.
    private_ends: bool,
}

fn remove_dead_stores(
    m: &mut Module,
    remarks: &mut Remarks,
    calls: &CallGraph,
    aliases: &Aliases,
    func: Func,
    is_entry: bool,
) {
    let count = m.function(func).blocks.len();
    let mut at_start = vec![Ahead::default(); count];
    for position in (0..count).rev() {
        let block = m.function(func).blocks[position];
        let mut id = m.terminator(block);
        let mut ahead = match m.op(id) {
            Op::Return | Op::ReturnValue => {
                Ahead { read_before_return: Some(SmallVec::new()), private_ends: is_entry, ..Ahead::default() }
            }
            // Along a back edge nothing is known yet.
            Op::Branch => at_start[m.position(m.destination(id))].clone(),
            Op::BranchConditional => {
                at_start[m.position(m.true_target(id))].on_both(m, &at_start[m.position(m.false_target(id))])
            }
            _ => Ahead::default(),
        };
        while let Some(earlier) = m.preceding(id) {
            if ahead.is_dead_after(m, calls, aliases, earlier) {
                remarks.fired("dead-stores.unread", &[earlier], "nothing can read what this stores");
                m.remove(earlier);
            } else {
                id = earlier;
            }
        }
        // A pointer that is made here means something else on the way round a loop.
        ahead.overwritten.retain(|access| {
            access.path.iter().chain([&access.base]).all(|&part| m.block_of(part) != block || position == 0)
        });
        at_start[position] = ahead;
    }
}

impl Ahead {
    fn on_both(&self, m: &Module, other: &Self) -> Self {
        let is_covered =
            |access: &&Access| other.overwritten.iter().any(|later| access.overlap(m, later) == Overlap::Within);
        let both = self.read_before_return.as_ref().zip(other.read_before_return.as_ref());
        Self {
            overwritten: self.overwritten.iter().filter(is_covered).cloned().collect(),
            read_before_return: both
                .filter(|(a, b)| a.len() + b.len() <= MAX_PENDING)
                .map(|(a, b)| a.iter().chain(b).copied().collect()),
            private_ends: self.private_ends && other.private_ends,
        }
    }

    /// Steps back over `id`, and says whether it is a store that can go.
    #[inline]
    fn is_dead_after(&mut self, m: &Module, calls: &CallGraph, aliases: &Aliases, id: Id) -> bool {
        let effects = calls.effects(m, id);
        if m.op(id) == Op::Store && !effects.is(Behaviour::UNREPEATABLE) {
            let access = aliases.access(m, m.pointer(id));
            let is_abandoned =
                access.is_private && self.read_before_return.as_ref().is_some_and(|read| !read.contains(&access.root));
            // An output must still count as written.
            let stores_nothing =
                m.is_undef(m.stored_value(id)) && access.memory.intersects(Memory::STACK | Memory::PRIVATE);
            if is_abandoned
                || (self.private_ends && access.memory == Memory::PRIVATE)
                || stores_nothing
                || self.overwritten.iter().any(|later| access.overlap(m, later) == Overlap::Within)
            {
                return true;
            }
            if self.overwritten.len() == MAX_PENDING {
                self.overwritten.remove(0);
            }
            self.overwritten.push(access);
            return false;
        }
        if !effects.reads.is_empty() {
            self.overwritten.retain(|later| !later.is_in(effects.reads));
        }
        let memory = effects.reads_through.map_or(Memory::empty(), |at| Memory::of_pointer(m, m.arg(id, at.into())));
        self.private_ends &= !(effects.reads | memory).intersects(Memory::PRIVATE);
        let may_matter =
            memory.intersects(Memory::STACK) || self.overwritten.iter().any(|later| later.memory.intersects(memory));
        if may_matter && let Some(read) = aliases.read_by(m, id, effects) {
            self.overwritten.retain(|later| read.overlap(m, later) == Overlap::None);
            if let Some(locals) =
                self.read_before_return.as_mut().filter(|locals| read.is_private && !locals.contains(&read.root))
            {
                locals.push(read.root);
            }
            self.read_before_return.take_if(|locals| locals.len() > MAX_PENDING);
        }
        false
    }
}
