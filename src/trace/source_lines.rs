//! The place in the original source that debug info gives each instruction.

use serde::Serialize;

use crate::binary::{Instruction, Module};
use crate::grammar::{ExtSet, Op, ShaderDebugInfoOp};

/// A line of the program that the module was compiled from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct SourceLine {
    /// The file's name, as the compiler recorded it.
    pub file: String,
    /// From one.
    pub line: u32,
}

/// For each instruction, the id of its file's `OpString`, and its line.
pub struct SourceLines(Vec<Option<(u32, u32)>>);

impl SourceLines {
    pub fn new(module: &Module) -> Self {
        let mut current = None;
        let places = module.instructions().map(|instruction| {
            let is_debug = |op: ShaderDebugInfoOp| {
                instruction.op().is_ext_inst()
                    && instruction.ext_set() == Some(ExtSet::ShaderDebugInfo)
                    && instruction.arg(1) == op.0
            };
            if instruction.op() == Op::Line {
                current = Some((instruction.arg(0), instruction.arg(1)));
            } else if is_debug(ShaderDebugInfoOp::DebugLine) {
                current = debug_line(module, instruction);
            } else if instruction.op() == Op::NoLine || is_debug(ShaderDebugInfoOp::DebugNoLine) {
                current = None;
            }
            if instruction.op().is_terminator() { current.take() } else { current }
        });
        Self(places.collect())
    }

    pub fn at(&self, module: &Module, index: usize) -> Option<SourceLine> {
        let (file, line) = self.0[index]?;
        Some(SourceLine { file: module.definition(file)?.string(0), line })
    }
}

/// `DebugLine` gives its file through a `DebugSource`, and its line through a constant.
fn debug_line(module: &Module, instruction: Instruction) -> Option<(u32, u32)> {
    let (source, line) = (module.definition(instruction.arg(2))?, module.definition(instruction.arg(3))?);
    Some((source.arg(2), line.arg(0)))
}
