//! The lines and columns of debug info, held to the source text that the module embeds.

use rustc_hash::FxHashMap;

use super::literal;
use crate::grammar::{ExtSet, ShaderDebugInfoOp as D};
use crate::validate::prelude::*;

rules! {
    RANGE = "debug-info.range", "A DebugLine starts at line 1 or later, and ends no earlier than it starts.";
    PLACE = "debug-info.place", "A line and column exist in their DebugSource's text.";
}

/// The lengths of the sources' lines. Each string is measured once, however many sources share it.
#[derive(Default)]
struct Sources {
    /// For each `OpString`, the bytes in each of its lines.
    strings: FxHashMap<u32, Vec<u64>>,
    /// For each DebugSource that has text, the strings that make it up.
    pieces: FxHashMap<u32, Vec<Piece>>,
}

struct Piece {
    string: u32,
    /// The line, from one, that it starts on, and the bytes of that line that come before it.
    line: u64,
    indent: u64,
}

impl Sources {
    fn append(&mut self, cx: &Context, source: u32, string: u32) {
        let Some(text) = cx.def_if(string, Op::String) else { return };
        self.strings.entry(string).or_insert_with(|| {
            let bytes: Vec<_> =
                text.args().iter().flat_map(|word| word.to_le_bytes()).take_while(|&it| it != 0).collect();
            bytes
                .split(|&byte| byte == b'\n')
                .map(|line| line.strip_suffix(b"\r").unwrap_or(line).len() as u64)
                .collect()
        });
        let line = self.last_line(source).unwrap_or(1);
        let indent = self.length(source, line).unwrap_or(0);
        self.pieces.entry(source).or_default().push(Piece { string, line, indent });
    }

    fn last_line(&self, source: u32) -> Option<u64> {
        let last = self.pieces.get(&source)?.last()?;
        Some(last.line + self.strings[&last.string].len() as u64 - 1)
    }

    /// None where there is no text to go by: compilers that embed no source give an empty string.
    fn line_count(&self, source: u32) -> Option<u64> {
        let (line, piece) = (self.last_line(source)?, self.pieces[&source].last()?);
        if line == 1 && self.strings[&piece.string] == [0] {
            return None;
        }
        // A final line break starts no line.
        Some(line - u64::from(self.length(source, line)? == 0))
    }

    fn length(&self, source: u32, line: u64) -> Option<u64> {
        let pieces = self.pieces.get(&source)?;
        let piece = pieces[..pieces.partition_point(|piece| piece.line <= line)].last()?;
        let own = self.strings[&piece.string].get((line - piece.line) as usize)?;
        Some(own + if line == piece.line { piece.indent } else { 0 })
    }
}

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
                sources.append(cx, latest, inst.arg(3));
                continue;
            }
            D::DebugSourceContinued if inst.index() == next => {
                next += 1;
                sources.append(cx, latest, inst.arg(2));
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
    let (Some(lines), Some(line @ 1..), Some(column)) = (sources.line_count(source), number(line), number(column))
    else {
        return Ok(());
    };
    let Some(length) = sources.length(source, line.into()).filter(|_| u64::from(line) <= lines) else {
        let template = "{op} names line {}, but the text of {def} has {} lines";
        return fail!(cx, inst, PLACE, template, line, source, lines);
    };
    // A range may end just past the line's last byte.
    let template = "{op} names column {}, but line {} of {def} ends at column {}";
    require!(cx, inst, u64::from(column) <= length + 1, PLACE, template, column, line, source, length + 1);
    Ok(())
}
