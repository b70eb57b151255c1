//! Loop-invariant code motion. It moves only what is harmless before the loop, and only slow work that every trip
//! would do; nothing is sampled early.

use super::body::{Body, Nest};
use crate::analysis::{Aliases, Behaviour, CallGraph, Writes, cost, effects, motion};
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Id, Module};
use crate::passes::Context;
use crate::passes::flow::select::speculation_cost;

/// How many loops an instruction leaves in one run.
const MAX_LEVELS: usize = 4;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let (mut nest, mut aliases, mut writes) = (Nest::default(), Aliases::default(), Writes::default());
    cx.each_function(m, |m, cx, func| {
        if !nest.compute(m, func) {
            return;
        }
        let bodies: Vec<Option<Body>> = (0..nest.flow.blocks.len()).map(|at| nest.body(m, at)).collect();
        let mut knows_writes = false;
        for position in 0..nest.flow.blocks.len() {
            let Some(innermost) = nest.loops.innermost(position) else { continue };
            let mut cursor = m.cursor(nest.flow.blocks[position]);
            while let Some(id) = cursor.next(m) {
                let around = std::iter::successors(Some(innermost), |&header| nest.loops.parent(header));
                for body in around.take(MAX_LEVELS).map_while(|header| bodies[header].as_ref()) {
                    if m.args(id).any(|arg| body.defines(m, arg)) || !may_run_early(m, cx.calls(m), &nest, body, id) {
                        break;
                    }
                    if m.op(id) == Op::Load {
                        if !std::mem::replace(&mut knows_writes, true) {
                            aliases.compute(m, func);
                            writes.compute(m, cx.calls(m), &aliases, &nest.flow.cfg, func);
                        }
                        if let Some(write) =
                            writes.clobber_in(m, body.blocks.clone(), &aliases.access(m, m.pointer(id)))
                        {
                            cx.remarks.missed("loops.invariant", &[id, write], "the loop may write what this loads");
                            break;
                        }
                    }
                    cx.remarks.fired(
                        "loops.invariant",
                        &[id],
                        "it is the same on every trip, so it is done before the loop",
                    );
                    m.relocate(m.terminator(body.entering), id);
                }
            }
        }
    });
    Ok(())
}

fn may_run_early(m: &Module, calls: &CallGraph, nest: &Nest, body: &Body, id: Id) -> bool {
    let block = m.block_of(id);
    let is_always_entered = m.op(m.terminator(body.entering)) == Op::Branch;
    let on_every_trip = || is_always_entered && nest.flow.cfg.dominates(m.position(block), m.position(body.latch));
    let is_certain_load = || {
        let ends_early = |earlier| m.op(earlier) == Op::FunctionCall || effects(m, earlier).is(Behaviour::TERMINATES);
        m.op(id) == Op::Load
            && is_always_entered
            && block == body.header
            && motion::may_move(m, calls, id)
            && std::iter::successors(m.preceding(id), |&at| m.preceding(at))
                .enumerate()
                .all(|(count, earlier)| count < 32 && !ends_early(earlier))
    };
    let is_cheap = |own| own < cost::TRANSCENDENTAL || own <= cost::scalars(m, m.ty(id));
    speculation_cost(m, id).is_some_and(|own| is_cheap(own) || on_every_trip()) || is_certain_load()
}
