//! Finds the line of the original source that each diagnostic's instruction was compiled from.

use crate::binary::{Instruction, Module};
use crate::diagnostic::{Diagnostic, Note, Place};
use crate::grammar::{ExtSet, Op, ShaderDebugInfoOp as Debug};

/// Longer lines, such as a minified shader's, are cut short.
const MOST_QUOTED_CHARS: usize = 200;

/// Adds a note to each diagnostic whose instruction has a source line. They must be in module order.
pub fn annotate(module: &Module, diagnostics: &mut [Diagnostic]) {
    let (mut next, mut marker) = (0, None);
    let mut texts: Vec<(u32, String)> = Vec::new();
    for diagnostic in diagnostics {
        let Some(index) = diagnostic.place.instruction.map(|index| index as usize) else { continue };
        for inst in (next..index).map(|at| module.instruction(at)) {
            match (inst.op(), debug_op(inst)) {
                (Op::Line, _) | (_, Some(Debug::DebugLine)) => marker = Some(inst),
                (Op::NoLine | Op::FunctionEnd, _) | (_, Some(Debug::DebugNoLine)) => marker = None,
                (op, _) if op.is_terminator() => marker = None,
                _ => {}
            }
        }
        next = index;
        let Some((source, file, line)) = marker.and_then(|marker| position(module, marker)) else { continue };
        if texts.iter().all(|(known, _)| *known != source) {
            texts.push((source, source_text(module, source)));
        }
        let text = texts.iter().find(|(known, _)| *known == source).and_then(|(_, text)| numbered_line(text, line));
        let mut message = format!("compiled from {file}:{line}");
        if let Some(text) = text.map(str::trim).filter(|text| !text.is_empty()) {
            message += ": ";
            message.extend(text.chars().take(MOST_QUOTED_CHARS));
        }
        diagnostic.notes.push(Note { message, place: Place::default() });
    }
}

fn debug_op(inst: Instruction) -> Option<Debug> {
    (inst.op().is_ext_inst() && inst.ext_set() == Some(ExtSet::ShaderDebugInfo)).then(|| Debug(inst.arg(1)))
}

fn string(module: &Module, id: u32) -> Option<String> {
    module.definition(id).filter(|def| def.op() == Op::String).map(|def| def.string(0))
}

/// The id that stands for the source, the file's name and the line.
fn position(module: &Module, marker: Instruction) -> Option<(u32, String, u32)> {
    if marker.op() == Op::Line {
        return Some((marker.arg(0), string(module, marker.arg(0))?, marker.arg(1)));
    }
    let line = module.definition(marker.arg(3)).filter(|def| def.op() == Op::Constant)?.arg(0);
    Some((marker.arg(2), string(module, module.definition(marker.arg(2))?.arg(2))?, line))
}

/// The text embedded for a `DebugSource`, or by the `OpSource` that names an `OpString`.
fn source_text(module: &Module, source: u32) -> String {
    let starts = |inst: &Instruction| match inst.op() {
        Op::Source => inst.arg(2) == source,
        _ => inst.result_id() == source && debug_op(*inst).is_some(),
    };
    let pieces = module.instructions().skip_while(|inst| !starts(inst)).enumerate();
    let piece = |(position, inst): (usize, Instruction)| match (position, inst.op(), debug_op(inst)) {
        (0, Op::Source, _) => Some(inst.string(3)),
        (0, ..) => string(module, inst.arg(3)),
        (_, Op::SourceContinued, _) => Some(inst.string(0)),
        (_, _, Some(Debug::DebugSourceContinued)) => string(module, inst.arg(2)),
        _ => None,
    };
    pieces.map_while(piece).collect()
}

/// Compilers put `#line` directives in the text that they embed, and count by them.
fn numbered_line(text: &str, wanted: u32) -> Option<&str> {
    let (mut number, mut found) = (1u32, None);
    for line in text.lines() {
        let directive = line.strip_prefix("#line ").and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        if directive.is_none() && number == wanted {
            found = Some(line);
        }
        number = directive.unwrap_or(number.saturating_add(1));
    }
    found
}
