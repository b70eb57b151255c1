//! Steers inputs toward the blocks that none has reached.
//!
//! It follows the first module on an input that the two agreed on, and finds the branches that could have gone to a
//! new block. For each it changes the few numbers that the condition comes from. If the module then promises nothing,
//! because it branches on an undefined value, writes out of bounds or does not end, it mends that in the same way.

use std::rc::Rc;

use super::solve::{Changes, Problem, Solver};
use crate::eval::Lane;
use crate::interpret::execute::{Cell, Decision, Fault, FaultKind, Machine, Shadow, Term};
use crate::interpret::interface::Interface;
use crate::interpret::memory::Object;
use crate::interpret::program::Step;
use crate::interpret::random::Random;

/// How many inputs are aimed at one block before it is given up.
const MAX_ATTEMPTS: u8 = 8;
/// How often one input is mended.
const MAX_REPAIRS: u8 = 5;
/// Later repairs go to the rest of an array too, since each invocation may have its own element to trip over.
const NARROW_REPAIRS: u8 = 2;
/// How many instances of a branch are tried in one run.
const INSTANCES: usize = 3;
/// How many of an invocation's earlier decisions are looked at.
const MEMORY: usize = 400;
const MAX_GUARDS: usize = 24;
/// Following a step costs about as much as executing this many.
const FOLLOWING_COST: u64 = 3;

/// An input, with the seed of its images.
#[derive(Clone)]
pub struct Input {
    pub objects: Rc<[Object]>,
    pub seed: u32,
}

/// An input to be: changes to another.
struct Plan {
    base: Input,
    changes: Changes,
    errand: Errand,
}

/// What an input is for.
#[derive(Clone, Default)]
struct Errand {
    target: Option<u32>,
    /// The cells that lead there, which repairs must leave alone.
    settled: Vec<Cell>,
    repairs: u8,
}

pub struct Guide<'g> {
    interface: &'g Interface<'g>,
    /// Of the first module, decoded to be followed.
    machine: Machine<'g>,
    random: Random,
    /// The inputs that reached new blocks, and of them, those that have not been followed.
    pioneers: Vec<Input>,
    unexplored: Vec<Input>,
    plans: Vec<Plan>,
    /// Of the input that was given out last.
    latest: Errand,
    attempts: Vec<u8>,
    pub spent: u64,
}

impl<'g> Guide<'g> {
    pub fn new(interface: &'g Interface<'g>, machine: Machine<'g>, pioneers: Vec<Input>, seed: u32) -> Self {
        Self {
            interface,
            attempts: vec![0; machine.program.blocks.len()],
            machine,
            random: Random::new(seed.into(), 0),
            unexplored: pioneers.clone(),
            pioneers,
            plans: Vec::new(),
            latest: Errand::default(),
            spent: 0,
        }
    }

    /// `None` when it has no more ideas, or has spent `effort` in all.
    pub fn next(&mut self, reached: &[bool], max_steps: u64, effort: u64) -> Option<Input> {
        let mut revisits = self.pioneers.len().min(MAX_ATTEMPTS.into());
        while self.spent < effort {
            while let Some(plan) = self.plans.pop() {
                if plan.errand.target.is_none_or(|block| !reached[block as usize]) {
                    let input = self.carry_out(&plan);
                    self.latest = plan.errand;
                    return Some(input);
                }
            }
            let input = self.unexplored.pop().or_else(|| {
                revisits = revisits.checked_sub(1)?;
                Some(self.pioneers[self.random.below(self.pioneers.len() as u32) as usize].clone())
            })?;
            self.explore(&input, reached, max_steps);
        }
        None
    }

    /// The latest input reached a new block.
    pub fn build_on(&mut self, input: Input) {
        self.pioneers.push(input.clone());
        self.unexplored.push(input);
    }

    /// The first module was stopped on the latest input.
    pub fn repair(&mut self, input: Input, fault: Fault, max_steps: u64) {
        if self.latest.repairs == MAX_REPAIRS {
            return;
        }
        let shadow = self.follow(&input, max_steps);
        let is_curable = matches!(fault.kind, FaultKind::UndefinedBranch | FaultKind::StrayWrite);
        let problem = Problem { term: shadow.culprit, accepts: &|value| value.is_some(), targets: &[], earlier: &[] };
        let cure = if is_curable { self.solve(&shadow, &problem) } else { None };
        if let Some(changes) = cure.or_else(|| self.turn_aside(&shadow, shadow.decisions.len(), shadow.invocation)) {
            let errand = Errand { repairs: self.latest.repairs + 1, ..self.latest.clone() };
            self.plans.push(Plan { base: input, changes, errand });
        }
    }

    fn follow(&mut self, input: &Input, max_steps: u64) -> Shadow<'g> {
        let (shadow, steps) = self.machine.follow(&input.objects, max_steps);
        self.spent +=
            FOLLOWING_COST * steps + input.objects.iter().map(|it| 4 + it.bytes.len() as u64 / 8).sum::<u64>();
        shadow
    }

    fn explore(&mut self, input: &Input, reached: &[bool], max_steps: u64) {
        let (shadow, program) = (self.follow(input, max_steps), self.machine.program);
        self.latest = Errand::default();
        let mut instances = vec![Vec::new(); program.blocks.len()];
        for (index, decision) in shadow.decisions.iter().enumerate() {
            for edge in program.steps[decision.step as usize].edges().filter(|edge| !reached[edge.block as usize]) {
                instances[edge.block as usize].push(index);
            }
        }
        for (target, instances) in (0..).zip(instances) {
            let attempts = self.attempts[target as usize];
            if instances.is_empty() || attempts == MAX_ATTEMPTS {
                continue;
            }
            self.attempts[target as usize] += 1;
            // The first instance has the fewest decisions to keep.
            let changes = (0..INSTANCES).find_map(|turn| {
                let index = if turn == 0 && attempts == 0 { instances[0] } else { self.random.pick(&instances)? };
                self.aim(&shadow, index, &|block| block == target)
            });
            let changes = changes.or_else(|| {
                let index = self.random.pick(&instances)?;
                self.turn_aside(&shadow, index, shadow.decisions[index].invocation)
            });
            if let Some(changes) = changes {
                let settled = changes.iter().map(|(cell, _)| *cell).collect();
                let errand = Errand { target: Some(target), settled, repairs: 0 };
                self.plans.push(Plan { base: input.clone(), changes, errand });
            }
        }
    }

    /// Makes a branch go to a wanted block.
    fn aim(&mut self, shadow: &Shadow<'_>, index: usize, is_wanted: &dyn Fn(u32) -> bool) -> Option<Changes> {
        let Decision { step, invocation, term, .. } = shadow.decisions[index];
        let branch = &self.machine.program.steps[step as usize];
        let accepts =
            |value: Lane| value.and_then(|value| branch.edge(value)).is_some_and(|edge| is_wanted(edge.block));
        let cases = if let Step::Switch { cases, .. } = branch { &cases[..] } else { &[] };
        let targets: Vec<u64> =
            cases.iter().filter(|(_, edge)| is_wanted(edge.block)).map(|(value, _)| *value).take(1).collect();
        let guards = earlier(shadow, index, invocation).map(|at| shadow.decisions[at]);
        let earlier: Vec<Decision> =
            guards.filter(|it| shadow.terms.may_share_cells(it.term, term)).take(MAX_GUARDS).collect();
        self.solve(shadow, &Problem { term, accepts: &accepts, targets: &targets, earlier: &earlier })
    }

    /// Where the inputs decide something only by the way that they have led, makes a recent branch go another way.
    fn turn_aside(&mut self, shadow: &Shadow<'_>, end: usize, invocation: u32) -> Option<Changes> {
        let (steps, mut recent) = (&self.machine.program.steps, Vec::<(usize, u32)>::new());
        for index in earlier(shadow, end, invocation) {
            let Decision { step, term, value, .. } = shadow.decisions[index];
            let Some(taken) = steps[step as usize].edge(value).filter(|_| term != Term::FIXED) else { continue };
            // Of a loop's turns, the earliest is the one to end it at.
            match recent.iter_mut().find(|(other, _)| shadow.decisions[*other].step == step) {
                Some(known) => *known = (index, taken.block),
                None => recent.push((index, taken.block)),
            }
        }
        (0..INSTANCES).find_map(|_| {
            let nearest = self.random.below(recent.len() as u32) as usize;
            let (index, taken) = self.random.pick(recent.get(..=nearest)?)?;
            self.aim(shadow, index, &|block| block != taken)
        })
    }

    fn solve(&mut self, shadow: &Shadow<'_>, problem: &Problem<'_>) -> Option<Changes> {
        let (interface, settled) = (self.interface, &self.latest.settled);
        let is_free =
            |cell: Cell| !settled.contains(&cell) && interface.is_number(cell.object as usize, cell.offset as usize);
        let mut solver = Solver { terms: &shadow.terms, random: &mut self.random, is_free: &is_free, spent: 0 };
        let changes = solver.solve(problem);
        self.spent += solver.spent;
        changes
    }

    fn carry_out(&self, plan: &Plan) -> Input {
        let mut objects = plan.base.objects.to_vec();
        for &(cell, value) in &plan.changes {
            let offsets = self.same_in_later_elements(cell);
            for offset in offsets.take(if plan.errand.repairs > NARROW_REPAIRS { usize::MAX } else { 1 }) {
                let is_settled = plan.errand.repairs > 0 && plan.errand.settled.contains(&Cell { offset, ..cell });
                for object in self.interface.alike(cell.object as usize).filter(|_| !is_settled) {
                    objects[object].bytes.write(offset as usize, cell.scalar, Some(value));
                }
            }
        }
        Input { objects: objects.into(), seed: plan.base.seed }
    }

    /// The cell's offset, and if it is in a runtime array, that of the same part of each later element.
    fn same_in_later_elements(&self, cell: Cell) -> impl Iterator<Item = u32> {
        let ty = self.interface.owner(cell.object as usize).map(|it| (&self.interface.types[it.ty], it.size as u32));
        let bytes = cell.scalar.bits().div_ceil(8);
        let (last, stride) = match ty.filter(|(ty, _)| ty.tail_stride != 0 && u64::from(cell.offset) >= ty.size) {
            Some((ty, size)) => (size - bytes, ty.tail_stride.max(bytes.into())),
            None => (cell.offset, 1),
        };
        (cell.offset..=last).step_by(stride as usize)
    }
}

/// An invocation's decisions before `end`, latest first.
fn earlier(shadow: &Shadow<'_>, end: usize, invocation: u32) -> impl Iterator<Item = usize> {
    (0..end).rev().filter(move |&index| shadow.decisions[index].invocation == invocation).take(MEMORY)
}
