//! Arranges a shader so that the tools that read it next translate it rightly. What it starts from is valid too, but
//! trips them. The forms that are simply never made are in `analysis/portability.rs`.

mod loops;
mod phi_order;
mod scopes;
mod transposes;

use super::Context;
use crate::analysis::Constructs;
use crate::diagnostic::Error;
use crate::ir::Module;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if !m.is_structured() {
        return Ok(());
    }
    let (mut constructs, mut reads) = (Constructs::default(), phi_order::Reads::default());
    cx.each_function(m, |m, cx, func| {
        transposes::copy_before_insertion(m, cx, func);
        if m.function(func).blocks.len() == 1 {
            return;
        }
        constructs.compute(m, func);
        scopes::recompute_out_of_scope(m, &mut cx.remarks, &constructs, func);
        for mut found in loops::find(m, func) {
            phi_order::arrange(m, &mut cx.remarks, &mut reads, &mut found);
            loops::keep_increment_simple(m, &mut cx.remarks, &mut found);
        }
    });
    Ok(())
}
