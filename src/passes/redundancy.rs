//! Global value numbering: an instruction goes if one that dominates it computes the same. That covers loads and
//! image reads when nothing can have written in between, and a load of what was just stored.

use std::hash::Hasher;

use hashbrown::hash_table::{Entry, HashTable};
use rustc_hash::FxHasher;

use super::Context;
use super::flow::phis;
use crate::analysis::operands::may_be_reused;
use crate::analysis::{
    Aliases, Behaviour, CallGraph, Cfg, Constructs, Moment, Scopes, Writes, is_access_chain, motion,
};
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Edit, Flags, Func, Id, IdMap, Module, Operand, Operands, Remarks};

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    cx.each_function_with(m, |numbering: &mut Numbering, m, cx, func| {
        let (calls, remarks) = cx.calls_and_remarks(m);
        numbering.number(m, remarks, calls, func);
    });
    Ok(())
}

/// What a pointer was last seen to hold.
#[derive(Clone, Copy, Default)]
struct Content {
    value: Id,
    moment: Moment,
}

#[derive(Default)]
struct Numbering {
    cfg: Cfg,
    constructs: Constructs,
    has_constructs: bool,
    aliases: Aliases,
    writes: Writes,
    /// Each entry is an instruction, its hash, and when it ran.
    values: HashTable<(Id, u32, Moment)>,
    contents: IdMap<Content>,
    scopes: Scopes<(Id, Content)>,
}

impl Numbering {
    fn number(&mut self, m: &mut Module, remarks: &mut Remarks, calls: &CallGraph, func: Func) {
        self.cfg.compute(m, func);
        self.has_constructs = false;
        self.aliases.compute(m, func);
        self.writes.compute(m, calls, &self.aliases, &self.cfg, func);
        // A table that one large function has grown would be slow to clear for each small one.
        self.values = HashTable::with_capacity(self.writes.instruction_count());
        self.contents.clear();
        self.scopes.clear();
        for rank in 0..self.cfg.runnable_count() {
            let position = self.cfg.at_rank(rank);
            self.scopes.enter(&self.cfg, position, |(pointer, old)| _ = self.contents.insert(pointer, old));
            self.writes.enter_block(&self.cfg, position);
            let mut cursor = m.cursor(m.function(func).blocks[position]);
            while let Some(id) = cursor.next(m) {
                let effects = calls.effects(m, id);
                match m.op(id) {
                    _ if effects.is(Behaviour::UNREPEATABLE | Behaviour::REQUIRED) => {}
                    Op::Load => self.load(m, remarks, id),
                    Op::Store => {
                        self.store(m, remarks, id);
                        continue;
                    }
                    Op::Phi => match phis::only_value(m, id, Some(&self.cfg)) {
                        Some(value)
                            if remarks.fire("redundancy.value", &[id, value], "it has only one value to choose") =>
                        {
                            m.replace(id, value)
                        }
                        Some(_) => {}
                        None => self.compute(m, remarks, calls, id, position),
                    },
                    _ if !effects.writes_memory() && effects.reads_through.is_none() => {
                        self.compute(m, remarks, calls, id, position)
                    }
                    _ => {}
                }
                self.writes.pass(id);
            }
            self.writes.leave_block(position);
        }
    }

    #[inline]
    fn compute(&mut self, m: &mut Module, remarks: &mut Remarks, calls: &CallGraph, id: Id, block: usize) {
        let (hash, now) = (hash_value(m, id), self.writes.now());
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_twin = |&(other, other_hash, _): &_| other_hash == hash && is_same_value(m, id, other);
        let entry = match self.values.entry(spread(hash), is_twin, |entry| spread(entry.1)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert((id, hash, now));
                return;
            }
        };
        let (earlier, _, then) = *entry;
        let (home, effects) = (m.position(m.block_of(earlier)), calls.effects(m, id));
        let mut reaches = if matches!(m.op(id), Op::Phi | Op::SampledImage) {
            home == block
        } else {
            self.cfg.dominates(home, block)
        };
        if reaches && effects.is(Behaviour::CONVERGENT) && home != block {
            if !std::mem::replace(&mut self.has_constructs, true) {
                self.constructs.compute(m, m.function_of(id));
            }
            reaches = motion::runs_with_all_of(m, &self.constructs, earlier, id);
        }
        let is_same = reaches && (effects.reads.is_empty() || self.writes.none_since(then, effects.reads));
        if is_same && remarks.fire("redundancy.value", &[id, earlier], "this was computed before") {
            m.replace(id, earlier);
        } else {
            *entry = (id, hash, now);
        }
    }

    /// The value in memory at `pointer`, if it is known.
    fn content(&self, m: &Module, remarks: &mut Remarks, user: Id, pointer: Id) -> Option<Id> {
        let content = self.contents.get(pointer).filter(|content| !content.value.is_none())?;
        if content.moment != self.writes.now()
            && let Some(write) = self.writes.clobber_since(m, content.moment, &self.aliases.access(m, pointer))
        {
            if m.op(user) == Op::Load {
                remarks.missed(
                    "redundancy.load",
                    &[user, write],
                    format_args!("this {} may have changed the memory", m.op(write)),
                );
            }
            return None;
        }
        Some(m.resolve(content.value))
            .filter(|&value| m.ty(value) == m.pointee(pointer) || m.pointee(pointer).is_none())
    }

    fn load(&mut self, m: &mut Module, remarks: &mut Remarks, load: Id) {
        let pointer = m.pointer(load);
        // A full-precision load cannot take the value of a relaxed one.
        let is_as_precise = |&value: &Id| {
            m.op(value) != Op::Load || !m.has(value, Flags::RELAXED_PRECISION) || m.has(load, Flags::RELAXED_PRECISION)
        };
        let known = self
            .content(m, remarks, load, pointer)
            .filter(|value| m.ty(*value) == m.ty(load) && is_as_precise(value) && may_be_reused(m, *value));
        if let Some(value) = known
            && remarks.fire(
                "redundancy.load",
                &[load, value],
                "nothing can have changed the memory since it held this value",
            )
        {
            m.replace(load, value);
        } else if is_access_chain(m.op(pointer)) && self.contents.contains(m.base(pointer)) {
            self.load_from_whole(m, remarks, load, pointer);
        }
        self.remember(pointer, known.unwrap_or(load));
    }

    /// Takes a member from a known value of the whole.
    fn load_from_whole(&self, m: &mut Module, remarks: &mut Remarks, load: Id, chain: Id) {
        let Some(whole) = self.content(m, &mut Remarks::default(), load, m.base(chain)) else { return };
        let (mut ty, mut operands) = (m.ty(whole), Operands::from_slice(&[whole.into()]));
        for index in m.args(chain).skip(1) {
            let Some(index) = m.index_in_range(ty, index) else {
                return;
            };
            ty = m.member_type(ty, index);
            operands.push(Operand::Lit(index));
        }
        if operands.len() > 1
            && m.is_plain_data(m.ty(whole))
            && may_be_reused(m, whole)
            && m.allows(load, Edit::Rewrite)
            && (!m.has(whole, Flags::RELAXED_PRECISION) || m.has(load, Flags::RELAXED_PRECISION))
            && remarks.fire("redundancy.member-load", &[load, whole], "the value that this is a member of is known")
        {
            m.rewrite(load, Op::CompositeExtract, &operands);
        }
    }

    fn store(&mut self, m: &mut Module, remarks: &mut Remarks, store: Id) {
        let (pointer, value) = (m.pointer(store), m.stored_value(store));
        if self.content(m, remarks, store, pointer) == Some(value)
            && remarks.fire("redundancy.store", &[store], "the memory already holds this value")
        {
            m.remove(store);
        }
        self.writes.pass(store);
        self.remember(pointer, value);
    }

    fn remember(&mut self, pointer: Id, value: Id) {
        let old = std::mem::replace(self.contents.entry(pointer), Content { value, moment: self.writes.now() });
        self.scopes.record((pointer, old));
    }
}

#[rustfmt::skip]
fn is_commutative(op: Op) -> bool {
    matches!(
        op,
        Op::IAdd | Op::IMul | Op::FAdd | Op::FMul | Op::Dot | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor
            | Op::LogicalAnd | Op::LogicalOr | Op::LogicalEqual | Op::LogicalNotEqual | Op::IEqual | Op::INotEqual
            | Op::FOrdEqual | Op::FOrdNotEqual | Op::FUnordEqual | Op::FUnordNotEqual
    )
}

/// An operand as a number. An index counts by its value, whatever its signedness.
#[inline]
fn operand_key(m: &Module, op: Op, operand: Operand) -> u64 {
    match operand {
        Operand::Id(arg) | Operand::MaybeId(arg) => {
            let index = if is_access_chain(op) { m.constant_index(arg) } else { None };
            index.map_or(1 << 32 | arg.index() as u64, u64::from)
        }
        Operand::Lit(word) => u64::from(word),
    }
}

/// Values that [are the same](is_same_value) have the same hash.
#[inline]
fn hash_value(m: &Module, id: Id) -> u32 {
    let (mut hasher, op) = (FxHasher::default(), m.op(id));
    hasher.write_usize(m.ty(id).index() ^ usize::from(op.0) << 16);
    if is_commutative(op) {
        let (a, b) = (m.left(id), m.right(id));
        hasher.write_usize(a.min(b).index());
        hasher.write_usize(a.max(b).index());
    } else if is_access_chain(op) {
        let is_number = |arg| matches!(m.op(arg), Op::Constant | Op::ConstantNull);
        for arg in m.args(id) {
            hasher.write_usize(if is_number(arg) { m.lit(arg, 0) as usize } else { arg.index() });
        }
    } else {
        for operand in m.operands(id) {
            hasher.write_usize(match operand {
                Operand::Id(arg) | Operand::MaybeId(arg) => arg.index(),
                Operand::Lit(word) => word as usize,
            });
        }
    }
    hasher.finish() as u32
}

fn is_same_value(m: &Module, a: Id, b: Id) -> bool {
    let op = m.op(a);
    let keys = |id| m.operands(id).map(move |operand| operand_key(m, op, operand));
    (op, m.ty(a)) == (m.op(b), m.ty(b))
        && (keys(a).eq(keys(b)) || (is_commutative(op) && keys(a).eq(keys(b).rev())))
        && m.same_decorations(a, b)
        && m.allows(a, Edit::Merge)
}
