//! Removes phis that have only one value to choose.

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
