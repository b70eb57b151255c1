//! A module as a plain list of instructions, with the places of its definitions, functions and blocks.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::binary::{Header, Instruction, Module, Writer};
use crate::grammar::{Class, ExtSet, Op, OperandKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Word {
    pub value: u32,
    pub kind: OperandKind,
}

impl Word {
    pub fn id(value: u32) -> Self {
        Self { value, kind: OperandKind::IdRef }
    }

    pub fn literal(value: u32) -> Self {
        Self { value, kind: OperandKind::LiteralInteger }
    }

    pub fn is_id(self) -> bool {
        self.kind.is_id_use()
    }
}

/// One instruction. `type_id` and `id` are zero where it has none.
#[derive(Clone)]
pub struct Line {
    pub op: Op,
    pub type_id: u32,
    pub id: u32,
    pub args: SmallVec<[Word; 4]>,
    pub set: Option<ExtSet>,
}

impl Line {
    pub fn new(op: Op, args: impl IntoIterator<Item = Word>) -> Self {
        Self { op, type_id: 0, id: 0, args: args.into_iter().collect(), set: None }
    }

    pub fn branch(target: u32) -> Self {
        Self::new(Op::Branch, [Word::id(target)])
    }

    fn read(instruction: Instruction<'_>) -> Self {
        let args = instruction.args().iter().zip(instruction.arg_kinds()).map(|(&value, &kind)| Word { value, kind });
        let line = Self::new(instruction.op(), args);
        Self { type_id: instruction.type_id(), id: instruction.result_id(), set: instruction.ext_set(), ..line }
    }

    /// Zero past the end.
    pub fn arg(&self, index: usize) -> u32 {
        self.args.get(index).map_or(0, |word| word.value)
    }

    pub fn remove_arg(&mut self, index: usize) {
        if index < self.args.len() {
            self.args.remove(index);
        }
    }

    /// The ids among the operands.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.args.iter().filter(|word| word.is_id()).map(|word| word.value)
    }

    /// Whether this only says something about its first operand, and so goes when that does.
    pub fn is_attachment(&self) -> bool {
        matches!(self.op, Op::Name | Op::MemberName | Op::TypeForwardPointer)
            || self.is_execution_mode()
            || self.op.class() == Some(Class::Annotation) && self.id == 0
    }

    pub fn is_execution_mode(&self) -> bool {
        matches!(self.op, Op::ExecutionMode | Op::ExecutionModeId)
    }

    /// Whether this is part of the frame of a function or a block, which cannot go by itself.
    pub fn is_frame(&self) -> bool {
        matches!(self.op, Op::FunctionParameter | Op::FunctionEnd | Op::Label | Op::SelectionMerge | Op::LoopMerge)
            || self.op.is_terminator()
    }

    /// The ids that this keeps alive: not the subject of an attachment, nor an entry point's interface.
    pub fn needs(&self) -> impl Iterator<Item = u32> {
        let count = if self.op == Op::EntryPoint { 1 } else { usize::MAX };
        let operands = self.ids().skip(self.is_attachment().into()).take(count);
        operands.chain(Some(self.type_id).filter(|&id| id != 0))
    }

    /// Where a terminator may go.
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = u32> {
        let first = match self.op {
            Op::Branch => 0,
            Op::BranchConditional | Op::Switch => 1,
            _ => usize::MAX,
        };
        self.args.iter().skip(first).filter(|word| word.is_id()).map(|word| word.value)
    }
}

pub struct Block {
    pub label: u32,
    pub start: usize,
    pub merge: Option<usize>,
    /// The terminator's place.
    pub exit: usize,
}

impl Block {
    pub fn lines(&self) -> Range<usize> {
        self.start..self.exit + 1
    }
}

pub struct Function {
    pub id: u32,
    /// From `OpFunction` to `OpFunctionEnd`.
    pub lines: Range<usize>,
    pub blocks: Vec<Block>,
}

pub struct Listing {
    pub header: Header,
    pub lines: Vec<Line>,
    pub functions: Vec<Function>,
    places: FxHashMap<u32, usize>,
}

impl Listing {
    pub fn read(module: &Module<'_>) -> Self {
        Self::new(module.header, module.instructions().map(Line::read).collect())
    }

    pub fn new(header: Header, lines: Vec<Line>) -> Self {
        let places = lines.iter().enumerate().filter(|(_, line)| line.id != 0).map(|(at, line)| (line.id, at));
        Self { header, functions: find_functions(&lines), places: places.collect(), lines }
    }

    /// `None` if an instruction is too long to encode.
    pub fn words(&self) -> Option<Vec<u32>> {
        let mut writer = Writer::with_capacity(self.lines.len() * 4);
        for line in &self.lines {
            writer.begin(line.op);
            [line.type_id, line.id].into_iter().filter(|&id| id != 0).for_each(|id| writer.word(id));
            line.args.iter().for_each(|word| writer.word(word.value));
            writer.end().then_some(())?;
        }
        Some(writer.finish(self.header))
    }

    pub fn place_of(&self, id: u32) -> Option<usize> {
        self.places.get(&id).copied()
    }

    pub fn definition(&self, id: u32) -> Option<&Line> {
        Some(&self.lines[self.place_of(id)?])
    }

    /// The type of a value; a function is none.
    pub fn type_of(&self, id: u32) -> Option<&Line> {
        self.definition(self.definition(id).filter(|line| line.op != Op::Function)?.type_id)
    }

    /// Where the declarations end.
    pub fn code_start(&self) -> usize {
        self.functions.first().map_or(self.lines.len(), |function| function.lines.start)
    }

    pub fn function_at(&self, place: usize) -> Option<&Function> {
        let function = self.functions.get(self.functions.partition_point(|function| function.lines.end <= place))?;
        function.lines.contains(&place).then_some(function)
    }

    pub fn function_named(&self, id: u32) -> Option<&Function> {
        self.function_at(self.place_of(id)?).filter(|function| function.id == id)
    }

    pub fn block_at(&self, place: usize) -> Option<&Block> {
        let blocks = &self.function_at(place)?.blocks;
        blocks.get(blocks.partition_point(|block| block.exit < place)).filter(|block| block.start <= place)
    }

    pub fn block_named(&self, label: u32) -> Option<&Block> {
        self.block_at(self.place_of(label)?)
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.functions.iter().flat_map(|function| &function.blocks)
    }

    /// The lines that go when the one at `place` does: a whole function, or just itself.
    pub fn extent(&self, place: usize) -> Range<usize> {
        let function = self.function_at(place).filter(|function| function.lines.start == place);
        function.map_or(place..place + 1, |function| function.lines.clone())
    }

    /// How often each id is [needed](Line::needs).
    pub fn use_counts(&self) -> FxHashMap<u32, usize> {
        let mut counts = FxHashMap::default();
        self.lines.iter().flat_map(Line::needs).for_each(|id| *counts.entry(id).or_default() += 1);
        counts
    }
}

fn find_functions(lines: &[Line]) -> Vec<Function> {
    let (mut functions, mut blocks) = (Vec::new(), Vec::new());
    let (mut function_start, mut block_start, mut merge) = (None, None, None);
    for (place, line) in lines.iter().enumerate() {
        match line.op {
            Op::Function => (function_start, block_start, blocks) = (Some(place), None, Vec::new()),
            Op::FunctionEnd => functions.extend(function_start.take().map(|start| Function {
                id: lines[start].id,
                lines: start..place + 1,
                blocks: std::mem::take(&mut blocks),
            })),
            Op::Label => (block_start, merge) = (Some(place), None),
            Op::SelectionMerge | Op::LoopMerge => merge = Some(place),
            op if op.is_terminator() => {
                blocks.extend(block_start.take().map(|start| Block {
                    label: lines[start].id,
                    start,
                    merge,
                    exit: place,
                }));
            }
            _ => {}
        }
    }
    functions
}
