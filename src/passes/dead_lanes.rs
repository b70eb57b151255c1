//! Stops computing the lanes of vectors, and the members of small aggregates, that nothing reads.
//!
//! One backward sweep finds what each value is read for. A value that goes round a loop is taken to be read whole.

use super::Context;
use crate::analysis::{Behaviour, effects};
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Edit, Flags, Func, Id, IdMap, Module};
use crate::rules::{Origin, is_lanewise, step, value_operands};

/// A bit for each lane or member.
type Lanes = u32;
const ALL: Lanes = Lanes::MAX;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let mut demand = Demand::default();
    cx.each_function(m, |m, cx, func| {
        if !m.instructions(func).any(|id| may_leave_lanes_unread(m, id)) {
            return;
        }
        demand.sweep(m, func);
        for &id in &demand.partly_read {
            if demand.trim(m, id) {
                cx.remarks.fired("dead-lanes.unread", &[id], "nothing reads some of the lanes that this puts together");
            }
        }
    });
    Ok(())
}

/// Whether `id` reads only a part of something that could be computed in part.
fn may_leave_lanes_unread(m: &Module, id: Id) -> bool {
    let is_divisible = |source: Id| {
        let op = m.op(source);
        matches!(
            op,
            Op::CompositeConstruct
                | Op::CompositeInsert
                | Op::VectorShuffle
                | Op::VectorTimesScalar
                | Op::Phi
                | Op::Select
        ) || (op != Op::Load && is_lanewise(m, source))
    };
    match m.op(id) {
        Op::CompositeInsert => true,
        Op::CompositeExtract | Op::VectorShuffle => m.args(id).any(is_divisible),
        _ => false,
    }
}

#[derive(Default)]
struct Demand {
    read: IdMap<Lanes>,
    /// The instructions that may have an operand of which nothing is read.
    partly_read: Vec<Id>,
}

impl Demand {
    fn sweep(&mut self, m: &Module, func: Func) {
        self.read.clear();
        self.partly_read.clear();
        let blocks = &m.function(func).blocks;
        for (block, phi) in blocks.iter().flat_map(|&block| m.phis(block).map(move |phi| (block, phi))) {
            let returning = m.incoming(phi).filter(|&(_, from)| m.position(from) >= m.position(block));
            returning.for_each(|(value, _)| self.need(value, ALL));
        }
        for &block in blocks.iter().rev() {
            for id in std::iter::successors(Some(m.terminator(block)), |&id| m.preceding(id)) {
                self.pass_on(m, id);
            }
        }
    }

    #[inline]
    fn need(&mut self, id: Id, lanes: Lanes) {
        *self.read.entry(id) |= lanes;
    }

    fn of(&self, id: Id) -> Lanes {
        self.read.get(id).unwrap_or(0)
    }

    fn pass_on(&mut self, m: &Module, id: Id) {
        let (op, read) = (m.op(id), self.of(id));
        // What nothing reads stays until the dead-code pass, so it must be harmless on undefined operands.
        if read == 0 && (op == Op::Phi || effects(m, id).is(Behaviour::SPECULATABLE)) && m.allows(id, Edit::Undefine) {
            return;
        }
        let count = |value: Id| m.member_count(m.ty(value)).filter(|&count| count <= Lanes::BITS);
        let bit = |index: u32| 1 << (index % Lanes::BITS);
        match op {
            _ if m.has(id, Flags::OPAQUE) || !m.allows(id, Edit::Undefine) => {}
            Op::CompositeExtract if count(m.extracted_from(id)).is_some() => {
                return self.need(m.extracted_from(id), bit(m.extract_index(id)));
            }
            Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle if m.shape(m.ty(id)).is_some() => {
                for lane in (0..count(id).unwrap_or(0)).filter(|&lane| read & bit(lane) != 0) {
                    match step(m, id, lane) {
                        Some(Origin::Scalar(scalar)) => self.need(scalar, ALL),
                        Some(Origin::Lane(vector, lane)) => self.need(vector, bit(lane)),
                        Some(Origin::Undefined) => {}
                        None => m.args(id).for_each(|arg| self.need(arg, ALL)),
                    }
                }
                return self.partly_read.push(id);
            }
            _ if read == ALL || count(id).is_none() => {}
            Op::CompositeConstruct if m.lists_members(id) => {
                (0..)
                    .zip(m.args(id))
                    .filter(|&(index, _)| read & bit(index) != 0)
                    .for_each(|(_, member)| self.need(member, ALL));
                return self.partly_read.push(id);
            }
            Op::CompositeInsert => {
                let written = read & bit(m.insert_index(id));
                self.need(m.inserted_value(id), if written == 0 { 0 } else { ALL });
                self.need(m.inserted_into(id), if m.operand_count(id) == 3 { read & !written } else { read });
                return self.partly_read.push(id);
            }
            _ if op == Op::Phi || is_lanewise(m, id) => {
                return value_operands(m, id).for_each(|arg| self.need(arg, read));
            }
            Op::VectorTimesScalar | Op::Select => {
                let pass = |arg| if m.ty(arg) == m.ty(id) { read } else { ALL };
                return m.args(id).for_each(|arg| self.need(arg, pass(arg)));
            }
            _ => {}
        }
        m.args(id).for_each(|arg| self.need(arg, ALL));
    }

    /// Cuts `id` loose from the operands of which nothing is read.
    fn trim(&self, m: &mut Module, id: Id) -> bool {
        let edits = m.edits();
        if m.op(id) == Op::CompositeInsert && self.of(id) & 1 << (m.insert_index(id) % Lanes::BITS) == 0 {
            m.replace(id, m.inserted_into(id));
            return true;
        }
        for index in 0..m.operand_count(id) {
            let arg = m.arg(id, index);
            if self.of(arg) == 0 && !m.is_global(arg) && m.is_plain_data(m.ty(arg)) {
                let undefined = m.undef(m.ty(arg));
                m.set_operand(id, index, undefined);
            }
        }
        m.edits() != edits
    }
}
