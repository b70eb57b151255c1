//! The values of constants, specialization constants included.

use super::annotations::Target;
use super::globals::{Globals, Specialization};
use super::types::{Form, Kind, TypeId};
use crate::binary::Instruction;
use crate::eval::{self, Lane, Operand, Operation};
use crate::grammar::{Decoration, Op};

impl Globals<'_> {
    pub(super) fn declare_constant(&mut self, constant: Instruction<'_>, specialized: &[(u32, u64)]) -> Option<()> {
        let (id, ty) = (constant.result_id(), self.types.of(constant.type_id())?);
        let count = self.types[ty].lanes as usize;
        self.budget.claim(count as u64 * size_of::<Lane>() as u64)?;
        let mut lanes = match constant.op() {
            Op::Undef => vec![None; count],
            Op::ConstantNull | Op::ConstantFalse | Op::SpecConstantFalse => vec![Some(0); count],
            Op::ConstantTrue | Op::SpecConstantTrue => vec![Some(1)],
            Op::Constant | Op::SpecConstant => {
                vec![Some(
                    (u64::from(constant.arg(1)) << 32 | u64::from(constant.arg(0))) & self.types.scalar(ty)?.mask(),
                )]
            }
            Op::ConstantComposite | Op::SpecConstantComposite
                if matches!(self.types[ty].kind, Kind::Sequence { form: Form::Cooperative { .. }, .. }) =>
            {
                self.joined(constant.args())?.repeat(count)
            }
            Op::ConstantComposite | Op::SpecConstantComposite => self.joined(constant.args())?,
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
                self.joined(constant.args())?.into_iter().cycle().take(count).collect()
            }
            // No address is this low, so the lane tells this sampler from any other.
            Op::ConstantSampler => vec![Some(constant.args().iter().fold(1, |all, &mode| all << 4 | u64::from(mode)))],
            Op::SpecConstantOp => self.operate(Op(constant.arg(0) as u16), ty, &constant.args()[1..])?,
            _ => return None,
        };
        if let (Some(spec_id), [Some(value)]) = (self.notes.get(id, Decoration::SpecId), &mut lanes[..]) {
            if let Some((_, given)) = specialized.iter().find(|(id, _)| *id == spec_id) {
                *value = given & self.types.scalar(ty)?.mask();
            }
            let name = self.notes.name(Target::id(id));
            self.specializations.push(Specialization { id: spec_id, name, ty, value: *value });
        }
        (lanes.len() == count).then(|| _ = self.constants.insert(id, lanes))
    }

    fn joined(&self, ids: &[u32]) -> Option<Vec<Lane>> {
        let mut lanes = Vec::new();
        for id in ids {
            lanes.extend(self.constants.get(id)?);
        }
        Some(lanes)
    }

    fn operate(&self, op: Op, ty: TypeId, args: &[u32]) -> Option<Vec<Lane>> {
        let span = |composite: u32, indices: &[u32]| {
            let part = self.types.nested_part(self.type_of(composite)?, indices)?;
            Some(part.first_lane as usize..part.first_lane as usize + self.types[part.ty].lanes as usize)
        };
        match (op, args) {
            (Op::CompositeExtract, [composite, indices @ ..]) => {
                Some(self.constants.get(composite)?.get(span(*composite, indices)?)?.into())
            }
            (Op::CompositeInsert, [object, composite, indices @ ..]) => {
                let mut lanes = self.joined(&[*composite])?;
                let span = span(*composite, indices).filter(|span| span.end <= lanes.len())?;
                lanes.splice(span, self.joined(&[*object])?);
                Some(lanes)
            }
            (Op::VectorShuffle, [first, second, picks @ ..]) => {
                let lanes = self.joined(&[*first, *second])?;
                Some(picks.iter().map(|&pick| *lanes.get(pick as usize)?).collect())
            }
            (Op::Select, [condition, yes, no]) if self.constants.get(condition)?.len() == 1 => {
                self.joined(&[if self.number(*condition)? != 0 { *yes } else { *no }])
            }
            (Op::PtrCastToGeneric | Op::GenericCastToPtr, _) => self.joined(args),
            (Op::AccessChain | Op::InBoundsAccessChain, [base, indices @ ..]) => self.address_within(*base, 0, indices),
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, [base, element, indices @ ..]) => {
                self.address_within(*base, self.number(*element)?, indices)
            }
            (Op::ConvertPtrToU | Op::ConvertUToPtr, _) => self.compute(Op::UConvert, ty, args),
            _ => self.compute(op, ty, args),
        }
    }

    fn address_within(&self, base: u32, element: u64, indices: &[u32]) -> Option<Vec<Lane>> {
        let pointee = self.types.of(self.module.definition(self.module.definition(base)?.type_id())?.arg(1))?;
        let indices: Vec<u32> = indices.iter().map(|&id| self.number(id)?.try_into().ok()).collect::<Option<_>>()?;
        let offset = self.types.nested_part(pointee, &indices)?.offset;
        let offset = offset.checked_add(self.types[pointee].size.checked_mul(element)?)?;
        Some(vec![Some(self.types.addresses.advance(self.number(base)?, offset.try_into().ok()?))])
    }

    fn compute(&self, op: Op, ty: TypeId, args: &[u32]) -> Option<Vec<Lane>> {
        let Some(bits) = self.joined(args)?.into_iter().collect::<Option<Vec<u64>>>() else {
            return Some(vec![None; self.types[ty].lanes as usize]);
        };
        let (mut rest, mut operands) = (&bits[..], Vec::new());
        for &id in args {
            let shape = self.types.shape(self.type_of(id)?)?;
            operands.push(Operand { shape, lanes: rest.split_off(..shape.lanes())? });
        }
        Some(eval::evaluate(Operation::core(op), self.types.shape(ty)?, &operands)?.into_vec())
    }
}
