//! The lines and columns of debug info, held to the source text that the module embeds.

use rustc_hash::FxHashMap;

use super::literal;
use crate::grammar::{ExtSet, ShaderDebugInfoOp as D};
use crate::validate::prelude::*;

rules! {
    RANGE = "debug-info.range", "A DebugLine starts at line 1 or later, and ends no earlier than it starts.";
    PLACE = "debug-info.place", "A line and column exist in their DebugSource's text.";
}

/// For each DebugSource that has text, the last column of each line, which is one past its last byte.
type Sources = FxHashMap<u32, Vec<u32>>;

pub fn check_module(cx: &Context) {
    let is_debug =
        |inst: &Instruction| matches!(inst.ext_set(), Some(ExtSet::ShaderDebugInfo | ExtSet::OpenClDebugInfo));
    if !cx.module.instructions().take_while(|inst| inst.op() != Op::MemoryModel).any(|inst| is_debug(&inst)) {
        return;
    }
    let mut sources = Sources::default();
    // The latest source, and the index of the instruction that may continue it.
    let (mut latest, mut next) = (0, 0);
    for inst in cx.module.instructions().filter(|inst| is_debug(inst) && inst.op().is_ext_inst()) {
        // Where the operands Source and Line are; a Column follows its Line.
        let (source, line) = match D(inst.arg(1)) {
            D::DebugSource => {
                (latest, next) = (inst.result_id(), inst.index() + 1);
                append_text(cx, &mut sources, latest, inst.arg(3));
                continue;
            }
            D::DebugSourceContinued if inst.index() == next => {
                next += 1;
                append_text(cx, &mut sources, latest, inst.arg(2));
                continue;
            }
            D::DebugLine => {
                _ = check_range(cx, inst, &sources);
                continue;
            }
            D::DebugLexicalBlock => (2, 3),
            D::DebugTypedef
            | D::DebugTypeEnum
            | D::DebugTypeComposite
            | D::DebugTypeMember
            | D::DebugGlobalVariable
            | D::DebugLocalVariable
            | D::DebugFunctionDeclaration
            | D::DebugFunction => (4, 5),
            D::DebugTypeTemplateParameter => (5, 6),
            _ => continue,
        };
        _ = check_place(cx, inst, &sources, source, line, line + 1);
    }
}

fn append_text(cx: &Context, sources: &mut Sources, source: u32, text: u32) {
    let Some(text) = cx.def_if(text, Op::String) else { return };
    let lines = sources.entry(source).or_default();
    let mut column = lines.pop().unwrap_or(1);
    for byte in text.args().iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0) {
        if byte == b'\n' {
            lines.push(std::mem::take(&mut column));
        }
        column += 1;
    }
    lines.push(column);
}

fn check_range(cx: &Context, inst: Instruction, sources: &Sources) -> Check {
    let [Some(first), Some(last), Some(from), Some(to)] = [3, 4, 5, 6].map(|index| literal(cx, inst.arg(index))) else {
        return Ok(());
    };
    require!(cx, inst, first != 0, RANGE, "{op} starts at line 0, but lines count from 1");
    let template = "{op} ends at line {}, column {}, before it starts at line {}, column {}";
    require!(cx, inst, (first, from) <= (last, to), RANGE, template, last, to, first, from);
    check_place(cx, inst, sources, 2, 4, 6)?;
    check_place(cx, inst, sources, 2, 3, 5)
}

/// The last three count the instruction's `args`. Line 0 stands for no place.
fn check_place(cx: &Context, inst: Instruction, sources: &Sources, source: usize, line: usize, column: usize) -> Check {
    let source = inst.arg(source);
    let number = |index: usize| {
        if inst.arg_kinds()[index].is_id_use() { literal(cx, inst.arg(index)) } else { Some(inst.arg(index)) }
    };
    let (Some(lines), Some(line @ 1..), Some(column)) = (sources.get(&source), number(line), number(column)) else {
        return Ok(());
    };
    let Some(&last) = lines.get(line as usize - 1) else {
        return fail!(
            cx,
            inst,
            PLACE,
            "{op} names line {}, but the text of {def} has {} lines",
            line,
            source,
            lines.len()
        );
    };
    let template = "{op} names column {}, but line {} of {def} ends at column {}";
    require!(cx, inst, column <= last, PLACE, template, column, line, source, last);
    Ok(())
}
