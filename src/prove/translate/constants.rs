//! Constants. A specialization constant is an input, unless the settings fix it.

use std::rc::Rc;

use super::values::{Lane, Number};
use super::walker::Walker;
use crate::binary::Instruction;
use crate::grammar::{Decoration, Op};
use crate::interpret::decode::{Kind, Leaf, TypeId};
use crate::prove::smt::{FALSE, TRUE};

impl Walker<'_, '_> {
    /// One that cannot be translated is left out, and is only missed if something that runs uses it.
    pub fn declare_constants(&mut self) -> Option<()> {
        let module = self.subject.globals.module;
        let has_open_constants = self.subject.globals.specializations.iter().any(|it| !self.subject.is_fixed(it.id));
        for declaration in module.instructions().take_while(|it| it.op() != Op::Function) {
            self.visit(declaration)?;
            if declaration.op().is_constant() || declaration.op() == Op::Undef {
                _ = self.define(declaration, |walker, ty| walker.constant(declaration, ty));
            } else if matches!(declaration.op(), Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV) {
                return self.refuse("a cooperative matrix is spread over several invocations");
            } else if declaration.op() == Op::TypeArray && has_open_constants {
                let length = self.number(declaration.arg(1));
                if length.and_then(|length| self.t.value(length.term)).is_none() {
                    return self
                        .refuse("an array's length is a specialization constant, which --default-spec would fix");
                }
            }
        }
        // What they may do wrong shows where they are used, as an undefined value.
        (self.lapses, self.reason) = ([FALSE; 3], None);
        Some(())
    }

    fn constant(&mut self, constant: Instruction<'_>, ty: TypeId) -> Option<Vec<Lane>> {
        let args = constant.args();
        let bits = match constant.op() {
            Op::Undef => return self.undefined(ty),
            Op::ConstantNull => return Some(self.leaves(ty)?.iter().map(|leaf| self.null(leaf)).collect()),
            Op::ConstantComposite
            | Op::SpecConstantComposite
            | Op::ConstantCompositeReplicateEXT
            | Op::SpecConstantCompositeReplicateEXT => return self.composite(Op::CompositeConstruct, ty, args),
            Op::SpecConstantOp => return self.pure(constant.result_id(), Op(args[0] as u16), ty, &args[1..]),
            Op::ConstantFalse | Op::SpecConstantFalse => 0,
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::Constant | Op::SpecConstant => u64::from(constant.arg(1)) << 32 | u64::from(constant.arg(0)),
            _ => return None,
        };
        let (scalar, globals) = (self.types.scalar(ty)?, self.subject.globals);
        let default = self.floats.literal(scalar, bits);
        let term = match globals.notes.get(constant.result_id(), Decoration::SpecId) {
            None => default,
            Some(id) => match self.subject.specialized.iter().find(|(given, _)| *given == id) {
                Some(&(_, bits)) => self.floats.literal(scalar, bits),
                None if self.subject.default_spec => default,
                None => self.outside.specialized(id, scalar, default)?,
            },
        };
        Some(vec![Lane::Number(Number::defined(term))])
    }

    pub fn undefined(&mut self, ty: TypeId) -> Option<Vec<Lane>> {
        Some(self.leaves(ty)?.iter().map(|leaf| self.null(leaf).spoilt(self.t, TRUE)).collect())
    }

    pub fn null(&self, leaf: &Leaf) -> Lane {
        match self.types[leaf.ty].kind {
            Kind::Pointer(_) => Lane::Pointer(Rc::new([])),
            _ => Lane::Number(Number::defined(self.floats.literal(leaf.scalar, 0))),
        }
    }
}
