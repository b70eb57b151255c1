//! Carries out the watches: tests promises, records events, and plays the other shaders that share memory.

use rustc_hash::FxHashMap;

use super::invocation::Invocation;
use super::record::{Deed, Event, Record, Site};
use super::world::{FaultKind, World};
use crate::eval::{Lane, Scalar};
use crate::grammar::Op;
use crate::interpret::decode::Types;
use crate::interpret::memory::Owner;
use crate::interpret::program::{Company, Declared, Lanes, Mode, Qualifiers, Reach, SUBGROUP_SIZE, Slot, Touch, Watch};
use crate::interpret::random::Random;

/// After reading the same value from one place this many times running, an invocation is taken to be waiting for
/// another shader.
const PATIENCE: u64 = 256;
/// Later instances of instructions are not compared, which bounds the memory that a long run takes.
const MAX_INSTANCES: usize = 1 << 20;

/// What the watches of one run share.
pub struct Watcher<'r> {
    pub types: &'r Types,
    views: &'r [View],
    pub record: Record,
    /// For each instance of a watched instruction in this workgroup, what the first invocation to get there had.
    pub instances: FxHashMap<u64, u64>,
    intrusion: Option<Intrusion>,
}

/// How a module sees an object.
#[derive(Clone, Copy, Default)]
pub struct View {
    pub declared: Declared,
    /// The first object of its resource.
    pub first: usize,
}

/// A write by another shader, which becomes visible at one of an invocation's acquires.
#[derive(Clone, Copy)]
pub struct Intrusion {
    pub invocation: usize,
    /// Counted from one.
    pub acquire: u32,
    pub object: usize,
    pub offset: usize,
    /// The bits that change in the byte there.
    pub flip: u8,
}

/// What the watches and calls keep of one invocation.
#[derive(Default)]
pub struct History {
    /// Its number in the dispatch, and in its workgroup.
    pub global: usize,
    pub local: usize,
    pub calls: u64,
    acquires: u32,
    /// The address and the value of the latest volatile or atomic read, and how often it has had them.
    polled: (Lane, Lane),
    polls: u64,
}

impl<'r> Watcher<'r> {
    pub fn new(types: &'r Types, views: &'r [View], intrusion: Option<Intrusion>) -> Self {
        Self { types, views, record: Record::default(), instances: FxHashMap::default(), intrusion }
    }
}

impl History {
    pub fn new(global: usize, local: usize) -> Self {
        Self { global, local, ..Self::default() }
    }
}

impl Invocation {
    #[inline(never)]
    pub(super) fn watch(&mut self, watch: &Watch, step: usize, world: &mut World<'_, '_>) {
        match *watch {
            Watch::NoWrap { op, signed, operands } => {
                if let Some(kind) = self.wrapping(op, signed, operands) {
                    world.note_breach(kind, step, None);
                }
            }
            // Shaking gives each invocation its own rounding errors.
            Watch::Uniform { .. } if world.shaker.is_some() => {}
            Watch::Uniform { value, lanes, company } => {
                for slot in value..value + lanes {
                    if self.get(slot).is_some_and(|own| self.first_value(own, slot, company, step, world) != own) {
                        world.note_breach(FaultKind::NotUniform, step, None);
                    }
                }
            }
            Watch::Descriptor { address, is_marked_earlier } => {
                self.watch_descriptor(address, is_marked_earlier, step, world);
            }
            Watch::Touch(ref touch) => self.touch(touch, step, world),
            Watch::Barrier { op, operands } => {
                self.log(Deed::Barrier { op, operands: operands.map(|slot| self.word(slot)) }, step, world);
            }
            Watch::NotConstant => world.note_breach(FaultKind::NotConstant, step, None),
        }
    }

    fn word(&self, slot: Slot) -> u32 {
        self.get(slot).unwrap_or(0) as u32
    }

    fn wrapping(&self, op: Op, signed: bool, [left, right]: [Lanes; 2]) -> Option<FaultKind> {
        let scalar = left.shape.scalar;
        let widen = |lane: u64| if signed { i128::from(scalar.signed(lane)) } else { lane.into() };
        let mut worst = None;
        for (&a, &b) in self.registers[left.span()].iter().zip(&self.registers[right.span()]) {
            let exact = match (op, a, b) {
                (Op::IAdd, Some(a), Some(b)) => Some(widen(a) + widen(b)),
                (Op::ISub, Some(a), Some(b)) => Some(widen(a) - widen(b)),
                (Op::IMul, Some(a), Some(b)) => widen(a).checked_mul(widen(b)),
                (Op::ShiftLeftLogical, Some(a), Some(by)) if by < scalar.bits().into() => Some(widen(a) << by),
                // These cannot wrap, whatever the other operand is.
                (_, _, Some(0)) | (Op::IAdd | Op::IMul, Some(0), _) => continue,
                (Op::IMul, Some(1), _) | (Op::IMul, _, Some(1)) => continue,
                _ => {
                    worst = Some(FaultKind::MayWrap);
                    continue;
                }
            };
            if exact.is_none_or(|exact| widen(exact as u64 & scalar.mask()) != exact) {
                return Some(FaultKind::Wraps);
            }
        }
        worst
    }

    /// What the first invocation of the company had at this instance of the step. None has to wait for the others,
    /// so a watch never changes the schedule.
    fn first_value(&self, own: u64, slot: Slot, company: Company, step: usize, world: &mut World<'_, '_>) -> u64 {
        let subgroup = if company == Company::Subgroup { self.history.local / SUBGROUP_SIZE } else { 0 };
        let mix = |hash: u64, part: u32| Random::new(hash, part.into()).bits();
        let instance = self.position_at(step, world.program).into_iter().chain([slot]).fold(subgroup as u64, mix);
        let instances = &mut world.watcher.instances;
        match instances.len() < MAX_INSTANCES {
            true => *instances.entry(instance).or_insert(own),
            false => instances.get(&instance).copied().unwrap_or(own),
        }
    }

    /// A device's subgroup may be as wide as the workgroup, so all of that must agree.
    fn watch_descriptor(&self, address: Slot, is_marked_earlier: bool, step: usize, world: &mut World<'_, '_>) {
        let Some(own) = self.object(address, world) else { return };
        let first = self.first_value(own as u64, address, Company::Workgroup, step, world) as usize;
        if first != own {
            let kind = if is_marked_earlier { FaultKind::MisplacedNonUniform } else { FaultKind::DivergentDescriptor };
            for object in [first, own] {
                world.note_breach(kind, step, Some(world.watcher.views[object].first));
            }
        }
    }

    fn touch(&mut self, touch: &Touch, step: usize, world: &mut World<'_, '_>) {
        let (mode, place) = (touch.mode, self.get(touch.address).and_then(|address| world.addresses.split(address)));
        let (site, qualifiers) = match place {
            Some((owner, offset)) => (self.site(touch, owner, offset), self.qualifiers(touch, owner, offset, world)),
            None => (Site::Unknown, touch.qualifiers | touch.variable.unwrap_or_default().qualifiers),
        };
        if self.discarded && site != Site::Own {
            return;
        }
        if mode != Mode::Read && qualifiers.contains(Qualifiers::READ_ONLY) {
            let subject = self.object(touch.address, world).map(|object| world.watcher.views[object].first);
            world.note_breach(FaultKind::ReadOnlyWrite, step, subject);
        }
        let deed = match (touch.order, site) {
            (Some([scope, semantics]), _) => {
                Deed::Atomic { mode, site, scope: self.word(scope), semantics: self.word(semantics) }
            }
            _ if qualifiers.contains(Qualifiers::VOLATILE) => Deed::Volatile { mode, site },
            (_, Site::Buffer { object, offset, size }) if qualifiers.contains(Qualifiers::COHERENT) => {
                // Storing an undefined value promises nothing.
                if world.byte(object as usize, offset as usize).is_some() {
                    self.log(Deed::Coherent { mode, object, offset, size }, step, world);
                }
                return;
            }
            _ => return,
        };
        self.log(deed, step, world);
        if mode != Mode::Write && matches!(site, Site::Buffer { .. }) {
            self.poll(touch.address, world);
        }
    }

    fn site(&self, touch: &Touch, owner: Owner, offset: usize) -> Site {
        let Owner::Object(object) = owner else { return Site::Own };
        let (object, offset) = (object as u32, offset as u32);
        match touch.reach {
            Reach::Bytes(size) => Site::Buffer { object, offset, size: self.word(size) },
            Reach::Texel(coordinate) => {
                let mut position = [0; 3];
                // Where a sample is taken shows in its result.
                let lanes = self.registers[coordinate.span()].iter().filter(|_| !coordinate.shape.scalar.is_float());
                for (whole, lane) in position.iter_mut().zip(lanes) {
                    let Some(lane) = lane else { return Site::Unknown };
                    *whole = *lane as i16;
                }
                Site::Texel { object, position }
            }
        }
    }

    fn qualifiers(&self, touch: &Touch, owner: Owner, offset: usize, world: &World<'_, '_>) -> Qualifiers {
        let found = || match owner {
            Owner::Object(object) => world.watcher.views.get(object).map(|view| view.declared),
            Owner::Variable(variable) => world.program.variables.get(variable).map(|variable| variable.declared),
        };
        let Declared { qualifiers, ty } = touch.variable.or_else(found).unwrap_or_default();
        let of_members = match (ty, touch.reach) {
            (Some(ty), Reach::Bytes(size)) => {
                world.watcher.types.qualifiers_at(ty, offset as u64..offset as u64 + u64::from(self.word(size)))
            }
            _ => Qualifiers::empty(),
        };
        touch.qualifiers | qualifiers | of_members
    }

    pub(super) fn log(&mut self, deed: Deed, step: usize, world: &mut World<'_, '_>) {
        if let Some(log) = world.watcher.record.log_mut(self.history.global, 1) {
            log.events.push(Event { deed, instruction: world.program.origins[step] });
        }
        if !deed.acquires() {
            return;
        }
        self.history.acquires += 1;
        let is_due = |it: &Intrusion| (it.invocation, it.acquire) == (self.history.global, self.history.acquires);
        if let Some(Intrusion { object, offset, flip, .. }) = world.watcher.intrusion.filter(is_due)
            && let Some(byte) = world.byte(object, offset)
        {
            world.objects[object].bytes.write(offset, Scalar::I8, Some(byte ^ u64::from(flip)));
        }
    }

    /// Ends a wait for another shader, by writing 0, 1, 2 and so on where the invocation is looking.
    fn poll(&mut self, address: Slot, world: &mut World<'_, '_>) {
        let (address, history) = (self.get(address), &mut self.history);
        let Some(place) = world.locate(&mut self.locals, address, 4) else { return };
        let polled = (address, place.bytes.read(place.at, Scalar::I32));
        history.polls = if polled == history.polled { history.polls + 1 } else { 0 };
        history.polled = polled;
        if let Some(answer) = history.polls.checked_sub(PATIENCE) {
            place.bytes.write(place.at, Scalar::I32, Some(answer));
            history.polled.1 = Some(answer);
        }
    }
}

impl World<'_, '_> {
    #[cold]
    fn note_breach(&mut self, kind: FaultKind, step: usize, subject: Option<usize>) {
        let fault = self.fault(kind, step);
        self.watcher.record.note_breach(fault, subject);
    }

    fn byte(&self, object: usize, offset: usize) -> Lane {
        let bytes = &self.objects.get(object)?.bytes;
        if offset < bytes.len() { bytes.read(offset, Scalar::I8) } else { None }
    }
}
