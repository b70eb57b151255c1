//! Functions, blocks, branches and calls.

use rustc_hash::FxHashMap;

use super::decoder::{Decoder, Purpose};
use crate::binary::Instruction;
use crate::grammar::{Decoration, FunctionParameterAttribute, Op};
use crate::interpret::program::{Block, Declared, Edge, Move, Step, ZERO};

/// A function's blocks that can run. Each loop's blocks are together, and a merge block follows its construct,
/// which is the order in which diverged invocations must be resumed for them to meet again.
struct Order {
    /// Each block's `OpLabel` and terminator, as instruction indices.
    blocks: Vec<(usize, usize)>,
    positions: FxHashMap<u32, usize>,
}

impl<'g> Decoder<'g> {
    /// The instructions after the one that defines `id`.
    fn following(&self, id: u32) -> Option<impl Iterator<Item = Instruction<'g>> + use<'g>> {
        let module = self.globals.module;
        Some((module.definition_index(id)? + 1..module.len()).map(|index| module.instruction(index)))
    }

    pub fn parameters(&self, function: u32) -> Option<Vec<u32>> {
        let head = self.following(function)?.take_while(|it| !matches!(it.op(), Op::Label | Op::FunctionEnd));
        Some(head.filter(|it| it.op() == Op::FunctionParameter).map(Instruction::result_id).collect())
    }

    /// `None` for an imported function.
    fn first_label(&self, function: u32) -> Option<u32> {
        let first = self.following(function)?.find(|it| matches!(it.op(), Op::Label | Op::FunctionEnd))?;
        (first.op() == Op::Label).then_some(first.result_id())
    }

    fn block(&mut self, id: u32) -> u32 {
        *self.blocks.entry(id).or_insert_with(|| {
            self.program.blocks.push(Block::default());
            self.program.blocks.len() as u32 - 1
        })
    }

    pub fn function_block(&mut self, function: u32) -> u32 {
        if !self.blocks.contains_key(&function) {
            self.functions_to_decode.push(function);
        }
        self.block(function)
    }

    /// Blocks in reverse postorder. With `structured`, a header's merge block and continue target count as its
    /// first successors.
    fn reverse_postorder(&self, first: u32, structured: bool) -> Option<Vec<(u32, usize)>> {
        let (mut seen, mut finished) = (FxHashMap::default(), Vec::new());
        let mut stack = vec![(first, None)];
        while let Some((label, terminator)) = stack.pop() {
            if let Some(terminator) = terminator {
                finished.push((label, terminator));
            } else if seen.insert(label, 0usize).is_none() {
                let terminator = self.following(label)?.find(|it| it.op().is_terminator())?;
                stack.push((label, Some(terminator.index())));
                if terminator.op().is_branch() {
                    let conditions = usize::from(terminator.op() != Op::Branch);
                    stack.extend(terminator.used_ids().skip(conditions).map(|target| (target, None)));
                }
                let merge = self.globals.module.instruction(terminator.index() - 1);
                match merge.op() {
                    Op::LoopMerge if structured => stack.extend([(merge.arg(1), None), (merge.arg(0), None)]),
                    Op::SelectionMerge if structured => stack.push((merge.arg(0), None)),
                    _ => {}
                }
            }
        }
        finished.reverse();
        Some(finished)
    }

    fn order(&self, first: u32) -> Option<Order> {
        let reachable: FxHashMap<u32, usize> = self.reverse_postorder(first, false)?.into_iter().collect();
        let mut order = Order { blocks: Vec::new(), positions: FxHashMap::default() };
        for (label, terminator) in self.reverse_postorder(first, true)? {
            if reachable.contains_key(&label) {
                order.positions.insert(label, order.blocks.len());
                order.blocks.push((self.globals.module.definition_index(label)?, terminator));
            }
        }
        Some(order)
    }

    pub fn function(&mut self, function: u32) -> Option<()> {
        let (module, first) = (self.globals.module, self.first_label(function)?);
        self.blocks.insert(first, self.blocks[&function]);
        let order = self.order(first)?;
        let variables_start = self.program.invocation_bytes;
        let mut forget = 0;
        for &(label, terminator) in &order.blocks {
            let id = module.instruction(label).result_id();
            let (block, start) = (self.block(id) as usize, self.program.steps.len() as u32);
            self.program.blocks[block].start = start;
            (self.cost, self.origin) = (1, label as u32);
            if id == first {
                self.emit(Step::Forget(0..0));
                forget = self.program.steps.len() - 1;
                self.copy_by_value_parameters(function)?;
                self.watch_parameters(function)?;
            }
            for index in label + 1..terminator {
                self.origin = index as u32;
                self.instruction(module.instruction(index))?;
            }
            self.origin = terminator as u32;
            self.terminator(module.instruction(terminator), id, &order)?;
            self.program.blocks[block].cost = self.cost;
        }
        let variables = variables_start..self.program.invocation_bytes;
        let entry = &mut self.program.blocks[self.blocks[&first] as usize];
        entry.cost = entry.cost.saturating_add((variables.len() / 1024) as u32);
        self.program.steps[forget] = Step::Forget(variables);
        Some(())
    }

    fn copy_by_value_parameters(&mut self, function: u32) -> Option<()> {
        for id in self.parameters(function)? {
            if self.globals.notes.has_attribute(id, FunctionParameterAttribute::ByVal.0) {
                let parameter = self.value(id)?;
                let size = self.types[parameter.pointee?].size;
                let (address, size) = (self.local_variable(size, Declared::default())?, self.constant(&[Some(size)])?);
                let copy = self.constant(&[Some(address)])?;
                self.emit(Step::CopyBytes { to: copy, from: parameter.slot, size });
                self.gather(parameter.slot, &[copy]);
            }
        }
        Some(())
    }

    fn watch_parameters(&mut self, function: u32) -> Option<()> {
        for id in if self.purpose == Purpose::Watching { self.parameters(function)? } else { Vec::new() } {
            self.program.has_volatile_parameter |= self.globals.notes.has(id, Decoration::Volatile);
            self.watch_uniform(id)?;
        }
        Some(())
    }

    fn terminator(&mut self, instruction: Instruction<'_>, label: u32, order: &Order) -> Option<()> {
        let step = match instruction.op() {
            Op::Branch => Step::Jump(self.edge(label, instruction.arg(0), order)?),
            Op::BranchConditional => Step::Branch {
                condition: self.slot(instruction.arg(0))?,
                edges: [self.edge(label, instruction.arg(2), order)?, self.edge(label, instruction.arg(1), order)?],
            },
            Op::Switch => {
                let selector = self.lanes(instruction.arg(0))?;
                let mut cases: Vec<(u64, Edge)> = Vec::new();
                for case in instruction.args()[2..].chunks(1 + selector.shape.scalar.bits().div_ceil(32) as usize) {
                    let (&target, words) = case.split_last()?;
                    let value = words.iter().rev().fold(0, |value, &word| value << 32 | u64::from(word));
                    let value = value & selector.shape.scalar.mask();
                    self.program.constants.push((selector.shape.scalar, value));
                    let at = cases.partition_point(|(other, _)| *other < value);
                    cases.insert(at, (value, self.edge(label, target, order)?));
                }
                let default = self.edge(label, instruction.arg(1), order)?;
                Step::Switch { selector: selector.slot, cases: cases.into(), default }
            }
            Op::Return => Step::Return { value: ZERO, lanes: 0 },
            Op::ReturnValue => {
                let value = self.value(instruction.arg(0))?;
                self.charge(self.types[value.ty].lanes);
                Step::Return { value: value.slot, lanes: self.types[value.ty].lanes }
            }
            Op::Kill | Op::TerminateInvocation => Step::Kill,
            Op::IgnoreIntersectionKHR | Op::TerminateRayKHR | Op::EmitMeshTasksEXT => {
                self.call_out(instruction)?;
                Step::Finish
            }
            Op::Unreachable => Step::Unreachable,
            _ => return None,
        };
        self.emit(step)
    }

    fn edge(&mut self, from: u32, to: u32, order: &Order) -> Option<Edge> {
        let mut moves = Vec::new();
        let head =
            self.following(to)?.take_while(|it| matches!(it.op(), Op::Phi | Op::Line | Op::NoLine | Op::ExtInst));
        for phi in head.filter(|it| it.op() == Op::Phi) {
            let source = phi.args().chunks(2).find(|pair| pair.last() == Some(&from))?[0];
            let result = self.result(phi)?;
            moves.push(Move { to: result.slot, from: self.slot(source)?, lanes: self.types[result.ty].lanes });
        }
        let (block, is_back_edge) = (self.block(to), order.positions[&to] <= order.positions[&from]);
        if is_back_edge {
            // Phis take their values all at once, and only around a loop can one feed another.
            if moves.len() > 1 {
                moves = self.through_temporaries(&moves)?;
            }
            self.note_loop(block as usize)?;
        }
        Some(Edge { block, moves: self.add_moves(&moves), is_back_edge })
    }

    fn through_temporaries(&mut self, moves: &[Move]) -> Option<Vec<Move>> {
        let (mut first, mut second) = (Vec::new(), Vec::new());
        for &whole in moves {
            let temporary = self.allocate(whole.lanes)?;
            first.push(Move { to: temporary, ..whole });
            second.push(Move { from: temporary, ..whole });
        }
        first.append(&mut second);
        Some(first)
    }

    /// The loop of this header reaches at least to the branch being decoded.
    fn note_loop(&mut self, header: usize) -> Option<()> {
        let (Block { start, counter, .. }, end) = (self.program.blocks[header], self.program.steps.len() as u32 + 1);
        if counter == ZERO {
            self.program.blocks[header].counter = self.allocate(1)?;
        }
        let (counter, loops) = (self.program.blocks[header].counter, &mut self.program.loops);
        match loops.binary_search_by_key(&start, |(steps, _)| steps.start) {
            Ok(known) => loops[known].0.end = end,
            Err(at) => loops.insert(at, (start..end, counter)),
        }
        Some(())
    }

    pub fn call(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let (&callee, arguments) = instruction.args().split_first()?;
        if self.first_label(callee).is_none() {
            return self.intrinsic(instruction, &self.globals.notes.linkage(callee)?.0, arguments);
        }
        let mut moves = Vec::new();
        for (parameter, &argument) in self.parameters(callee)?.into_iter().zip(arguments) {
            let parameter = self.value(parameter)?;
            moves.push(Move { to: parameter.slot, from: self.slot(argument)?, lanes: self.types[parameter.ty].lanes });
        }
        let edge = Edge { block: self.function_block(callee), moves: self.add_moves(&moves), is_back_edge: false };
        let result = self.result(instruction)?.slot;
        self.emit(Step::Call { edge, result })
    }
}
