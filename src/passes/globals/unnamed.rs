//! Removes one kind of definition where no instruction names it, whether or not that instruction is itself needed.

use super::strip::everything;
use super::unused::is_root;
use crate::diagnostic::Error;
use crate::grammar::Op;
use crate::ir::{Id, Module, Section};
use crate::passes::Context;

pub fn constants(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    remove_unnamed(m, cx, "unused.constant", Op::is_constant);
    Ok(())
}

pub fn variables(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    remove_unnamed(m, cx, "unused.variable", |op| matches!(op, Op::Variable | Op::UntypedVariableKHR));
    Ok(())
}

fn remove_unnamed(m: &mut Module, cx: &mut Context, rule: &'static str, is_wanted: fn(Op) -> bool) {
    let mut mentions = vec![0u32; m.id_limit()];
    for id in everything(m).into_iter().chain(m.markers()) {
        // A name or a decoration does not keep its own target.
        let target = m.block_of(id);
        m.args(id).filter(|&arg| arg != target).for_each(|arg| mentions[arg.index()] += 1);
    }
    // Backwards, so that what only a removed definition named goes too.
    for id in m.section(Section::Globals).collect::<Vec<Id>>().into_iter().rev() {
        if is_wanted(m.op(id)) && mentions[id.index()] == 0 && !is_root(m, cx.options, id) {
            cx.remarks.fired(rule, &[id], "nothing names it");
            m.args(id).for_each(|arg| mentions[arg.index()] -= 1);
            m.remove(id);
        }
    }
}
