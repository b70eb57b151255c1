//! Decorations: the instructions that state them, and what each may be applied to.

mod instructions;
mod targets;
mod values;

use super::prelude::*;
pub use instructions::{check, fast_math};

pub const RULES: &[&[&Rule]] = &[instructions::RULES, targets::RULES, values::RULES];

pub fn check_module(cx: &Context) {
    for run in cx.all_decorations().chunk_by(|a, b| a.target == b.target && a.member == b.member) {
        let Some(target) = cx.def(run[0].target).filter(|def| def.op() != Op::DecorationGroup) else { continue };
        if !cx.is_faulty_at(target.index()) {
            targets::check_together(cx, target, run);
            let firsts = run.chunk_by(|a, b| a.decoration == b.decoration).map(|same| &same[0]);
            for applied in firsts.filter(|applied| !cx.is_faulty_at(applied.index())) {
                _ = targets::check(cx, target, applied);
            }
        }
    }
}
