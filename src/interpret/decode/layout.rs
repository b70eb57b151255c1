//! Questions about types.

use std::ops::Range;

use super::types::{Form, ImageType, Kind, Leaf, Pointer, TypeId, Types};
use crate::eval::{Scalar, Shape};
use crate::grammar::Dim;
use crate::interpret::program::{Declared, Qualifiers};

/// A member or an element of a composite.
pub struct Part {
    pub ty: TypeId,
    pub offset: u64,
    pub first_lane: u32,
}

impl Types {
    pub fn pointer(&self, ty: TypeId) -> Option<Pointer> {
        if let Kind::Pointer(pointer) = self[ty].kind { Some(pointer) } else { None }
    }

    pub fn image_type(&self, ty: TypeId) -> Option<ImageType> {
        if let Kind::Image(image) | Kind::SampledImage(image) = self[ty].kind { Some(image) } else { None }
    }

    pub fn is_handle(&self, ty: TypeId) -> bool {
        matches!(self[ty].kind, Kind::Image(_) | Kind::Sampler | Kind::SampledImage(_) | Kind::AccelerationStructure)
    }

    /// For a number, or a sequence of them.
    pub fn is_signed(&self, ty: TypeId) -> bool {
        let number = self.part(ty, 0).map_or(ty, |part| part.ty);
        matches!(self[number].kind, Kind::Number { signed: true, .. })
    }

    /// All that any part of a variable has.
    pub fn possible_qualifiers(&self, declared: Declared) -> Qualifiers {
        declared.qualifiers | declared.ty.map_or(Qualifiers::empty(), |ty| self[ty].qualifiers)
    }

    /// Those of the members that these bytes lie in.
    pub fn qualifiers_at(&self, ty: TypeId, bytes: Range<u64>) -> Qualifiers {
        let from = |start: u64| bytes.start.saturating_sub(start)..bytes.end - start;
        match &self[ty].kind {
            _ if self[ty].qualifiers.is_empty() || bytes.is_empty() => Qualifiers::empty(),
            &Kind::Sequence { element, stride, .. } if bytes.start / stride == (bytes.end - 1) / stride => {
                self.qualifiers_at(element, from(bytes.start / stride * stride))
            }
            Kind::Struct { members, .. } => members
                .iter()
                .filter(|it| it.offset < bytes.end)
                .filter(|it| self[it.ty].tail_stride != 0 || bytes.start < it.offset.saturating_add(self[it.ty].reach))
                .map(|it| it.qualifiers | self.qualifiers_at(it.ty, from(it.offset)))
                .collect(),
            _ => self[ty].qualifiers,
        }
    }

    /// For a number, a vector or a matrix. A pointer counts as an integer.
    pub fn shape(&self, ty: TypeId) -> Option<Shape> {
        match self[ty].kind {
            Kind::Number { scalar, .. } => Some(Shape::vector(scalar, 1)),
            Kind::Pointer(_) => Some(Shape::vector(self.addresses.scalar(), 1)),
            Kind::Sequence { form: Form::Vector, element, count, .. } => {
                Some(Shape { rows: count.try_into().ok()?, ..self.shape(element)? })
            }
            Kind::Sequence { form: Form::Matrix, element, count, .. } => {
                Some(Shape { columns: count.try_into().ok()?, ..self.shape(element)? })
            }
            Kind::Sequence { form: Form::Cooperative { rows }, element, count, .. } => {
                Some(Shape { rows, columns: (count / u32::from(rows)) as u8, ..self.shape(element)? })
            }
            _ => None,
        }
    }

    pub fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        self.shape(ty).map(|shape| shape.scalar)
    }

    pub fn part(&self, ty: TypeId, index: u64) -> Option<Part> {
        match &self[ty].kind {
            &Kind::Sequence { element, count, stride, .. } if count == 0 || index < count.into() => Some(Part {
                ty: element,
                offset: stride.checked_mul(index)?,
                first_lane: self[element].lanes.saturating_mul(index.try_into().ok()?),
            }),
            Kind::Struct { members, .. } => {
                let member = members.get(usize::try_from(index).ok()?)?;
                Some(Part { ty: member.ty, offset: member.offset, first_lane: member.first_lane })
            }
            _ => None,
        }
    }

    /// The part that literal indices lead to.
    pub fn nested_part(&self, ty: TypeId, indices: &[u32]) -> Option<Part> {
        indices.iter().try_fold(Part { ty, offset: 0, first_lane: 0 }, |outer, &index| {
            let Part { ty, offset, first_lane } = self.part(outer.ty, index.into())?;
            Some(Part {
                ty,
                offset: outer.offset.checked_add(offset)?,
                first_lane: outer.first_lane.checked_add(first_lane)?,
            })
        })
    }

    /// How many parts a composite has when its runtime array has `length` elements.
    pub fn part_count(&self, ty: TypeId, length: usize) -> usize {
        match &self[ty].kind {
            Kind::Sequence { count: 0, .. } => length,
            Kind::Sequence { count, .. } => *count as usize,
            Kind::Struct { members, .. } => members.len(),
            _ => 0,
        }
    }

    /// The length of the runtime array, in an object of this many bytes.
    pub fn tail_length(&self, ty: TypeId, bytes: usize) -> usize {
        (bytes as u64).saturating_sub(self[ty].size).checked_div(self[ty].tail_stride).unwrap_or(0) as usize
    }

    /// The type's lanes in order, each with its offset in memory.
    pub fn leaves(&self, ty: TypeId, length: usize) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.add_leaves(ty, 0, length, &mut leaves);
        leaves
    }

    fn add_leaves(&self, ty: TypeId, offset: usize, length: usize, leaves: &mut Vec<Leaf>) {
        match self[ty].kind {
            Kind::Number { scalar, .. } => leaves.push(Leaf { offset, scalar, ty }),
            _ if self[ty].lanes == 0 && self[ty].tail_stride == 0 => {}
            Kind::Sequence { .. } | Kind::Struct { .. } => {
                for part in (0..self.part_count(ty, length)).filter_map(|index| self.part(ty, index as u64)) {
                    self.add_leaves(part.ty, offset + part.offset as usize, length, leaves);
                }
            }
            _ => {
                let scalar = self.addresses.scalar();
                let step = scalar.bits() as usize / 8;
                leaves.extend((0..self[ty].lanes as usize).map(|lane| Leaf {
                    offset: offset + lane * step,
                    scalar,
                    ty,
                }));
            }
        }
    }

    /// The type in a few words, for a message.
    pub fn describe(&self, ty: TypeId) -> String {
        match &self[ty].kind {
            Kind::Void => "void".into(),
            Kind::Number { scalar: Scalar::Bool, .. } => "bool".into(),
            Kind::Number { scalar: Scalar::BF16, .. } => "bf16".into(),
            Kind::Number { scalar, signed } => {
                let letter = if scalar.is_float() { 'f' } else { ['u', 'i'][usize::from(*signed)] };
                format!("{letter}{}", scalar.bits())
            }
            Kind::Pointer(_) => "pointer".into(),
            Kind::Image(image) | Kind::SampledImage(image) => format!("{} image", image.dim),
            Kind::Sampler => "sampler".into(),
            Kind::AccelerationStructure => "acceleration structure".into(),
            Kind::RayQuery => "ray query".into(),
            Kind::Sequence { element, count: 0, .. } => format!("[{}]", self.describe(*element)),
            Kind::Sequence { element, count, .. } => format!("[{}; {count}]", self.describe(*element)),
            Kind::Struct { members, .. } => {
                format!("{{{}}}", members.iter().map(|member| member.name.as_str()).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl ImageType {
    /// Those of one layer, or of one face of a cube.
    pub fn dimensions(self) -> u8 {
        match self.dim {
            Dim::_1D | Dim::Buffer => 1,
            Dim::_3D => 3,
            _ => 2,
        }
    }
}
