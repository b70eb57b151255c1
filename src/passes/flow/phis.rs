//! Removes phis that have only one value to choose, and finds the edges of those that have thousands.

use rustc_hash::FxHashMap;

use crate::analysis::Cfg;
use crate::grammar::Op;
use crate::ir::{Func, Id, Module};

/// A phi that only nested loops keep alive needs one sweep for each level.
const MAX_SWEEPS: usize = 8;

/// With dominators, an undefined value may be taken to be the other one.
pub fn remove_trivial(m: &mut Module, func: Func, cfg: Option<&Cfg>) {
    for _ in 0..MAX_SWEEPS {
        let (edits, mut kept_loop_phi) = (m.edits(), false);
        for position in 1..m.function(func).blocks.len() {
            let mut cursor = m.cursor(m.function(func).blocks[position]);
            while let Some(phi) = cursor.next(m).filter(|&id| m.op(id) == Op::Phi) {
                match only_value(m, phi, cfg) {
                    Some(value) => m.replace(phi, value),
                    None => kept_loop_phi |= m.incoming(phi).any(|(_, from)| m.position(from) >= position),
                }
            }
        }
        if m.edits() == edits || !kept_loop_phi {
            break;
        }
    }
}

#[inline]
pub fn only_value(m: &Module, phi: Id, cfg: Option<&Cfg>) -> Option<Id> {
    let (mut defined, mut undefined) = (None, None);
    for (value, _) in m.incoming(phi).filter(|&(value, _)| value != phi) {
        if m.is_undef(value) && m.is_global(value) {
            undefined = Some(value);
        } else if defined.replace(value).is_some_and(|other| other != value) {
            return None;
        }
    }
    let comes_first = |&value: &Id| {
        let dominator = || cfg?.dominator(m.position(m.block_of(phi)));
        m.op(m.block_of(value)) != Op::Label
            || dominator().zip(cfg).is_some_and(|(block, cfg)| cfg.is_available(m, value, block))
    };
    match (defined, undefined) {
        (Some(_), Some(_)) => defined.filter(comes_first),
        _ => defined.or(undefined),
    }
}

/// Finds a phi's value for a predecessor in constant time. It does not find an edge that was added or changed
/// behind its back.
#[derive(Default)]
pub struct PhiEdges {
    /// For a phi and a predecessor, the place of that pair of operands. [`Id::NONE`] marks a phi that is listed.
    places: FxHashMap<(Id, Id), usize>,
}

impl PhiEdges {
    /// A search of this many edges is quicker than a table.
    const FEW: usize = 16;

    pub fn clear(&mut self) {
        if !self.places.is_empty() {
            self.places = FxHashMap::default();
        }
    }

    fn place(&mut self, m: &Module, phi: Id, from: Id) -> Option<usize> {
        if m.operand_count(phi) <= 2 * Self::FEW {
            return m.incoming(phi).position(|(_, source)| source == from);
        }
        if self.places.insert((phi, Id::NONE), 0).is_none() {
            for (place, (_, source)) in m.incoming(phi).enumerate() {
                self.places.insert((phi, source), place);
            }
        }
        self.places.get(&(phi, from)).copied()
    }

    fn note(&mut self, m: &Module, phi: Id, from: Id, place: usize) {
        if m.operand_count(phi) > 2 * Self::FEW {
            self.places.insert((phi, from), place);
        }
    }

    /// As [`Module::incoming_from`].
    pub fn value(&mut self, m: &Module, phi: Id, from: Id) -> Id {
        self.place(m, phi, from).map_or(Id::NONE, |place| m.arg(phi, 2 * place))
    }

    /// The value that came from `old` now comes from `new`.
    pub fn rename(&mut self, m: &mut Module, phi: Id, old: Id, new: Id) {
        let Some(place) = self.place(m, phi, old) else { return };
        m.set_operand(phi, 2 * place + 1, new);
        self.places.remove(&(phi, old));
        self.note(m, phi, new, place);
    }

    /// The value that comes from `old` now comes from `new` too.
    pub fn add_like(&mut self, m: &mut Module, phi: Id, old: Id, new: Id) {
        let (value, place) = (self.value(m, phi, old), m.operand_count(phi) / 2);
        m.push_operands(phi, &[value.into(), new.into()]);
        self.note(m, phi, new, place);
    }
}
