//! Gives each non-semantic instruction the opcode that fits it: `OpExtInstWithForwardRefsKHR` if it names a later one,
//! and otherwise `OpExtInst`. The extension is declared exactly when it is needed.

use super::strip::everything;
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Ext, IdMap, Module};
use crate::passes::Context;

const EXTENSION: &str = "SPV_KHR_relaxed_extended_instruction";

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let (mut written, mut is_needed) = (IdMap::default(), false);
    for id in everything(m) {
        if matches!(m.ext(id), Some(Ext::Other(set, _)) if set.is_non_semantic()) {
            // The writer puts what a pass has made ahead of its first use.
            let is_later = |arg| m.op(arg).is_ext_inst() && !written.contains(arg) && m.input_index(arg).is_some();
            let looks_ahead = m.is_global(id) && m.args(id).any(is_later);
            let op = if looks_ahead { Op::ExtInstWithForwardRefsKHR } else { Op::ExtInst };
            is_needed |= looks_ahead;
            if m.op(id) != op {
                let reason = if looks_ahead { "it names a later instruction" } else { "it names nothing later" };
                cx.remarks.fired("extended.forward", &[id], reason);
                m.set_opcode(id, op);
            }
        }
        written.insert(id, ());
    }
    if is_needed {
        m.add_extension(EXTENSION);
    } else {
        m.remove_extension(EXTENSION);
    }
    Ok(())
}
