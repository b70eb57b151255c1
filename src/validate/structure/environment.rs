//! What the header, the capabilities, the extensions and the memory model may be, in each environment.

use crate::grammar::{AddressingModel, Api, ExtSet, MemoryModel, OperandKind};
use crate::validate::prelude::*;

rules! {
    VERSION = "environment.version", "The module's SPIR-V version is one that the environment takes.";
    ID_BOUND = "limit.id-bound", "The header's id bound is within the limit.";
    CAPABILITY = "environment.capability", "Each capability is in the environment's core or comes with its extension.";
    EXTENSION_VERSION = "extension.version",
        "An extension is declared only in a SPIR-V version that it is written for.";
    IMPORT = "extension.unknown-set", "An imported instruction set is known, or is non-semantic.";
    NON_SEMANTIC = "extension.non-semantic", "Before SPIR-V 1.6, a non-semantic set comes with its extension.";
    ADDRESSING = "environment.addressing-model" ["None-04635"], "The addressing model suits the environment.";
    MEMORY_MODEL = "environment.memory-model", "OpenCL modules use the OpenCL memory model.";
    VULKAN_MODEL = "capability.vulkan-memory-model",
        "The VulkanMemoryModel capability goes with the Vulkan memory model.";
    MATRIX_MODEL = "capability.cooperative-matrix", "Shaders with cooperative matrices use the Vulkan memory model.";
}

pub fn check(cx: &Context) {
    header(cx);
    for inst in cx.settings().filter(|inst| !cx.is_faulty_at(inst.index())) {
        _ = setting(cx, inst);
    }
}

fn header(cx: &Context) {
    let (env, bound, limit) = (cx.options.target_env, cx.module.header.bound, cx.options.limits.id_bound);
    let newest = env.spirv_version();
    if cx.version > newest {
        let template = "the module is SPIR-V {}, but {} takes at most {}";
        _ = fail!(cx, WholeModule, VERSION, template, cx.version, &env.to_string(), newest);
    }
    let template = "the header's id bound is {}, past the limit of {}";
    verify!(cx, WholeModule, bound <= limit, ID_BOUND, template, bound, limit);
}

fn setting(cx: &Context, inst: Instruction) -> Check {
    match inst.op() {
        Op::Capability | Op::ConditionalCapabilityINTEL => capability(cx, inst),
        Op::Extension => extension(cx, inst),
        Op::MemoryModel => models(cx, inst),
        Op::ExtInstImport if inst.ext_set() == Some(ExtSet::Unknown) => {
            fail!(cx, inst, IMPORT, "`{}` is not a known extended instruction set", &inst.string(0))
        }
        Op::ExtInstImport if inst.ext_set().is_some_and(ExtSet::is_non_semantic) && cx.version < Version::V1_6 => {
            let template = "before SPIR-V 1.6, importing `{}` needs the extension SPV_KHR_non_semantic_info";
            require!(cx, inst, cx.has_extension("SPV_KHR_non_semantic_info"), NON_SEMANTIC, template, &inst.string(0));
            Ok(())
        }
        _ => Ok(()),
    }
}

fn capability(cx: &Context, inst: Instruction) -> Check {
    let capability = Capability(inst.arg(usize::from(inst.op() != Op::Capability)));
    if capability == Capability::CooperativeMatrixKHR && cx.has(Capability::Shader) {
        let template = "a shader with CooperativeMatrixKHR must also declare VulkanMemoryModel";
        verify!(cx, inst, cx.has(Capability::VulkanMemoryModel), MATRIX_MODEL, template);
    }
    let in_core = match cx.options.target_env.api() {
        // spirv-val has no list for Vulkan 1.1 with SPIR-V 1.4, and takes any capability there.
        Api::Vulkan(Version::V1_1) if cx.options.target_env.spirv_version() == Version::V1_4 => true,
        Api::Vulkan(version) => first_vulkan_version(capability).is_some_and(|first| first <= version),
        Api::OpenCl { version, embedded } => is_in_opencl(cx, capability, version, embedded),
        Api::Universal | Api::OpenGl(_) => true,
    };
    let extensions = OperandKind::Capability.enumerant(capability.0).map_or(&[][..], |it| it.availability.extensions);
    if in_core || extensions.iter().any(|name| cx.has_extension(name)) {
        return Ok(());
    }
    let env = cx.options.target_env.to_string();
    match extensions.first() {
        Some(&name) => fail!(cx, inst, CAPABILITY, "{} has the {} capability only with {}", &env, capability, name),
        None => fail!(cx, inst, CAPABILITY, "{} does not have the {} capability", &env, capability),
    }
}

#[rustfmt::skip]
fn first_vulkan_version(capability: Capability) -> Option<Version> {
    use Capability as C;
    Some(match capability {
        C::Matrix | C::Shader | C::Geometry | C::Tessellation | C::Float16 | C::Float64 | C::Int64 | C::Int64Atomics
        | C::Int16 | C::TessellationPointSize | C::GeometryPointSize | C::ImageGatherExtended
        | C::StorageImageMultisample | C::UniformBufferArrayDynamicIndexing | C::SampledImageArrayDynamicIndexing
        | C::StorageBufferArrayDynamicIndexing | C::StorageImageArrayDynamicIndexing | C::ClipDistance
        | C::CullDistance | C::ImageCubeArray | C::SampleRateShading | C::Int8 | C::InputAttachment
        | C::SparseResidency | C::MinLod | C::Sampled1D | C::Image1D | C::SampledCubeArray | C::SampledBuffer
        | C::ImageBuffer | C::ImageMSArray | C::StorageImageExtendedFormats | C::ImageQuery | C::DerivativeControl
        | C::InterpolationFunction | C::TransformFeedback | C::GeometryStreams | C::StorageImageReadWithoutFormat
        | C::StorageImageWriteWithoutFormat | C::MultiViewport | C::Float8EXT | C::Float6EXT | C::Float4EXT
        | C::Float8UnsignedE8M0EXT | C::MXInt8EXT | C::BitcastExtractEXT | C::BFloat16TypeKHR
        | C::PushConstantBanksNV => Version::V1_0,
        C::GroupNonUniform | C::GroupNonUniformVote | C::GroupNonUniformArithmetic | C::GroupNonUniformBallot
        | C::GroupNonUniformShuffle | C::GroupNonUniformShuffleRelative | C::GroupNonUniformClustered
        | C::GroupNonUniformQuad | C::DrawParameters | C::StorageBuffer16BitAccess
        | C::UniformAndStorageBuffer16BitAccess | C::StoragePushConstant16 | C::StorageInputOutput16 | C::DeviceGroup
        | C::MultiView | C::VariablePointersStorageBuffer | C::VariablePointers => Version::V1_1,
        C::ShaderLayer | C::ShaderViewportIndex | C::StorageBuffer8BitAccess | C::UniformAndStorageBuffer8BitAccess
        | C::StoragePushConstant8 | C::DenormPreserve | C::DenormFlushToZero | C::SignedZeroInfNanPreserve
        | C::RoundingModeRTE | C::RoundingModeRTZ | C::ShaderNonUniform | C::RuntimeDescriptorArray
        | C::InputAttachmentArrayDynamicIndexing | C::UniformTexelBufferArrayDynamicIndexing
        | C::StorageTexelBufferArrayDynamicIndexing | C::UniformBufferArrayNonUniformIndexing
        | C::SampledImageArrayNonUniformIndexing | C::StorageBufferArrayNonUniformIndexing
        | C::StorageImageArrayNonUniformIndexing | C::InputAttachmentArrayNonUniformIndexing
        | C::UniformTexelBufferArrayNonUniformIndexing | C::StorageTexelBufferArrayNonUniformIndexing
        | C::VulkanMemoryModel | C::VulkanMemoryModelDeviceScope | C::PhysicalStorageBufferAddresses => Version::V1_2,
        C::DemoteToHelperInvocation | C::DotProductInputAll | C::DotProductInput4x8Bit | C::DotProductInput4x8BitPacked
        | C::DotProduct => Version::V1_3,
        C::FloatControls2 => Version::V1_4,
        _ => return None,
    })
}

fn is_in_opencl(cx: &Context, capability: Capability, version: Version, embedded: bool) -> bool {
    use Capability as C;
    match capability {
        C::Addresses | C::Linkage | C::Kernel | C::Vector16 | C::Float16Buffer | C::ImageBasic => true,
        C::Float16 | C::Float64 | C::Int16 | C::Int8 => true,
        C::Int64 => !embedded,
        C::ImageReadWrite => version.major >= 2 && cx.has(C::ImageBasic),
        C::Pipes | C::Groups | C::DeviceEnqueue | C::GenericPointer => version.major >= 2,
        C::SubgroupDispatch | C::PipeStorage => version >= Version::new(2, 2),
        C::LiteralSampler | C::Sampled1D | C::Image1D | C::SampledBuffer | C::ImageBuffer => cx.has(C::ImageBasic),
        _ => false,
    }
}

fn extension(cx: &Context, inst: Instruction) -> Check {
    let name = inst.string(0);
    let needed = match name.as_str() {
        "SPV_KHR_vulkan_memory_model" | "SPV_QCOM_cooperative_matrix_conversion" => Version::V1_3,
        "SPV_EXT_mesh_shader"
        | "SPV_EXT_shader_invocation_reorder"
        | "SPV_KHR_opacity_micromap"
        | "SPV_KHR_workgroup_memory_explicit_layout"
        | "SPV_NV_cluster_acceleration_structure"
        | "SPV_NV_linear_swept_spheres"
        | "SPV_NV_shader_invocation_reorder"
        | "SPV_QCOM_image_processing"
        | "SPV_QCOM_image_processing2" => Version::V1_4,
        _ => return Ok(()),
    };
    let template = "{} needs SPIR-V {} or later, but the module is {}";
    require!(cx, inst, cx.version >= needed, EXTENSION_VERSION, template, &name, needed, cx.version);
    Ok(())
}

fn models(cx: &Context, inst: Instruction) -> Check {
    let (addressing, memory) = (cx.addressing_model, cx.memory_model);
    let template = "the VulkanMemoryModel capability is declared, but the memory model is {}";
    let agrees = memory == MemoryModel::Vulkan || !cx.has(Capability::VulkanMemoryModel);
    verify!(cx, inst, agrees, VULKAN_MODEL, template, memory);
    let template = "the addressing model is {}, but this environment takes only {}";
    let is_physical = matches!(addressing, AddressingModel::Physical32 | AddressingModel::Physical64);
    if cx.is_opencl() {
        verify!(cx, inst, is_physical, ADDRESSING, template, addressing, "Physical32 or Physical64");
        let template = "the memory model is {}, but OpenCL takes only its own";
        verify!(cx, inst, memory == MemoryModel::OpenCL, MEMORY_MODEL, template, memory);
    } else if cx.is_vulkan() {
        verify!(cx, inst, !is_physical, ADDRESSING, template, addressing, "Logical or PhysicalStorageBuffer64");
    }
    Ok(())
}
