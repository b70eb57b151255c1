//! What the validator is asked to enforce.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use spv_validator_limit::*;

use super::boundary::number;
use crate::validate::{DescriptorLayout, Options};

/// Which rules to relax, and what the limits are.
#[derive(Clone)]
pub struct spv_validator_options_t {
    pub rules: Options,
    pub friendly_names: bool,
}

impl Default for spv_validator_options_t {
    fn default() -> Self {
        Self { rules: Options::default(), friendly_names: true }
    }
}

/// Makes options that relax nothing.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsCreate() -> Box<spv_validator_options_t> {
    Box::default()
}

/// Frees the options.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsDestroy(options: Option<Box<spv_validator_options_t>>) {
    drop(options);
}

fn change(options: Option<&mut spv_validator_options_t>, edit: impl FnOnce(&mut Options)) {
    if let Some(options) = options {
        edit(&mut options.rules);
    }
}

/// One of the specification's universal limits.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(clippy::enum_variant_names, reason = "the names must be SPIRV-Tools'")]
pub enum spv_validator_limit {
    spv_validator_limit_max_struct_members,
    spv_validator_limit_max_struct_depth,
    spv_validator_limit_max_local_variables,
    spv_validator_limit_max_global_variables,
    spv_validator_limit_max_switch_branches,
    spv_validator_limit_max_function_args,
    spv_validator_limit_max_control_flow_nesting_depth,
    spv_validator_limit_max_access_chain_indexes,
    spv_validator_limit_max_id_bound,
}

/// Replaces a limit.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetUniversalLimit(
    options: Option<&mut spv_validator_options_t>,
    limit: MaybeUninit<spv_validator_limit>,
    value: u32,
) {
    let Some(limits) = options.map(|options| &mut options.rules.limits) else { return };
    let fields = [
        (spv_validator_limit_max_struct_members, &mut limits.struct_members),
        (spv_validator_limit_max_struct_depth, &mut limits.struct_depth),
        (spv_validator_limit_max_local_variables, &mut limits.local_variables),
        (spv_validator_limit_max_global_variables, &mut limits.global_variables),
        (spv_validator_limit_max_switch_branches, &mut limits.switch_branches),
        (spv_validator_limit_max_function_args, &mut limits.function_args),
        (spv_validator_limit_max_control_flow_nesting_depth, &mut limits.control_flow_nesting_depth),
        (spv_validator_limit_max_access_chain_indexes, &mut limits.access_chain_indexes),
        (spv_validator_limit_max_id_bound, &mut limits.id_bound),
    ];
    if let Some((_, field)) = fields.into_iter().find(|&(known, _)| known as c_int == number(limit)) {
        *field = value;
    }
}

/// Whether messages call an id `%float`, and not `%6`. On by default.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetFriendlyNames(options: Option<&mut spv_validator_options_t>, on: bool) {
    if let Some(options) = options {
        options.friendly_names = on;
    }
}

/// Lets a struct be stored as another with the same members and layout.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetRelaxStoreStruct(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |rules| rules.relax_struct_store = on);
}

/// Lets variables hold, and functions return, logical pointers.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetRelaxLogicalPointer(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |rules| rules.relax_logical_pointer = on);
}

/// Accepts what HLSL front ends emit and legalization removes. It sets the relaxing of logical pointers too.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetBeforeHlslLegalization(
    options: Option<&mut spv_validator_options_t>,
    on: bool,
) {
    change(options, |rules| (rules.before_hlsl_legalization, rules.relax_logical_pointer) = (on, on));
}

/// Uses the rules of VK_KHR_relaxed_block_layout, as Vulkan 1.1 and later do anyway.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetRelaxBlockLayout(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |rules| rules.relax_block_layout = on);
}

/// Lets uniform buffers be laid out as storage buffers are.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetUniformBufferStandardLayout(
    options: Option<&mut spv_validator_options_t>,
    on: bool,
) {
    change(options, |rules| rules.uniform_buffer_standard_layout = on);
}

/// Uses the rules of VK_EXT_scalar_block_layout for buffers and push constants.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetScalarBlockLayout(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |rules| rules.scalar_block_layout = on);
}

/// Uses the scalar rules for Workgroup blocks.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetWorkgroupScalarBlockLayout(
    options: Option<&mut spv_validator_options_t>,
    on: bool,
) {
    change(options, |rules| rules.workgroup_scalar_block_layout = on);
}

/// Leaves offsets and strides unchecked.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetSkipBlockLayout(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |rules| rules.skip_block_layout = on);
}

/// Accepts LocalSizeId in any environment.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetAllowLocalSizeId(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |rules| rules.allow_localsizeid = on);
}

/// Accepts the Offset image operand in any environment.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetAllowOffsetTextureOperand(
    options: Option<&mut spv_validator_options_t>,
    on: bool,
) {
    change(options, |rules| rules.allow_offset_texture_operand = on);
}

/// Accepts bit-field operations of any width in Vulkan.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetAllowVulkan32BitBitwise(
    options: Option<&mut spv_validator_options_t>,
    on: bool,
) {
    change(options, |rules| rules.allow_vulkan_32_bit_bitwise = on);
}

/// Gives the size and alignment, in bytes, of a buffer or acceleration structure descriptor in a heap.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetBufferDescriptorLayout(
    options: Option<&mut spv_validator_options_t>,
    size: u32,
    alignment: u32,
) {
    change(options, |rules| rules.buffer_descriptor_layout = DescriptorLayout::new(size, alignment));
}

/// Gives the size and alignment, in bytes, of an image descriptor in a heap.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetImageDescriptorLayout(
    options: Option<&mut spv_validator_options_t>,
    size: u32,
    alignment: u32,
) {
    change(options, |rules| rules.image_descriptor_layout = DescriptorLayout::new(size, alignment));
}

/// Gives the size and alignment, in bytes, of a sampler descriptor in a heap.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetSamplerDescriptorLayout(
    options: Option<&mut spv_validator_options_t>,
    size: u32,
    alignment: u32,
) {
    change(options, |rules| rules.sampler_descriptor_layout = DescriptorLayout::new(size, alignment));
}

/// Gives the size and alignment, in bytes, of a tensor descriptor in a heap.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetTensorDescriptorLayout(
    options: Option<&mut spv_validator_options_t>,
    size: u32,
    alignment: u32,
) {
    change(options, |rules| rules.tensor_descriptor_layout = DescriptorLayout::new(size, alignment));
}
