//! Removes capabilities that nothing uses, and the extensions that only they needed.
//!
//! Only those listed here are ever removed: for each, the grammar or a type shows every use.

use crate::binary;
use crate::diagnostic::Error;
use crate::grammar::{Availability, Capability, Category, Op, OperandKind, Scope};
use crate::ir::{Id, Module, Section};
use crate::passes::Context;

/// Needed exactly when the module has this scalar type.
const BY_TYPE: [(Capability, Op, u32); 5] = [
    (Capability::Int8, Op::TypeInt, 8),
    (Capability::Int16, Op::TypeInt, 16),
    (Capability::Int64, Op::TypeInt, 64),
    (Capability::Float16, Op::TypeFloat, 16),
    (Capability::Float64, Op::TypeFloat, 64),
];

/// Needed exactly when an instruction or an operand lists it in the grammar.
const BY_GRAMMAR: &[Capability] = &[
    Capability::DemoteToHelperInvocation,
    Capability::DerivativeControl,
    Capability::DrawParameters,
    Capability::GroupNonUniform,
    Capability::GroupNonUniformArithmetic,
    Capability::GroupNonUniformBallot,
    Capability::GroupNonUniformClustered,
    Capability::GroupNonUniformQuad,
    Capability::GroupNonUniformShuffle,
    Capability::GroupNonUniformShuffleRelative,
    Capability::GroupNonUniformVote,
    Capability::ImageQuery,
    Capability::InterpolationFunction,
    Capability::MinLod,
    Capability::ShaderClockKHR,
    Capability::SparseResidency,
];

fn availability(capability: Capability) -> Option<&'static Availability> {
    OperandKind::Capability.enumerant(capability.0).map(|enumerant| &enumerant.availability)
}

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if m.has_opaque() {
        cx.remarks.missed("capabilities.unused", &[], "an instruction that is not known may need any of them");
        return Ok(());
    }
    let declared: Vec<(Id, Capability)> = m.declared_capabilities().collect();
    let needs = if declared.iter().any(|(_, capability)| BY_GRAMMAR.contains(capability)) {
        Needs::of(&m.write()?)?
    } else {
        Needs::default()
    };
    let mut extensions: Vec<&str> = Vec::new();
    for &(id, capability) in &declared {
        let by_type = BY_TYPE.iter().find(|row| row.0 == capability);
        let is_unused = match by_type {
            Some(&(_, op, width)) => !m.section(Section::Globals).any(|ty| m.op(ty) == op && m.lit(ty, 0) == width),
            None => BY_GRAMMAR.contains(&capability) && !needs.capabilities.contains(&capability),
        };
        // It may be the only thing that brings in another.
        let implied = |by: Capability| availability(by).map_or(&[][..], |entry| entry.capabilities);
        let is_spare = |other: &Capability| {
            m.declared_capabilities().any(|(_, declared)| {
                declared == *other || (declared != capability && implied(declared).contains(other))
            }) || (BY_GRAMMAR.contains(other) && !needs.capabilities.contains(other))
        };
        if is_unused && implied(capability).iter().all(is_spare) {
            cx.remarks.fired("capabilities.unused", &[id], "nothing needs it");
            m.remove_capability(capability);
            extensions.extend(availability(capability).into_iter().flat_map(|entry| entry.extensions));
        }
    }
    let still_needed = |name: &&str| {
        needs.extensions.contains(name)
            || m.declared_capabilities()
                .filter_map(|(_, kept)| availability(kept))
                .any(|entry| entry.extensions.contains(name))
    };
    extensions.retain(|name| !still_needed(name));
    for id in m
        .section(Section::Extensions)
        .filter(|&id| !extensions.is_empty() && extensions.contains(&m.string(id, 0).as_str()))
        .collect::<Vec<_>>()
    {
        cx.remarks.fired("capabilities.unused", &[id], "only a capability that is gone needed it");
        m.remove(id);
    }
    Ok(())
}

/// Everything that the grammar lists as able to enable some instruction or operand of a module.
#[derive(Default)]
struct Needs {
    capabilities: Vec<Capability>,
    extensions: Vec<&'static str>,
}

impl Needs {
    fn of(words: &[u32]) -> Result<Self, Error> {
        let mut needs = Self::default();
        let module = binary::Module::parse(words)?;
        for instruction in module.instructions().filter(|instruction| instruction.op() != Op::Capability) {
            let extended = instruction
                .ext_set()
                .filter(|_| instruction.op().is_ext_inst())
                .and_then(|set| set.instruction(instruction.arg(1)));
            instruction.op().spec().into_iter().chain(extended).for_each(|spec| needs.add(&spec.availability));
            for (&word, &kind) in instruction.args().iter().zip(instruction.arg_kinds()) {
                // Vulkan has the Subgroup scope only with this capability, though the grammar does not say so.
                if kind == OperandKind::IdScope && may_be_subgroup(&module, word) {
                    needs.add_capability(Capability::GroupNonUniform);
                }
                if kind.is_id_use() {
                    continue;
                }
                let is_mask = kind.spec().category == Category::BitEnum;
                let bits = (0..u32::BITS - word.leading_zeros()).map(|bit| word & 1 << bit).filter(|_| is_mask);
                bits.chain([word])
                    .filter_map(|value| kind.enumerant(value))
                    .for_each(|enumerant| needs.add(&enumerant.availability));
            }
        }
        Ok(needs)
    }

    fn add_capability(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    fn add(&mut self, availability: &'static Availability) {
        availability.capabilities.iter().for_each(|&capability| self.add_capability(capability));
        for extension in availability.extensions {
            if !self.extensions.contains(extension) {
                self.extensions.push(extension);
            }
        }
    }
}

fn may_be_subgroup(module: &binary::Module<'_>, scope: u32) -> bool {
    let definition = module.definition_index(scope).map(|index| module.instruction(index));
    definition.is_none_or(|constant| constant.op() != Op::Constant || constant.arg(0) == Scope::Subgroup.0)
}
