//! Reads of images, and derivatives. Each is some function of its operands, since no write to an image is translated.

use super::values::{Lane, Number};
use super::walker::Walker;
use crate::binary::Instruction;
use crate::grammar::{Class, Op};
use crate::interpret::decode::{Leaf, TypeId};
use crate::prove::smt::{Function, Term};

#[rustfmt::skip]
const READS: [Op; 13] = [
    Op::ImageSampleExplicitLod, Op::ImageSampleDrefExplicitLod, Op::ImageSampleProjExplicitLod,
    Op::ImageSampleProjDrefExplicitLod, Op::ImageFetch, Op::ImageGather, Op::ImageDrefGather, Op::ImageRead,
    Op::ImageQuerySize, Op::ImageQuerySizeLod, Op::ImageQueryLevels, Op::ImageQuerySamples, Op::ImageQueryFormat,
];

#[rustfmt::skip]
const READS_WITH_DERIVATIVES: [Op; 5] = [
    Op::ImageSampleImplicitLod, Op::ImageSampleDrefImplicitLod, Op::ImageSampleProjImplicitLod,
    Op::ImageSampleProjDrefImplicitLod, Op::ImageQueryLod,
];

fn sees_neighbours(op: Op) -> bool {
    op.class() == Some(Class::Derivative) || READS_WITH_DERIVATIVES.contains(&op)
}

pub fn is_lookup(op: Op) -> bool {
    sees_neighbours(op) || READS.contains(&op)
}

impl Walker<'_, '_> {
    /// For an instruction of which [`is_lookup`] holds.
    pub fn lookup(&mut self, instruction: Instruction<'_>, ty: TypeId) -> Option<Vec<Lane>> {
        let (t, op) = (self.t, instruction.op());
        let (mut name, mut operands) = (op.to_string(), Vec::new());
        for (&word, kind) in instruction.args().iter().zip(instruction.arg_kinds()) {
            if kind.is_id_use() {
                let value = self.value(word)?;
                name += &format!(" {:?}", self.types.shape(value.ty));
                operands.extend(value.numbers()?);
            } else {
                name += &format!(" {word}");
            }
        }
        let x: Vec<Term> = operands.iter().map(|operand| operand.term).collect();
        let undefined = t.any(operands.iter().map(|operand| operand.undefined));
        name += &format!(" {:?}", x.iter().map(|&term| t.sort(term)).collect::<Vec<_>>());
        if sees_neighbours(op) {
            // Equal operands here are not enough. Only the same terms are sure to be equal in the neighbours too.
            name += &format!(" {:?}", (self.guard, undefined, &x));
        }
        let leaves = self.leaves(ty)?;
        let lane = |(at, leaf): (usize, &Leaf)| {
            let function = Function::opaque(format!("{name} {at} {:?}", leaf.scalar), self.floats.sort(leaf.scalar));
            Lane::Number(Number { term: t.call(function, &x), undefined })
        };
        Some(leaves.iter().enumerate().map(lane).collect())
    }
}
