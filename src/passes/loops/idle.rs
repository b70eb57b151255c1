//! Removes a loop that has no effect and whose values nothing uses. Shaders and kernels must terminate, so a loop
//! that has a way out is taken to reach it; one that waits on another invocation reads memory that can change, and stays.

use super::body::{Body, Nest};
use crate::analysis::{Behaviour, CallGraph};
use crate::diagnostic::Error;
use crate::ir::{Id, Ids, Module};
use crate::passes::Context;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let mut nest = Nest::default();
    cx.each_function(m, |m, cx, func| {
        if !nest.compute(m, func) {
            return;
        }
        let (calls, remarks) = cx.calls_and_remarks(m);
        let (mut idle, mut position) = (Vec::new(), 0);
        while position < nest.flow.blocks.len() {
            let found = nest.body(m, position).and_then(|body| Some((exit_if_idle(m, calls, &mut nest, &body)?, body)));
            position = found.as_ref().map_or(position + 1, |(_, body)| body.blocks.end);
            idle.extend(found);
        }
        for ((from, to), body) in &idle {
            remarks.fired("loops.idle", &[body.header], "the loop has no effect, and nothing uses its values");
            for phi in m.phis(*to).collect::<Ids>() {
                let others = m.incoming(phi).filter(|&(_, source)| !body.holds(m, source));
                m.set_incoming(phi, others.chain([(m.incoming_from(phi, *from), body.header)]).collect());
            }
            m.clear_block(body.header);
            m.append(body.header, crate::grammar::Op::Branch, Id::NONE, &[(*to).into()]);
        }
    });
    Ok(())
}

/// An edge out of the loop that can stand for them all.
fn exit_if_idle(m: &Module, calls: &CallGraph, nest: &mut Nest, body: &Body) -> Option<(Id, Id)> {
    let is_idle = |id: Id| {
        let effects = calls.effects(m, id);
        m.op(id).is_branch() || (effects.is_removable() && !effects.is(Behaviour::UNREPEATABLE))
    };
    // From the end, where a loop that does something usually shows it soonest.
    if !nest.labels(body).iter().rev().all(|&block| m.body(block).all(is_idle)) {
        return None;
    }
    nest.find_last_uses(m);
    let exits = nest.exits(m, body);
    let &(from, to) = exits.first()?;
    let is_settled = |phi: Id| {
        let value = m.incoming_from(phi, from);
        !body.defines(m, value) && m.incoming(phi).all(|(other, source)| other == value || !body.holds(m, source))
    };
    let is_unused = nest.instructions(m, body).all(|id| !nest.is_used_after(body, id));
    (is_unused && exits.iter().all(|exit| exit.1 == to) && m.phis(to).all(is_settled)).then_some((from, to))
}
