//! A random compute, vertex or fragment shader, or a kernel, as assembly. It is valid, has no data race, and keeps each
//! operation within its domain, so that the optimizer must keep what it computes.

mod aggregates;
mod arithmetic;
mod collective;
mod control;
mod debug;
mod formulas;
mod functions;
mod memory;
mod resources;
mod types;
mod values;

use std::collections::BTreeSet;

use control::Join;
use functions::Callee;
use memory::Place;
use types::Ty;
use values::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Compute,
    Vertex,
    Fragment,
    Kernel,
}

pub struct Builder {
    random: fastrand::Rng,
    stage: Stage,
    /// The minor version of SPIR-V.
    version: u8,
    has_vulkan_model: bool,
    /// Whether constructs have merge instructions, which only a kernel may leave out.
    is_structured: bool,
    /// Whether an operand's signedness may differ from the opcode's. naga misreads such a module.
    mixes_signedness: bool,
    has_debug_info: bool,
    palette: Vec<Ty>,

    capabilities: BTreeSet<String>,
    /// The module-level variables, each with its storage class.
    variables: Vec<(String, &'static str)>,
    strings: String,
    decorations: String,
    globals: String,
    declared: BTreeSet<String>,
    code: String,
    names: u32,

    callees: Vec<Callee>,
    result: Option<Ty>,
    /// The values that dominate the point being written, oldest first.
    values: Vec<Value>,
    places: Vec<Place>,
    /// Values below 2 that all the invocations here agree on.
    uniform: Vec<String>,
    /// A kernel's two buffers, as the current function has them.
    buffers: [String; 2],
    /// The block being written; `None` after a terminator.
    block: Option<String>,
    /// The merge blocks and continue targets of the open constructs, outermost first.
    joins: Vec<Join>,
    /// In a continue construct, how many of `joins` lie outside it.
    continuing_from: Option<usize>,
    /// While the second of two alike arms is written, the source of its differences.
    variation: Option<fastrand::Rng>,
}

/// The module's text, and its target environment.
pub fn module(seed: u64) -> (String, &'static str) {
    let mut builder = Builder::new(fastrand::Rng::with_seed(seed));
    builder.choose_palette();
    builder.declare_private_variables();
    for _ in 0..builder.random.u8(..4) {
        builder.helper();
    }
    builder.entry_point();
    let env = match (builder.stage, builder.version) {
        (Stage::Kernel, 3) => "spv1.3",
        (Stage::Kernel, _) => "spv1.5",
        (_, 3) => "vulkan1.1",
        (_, 5) => "vulkan1.2",
        _ => "vulkan1.3",
    };
    (builder.finish(), env)
}

impl Builder {
    fn new(mut random: fastrand::Rng) -> Self {
        let stage = [Stage::Compute, Stage::Compute, Stage::Vertex, Stage::Fragment, Stage::Kernel][random.usize(..5)];
        let version = [3, 3, 5, 6][random.usize(..4)];
        Self {
            stage,
            version,
            has_vulkan_model: stage != Stage::Kernel && version >= 5 && random.u8(..3) == 0,
            is_structured: stage != Stage::Kernel || random.u8(..4) == 0,
            mixes_signedness: stage != Stage::Kernel && random.bool(),
            has_debug_info: stage != Stage::Kernel && random.u8(..5) == 0,
            random,
            palette: Vec::new(),
            capabilities: BTreeSet::new(),
            variables: Vec::new(),
            strings: String::new(),
            decorations: String::new(),
            globals: "%void = OpTypeVoid\n".into(),
            declared: BTreeSet::new(),
            code: String::new(),
            names: 0,
            callees: Vec::new(),
            result: None,
            values: Vec::new(),
            places: Vec::new(),
            uniform: Vec::new(),
            buffers: Default::default(),
            block: None,
            joins: Vec::new(),
            continuing_from: None,
            variation: None,
        }
    }

    fn is_kernel(&self) -> bool {
        self.stage == Stage::Kernel
    }

    /// Whether results go to the stage's outputs, and buffers are only read.
    fn is_graphics(&self) -> bool {
        matches!(self.stage, Stage::Vertex | Stage::Fragment)
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("%{stem}{}", self.names)
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.code.extend([text.as_ref(), "\n"]);
    }

    fn decorate(&mut self, id: &str, decoration: &str) {
        self.decorations += &format!("OpDecorate {id} {decoration}\n");
    }

    fn require(&mut self, capability: &str) {
        self.capabilities.insert(capability.into());
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn finish(mut self) -> String {
        let (capability, set, model, stage, mode) = match self.stage {
            Stage::Kernel => {
                ("Kernel\nOpCapability Addresses", "OpenCL.std", "Physical32 OpenCL", "Kernel", "LocalSize 1 1 1")
            }
            Stage::Compute => ("Shader", "GLSL.std.450", "Logical GLSL450", "GLCompute", "LocalSize 8 1 1"),
            Stage::Vertex => ("Shader", "GLSL.std.450", "Logical GLSL450", "Vertex", ""),
            Stage::Fragment => ("Shader", "GLSL.std.450", "Logical GLSL450", "Fragment", "OriginUpperLeft"),
        };
        self.require(capability);
        let model = if self.has_vulkan_model { "Logical Vulkan" } else { model };
        if self.has_vulkan_model {
            self.require("VulkanMemoryModel");
        }
        let capabilities: String = self.capabilities.iter().map(|name| format!("OpCapability {name}\n")).collect();
        let is_listed = |storage| self.version > 3 || matches!(storage, "Input" | "Output");
        let listed: Vec<&str> =
            self.variables.iter().filter(|variable| is_listed(variable.1)).map(|variable| &*variable.0).collect();
        let mut imports = String::new();
        if self.capabilities.contains("ShaderNonUniform") {
            imports += "OpExtension \"SPV_EXT_descriptor_indexing\"\n";
        }
        if self.has_debug_info {
            imports += debug::IMPORT;
        }
        let mode = if mode.is_empty() { String::new() } else { format!("OpExecutionMode %main {mode}") };
        let Self { strings, decorations, globals, code, .. } = &self;
        format!(
            "{capabilities}{imports}%std = OpExtInstImport \"{set}\"\nOpMemoryModel {model}\n\
             OpEntryPoint {stage} %main \"main\" {}\n{mode}\n{strings}{decorations}{globals}{code}",
            listed.join(" ")
        )
    }
}
