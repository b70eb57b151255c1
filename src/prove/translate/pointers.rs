//! Access chains, loads and stores.

use std::rc::Rc;

use super::integers::exceeds;
use super::memory::{Address, Read, Region, Write, size_of};
use super::values::{Lane, Number, Target, merge};
use super::walker::{Lapse, Walker};
use crate::binary::Instruction;
use crate::grammar::{ImageOperands, MemoryAccess, Op, OperandKind};
use crate::interpret::decode::{Form, Kind, Leaf, TypeId};
use crate::prove::smt::{FALSE, TRUE, Term};

impl Walker<'_, '_> {
    fn targets(&mut self, id: u32) -> Option<Rc<[Target]>> {
        if let [Lane::Pointer(targets)] = &*self.value(id)?.lanes { Some(targets.clone()) } else { None }
    }

    /// The same address, as a pointer of type `ty`.
    pub fn cast(&mut self, pointer: u32, ty: TypeId) -> Option<Vec<Lane>> {
        let pointee = self.types.pointer(ty)?.pointee?;
        Some(vec![Lane::Pointer(self.targets(pointer)?.iter().map(|target| Target { pointee, ..*target }).collect())])
    }

    pub fn chain(&mut self, op: Op, args: &[u32]) -> Option<Vec<Lane>> {
        let (&base, ids) = args.split_first()?;
        let indices: Vec<Number> = ids.iter().map(|&id| self.number(id)).collect::<Option<_>>()?;
        let has_element = matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain);
        let (element, indices) = indices.split_at_checked(has_element.into())?;
        let stated_stride = self.types.pointer(self.type_of(base)?)?.stride.map(u64::from);
        let mut targets = self.targets(base)?.to_vec();
        for target in &mut targets {
            if let [element] = *element {
                *target = self.stepped(*target, element, stated_stride.unwrap_or(self.types[target.pointee].size));
            }
            *target = indices.iter().try_fold(*target, |outer, &index| self.part(outer, index))?;
        }
        Some(vec![Lane::Pointer(targets.into())])
    }

    fn stepped(&self, target: Target, index: Number, stride: u64) -> Target {
        let offset = target.offset.plus(self.t, Address::scaled(self.t, index.term, stride));
        Target { when: self.t.unless(target.when, index.undefined), offset, ..target }
    }

    fn part(&self, target: Target, index: Number) -> Option<Target> {
        let t = self.t;
        match self.types[target.pointee].kind {
            Kind::Sequence { form: Form::Descriptors, .. } => None,
            Kind::Sequence { element, count, stride, .. } => {
                let greatest = u64::MAX >> (65 - t.width(index.term));
                let is_astray = match count {
                    // C lets an index run on into the next row of an array of arrays.
                    _ if self.subject.globals.is_kernel => FALSE,
                    0 => exceeds(t, index.term, greatest.min(u32::MAX.into())),
                    _ => exceeds(t, index.term, greatest.min(u64::from(count) - 1)),
                };
                let inner = self.stepped(target, index, stride);
                Some(Target { when: t.unless(inner.when, is_astray), pointee: element, ..inner })
            }
            _ => {
                let part = self.types.part(target.pointee, t.value(index.term)?)?;
                Some(Target { offset: target.offset.advanced(part.offset), pointee: part.ty, ..target })
            }
        }
    }

    /// Where the pointer leads to this target, and all these lanes lie within its object.
    fn reaches(&self, target: &Target, leaves: &[Leaf]) -> Term {
        let (t, object) = (self.t, target.object);
        let extent = leaves.iter().map(|leaf| leaf.offset as u64 + size_of(leaf.scalar)).max().unwrap_or(0);
        let is_within = match (target.offset.constant(), object.size) {
            (Some(start), _) if start.saturating_add(extent) <= object.least_size => TRUE,
            (_, None) => match object.least_size.checked_sub(extent) {
                Some(last_start) => t.not(exceeds(t, target.offset.term(t), last_start)),
                None => FALSE,
            },
            (_, Some(size)) => {
                let from_first_byte = |place: Term| object.lead.map_or(place, |lead| t.apply("bvadd", &[place, lead]));
                let [start, end] = [0, extent].map(|bytes| from_first_byte(target.offset.advanced(bytes).term(t)));
                t.all([start, end].map(|place| t.test("bvule", place, from_first_byte(size))))
            }
        };
        t.and(target.when, is_within)
    }

    pub fn refuse_volatile(&mut self, instruction: Instruction<'_>) -> Option<()> {
        let is_volatile = instruction.args().iter().zip(instruction.arg_kinds()).any(|(mask, &kind)| match kind {
            OperandKind::MemoryAccess => mask & MemoryAccess::Volatile.0 != 0,
            OperandKind::ImageOperands => mask & ImageOperands::VolatileTexel.0 != 0,
            _ => false,
        });
        if is_volatile { self.refuse("an access is volatile") } else { Some(()) }
    }

    /// What is read out of bounds is undefined.
    pub fn load(&mut self, pointer: u32) -> Option<Vec<Lane>> {
        let (t, mut alternatives) = (self.t, Vec::new());
        for target in self.targets(pointer)?.iter() {
            let leaves = self.leaves(target.pointee)?;
            let lanes = leaves.iter().map(|leaf| self.read(target, leaf)).collect::<Option<_>>()?;
            alternatives.push((self.reaches(target, &leaves), lanes));
        }
        self.lapse(Lapse::StrayRead, t.not(t.any(alternatives.iter().map(|(reaches, _)| *reaches))));
        let declared = self.types.pointer(self.type_of(pointer)?)?.pointee?;
        alternatives.push((TRUE, self.undefined(declared)?.into()));
        Some(merge(t, &alternatives)?.to_vec())
    }

    pub fn read(&mut self, target: &Target, leaf: &Leaf) -> Option<Lane> {
        self.stay_in_budget()?;
        let (t, region, null) = (self.t, target.object.region, self.null(leaf));
        let address = target.object.base.plus(t, target.offset).advanced(leaf.offset as u64);
        let read = Read { when: self.guard, region, address, scalar: leaf.scalar };
        let lane = self.memory.read(self.floats, read, || match region {
            Region::Own(_) => Some(null.spoilt(t, TRUE)),
            Region::Outside(_) => Some(Lane::Number(Number::defined(self.outside.input(region, address, leaf.scalar)))),
        })?;
        if lane.number().is_some() != null.number().is_some() {
            return self.refuse("a pointer is read as a number, or from a buffer");
        }
        Some(lane)
    }

    pub fn store(&mut self, pointer: u32, lanes: &[Lane]) -> Option<()> {
        let (t, mut is_stray) = (self.t, TRUE);
        for target in self.targets(pointer)?.iter() {
            let leaves = self.leaves(target.pointee)?;
            is_stray = t.unless(is_stray, self.reaches(target, &leaves));
            let mut when = t.and(self.guard, target.when);
            if let Region::Outside(_) = target.object.region {
                lanes.iter().all(|lane| lane.number().is_some()).then_some(())?;
                // A helper invocation's writes to the outside have no effect.
                when = t.unless(when, self.demoted);
            }
            self.write(Target { when, ..*target }, &leaves, lanes);
        }
        self.fault(is_stray);
        Some(())
    }

    pub fn write(&mut self, target: Target, leaves: &[Leaf], lanes: &[Lane]) {
        let start = target.object.base.plus(self.t, target.offset);
        let writes = leaves.iter().zip(lanes).map(|(leaf, lane)| Write {
            when: target.when,
            address: start.advanced(leaf.offset as u64),
            scalar: leaf.scalar,
            lane: lane.clone(),
        });
        self.memory.writes.entry(target.object.region).or_default().extend(writes);
    }

    pub fn array_length(&mut self, block: u32, member: u32, ty: TypeId) -> Option<Vec<Lane>> {
        let t = self.t;
        let [target] = *self.targets(block)? else { return None };
        let array = self.types.part(target.pointee, member.into())?;
        let (size, start) = (target.object.size?, target.offset.advanced(array.offset).term(t));
        let room = t.choose(t.test("bvult", size, start), t.bits(64, 0), t.apply("bvsub", &[size, start]));
        let length = t.apply("bvudiv", &[room, t.bits(64, self.types[array.ty].tail_stride)]);
        let term = t.resize(length, self.types.scalar(ty)?.bits(), false);
        Some(vec![Lane::Number(Number { term, undefined: t.not(target.when) })])
    }
}
