//! Applies the peephole rules, and folds constants. What a rule leaves unused is for the dead-code pass.

use super::{Context, Goal};
use crate::diagnostic::Error;
use crate::ir::Module;
use crate::rules::Stage;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    apply(m, cx, Stage::Simplify)
}

pub fn vectorize(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    apply(m, cx, Stage::Vectorize)
}

pub fn fuse(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    apply(m, cx, Stage::Fuse)
}

fn apply(m: &mut Module, cx: &mut Context, stage: Stage) -> Result<(), Error> {
    if !cx.has_function_to_visit(m) {
        return Ok(());
    }
    cx.floats.find_position(m);
    cx.engine.is_for_speed = cx.goal == Goal::Speed;
    cx.each_function(m, |m, cx, func| cx.engine.run(stage, m, func, &mut cx.floats, &cx.portability, &mut cx.remarks));
    Ok(())
}
