//! What debug information says of the source that a module was compiled from: each instruction's line, and its text.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Instruction, Module};
use crate::diagnostic::SourceLine;
use crate::grammar::{ExtSet, Op, ShaderDebugInfoOp as Debug};

/// Longer lines, such as a minified shader's, are cut short.
const MOST_QUOTED_CHARS: usize = 200;

#[derive(Clone, Copy)]
struct Origin {
    /// The id of a `DebugSource`, or of the `OpString` that names the file.
    source: u32,
    line: u32,
}

pub struct Origins {
    /// One for each instruction.
    origins: Vec<Option<Origin>>,
    /// By source, the lines of the texts that have been read so far.
    texts: RefCell<FxHashMap<u32, FxHashMap<u32, String>>>,
}

impl Origins {
    pub fn new(module: &Module) -> Self {
        let mut current = None;
        let origins = module.instructions().map(|inst| {
            match (inst.op(), debug_op(inst)) {
                (Op::Line, _) => current = Some(Origin { source: inst.arg(0), line: inst.arg(1) }),
                (_, Some(Debug::DebugLine)) => {
                    let line = module.definition(inst.arg(3)).filter(|line| line.op() == Op::Constant);
                    current = line.map(|line| Origin { source: inst.arg(2), line: line.arg(0) });
                }
                (Op::NoLine | Op::FunctionEnd, _) | (_, Some(Debug::DebugNoLine)) => current = None,
                _ => {}
            }
            if inst.op().is_terminator() { current.take() } else { current }
        });
        Self { origins: origins.collect(), texts: RefCell::default() }
    }

    pub fn any(&self) -> bool {
        self.origins.iter().any(Option::is_some)
    }

    pub fn line_number(&self, index: usize) -> Option<u32> {
        Some((*self.origins.get(index)?)?.line)
    }

    pub fn line(&self, module: &Module, index: usize) -> Option<SourceLine> {
        let Origin { source, line } = (*self.origins.get(index)?)?;
        let file = string(module, source).or_else(|| string(module, module.definition(source)?.arg(2)))?;
        Some(SourceLine { file, line })
    }

    /// The text of the instruction's line, if the module embeds it.
    pub fn quote(&self, module: &Module, index: usize) -> Option<String> {
        let Origin { source, line } = (*self.origins.get(index)?)?;
        let mut texts = self.texts.borrow_mut();
        let lines = texts.entry(source).or_insert_with(|| numbered_lines(&embedded_text(module, source)));
        lines.get(&line).filter(|text| !text.is_empty()).cloned()
    }
}

fn debug_op(inst: Instruction) -> Option<Debug> {
    (inst.op().is_ext_inst() && inst.ext_set() == Some(ExtSet::ShaderDebugInfo)).then(|| Debug(inst.arg(1)))
}

fn string(module: &Module, id: u32) -> Option<String> {
    module.definition(id).filter(|def| def.op() == Op::String).map(|def| def.string(0))
}

/// The text of a `DebugSource`, or of the `OpSource` that names an `OpString`, with what continues it.
fn embedded_text(module: &Module, source: u32) -> String {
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
fn numbered_lines(text: &str) -> FxHashMap<u32, String> {
    let (mut number, mut lines) = (1u32, FxHashMap::default());
    for line in text.lines().map(str::trim) {
        let directive = line.strip_prefix("#line ").and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        if directive.is_none() {
            lines.insert(number, line.chars().take(MOST_QUOTED_CHARS).collect());
        }
        number = directive.unwrap_or(number.saturating_add(1));
    }
    lines
}
