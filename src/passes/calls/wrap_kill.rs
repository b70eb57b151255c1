//! Gives `OpKill` and `OpTerminateInvocation` functions of their own, wherever a continue construct can reach them by
//! calls. A continue construct may not hold either, so only then can the functions that had them be inlined there.

use crate::analysis::{CallGraph, Constructs};
use crate::diagnostic::Error;
use crate::grammar::{FunctionControl, Op};
use crate::ir::{Func, Id, Ids, Module};
use crate::passes::Context;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let called = CallGraph::new(m).reached_from(called_while_continuing(m));
    for op in [Op::Kill, Op::TerminateInvocation] {
        let blocks = called.iter().filter(|&&func| !m.function(func).frozen).flat_map(|&func| &m.function(func).blocks);
        let kills: Ids = blocks.map(|&block| m.terminator(block)).filter(|&id| m.op(id) == op).collect();
        if kills.is_empty() {
            continue;
        }
        let wrapper = add_wrapper(m, op);
        for kill in kills {
            cx.remarks.fired("wrap.kill", &[kill], "a continue construct calls its function");
            call_and_return(m, kill, wrapper);
        }
        cx.forget_facts(m);
    }
    Ok(())
}

/// A new function that does nothing but `kill`.
pub fn add_wrapper(m: &mut Module, kill: Op) -> Id {
    // Inlining it would undo the work.
    let wrapper = m.add_function(FunctionControl::DontInline);
    let block = m.add_block(wrapper);
    m.append(block, kill, Id::NONE, &[]);
    m.function(wrapper).def
}

fn called_while_continuing(m: &Module) -> Vec<Func> {
    continuing_blocks(m).into_iter().flat_map(|block| m.body(block)).filter_map(|id| m.callee(id)).collect()
}

/// The blocks of all continue constructs.
pub fn continuing_blocks(m: &Module) -> Vec<Id> {
    let (mut constructs, mut blocks) = (Constructs::default(), Vec::new());
    for func in m.functions().filter(|&func| !m.function(func).frozen) {
        constructs.compute(m, func);
        for &block in &m.function(func).blocks {
            if constructs.of(m, block).in_continue || m.continue_target(block) == block {
                blocks.push(block);
            }
        }
    }
    blocks
}

fn call_and_return(m: &mut Module, kill: Id, wrapper: Id) {
    let (void, result) = (m.ty(wrapper), m.ty(m.function(m.function_of(kill)).def));
    m.insert_before(kill, Op::FunctionCall, void, &[wrapper.into()]);
    if result == void {
        m.rewrite(kill, Op::Return, &[]);
    } else {
        let unreached = m.undef(result);
        m.rewrite(kill, Op::ReturnValue, &[unreached.into()]);
    }
}
