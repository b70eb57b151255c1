//! The lines and columns of debug info, held to the source text that the module embeds.

use std::io::BufRead;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::literal;
use crate::binary::string_bytes;
use crate::grammar::{ExtSet, ShaderDebugInfoOp as D};
use crate::validate::prelude::*;

rules! {
    RANGE = "debug-info.range", "A DebugLine starts at line 1 or later, and ends no earlier than it starts.";
    PLACE = "debug-info.place", "A line and column exist in their DebugSource's text.";
}

/// The lengths of the sources' lines. Each string is measured once, however many sources share it.
#[derive(Default)]
struct Sources {
    strings: FxHashMap<u32, Rc<[u64]>>,
    /// For each DebugSource that has text, the strings that make it up.
    pieces: FxHashMap<u32, Vec<Piece>>,
}

struct Piece {
    /// The bytes in each of its lines.
    lengths: Rc<[u64]>,
    /// The line, from one, that it starts on, and the bytes of that line that come before it.
    line: u64,
    indent: u64,
}

impl Piece {
    fn last_line(&self) -> u64 {
        self.line + self.lengths.len() as u64 - 1
    }

    fn length(&self, line: u64) -> Option<u64> {
        Some(self.lengths.get((line - self.line) as usize)? + if line == self.line { self.indent } else { 0 })
    }
}

impl Sources {
    fn append(&mut self, cx: &Context, source: u32, string: u32) {
        let Some(text) = cx.def_if(string, Op::String) else { return };
        let lengths = self.strings.entry(string).or_insert_with(|| line_lengths(&string_bytes(text.args()))).clone();
        let pieces = self.pieces.entry(source).or_default();
        let line = pieces.last().map_or(1, Piece::last_line);
        let indent = pieces.last().and_then(|last| last.length(line)).unwrap_or(0);
        pieces.push(Piece { lengths, line, indent });
    }

    /// None where there is no text to go by: compilers that embed no source give an empty string.
    fn text(&self, source: u32) -> Option<Text<'_>> {
        let pieces = self.pieces.get(&source)?;
        let last = pieces.last().filter(|last| last.line > 1 || *last.lengths != [0])?;
        // A final line break starts no line.
        Some(Text { source, pieces, lines: last.last_line() - u64::from(last.length(last.last_line())? == 0) })
    }
}

struct Text<'s> {
    source: u32,
    pieces: &'s [Piece],
    lines: u64,
}

fn line_lengths(text: &[u8]) -> Rc<[u64]> {
    let (mut lengths, mut rest) = (Vec::new(), text);
    loop {
        let before = rest;
        let line = &before[..rest.skip_until(b'\n').unwrap_or(0)];
        let content = line.strip_suffix(b"\n").unwrap_or(line);
        lengths.push(content.strip_suffix(b"\r").unwrap_or(content).len() as u64);
        if content.len() == line.len() {
            return lengths.into();
        }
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
        let (source, line) = match D(inst.ext_number()) {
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
        let number = |index: usize| {
            if inst.arg_kinds()[index].is_id_use() { literal(cx, inst.arg(index)) } else { Some(inst.arg(index)) }
        };
        if let (Some(text), Some(line), Some(column)) = (sources.text(inst.arg(source)), number(line), number(line + 1))
        {
            _ = check_place(cx, inst, &text, line, column);
        }
    }
}

fn check_range(cx: &Context, inst: Instruction, sources: &Sources) -> Check {
    let [Some(first), Some(last), Some(from), Some(to)] = [3, 4, 5, 6].map(|index| literal(cx, inst.arg(index))) else {
        return Ok(());
    };
    require!(cx, inst, first != 0, RANGE, "{op} starts at line 0, but lines count from 1");
    let template = "{op} ends at line {}, column {}, before it starts at line {}, column {}";
    require!(cx, inst, (first, from) <= (last, to), RANGE, template, last, to, first, from);
    let Some(text) = sources.text(inst.arg(2)) else { return Ok(()) };
    check_place(cx, inst, &text, last, to)?;
    check_place(cx, inst, &text, first, from)
}

/// Line 0 stands for no place.
fn check_place(cx: &Context, inst: Instruction, text: &Text, line: u32, column: u32) -> Check {
    let &Text { source, pieces, lines } = text;
    let Some(piece) = pieces[..pieces.partition_point(|piece| piece.line <= line.into())].last() else { return Ok(()) };
    let Some(length) = piece.length(line.into()).filter(|_| u64::from(line) <= lines) else {
        let template = "{op} names line {}, but the text of {def} has {} lines";
        return fail!(cx, inst, PLACE, template, line, source, lines);
    };
    // A range may end just past the line's last byte.
    let template = "{op} names column {}, but line {} of {def} ends at column {}";
    require!(cx, inst, u64::from(column) <= length + 1, PLACE, template, column, line, source, length + 1);
    Ok(())
}
