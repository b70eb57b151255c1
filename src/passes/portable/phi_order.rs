//! Lists each phi of a loop's header before the phis that its next value reads.
//!
//! SPIRV-Cross assigns a loop's phis one after another. It writes their next values as expressions where the header or
//! the continue construct computes them, and does not notice when a load in one reads a phi that it has just assigned.

use super::loops::Loop;
use crate::analysis::{Behaviour, effects};
use crate::grammar::Op;
use crate::ir::{Id, IdMap, Ids, Module, Remarks};

const RULE: &str = "portable.phi-order";

/// The phis that a value reads, with a bit for each.
#[derive(Clone, Copy, Default)]
pub struct Read {
    any: u64,
    /// Through more than arithmetic, which SPIRV-Cross keeps track of.
    unnoticed: u64,
}

pub type Reads = IdMap<Read>;

pub fn arrange(m: &mut Module, remarks: &mut Remarks, reads: &mut Reads, found: &mut Loop) {
    let phis: Ids = m.phis(found.header).collect();
    if phis.len() < 2 || !remarks.may_fire(RULE) {
        return;
    }
    let (order, tangled) = if phis.len() <= u64::BITS as usize {
        sort(&phis, &next_reads(m, reads, found, &phis))
    } else {
        (phis.clone(), phis.clone())
    };
    if order != phis {
        remarks.fired(RULE, &order, "SPIRV-Cross assigns these in order, so each comes before those that it reads");
        order.iter().rev().for_each(|&phi| {
            m.unlink(phi);
            m.link_at_start(found.header, phi);
        });
    }
    if !tangled.is_empty() {
        read_from_copies(m, remarks, found, &tangled);
    }
}

/// What the next value of each phi reads.
fn next_reads(m: &Module, reads: &mut Reads, found: &Loop, phis: &[Id]) -> Vec<Read> {
    reads.clear();
    for (index, &phi) in phis.iter().enumerate() {
        reads.insert(phi, Read { any: 1 << index, unnoticed: 0 });
    }
    let blocks = [found.header].into_iter().chain(found.continuing.iter().copied());
    for id in blocks.flat_map(|block| m.body(block)).filter(|&id| m.op(id) != Op::Phi) {
        let mut read = Read::default();
        for operand in m.args(id).filter_map(|arg| reads.get(arg)) {
            read = Read { any: read.any | operand.any, unnoticed: read.unnoticed | operand.unnoticed };
        }
        if !effects(m, id).is(Behaviour::SPECULATABLE) {
            read.unnoticed = read.any;
        }
        reads.insert(id, read);
    }
    phis.iter().map(|&phi| reads.get(m.incoming_from(phi, found.latch())).unwrap_or_default()).collect()
}

/// The best order, and the phis that it still assigns before an unnoticed read.
fn sort(phis: &[Id], next: &[Read]) -> (Ids, Ids) {
    let (mut order, mut tangled) = (Ids::new(), Ids::new());
    let mut left: Vec<usize> = (0..phis.len()).collect();
    while !left.is_empty() {
        let first_unread = |way: fn(&Read) -> u64| {
            let read = left.iter().fold(0, |bits, &reader| bits | way(&next[reader]) & !(1 << reader));
            left.iter().position(|&phi| read & 1 << phi == 0)
        };
        let safe = first_unread(|read| read.any).or_else(|| first_unread(|read| read.unnoticed));
        let phi = phis[left.remove(safe.unwrap_or(0))];
        order.push(phi);
        tangled.extend(safe.is_none().then_some(phi));
    }
    (order, tangled)
}

/// A value of the loop's body that the continue construct reads gets a variable of its own.
fn read_from_copies(m: &mut Module, remarks: &mut Remarks, found: &mut Loop, phis: &[Id]) {
    let Some(opening) = found.open(m) else {
        return remarks.missed(RULE, phis, "these read one another, but their header cannot be split");
    };
    let mut copies = IdMap::<Id>::default();
    for &phi in phis {
        let copy = m.insert_before(m.terminator(opening), Op::CopyObject, m.ty(phi), &[phi.into()]);
        m.copy_value_decorations(phi, copy);
        remarks.fired(
            RULE,
            &[copy, phi],
            "SPIRV-Cross assigns the phi before the others have read it, so they read this",
        );
        copies.insert(phi, copy);
    }
    for reader in found.continuing.iter().flat_map(|&block| m.body(block)).collect::<Vec<_>>() {
        m.map_args(reader, |arg| copies.get(arg).unwrap_or(arg));
    }
}
