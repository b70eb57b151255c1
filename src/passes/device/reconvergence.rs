//! Gives every entry point the execution mode MaximallyReconvergesKHR, or takes it from all.

use crate::diagnostic::Error;
use crate::grammar::{Capability, ExecutionMode, Op};
use crate::ir::{Id, Ids, Module, Operand, Section};
use crate::passes::{Argument, Context};

const EXTENSION: &str = "SPV_KHR_maximal_reconvergence";
const MODE: ExecutionMode = ExecutionMode::MaximallyReconvergesKHR;

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let modes: Ids = m.execution_modes().filter(|&id| m.execution_mode(id) == MODE).collect();
    match cx.argument {
        Argument::Add => add(m, cx, &modes),
        Argument::Remove => {
            for mode in modes {
                cx.remarks.fired("reconvergence.mode", &[mode], "it was asked to go");
                m.remove(mode);
            }
            m.remove_extension(EXTENSION);
        }
        _ => {}
    }
    cx.forget_facts(m);
    Ok(())
}

fn add(m: &mut Module, cx: &mut Context, modes: &[Id]) {
    // Several entry points may share a function, and so its modes.
    let mut served: Ids = modes.iter().map(|&mode| m.mode_function(mode)).collect();
    for function in m.entry_points().map(|entry| m.entry_function(entry)).collect::<Ids>() {
        if !served.contains(&function) {
            served.push(function);
            m.add_capability(Capability::Shader);
            m.add_extension(EXTENSION);
            let operands = [function.into(), Operand::Lit(MODE.0)];
            let mode = m.add_to_section(Section::Modes, Op::ExecutionMode, Id::NONE, &operands);
            cx.remarks.fired("reconvergence.mode", &[mode], "it was asked for");
        }
    }
}
