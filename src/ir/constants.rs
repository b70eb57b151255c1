//! Reading and making constants. A specialization constant is never one: its default is not its value.

use smallvec::SmallVec;

use super::{Flags, Id, Module, Operand, Operands, Scalar};
use crate::grammar::Op;

/// The bits of each lane of a scalar or a vector, zero above the scalar's width.
pub type Lanes = SmallVec<[u64; 4]>;

impl Module {
    /// Whether `id` has one value, known now. A composite may still hold an `OpUndef`.
    #[inline]
    pub fn is_constant(&self, id: Id) -> bool {
        matches!(
            self.op(id),
            Op::Constant
                | Op::ConstantTrue
                | Op::ConstantFalse
                | Op::ConstantNull
                | Op::ConstantComposite
                | Op::ConstantCompositeReplicateEXT
        ) && !self.has(id, Flags::OPAQUE)
    }

    #[inline]
    pub fn is_undef(&self, id: Id) -> bool {
        self.op(id) == Op::Undef
    }

    /// The bits of a scalar constant.
    #[inline]
    pub fn constant_bits(&self, id: Id) -> Option<u64> {
        match self.op(id) {
            Op::Constant => {
                let bits = match *self.raw_operands(id) {
                    [Operand::Lit(low), Operand::Lit(high), ..] => u64::from(low) | u64::from(high) << 32,
                    [Operand::Lit(low), ..] => u64::from(low),
                    _ => 0,
                };
                Some(bits & self.scalar(self.ty(id))?.mask())
            }
            Op::ConstantTrue => Some(1),
            Op::ConstantFalse => Some(0),
            Op::ConstantNull => self.scalar(self.ty(id)).map(|_| 0),
            _ => None,
        }
    }

    /// An integer constant that is not negative when read as signed, as the indices of access chains are.
    #[inline]
    pub fn constant_index(&self, id: Id) -> Option<u32> {
        let bits = self.constant_bits(id)?;
        let scalar @ Scalar::Int(_) = self.scalar(self.ty(id))? else { return None };
        u32::try_from(bits).ok().filter(|_| bits <= scalar.mask() >> 1)
    }

    /// The lanes of a scalar or vector constant.
    #[inline]
    pub fn constant_lanes(&self, id: Id) -> Option<Lanes> {
        if self.op(id).is_constant() { self.lanes_of_constant(id) } else { None }
    }

    fn lanes_of_constant(&self, id: Id) -> Option<Lanes> {
        let lanes = || self.shape(self.ty(id)).map(|shape| shape.lanes as usize);
        match self.op(id) {
            Op::ConstantComposite if lanes()? == self.operand_count(id) => {
                self.args(id).map(|lane| self.constant_bits(lane)).collect()
            }
            Op::ConstantCompositeReplicateEXT => {
                Some(Lanes::from_elem(self.constant_bits(self.first_part(id))?, lanes()?))
            }
            Op::ConstantNull => Some(Lanes::from_elem(0, lanes()?)),
            _ => self.constant_bits(id).map(|bits| Lanes::from_elem(bits, 1)),
        }
    }

    /// The bits that every lane of a scalar or vector constant has.
    #[inline]
    pub fn constant_splat(&self, id: Id) -> Option<u64> {
        if self.is_constant(id) { self.splat_of_constant(id) } else { None }
    }

    fn splat_of_constant(&self, id: Id) -> Option<u64> {
        if self.op(id) == Op::Constant {
            return self.constant_bits(id);
        }
        let first = self.first_part(id);
        if self.op(id) == Op::ConstantComposite
            && self.op(self.ty(id)) == Op::TypeVector
            && self.args(id).all(|lane| lane == first)
        {
            return self.constant_bits(first);
        }
        self.constant_bits(id).or_else(|| {
            let lanes = self.constant_lanes(id)?;
            lanes.iter().all(|&lane| lane == lanes[0]).then(|| lanes[0])
        })
    }

    /// The constant of a scalar or vector type with these lanes. One lane fills a whole vector.
    pub fn constant(&mut self, ty: Id, lanes: &[u64]) -> Id {
        let Some(shape) = self.shape(ty).filter(|_| !lanes.is_empty()) else { return self.undef(ty) };
        if shape.scalar_type == ty {
            let (op, words) = self.scalar_definition(ty, shape.scalar, lanes[0]);
            return self.intern(op, ty, &words);
        }
        let lanes = lanes.iter().cycle().take(shape.lanes as usize);
        let parts: Operands = lanes.map(|&bits| self.constant(shape.scalar_type, &[bits]).into()).collect();
        self.intern(Op::ConstantComposite, ty, &parts)
    }

    /// The opcode and words of a scalar constant. A narrow signed integer is stored sign-extended to a word.
    pub fn scalar_definition(&self, ty: Id, scalar: Scalar, bits: u64) -> (Op, Operands) {
        let bits = bits & scalar.mask();
        let is_negative = self.op(ty) == Op::TypeInt && self.signedness(ty) == 1 && bits > scalar.mask() >> 1;
        let bits = if is_negative { bits | !scalar.mask() } else { bits };
        let words = [bits as u32, (bits >> 32) as u32].map(Operand::Lit);
        match scalar {
            Scalar::Bool => (if bits == 1 { Op::ConstantTrue } else { Op::ConstantFalse }, Operands::new()),
            _ => (Op::Constant, Operands::from_slice(&words[..scalar.width().div_ceil(32) as usize])),
        }
    }

    pub fn bool_constant(&mut self, value: bool) -> Id {
        let ty = self.bool_type();
        self.constant(ty, &[value.into()])
    }

    pub fn uint_constant(&mut self, value: u32) -> Id {
        let ty = self.uint_type(32);
        self.constant(ty, &[value.into()])
    }

    pub fn null(&mut self, ty: Id) -> Id {
        if self.shape(ty).is_some() { self.constant(ty, &[0]) } else { self.intern(Op::ConstantNull, ty, &[]) }
    }

    /// The type must be [plain data](Module::is_plain_data).
    pub fn undef(&mut self, ty: Id) -> Id {
        self.intern(Op::Undef, ty, &[])
    }

    /// A member of a constant or undefined vector, matrix, array or struct.
    pub fn constant_member(&mut self, id: Id, index: u32) -> Option<Id> {
        if !self.is_constant(id) && !self.is_undef(id) || index >= self.member_count(self.ty(id))? {
            return None;
        }
        let ty = self.member_type(self.ty(id), index);
        match self.op(id) {
            Op::ConstantComposite => self.arg(id, index as usize).some(),
            Op::ConstantCompositeReplicateEXT => self.first_part(id).some(),
            Op::ConstantNull => self.is_plain_data(ty).then(|| self.null(ty)),
            _ => self.is_plain_data(ty).then(|| self.undef(ty)),
        }
    }
}
