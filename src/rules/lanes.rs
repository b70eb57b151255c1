//! Where each lane of a vector comes from, and the one instruction that gathers given lanes.

use smallvec::SmallVec;

use super::prelude::*;
use crate::analysis::Portability;
use crate::ir::{Edit, Flags, Module};

/// How many instructions one lane is followed through.
const MAX_STEPS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Scalar(Id),
    Lane(Id, u32),
    Undefined,
}

/// Where the construct, insert or shuffle `vector` gets a lane.
#[inline]
pub fn step(m: &Module, vector: Id, mut lane: u32) -> Option<Origin> {
    let width = |id| (m.op(m.ty(id)) == Op::TypeVector).then(|| m.element_count(m.ty(id)));
    ensure(!m.has(vector, Flags::OPAQUE) && m.allows(vector, Edit::Replace))?;
    match m.op(vector) {
        Op::Undef => Some(Origin::Undefined),
        Op::CompositeInsert if m.insert_index(vector) == lane => Some(Origin::Scalar(m.inserted_value(vector))),
        Op::CompositeInsert => Some(Origin::Lane(m.inserted_into(vector), lane)),
        Op::VectorShuffle => {
            let (first, second, pick) = (m.left(vector), m.right(vector), m.lit(vector, 2 + lane as usize));
            Some(match pick.checked_sub(width(first)?) {
                None => Origin::Lane(first, pick),
                Some(pick) if pick < width(second)? => Origin::Lane(second, pick),
                Some(_) => Origin::Undefined,
            })
        }
        Op::CompositeConstruct => m.args(vector).find_map(|part| {
            let found = match width(part) {
                Some(width) => (lane < width).then_some(Origin::Lane(part, lane)),
                None => (lane == 0 && m.scalar(m.ty(part)).is_some()).then_some(Origin::Scalar(part)),
            };
            lane = lane.wrapping_sub(width(part).unwrap_or(1));
            found
        }),
        _ => None,
    }
}

/// All the ways in which one lane's value is at hand. An undefined lane has none.
#[derive(Clone, Copy, Default)]
pub struct Source {
    /// The furthest vector back that holds it, and where.
    pub vector: Id,
    pub lane: u32,
    /// A scalar that is it.
    pub scalar: Id,
    pub bits: Option<u64>,
}

pub type Sources = SmallVec<[Source; 4]>;

impl Source {
    pub fn is_undefined(&self) -> bool {
        self.vector.is_none() && self.scalar.is_none() && self.bits.is_none()
    }

    pub fn trace(m: &Module, mut origin: Origin) -> Self {
        let mut source = Self::default();
        for _ in 0..MAX_STEPS {
            origin = match origin {
                Origin::Undefined => return Self::default(),
                Origin::Scalar(scalar) if m.is_undef(scalar) => Origin::Undefined,
                Origin::Scalar(scalar) => {
                    source = Self { scalar, bits: m.constant_bits(scalar), ..Self::default() };
                    let vector = m.extracted_from(scalar);
                    let is_lane = m.op(scalar) == Op::CompositeExtract
                        && !m.has(scalar, Flags::OPAQUE)
                        && m.allows(scalar, Edit::Replace);
                    let lane = m.extract_index(scalar);
                    if !is_lane || m.shape(m.ty(vector)).is_none_or(|shape| lane >= shape.lanes) {
                        break;
                    }
                    Origin::Lane(vector, lane)
                }
                Origin::Lane(vector, lane) => {
                    (source.vector, source.lane) = (vector, lane);
                    let Some(next) = step(m, vector, lane) else {
                        if m.is_constant(vector) {
                            source.bits = m.constant_lanes(vector).and_then(|lanes| lanes.get(lane as usize).copied());
                        }
                        break;
                    };
                    next
                }
            };
        }
        source
    }
}

/// The sources of the lanes of a construct, an insert or a shuffle.
pub fn sources(m: &Module, vector: Id) -> Option<Sources> {
    let lanes = m.shape(m.ty(vector))?.lanes;
    (0..lanes).map(|lane| Some(Source::trace(m, step(m, vector, lane)?))).collect()
}

/// The vector that has just these lanes.
pub fn whole_vector(m: &Module, sources: &[Source]) -> Option<Id> {
    let vector = sources.iter().find(|source| !source.is_undefined())?.vector;
    ensure(m.shape(m.ty(vector))?.lanes as usize == sources.len() && sources.len() > 1)?;
    let is_in_place =
        |(lane, source): (u32, &Source)| source.is_undefined() || (source.vector, source.lane) == (vector, lane);
    (0..).zip(sources).all(is_in_place).then_some(vector)
}

/// The one or two vectors that a shuffle would take these lanes from. None stands for a vector of the constants.
pub fn shuffled_vectors(sources: &[Source]) -> Option<Ids> {
    let mut vectors = Ids::new();
    for source in sources.iter().filter(|source| !source.is_undefined()) {
        let vector = if source.bits.is_some() { Id::NONE } else { source.vector.some()? };
        if !vectors.contains(&vector) {
            vectors.push(vector);
        }
    }
    if vectors.first()?.is_none() {
        vectors.reverse();
    }
    (vectors.len() <= 2 && !vectors.first()?.is_none()).then_some(vectors)
}

/// The lanes of a constant that agrees with every constant among `sources`.
pub fn constant_lanes(sources: &[Source]) -> crate::ir::Lanes {
    let filler = sources.iter().find_map(|source| source.bits).unwrap_or(0);
    sources.iter().map(|source| source.bits.unwrap_or(filler)).collect()
}

/// The operands of a shuffle of type `ty` that gathers these lanes.
pub fn shuffle_operands(m: &mut Module, ty: Id, sources: &[Source]) -> Option<Operands> {
    let vectors = shuffled_vectors(sources)?;
    let (first, last) = (vectors[0], vectors[vectors.len() - 1]);
    let width = m.shape(m.ty(first))?.lanes;
    let second = last.some().unwrap_or_else(|| m.constant(ty, &constant_lanes(sources)));
    let picks = (0..).zip(sources).map(|(lane, source)| match source {
        Source { bits: Some(_), .. } => width + lane,
        _ if source.is_undefined() => lane.min(width - 1),
        _ if source.vector == first => source.lane,
        _ => width + source.lane,
    });
    Some([first.into(), second.into()].into_iter().chain(picks.map(Operand::Lit)).collect())
}

/// The constituents of a construct that gathers these lanes from whole vectors, scalars and constants.
pub fn constituents(m: &mut Module, scalar_type: Id, sources: &[Source]) -> Option<Ids> {
    let (mut parts, mut rest) = (SmallVec::<[Result<Id, Option<u64>>; 4]>::new(), sources);
    while let Some(source) = rest.first() {
        let width = m.shape(m.ty(source.vector)).map_or(0, |shape| shape.lanes as usize);
        let whole = rest
            .get(..width)
            .filter(|_| source.bits.is_none() && width < sources.len() && Portability::allows_vector_constituents(m))
            .and_then(|run| whole_vector(m, run));
        rest = &rest[if whole.is_some() { width } else { 1 }..];
        parts.push(match whole.or(source.scalar.some()) {
            Some(value) => Ok(value),
            None if source.bits.is_some() || source.is_undefined() => Err(source.bits),
            None => return None,
        });
    }
    let mut make = |bits: Option<u64>| match bits {
        Some(bits) => m.constant(scalar_type, &[bits]),
        None => m.undef(scalar_type),
    };
    Some(parts.into_iter().map(|part| part.unwrap_or_else(&mut make)).collect())
}
