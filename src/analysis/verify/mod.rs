//! The IR's invariants, checked between passes in debug builds and under `--validate-after-all`.
//!
//! It assumes that the input was valid. It sees what the validator cannot, once the module is written: the order of
//! the blocks, the links, and whether what passes remember is still true.

mod flow;
mod types;

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::{Behaviour, CallGraph, Cfg};
use crate::grammar::Op;
use crate::ir::{Flags, Func, Id, Module, Operand, Section};

/// An instruction, and the invariant that it breaks.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    pub at: Id,
    pub problem: &'static str,
}

type Verdict = Result<(), Fault>;

fn require(holds: bool, at: Id, problem: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(Fault { at, problem }) }
}

#[derive(Default)]
pub struct Verifier {
    cfg: Cfg,
    /// Each function's version and fingerprint when it was last verified.
    verified: Vec<Option<(u64, u64)>>,
}

impl Verifier {
    /// `calls` is the summary of calls that the passes still rely on.
    pub fn verify(&mut self, m: &Module, calls: Option<&CallGraph>) -> Verdict {
        for id in m.section(Section::Modes).chain(m.section(Section::Globals)) {
            references(m, id)?;
            require(
                m.args(id).all(|arg| m.is_global(arg)) || m.op(id).is_ext_inst() || m.has(id, Flags::OPAQUE),
                id,
                "it is at the module's level, but names a local value",
            )?;
        }
        self.verified.resize(m.func_limit(), None);
        for func in m.functions().filter(|&func| !m.function(func).frozen) {
            self.function(m, func)?;
        }
        calls.map_or(Ok(()), |calls| summaries(m, calls))
    }

    fn function(&mut self, m: &Module, func: Func) -> Verdict {
        let def = m.function(func).def;
        m.instructions(func).try_for_each(|id| {
            require(m.may_hold(func, m.op(id)), id, "its function's set of opcodes lacks it")?;
            references(m, id)
        })?;
        let now = (m.version(func), fingerprint(m, func));
        match self.verified[func.index()].replace(now) {
            Some(before) if before == now => return Ok(()),
            Some((version, _)) => require(version != now.0, def, "it has changed, but has the same version")?,
            None => {}
        }
        types::signature(m, func)?;
        if !m.function(func).blocks.is_empty() {
            flow::verify(m, func, &mut self.cfg)?;
        }
        m.instructions(func).try_for_each(|id| types::instruction(m, func, id))
    }
}

fn references(m: &Module, id: Id) -> Verdict {
    require(!m.is_dead(m.ty(id)), id, "its type has been removed")?;
    let is_known_of = m.may_have_function_values() || !m.takes_function_as_value(id);
    require(is_known_of, id, "it takes a function as a value, which nothing in the input did")?;
    let is_live = |operand| !matches!(operand, Operand::Id(arg) if arg.is_none() || m.is_dead(arg));
    require(m.operands(id).all(is_live), id, "an operand has been removed")
}

fn fingerprint(m: &Module, func: Func) -> u64 {
    let mut hasher = FxHasher::default();
    for &block in &m.function(func).blocks {
        for id in [block, m.merge_instruction(block)].into_iter().chain(m.body(block)) {
            (id, m.op(id), m.ty(id)).hash(&mut hasher);
            m.operands(id).for_each(|operand| operand.hash(&mut hasher));
        }
    }
    hasher.finish()
}

/// A summary may be older than its function, so long as it allows for all that the function now does.
fn summaries(m: &Module, kept: &CallGraph) -> Verdict {
    let fresh = CallGraph::summarized(m);
    let mut calls = m.functions().flat_map(|func| m.instructions(func)).filter(|&id| m.op(id) == Op::FunctionCall);
    calls.try_for_each(|call| {
        let (old, new) = (kept.effects(m, call), fresh.effects(m, call));
        // Uniformity is shown by a search with a budget, which a longer expression may use up.
        let covers = old.behaviour.contains(new.behaviour - Behaviour::NEEDS_UNIFORMITY)
            && old.reads.contains(new.reads)
            && old.writes.contains(new.writes);
        require(covers, call, "its callee does more than the summary of calls says")
    })
}

#[cfg(test)]
mod tests;
