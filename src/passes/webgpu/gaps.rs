//! Warns of what a prepared module still needs and WebGPU lacks.

use super::{built_in, built_in_member};
use crate::diagnostic::{Diagnostic, Error};
use crate::grammar::{BuiltIn, Capability as C, ExecutionModel, ImageFormat, Op};
use crate::ir::{Id, Module, Section};
use crate::passes::Context;
use crate::passes::blame::place_of;

/// Those that naga 30 reads, and those that only stand for something that it reads.
#[rustfmt::skip]
const CAPABILITIES: &[C] = &[
    C::Shader, C::Matrix, C::VulkanMemoryModel, C::Geometry, C::MultiView, C::ClipDistance, C::CullDistance,
    C::SampleRateShading, C::DerivativeControl, C::FragmentBarycentricKHR,
    C::ImageQuery, C::Sampled1D, C::Image1D, C::SampledCubeArray, C::ImageCubeArray, C::StorageImageExtendedFormats,
    C::StorageImageMultisample,
    C::Int8, C::Int16, C::Int64, C::Float16, C::Float64, C::Int64Atomics, C::AtomicFloat32AddEXT,
    C::StorageBuffer16BitAccess, C::UniformAndStorageBuffer16BitAccess,
    C::GroupNonUniform, C::GroupNonUniformVote, C::GroupNonUniformArithmetic, C::GroupNonUniformBallot,
    C::GroupNonUniformShuffle, C::GroupNonUniformShuffleRelative,
    C::RuntimeDescriptorArray, C::UniformBufferArrayDynamicIndexing, C::StorageBufferArrayDynamicIndexing,
];

pub fn warn(m: &mut Module, cx: &mut Context) -> Result<(), Error> {
    let code = m.functions().flat_map(|func| m.instructions(func));
    let all = m.section(Section::Capabilities).chain(m.entry_points()).chain(m.section(Section::Globals)).chain(code);
    let mut said = Vec::new();
    for (id, gap) in all.filter_map(|id| Some((id, gap(m, id)?))) {
        if !said.contains(&gap) {
            let message = format!("WebGPU, as naga reads it, lacks {gap}");
            cx.warnings.push(Diagnostic::warning("webgpu.unsupported", message).at(place_of(m, id)));
            said.push(gap);
        }
    }
    Ok(())
}

fn gap(m: &Module, id: Id) -> Option<String> {
    let is_position = |variable| {
        built_in(m, variable) == Some(BuiltIn::Position)
            || built_in_member(m, m.pointee(variable), BuiltIn::Position).is_some()
    };
    Some(match m.op(id) {
        Op::Capability if !CAPABILITIES.contains(&C(m.lit(id, 0))) => format!("the capability {}", C(m.lit(id, 0))),
        Op::EntryPoint => match m.stage(id) {
            ExecutionModel::Vertex if !m.args(id).any(is_position) => "vertex shaders that write no position".into(),
            ExecutionModel::Vertex | ExecutionModel::Fragment | ExecutionModel::GLCompute => return None,
            stage => format!("the {stage} stage"),
        },
        Op::TypeImage if m.image_sampled(id) == 2 && m.image_format(id) == ImageFormat::Unknown => {
            "storage images with no format".into()
        }
        Op::Variable if built_in(m, id) == Some(BuiltIn::PointCoord) => "PointCoord".into(),
        Op::ImageTexelPointer => "atomics on images".into(),
        _ => return None,
    })
}
