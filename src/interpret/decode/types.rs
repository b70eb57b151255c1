//! Types, each with its place in registers (a run of lanes) and its layout in memory.

use rustc_hash::FxHashMap;

use super::annotations::{Annotations, Target};
use crate::binary::Instruction;
use crate::eval::Scalar;
use crate::grammar::{AccessQualifier, Decoration, Dim, FPEncoding, Op, OperandKind, StorageClass};
use crate::interpret::memory::AddressSpace;
use crate::interpret::program::Qualifiers;

/// Deeper types are refused, which bounds every recursion over a type.
const MAX_DEPTH: u8 = 64;
/// How many descriptors an array of no stated length gets.
const RUNTIME_DESCRIPTORS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

#[derive(Clone)]
pub struct Type {
    pub kind: Kind,
    pub lanes: u32,
    /// In bytes, with a runtime array counted as empty.
    pub size: u64,
    /// The stride of the runtime array that ends the type, or zero.
    pub tail_stride: u64,
    /// Whether its strides or offsets put parts on top of each other, so that its size does not bound them.
    pub overlaps: bool,
    /// All that its members have, at any depth.
    pub qualifiers: Qualifiers,
    /// The size without the padding at its end.
    pub(super) reach: u64,
    align: u64,
    depth: u8,
}

#[derive(Clone)]
pub enum Kind {
    Void,
    Number {
        scalar: Scalar,
        signed: bool,
    },
    Pointer(Pointer),
    /// One lane, the address of the image's object.
    Image(ImageType),
    Sampler,
    /// Two lanes: an image and a sampler.
    SampledImage(ImageType),
    AccelerationStructure,
    /// Two lanes, which digest what has been done with it.
    RayQuery,
    /// A runtime array has a count of zero.
    Sequence {
        form: Form,
        element: TypeId,
        count: u32,
        stride: u64,
    },
    Struct {
        members: Vec<Member>,
        is_block: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Vector,
    Matrix,
    Array,
    /// An array whose elements are separate objects.
    Descriptors,
    /// A cooperative matrix, whose elements are its numbers.
    Cooperative {
        rows: u8,
    },
}

#[derive(Clone, Copy)]
pub struct Pointer {
    pub storage: StorageClass,
    /// `None` for an untyped pointer.
    pub pointee: Option<TypeId>,
    pub stride: Option<u32>,
    /// What is generated for the pointer to point at, when it is an input.
    pub buffer: Option<TypeId>,
}

#[derive(Clone)]
pub struct Member {
    pub ty: TypeId,
    pub offset: u64,
    pub first_lane: u32,
    pub name: String,
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ImageType {
    pub dim: Dim,
    pub arrayed: bool,
    pub writable: bool,
    /// How many channels the format stores.
    pub channels: u8,
    /// A runtime array of texels, each four 32-bit numbers.
    pub texels: TypeId,
}

/// A number, a pointer or a handle within a type's layout.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub offset: usize,
    pub scalar: Scalar,
    pub ty: TypeId,
}

pub struct Types {
    list: Vec<Type>,
    by_id: FxHashMap<u32, TypeId>,
    /// Pointers, with the ids of their pointees.
    unresolved: Vec<(TypeId, u32)>,
    pub addresses: AddressSpace,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, ty: TypeId) -> &Type {
        &self.list[ty.0 as usize]
    }
}

impl Type {
    /// A type with no parts or padding.
    fn plain(kind: Kind, lanes: u32, size: u64, align: u64) -> Self {
        let qualifiers = Qualifiers::empty();
        Self { kind, lanes, size, tail_stride: 0, overlaps: false, qualifiers, reach: size, align, depth: 0 }
    }
}

impl Types {
    pub const BOOL: TypeId = TypeId(0);
    const BYTE: TypeId = TypeId(1);
    pub const WORD: TypeId = TypeId(2);

    pub fn new(addresses: AddressSpace) -> Self {
        let mut types = Self { list: Vec::new(), by_id: FxHashMap::default(), unresolved: Vec::new(), addresses };
        types.number(Scalar::Bool, false);
        types.number(Scalar::I8, false);
        types.number(Scalar::I32, false);
        types
    }

    /// `None` for a type that the interpreter lacks.
    pub fn of(&self, id: u32) -> Option<TypeId> {
        self.by_id.get(&id).copied()
    }

    /// `number` gives the value of a constant.
    pub fn declare(
        &mut self,
        declaration: Instruction<'_>,
        number: &dyn Fn(u32) -> Option<u64>,
        notes: &Annotations<'_>,
    ) -> Option<()> {
        let (id, arg) = (declaration.result_id(), |index| declaration.arg(index));
        let stride = notes.get(id, Decoration::ArrayStride);
        let ty = match declaration.op() {
            Op::TypeVoid => self.opaque(Kind::Void, 0),
            Op::TypeBool => Self::BOOL,
            Op::TypeInt => self.number(Scalar::int(arg(0))?, arg(1) != 0),
            Op::TypeFloat => {
                self.number(Scalar::float(arg(0), declaration.args().get(1).map(|&e| FPEncoding(e)))?, true)
            }
            Op::TypeVector => self.sequence(Form::Vector, self.of(arg(0))?, arg(1), None),
            Op::TypeMatrix => self.sequence(Form::Matrix, self.of(arg(0))?, arg(1), None),
            Op::TypeArray => {
                let count = u32::try_from(number(arg(1))?).ok().filter(|&count| count as i32 > 0)?;
                self.sequence(Form::Array, self.of(arg(0))?, count, stride.map(u64::from))
            }
            Op::TypeRuntimeArray => self.sequence(Form::Array, self.of(arg(0))?, 0, stride.map(u64::from)),
            Op::TypeStruct => self.structure(declaration, notes)?,
            Op::TypePointer | Op::TypeUntypedPointerKHR if self.of(id).is_none() => {
                let pointer = Pointer { storage: StorageClass(arg(0)), pointee: None, stride, buffer: None };
                let ty = self.opaque(Kind::Pointer(pointer), 1);
                self.unresolved.push((ty, arg(1)));
                ty
            }
            Op::TypeImage => self.image(declaration)?,
            Op::TypeAccelerationStructureKHR => self.opaque(Kind::AccelerationStructure, 1),
            Op::TypeRayQueryKHR => self.opaque(Kind::RayQuery, 2),
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => {
                let side = |index| u8::try_from(number(arg(index))?).ok().filter(|&side| side > 0);
                let (rows, columns) = (side(2)?, side(3)?);
                self.sequence(Form::Cooperative { rows }, self.of(arg(0))?, u32::from(rows) * u32::from(columns), None)
            }
            Op::TypeSampler => self.opaque(Kind::Sampler, 1),
            Op::TypeSampledImage => self.opaque(Kind::SampledImage(self.image_type(self.of(arg(0))?)?), 2),
            _ => return None,
        };
        (self[ty].depth <= MAX_DEPTH).then(|| _ = self.by_id.insert(id, ty))
    }

    /// Gives pointers their pointees, as far as those have been declared.
    pub fn resolve_pointers(&mut self, is_kernel: bool) {
        for (ty, id) in std::mem::take(&mut self.unresolved) {
            let Some(mut pointer) = self.pointer(ty) else { continue };
            if id != 0 && self.of(id).is_none() {
                self.unresolved.push((ty, id));
                continue;
            }
            pointer.pointee = self.of(id).map(|pointee| self.stored_in(pointer.storage, pointee));
            let element = pointer.pointee.filter(|&pointee| self[pointee].lanes > 0).unwrap_or(Self::BYTE);
            pointer.buffer = match pointer.pointee {
                Some(pointee) if !is_kernel && pointer.stride.is_none() => Some(pointee),
                _ => Some(self.sequence(Form::Array, element, 0, pointer.stride.map(u64::from))),
            };
            self.list[ty.0 as usize].kind = Kind::Pointer(pointer);
        }
    }

    /// The type, or if this storage makes it an array of descriptors, that.
    pub fn stored_in(&mut self, storage: StorageClass, ty: TypeId) -> TypeId {
        let Kind::Sequence { form: Form::Array, element, count, .. } = self[ty].kind else { return ty };
        let element = self.stored_in(storage, element);
        let is_descriptor = match self[element].kind {
            Kind::Struct { is_block, .. } => is_block,
            Kind::Sequence { form, .. } => form == Form::Descriptors,
            _ => self.is_handle(element),
        };
        let is_bound =
            [StorageClass::UniformConstant, StorageClass::Uniform, StorageClass::StorageBuffer].contains(&storage);
        if !(is_descriptor && is_bound) {
            return ty;
        }
        let stride = self.addresses.object_stride().saturating_mul(self.descriptors(element).1.into());
        self.sequence(Form::Descriptors, element, if count == 0 { RUNTIME_DESCRIPTORS } else { count }, Some(stride))
    }

    /// One descriptor's type, and how many the type holds.
    pub fn descriptors(&self, mut ty: TypeId) -> (TypeId, u32) {
        let mut total = 1u32;
        while let Kind::Sequence { form: Form::Descriptors, element, count, .. } = self[ty].kind {
            (ty, total) = (element, total.saturating_mul(count));
        }
        (ty, total)
    }

    fn push(&mut self, ty: Type) -> TypeId {
        self.list.push(ty);
        TypeId(self.list.len() as u32 - 1)
    }

    fn number(&mut self, scalar: Scalar, signed: bool) -> TypeId {
        let size = scalar.bits().div_ceil(8).into();
        self.push(Type::plain(Kind::Number { scalar, signed }, 1, size, size))
    }

    fn opaque(&mut self, kind: Kind, lanes: u32) -> TypeId {
        let align = u64::from(self.addresses.scalar().bits() / 8);
        self.push(Type::plain(kind, lanes, align * u64::from(lanes), align))
    }

    /// With no stride given, the layout is OpenCL C's.
    fn sequence(&mut self, form: Form, element: TypeId, count: u32, stride: Option<u64>) -> TypeId {
        let Type { lanes, size: element_size, overlaps, qualifiers, reach, align, depth, .. } = self[element];
        let natural_vector = form == Form::Vector && stride.is_none();
        let stride = stride.unwrap_or(element_size).max(1);
        let size = match u64::from(if natural_vector && count == 3 { 4 } else { count }) {
            0 => 0,
            count => stride.saturating_mul(count - 1).saturating_add(stride.max(element_size)),
        };
        self.push(Type {
            kind: Kind::Sequence { form, element, count, stride },
            lanes: lanes.saturating_mul(count),
            size,
            tail_stride: if count == 0 { stride } else { 0 },
            overlaps: overlaps || (form == Form::Array && stride < reach),
            qualifiers,
            reach: count.checked_sub(1).map_or(0, |last| stride.saturating_mul(last.into()).saturating_add(reach)),
            align: if natural_vector { size.max(1) } else { align },
            depth: depth + 1,
        })
    }

    fn structure(&mut self, declaration: Instruction<'_>, notes: &Annotations<'_>) -> Option<TypeId> {
        let id = declaration.result_id();
        let mut whole = Type::plain(Kind::Void, 0, 0, 1);
        let mut members = Vec::<Member>::new();
        for (index, &member) in declaration.args().iter().enumerate() {
            let (target, mut ty) = (Target(id, index as u32), self.of(member)?);
            if let Some(stride) = notes.on(target, Decoration::MatrixStride) {
                ty = self.with_matrix_layout(ty, stride.into(), notes.on(target, Decoration::RowMajor).is_some());
            }
            let member = &self[ty];
            let stated = notes.on(target, Decoration::Offset).map(u64::from);
            let align = if stated.is_some() || notes.has(id, Decoration::CPacked) { 1 } else { member.align };
            let offset = stated.or(whole.size.checked_next_multiple_of(align))?;
            let name = notes.name(target).filter(|name| members.iter().all(|other| other.name != *name));
            let qualifiers = notes.qualifiers(target);
            whole.qualifiers |= qualifiers | member.qualifiers;
            members.push(Member {
                qualifiers,
                ty,
                offset,
                first_lane: whole.lanes,
                name: name.unwrap_or_else(|| index.to_string()),
            });
            let end = offset.saturating_add(member.size);
            whole.overlaps |= member.overlaps || (member.tail_stride != 0 && whole.reach > offset);
            whole.reach = whole.reach.max(offset.saturating_add(member.reach));
            whole.size = if member.tail_stride == 0 { whole.size.max(end) } else { end };
            whole.tail_stride = member.tail_stride;
            whole.lanes = whole.lanes.saturating_add(member.lanes);
            whole.align = whole.align.max(align);
            whole.depth = whole.depth.max(member.depth + 1);
        }
        whole.overlaps |= u64::from(whole.lanes) > whole.reach;
        whole.size = whole.size.checked_next_multiple_of(whole.align)?;
        let is_block = notes.has(id, Decoration::Block) || notes.has(id, Decoration::BufferBlock);
        Some(self.push(Type { kind: Kind::Struct { members, is_block }, ..whole }))
    }

    /// A matrix's layout is stated on the member that holds it, so each such member gets types of its own.
    fn with_matrix_layout(&mut self, ty: TypeId, matrix_stride: u64, row_major: bool) -> TypeId {
        match self[ty].kind {
            Kind::Sequence { form: Form::Array, element, count, stride } => {
                let element = self.with_matrix_layout(element, matrix_stride, row_major);
                self.sequence(Form::Array, element, count, Some(stride))
            }
            Kind::Sequence { form: Form::Matrix, element: column, count: columns, .. } => {
                let Kind::Sequence { element, count: rows, stride, .. } = self[column].kind else { return ty };
                let (down, across) = if row_major { (matrix_stride, stride) } else { (stride, matrix_stride) };
                let column = self.sequence(Form::Vector, element, rows, Some(down));
                self.sequence(Form::Matrix, column, columns, Some(across))
            }
            _ => ty,
        }
    }

    fn image(&mut self, declaration: Instruction<'_>) -> Option<TypeId> {
        let component = match self[self.of(declaration.arg(0))?].kind {
            Kind::Number { scalar, .. } if scalar.bits() == 64 => return None,
            Kind::Number { scalar, signed } if !scalar.is_float() => self.number(Scalar::I32, signed),
            _ => self.number(Scalar::F32, true),
        };
        let texel = self.sequence(Form::Vector, component, 4, None);
        let format = OperandKind::ImageFormat.enumerant(declaration.arg(6))?.name;
        let dim = Dim(declaration.arg(1));
        let kernel_may_write = AccessQualifier(declaration.arg(7)) != AccessQualifier::ReadOnly;
        let image = ImageType {
            dim,
            arrayed: declaration.arg(3) != 0,
            writable: dim != Dim::SubpassData && (declaration.arg(5) == 2 || kernel_may_write),
            channels: match format.matches(['R', 'g', 'G', 'b', 'B', 'a', 'A']).count() {
                0 => 4,
                channels => channels as u8,
            },
            texels: self.sequence(Form::Array, texel, 0, None),
        };
        Some(self.opaque(Kind::Image(image), 1))
    }
}
