//! One invocation, run until it ends or must wait for others.

use std::ops::Range;

use smallvec::SmallVec;

use super::Latitude;
use super::terms::Term;
use super::watch::History;
use super::world::{Fault, FaultKind, World};
use crate::eval::{self, Code, Lane, Operand};
use crate::interpret::memory::{AddressSpace, Bytes};
use crate::interpret::program::{Edge, Index, Lanes, Map, Move, Program, Slot, Step, ZERO};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Ready,
    /// At the collective step before `next`.
    Waiting,
    Finished,
}

struct Frame {
    /// The step after the call.
    next: u32,
    callee: u32,
    result: Slot,
}

pub struct Invocation {
    pub registers: Vec<Lane>,
    pub locals: Bytes,
    pub state: State,
    pub next: usize,
    /// It was killed or demoted.
    pub discarded: bool,
    /// The registers that hold what the entry function returned.
    pub returned: Slot,
    pub history: History,
    /// When it is followed, one for each register and then one for each byte of `locals`.
    pub terms: Vec<Term>,
    frames: Vec<Frame>,
}

pub fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Lanes {
    pub fn span(self) -> Range<usize> {
        self.slot as usize..self.slot as usize + self.shape.lanes()
    }
}

impl Invocation {
    pub fn new(program: &Program) -> Self {
        let (registers, locals, frames) = (program.registers.clone(), Bytes::default(), Vec::new());
        let (history, terms) = (History::default(), Vec::new());
        Self {
            registers,
            locals,
            state: State::Finished,
            next: 0,
            discarded: false,
            returned: ZERO,
            history,
            terms,
            frames,
        }
    }

    /// Registers keep their contents: each is written before it is read, or is a constant.
    pub fn restart(&mut self, world: &mut World<'_, '_>) -> Result<(), Fault> {
        self.frames.clear();
        (self.state, self.discarded) = (State::Ready, false);
        let start = Edge { block: 0, moves: 0..0, is_back_edge: false };
        self.next = self.follow(&start, world).map_err(|kind| world.fault(kind, 0))?;
        Ok(())
    }

    /// How far it has come. Invocations with equal positions are at the same instance of an instruction, and of
    /// two that differ, the lesser may yet catch up.
    pub fn position(&self, program: &Program) -> SmallVec<[u32; 8]> {
        self.position_at(self.next - 1, program)
    }

    pub fn position_at(&self, step: usize, program: &Program) -> SmallVec<[u32; 8]> {
        let mut position = SmallVec::new();
        for step in self.frames.iter().map(|frame| frame.next - 1).chain([step as u32]) {
            for (steps, counter) in program.loops.iter().filter(|(steps, _)| steps.contains(&step)) {
                position.extend([steps.start, self.get(*counter).unwrap_or(0) as u32]);
            }
            position.push(step);
        }
        position
    }

    /// The registers that receive what the current function returns.
    pub fn result_slot(&self) -> Option<Slot> {
        self.frames.last().map(|frame| frame.result)
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Lane {
        self.registers[slot as usize]
    }

    #[inline(always)]
    pub fn set(&mut self, slot: Slot, lane: Lane) {
        self.registers[slot as usize] = lane;
    }

    pub fn run(&mut self, world: &mut World<'_, '_>) -> Result<(), Fault> {
        let mut next = self.next;
        let withheld = world.steps_left.saturating_sub(world.max_turn);
        world.steps_left -= withheld;
        let result = self.run_from(&mut next, world);
        world.steps_left += withheld;
        self.next = next;
        self.state = result.map_err(|kind| world.fault(kind, next - 1))?;
        Ok(())
    }

    #[inline(always)]
    fn run_from(&mut self, next: &mut usize, world: &mut World<'_, '_>) -> Result<State, FaultKind> {
        let program = world.program;
        loop {
            let step = &program.steps[*next];
            *next += 1;
            match step {
                Step::Map(map) if world.shaker.is_none() => self.map(map),
                Step::Map(map) => self.map_shaken(map, world),
                Step::Across { code, to, from, latitude } => self.across(*code, *to, from, *latitude, world),
                Step::Moves(moves) => self.copy(&program.moves[span(moves)]),
                &Step::Select { to, lanes, condition, stride, arms } => {
                    for lane in 0..lanes {
                        let arms = arms.map(|arm| self.get(arm + lane));
                        // When shaken, an undefined condition may stand for a NaN that the arms hold too.
                        let either = arms[0].filter(|_| arms[0] == arms[1] && world.shaker.is_none());
                        self.set(
                            to + lane,
                            self.get(condition + lane * stride).map_or(either, |c| arms[c as usize & 1]),
                        );
                    }
                }
                &Step::ExtractLane { to, vector, index } => {
                    self.set(to, self.lane_of(vector, index).and_then(|slot| self.get(slot)));
                }
                &Step::InsertLane { vector, from, index } => match self.lane_of(vector, index) {
                    Some(slot) => self.set(slot, self.get(from)),
                    None => self.registers[vector.span()].fill(None),
                },

                Step::Chain { to, base, offset, indices } => {
                    self.set(*to, self.chain(*base, *offset, &program.indices[span(indices)], world.addresses));
                }
                Step::Load(access) => {
                    let (cells, pointer) = (&program.cells[span(&access.cells)], self.get(access.pointer));
                    let lanes = &mut self.registers[access.value as usize..][..cells.len()];
                    if let Some(place) = world.locate(&mut self.locals, pointer, access.extent as usize) {
                        for (lane, &(offset, scalar)) in lanes.iter_mut().zip(cells) {
                            *lane = place.bytes.read(place.at + offset as usize, scalar);
                        }
                    } else {
                        lanes.fill(None);
                        world.note_stray_read(*next - 1);
                    }
                }
                Step::Store(access) => {
                    let (cells, pointer) = (&program.cells[span(&access.cells)], self.get(access.pointer));
                    let place = world.locate(&mut self.locals, pointer, access.extent as usize);
                    let mut place = place.ok_or(FaultKind::StrayWrite)?;
                    if place.admits_write(self.discarded) {
                        for (&lane, &(offset, scalar)) in self.registers[access.value as usize..].iter().zip(cells) {
                            place.bytes.write(place.at + offset as usize, scalar, lane);
                        }
                    }
                }
                Step::Forget(bytes) => self.locals.forget(bytes.start, bytes.len()),
                Step::CopyBytes { .. } | Step::ArrayLength { .. } | Step::Atomic { .. } => {
                    self.rare_access(step, world)?
                }
                Step::Image(step) => self.image(step, world)?,
                Step::CallOut(call) => self.call_out(call, *next - 1, world),
                Step::Watch(watch) => self.watch(watch, *next - 1, world),
                Step::Follow => self.follow_step(*next, world),
                Step::Together(_) => return Ok(State::Waiting),

                Step::Jump(edge) => *next = self.follow(edge, world)?,
                Step::Branch { condition, edges } => {
                    let condition = self.get(*condition).ok_or(FaultKind::UndefinedBranch)?;
                    *next = self.follow(&edges[condition as usize & 1], world)?;
                }
                Step::Switch { selector, cases, default } => {
                    let selector = self.get(*selector).ok_or(FaultKind::UndefinedBranch)?;
                    let case = cases.binary_search_by_key(&selector, |(value, _)| *value);
                    *next = self.follow(case.map_or(default, |at| &cases[at].1), world)?;
                }
                Step::Call { edge, result } => {
                    if edge.block == 0 || self.frames.iter().any(|frame| frame.callee == edge.block) {
                        return Err(FaultKind::Recursion);
                    }
                    self.frames.push(Frame { next: *next as u32, callee: edge.block, result: *result });
                    *next = self.follow(edge, world)?;
                }
                &Step::Return { value, lanes } => {
                    self.returned = value;
                    let Some(frame) = self.frames.pop() else { return Ok(State::Finished) };
                    self.copy(&[Move { to: frame.result, from: value, lanes }]);
                    *next = frame.next as usize;
                }
                Step::Finish => return Ok(State::Finished),
                Step::Kill => {
                    self.discarded = true;
                    return Ok(State::Finished);
                }
                Step::Demote => self.discarded = true,
                Step::IsHelper(to) => self.set(*to, Some(self.discarded.into())),
                Step::Unreachable => return Err(FaultKind::Unreachable),
            }
        }
    }

    /// Enters a block, and returns its first step.
    #[inline(always)]
    fn follow(&mut self, edge: &Edge, world: &mut World<'_, '_>) -> Result<usize, FaultKind> {
        let block = world.program.blocks[edge.block as usize];
        world.spend(block.cost.into())?;
        world.reached[edge.block as usize] = true;
        if !edge.moves.is_empty() {
            self.copy(&world.program.moves[span(&edge.moves)]);
        }
        if block.counter != ZERO {
            self.set(block.counter, if edge.is_back_edge { self.get(block.counter).map(|n| n + 1) } else { Some(0) });
        }
        Ok(block.start as usize)
    }

    #[inline]
    fn copy(&mut self, moves: &[Move]) {
        for &Move { to, from, lanes } in moves {
            for lane in 0..lanes {
                self.set(to + lane, self.get(from + lane));
            }
        }
    }

    pub fn lane_of(&self, vector: Lanes, index: Slot) -> Option<Slot> {
        self.get(index).filter(|&index| index < vector.shape.rows.into()).map(|index| vector.slot + index as u32)
    }

    #[inline(always)]
    fn operands(&self, map: &Map, lane: u32) -> [Lane; 4] {
        let operand = |at: usize| self.get(map.from[at] + lane * u32::from(map.strides[at]));
        [operand(0), operand(1), operand(2), operand(3)]
    }

    #[inline(always)]
    fn map(&mut self, map: &Map) {
        for lane in 0..map.to.shape.lanes() as u32 {
            self.set(map.to.slot + lane, apply(map, self.operands(map, lane)));
        }
    }

    #[inline(never)]
    fn map_shaken(&mut self, map: &Map, world: &mut World<'_, '_>) {
        let Some(random) = world.shaker.as_mut().filter(|_| map.latitude != Latitude::NONE) else {
            return self.map(map);
        };
        for lane in 0..map.to.shape.lanes() as u32 {
            let mut operands = self.operands(map, lane);
            for operand in &mut operands[..map.alike.into()] {
                *operand = map.latitude.shake(map.operand, *operand, random);
            }
            self.set(map.to.slot + lane, map.latitude.shake(map.to.shape.scalar, apply(map, operands), random));
        }
    }

    #[inline(never)]
    fn across(&mut self, code: Code, to: Lanes, from: &[Lanes], latitude: Latitude, world: &mut World<'_, '_>) {
        let mut shake =
            |scalar, lane| world.shaker.as_mut().map_or(lane, |random| latitude.shake(scalar, lane, random));
        let mut bits = SmallVec::<[u64; 32]>::new();
        for operand in from {
            for &lane in &self.registers[operand.span()] {
                let Some(lane) = shake(operand.shape.scalar, lane) else { return self.registers[to.span()].fill(None) };
                bits.push(lane);
            }
        }
        let (mut rest, mut operands) = (&bits[..], [Operand { shape: to.shape, lanes: &[] }; 3]);
        for (operand, &Lanes { shape, .. }) in operands.iter_mut().zip(from) {
            *operand = Operand { shape, lanes: rest.split_off(..shape.lanes()).unwrap_or_default() };
        }
        let result = eval::evaluate_across_lanes(code, to.shape, &operands[..from.len()]).unwrap_or_default();
        for (register, &lane) in self.registers[to.span()].iter_mut().zip(&result) {
            *register = shake(to.shape.scalar, lane);
        }
    }

    #[inline(always)]
    fn chain(&self, base: Slot, offset: i64, indices: &[Index], addresses: AddressSpace) -> Lane {
        address_of(self.get(base)?, offset, indices.iter().map(|index| (index, self.get(index.slot))), addresses)
    }

    #[inline(never)]
    fn rare_access(&mut self, step: &Step, world: &mut World<'_, '_>) -> Result<(), FaultKind> {
        match *step {
            Step::CopyBytes { to, from, size } => {
                let size = self.get(size).and_then(|size| usize::try_from(size).ok()).ok_or(FaultKind::StrayWrite)?;
                let (to, from) = (self.get(to), self.get(from));
                let source = world.locate(&mut self.locals, from, size).ok_or(FaultKind::StrayRead)?;
                let bytes = source.bytes.slice(source.at, size);
                world.spend(size as u64 / 64)?;
                let mut target = world.locate(&mut self.locals, to, size).ok_or(FaultKind::StrayWrite)?;
                if target.admits_write(self.discarded) {
                    target.bytes.paste(target.at, &bytes);
                }
            }
            Step::ArrayLength { to, array, stride } => {
                let array = self.get(array);
                let room = world.locate(&mut self.locals, array, 0).map(|place| place.room as u64);
                self.set(to, room.and_then(|room| room.checked_div(stride)));
            }
            Step::Atomic { to, pointer, value, comparator, combine } => {
                let (scalar, pointer, value) = (to.shape.scalar, self.get(pointer), self.get(value));
                let comparator = comparator.map(|slot| self.get(slot));
                let place = world.locate(&mut self.locals, pointer, scalar.bits() as usize / 8);
                let mut place = place.ok_or(FaultKind::StrayWrite)?;
                let old = place.bytes.read(place.at, scalar);
                let new = match (combine, comparator) {
                    (Some(combine), _) => old.zip(value).and_then(|(old, value)| combine.apply([old, value, 0, 0])),
                    (_, Some(comparator)) => old.zip(comparator).and_then(|(a, b)| if a == b { value } else { old }),
                    _ => value,
                };
                let admitted = place.admits_write(self.discarded);
                if admitted {
                    place.bytes.write(place.at, scalar, new);
                }
                self.set(to.slot, old.filter(|_| admitted));
            }
            _ => {}
        }
        Ok(())
    }
}

#[inline(always)]
pub fn apply(map: &Map, operands: [Lane; 4]) -> Lane {
    match operands {
        [Some(a), Some(b), Some(c), Some(d)] => map.function.apply([a, b, c, d]),
        [a, b, ..] => map.absorbing.filter(|_| a == map.absorbing || b == map.absorbing),
    }
}

#[inline(always)]
pub fn address_of<'i>(
    mut base: u64,
    mut offset: i64,
    indices: impl Iterator<Item = (&'i Index, Lane)>,
    addresses: AddressSpace,
) -> Lane {
    for (index, lane) in indices {
        let value = index.scalar.signed(lane?);
        if index.bound.is_some_and(|bound| value as u64 >= bound.into()) {
            return Some(AddressSpace::STRAY);
        }
        match value.checked_mul(index.stride) {
            Some(bytes) if index.picks_descriptor => base = base.wrapping_add_signed(bytes),
            Some(bytes) => offset = offset.saturating_add(bytes),
            None => return Some(AddressSpace::STRAY),
        }
    }
    Some(addresses.advance(base, offset))
}
