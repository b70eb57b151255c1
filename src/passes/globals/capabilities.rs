//! Removes capabilities that nothing uses, and the extensions that only they needed.
//!
//! Only those listed here are ever removed: for each, `needs.rs` finds every use.

use std::cell::LazyCell;

use super::needs::Needs;
use crate::diagnostic::Error;
use crate::grammar::{Availability, Capability as C, OperandKind};
use crate::ir::{Id, Module, Section};
use crate::passes::Context;

const RULE: &str = "capabilities.unused";

/// The module's declarations show whether these are needed.
#[rustfmt::skip]
const BY_DECLARATIONS: &[C] = &[
    C::Int8, C::Int16, C::Int64, C::Float16, C::Float64, C::ImageMSArray,
    C::StorageBuffer16BitAccess, C::UniformAndStorageBuffer16BitAccess, C::StoragePushConstant16, C::StorageInputOutput16,
    C::ComputeDerivativeGroupLinearKHR, C::ComputeDerivativeGroupQuadsKHR,
];

/// The code may need these too.
#[rustfmt::skip]
const BY_CODE: &[C] = &[
    C::DemoteToHelperInvocation, C::DerivativeControl, C::DrawParameters, C::Geometry, C::ImageQuery,
    C::InterpolationFunction, C::MinLod, C::PhysicalStorageBufferAddresses, C::QuadControlKHR, C::ShaderClockKHR,
    C::SparseResidency, C::StorageImageReadWithoutFormat, C::StorageImageWriteWithoutFormat,
    C::VulkanMemoryModelDeviceScope, C::RayQueryKHR, C::RayTracingKHR, C::RayTraversalPrimitiveCullingKHR,
    C::FragmentShaderPixelInterlockEXT, C::FragmentShaderSampleInterlockEXT, C::FragmentShaderShadingRateInterlockEXT,
    C::Groups, C::GroupNonUniform, C::GroupNonUniformArithmetic, C::GroupNonUniformBallot, C::GroupNonUniformClustered,
    C::GroupNonUniformPartitionedEXT, C::GroupNonUniformQuad, C::GroupNonUniformShuffle,
    C::GroupNonUniformShuffleRelative, C::GroupNonUniformVote,
];

fn availability(capability: C) -> Option<&'static Availability> {
    OperandKind::Capability.enumerant(capability.0).map(|enumerant| &enumerant.availability)
}

pub fn run(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    if m.has_opaque() {
        cx.remarks.missed(RULE, &[], "an instruction that is not known may need any of them");
        return Ok(());
    }
    let Spare { capabilities, implied, extensions } = Spare::find(m);
    for (id, capability) in capabilities {
        cx.remarks.fired(RULE, &[id], "nothing needs it");
        m.remove_capability(capability);
    }
    implied.into_iter().for_each(|capability| m.add_capability(capability));
    for id in extensions {
        cx.remarks.fired(RULE, &[id], "nothing needs it that this version of SPIR-V lacks");
        m.remove(id);
    }
    Ok(())
}

struct Spare {
    capabilities: Vec<(Id, C)>,
    /// What those bring in that must stay.
    implied: Vec<C>,
    extensions: Vec<Id>,
}

impl Spare {
    /// Most modules are settled without a look at their code, and many without one at their declarations.
    fn find(m: &Module) -> Self {
        let (declarations, code) = (LazyCell::new(|| Needs::of_declarations(m)), LazyCell::new(|| Needs::of_code(m)));
        let is_spare = |capability: &C| {
            let is_by_code = BY_CODE.contains(capability);
            (is_by_code || BY_DECLARATIONS.contains(capability))
                && !declarations.capabilities.contains(capability)
                && !(is_by_code && code.capabilities.contains(capability))
        };
        let capabilities: Vec<(Id, C)> = m.declared_capabilities().filter(|(_, declared)| is_spare(declared)).collect();
        let (mut pending, mut implied): (Vec<C>, _) = (capabilities.iter().map(|spare| spare.1).collect(), Vec::new());
        while let Some(capability) = pending.pop() {
            for &other in availability(capability).into_iter().flat_map(|entry| entry.capabilities) {
                if is_spare(&other) { &mut pending } else { &mut implied }.push(other);
            }
        }
        let is_spare_extension = |&id: &Id| {
            let name = m.string(id, 0);
            let lists = |capability: C| availability(capability).filter(|it| it.extensions.contains(&name.as_str()));
            let is_needed_by = |capability: C| {
                // Groups is as old as SPIR-V, but only kernels have it without an extension.
                let is_for_kernels = capability == C::Groups && !m.is_kernel();
                m.has_capability(capability)
                    && lists(capability).is_some_and(|it| is_for_kernels || !it.is_core_in(m.header.version))
                    && !is_spare(&capability)
            };
            let mut every_capability = OperandKind::Capability.enumerants().iter().map(|enumerant| C(enumerant.value));
            BY_DECLARATIONS.iter().chain(BY_CODE).any(|&capability| lists(capability).is_some())
                && !every_capability.any(is_needed_by)
                && ![&*declarations, &*code].iter().any(|needs| needs.extensions.contains(&name.as_str()))
        };
        Self { capabilities, implied, extensions: m.section(Section::Extensions).filter(is_spare_extension).collect() }
    }
}
