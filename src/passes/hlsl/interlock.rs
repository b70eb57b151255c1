//! Leaves a fragment shader with one critical section, which every invocation enters and leaves once.
//!
//! DXC puts one around each access to a rasterizer-ordered view. The new one reaches from the first to the last, and
//! out of any construct that they are in.

use crate::analysis::Constructs;
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Func, Id, Module};
use crate::passes::Context;

const BEGIN: Op = Op::BeginInvocationInterlockEXT;
const END: Op = Op::EndInvocationInterlockEXT;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    cx.each_function(m, |m, cx, func| {
        let bounds: Vec<Id> = m.instructions(func).filter(|&id| matches!(m.op(id), BEGIN | END)).collect();
        if let [first, .., last] = bounds[..]
            && let Some((begin, ends)) = enclose(m, func, first, last)
            && (bounds.len() > 2 || begin != first || ends != [last])
        {
            cx.remarks.fired("hlsl.interlock", &bounds, "one critical section now holds all of these");
            m.insert_before(begin, BEGIN, Id::NONE, &[]);
            ends.into_iter().for_each(|end| _ = m.insert_before(end, END, Id::NONE, &[]));
            bounds.into_iter().for_each(|bound| m.remove(bound));
        }
    });
    Ok(())
}

/// The instruction that the section begins before, and those that it ends before.
fn enclose(m: &Module, func: Func, first: Id, last: Id) -> Option<(Id, Vec<Id>)> {
    let mut constructs = Constructs::default();
    constructs.compute(m, func);
    let blocks = &m.function(func).blocks;
    let runs_once = |&at: &usize| constructs.of(m, blocks[at]).header.is_none() && !m.is_loop_header(blocks[at]);
    let [from, to] = [first, last].map(|bound| m.position(m.block_of(bound)));
    let opening = (0..=from).rfind(runs_once)?;
    let closing = (to..blocks.len()).find(runs_once);
    let terminators = blocks[opening..closing.unwrap_or(blocks.len())].iter().map(|&block| m.terminator(block));
    let mut ends: Vec<Id> = terminators.filter(|&id| m.op(id).is_return()).collect();
    ends.extend(closing.map(|at| if at == to { last } else { m.first_after_phis(blocks[at]) }));
    Some((if opening == from { first } else { m.terminator(blocks[opening]) }, ends))
}
