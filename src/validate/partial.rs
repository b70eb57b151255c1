//! Which of the errors in a partly assembled module stand, whatever its gaps were meant to be.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::binary::{Instruction, Module};
use crate::diagnostic::Diagnostic;
use crate::grammar::{Class, Op};
use crate::text::{Gap, Salvage};

/// The rules that look only at an instruction and at the definitions of its operands, by the start of their codes.
const LOCAL_RULES: &[&str] = &[
    "id.",
    "arithmetic.",
    "bitwise.",
    "logical.",
    "composite.",
    "conversion.type",
    "conversion.bitcast-size",
    "conversion.same-width",
    "chain.index",
    "chain.result-type",
    "glsl.",
    "opencl.",
    "call.callee",
    "call.types",
    "memory.type",
    "memory.pointer",
    "branch.condition",
    "branch.label",
    "phi.type",
    "constant.count",
    "constant.constituent",
    "type.matrix-columns",
];

/// The rules that look at a function's blocks too, but need no capability, mode or decoration in order to hold.
const FUNCTION_RULES: &[&str] = &[
    "ssa.",
    "flow.",
    "structure.",
    "phi.parents",
    "branch.return-type",
    "function.signature",
    "layout.block",
    "layout.merge",
    "layout.phi",
    "layout.variable",
];

/// A test for the diagnostics of `module`, which is that of `salvage`: whether one is no consequence of a gap.
pub fn is_independent<'a>(module: &'a Module<'_>, salvage: &'a Salvage) -> impl Fn(&Diagnostic) -> bool + 'a {
    let (gaps, doubtful) = (&salvage.gaps, doubtful_ids(module, &salvage.lost_ids));
    // The first function or graph may have lost its opening instruction.
    let is_code = |op: Op| {
        op == Op::Label || op.class() == Some(Class::Function) || op == Op::GraphARM || op == Op::GraphInputARM
    };
    let first_function = module.instructions().position(|inst| is_code(inst.op())).unwrap_or(module.len());
    let lacks_declaration = gaps.iter().any(|gap| may_declare(gap, first_function));
    let hides_definition = gaps.iter().any(|gap| gap.hides_definition);
    let ends: Vec<usize> = module.instructions().filter(|it| it.op() == Op::FunctionEnd).map(|it| it.index()).collect();
    let shapeless: Vec<Range<usize>> = (gaps.iter().filter(|gap| may_shape_function(gap, first_function)))
        .map(|gap| function_around(gap.position, &ends))
        .collect();

    move |diagnostic| {
        let is_among = |rules: &[&str]| rules.iter().any(|start| diagnostic.code.starts_with(start));
        let Some(index) = diagnostic.place.instruction.map(|index| index as usize) else {
            return !lacks_declaration && shapeless.is_empty();
        };
        let related = diagnostic.notes.iter().filter_map(|note| note.place.instruction.map(|index| index as usize));
        if related.chain([index]).any(|index| mentions(module.instruction(index), &doubtful)) {
            return false;
        }
        if diagnostic.code == "id.undefined" {
            return !hides_definition;
        }
        let is_in_shape = !shapeless.iter().any(|function| function.contains(&index));
        is_among(LOCAL_RULES) || is_in_shape && (!lacks_declaration || is_among(FUNCTION_RULES))
    }
}

/// The lost ids, the declarations that are built on them, and the values of such types.
fn doubtful_ids(module: &Module<'_>, lost: &FxHashSet<u32>) -> FxHashSet<u32> {
    let mut doubtful = lost.clone();
    for inst in module.instructions().filter(|inst| inst.result_id() != 0) {
        let is_declaration = inst.op().is_type() || inst.op().is_constant() || inst.op() == Op::Function;
        if doubtful.contains(&inst.type_id()) || is_declaration && mentions(inst, &doubtful) {
            doubtful.insert(inst.result_id());
        }
    }
    doubtful
}

fn mentions(inst: Instruction<'_>, ids: &FxHashSet<u32>) -> bool {
    inst.used_ids().chain([inst.type_id(), inst.result_id()]).any(|id| ids.contains(&id))
}

/// Whether the gap may hold something that other rules ask for: a capability, an entry point, a mode or a decoration.
fn may_declare(gap: &Gap, first_function: usize) -> bool {
    match gap.op {
        Some(Op::TypeForwardPointer | Op::Extension) => true,
        Some(op) => matches!(op.class(), Some(Class::ModeSetting | Class::Annotation)),
        None => !gap.has_result && gap.position <= first_function,
    }
}

/// Whether the gap may open or close a function or a block.
fn may_shape_function(gap: &Gap, first_function: usize) -> bool {
    match gap.op {
        Some(Op::Function | Op::FunctionParameter | Op::FunctionEnd | Op::Label) => true,
        Some(Op::SelectionMerge | Op::LoopMerge) => true,
        Some(op) => op.is_terminator() || op.class() == Some(Class::Graph),
        None => gap.position >= first_function,
    }
}

/// The instructions from the last `OpFunctionEnd` before `position` to the next.
fn function_around(position: usize, ends: &[usize]) -> Range<usize> {
    let next = ends.partition_point(|&end| end < position);
    let start = next.checked_sub(1).map_or(0, |previous| ends[previous] + 1);
    start..ends.get(next).map_or(usize::MAX, |end| end + 1)
}
