//! Where a pointer or a handle comes from, as far as its function shows.

use super::annotations::{Annotations, Target};
use super::decoder::Decoder;
use super::types::{Form, Kind};
use crate::binary::Instruction;
use crate::grammar::{Decoration, Op, StorageClass};
use crate::interpret::program::{Declared, Qualifiers};

/// How many definitions are followed before the rest is left to the run.
const MAX_LINKS: usize = 64;

#[derive(Default)]
pub struct Provenance {
    pub variable: Option<Declared>,
    /// Those of the parameter that it comes from.
    pub qualifiers: Qualifiers,
    /// Invocations might have different descriptors.
    pub may_vary: bool,
    /// Something that it is made from is decorated NonUniform.
    pub is_marked: bool,
}

impl Annotations<'_> {
    pub fn qualifiers(&self, target: Target) -> Qualifiers {
        let meanings = [
            (Decoration::Volatile, Qualifiers::VOLATILE),
            (Decoration::NonWritable, Qualifiers::READ_ONLY),
            (Decoration::Constant, Qualifiers::READ_ONLY),
            (Decoration::Coherent, Qualifiers::COHERENT),
        ];
        let present = meanings.into_iter().filter(|(decoration, _)| self.on(target, *decoration).is_some());
        present.map(|(_, qualifier)| qualifier).collect()
    }
}

impl Decoder<'_> {
    pub fn provenance(&mut self, id: u32) -> Option<Provenance> {
        let (globals, mut found, mut pending) = (self.globals, Provenance::default(), vec![id]);
        for _ in 0..MAX_LINKS {
            let Some(id) = pending.pop() else { return Some(found) };
            let definition = globals.module.definition(id)?;
            found.is_marked |= globals.notes.has(id, Decoration::NonUniform);
            match definition.op() {
                Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                    pending.push(self.follow_chain(definition.args(), &mut found)?);
                }
                Op::UntypedAccessChainKHR
                | Op::UntypedInBoundsAccessChainKHR
                | Op::UntypedPtrAccessChainKHR
                | Op::UntypedInBoundsPtrAccessChainKHR => {
                    pending.push(self.follow_chain(&definition.args()[1..], &mut found)?);
                }
                Op::CopyObject | Op::Image | Op::ImageTexelPointer | Op::PtrCastToGeneric | Op::GenericCastToPtr => {
                    pending.push(definition.arg(0));
                }
                Op::Load if self.loads_descriptor(definition) => pending.push(definition.arg(0)),
                // The image is met last, so its variable is the one that counts.
                Op::SampledImage => pending.extend([definition.arg(0), definition.arg(1)]),
                Op::Variable | Op::UntypedVariableKHR => found.variable = Some(globals.declared(definition)),
                op => {
                    (found.variable, found.may_vary) = (None, true);
                    if op == Op::FunctionParameter {
                        found.qualifiers |= globals.notes.qualifiers(Target::id(id));
                    }
                }
            }
        }
        Some(Provenance { variable: None, may_vary: true, ..found })
    }

    fn loads_descriptor(&self, load: Instruction<'_>) -> bool {
        let pointer = self.globals.type_of(load.arg(0)).and_then(|ty| self.types.pointer(ty));
        !self.globals.is_kernel && pointer.is_some_and(|it| it.storage == StorageClass::UniformConstant)
    }

    /// Notes the indices that pick a descriptor, and returns the base.
    fn follow_chain(&mut self, operands: &[u32], found: &mut Provenance) -> Option<u32> {
        let (&base, indices) = operands.split_first()?;
        let mut ty = self.value(base)?.pointee;
        for &index in indices {
            let Some(&Kind::Sequence { form: Form::Descriptors, element, .. }) = ty.map(|ty| &self.types[ty].kind)
            else {
                break;
            };
            found.may_vary |= self.globals.number(index).is_none();
            found.is_marked |= self.globals.notes.has(index, Decoration::NonUniform);
            ty = Some(element);
        }
        Some(base)
    }
}
