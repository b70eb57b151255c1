//! The defaults of constants, and the sizes of the types that have an explicit layout.

use super::Extent;
use crate::eval;
use crate::grammar::{AddressingModel, Decoration, Op};
use crate::interface::annotated::Annotated;
use crate::ir::{Id, IdMap, Module, Section};

#[derive(Default)]
pub struct Sizes {
    /// The bits of each scalar constant.
    defaults: IdMap<u64>,
    bytes: IdMap<u32>,
}

impl Sizes {
    /// One walk does it, since a definition comes after those that it is made from.
    pub fn new(m: &Module) -> Self {
        let mut sizes = Self::default();
        for id in m.section(Section::Globals) {
            if let Some(bits) = sizes.evaluate(m, id) {
                sizes.defaults.insert(id, bits);
            } else if let Some(bytes) = sizes.measure(m, id) {
                sizes.bytes.insert(id, bytes);
            }
        }
        sizes
    }

    pub fn default_of(&self, constant: Id) -> Option<u64> {
        self.defaults.get(constant)
    }

    pub fn extent(&self, m: &Module, length: Id) -> Extent {
        let spec_id = m.decoration_value(length, Decoration::SpecId);
        Extent {
            length: self.default_of(length).and_then(|bits| bits.try_into().ok()),
            specialized: m.op(length).is_spec_constant(),
            spec_id,
            stride: None,
        }
    }

    pub fn of_struct(&self, ty: Id) -> Option<u32> {
        self.bytes.get(ty)
    }

    /// A matrix's stride is its member's to say.
    pub fn of_member(&self, m: &Module, ty: Id, member: &Annotated) -> Option<u32> {
        match m.op(ty) {
            Op::TypeMatrix => {
                let strided = if member.has(Decoration::RowMajor) { m.inner_type(ty) } else { ty };
                member.value(m, Decoration::MatrixStride)?.checked_mul(m.element_count(strided))
            }
            Op::TypePointer | Op::TypeUntypedPointerKHR => Some(pointer_size(m)),
            _ => self.bytes.get(ty),
        }
    }

    fn measure(&self, m: &Module, ty: Id) -> Option<u32> {
        match m.op(ty) {
            Op::TypeInt | Op::TypeFloat => Some(m.bit_width(ty) / 8),
            Op::TypeVector => self.bytes.get(m.inner_type(ty))?.checked_mul(m.element_count(ty)),
            Op::TypeRuntimeArray => Some(0),
            Op::TypeArray => {
                m.decoration_value(ty, Decoration::ArrayStride)?.checked_mul(self.extent(m, m.array_length(ty)).length?)
            }
            Op::TypeStruct => m.args(ty).zip(Annotated::members(m, ty)).try_fold(0, |end: u32, (ty, member)| {
                Some(end.max(member.value(m, Decoration::Offset)?.checked_add(self.of_member(m, ty, &member)?)?))
            }),
            _ => None,
        }
    }

    fn evaluate(&self, m: &Module, id: Id) -> Option<u64> {
        match m.op(id) {
            Op::SpecConstantTrue => Some(1),
            Op::SpecConstantFalse => Some(0),
            Op::SpecConstant => {
                Some((u64::from(m.lit(id, 0)) | u64::from(m.lit(id, 1)) << 32) & m.scalar(m.ty(id))?.mask())
            }
            Op::SpecConstantOp => self.operate(m, id, Op(m.lit(id, 0) as u16)),
            _ => m.constant_bits(id),
        }
    }

    /// Only what works on scalar integers and booleans, or picks one, since a length is an integer.
    fn operate(&self, m: &Module, id: Id, op: Op) -> Option<u64> {
        if op == Op::CompositeExtract {
            let member = |whole: Id, index: u32| {
                matches!(m.op(whole), Op::ConstantComposite | Op::SpecConstantComposite)
                    .then(|| m.arg(whole, index as usize))
            };
            return self.default_of(m.lits(id).skip(1).try_fold(m.arg(id, 1), member)?);
        }
        let shape = |value: Id| {
            let width = m.scalar(m.ty(value)).filter(|scalar| !scalar.is_float())?.width();
            Some(eval::Shape::vector(eval::Scalar::int(width).unwrap_or(eval::Scalar::Bool), 1))
        };
        let values: Vec<_> =
            m.args(id).map(|arg| Some((shape(arg)?, [self.default_of(arg)?]))).collect::<Option<_>>()?;
        if let (Op::Select, [(_, [condition]), (_, [yes]), (_, [no])]) = (op, &values[..]) {
            return Some(if *condition == 1 { *yes } else { *no });
        }
        let operands: Vec<_> = values.iter().map(|(shape, lanes)| eval::Operand { shape: *shape, lanes }).collect();
        *eval::evaluate(eval::Operation::core(op), shape(id)?, &operands)?.first()?
    }
}

fn pointer_size(m: &Module) -> u32 {
    let model = m.section(Section::Modes).find(|&id| m.op(id) == Op::MemoryModel).unwrap_or_default();
    if m.addressing_model(model) == AddressingModel::Physical32 { 4 } else { 8 }
}
