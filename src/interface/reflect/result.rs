//! What reflection gives.

use serde::Serialize;

/// A module's interface. Sizes and offsets are in bytes, at the defaults of the specialization constants. A name
/// that the module does not give is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reflection {
    /// In the order of the module, as are the other lists.
    pub entry_points: Vec<EntryPoint>,
    /// Buffers, images, samplers and acceleration structures, used or not.
    pub descriptors: Vec<Descriptor>,
    /// Each has the `offset` of its first member, and the `size` from there.
    pub push_constants: Vec<Variable>,
    /// Those that have a `SpecId`.
    pub spec_constants: Vec<SpecConstant>,
    /// The structs that all the above lead to, in the order in which they are met.
    pub structs: Vec<StructLayout>,
}

/// An entry point, and what it uses, itself or through its calls.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct EntryPoint {
    /// What the API calls it.
    pub name: String,
    /// Its execution model, such as `Fragment` or `GLCompute`.
    pub stage: String,
    /// Its execution modes with their operands, such as `OutputVertices 3`.
    pub modes: Vec<String>,
    /// In x, y and z. Empty if it has none.
    pub workgroup_size: Vec<Extent>,
    /// Built-ins included. A kernel's parameters come first.
    pub inputs: Vec<Variable>,
    /// Built-ins included.
    pub outputs: Vec<Variable>,
    /// What ray-tracing and task stages share. The first qualifier of each is its storage class.
    pub payloads: Vec<Variable>,
    /// Indices into the module's descriptors.
    pub descriptors: Vec<usize>,
    /// Indices into the module's push constants.
    pub push_constants: Vec<usize>,
    /// Indices into the module's specialization constants.
    pub spec_constants: Vec<usize>,
}

/// A variable, or a member of a struct. Each optional field is present where it applies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Variable {
    /// Its name in the source.
    pub name: String,
    /// Its type.
    pub r#type: DataType,
    /// Its first location.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<u32>,
    /// Its first component in that location.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub component: Option<u32>,
    /// Which input of the blend equation a fragment output is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<u32>,
    /// Which built-in it is, such as `Position`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub built_in: Option<String>,
    /// Its semantic in HLSL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semantic: Option<String>,
    /// Where it starts in its struct, or in its transform feedback buffer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    /// What it takes from its offset on. A runtime array takes nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    /// The distance between a matrix's columns, or its rows if it is `RowMajor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrix_stride: Option<u32>,
    /// Its decorations that have no value, such as `Flat`, `RowMajor` or `NonWritable`.
    pub qualifiers: Vec<String>,
    /// Whether the entry point that lists it has code that names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub used: Option<bool>,
}

/// A resource that the application binds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Descriptor {
    /// The variable's name. A block's own name is in its type.
    pub name: String,
    /// Its type. The array's dimensions count descriptors.
    pub r#type: DataType,
    /// The type of descriptor that it needs.
    pub kind: DescriptorKind,
    /// Its descriptor set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<u32>,
    /// Its binding in that set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub binding: Option<u32>,
    /// The least size of a buffer. A runtime array takes nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    /// The format that an image declares, such as `Rgba8`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// Which of the subpass's input attachments it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_attachment_index: Option<u32>,
    /// The decorations with no value, such as `NonWritable`, of the variable or of all the members of its buffer.
    pub qualifiers: Vec<String>,
}

/// Vulkan's types of descriptor, and what else a module may ask the application for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are Vulkan's")]
pub enum DescriptorKind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
    AccelerationStructure,
    Tensor,
    /// The record of a shader binding table, which has no binding.
    ShaderRecord,
    /// A loose uniform or an atomic counter of OpenGL, or a descriptor heap.
    Other,
}

/// A constant that the application may set when it makes a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct SpecConstant {
    /// Its name in the source.
    pub name: String,
    /// Its `SpecId`.
    pub id: u32,
    /// Its type.
    pub r#type: DataType,
    /// A number or a boolean. An infinity or a NaN is a string.
    #[cfg_attr(test, ts(type = "Value"))]
    pub default: serde_json::Value,
}

/// A type, with the arrays around it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DataType {
    /// An element's type as GLSL spells it, such as `vec3` or `sampler2D`, or the name of a struct.
    pub name: String,
    /// For a struct, an index into the module's structs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub struct_index: Option<usize>,
    /// The dimensions, outermost first.
    pub array: Vec<Extent>,
    /// If an element is a pointer to the named type, its storage class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    /// The distance between the neighbours that such a pointer can be indexed to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer_stride: Option<u32>,
}

/// One dimension of an array or of a workgroup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Extent {
    /// A runtime array has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<u32>,
    /// Whether specialization can change the length.
    pub specialized: bool,
    /// The `SpecId` of the length, unless it is worked out from other constants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec_id: Option<u32>,
    /// The distance between an array's elements.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stride: Option<u32>,
}

/// A struct or a block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct StructLayout {
    /// As in a [`DataType`].
    pub name: String,
    /// Where its last member ends, if they have offsets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    /// In the order of their declaration.
    pub members: Vec<Variable>,
}
