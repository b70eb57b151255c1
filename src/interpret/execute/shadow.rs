//! Follows a run step by step, and keeps a [`Term`] beside each value that comes from the inputs.
//!
//! An undefined value has the term of what made it so: the operation outside its domain, or the address out of
//! bounds. What passes through an image or between invocations other than by memory is not followed.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::invocation::{Invocation, span};
use super::terms::{Cell, Known, Rule, Term, Terms};
use super::world::World;
use crate::eval::{Lane, Scalar};
use crate::interpret::memory::Owner;
use crate::interpret::program::{Edge, Link, Move, Slot, Space, Step};

/// Operations on more lanes than this are not followed.
const MAX_LANES: usize = 32;
/// Later decisions are not kept, which bounds the memory that a long run takes.
const MAX_DECISIONS: usize = 1 << 19;

/// A branch or a switch that an invocation took, or an address that it made from the inputs.
#[derive(Clone, Copy)]
pub struct Decision {
    pub step: u32,
    pub invocation: u32,
    pub term: Term,
    pub value: u64,
}

pub struct Shadow<'p> {
    pub terms: Terms<'p>,
    pub decisions: Vec<Decision>,
    /// What must be defined for the latest branch or access to be allowed.
    pub culprit: Term,
    /// The invocation that ran last.
    pub invocation: u32,
    /// By address, for all memory but each invocation's own.
    memory: FxHashMap<u64, Term>,
}

impl<'p> Shadow<'p> {
    pub fn new(terms: Terms<'p>) -> Self {
        Self { terms, decisions: Vec::new(), culprit: Term::FIXED, invocation: 0, memory: FxHashMap::default() }
    }
}

impl Invocation {
    /// Comes just before the step.
    #[inline(never)]
    pub(super) fn follow_step(&mut self, step: usize, world: &mut World<'_, '_>) {
        let Some(mut shadow) = world.shadow.take() else { return };
        shadow.invocation = self.history.global as u32;
        Follower { invocation: self, world, shadow: &mut shadow, step: step as u32 }.follow();
        world.shadow = Some(shadow);
    }

    /// The cell is the lane of the port with this number.
    pub(super) fn follow_input(&mut self, link: Link, number: usize, cell: Cell, value: Lane, shadow: &mut Shadow<'_>) {
        let term = shadow.terms.input(cell, value);
        match link {
            Link::Local(start) => *self.local_term(start + cell.offset as usize) = term,
            Link::Value(slot) => self.terms[slot as usize + number] = term,
            _ => {}
        }
    }

    fn local_term(&mut self, at: usize) -> &mut Term {
        &mut self.terms[self.registers.len() + at]
    }
}

struct Follower<'f, 'w, 'p> {
    invocation: &'f mut Invocation,
    world: &'f mut World<'w, 'p>,
    shadow: &'f mut Shadow<'p>,
    step: u32,
}

impl Follower<'_, '_, '_> {
    fn known(&self, slot: Slot) -> Known {
        self.shadow.terms.known(self.invocation.terms[slot as usize], self.invocation.get(slot))
    }

    fn set(&mut self, slot: Slot, term: Term) {
        self.invocation.terms[slot as usize] = term;
    }

    fn follow(&mut self) {
        let program = self.world.program;
        match &program.steps[self.step as usize] {
            Step::Map(map) => {
                for lane in 0..map.to.shape.lanes() as u32 {
                    let slots = [0, 1, 2, 3].map(|at| map.from[at] + lane * u32::from(map.strides[at]));
                    self.derive(map.to.slot, lane, &mut slots.map(|slot| self.known(slot)));
                }
            }
            Step::Across { to, from, .. } => {
                let slots = from.iter().flat_map(|operand| operand.span()).map(|slot| self.known(slot as Slot));
                let mut operands: SmallVec<[Known; 8]> = slots.collect();
                if operands.len() <= MAX_LANES {
                    (0..to.shape.lanes() as u32).for_each(|lane| self.derive(to.slot, lane, &mut operands));
                }
            }
            &Step::Select { to, lanes, condition, stride, arms } => {
                for lane in 0..lanes {
                    let slots = [condition + lane * stride, arms[0] + lane, arms[1] + lane];
                    self.derive(to, lane, &mut slots.map(|slot| self.known(slot)));
                }
            }
            Step::Moves(moves) => self.copy(&program.moves[span(moves)]),
            &Step::ExtractLane { to, vector, index } => {
                if let Some(from) = self.invocation.lane_of(vector, index) {
                    self.copy(&[Move { to, from, lanes: 1 }]);
                }
            }
            &Step::InsertLane { vector, from, index } => {
                if let Some(to) = self.invocation.lane_of(vector, index) {
                    self.copy(&[Move { to, from, lanes: 1 }]);
                }
            }
            Step::Chain { to, base, indices, .. } => {
                let slots = [*base].into_iter().chain(program.indices[span(indices)].iter().map(|index| index.slot));
                self.derive(*to, 0, &mut slots.map(|slot| self.known(slot)).collect::<SmallVec<[_; 4]>>());
            }
            Step::Load(access) => {
                self.load(access.value, access.pointer, &program.cells[span(&access.cells)], access.extent)
            }
            Step::Store(access) => {
                self.store(access.value, access.pointer, &program.cells[span(&access.cells)], access.extent)
            }
            &Step::Atomic { to, pointer, .. } => {
                self.load(to.slot, pointer, &[(0, to.shape.scalar)], to.shape.scalar.bits() / 8);
            }
            Step::Jump(edge) | Step::Call { edge, .. } => self.take(edge),
            step @ (Step::Branch { condition: slot, .. } | Step::Switch { selector: slot, .. }) => {
                let Known { term, value } = self.known(*slot);
                self.shadow.culprit = term;
                if let Some((value, edge)) = value.and_then(|value| Some((value, step.edge(value)?))) {
                    self.decide(term, value);
                    self.take(edge);
                }
            }
            &Step::Return { value, lanes } => {
                if let Some(to) = self.invocation.result_slot() {
                    self.copy(&[Move { to, from: value, lanes }]);
                }
            }
            _ => {}
        }
    }

    fn derive(&mut self, to: Slot, lane: u32, operands: &mut [Known]) {
        let term = match operands.iter().find(|operand| operand.value.is_none()) {
            Some(undefined) => undefined.term,
            None => self.shadow.terms.derive(Rule::Step { step: self.step, lane }, operands),
        };
        self.set(to + lane, term);
    }

    fn copy(&mut self, moves: &[Move]) {
        for &Move { to, from, lanes } in moves {
            self.invocation.terms.copy_within(from as usize..(from + lanes) as usize, to as usize);
        }
    }

    fn take(&mut self, edge: &Edge) {
        self.copy(&self.world.program.moves[span(&edge.moves)]);
    }

    fn decide(&mut self, term: Term, value: u64) {
        let Shadow { decisions, invocation, .. } = self.shadow;
        if decisions.len() < MAX_DECISIONS {
            decisions.push(Decision { step: self.step, invocation: *invocation, term, value });
        }
    }

    /// The address if it is in bounds. Otherwise it notes the culprit.
    fn address(&mut self, pointer: Slot, extent: u32) -> Option<u64> {
        let known = self.known(pointer);
        if self.world.locate(&mut self.invocation.locals, known.value, extent as usize).is_none() {
            self.shadow.culprit = match known.value {
                Some(_) => self.shadow.terms.derive(Rule::Reaches(extent), &mut [known]),
                None => known.term,
            };
            return None;
        }
        if known.term != Term::FIXED {
            self.decide(known.term, known.value?);
        }
        known.value
    }

    /// Where the address is in the invocation's own memory, if it is.
    fn local(&self, address: u64) -> Option<usize> {
        let (Owner::Variable(index), offset) = self.world.addresses.split(address)? else { return None };
        let variable = self.world.program.variables.get(index)?;
        (variable.space == Space::Invocation).then_some(variable.start + offset)
    }

    fn load(&mut self, to: Slot, pointer: Slot, cells: &[(u32, Scalar)], extent: u32) {
        let address = self.address(pointer, extent);
        let local = address.and_then(|address| self.local(address));
        for (slot, &(offset, scalar)) in (to..).zip(cells) {
            let term = match (address, local) {
                (None, _) => self.shadow.culprit,
                (_, Some(at)) => *self.invocation.local_term(at + offset as usize),
                (Some(address), None) => self.shared_term(address + u64::from(offset), scalar),
            };
            self.set(slot, term);
        }
    }

    /// What has not been written yet is an input, if it is in an object.
    fn shared_term(&mut self, address: u64, scalar: Scalar) -> Term {
        let Shadow { memory, terms, .. } = self.shadow;
        *memory.entry(address).or_insert_with(|| match self.world.addresses.split(address) {
            Some((Owner::Object(object), offset)) => {
                let value: Lane = self.world.objects[object].bytes.read(offset, scalar);
                terms.input(Cell { object: object as u32, offset: offset as u32, scalar }, value)
            }
            _ => Term::FIXED,
        })
    }

    fn store(&mut self, from: Slot, pointer: Slot, cells: &[(u32, Scalar)], extent: u32) {
        let Some(address) = self.address(pointer, extent) else { return };
        let local = self.local(address);
        for (slot, &(offset, _)) in (from..).zip(cells) {
            let term = self.known(slot).term;
            match local {
                Some(at) => *self.invocation.local_term(at + offset as usize) = term,
                None => _ = self.shadow.memory.insert(address + u64::from(offset), term),
            }
        }
    }
}
