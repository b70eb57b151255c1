//! Functions, entry points, and which of them reach which.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Context, Lists, NONE, Stages};
use crate::binary::{Instruction, Module};
use crate::grammar::{ExecutionMode, ExecutionModel, Op, OperandKind};
use crate::validate::message::related;
use crate::validate::rule::{Check, Rule, fail};

pub struct Function<'m> {
    /// Its position in [`Context::functions`].
    pub number: usize,
    /// The `OpFunction`.
    pub inst: Instruction<'m>,
    /// The indices of its instructions, from `OpFunction` to `OpFunctionEnd`.
    pub range: Range<usize>,
    pub has_body: bool,
    /// The stages of the entry points whose call trees hold it.
    pub stages: Stages,
}

pub struct EntryPoint<'m> {
    /// The `OpEntryPoint`.
    pub inst: Instruction<'m>,
    pub model: ExecutionModel,
    /// The set of `model` alone.
    pub stage: Stages,
    /// The id of its function.
    pub function: u32,
    pub interface: &'m [u32],
}

/// A property of entry points. It captures nothing, so the functions reached by those that have it can be kept.
type EntryTest = fn(&Context, &EntryPoint) -> bool;

pub struct Functions<'m> {
    all: Vec<Function<'m>>,
    entry_points: Vec<EntryPoint<'m>>,
    entry_stages: FxHashMap<u32, Stages>,
    /// For each instruction.
    places: Vec<Place>,
    /// For each block, the index of its label.
    labels: Vec<u32>,
    callees: Lists<u32>,
    /// Sorted by function id and mode.
    modes: Vec<Instruction<'m>>,
    /// For each test asked so far, an entry point that passes it and reaches each function.
    reached: RefCell<Vec<(usize, Vec<u32>)>>,
}

pub struct Collector<'m> {
    functions: Functions<'m>,
    calls: Vec<(u32, u32)>,
    /// That of the instructions past the end of `places`.
    place: Place,
}

/// The numbers of a function and of a block.
#[derive(Clone, Copy)]
struct Place {
    function: u32,
    block: u32,
}

const OUTSIDE: Place = Place { function: NONE, block: NONE };

impl<'m> Collector<'m> {
    pub fn new(instructions: usize) -> Self {
        let functions = Functions {
            all: Vec::new(),
            entry_points: Vec::new(),
            entry_stages: FxHashMap::default(),
            places: Vec::with_capacity(instructions),
            labels: Vec::new(),
            callees: Lists::new(0, &[]),
            modes: Vec::new(),
            reached: RefCell::default(),
        };
        Self { functions, calls: Vec::new(), place: OUTSIDE }
    }

    pub fn visit(&mut self, inst: Instruction<'m>) {
        let Functions { all, entry_points, places, labels, modes, .. } = &mut self.functions;
        let (index, owner) = (inst.index(), self.place.function);
        match inst.op() {
            Op::EntryPoint | Op::ConditionalEntryPointINTEL => entry_points.push(EntryPoint::new(inst)),
            Op::ExecutionMode | Op::ExecutionModeId => modes.push(inst),
            Op::Function => {
                let (number, stages) = (all.len(), Stages::default());
                places.resize(index, self.place);
                self.place = Place { function: number as u32, block: NONE };
                all.push(Function { number, inst, range: index..index + 1, has_body: false, stages });
            }
            Op::Label if owner != NONE => {
                places.resize(index, self.place);
                self.place.block = labels.len() as u32;
                labels.push(index as u32);
                all[owner as usize].has_body = true;
            }
            Op::FunctionCall if owner != NONE => self.calls.push((owner, inst.called_function())),
            Op::FunctionEnd if owner != NONE => {
                all[owner as usize].range.end = index + 1;
                places.resize(index, self.place);
                places.push(Place { function: owner, block: NONE });
                self.place = OUTSIDE;
            }
            _ => {}
        }
    }

    pub fn finish(self, module: &Module) -> Functions<'m> {
        let mut functions = self.functions;
        functions.places.resize(module.len(), self.place);
        let numbered = |&(caller, callee): &(u32, u32)| Some((caller, functions.number_of(module, callee)? as u32));
        let calls: Vec<_> = self.calls.iter().filter_map(numbered).collect();
        functions.callees = Lists::new(functions.all.len(), &calls);
        functions.modes.sort_by_key(|mode| (mode.arg(0), mode.arg(1)));
        let mut work = Vec::new();
        for entry in &functions.entry_points {
            let own = functions.entry_stages.entry(entry.function).or_default();
            *own |= entry.stage;
            let mut root = functions.number_of(module, entry.function).map(|number| number as u32);
            while let Some(number) = root.take().or_else(|| work.pop()) {
                let stages = &mut functions.all[number as usize].stages;
                if !stages.intersects(entry.stage) {
                    *stages |= entry.stage;
                    work.extend(functions.callees.get(number as usize));
                }
            }
        }
        functions
    }
}

impl Functions<'_> {
    fn number_of(&self, module: &Module, id: u32) -> Option<usize> {
        module
            .definition(id)
            .filter(|def| def.op() == Op::Function)
            .map(|def| self.places[def.index()].function as usize)
    }
}

impl<'m> EntryPoint<'m> {
    fn new(inst: Instruction<'m>) -> Self {
        let first = usize::from(inst.op() != Op::EntryPoint);
        let model = ExecutionModel(inst.arg(first));
        let ids = inst.arg_kinds().iter().rev().take_while(|&&kind| kind == OperandKind::IdRef).count();
        let interface = &inst.args()[inst.args().len() - ids..];
        Self { inst, model, stage: Stages::of(model), function: inst.arg(first + 1), interface }
    }

    pub fn name(&self) -> String {
        self.inst.string(2 + usize::from(self.inst.op() != Op::EntryPoint))
    }
}

impl<'m> Context<'m> {
    pub fn functions(&self) -> &[Function<'m>] {
        &self.functions.all
    }

    /// The index of the first `OpFunction`, or the module's length.
    pub fn code_start(&self) -> usize {
        self.functions().first().map_or(self.module.len(), |function| function.range.start)
    }

    pub fn entry_points(&self) -> &[EntryPoint<'m>] {
        &self.functions.entry_points
    }

    /// The function that `id` names.
    pub fn function(&self, id: u32) -> Option<&Function<'m>> {
        self.functions.number_of(self.module, id).map(|number| &self.functions.all[number])
    }

    /// The function that holds the instruction.
    #[inline]
    pub fn function_of(&self, inst: Instruction) -> Option<&Function<'m>> {
        self.function_at(inst.index())
    }

    #[inline]
    pub fn function_at(&self, index: usize) -> Option<&Function<'m>> {
        self.functions.all.get(self.functions.places[index].function as usize)
    }

    /// The number of the block that holds the instruction at `index`.
    #[inline]
    pub fn block_at(&self, index: usize) -> Option<usize> {
        Some(self.functions.places[index].block).filter(|&block| block != NONE).map(|block| block as usize)
    }

    /// For each block of the module, the index of its label.
    pub fn labels(&self) -> &[u32] {
        &self.functions.labels
    }

    /// For each function, the numbers of those that it calls.
    pub fn callees(&self) -> &Lists<u32> {
        &self.functions.callees
    }

    /// The stages of the entry points whose function is `id`.
    pub fn entry_stages(&self, id: u32) -> Stages {
        self.functions.entry_stages.get(&id).copied().unwrap_or_default()
    }

    pub fn all_modes(&self) -> &[Instruction<'m>] {
        &self.functions.modes
    }

    /// The execution modes of an entry point's function, sorted by mode.
    pub fn modes(&self, function: u32) -> &[Instruction<'m>] {
        let all = &self.functions.modes;
        &all[all.partition_point(|it| it.mode_function() < function)
            ..all.partition_point(|it| it.mode_function() <= function)]
    }

    pub fn mode(&self, function: u32, mode: ExecutionMode) -> Option<Instruction<'m>> {
        let modes = self.modes(function);
        modes.get(modes.partition_point(|it| it.arg(1) < mode.0)).copied().filter(|it| it.arg(1) == mode.0)
    }

    pub fn has_mode(&self, function: u32, mode: ExecutionMode) -> bool {
        self.mode(function, mode).is_some()
    }

    /// The stages that can reach the instruction.
    pub fn stages_reaching(&self, inst: Instruction) -> Stages {
        self.function_of(inst).map_or(Stages::default(), |function| function.stages)
    }

    /// An entry point that passes `test` and can reach the instruction. Each test walks the call graph once.
    pub fn entry_reaching(&self, inst: Instruction, test: EntryTest) -> Option<&EntryPoint<'m>> {
        let (number, key) = (self.function_of(inst)?.number, test as usize);
        let known = self.functions.reached.borrow().iter().find(|(other, _)| *other == key).map(|(_, by)| by[number]);
        let entry = known.unwrap_or_else(|| {
            let by = self.reach(&|entry| test(self, entry));
            let entry = by[number];
            self.functions.reached.borrow_mut().push((key, by));
            entry
        });
        self.entry_points().get(entry as usize)
    }

    /// For each function, the first entry point that passes `test` and reaches it.
    fn reach(&self, test: &dyn Fn(&EntryPoint) -> bool) -> Vec<u32> {
        let mut by = vec![NONE; self.functions().len()];
        let mut work = Vec::new();
        for (position, entry) in self.entry_points().iter().enumerate().filter(|(_, entry)| test(entry)) {
            work.extend(self.function(entry.function).map(|function| function.number as u32));
            while let Some(number) = work.pop() {
                if by[number as usize] == NONE {
                    by[number as usize] = position as u32;
                    work.extend(self.callees().get(number as usize));
                }
            }
        }
        by
    }

    /// Requires that only `allowed` stages reach `inst`; `what` names the thing limited, or is empty for the
    /// instruction itself. The fault is the function's being called from there, so it is reported at the function.
    pub fn require_stages(&self, inst: Instruction, allowed: Stages, rule: &Rule, what: &str) -> Check {
        let Some(function) = self.function_of(inst) else { return Ok(()) };
        let others = function.stages.difference(allowed);
        if others.is_empty() || !self.is_first(rule, function.inst.result_id()) {
            return Ok(());
        }
        let what = if what.is_empty() { crate::validate::message::instruction_name(inst) } else { what };
        let (id, here) = (function.inst.result_id(), related(inst, "used here"));
        let template = "{id} runs in the {} stage, but uses {}, which is only for {}";
        _ = fail!(self, function.inst, rule, template, id, others, what, allowed, here);
        Ok(())
    }
}
