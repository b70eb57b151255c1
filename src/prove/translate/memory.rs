//! Memory, as the list of writes to each region. A read is the latest write that ran and hit the same place.

use std::collections::BTreeMap;

use super::floats::Floats;
use super::values::{Lane, Number};
use crate::eval::Scalar;
use crate::prove::smt::{FALSE, TRUE, Term, Terms};

/// Memory that no other region overlaps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Region {
    /// One of the invocation's own variables.
    Own(usize),
    /// Something that both modules are given, and number alike.
    Outside(usize),
}

/// A count of bytes, in 64 bits. Its constant part is kept apart, so that most pairs compare without the solver.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address {
    variable: Option<Term>,
    /// The variable part is a multiple of two to this power.
    zero_bits: u32,
    constant: u64,
}

/// How two accesses lie to each other.
pub enum Overlap {
    /// They are the same bytes where this holds, and otherwise have none in common.
    Whole(Term),
    /// They may share some bytes only.
    Partial,
}

pub fn size_of(scalar: Scalar) -> u64 {
    scalar.bits().div_ceil(8).into()
}

impl Address {
    pub const ZERO: Self = Self::at(0);

    pub const fn at(constant: u64) -> Self {
        Self { variable: None, zero_bits: u64::BITS, constant }
    }

    /// `index * stride`, with the index read as signed.
    pub fn scaled(t: &Terms, index: Term, stride: u64) -> Self {
        let spare = 64 - t.width(index);
        match t.value(index) {
            Some(bits) => Self::at((((bits << spare) as i64 >> spare) as u64).wrapping_mul(stride)),
            None => {
                let product = t.apply("bvmul", &[t.resize(index, 64, true), t.bits(64, stride)]);
                Self { variable: Some(product), zero_bits: stride.trailing_zeros(), constant: 0 }
            }
        }
    }

    pub fn plus(self, t: &Terms, other: Self) -> Self {
        Self {
            variable: self.variable.into_iter().chain(other.variable).reduce(|a, b| t.apply("bvadd", &[a, b])),
            zero_bits: self.zero_bits.min(other.zero_bits),
            constant: self.constant.wrapping_add(other.constant),
        }
    }

    pub fn advanced(self, bytes: u64) -> Self {
        Self { constant: self.constant.wrapping_add(bytes), ..self }
    }

    pub fn constant(self) -> Option<u64> {
        self.variable.is_none().then_some(self.constant)
    }

    pub fn term(self, t: &Terms) -> Term {
        match (self.variable, self.constant) {
            (None, constant) => t.bits(64, constant),
            (Some(variable), 0) => variable,
            (Some(variable), constant) => t.apply("bvadd", &[variable, t.bits(64, constant)]),
        }
    }

    pub fn equals(self, t: &Terms, other: Self) -> Term {
        let low_bits = !u64::MAX.checked_shl(self.zero_bits.min(other.zero_bits)).unwrap_or(0);
        match () {
            _ if self.variable == other.variable => t.truth(self.constant == other.constant),
            _ if (self.constant ^ other.constant) & low_bits != 0 => FALSE,
            _ => t.equal(self.term(t), other.term(t)),
        }
    }

    pub fn is_multiple_of(self, size: u64) -> bool {
        self.zero_bits.min(self.constant.trailing_zeros()) >= size.trailing_zeros()
    }

    pub fn overlap(self, t: &Terms, size: u64, other: Self, other_size: u64) -> Overlap {
        t.charge(1);
        let gap = other.constant.wrapping_sub(self.constant);
        let is_in_step = self.variable == other.variable;
        if is_in_step && gap >= size && gap.wrapping_neg() >= other_size {
            Overlap::Whole(FALSE)
        } else if size == other_size && (self == other || self.is_multiple_of(size) && other.is_multiple_of(size)) {
            Overlap::Whole(self.equals(t, other))
        } else {
            Overlap::Partial
        }
    }
}

#[derive(Clone)]
pub struct Write {
    /// Where it happens.
    pub when: Term,
    pub address: Address,
    pub scalar: Scalar,
    pub lane: Lane,
}

#[derive(Default)]
pub struct Memory {
    pub writes: BTreeMap<Region, Vec<Write>>,
}

/// One lane to be read.
#[derive(Clone, Copy)]
pub struct Read {
    /// The result matters only where this holds.
    pub when: Term,
    pub region: Region,
    pub address: Address,
    pub scalar: Scalar,
}

impl Memory {
    pub fn writes_to(&self, region: Region) -> &[Write] {
        self.writes.get(&region).map_or(&[], Vec::as_slice)
    }

    /// `initial` gives what the place held before any write.
    pub fn read(&self, floats: Floats<'_>, read: Read, initial: impl FnOnce() -> Option<Lane>) -> Option<Lane> {
        let t = floats.terms;
        let (mut candidates, mut certain) = (Vec::new(), None);
        for write in self.writes_to(read.region).iter().rev() {
            match read.address.overlap(t, size_of(read.scalar), write.address, size_of(write.scalar)) {
                Overlap::Partial => return self.read_bytes(floats, read, initial()?.number()?).map(Lane::Number),
                Overlap::Whole(FALSE) => {}
                Overlap::Whole(TRUE) if t.implies(read.when, write.when) => {
                    certain = Some(write.viewed_as(floats, read.scalar));
                    break;
                }
                Overlap::Whole(hits) => candidates.push((t.and(write.when, hits), write)),
            }
        }
        candidates.into_iter().rev().try_fold(certain.or_else(initial)?, |older, (hits, write)| {
            Lane::choose(t, hits, &write.viewed_as(floats, read.scalar), &older)
        })
    }

    fn read_bytes(&self, floats: Floats<'_>, read: Read, initial: Number) -> Option<Number> {
        let t = floats.terms;
        let byte_of = |scalar: Scalar, number: Number, at: u64| Number {
            term: t.extract(floats.to_bits(scalar, number.term), 8 * at as u32, 8),
            ..number
        };
        let mut bytes: Vec<Number> = (0..size_of(read.scalar)).map(|at| byte_of(read.scalar, initial, at)).collect();
        for write in self.writes_to(read.region) {
            for (byte, at) in bytes.iter_mut().zip(0..) {
                for from in 0..size_of(write.scalar) {
                    t.charge(1);
                    let hits = t.and(write.when, read.address.advanced(at).equals(t, write.address.advanced(from)));
                    if hits != FALSE {
                        *byte = Number::choose(t, hits, byte_of(write.scalar, write.lane.number()?, from), *byte);
                    }
                }
            }
        }
        let term = floats.with_bits(read.scalar, t.join(bytes.iter().map(|byte| byte.term))?);
        Some(Number { term, undefined: t.any(bytes.iter().map(|byte| byte.undefined)) })
    }

    /// Whether some write reaches this byte.
    pub fn is_written(&self, t: &Terms, region: Region, address: Address) -> Term {
        let reaches = |write: &Write| {
            t.charge(size_of(write.scalar));
            t.and(write.when, t.any((0..size_of(write.scalar)).map(|at| write.address.advanced(at).equals(t, address))))
        };
        t.any(self.writes_to(region).iter().map(reaches))
    }
}

impl Write {
    fn viewed_as(&self, floats: Floats<'_>, scalar: Scalar) -> Lane {
        match self.lane {
            Lane::Number(number) if scalar != self.scalar => Lane::Number(Number {
                term: floats.with_bits(scalar, floats.to_bits(self.scalar, number.term)),
                ..number
            }),
            _ => self.lane.clone(),
        }
    }
}
