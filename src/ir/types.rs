//! Questions about types, and the interning of types and constants.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::{Flags, Id, Inst, Module, Operand, Operands, Section};
use crate::grammar::{Capability, Op, StorageClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    /// At most 64 bits. Signedness comes from the opcode, so it is not here.
    Int(u32),
    /// IEEE 754, of 16, 32 or 64 bits.
    Float(u32),
    BFloat,
}

impl Scalar {
    pub fn width(self) -> u32 {
        match self {
            Scalar::Bool => 1,
            Scalar::Int(width) | Scalar::Float(width) => width,
            Scalar::BFloat => 16,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::Float(_) | Scalar::BFloat)
    }

    /// A value with all of the scalar's bits set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }
}

/// A scalar, which has one lane, or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorShape {
    pub scalar: Scalar,
    pub scalar_type: Id,
    pub lanes: u32,
}

/// The longest vector that has a [`VectorShape`].
const MAX_LANES: u32 = 16;
/// How many types a question about a type's contents looks at before it assumes the worst.
const TYPE_SEARCH_BUDGET: usize = 256;

#[inline]
pub(super) fn has_shape(op: Op) -> bool {
    matches!(op, Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector)
}

fn hash_definition(op: Op, ty: Id, operands: &[Operand]) -> u64 {
    let mut hasher = FxHasher::default();
    (op, ty).hash(&mut hasher);
    for operand in operands {
        let (Operand::Id(Id(word)) | Operand::MaybeId(Id(word)) | Operand::Lit(word)) = *operand;
        hasher.write_u32(word);
    }
    hasher.finish()
}

fn hash_stored(insts: &[Inst], pool: &[Operand], id: Id) -> u64 {
    let inst = &insts[id.index()];
    hash_definition(inst.op, inst.ty, &pool[inst.start as usize..][..inst.len as usize])
}

impl Module {
    /// The one undecorated type, constant or `OpUndef` with this definition.
    pub fn intern(&mut self, op: Op, ty: Id, operands: &[Operand]) -> Id {
        let hash = hash_definition(op, ty, operands);
        let is_same = |&id: &Id| {
            self.op(id) == op
                && self.ty(id) == ty
                && !self.has(id, Flags::DEAD | Flags::DECORATED)
                && self.raw_operands(id) == operands
        };
        if let Some(&id) = self.interned.find(hash, is_same) {
            return id;
        }
        let id = self.add_to_section(Section::Globals, op, ty, operands);
        self.record_shape(id);
        self.interned.insert_unique(hash, id, |&id| hash_stored(&self.insts, &self.pool, id));
        id
    }

    pub fn forget_interned(&mut self) {
        self.interned.clear();
    }

    /// Enters an existing global in the table. Returns the equal one that is there already, or `id`.
    pub fn intern_existing(&mut self, id: Id) -> Id {
        self.shorten_args(id, |_| {});
        let hash = hash_stored(&self.insts, &self.pool, id);
        let is_same = |&other: &Id| {
            !self.is_dead(other)
                && (self.op(other), self.ty(other)) == (self.op(id), self.ty(id))
                && self.raw_operands(other) == self.raw_operands(id)
                && self.same_decorations(other, id)
        };
        if let Some(&other) = self.interned.find(hash, is_same) {
            return other;
        }
        self.interned.insert_unique(hash, id, |&id| hash_stored(&self.insts, &self.pool, id));
        id
    }

    pub fn void_type(&mut self) -> Id {
        self.intern(Op::TypeVoid, Id::NONE, &[])
    }

    pub fn bool_type(&mut self) -> Id {
        self.intern(Op::TypeBool, Id::NONE, &[])
    }

    pub fn float_type(&mut self, width: u32) -> Id {
        self.intern(Op::TypeFloat, Id::NONE, &[Operand::Lit(width)])
    }

    pub fn uint_type(&mut self, width: u32) -> Id {
        self.intern(Op::TypeInt, Id::NONE, &[Operand::Lit(width), Operand::Lit(0)])
    }

    /// `scalar_type` itself for one lane.
    pub fn vector_type(&mut self, scalar_type: Id, lanes: u32) -> Id {
        if lanes == 1 {
            scalar_type
        } else {
            self.intern(Op::TypeVector, Id::NONE, &[scalar_type.into(), Operand::Lit(lanes)])
        }
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.intern(Op::TypePointer, Id::NONE, &[Operand::Lit(class.0), pointee.into()])
    }

    pub fn function_type(&mut self, result: Id, params: impl IntoIterator<Item = Id>) -> Id {
        let operands: Operands = [result].into_iter().chain(params).map(Operand::Id).collect();
        self.intern(Op::TypeFunction, Id::NONE, &operands)
    }

    #[inline]
    pub fn scalar(&self, ty: Id) -> Option<Scalar> {
        self.shape(ty).filter(|shape| shape.scalar_type == ty).map(|shape| shape.scalar)
    }

    #[inline]
    pub fn shape(&self, ty: Id) -> Option<VectorShape> {
        let inst = self.inst(ty);
        if has_shape(inst.op) { self.shapes[inst.position as usize] } else { None }
    }

    /// Whether `id` takes or gives a scalar or a vector that has no [`VectorShape`]: one of an odd width, or with many lanes.
    #[inline]
    pub fn handles_shapeless_numbers(&self, id: Id) -> bool {
        let is_shapeless = |value| has_shape(self.op(self.ty(value))) && self.shape(self.ty(value)).is_none();
        self.features.has_shapeless_numbers && self.args(id).chain([id]).any(is_shapeless)
    }

    /// Works out the shape of a new type once, since nearly every rule asks for it.
    #[inline]
    pub(super) fn record_shape(&mut self, id: Id) {
        if has_shape(self.op(id)) {
            let shape = self.find_shape(id);
            self.inst_mut(id).position = self.shapes.len() as u32;
            self.shapes.push(shape);
            self.features.has_shapeless_numbers |= shape.is_none();
        }
    }

    fn find_scalar(&self, ty: Id) -> Option<Scalar> {
        let width = self.bit_width(ty);
        match (self.op(ty), self.operand_count(ty)) {
            (Op::TypeBool, _) => Some(Scalar::Bool),
            (Op::TypeInt, _) if matches!(width, 8 | 16 | 32 | 64) => Some(Scalar::Int(width)),
            (Op::TypeFloat, 1) if matches!(width, 16 | 32 | 64) => Some(Scalar::Float(width)),
            (Op::TypeFloat, 2) if (width, self.lit(ty, 1)) == (16, crate::grammar::FPEncoding::BFloat16KHR.0) => {
                Some(Scalar::BFloat)
            }
            _ => None,
        }
    }

    fn find_shape(&self, ty: Id) -> Option<VectorShape> {
        let (scalar_type, lanes) = match *self.raw_operands(ty) {
            [Operand::Id(scalar_type), Operand::Lit(lanes)] if scalar_type < ty => (scalar_type, lanes),
            _ => (ty, 1),
        };
        let scalar = self.find_scalar(scalar_type).filter(|_| (1..=MAX_LANES).contains(&lanes))?;
        Some(VectorShape { scalar, scalar_type, lanes })
    }

    /// The member of `ty` that `index` chooses, if it is a constant that is known to be in range.
    pub fn index_in_range(&self, ty: Id, index: Id) -> Option<u32> {
        self.constant_index(index).filter(|&index| self.member_count(ty).is_some_and(|count| index < count))
    }

    /// How many members a vector, matrix, struct or array has, unless a specialization constant decides.
    pub fn member_count(&self, ty: Id) -> Option<u32> {
        match self.op(ty) {
            Op::TypeVector | Op::TypeMatrix => Some(self.element_count(ty)),
            Op::TypeStruct => Some(self.operand_count(ty) as u32),
            Op::TypeArray => self.constant_index(self.array_length(ty)),
            _ => None,
        }
    }

    /// Whether operand `i` of this `OpCompositeConstruct` is member `i`. A vector's operands may be vectors.
    pub fn lists_members(&self, construct: Id) -> bool {
        self.member_count(self.ty(construct)).is_some_and(|count| count as usize == self.operand_count(construct))
    }

    /// Whether an integer scalar or vector type is signed.
    pub fn is_signed(&self, ty: Id) -> Option<bool> {
        let shape = self.shape(ty).filter(|shape| matches!(shape.scalar, Scalar::Int(_)))?;
        Some(self.signedness(shape.scalar_type) == 1)
    }

    /// The type that literal indices lead to from a composite's.
    pub fn type_at(&self, whole: Id, path: &[u32]) -> Id {
        path.iter().fold(whole, |ty, &index| self.member_type(ty, index))
    }

    /// The type of a composite's member. Only a struct's depends on the index.
    pub fn member_type(&self, ty: Id, index: u32) -> Id {
        match self.op(ty) {
            Op::TypeStruct => self.arg(ty, index as usize),
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => self.inner_type(ty),
            _ => Id::NONE,
        }
    }

    /// The type that an access chain's indices lead to from `ty`.
    pub fn indexed_type(&self, ty: Id, indices: &[Id]) -> Id {
        indices.iter().fold(ty, |ty, &index| self.member_type(ty, self.constant_index(index).unwrap_or(u32::MAX)))
    }

    #[inline]
    pub fn is_aggregate(&self, ty: Id) -> bool {
        matches!(self.op(ty), Op::TypeStruct | Op::TypeArray)
    }

    #[inline]
    pub fn is_pointer_type(&self, ty: Id) -> bool {
        matches!(self.op(ty), Op::TypePointer | Op::TypeUntypedPointerKHR)
    }

    /// The storage class of a pointer value.
    #[inline]
    pub fn storage_class(&self, pointer: Id) -> Option<StorageClass> {
        let ty = self.ty(pointer);
        self.is_pointer_type(ty).then(|| self.declared_class(ty))
    }

    /// The type that a pointer value points to; none for an untyped one.
    #[inline]
    pub fn pointee(&self, pointer: Id) -> Id {
        let ty = self.ty(pointer);
        if self.op(ty) == Op::TypePointer { self.pointee_type(ty) } else { Id::NONE }
    }

    /// Whether the capabilities allow arithmetic and constants of this scalar, and not just its storage.
    pub fn can_compute_with(&self, scalar: Scalar) -> bool {
        match scalar {
            Scalar::Int(8) => self.has_capability(Capability::Int8),
            Scalar::Int(16) => self.has_capability(Capability::Int16),
            Scalar::Float(16) => self.has_capability(Capability::Float16),
            Scalar::BFloat => false,
            _ => true,
        }
    }

    /// Whether values of this type are plain data: they may be undefined, go through a phi, and be kept in a local.
    /// Images, logical pointers and storage-only scalars are not.
    pub fn is_plain_data(&self, ty: Id) -> bool {
        self.every_leaf(ty, |leaf| match self.op(leaf) {
            Op::TypePointer | Op::TypeUntypedPointerKHR => {
                !self.has_logical_pointers() || self.declared_class(leaf) == StorageClass::PhysicalStorageBuffer
            }
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV | Op::TypeVectorIdEXT => true,
            _ => self.scalar(leaf).is_some_and(|scalar| scalar == Scalar::BFloat || self.can_compute_with(scalar)),
        })
    }

    /// Whether `test` holds for everything in `ty` that is not a vector, matrix, sized array or struct.
    pub fn every_leaf(&self, ty: Id, test: impl Fn(Id) -> bool) -> bool {
        let is_composite = |op| matches!(op, Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeStruct);
        self.every_part(ty, |part| is_composite(self.op(part)) || test(part))
    }

    /// Whether `test` holds for `ty` and for every type inside it.
    pub fn every_part(&self, ty: Id, test: impl Fn(Id) -> bool) -> bool {
        let mut pending = super::Ids::from_slice(&[ty]);
        for _ in 0..TYPE_SEARCH_BUDGET {
            let Some(ty) = pending.pop() else { return true };
            match self.op(ty) {
                _ if !test(ty) => return false,
                Op::TypeVector | Op::TypeMatrix | Op::TypeArray => pending.push(self.inner_type(ty)),
                Op::TypeStruct => {
                    for member in self.args(ty) {
                        if pending.last() != Some(&member) {
                            pending.push(member);
                        }
                    }
                }
                _ => {}
            }
        }
        false
    }
}
