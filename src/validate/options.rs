//! What the validator is asked to enforce, and the flags that say so.

use crate::diagnostic::Error;
use crate::grammar::TargetEnv;

/// The size and alignment, in bytes, of one kind of descriptor in a heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescriptorLayout {
    pub size: u32,
    pub alignment: u32,
}

impl DescriptorLayout {
    /// `None` unless both are positive.
    pub fn new(size: u32, alignment: u32) -> Option<Self> {
        (size > 0 && alignment > 0).then_some(Self { size, alignment })
    }
}

/// The specification's universal limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    pub struct_members: u32,
    pub struct_depth: u32,
    pub local_variables: u32,
    pub global_variables: u32,
    pub switch_branches: u32,
    pub function_args: u32,
    pub control_flow_nesting_depth: u32,
    pub access_chain_indexes: u32,
    pub id_bound: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            struct_members: 16_383,
            struct_depth: 255,
            local_variables: 524_287,
            global_variables: 65_535,
            switch_branches: 16_383,
            function_args: 255,
            control_flow_nesting_depth: 1023,
            access_chain_indexes: 255,
            id_bound: crate::binary::MAX_ID_BOUND,
        }
    }
}

/// Each field is described by its row in [`FLAGS`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub target_env: TargetEnv,
    pub allow: Vec<String>,
    pub limits: Limits,
    pub relax_logical_pointer: bool,
    pub relax_block_layout: bool,
    pub uniform_buffer_standard_layout: bool,
    pub scalar_block_layout: bool,
    pub workgroup_scalar_block_layout: bool,
    pub skip_block_layout: bool,
    pub relax_struct_store: bool,
    pub allow_localsizeid: bool,
    pub allow_offset_texture_operand: bool,
    pub allow_vulkan_32_bit_bitwise: bool,
    pub before_hlsl_legalization: bool,
    pub buffer_descriptor_layout: Option<DescriptorLayout>,
    pub image_descriptor_layout: Option<DescriptorLayout>,
    pub sampler_descriptor_layout: Option<DescriptorLayout>,
    pub tensor_descriptor_layout: Option<DescriptorLayout>,
}

pub struct Flag {
    /// With its two dashes.
    pub name: &'static str,
    pub help: &'static str,
    setting: Setting,
}

enum Setting {
    Environment,
    Allow,
    Switch(fn(&mut Options) -> &mut bool),
    Limit(fn(&mut Limits) -> &mut u32),
    Descriptor(fn(&mut Options) -> &mut Option<DescriptorLayout>),
}

impl Flag {
    /// What to call the flag's value in help, if it takes one.
    pub fn value_hint(&self) -> Option<&'static str> {
        match self.setting {
            Setting::Environment => Some("ENV"),
            Setting::Allow => Some("CODE"),
            Setting::Switch(_) => None,
            Setting::Limit(_) => Some("N"),
            Setting::Descriptor(_) => Some("SIZE:ALIGN"),
        }
    }
}

const fn flag(name: &'static str, setting: Setting, help: &'static str) -> Flag {
    Flag { name, help, setting }
}

#[rustfmt::skip]
pub static FLAGS: &[Flag] = {
    use Setting::{Allow, Descriptor, Environment, Limit, Switch};
    &[
        flag("--target-env", Environment, "Apply the rules of this environment, such as vulkan1.3"),
        flag("--allow", Allow, "Silence the rule with this code or VUID; may be repeated"),
        flag("--relax-logical-pointer", Switch(|o| &mut o.relax_logical_pointer),
            "Let variables hold, and functions return, logical pointers"),
        flag("--relax-block-layout", Switch(|o| &mut o.relax_block_layout),
            "Use VK_KHR_relaxed_block_layout's rules, as Vulkan 1.1 and later do anyway"),
        flag("--uniform-buffer-standard-layout", Switch(|o| &mut o.uniform_buffer_standard_layout),
            "Let uniform buffers be laid out as storage buffers are"),
        flag("--scalar-block-layout", Switch(|o| &mut o.scalar_block_layout),
            "Use VK_EXT_scalar_block_layout's rules for buffers and push constants"),
        flag("--workgroup-scalar-block-layout", Switch(|o| &mut o.workgroup_scalar_block_layout),
            "Use the scalar rules for Workgroup blocks"),
        flag("--skip-block-layout", Switch(|o| &mut o.skip_block_layout),
            "Do not check offsets and strides"),
        flag("--relax-struct-store", Switch(|o| &mut o.relax_struct_store),
            "Let a struct be stored as another with the same members and layout"),
        flag("--allow-localsizeid", Switch(|o| &mut o.allow_localsizeid),
            "Accept LocalSizeId in any environment"),
        flag("--allow-offset-texture-operand", Switch(|o| &mut o.allow_offset_texture_operand),
            "Accept the Offset image operand in any environment"),
        flag("--allow-vulkan-32-bit-bitwise", Switch(|o| &mut o.allow_vulkan_32_bit_bitwise),
            "Accept bit-field operations of any width in Vulkan"),
        flag("--before-hlsl-legalization", Switch(|o| &mut o.before_hlsl_legalization),
            "Accept what HLSL front ends emit and legalization removes"),
        flag("--buffer-descriptor-layout", Descriptor(|o| &mut o.buffer_descriptor_layout),
            "Bytes of a buffer or acceleration structure descriptor in a heap"),
        flag("--image-descriptor-layout", Descriptor(|o| &mut o.image_descriptor_layout),
            "Bytes of an image descriptor in a heap"),
        flag("--sampler-descriptor-layout", Descriptor(|o| &mut o.sampler_descriptor_layout),
            "Bytes of a sampler descriptor in a heap"),
        flag("--tensor-descriptor-layout", Descriptor(|o| &mut o.tensor_descriptor_layout),
            "Bytes of a tensor descriptor in a heap"),
        flag("--max-struct-members", Limit(|l| &mut l.struct_members), "Most members in a struct"),
        flag("--max-struct-depth", Limit(|l| &mut l.struct_depth), "Deepest nesting of structs"),
        flag("--max-local-variables", Limit(|l| &mut l.local_variables), "Most Function variables"),
        flag("--max-global-variables", Limit(|l| &mut l.global_variables), "Most other variables"),
        flag("--max-switch-branches", Limit(|l| &mut l.switch_branches), "Most cases in a switch"),
        flag("--max-function-args", Limit(|l| &mut l.function_args), "Most parameters of a function"),
        flag("--max-control-flow-nesting-depth", Limit(|l| &mut l.control_flow_nesting_depth),
            "Deepest nesting of selections and loops"),
        flag("--max-access-chain-indexes", Limit(|l| &mut l.access_chain_indexes), "Most indexes in an access chain"),
        flag("--max-id-bound", Limit(|l| &mut l.id_bound), "Largest id bound"),
    ]
};

impl Options {
    /// Returns false if the flag is not one of [`FLAGS`].
    pub fn apply_flag(&mut self, name: &str, value: Option<&str>) -> Result<bool, Error> {
        let Some(flag) = FLAGS.iter().find(|flag| flag.name == name) else { return Ok(false) };
        let given = value.map(|value| format!(", not `{value}`")).unwrap_or_default();
        let needs = |what: &str| Error::usage(format!("{name} takes {what}{given}"));
        match (&flag.setting, value) {
            (Setting::Switch(field), None) => *field(self) = true,
            (Setting::Switch(_), Some(_)) => return Err(needs("no value")),
            (_, None) => return Err(needs("a value")),
            (Setting::Environment, Some(value)) => self.target_env = value.parse()?,
            (Setting::Allow, Some(value)) => {
                if !value.starts_with("VUID-") && super::all_rules().all(|rule| rule.code != value) {
                    return Err(needs("a VUID or a code from docs/diagnostics.md"));
                }
                self.allow.push(value.into());
            }
            (Setting::Limit(field), Some(value)) => {
                *field(&mut self.limits) = value.parse().map_err(|_| needs("a whole number"))?;
            }
            (Setting::Descriptor(field), Some(value)) => {
                let layout = parse_descriptor_layout(value);
                *field(self) = Some(layout.ok_or_else(|| needs("SIZE:ALIGN, two positive numbers"))?);
            }
        }
        Ok(true)
    }

    /// Legalization removes illegal uses of pointers too, so its flag implies the other.
    pub(super) fn relaxes_logical_pointers(&self) -> bool {
        self.relax_logical_pointer || self.before_hlsl_legalization
    }
}

fn parse_descriptor_layout(text: &str) -> Option<DescriptorLayout> {
    let (size, alignment) = text.split_once(':')?;
    DescriptorLayout::new(size.parse().ok()?, alignment.parse().ok()?)
}
